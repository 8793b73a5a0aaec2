"""Workbooks, read by calamine."""

import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import BinaryIO

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError

from roccvx.cli.files import xlsx
from roccvx.cli.files.header import ROWS_SEARCHED, Batch, find_header, listed, names_held
from roccvx.cli.files.names import is_missing
from roccvx.cli.files.source import Source
from roccvx.errors import InputError

MOST_BYTES = 4 * 10**9
"""Unpacked. A full sheet of a million rows and eighty columns comes to about this."""


def batches(source: Source, names: Sequence[str]) -> Iterator[Batch]:
    """The cells of the named columns, as text."""
    sheet = _sheet(source, names)
    grid = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    header = find_header(source, _top(grid), names)
    totals = xlsx.totals_rows(source.path, sheet.name, header)
    remarks = (f"Left out row {row} of {source.name}, its table's totals." for row in totals)
    header = replace(header, remarks=(*header.remarks, *remarks))
    below = range(header.row + 1, len(grid) + 1)
    rows = [row for row in below if _filled(grid[row - 1]) and row not in totals]
    columns = [
        pa.array([_spelt(grid[row - 1][position]) for row in rows], pa.string())
        for position in header.positions
    ]
    yield Batch(source.name, header, np.array(rows, dtype=np.int64), columns)


def copy_with_column(
    source: Source, names: Sequence[str], title: str, cells: Sequence[str], out: BinaryIO
) -> None:
    """Copy the workbook, with `title` and `cells` (by row) to the right of the table."""
    sheet = _sheet(source, names)
    header = find_header(source, _top(sheet.to_python(False, ROWS_SEARCHED)), names)
    filled = {row: cell for row, cell in enumerate(cells) if cell}
    xlsx.add_column(source, sheet.name, header, {header.row: title} | filled, out)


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
    if source.headerless:
        held = [len(names) if top else -1 for top in tops]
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
        return cell.value if is_missing(cell.value) else "#N/A"
    if not isinstance(cell, float) or not np.isfinite(cell):
        return str(cell)
    if cell.is_integer():
        return str(int(cell))
    sign, digits, exponent = Decimal(repr(cell)).as_tuple()
    return f"{'-' * sign}{''.join(map(str, digits))}e{exponent}"
