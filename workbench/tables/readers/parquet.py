"""Reading Parquet files."""

import json
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from workbench.cancellation import Cancellation
from workbench.errors import InputError
from workbench.notices import Notice
from workbench.tables.collecting import GATHERED, Collector, coded
from workbench.tables.limits import check_shape, check_size
from workbench.tables.options import ReadOptions
from workbench.tables.readers.damage import encrypted
from workbench.tables.readers.values import duration_text, number_text
from workbench.tables.table import Origin, Table, text_array
from workbench.tables.tidying import Cells, assemble
from workbench.translation import _, quoted

_ROWS_A_BATCH = 32_768
_CELLS_A_BATCH = 4_000_000
_UNNAMED_INDEX = "__index_level_"


def read_parquet(path: Path, _options: ReadOptions, cancel: Cancellation, most: int | None) -> Table:
    import pyarrow.parquet as pq

    with path.open("rb") as file:
        if file.read(4) == b"PARE":
            raise encrypted(path)
    # Read as dictionaries, a long text that many rows share is held once.
    with pq.ParquetFile(path) as file:
        metadata, schema = file.metadata, file.schema_arrow
    groups = [metadata.row_group(group) for group in range(metadata.num_row_groups)]
    check_shape(path.name, metadata.num_rows, len(schema))
    check_size(path.name, sum(group.total_byte_size for group in groups))
    kept = [i for i, name in enumerate(schema.names) if not name.startswith(_UNNAMED_INDEX)]
    collector = Collector(path.name, len(kept), cancel)
    size = most or min(_ROWS_A_BATCH, _CELLS_A_BATCH // max(len(schema), 1))
    texts = [field.name for field in schema if field.type in (pa.string(), pa.large_string())]
    with pq.ParquetFile(
        path, metadata=metadata, read_dictionary=texts, page_checksum_verification=True
    ) as file:
        for batch in file.iter_batches(size, use_threads=False):
            collector.add([_cells(batch.column(i), schema.names[i], path, cancel) for i in kept])
            cancel.check(GATHERED * min(collector.rows / max(metadata.num_rows, 1), 1))
            if most and collector.rows >= most:
                break
    if not most and kept and collector.rows != metadata.num_rows:
        raise ValueError("Rows are missing.")
    fields = [schema.field(i) for i in kept]
    numeric = {i for i, f in enumerate(fields) if pa.types.is_floating(f.type) or pa.types.is_decimal(f.type)}
    origin = Origin(path.name, path.absolute(), range(1, collector.rows + 1), counts_rows=True)
    notices = list(_left_out(path, len(kept) < len(schema)))
    return assemble(
        [f.name for f in fields],
        collector.cells(),
        origin,
        notices,
        cancel=cancel,
        all_records=True,
        numeric=numeric,
    )


def _left_out(path: Path, index: bool) -> Iterator[Notice]:
    if index:
        yield Notice(_("{file}: the unnamed index that pandas saved was left out.").format(file=path.name))


def _cells(array: pa.Array, name: str, path: Path, cancel: Cancellation) -> Cells:
    cancel.check()
    if isinstance(array.type, pa.BaseExtensionType) or pa.types.is_nested(array.type):
        array = text_array([_object_text(value) for value in array.to_pylist()])
    if pa.types.is_null(array.type):
        array = array.cast(pa.string())
    if pa.types.is_dictionary(array.type):
        # A dictionary may list values that no row has.
        codes, used = coded(array.indices.dictionary_encode(null_encoding="encode"))
        values = array.dictionary.take(used)
    else:
        codes, values = coded(array.dictionary_encode(null_encoding="encode"))
    try:
        return codes, _texts(values).fill_null("")
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        message = _("{file}, column {name} holds values that are not text, numbers or dates. Remove it.")
        raise InputError(message.format(file=path.name, name=quoted(name))) from None


def _texts(values: pa.Array) -> pa.Array:
    kind = values.type
    if pa.types.is_boolean(kind):
        return pc.if_else(values, "True", "False")
    if pa.types.is_floating(kind):
        # As a double, the single 0.1 is 0.10000000149.
        return text_array([number_text(float(v), str(v)) for v in values.to_numpy(zero_copy_only=False)])
    if pa.types.is_duration(kind):
        return text_array(["" if v is None else duration_text(v.total_seconds()) for v in values.to_pylist()])
    if pa.types.is_timestamp(kind) or pa.types.is_time(kind):
        # The clock time in the column's own zone, whatever this computer's is.
        local = pc.local_timestamp(values) if getattr(kind, "tz", None) else values
        whole = pc.replace_substring_regex(local.cast(pa.string()), r"\.0+$", "")
        short = pc.replace_substring_regex(whole, r"(\.\d{3}(?:\d{3})??)(?:000)+$", r"\1")
        return pc.replace_substring_regex(short, " 00:00:00$", "")
    text = values.cast(pa.large_string())
    text.validate(full=True)
    return text


def _object_text(value: object) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value)
