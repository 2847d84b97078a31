"""Reading the files of SPSS, Stata and SAS, which one library does."""

import mmap
import re
from contextlib import ExitStack
from typing import Any

import numpy as np
import pandas as pd

from workbench.core.errors import InputError
from workbench.core.files.pyreadstat_file import watched
from workbench.core.i18n.translation import _, listing, quoted
from workbench.core.notices import Notice, Severity
from workbench.core.tasks import TaskContext
from workbench.data.limits import check_shape, check_size
from workbench.data.sources.cell_collector import GATHERED
from workbench.data.sources.damaged_files import as_input_error, damaged, encrypted
from workbench.data.sources.encoding import encoding_advice, known_encoding, wrong_encoding
from workbench.data.sources.input_file import InputFile
from workbench.data.sources.options import ReadOptions
from workbench.data.sources.spss_stata_sas.crash_probe import CrashProbe
from workbench.data.sources.spss_stata_sas.variables import SAS, PackageVariable, StatisticsPackage, Value
from workbench.data.sources.tidying import assemble, tidy_name
from workbench.data.table import DataTable, Origin, text_array

_CRASH_PROBE = CrashProbe()
_SAS_OWN_FORMATS = re.compile(r"\$?(|F|Z|BEST|CHAR|COMMAX?|DOLLAR|PERCENT|UPCASE|E|D)[\d.]*")
_VALUES_A_STEP = 10_000
_XPT_LINE = 80
_XPT_DATA, _XPT_SET = b"HEADER RECORD*******OBS", b"HEADER RECORD*******MEMB"
_PREVIEWED_BYTES = 16 << 20
_PADDING = 79


