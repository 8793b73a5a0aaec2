"""Workbooks: calamine reads them, and a column is added in the sheet's own XML."""

import posixpath
import re
import zipfile
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import BinaryIO
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError

from roccvx.cli.files.header import ROWS_SEARCHED, Batch, find_header, listed, names_held
from roccvx.cli.files.source import Source
from roccvx.errors import InputError

MOST_BYTES = 4 * 10**9
"""Unpacked. A full sheet of a million rows and eighty columns comes to about this."""

_LAST_COLUMN = 16384
_ROW = re.compile(rb"<((?:\w+:)?)row\b([^>]*?)(?:/>|>(.*?)</\1row>)", re.DOTALL)
_CELL_COLUMN = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Z]+)""")
_ROW_NUMBER = re.compile(rb"""\sr=["'](\d+)""")
_SPANS = re.compile(rb"""\sspans=["'][^"']*["']""")
_LAST_CELL = re.compile(rb"""(dimension ref=["'][A-Z]+\d+)(?::[A-Z]+\d+)?""")


def batches(source: Source, names: Sequence[str]) -> Iterator[Batch]:
    """The cells of the named columns, as text."""
    grid = _sheet(source, names).to_python(skip_empty_area=False, preserve_errors=True)
    header = find_header(source.name, _top(grid), names)
    rows = [row for row in range(header.row + 1, len(grid) + 1) if _filled(grid[row - 1])]
    columns = [
        pa.array([_spelt(grid[row - 1][position]) for row in rows], pa.string())
        for position in header.positions
    ]
    yield Batch(source.name, header, np.array(rows, dtype=np.int64), columns)


def copy_with_column(
    source: Source, names: Sequence[str], title: str, cells: Sequence[str], out: BinaryIO
) -> None:
    """Copy the workbook, with `title` and `cells` (by row) to the right of the table.

    Libraries that load and save a workbook drop its charts and its formulas' values, so every
    part is copied as it is, and one sheet's rows are lengthened.
    """
    sheet = _sheet(source, names)
    header = find_header(source.name, _top(sheet.to_python(False, ROWS_SEARCHED)), names)
    filled = {header.row: title} | {row: cell for row, cell in enumerate(cells) if cell}
    try:
        with zipfile.ZipFile(source.path) as old, zipfile.ZipFile(out, "w") as new:
            target = _part(old, sheet.name)
            for entry in old.infolist():
                xml = old.read(entry)
                changed = entry.filename == target
                new.writestr(entry, _lengthened(xml, filled, len(header.cells)) if changed else xml)
    except (KeyError, zipfile.BadZipFile):
        raise InputError(f"{source.name} is not an xlsx workbook; save it as one") from None


def _sheet(source: Source, names: Sequence[str]) -> CalamineSheet:
    """The one sheet that holds the named columns, or else the sheet that comes nearest."""
    if zipfile.is_zipfile(source.path):
        with zipfile.ZipFile(source.path) as archive:
            if (size := sum(entry.file_size for entry in archive.infolist())) > MOST_BYTES:
                raise InputError(
                    f"{source.name} unpacks to {size / 1e9:.0f} GB, past the limit of "
                    f"{MOST_BYTES / 1e9:.0f} GB; save the table as CSV or Parquet"
                )
    try:
        with source.path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            titles = book.sheet_names
            chosen = [t for t in titles if source.sheet is None or names_held([t], [source.sheet])]
            sheets = [book.get_sheet_by_name(title, load_merged_cells=False) for title in chosen]
    except CalamineError as error:
        raise InputError(
            f"{source.name} cannot be read as a workbook ({error}); save the table alone as CSV"
        ) from None
    if not sheets:
        raise InputError(f"{source.name} has no sheet {source.sheet!r}; it has {listed(titles)}")
    tops = [_top(sheet.to_python(nrows=ROWS_SEARCHED)) for sheet in sheets]
    held = [max((names_held(row, names) for row in top), default=-1) for top in tops]
    if held.count(len(names)) > 1:
        alike = (title for title, n in zip(chosen, held, strict=True) if n == len(names))
        raise InputError(
            f"{source.name} has these columns on the sheets {listed(alike)}; pick one with --sheet"
        )
    return sheets[held.index(max(held))]


def _filled(cells: Sequence[object]) -> bool:
    return any(str(cell).strip() for cell in cells)


def _top(grid: Sequence[Sequence[object]]) -> list[list[str]]:
    return [
        [f"{cell:.15g}" if isinstance(cell, float) else _spelt(cell) for cell in cells]
        for cells in grid[:ROWS_SEARCHED]
    ]


def _spelt(cell: object) -> str:
    """A cell as text. True numbers get no decimal mark, which in text cells may be a comma."""
    if isinstance(cell, CellError):
        return cell.value
    if not isinstance(cell, float) or not np.isfinite(cell):
        return str(cell)
    if cell.is_integer():
        return str(int(cell))
    sign, digits, exponent = Decimal(repr(cell)).as_tuple()
    return f"{'-' * sign}{''.join(map(str, digits))}e{exponent}"


def _part(archive: zipfile.ZipFile, title: str) -> str:
    """Where in the archive the sheet called `title` is kept."""
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    sheet = {sheet.get("name"): sheet for sheet in book.iterfind(".//{*}sheet")}[title]
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    target = {each.get("Id"): each.attrib["Target"] for each in links}[link]
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


def _lengthened(xml: bytes, cells: dict[int, str], width: int) -> bytes:
    # Empty cells that carry a style count too: the new column lies beyond them all.
    used = [_column_number(letters) for letters in set(_CELL_COLUMN.findall(xml))]
    if (number := max([width, *used]) + 1) > _LAST_COLUMN:
        raise InputError("the sheet's last column is in use; clear the columns beside the table")
    column, row = _column_letters(number), 0

    def with_cell(match: re.Match[bytes]) -> bytes:
        nonlocal row
        prefix, attributes, body = match.groups(b"")
        row = int(stated[1]) if (stated := _ROW_NUMBER.search(attributes)) else row + 1
        if row not in cells:
            return match[0]
        x = prefix.decode()
        text = f"<{x}is><{x}t>{escape(cells[row])}</{x}t></{x}is>"
        cell = f'<{x}c r="{column}{row}" t="inlineStr">{text}</{x}c></{x}row>'
        return b"<%brow%b>%b%b" % (prefix, _SPANS.sub(b"", attributes), body, cell.encode())

    xml = _ROW.sub(with_cell, xml)
    return _LAST_CELL.sub(rf"\g<1>:{column}{row}".encode(), xml, count=1)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(letters[::-1]))


def _column_letters(number: int) -> str:
    higher, last = divmod(number - 1, 26)
    return _column_letters(higher) + chr(ord("A") + last) if number else ""
