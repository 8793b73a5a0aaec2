"""How many digits a figure and the ends of its interval are shown with."""

import math
from collections.abc import Sequence


def rounded(values: Sequence[float], digits: int, *, rates: bool) -> list[str]:
    """Figures to one number of places: enough to tell them apart, and a rate from 0 and from 1."""
    finite = [value for value in values if math.isfinite(value)] or [0.0]
    width = max(finite) - min(finite)
    if rates:
        scale = min(abs(finite[0]), abs(1 - finite[0])) or 1
        places = min(max(digits, _places(scale, 2), _places(width or 1, 2)), 9)
    elif not 1e-6 < (size := max(map(abs, finite)) or 1) < 1e15:
        return [f"{value:.6g}" for value in values]
    else:
        places = min(max(0, _places(abs(finite[0]) or size, digits), _places(width or size, 2)), 15)
    return [f"{value:z.{places}f}" for value in values]


def _places(size: float, digits: int) -> int:
    return digits - 1 - math.floor(math.log10(size))
