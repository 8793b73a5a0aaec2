"""Tables of text that each answer one question. The terminal and the page only lay them out."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from roccvx.rounding import rounded
from roccvx.uncertainty.interval import Interval

_LEAST_PVALUE = 1e-4
"""The tests are asymptotic, so smaller p-values mean nothing more."""


class Block(NamedTuple):
    """A question, and the table that answers it. The first cell of each row names the row."""

    question: str
    head: Sequence[str]
    rows: Sequence[Sequence[str]]
    legend: str = ""
    """How to read the table."""
    notes: Sequence[str] = ()
    """What the reader must know about these data."""

    @classmethod
    def of(
        cls,
        question: str,
        head: Sequence[str],
        rows: Mapping[str, Sequence[str] | None],
        legend: str = "",
        notes: Sequence[str] = (),
    ) -> "Block":
        """The block with these named rows, less undefined rows and empty columns."""
        table = [[title, *cells] for title, cells in rows.items() if cells]
        kept = [at for at in range(1 + len(head)) if any(row[at] for row in table)]
        titles, *body = ([row[at] for at in kept] for row in [["", *head], *table])
        return cls(question, titles, body, " ".join(legend.split()), notes)


class Shown(NamedTuple):
    """A figure, and the ends of its interval if it has one."""

    estimate: str
    ends: str = ""

    def __str__(self) -> str:
        return f"{self.estimate} ({self.ends})" if self.ends else self.estimate


def show(figure: Interval | float, *, rate: bool = True) -> Shown:
    """A figure with enough digits to tell the ends apart, and a `rate` from 0 and 1.

    >>> str(show(Interval(0.92857, 0.82709, 0.98020, 0.03, 0.95)))
    '0.929 (0.827 to 0.980)'
    """
    values = (
        [figure.estimate, figure.low, figure.high] if isinstance(figure, Interval) else [figure]
    )
    estimate, *ends = rounded(values, 3, rates=rate)
    return Shown(estimate, " to ".join(ends))


def interval_title(level: float) -> str:
    """The head of a column of intervals."""
    return f"{percent(level)} interval"


def percent(share: float, digits: int = 6) -> str:
    """A share, such as a level or a prior, to at most so many significant digits."""
    return f"{100 * share:.{digits}g}%"


def pvalue(value: float) -> str:
    """A p-value, to two significant digits."""
    return f"< {_LEAST_PVALUE:g}" if value < _LEAST_PVALUE else f"{value:#.2g}"
