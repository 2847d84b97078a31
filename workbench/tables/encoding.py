"""Which encoding a text file has."""

import codecs
from collections.abc import Iterator
from pathlib import Path

from workbench.errors import InputError
from workbench.translation import _, quoted

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Workbooks old and new, Parquet, SPSS, Stata, gzip, PDF.
_BINARY_SIGNATURES = (
    b"PK\x03\x04",
    b"\xd0\xcf\x11\xe0",
    b"PAR1",
    b"$FL",
    b"<stata_dta>",
    b"\x1f\x8b",
    b"%PDF",
)
_CHUNK = 1 << 20

LIKELY_CODE_PAGE = "cp1252"


def find_encoding(path: Path, stated: str | None = None) -> str:
    """An encoding that decodes the whole file: the stated one, its mark's, UTF-8 or Windows Western."""
    head = next(_chunks(path), b"")
    certain = _known(stated) if stated else _evident(head)
    if head.startswith(_BINARY_SIGNATURES):
        raise _not_text(path)
    encoding = certain or "utf-8"
    line, accented = _first_undecodable(path, encoding)
    # Sound UTF-8 accents before the bad byte mean a mixed file, which no code page reads rightly.
    if line and not certain and not accented:
        encoding = LIKELY_CODE_PAGE
        line, accented = _first_undecodable(path, encoding)
    if line:
        raise InputError(
            _(
                "{file}, line {line}: this is not {encoding} text. "
                "Save the file as UTF-8, or name its encoding in the project."
            ).format(file=path.name, line=line, encoding=encoding.upper())
        )
    return encoding


def _known(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        message = _('{name} is not an encoding. Try "utf-8", "utf-16" or "cp1252".')
        raise InputError(message.format(name=quoted(name))) from None
    return codecs.lookup(name).name.removesuffix("-sig")


def _evident(head: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if head.startswith(mark):
            return encoding
    # Latin text in UTF-16 has a zero in every other byte.
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 3 and min(even, odd) < len(head) / 50:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _first_undecodable(path: Path, encoding: str) -> tuple[int, bool]:
    """The first line that does not decode (0 for none), and whether anything beyond ASCII came before."""
    decoder = codecs.getincrementaldecoder(encoding)()
    line, accented = 1, False
    try:
        for chunk in _chunks(path):
            text = decoder.decode(chunk)
            if "\0" in text:
                raise _not_text(path)
            line += text.count("\n")
            accented = accented or not text.isascii()
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(encoding, "ignore")
        if encoding in ("utf-8", LIKELY_CODE_PAGE) and b"\0" in error.object:
            raise _not_text(path) from None
        return line + before.count("\n"), accented or not before.isascii()
    except UnicodeError:
        return line, accented
    return 0, accented


def _chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK):
            yield chunk


def _not_text(path: Path) -> InputError:
    message = _("{file} is not a text file. Save it as CSV from the program that made it, and open that.")
    return InputError(message.format(file=path.name))
