"""The ratio spline's candidates: shapes of its prior, each at a ladder of smoothings."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from roccvx.arrays import Floats
from roccvx.convex.declarations import Expression, LogRatio
from roccvx.convex.program import Constraints, Program
from roccvx.data import axes, checks
from roccvx.data.sample import Sample
from roccvx.data.scales import Edges
from roccvx.methods.logistic import Logistic
from roccvx.paths.basis import even_cubics

_SIZE, _GROWTH = 15, 8
"""Coefficients for up to 2,000 cases in the smaller class, and more for each tenfold beyond."""

_STIFFEST, _LOOSEST = 3, -1
"""Powers of ten of the smoothing, for the smallest basis: all but rigid, and all but free."""

_RIGID = 1e8
"""More smoothing than this for each case changes nothing but to round the data away."""

_USUAL_SPREAD = 0.16
"""The mean distance of Gaussian scores from their median, as a share of their range."""


class Shape(NamedTuple):
    """An axis, the penalties along it, and a handicap: minus twice the log of its prior weight."""

    guide: Callable[[Sample, Floats], Floats]
    order: int
    tension: float
    handicap: float


BY_SCORE = [
    Shape(axes.johnson, 2, 0.4, 4),
    Shape(axes.johnson, 3, 0.012, 0),
    Shape(axes.score, 2, 0.4, 2),
    Shape(axes.score, 2, 0.012, 2),
]
"""Most scores are near Gaussian after some transform, which makes the log ratio a parabola. The
greater tension levels it off where cases are sparse, as that of a real detector often does."""

BY_RANK = [Shape(axes.rank, 2, 0.2, 5), Shape(axes.tails, 3, 0.012, 5)]
"""For ratings, and for scores that suit no transform."""


class Family:
    """The candidates of one shape. Its axis is read at each cell's edges and middle."""

    def __init__(
        self,
        sample: Sample,
        shape: Shape,
        axis: Floats,
        concave: bool,
        constraints: Constraints | None,
        solver: str | None,
    ) -> None:
        self.shape, self.axis, self.scale = shape, axis, sample.scale
        self.cases = sample.effective.min()
        tenfolds = np.log10(np.clip(self.cases, 2000, 1e8) / 2000)
        self.size = _SIZE + round(_GROWTH * tenfolds)
        self.basis = even_cubics(axis, self.size)
        declaration = LogRatio(self.size, concave, shape.tension, shape.order)
        program = Program(declaration, self.expressions, constraints, solver)
        offset = float(np.log(sample.effective[1] / sample.effective[0]))
        self.regression = Logistic(self.basis[1::2].copy(), offset, program)

        # Where outliers squeeze the data together the penalties allow less slope across it, and
        # the evidence would reward that as simplicity.
        spread = abs(axis[1::2] - np.interp(0.5, sample.u, axis[::2])) @ np.diff(sample.u)
        self.squeeze = -2 * np.log(np.clip(spread / _USUAL_SPREAD, 1e-12, 1))

    def ladder(self, given: float | None) -> Floats:
        """The user's smoothing, or else a range. A larger basis needs more to be as rigid."""
        if given is not None:
            return np.array([min(float(given), _RIGID * self.cases)])
        stiffest = _STIFFEST + (2 * self.shape.order - 1) * np.log10(self.size / _SIZE)
        return 10.0 ** np.arange(round(stiffest), _LOOSEST - 1, -1)

    @property
    def knots(self) -> Floats:
        even = np.linspace(0, 1, self.size - 2)[1:-1]
        places = np.interp(even, self.axis, np.arange(self.axis.size) / 2)
        scale = self.scale
        return np.sort(scale.orient(scale.along(places))) if isinstance(scale, Edges) else places

    def expressions(self, c: Expression) -> dict[str, Callable[..., Expression]]:
        def log_ratio(score: Floats) -> Expression:
            position = self.scale.centre(checks.floats("score", score))
            along = np.interp(2 * position, np.arange(self.axis.size), self.axis)
            return even_cubics(along, c.size) @ c

        return {"log_ratio": log_ratio}
