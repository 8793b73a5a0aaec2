"""The log likelihood ratio of the paper's equation (7), as a penalised spline."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from roccvx.arrays import Floats, Ints
from roccvx.convex.declarations import Expression, LogRatio, Model
from roccvx.convex.one import check_solver
from roccvx.convex.program import Constraints, Program
from roccvx.data import axes, checks
from roccvx.data.sample import LEAST_WIDTH, Sample
from roccvx.data.scales import Edges, Scale
from roccvx.errors import InputError
from roccvx.methods.logistic import Logistic, chances
from roccvx.methods.method import Method, check_callable
from roccvx.methods.pooled import pooled_smoother
from roccvx.paths.basis import even_cubics
from roccvx.paths.smooth import Smooth
from roccvx.selection.fitter import Component, Fitter

_SIZE = 15
"""Coefficients for up to a few thousand cases. Beyond that they grow with the sample."""

_SMOOTHINGS = np.logspace(3, -2, 9)
"""From all but a straight line to all but no penalty, for a basis of that size."""

_EXACT, _ENOUGH = 1e-9, 3e-2
"""Newton's method takes one last step once a step promises less log likelihood than this: the
first for a fit, the second for a replicate, whose error is then far under its sampling noise."""

_HEAD_START = {"score": 2.0}
"""Taken off an axis's loss. The other two are read from the data, and so carry some of its noise."""

_CONTENDERS = 30.0
"""A candidate whose loss is this much over the least is not offered to replicates."""


