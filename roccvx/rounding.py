"""How many digits a figure and the ends of its interval are shown with."""

import math
from collections.abc import Sequence

_NOISE = 1e-12
"""Ends of an interval this close, relative to their size, differ by rounding alone."""


def rounded(values: Sequence[float], digits: int, *, rates: bool) -> list[str]:
    """Figures to one number of places: enough to tell them apart, and a rate from 0 and from 1.

    >>> rounded([0.99912, 0.99871, 0.99934], 3, rates=True)
    ['0.99912', '0.99871', '0.99934']
    >>> rounded([0.9, 0.9 - 1e-16, 0.9], 3, rates=True)
    ['0.900', '0.900', '0.900']
    """
    finite = [value for value in values if math.isfinite(value)] or [0.0]
    size = max(map(abs, finite))
    width = max(finite) - min(finite)
    width *= width > _NOISE * size
    if rates:
        scale = min(size, 1 - min(finite)) or 1
        places = min(max(digits, _places(scale, 2), _places(width or 1, 2)), 9)
    elif size and not 1e-6 < size < 1e15:
        return [f"{value:.6g}" for value in values]
    else:
        leading = abs(finite[0]) if abs(finite[0]) > 1e-4 * size else size or 1
        places = min(max(0, _places(leading, digits), _places(width or leading, 2)), 15)
    return [f"{value:z.{places}f}" for value in values]


def cases(count: float) -> str:
    """A number of cases, which weights or a split bin can make fractional."""
    return f"{count:,.1f}".removesuffix(".0")


def out_of(count: float, others: float) -> str:
    """A proportion as its counts, such as 52/56."""
    return f"{cases(count)}/{cases(count + others)}"


def _places(size: float, digits: int) -> int:
    return digits - 1 - math.floor(math.log10(size))
