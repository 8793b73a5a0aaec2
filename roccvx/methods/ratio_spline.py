"""The log likelihood ratio of the paper's equation (7), as a penalised spline."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from roccvx.arrays import Bools, Floats, Ints
from roccvx.convex.declarations import Expression, LogRatio, Model
from roccvx.convex.one import check_solver
from roccvx.convex.program import Constraints, Program
from roccvx.data import axes, checks
from roccvx.data.sample import LEAST_WIDTH, Sample
from roccvx.data.scales import Edges
from roccvx.errors import InputError
from roccvx.methods.evidence import Expansion, log_evidence
from roccvx.methods.logistic import Logistic, chances
from roccvx.methods.method import Method, check_callable
from roccvx.methods.pooled import pooled_smoother
from roccvx.paths.basis import even_cubics
from roccvx.paths.smooth import Smooth
from roccvx.selection.blend import blend_weights
from roccvx.selection.fitter import Component, Fitter

_SIZE = 15
"""Coefficients for up to a few thousand cases. Beyond that they grow with the sample."""

_SMOOTHINGS = np.logspace(3, -2, 7)
"""From all but a straight line to all but no penalty, for a basis of that size."""

_TENSIONS = 0.012, 0.4
"""The first is too slight to be felt. The second levels the ratio off where cases are sparse, as
that of a real detector often does."""

_EXACT, _ENOUGH = 1e-9, 3e-2
"""Newton's method takes one last step once a step promises less log likelihood than this: the
first for a fit, the second for a replicate, whose error is then far under its sampling noise."""

_HEAD_START = {"score": 2.6}
"""Taken off an axis's loss. The other two are read from the data, and carry some of its noise."""

_USUAL_SPREAD = 0.16
"""The mean distance of Gaussian scores from their median, as a share of their range."""

_CONTENDERS = 30.0
"""A candidate whose loss is this much over the least is not offered to replicates."""


@dataclass(frozen=True, kw_only=True)
class RatioSpline(Method):
    """Logistic regression of the label on a cubic spline, with penalties on its differences.

    The spline is fitted along the ranks, the score and its Box-Cox transform, at a range of
    penalties. The fits are blended by their Laplace evidence.

    Parameters
    ----------
    smoothing : float, optional
        One penalty on the second differences, in place of the range.
    concave : bool
        Whether the ratio must rise with the score, which makes the ROC curve concave.
    constraints, solver
        As for `RocSpline`. The model has ``log_ratio(score)``. Constrain its differences: its
        level is set afterwards, so that each class's density integrates to one.

    Examples
    --------
    >>> import roccvx
    >>> curve = roccvx.fit([0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6], method=RatioSpline(concave=True))
    >>> bool(curve.likelihood_ratio(2) < 1 < curve.likelihood_ratio(5))
    True
    """

    smoothing: float | None = None
    concave: bool = False
    constraints: Constraints | None = None
    solver: str | None = None

    name = "ratio_spline"
    serves = "scores", "histograms", "ratings"

    def __post_init__(self) -> None:
        if self.smoothing is not None and checks.finite("smoothing", self.smoothing) <= 0:
            raise InputError(f"smoothing={self.smoothing!r} is not positive; pass a number over 0")
        object.__setattr__(self, "solver", check_solver(self.solver))
        check_callable(
            "constraints", self.constraints, "lambda m: [m.log_ratio(1) >= m.log_ratio(0)]"
        )

    def _prepare(self, sample: Sample) -> Fitter:
        sample.require_cases("method='ratio_spline'")
        return _RatioFitter(self, sample)


class _Family:
    """The candidates that share an axis and a tension. The axis is read at each edge and middle."""

    def __init__(
        self,
        method: RatioSpline,
        sample: Sample,
        name: str,
        axis: Floats,
        size: int,
        tension: float,
    ) -> None:
        self.name, self.axis, self.tension, self.scale = name, axis, tension, sample.scale
        self.basis = even_cubics(axis, size)
        declaration = LogRatio(size, bool(method.concave), tension)
        program = Program(declaration, self.expressions, method.constraints, method.solver)
        offset = float(np.log(sample.effective[1] / sample.effective[0]))
        self.regression = Logistic(self.basis[1::2].copy(), offset, program)

        # Where outliers squeeze the data together the penalties allow less slope across it, and
        # the evidence would reward that as simplicity.
        middles, shares = axis[1::2], np.diff(sample.u)
        spread = abs(middles - np.interp(0.5, sample.u, axis[::2])) @ shares
        self.handicap = -2 * np.log(np.clip(spread, 1e-12, _USUAL_SPREAD)) - _HEAD_START.get(
            name, 0
        )

    def expressions(self, c: Expression) -> dict[str, Callable[..., Expression]]:
        def log_ratio(score: Floats) -> Expression:
            position = self.scale.centre(checks.floats("score", score))
            along = np.interp(2 * position, np.arange(self.axis.size), self.axis)
            return even_cubics(along, c.size) @ c

        return {"log_ratio": log_ratio}

    @property
    def knots(self) -> Floats:
        even = np.linspace(0, 1, self.basis.shape[1] - 2)[1:-1]
        places = np.interp(even, self.axis, np.arange(self.axis.size) / 2)
        scale = self.scale
        return np.sort(scale.orient(scale.along(places))) if isinstance(scale, Edges) else places


