"""Writing Parquet, with nothing in it but the columns."""

from pathlib import Path

import pyarrow as pa

from workbench.tables.writing.content import Content, Field
from workbench.tables.writing.format import Format, Progress
from workbench.translation import _

_ROWS_IN_A_GROUP = 250_000


def _write(content: Content, path: Path, progress: Progress) -> None:
    from pyarrow import parquet

    values = [_values(field) for field in content.fields]
    schema = pa.schema([(name, array.type) for name, array in zip(content.names, values, strict=True)])
    with path.open("wb") as file, parquet.ParquetWriter(file, schema, store_schema=False) as writer:
        for start in range(0, content.rows, _ROWS_IN_A_GROUP):
            progress(start / content.rows)
            columns = [
                array.take(field.codes[start : start + _ROWS_IN_A_GROUP])
                for array, field in zip(values, content.fields, strict=True)
            ]
            writer.write_table(pa.table(columns, schema=schema))


def _values(field: Field) -> pa.Array:
    if not field.numeric:
        return pa.array([value or None for value in field.values], pa.large_string())
    convert, kind = (float, pa.float64()) if field.decimals else (int, pa.int64())
    return pa.array([convert(value) if value else None for value in field.values], kind)


PARQUET = Format(_("Parquet"), _write)
