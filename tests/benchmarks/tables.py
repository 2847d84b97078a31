"""The tables that the benchmarks run on."""

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from tests.support import ADULT_COLUMNS, write_project

REDRAWN = 0.2


def adult_study(folder, adult, data=None, sensitive=()):
    """k = 5 and 5 % suppression, with every column a quasi-identifier but the `sensitive` ones."""
    columns = {
        name: {"role": "quasi", "hierarchy": {"file": str(adult / f"{name}.csv")}} for name in ADULT_COLUMNS
    }
    columns |= dict.fromkeys(sensitive, "sensitive")
    return write_project(folder, data or adult / "adult.csv", columns, k=5, max_suppression_percent=5)


def write_enlarged_adult(adult, rows, path):
    """Adult's rows drawn with replacement, each cell then redrawn from its column with probability 0.2."""
    source = pd.read_csv(adult / "adult.csv", sep=None, engine="python", dtype="category")
    random = np.random.default_rng(0)
    drawn = random.integers(len(source), size=rows)
    columns = {}
    for name, column in source.items():
        again = np.where(random.random(rows) < REDRAWN, random.integers(len(source), size=rows), drawn)
        columns[name] = pa.DictionaryArray.from_arrays(
            column.cat.codes.to_numpy()[again], list(column.cat.categories)
        )
    csv.write_csv(pa.table(columns), path, csv.WriteOptions(quoting_style="none"))
    return path


def wide_study(folder, rows=100_000, columns=20):
    """Skewed numbers from 0 to 15 that share a trait, each with four levels: value, 2 wide, 8 wide, top."""
    random = np.random.default_rng(0)
    trait = random.normal(size=rows)
    cells = {
        f"q{column}": np.clip(
            random.uniform(3, 9)
            + random.uniform(0, 2) * trait
            + random.normal(0, random.uniform(0.5, 2), rows),
            0,
            15,
        ).astype(int)
        for column in range(columns)
    }
    pd.DataFrame(cells).to_csv(path := folder / "wide.csv", index=False)
    roles = {name: {"role": "quasi", "hierarchy": {"intervals": [2, 8]}} for name in cells}
    return write_project(folder, path, roles, k=5, max_suppression_percent=5)


def income_study(folder, adult, rows=200_000):
    """Enlarged Adult at t = 0.2. Its sensitive column is an invented income, of 78,000 different amounts."""
    table = pd.read_csv(path := write_enlarged_adult(adult, rows, folder / "incomes.csv"))
    logs = np.random.default_rng(0).normal(10.2, 0.5, rows) + 0.005 * table["age"]
    table["income"] = np.exp(logs + 0.6 * (table.pop("salary-class") == ">50K")).astype(int)
    table.to_csv(path, index=False)
    columns = {name: {"role": "quasi", "hierarchy": {"file": str(adult / f"{name}.csv")}} for name in table}
    return write_project(
        folder, path, columns | {"income": "sensitive"}, k=5, t=0.2, max_suppression_percent=5
    )
