"""The header is the row that holds the columns which the user named."""

import difflib
import re
import reprlib
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import pyarrow as pa

from roccvx.arrays import Bools, Ints
from roccvx.cli.files.source import Source
from roccvx.errors import InputError

ROWS_SEARCHED = 1000
"""Title rows and an instrument's settings may push the header this far down."""

_ROWS_SUGGESTED_FROM = 20
_NAMES_SHOWN = 12


@dataclass(frozen=True, slots=True)
class Header:
    """The header row, and where in it each named column stands."""

    row: int
    """Counted from 1, as a spreadsheet does; so are all rows."""
    cells: list[str]
    positions: list[int]
    remarks: tuple[str, ...] = ()
    """What the user should know of how the table was made out."""
    numbered: bool = False
    """Whether the file has no header, so that `cells` are the columns' numbers."""


@dataclass(frozen=True, slots=True)
class Batch:
    """The named columns' cells in some rows under a header, without the blank rows."""

    file: str
    header: Header
    rows: Ints
    columns: list[pa.Array]
    delimiter: str | None = None

    def where(self, kept: Bools) -> "Batch":
        """Some of the rows."""
        columns = [column.filter(kept) for column in self.columns]
        return replace(self, rows=self.rows[kept], columns=columns)


def cell_at(cells: Sequence[str], row: int) -> str:
    """A new column's cell in some row; those past its end are empty."""
    return cells[row] if row < len(cells) else ""


def tidy(text: str) -> str:
    """`text` without stray spaces and quotes, and with one spelling for each accented letter."""
    return " ".join(unicodedata.normalize("NFKC", text).split()).strip('" \0\ufeff')


def fold(text: str) -> str:
    """What two spellings of one name have in common."""
    return tidy(text).casefold()


def is_number(text: str) -> bool:
    """Whether a cell looks like a number, in any of the ways that it may be written."""
    return bool(re.fullmatch(r"[<>=≤≥+\u2212 -]*[.,]?\d[\d.,' ]*(e[+-]?\d+|%)?", fold(text)))


def listed(names: Iterable[str]) -> str:
    """The first few `names`, quoted."""
    names = list(names)
    shown = [repr(name) if len(name) < 60 else reprlib.repr(name) for name in names[:_NAMES_SHOWN]]
    return ", ".join(shown) + ", ..." * (len(names) > _NAMES_SHOWN)


def names_held(cells: Iterable[str], names: Iterable[str]) -> int:
    """How many of `names` are among `cells`."""
    folded = set(map(fold, cells))
    return sum(fold(name) in folded for name in names)


def find_header(source: Source, rows: Sequence[Sequence[str]], names: Sequence[str]) -> Header:
    """The first of `rows` that holds every one of `names`."""
    if source.headerless:
        return _numbered(source, rows, names)
    for number, cells in enumerate(rows, 1):
        if names_held(cells, names) < len(names):
            continue
        header = Header(number, list(cells), [_position(source, cells, name) for name in names])
        if not all(map(str.isdecimal, names)):
            return header
        # The user may have meant the columns' numbers, which some row of data happens to hold.
        if any(_has_numbers(above, header.positions) for above in rows[: number - 1]):
            break
        remark = f"Row {number} of {source.name} was read as the header; see --no-header."
        return replace(header, remarks=(remark,))
    raise source.refusal(_not_found(source.name, rows, names))


def _numbered(source: Source, rows: Sequence[Sequence[str]], names: Sequence[str]) -> Header:
    if not rows:
        raise InputError(f"{source.name} is empty; pass a file with data")
    ((width, _),) = Counter(map(len, rows)).most_common(1)
    cells = [str(number + 1) for number in range(width)]
    if unknown := [name for name in names if name not in cells]:
        raise InputError(
            f"{source.name} has no column {unknown[0]!r}; without a header, name a column by its "
            f"number, from 1 to {width}"
        )
    return Header(0, cells, [cells.index(name) for name in names], numbered=True)


def _has_numbers(cells: Sequence[str], positions: Sequence[int]) -> bool:
    return all(is_number(cell_at(cells, position)) for position in positions)


def _position(source: Source, cells: Sequence[str], name: str) -> int:
    alike = [index for index, cell in enumerate(cells) if fold(cell) == fold(name)]
    exact = [index for index in alike if tidy(cells[index]) == tidy(name)] or alike
    if len(exact) > 1:
        raise InputError(
            f"{source.name} has {name!r} at the head of both columns {exact[0] + 1} and "
            f"{exact[1] + 1}; rename one of them"
        )
    return exact[0]


def _not_found(file: str, rows: Sequence[Sequence[str]], names: Sequence[str]) -> str:
    filled = [row for cells in rows if (row := [tidy(cell) for cell in cells if tidy(cell)])]
    if not filled:
        return f"{file} is empty; pass a table with a header row"
    if all(any(map(is_number, row)) for row in filled[:_ROWS_SUGGESTED_FROM]) and (
        all(map(str.isdecimal, names)) or not any(names_held(row, names) for row in filled)
    ):
        return (
            f"{file} has no column {names[0]!r}, and begins with {listed(filled[0])}; if it has "
            "no header, pass --no-header and name the columns by number, from 1"
        )
    likeliest = max(filled, key=lambda row: names_held(row, names))
    if not names_held(likeliest, names):
        top = filled[:_ROWS_SUGGESTED_FROM]
        likeliest = max(top, key=lambda row: (sum(bool(_near(n, row)) for n in names), len(row)))
    name = next((name for name in names if not names_held(likeliest, [name])), names[0])
    if near := _near(name, likeliest):
        return f"{file} has no column {name!r}; the nearest names are {listed(near)}"
    return f"{file} has no column {name!r}; its header seems to be {listed(likeliest)}"


def _near(name: str, cells: Sequence[str]) -> list[str]:
    spelt = {fold(cell): cell for cell in cells}
    close = difflib.get_close_matches(fold(name), spelt, n=5)
    longer = [key for key in spelt if fold(name) in key and len(name) > 2]
    return [spelt[key] for key in dict.fromkeys(close + longer)]