@dataclass(frozen=True, kw_only=True)
class RatioSpline(Method):
    """Logistic regression of the label on a cubic spline, with a second-difference penalty.

    The spline is fitted along the ranks, the score and its Box-Cox transform, at a range of
    penalties. The fits are blended by their Laplace evidence.

    Parameters
    ----------
    smoothing : float, optional
        One penalty, in place of the range.
    concave : bool
        Whether the ratio must rise with the score, which makes the ROC curve concave.
    constraints, solver
        As for `RocSpline`. The model has ``log_ratio(score)``.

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
        check_callable("constraints", self.constraints, "lambda m: [m.log_ratio(0) <= 0]")

    def _prepare(self, sample: Sample) -> Fitter:
        sample.require_cases("method='ratio_spline'")
        return _RatioFitter(self, sample)


class _RatioFitter(Fitter):
    """Candidates are numbered by axis, then by smoothing."""

    path: Smooth

    def __init__(self, method: RatioSpline, sample: Sample) -> None:
        self.sample, self.solver = sample, method.solver
        size = max(_SIZE, round(_SIZE * (min(sample.effective.min(), 1e8) / 2000) ** 0.12))
        ladder = _SMOOTHINGS * (size / _SIZE) ** 3
        ladder = ladder if method.smoothing is None else np.array([float(method.smoothing)])

        # Each axis is read at the cells' edges and middles, in turn.
        halves = np.arange(2 * sample.scale.size + 1) / 2
        guides = [axes.rank] + [axes.box_cox, axes.score] * axes.has_scores(sample)
        self.axes = {guide.__name__: guide(sample, halves) for guide in guides}
        self.bases = [even_cubics(axis, size) for axis in self.axes.values()]
        self.offset = float(np.log(sample.effective[1] / sample.effective[0]))
        self.regressions = []
        for axis, basis in zip(self.axes.values(), self.bases, strict=True):
            expressions = partial(_expressions, sample.scale, axis)
            declaration = LogRatio(size, bool(method.concave))
            program = Program(declaration, expressions, method.constraints, method.solver)
            self.regressions.append(Logistic(basis[1::2].copy(), self.offset, program))
        self.spread = pooled_smoother(sample)
        self.axis = np.arange(len(guides)).repeat(ladder.size)
        self.smoothing = np.tile(ladder, len(guides))
        self.path, self.coefficients, self.losses, self.freedom = self._blend(sample)

    @property
    def components(self) -> list[Component]:
        scale, (weights,) = self.sample.scale, _weights(self.losses)
        knots = np.linspace(0, 1, self.coefficients.shape[1] - 2)[1:-1]
        components = []
        for index, axis in enumerate(self.axis):
            name, values = list(self.axes.items())[axis]
            places = np.interp(knots, values, np.arange(values.size) / 2)
            if isinstance(scale, Edges):
                places = np.sort(scale.orient(scale.along(places)))
            component = Component(
                method="ratio_spline",
                placement=name,
                degree=3,
                knots=places,
                smoothing=float(self.smoothing[index]),
                coefficients=self.coefficients[index].copy(),
                parameters=scale.size - 2 + float(self.freedom[index]),
                loss=float(self.losses[0, index]),
                weight=float(weights[index]),
            )
            components.append(component)
        return components

    def refit(self, batch: Sample, rng: np.random.Generator | None = None) -> Smooth:
        """Each replicate draws one candidate by its own evidence, which carries that doubt too."""
        if rng is None:
            return self._blend(batch)[0]
        contenders, surprises, pulls, rests, roots, constant = self._expansion
        counts = np.hstack(list(batch.counts))
        scores = (counts @ pulls + rests).reshape(batch.batch, contenders.size, -1)
        losses = 2 * counts @ surprises - np.vecdot(scores, scores) + constant
        drawn = (losses / -2 + rng.gumbel(size=losses.shape)).argmax(1)
        step = roots[drawn] @ scores[np.arange(batch.batch), drawn, :, None]
        which = contenders[drawn]
        start = self.coefficients[which]
        if self.regressions[0].program.unconstrained:
            start = start - step[..., 0]
        return self._paths(which, self._fit(which, batch.counts, start, _ENOUGH), batch.counts)

    def model(self, component: int) -> Model:
        regression = self.regressions[int(self.axis[component])]
        return regression.model(self.sample.counts[:, 0], self.smoothing[component])

    def _blend(self, batch: Sample) -> tuple[Smooth, Floats, Floats, Floats]:
        """Fit every candidate to every member: the blends, coefficients, losses and freedom."""
        which = np.tile(np.arange(self.axis.size), batch.batch)
        counts, smoothing = batch.counts.repeat(self.axis.size, axis=1), self.smoothing[which]
        if self.solver and batch is self.sample:
            c = np.array([self.model(index).coefficients.value for index in which])
        else:
            c = self._fit(which, counts, None, _EXACT)
        losses, freedom = np.empty((2, which.size))
        for axis, (name, regression) in enumerate(zip(self.axes, self.regressions, strict=True)):
            rows = self.axis[which] == axis
            information = regression.information(counts[:, rows], c[rows])
            hessians = information + regression.program.penalty(smoothing[rows])
            losses[rows] = 2 * regression.objective(counts[:, rows], smoothing[rows], c[rows])
            losses[rows] += np.linalg.slogdet(hessians)[1] - _HEAD_START.get(name, 0)
            freedom[rows] = np.linalg.solve(hessians, information).trace(axis1=1, axis2=2)
        losses = (losses - (c.shape[1] - 2) * np.log(smoothing)).reshape(batch.batch, -1)
        paths = self._paths(which, c, counts)
        return paths.averaged(_weights(losses)), c, losses, freedom

    def _fit(self, which: Ints, counts: Floats, start: Floats | None, tolerance: float) -> Floats:
        c = np.empty((which.size, self.bases[0].shape[1]))
        for axis in np.unique(self.axis[which]):
            rows = self.axis[which] == axis
            begin = None if start is None else start[rows]
            smoothing = self.smoothing[which[rows]]
            c[rows] = self.regressions[axis].fit(counts[:, rows], smoothing, begin, tolerance)
        return c

    def _paths(self, which: Ints, c: Floats, counts: Floats) -> Smooth:
        """Share each cell's cases between the classes, by a quadratic in the position.

        It meets the spline's probability at the edges, and has the fitted one as its mean.
        """
        odds = np.empty((which.size, len(self.bases[0])))
        for axis, basis in enumerate(self.bases):
            odds[self.axis[which] == axis] = c[self.axis[which] == axis] @ basis.T
        shares = chances(odds + self.offset)
        pooled = (counts[0] + counts[1]) @ self.spread + LEAST_WIDTH * self.sample.effective.sum()
        start, mean, end = shares[..., :-1:2], shares[..., 1::2], shares[..., 2::2]
        # A control point within the other three keeps the quadratic positive, and monotone.
        low, high = np.minimum(start, end), np.maximum(start, end)
        control = (3 * mean - start - end).clip(np.minimum(low, mean), np.maximum(high, mean))
        flows = np.stack([start, 2 * (control - start), start - 2 * control + end])
        flows *= pooled * 3 * mean / (start + control + end)
        return Smooth.integrate(np.arange(pooled.shape[1] + 1.0), flows)

    @cached_property
    def _expansion(self) -> tuple[Ints, Floats, Floats, Floats, Floats, Floats]:
        """Each contender's loss to second order, as a function of a replicate's counts.

        With ``roots @ roots.T`` the inverse Hessian, ``counts @ pulls + rests`` is the gradient in
        coordinates where the Hessian is the identity.
        """
        contenders = np.flatnonzero(self.losses[0] <= self.losses.min() + _CONTENDERS)
        counts = self.sample.counts
        surprises, pulls, roots = [], [], []
        for index in contenders:
            regression, c = self.regressions[self.axis[index]], self.coefficients[[index]]
            penalty = regression.program.penalty(self.smoothing[[index]])
            hessian = (regression.information(counts, c) + penalty)[0]
            roots.append(np.linalg.inv(np.linalg.cholesky(hessian)).T)
            surprises.append(regression.surprises(c).ravel())
            negative, positive = np.exp(-surprises[-1]).reshape(2, -1, 1)
            whitened = regression.design @ roots[-1]
            pulls.append(np.vstack([positive * whitened, -negative * whitened]))
        surprise, pull = np.column_stack(surprises), np.hstack(pulls)
        constant = self.losses[0, contenders] - 2 * counts.ravel() @ surprise
        return contenders, surprise, pull, -counts.ravel() @ pull, np.array(roots), constant


def _weights(losses: Floats) -> Floats:
    weights = np.exp((losses.min(1, keepdims=True) - losses) / 2)
    return np.asarray(weights / weights.sum(1, keepdims=True))


def _expressions(scale: Scale, axis: Floats, c: Expression) -> dict[str, Callable[..., Expression]]:
    def log_ratio(score: Floats) -> Expression:
        position = scale.centre(checks.floats("score", score))
        return even_cubics(np.interp(2 * position, np.arange(axis.size), axis), c.size) @ c

    return {"log_ratio": log_ratio}