class _RatioFitter(Fitter):
    """Candidates are numbered by family, then by smoothing."""

    path: Smooth
    draws_bias = True

    def __init__(self, method: RatioSpline, sample: Sample) -> None:
        self.sample, self.solver, self.spread = sample, method.solver, pooled_smoother(sample)
        size = max(_SIZE, round(_SIZE * (min(sample.effective.min(), 1e8) / 2000) ** 0.12))
        ladder = _SMOOTHINGS * (size / _SIZE) ** 3
        ladder = ladder if method.smoothing is None else np.array([float(method.smoothing)])
        halves = np.arange(2 * sample.scale.size + 1) / 2
        self.families = [
            _Family(method, sample, guide.__name__, axis, size, tension)
            for guide in [axes.rank] + [axes.box_cox, axes.score] * axes.has_scores(sample)
            for axis in [guide(sample, halves)]
            for tension in _TENSIONS
        ]
        self.size, self.family = size, np.arange(len(self.families)).repeat(ladder.size)
        self.smoothing = np.tile(ladder, len(self.families))
        self.path, self.coefficients, self.losses = self._blend(sample)

    @property
    def components(self) -> list[Component]:
        components, weights = [], blend_weights(self.losses, axis=1)[0]
        for index, family in enumerate(self.families[number] for number in self.family):
            c, smoothing = self.coefficients[[index]], self.smoothing[[index]]
            freedom = family.regression.freedom(self.sample.counts, smoothing, c)
            component = Component(
                method="ratio_spline",
                placement=family.name,
                degree=3,
                knots=family.knots,
                smoothing=smoothing.item(),
                tension=family.tension,
                coefficients=c[0],
                parameters=self.sample.scale.size - 2 + freedom.item(),
                loss=float(self.losses[0, index]),
                weight=float(weights[index]),
            )
            components.append(component)
        return components

    def refit(self, batch: Sample, rng: np.random.Generator | None = None) -> Smooth:
        """Each replicate draws one candidate by its own evidence, and a target for its penalty."""
        if rng is None:
            return self._blend(batch)[0]
        contenders, expansion = self._contenders
        drawn, tilt, c = expansion.draw(batch.counts, rng)
        which = contenders[drawn]
        for family, rows in self._grouped(which):
            regression, smoothing = family.regression, self.smoothing[which[rows]]
            start = c[rows] if regression.program.unconstrained else self.coefficients[which[rows]]
            c[rows] = regression.fit(batch.counts[:, rows], smoothing, start, tilt[rows], _ENOUGH)
        return self._paths(which, c, batch.counts)

    def model(self, component: int) -> Model:
        regression = self.families[int(self.family[component])].regression
        return regression.model(self.sample.counts[:, 0], self.smoothing[component])

    def _grouped(self, which: Ints) -> Iterator[tuple[_Family, Bools]]:
        """Each family that some of these candidates belong to, and which those are."""
        for number, family in enumerate(self.families):
            if (rows := self.family[which] == number).any():
                yield family, rows

    def _blend(self, batch: Sample) -> tuple[Smooth, Floats, Floats]:
        """Fit every candidate to every member: the blends, the coefficients and the losses."""
        which = np.tile(np.arange(self.family.size), batch.batch)
        counts, smoothing = batch.counts.repeat(self.family.size, axis=1), self.smoothing[which]
        c, losses = np.zeros((which.size, self.size)), np.empty(which.size)
        for family, rows in self._grouped(which):
            regression, given = family.regression, (counts[:, rows], smoothing[rows])
            if self.solver and batch is self.sample:
                c[rows] = [self.model(index).coefficients.value for index in which[rows]]
            else:
                start = regression.start(*given)
                c[rows] = regression.fit(*given, start, np.zeros(start.shape), _EXACT)
            losses[rows] = family.handicap - 2 * log_evidence(regression, *given, c[rows])
        table = losses.reshape(batch.batch, -1)
        return self._paths(which, c, counts).averaged(blend_weights(table, axis=1)), c, table

    def _paths(self, which: Ints, c: Floats, counts: Floats) -> Smooth:
        """Share each cell's cases between the classes, by a quadratic in the position."""
        odds = np.empty((which.size, 2 * counts.shape[2] + 1))
        for family, rows in self._grouped(which):
            odds[rows] = c[rows] @ family.basis.T + family.regression.offset
        shares = chances(odds)
        pooled = (counts[0] + counts[1]) @ self.spread + LEAST_WIDTH * self.sample.effective.sum()
        flows = _parabolas(shares[..., :-1:2], shares[..., 1::2], shares[..., 2::2]) * pooled
        return Smooth.integrate(np.arange(pooled.shape[1] + 1.0), flows)

    @cached_property
    def _contenders(self) -> tuple[Ints, Expansion]:
        which = np.flatnonzero(self.losses[0] <= self.losses.min() + _CONTENDERS)
        fits = [
            (family.regression, self.smoothing[which[rows]], self.coefficients[which[rows]])
            for family, rows in self._grouped(which)
        ]
        return which, Expansion(self.sample.counts, fits, self.losses[0, which])


def _parabolas(start: Floats, mean: Floats, end: Floats) -> Floats:
    """The coefficients of quadratics on [0, 1] with these means and, as far as they may, ends.

    Colella and Woodward's limiter draws in an end that would make one overshoot, and keeps all
    between 0 and 1. It treats a share and its complement alike.
    """
    before, after = mean - start, end - mean
    monotone = before * after > 0
    room = 2 * np.where(monotone, np.minimum(abs(before), abs(after)), mean[0] * mean[1] / 2)
    before, after = before.clip(-room, room), after.clip(-room, room)
    return np.stack([mean - before, 4 * before - 2 * after, 3 * (after - before)])
