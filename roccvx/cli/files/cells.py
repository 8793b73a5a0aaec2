"""What a column's cells mean: numbers as people write them, and names however they are spelt.

A reader is given one column batch by batch, and remembers what earlier batches settled.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from roccvx.arrays import Bools, Numbers
from roccvx.cli.files.header import fold, listed, tidy

_SPREADSHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!")
MISSING = {"", ".", "?", "na", "n/a", "n.a.", "nan", "null", "<na>", "\\n", *_SPREADSHEET_ERRORS}

_SPACES = " \t\r\n\u00a0\u202f\u2009"
_RESPELT_NUMBER = re.compile(r"[+-]?\d+([.,]0+|(\.\d+)?e[+-]?\d\d?)|\+\d")


class CellError(Exception):
    """A cell that is there, but cannot be used; no option drops its row."""

    def __init__(self, where: Bools, problem: str) -> None:
        self.index = int(np.argmax(where))
        self.problem = problem


@dataclass(slots=True)
class NumberReader:
    """Reads numbers, with decimal points or commas, thousands marks and per cent signs."""

    column: str
    decimal: str | None = None
    low: float = -np.inf
    high: float = np.inf
    whole: bool = False
    wanted: str = ""
    """What a cell should hold, where not any number will do."""
    percent: bool | None = None

    def read(self, cells: pa.Array, delimiter: str | None) -> tuple[Numbers, Bools]:
        """The values, and which cells hold no number."""
        if pa.types.is_boolean(cells.type):
            cells = cells.cast(pa.uint8())
        if pa.types.is_decimal(cells.type):
            cells = cells.cast(pa.string()).cast(pa.float64())
        if not (pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type)):
            cells = self._parsed(cells.cast(pa.string()), delimiter)
        absent = _mask(cells.is_null(nan_is_null=True))
        values = as_numpy(cells)
        if self.wanted:
            allowed = np.isfinite(values) & (values >= self.low) & (values <= self.high)
            allowed &= not self.whole or values == np.floor(values)
            if (refused := ~allowed & ~absent).any():
                raise CellError(refused, f"{values[refused][0]:g} is not {self.wanted}")
        return values, absent

    def _parsed(self, cells: pa.Array, delimiter: str | None) -> pa.Array:
        if not self.percent and (self.decimal == "." or delimiter == "," != self.decimal):
            with suppress(pa.ArrowInvalid):
                numbers = _cast(cells)
                self._settle_percent(cells, numbers, np.zeros(len(cells), dtype=bool))
                return numbers

        cells = pc.replace_substring(pc.utf8_trim(cells, _SPACES + '"'), "\u2212", "-")
        self.decimal = self.decimal or _decimal_mark(cells, delimiter)
        mark = self.decimal or "."
        other = "," if mark == "." else "."
        valid = _matching(cells, _number(mark))
        if (foreign := ~valid).any():
            foreign[~valid] = _matching(cells.filter(~valid), _number(other))
        if foreign.any():
            raise CellError(
                foreign,
                f"{_first(cells, foreign)!r} does not fit the column's decimal mark {mark!r}; "
                "write all its numbers one way",
            )
        plain = pc.if_else(valid, cells, None)
        spellings = dict.fromkeys(other + _SPACES + "'\u2019", "") | {mark: ".", "%": "e-2"}
        characters = cells.buffers()[2].to_pybytes()
        for old, new in spellings.items():
            if old != new and old.encode() in characters:
                plain = pc.replace_substring(plain, old, new)
        numbers = _cast(plain)
        self._settle_percent(cells, numbers, _mask(pc.ends_with(cells, "%")))
        return numbers

    def _settle_percent(self, cells: pa.Array, numbers: pa.Array, signed: Bools) -> None:
        values = as_numpy(numbers)
        telling = np.isfinite(values) & (values != 0)
        if self.percent is None and telling.any():
            self.percent = bool(signed[telling.argmax()])
        if (odd := telling & (signed != self.percent)).any():
            raise CellError(
                odd,
                f"{_first(cells, odd)!r} is in a column that mixes percentages and plain numbers; "
                "put a % sign on all or on none",
            )


@dataclass(slots=True)
class NameReader:
    """Numbers a column's names in the order met, whatever their case and spacing."""

    column: str
    most: float = np.inf
    surplus: str = ""
    """What to say of a name past the `most` that the column may hold; may cite ``{names}``."""
    codes: dict[str, int] = field(default_factory=dict)
    names: list[str] = field(default_factory=list)
    """Each name as it was first spelt."""

    def read(self, cells: pa.Array, delimiter: str | None) -> tuple[Numbers, Bools]:
        """Each cell's code, and which cells are missing."""
        if pa.types.is_dictionary(cells.type):
            cells = cells.dictionary_decode()
        encoded = cells.dictionary_encode(null_encoding="encode")
        indices = as_numpy(encoded.indices)
        codes = np.empty(len(encoded.dictionary), dtype=np.int32)
        for index, spelling in enumerate(encoded.dictionary.cast(pa.string()).to_pylist()):
            code = self.codes.get(spelling)
            codes[index] = self._code(spelling or "") if code is None else code
            if len(self.names) > self.most:
                surplus = self.surplus.format(names=listed(self.names[:-1]))
                raise CellError(indices == index, f"{spelling!r} {surplus}")
        values = codes[indices]
        return values, values < 0

    def _code(self, spelling: str) -> int:
        if (key := name_key(spelling)) not in self.codes:
            if key in MISSING:
                return -1
            self.codes[key] = len(self.names)
            self.names.append(tidy(spelling) if fold(spelling) == key else key)
        return self.codes[key]


