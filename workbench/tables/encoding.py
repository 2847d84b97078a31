"""Which encoding a text file has."""

import codecs
import re
from dataclasses import dataclass
from pathlib import Path

from workbench.cancellation import Cancellation
from workbench.errors import InputError
from workbench.notices import Notice, Severity
from workbench.tables.header import SAMPLE_LINES
from workbench.tables.limits import check_shape
from workbench.tables.options import ReadOptions
from workbench.translation import _, quoted

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Archives, Office documents, gzip, PDF.
_BINARY_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"%PDF")
_MARKUP = re.compile(r"\ufeff?\s*(<\?xml|<!doctype|<html|<table[\s>]|MIME-Version:)", re.IGNORECASE)
_CHUNK = 1 << 20
_PREVIEWED_BYTES = 16 << 20
_LIKELY_CODE_PAGE = "cp1252"

# Of the progress shown, the share that this look through the file takes.
DECODED = 0.1


@dataclass(frozen=True)
class Encoding:
    name: str
    # False where only the start was looked at, and that is ASCII.
    known: bool
    notices: tuple[Notice, ...]


@dataclass(frozen=True)
class _Trial:
    # The first line that does not decode, or 0; and whether anything beyond ASCII came before it.
    bad_line: int
    accented: bool
    finished: bool = False


def find_encoding(path: Path, options: ReadOptions, cancel: Cancellation, *, whole: bool) -> Encoding:
    """An encoding that decodes the file: the stated one, its mark's, UTF-8 or Windows Western."""
    with path.open("rb") as file:
        head = file.read(_CHUNK)
    if head.startswith(_BINARY_SIGNATURES):
        raise not_text(path)
    stated, evident = known_encoding(options.encoding) if options.encoding else None, _evident(head)
    if stated and evident and not (stated.startswith(evident) or evident.startswith(stated)):
        raise InputError(wrong_encoding(path, stated, evident))
    certain = evident or stated
    name = certain or "utf-8"
    if _MARKUP.match(head[:1000].decode(evident or "utf-8", "ignore")):
        message = _(
            "{file} is a web page or XML. Open it in a spreadsheet program and save it as CSV or XLSX."
        )
        raise InputError(message.format(file=path.name))

    def attempt(encoding: str) -> _Trial:
        return _try(path, encoding, options.header_line or SAMPLE_LINES, cancel, whole=whole)

    trial, notices = attempt(name), []
    # Sound UTF-8 accents before the bad byte mean a mixed file, which no code page reads rightly.
    if trial.bad_line and not certain and not trial.accented:
        name = _LIKELY_CODE_PAGE
        trial = attempt(name)
        message = _("{file} is not UTF-8, so it was read as Windows-1252. Check that its accents look right.")
        notices.append(Notice(message.format(file=path.name)))
    doubtful = stated and not evident and name != "utf-8" and (trial.accented or trial.bad_line)
    # Text in another encoding is hardly ever sound UTF-8 by chance.
    if doubtful and b"\0" not in head and not attempt("utf-8").bad_line:
        if trial.bad_line or name.startswith("utf"):
            raise InputError(wrong_encoding(path, name, "utf-8"))
        notices.append(Notice(wrong_encoding(path, name, "utf-8"), Severity.WARNING))
    if trial.bad_line:
        problem = _("{file}, line {line}: this is not {encoding} text.")
        if stated:
            fix = _('Change the encoding, perhaps to "cp1252", or leave it to be detected.')
        else:
            fix = _("Save the file as UTF-8, or name its encoding in the project.")
        raise InputError(
            f"{problem.format(file=path.name, line=trial.bad_line, encoding=name.upper())} {fix}"
        )
    return Encoding(name, bool(certain) or trial.accented or trial.finished, tuple(notices))


def known_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        message = _('{name} is not an encoding. Try "utf-8", "utf-16" or "cp1252".')
        raise InputError(message.format(name=quoted(name))) from None
    return codecs.lookup(name).name.removesuffix("-sig")


def wrong_encoding(path: Path, stated: str, found: str) -> str:
    return _(
        "{file}: the encoding is set to {stated}, but the file is written in {found}. "
        "Set encoding to {found}, or accents will be garbled."
    ).format(file=path.name, stated=quoted(stated), found=quoted(found))


def not_text(path: Path) -> InputError:
    message = _(
        "{file} is not a text file, nor a table of another kind that can be read. "
        "Unpack it if it is an archive, or save it as CSV from the program that made it."
    )
    return InputError(message.format(file=path.name))


def _evident(head: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if head.startswith(mark):
            return encoding
    # Latin text in UTF-16 has a zero in every other byte.
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 3 and min(even, odd) < len(head) / 50:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _try(path: Path, encoding: str, preamble: int, cancel: Cancellation, *, whole: bool) -> _Trial:
    decoder = codecs.getincrementaldecoder(encoding)()
    size = path.stat().st_size
    line, accented, quotes = 1, False, False
    try:
        with path.open("rb") as file:
            while chunk := file.read(_CHUNK):
                cancel.check(max(DECODED * min(file.tell() / max(size, 1), 1), _so_far(cancel)))
                text = decoder.decode(chunk)
                if "\0" in text:
                    raise not_text(path)
                line += text.count("\n")
                accented = accented or not text.isascii()
                # Without quotes each line is a row, so too long a file is refused before it is parsed.
                if not (quotes := quotes or '"' in text):
                    check_shape(path.name, rows=line - 1 - preamble)
                if not whole and _PREVIEWED_BYTES <= file.tell() < size:
                    return _Trial(0, accented)
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(encoding, "ignore")
        if encoding in ("utf-8", _LIKELY_CODE_PAGE) and b"\0" in error.object:
            raise not_text(path) from None
        return _Trial(line + before.count("\n"), accented or not before.isascii())
    except UnicodeError:
        return _Trial(line, accented)
    return _Trial(0, accented, finished=True)


def _so_far(cancel: Cancellation) -> float:
    """A second attempt does not send the progress back."""
    return min(cancel.progress or 0, DECODED)
