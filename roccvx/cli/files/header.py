"""The header is the row that holds the columns which the user named."""

import difflib
import reprlib
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pyarrow as pa

from roccvx.arrays import Ints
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


@dataclass(frozen=True, slots=True)
class Batch:
    """The named columns' cells in some rows under a header, without the blank rows."""

    file: str
    header: Header
    rows: Ints
    columns: list[pa.Array]
    delimiter: str | None = None


def cell_at(cells: Sequence[str], row: int) -> str:
    """A new column's cell in some row; those past its end are empty."""
    return cells[row] if row < len(cells) else ""


def tidy(text: str) -> str:
    """`text` without stray spaces and quotes, and with one spelling for each accented letter."""
    return " ".join(unicodedata.normalize("NFKC", text).split()).strip('" \0\ufeff')


def fold(text: str) -> str:
    """What two spellings of one name have in common."""
    return tidy(text).casefold()


def listed(names: Iterable[str]) -> str:
    """The first few `names`, quoted."""
    names = list(names)
    shown = [repr(name) if len(name) < 60 else reprlib.repr(name) for name in names[:_NAMES_SHOWN]]
    return ", ".join(shown) + ", ..." * (len(names) > _NAMES_SHOWN)


def names_held(cells: Iterable[str], names: Iterable[str]) -> int:
    """How many of `names` are among `cells`."""
    folded = set(map(fold, cells))
    return sum(fold(name) in folded for name in names)


def find_header(file: str, rows: Sequence[Sequence[str]], names: Sequence[str]) -> Header:
    """The first of `rows` that holds every one of `names`."""
    for number, cells in enumerate(rows, 1):
        if names_held(cells, names) == len(names):
            return Header(number, list(cells), [_position(file, cells, name) for name in names])
    raise _not_found(file, rows, names)


def _position(file: str, cells: Sequence[str], name: str) -> int:
    alike = [index for index, cell in enumerate(cells) if fold(cell) == fold(name)]
    exact = [index for index in alike if tidy(cells[index]) == tidy(name)] or alike
    if len(exact) > 1:
        raise InputError(
            f"{file} has {name!r} at the head of both columns {exact[0] + 1} and {exact[1] + 1}; "
            "rename one of them"
        )
    return exact[0]


def _not_found(file: str, rows: Sequence[Sequence[str]], names: Sequence[str]) -> InputError:
    filled = [row for cells in rows if (row := [tidy(cell) for cell in cells if tidy(cell)])]
    if not filled:
        return InputError(f"{file} is empty; pass a table with a header row")
    likeliest = max(filled, key=lambda row: names_held(row, names))
    if not names_held(likeliest, names):
        top = filled[:_ROWS_SUGGESTED_FROM]
        likeliest = max(top, key=lambda row: (sum(bool(_near(n, row)) for n in names), len(row)))
    name = next(name for name in names if not names_held(likeliest, [name]))
    if near := _near(name, likeliest):
        return InputError(f"{file} has no column {name!r}; the nearest names are {listed(near)}")
    return InputError(f"{file} has no column {name!r}; its header seems to be {listed(likeliest)}")


def _near(name: str, cells: Sequence[str]) -> list[str]:
    spelt = {fold(cell): cell for cell in cells}
    close = difflib.get_close_matches(fold(name), spelt, n=5)
    longer = [key for key in spelt if fold(name) in key and len(name) > 2]
    return [spelt[key] for key in dict.fromkeys(close + longer)]