def read_statistical(
    function: str,
    package: StatisticsPackage,
    source: InputFile,
    options: ReadOptions,
    cancel: TaskContext,
    most: int | None,
) -> DataTable:
    """Reads a file with the pyreadstat reader that `function` names."""
    with source.open() as file:
        if file.read(17).endswith(b"ENCRYPTED"):
            raise encrypted(source.path)
    check_size(source.name, source.size)
    encoding = known_encoding(options.encoding) if options.encoding and function != "read_por" else None
    stated = {"encoding": encoding} if encoding else {}
    about = call_pyreadstat(function, source, cancel, metadataonly=True, **stated)[1]
    rows = max(about.number_rows or 0, 0)
    check_shape(source.name, rows, about.number_columns)
    width = sum(about.variable_storage_width.values())
    check_size(source.name, rows * width)
    if function == "read_xport":
        # The padding at the end may pass for a few rows.
        check_shape(source.name, _count_xpt_rows(source, width, whole=most is None) - _PADDING // width)
    # Values that are declared missing come back as NaN or None.
    data, about = call_pyreadstat(
        function, source, cancel, row_limit=most or 0, disable_datetime_conversion=True, **stated
    )
    notices = list(_encoding_doubts(function, source, cancel, encoding))
    labels = about.variable_value_labels
    if package is SAS:
        labels = _catalogued(source, about, cancel, notices)
    cells, storage, numeric = [], [], set()
    for position, name in enumerate(about.column_names):
        cancel.check(GATHERED + (1 - GATHERED) * position / about.number_columns)
        kind = about.readstat_variable_types[name]
        display = about.original_variable_types.get(name) or ""
        scale = about.variable_measure.get(name) == "scale"
        variable = PackageVariable(package, display, kind == "float", labels.get(name, {}), scale=scale)
        codes, distinct = pd.factorize(np.asarray(data.pop(name), object if kind == "string" else np.float64))
        texts: list[str] = []
        for start in range(0, len(distinct), _VALUES_A_STEP):
            cancel.check()
            texts += map(variable.code, distinct[start : start + _VALUES_A_STEP].tolist())
        where = _("{file}, column {name}").format(file=source.name, name=quoted(name))
        texts, remarks = variable.labelled(texts + [""] * bool((codes < 0).any()), where)
        cells.append((np.where(codes < 0, len(distinct), codes).astype(np.int32), text_array(texts)))
        storage.append(variable.storage(as_text=kind == "string"))
        notices += remarks
        numeric |= {position} if kind != "string" else set()
    count = len(cells[0][0]) if cells else 0
    if count < min(rows, most or rows):
        raise ValueError("Rows are missing.")
    used = ReadOptions(encoding=encoding)
    origin = Origin(source.name, None, range(1, count + 1), options=used, counts_rows=True)
    return assemble(
        about.column_names,
        cells,
        origin,
        notices,
        cancel=cancel,
        numeric=numeric,
        all_records=True,
        labels=[tidy_name(about.column_names_to_labels.get(name) or "") for name in about.column_names],
        storage=storage,
    )


def call_pyreadstat(
    function: str, source: InputFile, cancel: TaskContext, **arguments: Any
) -> tuple[Any, Any]:
    import pyreadstat

    def progress(share: float) -> None:
        cancel.check(GATHERED * share if "row_limit" in arguments else None)

    with source.open() as opened, watched(opened, source.size, progress) as file:
        # Only the call for the rows has a limit on them, and by then the header has been read once.
        if "row_limit" not in arguments and not _CRASH_PROBE.survives(function, source, arguments, cancel):
            raise damaged(source.path)
        try:
            data, about = getattr(pyreadstat, function)(file, output_format="dict", **arguments)
        except (pyreadstat.ReadstatError, UnicodeError) as error:
            if isinstance(error, UnicodeError) or re.search("encoding|character set", str(error)):
                problem = _("{file}: its text cannot be decoded.").format(file=source.name)
                advice = encoding_advice(arguments.get("encoding", "utf-8"))
                raise InputError(f"{problem} {advice}") from None
            raise
    return data, about


def _encoding_doubts(
    function: str, source: InputFile, cancel: TaskContext, stated: str | None
) -> list[Notice]:
    try:
        declared = stated and call_pyreadstat(function, source, cancel, metadataonly=True)[1].file_encoding
        own = declared and known_encoding(declared)
    except InputError:
        # The file's own word is no use, which is why an encoding was stated.
        return []
    return (
        [Notice(wrong_encoding(source.name, stated, own), Severity.WARNING)]
        if stated and own and own != stated
        else []
    )


def _catalogued(
    source: InputFile, about: Any, cancel: TaskContext, notices: list[Notice]
) -> dict[str, dict[Value, str]]:
    """SAS keeps value labels in a file of their own."""
    beside = (source.path.with_suffix(".sas7bcat"), source.path.with_name("formats.sas7bcat"))
    catalogue = next((file for file in beside if file.is_file()), None)
    known = {}
    if catalogue:
        with as_input_error(catalogue):
            sets = call_pyreadstat("read_sas7bcat", InputFile(catalogue), cancel)[1].value_labels
        known = {name.upper(): labels for name, labels in sets.items()}
    labels, lacking = {}, []
    for name, display in about.original_variable_types.items():
        if (bare := (display or "").upper().rstrip("0123456789.")) in known:
            labels[name] = known[bare]
        elif not _SAS_OWN_FORMATS.fullmatch(bare) and not any(
            re.match(p, bare) for p, _render in SAS.formats
        ):
            lacking.append(name)
    if lacking:
        message = _(
            "{file}: no value labels were found for {names}, so their codes were read. "
            "To have the labels, put the format catalogue beside it as {catalogue}."
        )
        names = listing(map(quoted, lacking))
        notices.append(Notice(message.format(file=source.name, names=names, catalogue=beside[0].name)))
    return labels


def _count_xpt_rows(source: InputFile, width: int, *, whole: bool) -> int:
    """A SAS transport file states no number of rows, and pyreadstat would read a cut one in silence."""
    with source.open() as file, ExitStack() as stack:
        content = source.piped or stack.enter_context(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        start = content.find(_XPT_DATA) + _XPT_LINE
        if content.find(_XPT_SET, start, len(content) if whole else start + _PREVIEWED_BYTES) >= 0:
            message = _("{file} holds several data sets. Export the one you need to a file of its own.")
            raise InputError(message.format(file=source.name))
        rows, left = divmod(len(content) - start, width)
        if len(content) % _XPT_LINE or content[len(content) - left :].strip(b" \0"):
            raise damaged(source.path)
    return rows
