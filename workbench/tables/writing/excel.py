"""Writing a workbook of one sheet.

The XML is written here because openpyxl passes the rows through the system's temporary folder.
"""

import re
from collections.abc import Iterator
from html import escape
from pathlib import Path
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np

from workbench.errors import InputError
from workbench.tables.writing.content import Content, Field
from workbench.tables.writing.format import Format, Progress
from workbench.translation import _, number, quoted

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_CELL = 1_048_575, 16_384, 32_767
# Excel shows a longer number rounded, or as 1.2E+11, and saves it so in a CSV file.
_LONGEST_NUMBER = 11
_NARROWEST, _WIDEST = 8, 50
_CELLS_IN_A_BATCH = 5_000
_MOST_MARKUP_IN_A_CELL = 32

_ILLEGAL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# Excel would read _x0041_ as A.
_LIKE_AN_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")

_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f"{_SCHEMAS}/spreadsheetml/2006/main"
_LINKS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
# Positions in `cellXfs` below. Number format 49 keeps a cell text even when someone edits it.
_TEXT, _HEADER = 1, 2
_FIXED_PARTS = {
    "[Content_Types].xml": (
        f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        '<Default Extension="xml" ContentType="application/xml"/>'
        f'<Override PartName="/xl/workbook.xml" ContentType="{_TYPE}.sheet.main+xml"/>'
        f'<Override PartName="/xl/worksheets/sheet1.xml" ContentType="{_TYPE}.worksheet+xml"/>'
        f'<Override PartName="/xl/styles.xml" ContentType="{_TYPE}.styles+xml"/></Types>'
    ),
    "_rels/.rels": (
        f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
        f'<Relationship Id="rId1" Type="{_LINKS}/officeDocument" Target="xl/workbook.xml"/></Relationships>'
    ),
    "xl/workbook.xml": (
        f'<workbook xmlns="{_MAIN}" xmlns:r="{_LINKS}"><bookViews><workbookView/></bookViews>'
        '<sheets><sheet name="Release" sheetId="1" r:id="rId1"/></sheets></workbook>'
    ),
    "xl/_rels/workbook.xml.rels": (
        f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
        f'<Relationship Id="rId1" Type="{_LINKS}/worksheet" Target="worksheets/sheet1.xml"/>'
        f'<Relationship Id="rId2" Type="{_LINKS}/styles" Target="styles.xml"/></Relationships>'
    ),
    "xl/styles.xml": (
        f'<styleSheet xmlns="{_MAIN}">'
        '<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>'
        '<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>'
        '<fills count="2"><fill><patternFill patternType="none"/></fill>'
        '<fill><patternFill patternType="gray125"/></fill></fills>'
        '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
        '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>'
        '<cellXfs count="3"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>'
        '<xf numFmtId="49" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>'
        '<xf numFmtId="49" fontId="1" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"/>'
        '</cellXfs><cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>'
        "</styleSheet>"
    ),
}


def _check(content: Content) -> None:
    sizes = (
        (content.rows, _MOST_ROWS, _("The release has {count} rows, and a sheet of Excel holds {most}.")),
        (len(content.fields), _MOST_COLUMNS, _("The release has {count} columns, and Excel holds {most}.")),
    )
    for count, most, message in sizes:
        if count > most:
            problem = message.format(count=number(count), most=number(most))
            raise InputError(f"{problem} {_('Export to CSV or Parquet.')}")
    too_long = _("a cell of Excel holds {most} characters.").format(most=number(_LONGEST_CELL))
    for field in content.fields:
        if _ILLEGAL.search(field.name) or _too_long(field.name):
            message = _(
                "The name of column {name} holds a control character or is too long for Excel. "
                "Rename it, or export to CSV or Parquet."
            )
            raise InputError(message.format(name=quoted(field.name)))
        field.refuse_if(_ILLEGAL.search, _("Excel cannot hold its control character."))
        field.refuse_if(_too_long, too_long)


def _too_long(text: str) -> bool:
    return len(text) > _LONGEST_CELL // 2 and len(text.encode("utf-16-le")) > 2 * _LONGEST_CELL


def _write(content: Content, path: Path, progress: Progress) -> None:
    cells = [_cells(field) for field in content.fields]
    size = sum(
        int(np.array([len(cell.encode()) + _MOST_MARKUP_IN_A_CELL for cell in texts]).take(field.codes).sum())
        for texts, field in zip(cells, content.fields, strict=True)
    )
    with ZipFile(path, "w") as archive:
        for name, text in _FIXED_PARTS.items():
            archive.writestr(_entry(name), _DECLARATION + text)
        # Only where it is needed, since not every spreadsheet reads ZIP64.
        large = size > 0.9 * ZIP64_LIMIT
        with archive.open(_entry("xl/worksheets/sheet1.xml"), "w", force_zip64=large) as sheet:
            for text in _sheet(content, cells, progress):
                sheet.write(text.encode())


def _entry(name: str) -> ZipInfo:
    """With ZIP's earliest date, not today's."""
    entry = ZipInfo(name)
    entry.compress_type = ZIP_DEFLATED
    return entry


def _sheet(content: Content, cells: list[list[str]], progress: Progress) -> Iterator[str]:
    letters = [_letters(position) for position in range(len(content.fields))]
    widths = "".join(
        f'<col min="{position}" max="{position}" width="{_width(field)}" customWidth="1"/>'
        for position, field in enumerate(content.fields, 1)
    )
    yield (
        f'{_DECLARATION}<worksheet xmlns="{_MAIN}"><dimension ref="A1:{letters[-1]}{content.rows + 1}"/>'
        '<sheetViews><sheetView workbookViewId="0">'
        '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
        f"</sheetView></sheetViews><cols>{widths}</cols><sheetData>"
    )
    template = "".join(f'<c r="{letter}{{0}}"{{{i}}}' for i, letter in enumerate(letters, 1))
    row = f'<row r="{{0}}">{template}</row>'.format
    yield row(1, *(_text_cell(name, _HEADER) for name in content.names))
    arrays = [np.array(texts, object) for texts in cells]
    batch = max(_CELLS_IN_A_BATCH // len(letters), 1)
    for start in range(0, content.rows, batch):
        progress(start / content.rows)
        columns = [
            array.take(field.codes[start : start + batch]).tolist()
            for array, field in zip(arrays, content.fields, strict=True)
        ]
        yield "".join(map(row, range(start + 2, content.rows + 2), *columns))
    yield "</sheetData></worksheet>"


def _cells(field: Field) -> list[str]:
    """For each value, its cell from just after the reference."""
    if field.numeric and max(map(len, field.values)) <= _LONGEST_NUMBER:
        return [f"><v>{value}</v></c>" if value else "/>" for value in field.values]
    return [_text_cell(value, _TEXT) if value else f' s="{_TEXT}"/>' for value in field.values]


def _text_cell(text: str, style: int) -> str:
    # XML turns a bare carriage return into a line feed.
    markup = escape(_LIKE_AN_ESCAPE.sub("_x005F_", text), quote=False).replace("\r", "&#13;")
    spaces = "" if text.isprintable() and text == text.strip() else ' xml:space="preserve"'
    return f' s="{style}" t="inlineStr"><is><t{spaces}>{markup}</t></is></c>'


def _width(field: Field) -> int:
    return min(max(_NARROWEST, len(field.name), max(map(len, field.values))) + 2, _WIDEST)


def _letters(position: int) -> str:
    rest, last = divmod(position, 26)
    return (_letters(rest - 1) if rest else "") + chr(ord("A") + last)


EXCEL = Format(_("Excel"), _write, check=_check)
