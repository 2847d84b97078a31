"""The files that the walk opens: small tables, their projects, and some that cannot be read."""

import itertools
import shutil
from pathlib import Path

from tests.anonymize.linked.hospital import LINKED_PROJECT, hospital, write_tables
from tests.robustness.ward import HEADER, ILLNESSES, JOBS, carried_columns, ward_rows
from tests.support import write_file, write_project

COLUMNS = {
    "name": "identifier",
    "age": {"role": "quasi", "hierarchy": {"intervals": [5, 10, 20]}, "bounds": [0, 110]},
    "sex": {"role": "quasi", "categories": ["F", "M"]},
    "job": {"role": "quasi", "hierarchy": {"file": "job.csv"}},
    "illness": {"role": "sensitive", "categories": ILLNESSES},
    "ward": {"role": "insensitive", "categories": ["A", "B"]},
}
WIDER = COLUMNS | {"zip": {"role": "quasi", "hierarchy": {"mask": 3}}, "stay": "sensitive"}


class Files:
    def __init__(self, folder, random):
        self.folder, self._random, self._count = folder, random, itertools.count()
        (folder / "written").mkdir()
        self.projects = [self._project("clinic", COLUMNS, k=3), self._project("wider", WIDER, k=2, l=2)]
        self.projects.append(self._leaky_project())
        self.tables = [project.with_name("data.csv") for project in self.projects]
        self.projects.append(self._linked_project())
        self.tables.append(write_file(folder / "fewer.csv", [row[:5] for row in self._rows(30)]))
        self.tables.append(write_file(folder / "one.csv", self._rows(1)))
        self.bad = [
            write_file(folder / "empty.csv", ""),
            write_file(folder / "broken.xlsx", b"PK\x03\x04 and no more"),
            write_file(folder / "broken.toml", "format = [1"),
            write_file(folder / "moved.toml", 'format = 1\n[data]\npath = "elsewhere.csv"\n'),
        ]

    def any_table(self):
        return self._random.choice(self.tables if self._random.random() < 0.9 else self.bad[:2])

    def any_file(self):
        saved = sorted(self.folder.glob("written/*.toml"))[-3:]
        kinds = self.projects, saved or self.projects, self.tables, self.bad
        return self._random.choice(self._random.choices(kinds, (6, 1, 2, 1))[0])

    def new_path(self, suffix):
        return self.folder / "written" / f"{next(self._count):05}{suffix}"

    def change_extract(self):
        return write_file(self._random.choice(self.tables[:2]), self._rows(self._random.randint(40, 90)))

    def _project(self, name, columns, **privacy):
        (folder := self.folder / name).mkdir()
        write_file(folder / "job.csv", [[job, group, "*"] for job, group in JOBS.items()])
        project = write_project(folder, self._rows(80), columns, max_suppression_percent=10, **privacy)
        text = project.read_text().replace("[data]\n", "[data]\nperson = false\n")
        return write_file(project, text + "\n[dp]\nbudget = { epsilon = 9.0, delta = 1e-4 }\n")

    def _rows(self, count):
        """Without the columns that leak."""
        return [row[: HEADER.index("band")] for row in ward_rows(self._random, count)]

    def _leaky_project(self):
        (folder := self.folder / "leaky").mkdir()
        columns = {name: COLUMNS[name] for name in ("name", "age", "sex", "illness")}
        rows, columns = ward_rows(self._random, 90), columns | carried_columns(self._random)
        project = write_project(folder, rows, columns, k=3, max_suppression_percent=10)
        return write_file(project, project.read_text().replace("[data]\n", '[data]\nperson = "name"\n'))

    def _linked_project(self):
        (folder := self.folder / "linked").mkdir()
        write_tables(folder, hospital(50))
        return Path(shutil.copy(LINKED_PROJECT, folder / "study.toml"))
