"""The maximum of any function of the two rates."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from roccvx.arrays import Bools, Floats
from roccvx.errors import InputError
from roccvx.operating.criterion import Criterion, Prevalence
from roccvx.paths.smooth import Smooth

_GRID = 512
"""A peak narrower than this share of the curve, and between two breaks, can be missed."""

_PEAKS = 3
"""So many of the grid's highest peaks are climbed."""

_ZOOM, _ROUNDS = 4, 17
"""Each round shrinks the bracket by the zoom, to 1e-10 of a grid step in all."""


@dataclass(frozen=True)
class Utility(Criterion):
    """The greatest value of ``function(fpr, tpr)``, which is reported as the point's gain.

    Parameters
    ----------
    function : callable
        Takes two arrays of one shape and returns a third. Points where it is NaN are passed over.

    Examples
    --------
    >>> nearest_to_perfect = Utility(lambda fpr, tpr: -(fpr**2 + (1 - tpr) ** 2))
    """

    function: Callable[[Floats, Floats], ArrayLike]

    name = "utility"
    rounding: ClassVar[float] = 0.0

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise InputError(f"function={self.function!r} cannot be called; pass f(fpr, tpr)")

    def value(self, fpr: Floats, tpr: Floats, prevalence: Prevalence) -> Floats:
        remedy = "pass a function of two arrays that returns one number for each pair"
        try:
            with np.errstate(all="ignore"):
                values = np.asarray(self.function(fpr.copy(), tpr.copy()), np.float64)
        except (TypeError, ValueError) as error:
            raise InputError(f"function failed on arrays ({error}); {remedy}") from error
        if values.shape != fpr.shape:
            raise InputError(f"function gave shape {values.shape} for {fpr.shape}; {remedy}")
        return np.where(np.isnan(values), -np.inf, values)

    def met(self, fpr: Floats, tpr: Floats, prevalence: Prevalence) -> Bools:
        return self.value(fpr, tpr, prevalence) > -np.inf

    def proposals(self, path: Smooth, prevalence: Prevalence) -> Floats:
        def heights(position: Floats) -> Floats:
            fpr, tpr = path.rates(position)
            return self.value(fpr, tpr, prevalence)

        end = path.breaks[-1]
        grid = np.union1d(path.breaks, np.linspace(0, end, _GRID + 1))
        values = np.pad(heights(grid), [(0, 0), (1, 1)], constant_values=-np.inf)
        peak = (values[:, 1:-1] >= values[:, :-2]) & (values[:, 1:-1] > values[:, 2:])
        best = grid[np.where(peak, values[:, 1:-1], -np.inf).argsort(1)[:, -_PEAKS:]]
        # Offsets fall, so that of equal heights the one with the lowest FPR is found first.
        offsets = np.linspace(1, -1, 2 * _ZOOM + 1) * end / _GRID
        for _ in range(_ROUNDS):
            tried = (best[..., None] + offsets).clip(0, end)
            index = heights(tried.reshape(len(best), -1)).reshape(tried.shape).argmax(2)
            best, offsets = np.take_along_axis(tried, index[..., None], 2)[..., 0], offsets / _ZOOM
        return np.hstack([best, np.broadcast_to(path.breaks, (len(best), path.breaks.size))])

    def __str__(self) -> str:
        return "the greatest utility"
