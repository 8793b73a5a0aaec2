"""Labels, subgroups and ids, however they are spelt."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np
import pyarrow as pa

from roccvx.arrays import Bools, Numbers
from roccvx.cli.files.cells import CellError, as_numpy
from roccvx.cli.files.header import fold, listed, tidy

_MISSING = re.compile(
    r"|\.|\?|na|n/a|n\.a\.|nan|null|<na>|\\n"
    r"|#.+[!?]|#n/[abd]|#nv|#getting_data|##+|err:\d{3}"  # spreadsheets' errors, in any language
)
_RESPELT_NUMBER = re.compile(r"[+-]?\d+([.,]0+|(\.\d+)?e[+-]?\d\d?)|\+\d")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]000")


@dataclass(slots=True)
class NameReader:
    """Numbers a column's names in the order met, whatever their case and spacing."""

    column: str
    most: float = np.inf
    surplus: str = ""
    """What to say of a name past the `most` that the column may hold; may cite ``{names}``."""
    codes: dict[str, int] = field(default_factory=dict)
    names: list[str] = field(default_factory=list)
    """Each name as it is shown."""
    spellings: list[str] = field(default_factory=list)
    """Each name as it was first spelt."""
    merged: dict[int, str] = field(default_factory=dict)
    """A second spelling, for the codes that have one."""

    def read(self, cells: pa.Array, delimiter: str | None) -> tuple[Numbers, Bools]:
        """Each cell's code, and which cells are missing."""
        if pa.types.is_dictionary(cells.type):
            cells = cells.dictionary_decode()
        encoded = cells.dictionary_encode(null_encoding="encode")
        indices = as_numpy(encoded.indices)
        codes = np.empty(len(encoded.dictionary), dtype=np.int32)
        for index, spelling in enumerate(_texts(encoded.dictionary)):
            codes[index] = self._code(spelling or "")
            if len(self.names) > self.most:
                surplus = self.surplus.format(names=listed(self.names[:-1]))
                raise CellError(indices == index, f"{spelling!r} {surplus}")
        values = codes[indices]
        return values, values < 0

    def remarks(self) -> list[str]:
        """A sentence on the spellings that were taken for one name, if any were."""
        if not self.merged:
            return []
        code, other = next(iter(self.merged.items()))
        more = f", and likewise {len(self.merged) - 1:,} more" * (len(self.merged) > 1)
        pair = f"{self.spellings[code].strip()!r} and {other.strip()!r}"
        return [f"In the column {self.column!r}, {pair} were read as one name{more}."]

    def _code(self, spelling: str) -> int:
        key = spelling if spelling in self.codes else name_key(spelling)
        if (code := self.codes.get(key)) is None:
            if _MISSING.fullmatch(key):
                return -1
            code = self.codes[key] = len(self.names)
            self.names.append(tidy(spelling) if fold(spelling) == key else key)
            self.spellings.append(spelling)
        elif spelling != (first := self.spellings[code]) and _seen(spelling) != _seen(first):
            self.merged.setdefault(code, spelling)
        return code


def ordered(column: str, names: Sequence[str], surplus: str) -> NameReader:
    """The reader of a column that may hold only `names`, whose codes are their positions."""
    codes = {name_key(name): code for code, name in enumerate(names)}
    return NameReader(column, len(names), surplus, codes, list(names), list(names))


def name_key(name: str) -> str:
    """What all spellings of a name share: ``Poor`` and ``poor``, or ``1``, ``1.0`` and ``1e0``.

    ``1,000`` and ``1.000`` may be a thousand, and so are names of their own.
    """
    key = fold(name)
    if _RESPELT_NUMBER.fullmatch(key) and not _THOUSANDS.fullmatch(key):
        return format(Decimal(key.replace(",", ".")).normalize() + 0, "f")
    return key


def is_missing(text: str) -> bool:
    """Whether a cell is empty, or says that it has no value."""
    return bool(_MISSING.fullmatch(fold(text)))


def _texts(cells: pa.Array) -> list[str | None]:
    if pa.types.is_binary(cells.type) or pa.types.is_large_binary(cells.type):
        return [(cell or b"").decode(errors="backslashreplace") for cell in cells.to_pylist()]
    return list(cells.cast(pa.string()).to_pylist())


def _seen(spelling: str) -> list[str]:
    """A spelling as a reader sees it, to whom stray spaces make no difference."""
    return unicodedata.normalize("NFC", spelling).replace('"', " ").split()
