"""How a text file is laid out: the delimiter is the one under which its rows fit its header."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, takewhile
from typing import TYPE_CHECKING

from roccvx.cli.files.header import ROWS_SEARCHED, Header, find_header
from roccvx.cli.files.source import BLOCK, Source, first_bytes
from roccvx.errors import InputError

if TYPE_CHECKING:
    from _csv import Reader

ALIGNED = "spaces"
"""Stands for the delimiter where any run of spaces and tabs parts two cells."""

_SPACES = (ALIGNED, " ")
_TITLE_LINES = 20

csv.field_size_limit(BLOCK)


@dataclass(frozen=True, slots=True)
class Layout:
    """The delimiter and the header, and the first rows under that."""

    delimiter: str
    header: Header
    lines_above_data: int
    rows: list[list[str]]

    @property
    def fit(self) -> float:
        """The share of the first rows that are as wide as the header."""
        misfits = sum(len(row) != len(self.header.cells) for row in self.rows)
        return 1 - misfits / max(len(self.rows), 1)

    @property
    def credible(self) -> bool:
        """Whether the header is more than a title or a longer name with the right words in it."""
        return self.delimiter not in _SPACES or self.fit >= 0.5


def split(lines: Iterable[str], delimiter: str, *, strict: bool = False) -> "Reader":
    """The cells of each row."""
    if delimiter != ALIGNED:
        return csv.reader(lines, delimiter=delimiter, strict=strict)
    trimmed = (line.replace("\t", " ").strip(" \r\n") + "\n" for line in lines)
    return csv.reader(trimmed, delimiter=" ", skipinitialspace=True, strict=strict)


def find_layout(source: Source, names: Sequence[str]) -> Layout:
    """The layout that holds the named columns, and that most rows fit."""
    lines = _first_lines(source)
    layouts, failures = [], {}
    for delimiter in _delimiters(source, "".join(lines)):
        try:
            layouts.append(_layout(source, lines, delimiter, names))
        except InputError as error:
            failures[delimiter] = error
    credible = [each for each in layouts if each.credible]
    if credible or not failures:
        return max(credible or layouts, key=lambda each: (each.fit, _headerless_width(each)))
    if "\0" in "".join(lines[:2]):
        raise InputError(f"{source.name} is not a table; pass CSV, xlsx or Parquet")
    raise failures[max(failures, key=lambda delimiter: _regularity(lines, delimiter))]


def _first_lines(source: Source) -> list[str]:
    start = first_bytes(source.path, BLOCK)
    try:
        text = io.TextIOWrapper(io.BytesIO(start), source.encoding, "replace", newline="")
        lines = list(islice(text, ROWS_SEARCHED))
    except UnicodeError:
        raise InputError(
            f"{source.name} has no byte order mark, which {source.encoding} needs; pass "
            f"--encoding {source.encoding}-le or {source.encoding}-be"
        ) from None
    if len(start) == BLOCK and len(lines) == 1:
        raise overlong(source, 1)
    return lines[:-1] if len(start) == BLOCK else lines


def overlong(source: Source, row: int) -> InputError:
    """The refusal of a row that does not fit in a block."""
    return InputError(
        f"{source.name}, row {row}: the row is past the limit of {BLOCK >> 20} MB; "
        "leave out its longest columns, or save the table as Parquet"
    )


def _delimiters(source: Source, text: str) -> list[str]:
    """Those worth trying, in the order that settles a tie."""
    if source.delimiter not in (None, " "):
        return [source.delimiter]
    spaces = (
        [ALIGNED] if any(gap in f"\n{text}" for gap in ("  ", "\t", "\n ", " \n", " \r")) else []
    )
    if (" " in text or source.delimiter) and not (spaces and source.headerless):
        spaces.append(" ")
    if source.delimiter:
        return spaces
    others = [mark for mark in ";\t|" if mark in text]
    # A lone column's numbers may hold commas, so the semicolon is always tried.
    if not source.headerless:
        return [",", *others, ";", *spaces]
    if source.decimal == ",":
        return [*others, *spaces, ";"]
    return [*others, ",", *spaces] if "." in text or ", " in text else [*others, *spaces, ","]


def _layout(source: Source, lines: list[str], delimiter: str, names: Sequence[str]) -> Layout:
    if source.headerless:
        comments = len(list(takewhile(lambda line: line.startswith(("#", "sep=")), lines)))
        rows = _filled(split(lines[comments:], delimiter))
        header = replace(find_header(source, rows, names), row=comments)
        return Layout(delimiter, header, comments, rows)
    header = find_header(source, list(split(lines, delimiter)), names)
    reader = split(lines, delimiter)
    list(islice(reader, header.row))
    above = reader.line_num
    layout = Layout(delimiter, header, above, _filled(reader))
    if _has_row_names(layout, quoted=all(line[0] == '"' for line in lines[above - 1 :][:2])):
        remark = f"The header of {source.name} is one cell short, so each row begins with its name."
        positions = [position + 1 for position in header.positions]
        return replace(layout, header=Header(header.row, ["", *header.cells], positions, (remark,)))
    if not layout.credible and above < _TITLE_LINES:
        with suppress(InputError):
            return _layout(source, ["\n"] * above + lines[above:], delimiter, names)
    return layout


def _has_row_names(layout: Layout, *, quoted: bool) -> bool:
    """Whether each row begins with a name that has no header cell, as R's `write.table` has it.

    Between commas the extra cell may be half a number, so there R's quotes must show too.
    """
    rows = layout.rows
    return (
        {len(row) for row in rows} == {len(layout.header.cells) + 1}
        and len({row[0] for row in rows}) == len(rows)
        and (quoted or (layout.delimiter != "," and any(row[-1].strip() for row in rows)))
    )


def _filled(rows: Iterable[list[str]]) -> list[list[str]]:
    return [row for row in rows if any(map(str.strip, row))]


def _headerless_width(layout: Layout) -> bool:
    """Any delimiter fits rows that it leaves whole, so without a header one that splits wins."""
    return layout.header.numbered and len(layout.header.cells) > 1


def _regularity(lines: list[str], delimiter: str) -> int:
    """The number of rows that have the commonest width, of two or more."""
    widths = Counter(len(row) for row in split(lines, delimiter) if len(row) > 1)
    return max(widths.values(), default=0)
