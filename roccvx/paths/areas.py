"""Areas that summarise a curve, or a part of it."""

from typing import Any

import numpy as np

from roccvx.arrays import Floats
from roccvx.data import checks
from roccvx.errors import InputError
from roccvx.paths.path import FPR, TPR, Path

Span = tuple[float, float]


class Strip:
    """A range of FPR under the curve, or a range of TPR to its right."""

    def __init__(
        self, *, fpr: Span | None = None, tpr: Span | None = None, standardize: bool = False
    ) -> None:
        if (fpr is None) == (tpr is None):
            raise InputError(f"fpr={fpr!r} and tpr={tpr!r}; pass exactly one range, as (low, high)")
        self.upright, self.standardize = tpr is None, standardize
        name, span = ("fpr", fpr) if self.upright else ("tpr", tpr)
        self.low, self.high = checks.span(name, span)
        if self.low == self.high:
            raise InputError(f"{name}={span!r} is empty; pass a range with low < high")

    def share(self, path: Path) -> Floats:
        """How much of the strip each curve covers."""
        ends = path.reach(FPR if self.upright else TPR, np.array([self.low, self.high]))
        swept = path.swept(ends)
        if not self.upright:
            fpr, tpr = path.rates(ends)
            swept = swept + tpr * (1 - fpr)
        return np.asarray((swept[:, 1] - swept[:, 0]) / (self.high - self.low)).clip(0, 1)

    def area(self, share: Any) -> Any:
        """The partial AUC, or McClish's standard one: 1/2 for chance and 1 for perfection."""
        if not self.standardize:
            return share * (self.high - self.low)
        middle = (self.low + self.high) / 2
        chance = middle if self.upright else 1 - middle
        return (1 + (share - chance) / (1 - chance)) / 2


def average_precision(path: Path, prior: float) -> Floats:
    """The mean precision over the TPR."""
    (fpr, tpr), weights = path.quadrature()
    called = prior * tpr + (1 - prior) * fpr
    return np.asarray((weights * prior * tpr / np.maximum(called, 1e-300)).sum(1))