def ordered(column: str, names: Sequence[str], surplus: str) -> NameReader:
    """The reader of a column that may hold only `names`, whose codes are their positions."""
    codes = {name_key(name): code for code, name in enumerate(names)}
    return NameReader(column, len(names), surplus, codes, list(names))


def as_numpy(numbers: pa.Array) -> Numbers:
    """The numbers, with 0 for null. Arrow's own `to_numpy` would spend time importing pandas."""
    return np.from_dlpack(numbers.fill_null(0) if numbers.null_count else numbers)


def name_key(name: str) -> str:
    """What all spellings of a name share: ``Poor`` and ``poor``, or ``1``, ``1.0`` and ``1e0``."""
    key = fold(name)
    if _RESPELT_NUMBER.fullmatch(key):
        return format(Decimal(key.replace(",", ".")).normalize() + 0, "f")
    return key


def _number(mark: str) -> str:
    thousands = f"[{_SPACES}'\u2019{',' if mark == '.' else '.'}]"
    digits = rf"(\d+|[1-9]\d{{0,2}}({thousands}\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+"
    return rf"(?i)^[+-]?(({digits})(e[+-]?\d+|[{_SPACES}]?%)?|inf|infinity)$"


def _decimal_mark(cells: pa.Array, delimiter: str | None) -> str | None:
    """The mark that the first telling cell shows, or None while no cell has a mark."""
    marked = _mask(pc.or_(pc.match_substring(cells, "."), pc.match_substring(cells, ",")))
    if not marked.any():
        return None
    point, comma = (marked & _matching(cells, _number(mark)) for mark in ".,")
    if (telling := point != comma).any():
        return "." if point[telling.argmax()] else ","
    if not point.any():
        return None
    # Tools that write 1.234 in every cell mean a decimal point, unless they also write semicolons.
    beside_whole_numbers = (~marked & _matching(cells, r"\d$")).any()
    doubted = point & _mask(pc.match_substring(cells, ","))
    if delimiter == ";" or (delimiter != "," and beside_whole_numbers):
        doubted = point
    if doubted.any():
        raise CellError(
            doubted,
            f"{_first(cells, doubted)!r} may hold a decimal mark or a thousands mark; "
            "pass --decimal point or --decimal comma",
        )
    return "."


def _cast(cells: pa.Array) -> pa.Array:
    """Floats, unless the cells are whole numbers too large for floats to tell apart."""
    cells[:100].cast(pa.float64())  # a failing cast is slow, so try a few first
    floats = cells.cast(pa.float64())
    if (pc.max(pc.abs(floats)).as_py() or 0) >= 2**53:
        with suppress(pa.ArrowInvalid):
            return cells.cast(pa.int64())
    return floats


def _matching(cells: pa.Array, pattern: str) -> Bools:
    return _mask(pc.match_substring_regex(cells, pattern))


def _mask(flags: pa.Array) -> Bools:
    return as_numpy(flags.cast(pa.uint8())).view(np.bool_)


def _first(cells: pa.Array, where: Bools) -> str:
    return str(cells[int(where.argmax())].as_py())
