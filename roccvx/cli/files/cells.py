"""Numbers as people write them, and scores past a detection limit.

A reader is given one column batch by batch, and remembers what earlier batches settled.
"""

from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from roccvx.arrays import Bools, Numbers
from roccvx.cli.files.header import listed
from roccvx.errors import InputError

_SPACES = " \t\r\n\u00a0\u202f\u2009"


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

    def remarks(self) -> list[str]:
        """Sentences on how the cells were read."""
        return []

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
        text = characters(cells)
        for old, new in spellings.items():
            if old != new and old.encode() in text:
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
class ScoreReader(NumberReader):
    """Reads scores, which may lie past a detection limit, as ``<15`` and ``>=1000`` do.

    Such a cell becomes the nearest number that it allows: ``<15`` is the float just under 15.
    """

    limits: dict[int, dict[float, str]] = field(default_factory=lambda: {-1: {}, 1: {}})
    """The lower (-1) and upper (1) limits met so far, as their values and spellings."""

    @property
    def ends(self) -> tuple[float, float]:
        """The values of the widest limits. What lies past them cannot be told from them."""
        return max(self.limits[-1], default=-np.inf), min(self.limits[1], default=np.inf)

    def read(self, cells: pa.Array, delimiter: str | None) -> tuple[Numbers, Bools]:
        """The values, and which cells hold no number."""
        return self._sided(cells, delimiter)[:2]

    def pooled(self, values: Numbers) -> Numbers:
        """The values, with all that lie past the widest limits made equal."""
        (low, high), (lows, highs) = self.ends, self.limits.values()
        if low >= high and lows and highs:
            raise InputError(
                f"the column {self.column!r} has the detection limits {lows[low]!r} and "
                f"{highs[high]!r}, which leave no range in which all its values can be told "
                "apart; correct them, or analyse each assay on its own"
            )
        return values.clip(low, high) if lows or highs else values

    def remarks(self) -> list[str]:
        """A sentence for each end that has a detection limit."""
        remarks = []
        for (side, limits), end in zip(self.limits.items(), self.ends, strict=True):
            if limits:
                others = [spelling for value, spelling in limits.items() if value != end]
                pooled = f", pooled with the narrower {listed(others)}" * bool(others)
                remarks.append(
                    f"In the column {self.column!r}, all values {'under' if side < 0 else 'over'} "
                    f"the detection limit {limits[end]!r} count as one tied score{pooled}."
                )
        return remarks

    def _sided(self, cells: pa.Array, delimiter: str | None) -> tuple[Numbers, Bools, Numbers]:
        """Also the side of its value on which each case lies: -1, 1, or 0 if it was measured."""
        sides = np.zeros(len(cells), np.int8)
        if pa.types.is_dictionary(cells.type):
            cells = cells.dictionary_decode()
        if pa.types.is_primitive(cells.type) or not _has_signs(cells := cells.cast(pa.string())):
            return *NumberReader.read(self, cells, delimiter), sides
        cells = pc.replace_substring_regex(pc.utf8_trim(cells, _SPACES), "^=([<>])", r"\1=")
        sides[_matching(cells, "^[<≤\uff1c]") & ~_matching(cells, "(?i)^<na>$")] = -1
        sides[_matching(cells, "^[>≥\uff1e]")] = 1
        bare = pc.replace_substring_regex(cells, "^[<>≤≥\uff1c\uff1e]=?", "")
        values, absent = NumberReader.read(self, bare, delimiter)
        if (vague := absent & (sides != 0)).any():
            problem = "is a detection limit that is not a number; write it as in '<15'"
            raise CellError(vague, f"{_first(cells, vague)!r} {problem}")
        values = values.astype(np.float64)
        strict = _matching(cells, "^[<>\uff1c\uff1e][^=]") & ~absent
        values[strict] = np.nextafter(values[strict], sides[strict] * np.inf)
        for side, limits in self.limits.items():
            rows = np.flatnonzero(sides == side)
            for row in rows[np.unique(values[rows], return_index=True)[1]]:
                limits.setdefault(float(values[row]), cells[row].as_py())
        return values, absent, sides


@dataclass(slots=True)
class RangeReader(ScoreReader):
    """Reads each score as the least and the greatest value that it may have."""

    def read(self, cells: pa.Array, delimiter: str | None) -> tuple[Numbers, Bools]:
        """An array of shape (n, 2), and which cells hold no number."""
        values, absent, sides = self._sided(cells, delimiter)
        ranges = np.column_stack([values, values])
        if sides.any():
            ranges[sides < 0, 0], ranges[sides > 0, 1] = -np.inf, np.inf
        return ranges, absent

    def remarks(self) -> list[str]:
        """None, since nothing is pooled."""
        return []


def as_numpy(numbers: pa.Array) -> Numbers:
    """The numbers, with 0 for null. Arrow's own `to_numpy` would spend time importing pandas."""
    return np.from_dlpack(numbers.fill_null(0) if numbers.null_count else numbers)


def characters(cells: pa.Array) -> bytes:
    """The bytes of all the cells of text, in which one search is quicker than one a cell."""
    return bytes(cells.buffers()[2] or b"")


def _has_signs(cells: pa.Array) -> bool:
    text = characters(cells)
    return any(sign.encode() in text for sign in ("<>" if text.isascii() else "<>≤≥\uff1c\uff1e"))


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
