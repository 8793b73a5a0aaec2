"""Penalised candidates: shapes of a prior, each at a ladder of smoothings."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from roccvx.arrays import Floats
from roccvx.convex.declarations import Expression, LogRatio, Model
from roccvx.convex.program import Constraints, Program
from roccvx.data import checks
from roccvx.data.sample import Sample
from roccvx.data.scales import Edges
from roccvx.methods.evidence import Posterior
from roccvx.methods.logistic import Logistic
from roccvx.paths.basis import even_cubics
from roccvx.selection.blend import blend_weights
from roccvx.selection.fitter import Component

_EXACT = 1e-9
"""Newton's method takes one last step once a step promises less log likelihood than this."""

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


class Family:
    """The ratio splines of one shape. Its axis is read at each cell's edges and middle."""

    method = "ratio_spline"

    def __init__(
        self,
        sample: Sample,
        shape: Shape,
        axis: Floats,
        smoothing: float | None = None,
        concave: bool = False,
        constraints: Constraints | None = None,
        solver: str | None = None,
    ) -> None:
        self.sample, self.shape, self.axis, self.scale = sample, shape, axis, sample.scale
        tenfolds = np.log10(np.clip(sample.effective.min(), 2000, 1e8) / 2000)
        self.size = _SIZE + round(_GROWTH * tenfolds)
        self.ladder = self._ladder(smoothing)
        self.basis = even_cubics(axis, self.size)
        declaration = LogRatio(self.size, concave, shape.tension, shape.order)
        self.program = Program(declaration, self.expressions, constraints, solver)
        offset = float(np.log(sample.effective[1] / sample.effective[0]))
        self.regression = Logistic(self.basis[1::2].copy(), offset, self.program)

    def fit(self, batch: Sample) -> Posterior:
        """Every candidate, for every member. A solver that the user named takes the sample."""
        solved = None
        if self.program.solver and batch is self.sample:
            solved = np.array([self.model(rung).coefficients.value for rung in self.ladder])
        fits = self._climb(self.regression, batch.counts, solved).grouped(batch.batch, -1)
        # Where outliers squeeze the data together the penalties allow less slope across it, and
        # the evidence would reward that as simplicity.
        u = self.sample.u
        spread = abs(self.axis[1::2] - np.interp(0.5, u, self.axis[::2])) @ np.diff(u)
        squeeze = -2 * np.log(np.clip(spread / _USUAL_SPREAD, 1e-12, 1))
        return fits._replace(losses=fits.losses + squeeze + self.shape.handicap)

    def model(self, smoothing: float) -> Model:
        """One candidate, solved by CVXPY."""
        misfit = self.regression.misfit(self.sample.counts[:, 0])
        return self.program.solved(misfit, smoothing, quadratic=False)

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

    def _ladder(self, given: float | None) -> Floats:
        """The user's smoothing, or else a range. A larger basis needs more to be as rigid."""
        if given is not None:
            return np.array([min(float(given), _RIGID * self.sample.effective.min())])
        stiffest = _STIFFEST + (2 * self.shape.order - 1) * np.log10(self.size / _SIZE)
        return 10.0 ** np.arange(round(stiffest), _LOOSEST - 1, -1)

    def _climb(self, regression: Logistic, counts: Floats, c: Floats | None = None) -> Posterior:
        """Each row of the counts at each rung of the ladder."""
        given = counts.repeat(self.ladder.size, axis=1), np.tile(self.ladder, counts.shape[1])
        if c is None:
            c = regression.fit(*given, regression.start(*given), _EXACT)
        return Posterior.of(regression, self.basis, *given, c)


class Candidates:
    """Those of some families, numbered by family and then by smoothing."""

    def __init__(self, families: Sequence[Family]) -> None:
        self.families, self.sample = families, families[0].sample
        self.smoothing = np.concatenate([family.ladder for family in families])
        self.family = np.arange(len(families)).repeat([family.ladder.size for family in families])
        self.fitted = self.fit(self.sample)

    def fit(self, batch: Sample) -> Posterior:
        fields = zip(*(family.fit(batch) for family in self.families), strict=True)
        return Posterior(*(np.concatenate(field, axis=1) for field in fields))

    def model(self, index: int) -> Model:
        return self.families[int(self.family[index])].model(self.smoothing[index])

    def components(self, share: float = 1, shift: float = 0) -> list[Component]:
        """With a `share` of the curve in all, and a `shift` to each loss."""
        fitted = self.fitted
        families = [self.families[number] for number in self.family.tolist()]
        weights, freedom = blend_weights(fitted.losses, axis=1), fitted.freedom(self.sample.counts)
        return [
            Component(
                method=family.method,
                placement=family.shape.guide.__name__,
                degree=3,
                knots=family.knots,
                smoothing=float(self.smoothing[index]),
                tension=family.shape.tension,
                order=family.shape.order,
                coefficients=fitted.coefficients[0, index],
                parameters=self.sample.scale.size - 2 + float(freedom[0, index]),
                loss=float(fitted.losses[0, index] + shift),
                weight=float(weights[0, index] * share),
            )
            for index, family in enumerate(families)
        ]
