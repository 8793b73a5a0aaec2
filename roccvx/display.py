"""Results as tables: a pandas frame on request, and HTML in a notebook."""

import dataclasses
import html
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

Row: TypeAlias = Mapping[str, Any]

_DIGITS = 4
"""Significant digits shown, unless the ends of an interval would then look alike."""

_MOST_ROWS = 12
"""A notebook shows so many rows of a longer table, evenly spread."""


class Tabular:
    """A result that converts to a table. By default its columns are its dataclass fields."""

    __slots__ = ()

    def to_frame(self) -> "pd.DataFrame":
        """Convert the result to a table.

        Returns
        -------
        pandas.DataFrame
            With NaN for None, and a column such as ``observed_tp`` for each part of a field.

        Raises
        ------
        ImportError
            If pandas is not installed.
        """
        try:
            import pandas as pd
        except ImportError as error:
            raise ImportError("to_frame needs pandas; run: pip install pandas") from error
        frame = pd.DataFrame(self._columns())
        return frame.astype({name: float for name in frame if frame[name].isna().all()})

    def _columns(self) -> dict[str, Any]:
        """Each column by name, as an array or a list."""
        record = {name: _cell(value) for name, value in flat(self).items()}
        length = max(map(np.size, record.values()))
        return {name: np.broadcast_to(value, length).copy() for name, value in record.items()}

    def _shown(self) -> dict[str, Any]:
        """The columns that a notebook shows under the repr."""
        return self._columns()

    def _repr_html_(self) -> str:
        # An indented line of a repr is a row of its table.
        caption = (line for line in repr(self).splitlines() if not line.startswith(" "))
        return "".join(f"<p>{html.escape(line)}</p>" for line in caption) + _table(self._shown())


def flat(record: Any, prefix: str = "") -> dict[str, Any]:
    """A dataclass's or named tuple's public fields, with those of any that it holds."""
    found: dict[str, Any] = {}
    for name in _fields(record):
        value = getattr(record, name)
        found |= flat(value, f"{prefix}{name}_") if _fields(value) else {prefix + name: value}
    return found


def stacked(rows: Iterable[Row]) -> dict[str, list[Any]]:
    """Rows that have the same names, as columns."""
    columns: dict[str, list[Any]] = {}
    for row in rows:
        for name, value in row.items():
            columns.setdefault(name, []).append(value)
    return columns


def _cell(value: Any) -> Any:
    """A tuple, such as a result's notes, takes one cell of the table."""
    return ("; ".join(map(str, value)) or None) if isinstance(value, tuple) else value


def _fields(record: Any) -> list[str]:
    if dataclasses.is_dataclass(record):
        return [field.name for field in dataclasses.fields(record) if field.name[0] != "_"]
    return list(getattr(record, "_fields", ()))


def _table(columns: dict[str, Any]) -> str:
    length = len(next(iter(columns.values())))
    picked = np.linspace(0, length - 1, min(length, _MOST_ROWS)).round().astype(int)
    rows = [{name: values[index] for name, values in columns.items()} for index in picked]
    names = [name for name in columns if any(row[name] is not None for row in rows)]
    grid = [[f"<th>{html.escape(name)}</th>" for name in names]]
    grid += [[f"<td>{html.escape(_text(row, name))}</td>" for name in names] for row in rows]
    lines = zip(*grid, strict=True) if length == 1 else grid
    body = "".join(f"<tr>{''.join(line)}</tr>" for line in lines)
    omitted = f"<p>{len(rows)} of {length} rows</p>" if length > len(rows) else ""
    return f"<table>{body}</table>{omitted}"


def _text(row: Row, name: str) -> str:
    value = row[name]
    if not isinstance(value, float):
        return "" if value is None else str(value)
    digits, low, high = _DIGITS, row.get("low", 0), row.get("high", 0)
    while low < high and f"{low:.{digits - 1}g}" == f"{high:.{digits - 1}g}":
        digits += 1
    return f"{value:.{digits}g}"
