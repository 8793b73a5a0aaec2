"""Rates that were measured or published without the cases behind them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from roccvx.arrays import Ints
from roccvx.data import folds
from roccvx.data.sample import Counts, Sample, Sizes
from roccvx.errors import InputError

_MOST_POINTS = 2000
"""More bare points than this are thinned evenly."""


@dataclass(frozen=True, eq=False, kw_only=True)
class BarePoints(Sample):
    """Rates that count no one set of cases. Each edge of a cell is a point."""

    counted: bool = False

    @cached_property
    def cuts(self) -> Ints:
        size = self.scale.size
        return np.linspace(0, size, min(size, _MOST_POINTS) + 1).round().astype(np.int64)

    def folds(self, count: int) -> tuple[Counts, Counts]:
        held = np.zeros((count, self.scale.size + 1), np.bool_)
        inner = np.ones(self.scale.size - 1)
        held[:, 1:-1] = folds.split(inner, count, np.random.default_rng(0)) > 0
        above = self.above.repeat(count, axis=1)
        return self.with_above(above, ~held), self.with_above(above, held)

    def require_cases(self, task: str) -> Sizes:
        if self.sizes is None:
            remedy = "n_negative and n_positive" if self.kind == "points" else "counts, not shares"
            raise InputError(f"{task} needs the number of cases in each class; pass {remedy}")
        raise InputError(
            f"{task} needs points that one set of cases could give, but these are not "
            "monotone; pass monotone points, or the scores"
        )
