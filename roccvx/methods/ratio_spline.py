"""The log likelihood ratio of the paper's equation (7), as a penalised spline."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from roccvx.arrays import Bools, Floats, Ints
from roccvx.convex.declarations import Model
from roccvx.convex.one import check_solver
from roccvx.convex.program import Constraints
from roccvx.data import axes, checks
from roccvx.data.sample import LEAST_WIDTH, Sample
from roccvx.errors import InputError
from roccvx.methods.evidence import Expansion, log_evidence
from roccvx.methods.families import BY_RANK, BY_SCORE, Family
from roccvx.methods.logistic import chances
from roccvx.methods.method import Method, check_callable
from roccvx.methods.pooled import pooled_smoother
from roccvx.paths.smooth import Smooth
from roccvx.selection.blend import blend_weights
from roccvx.selection.fitter import Component, Fitter

_EXACT, _ENOUGH = 1e-9, 3e-2
"""Newton's method takes one last step once a step promises less log likelihood than this: the
first for a fit, the second for a replicate, whose error is then far under its sampling noise."""

_DOUBT, _MOST_DOUBT = 0.7, 2
"""The best threshold follows from each class's expected chance, not from its likeliest. That is
taken as the mean at so many standard errors to either side of the fit, but no further than the
second figure in log odds: where one class is absent the error is vast, yet lies all to one side."""

_CONTENDERS = 30.0
"""A candidate whose loss is this much over the least is not offered to replicates."""

_UNDERSMOOTHING = 0.03
"""Resampling shows a fit's variance but not its bias. Replicates keep only this share of the
smoothing, which trades most of the one for the other."""


@dataclass(frozen=True, kw_only=True)
class RatioSpline(Method):
    """Logistic regression of the label on a cubic spline, with penalties on its differences.

    The spline is fitted along the ranks, the score and a transform of it towards the Gaussian, at
    a range of penalties. The fits are blended by their Laplace evidence.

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


class _RatioFitter(Fitter):
    """Candidates are numbered by family, then by smoothing."""

    path: Smooth
    undersmooths = True

    def __init__(self, method: RatioSpline, sample: Sample) -> None:
        self.sample, self.solver, self.spread = sample, method.solver, pooled_smoother(sample)
        self.presumes = method.constraints is not None
        self.free = not (self.presumes or method.concave)
        shapes = BY_RANK + BY_SCORE * axes.has_scores(sample)
        shapes = [shape for shape in shapes if shape.order == 2 or method.smoothing is None]
        halves = np.arange(2 * sample.scale.size + 1) / 2
        along = {guide: guide(sample, halves) for guide in {shape.guide for shape in shapes}}
        options = bool(method.concave), method.constraints, method.solver
        self.families = [Family(sample, shape, along[shape.guide], *options) for shape in shapes]
        ladders = [family.ladder(method.smoothing) for family in self.families]
        self.smoothing = np.concatenate(ladders)
        self.family = np.arange(len(ladders)).repeat([ladder.size for ladder in ladders])
        self.handicaps = np.array([shape.handicap for shape in shapes])[self.family]
        self.path, self.coefficients, self.losses = self._blend(sample)

    @property
    def components(self) -> list[Component]:
        components, weights = [], blend_weights(self.losses, axis=1)[0]
        for index, family in enumerate(self.families[number] for number in self.family):
            c, smoothing = self.coefficients[[index]], self.smoothing[[index]]
            freedom = family.regression.freedom(self.sample.counts, smoothing, c)
            component = Component(
                method="ratio_spline",
                placement=family.shape.guide.__name__,
                degree=3,
                knots=family.knots,
                smoothing=smoothing.item(),
                tension=family.shape.tension,
                order=family.shape.order,
                coefficients=c[0],
                parameters=self.sample.scale.size - 2 + freedom.item(),
                loss=float(self.losses[0, index]),
                weight=float(weights[index]),
            )
            components.append(component)
        return components

    def refit(self, batch: Sample, rng: np.random.Generator | None = None) -> Smooth:
        """Each replicate draws one candidate by its own evidence, and undersmooths it."""
        if rng is None:
            return self._blend(batch)[0]
        contenders, as_fitted, rough = self._contenders
        # The handicaps favour what is usually right, but an interval must hold the rest too.
        losses = (self.losses[0] - self.handicaps)[contenders] + as_fitted.losses(batch.counts)
        drawn = (rng.gumbel(size=losses.shape) - losses / 2).argmax(1)
        c = rough.first_step(batch.counts, drawn) if self.free else rough.coefficients[drawn]
        which = contenders[drawn]
        for family, rows in self._grouped(which):
            smoothing = _UNDERSMOOTHING * self.smoothing[which[rows]]
            c[rows] = family.regression.fit(batch.counts[:, rows], smoothing, c[rows], _ENOUGH)
        return self._paths(chances(self._odds(which, c)), batch.counts)

    def model(self, component: int) -> Model:
        regression = self.families[int(self.family[component])].regression
        return regression.model(self.sample.counts[:, 0], self.smoothing[component])

    def _grouped(self, which: Ints) -> Iterator[tuple[Family, Bools]]:
        """Each family that some of these candidates belong to, and which those are."""
        for number, family in enumerate(self.families):
            if (rows := self.family[which] == number).any():
                yield family, rows

    def _blend(self, batch: Sample) -> tuple[Smooth, Floats, Floats]:
        """Fit every candidate to every member: the blends, the coefficients and the losses."""
        which = np.tile(np.arange(self.family.size), batch.batch)
        counts, smoothing = batch.counts.repeat(self.family.size, axis=1), self.smoothing[which]
        c, losses = np.zeros((which.size, self.families[0].size)), self.handicaps[which] + 0.0
        errors = np.zeros((which.size, self.families[0].axis.size))
        for family, rows in self._grouped(which):
            regression, given = family.regression, (counts[:, rows], smoothing[rows])
            if self.solver and batch is self.sample:
                c[rows] = [self.model(index).coefficients.value for index in which[rows]]
            else:
                c[rows] = regression.fit(*given, regression.start(*given), _EXACT)
            losses[rows] += family.squeeze - 2 * log_evidence(regression, *given, c[rows])
            if self.free:
                whitened = family.basis @ regression.roots(*given, c[rows])
                errors[rows] = (_DOUBT * np.linalg.norm(whitened, axis=2)).clip(None, _MOST_DOUBT)
        odds, table = self._odds(which, c), losses.reshape(batch.batch, -1)
        paths = self._paths((chances(odds - errors) + chances(odds + errors)) / 2, counts)
        return paths.averaged(blend_weights(table, axis=1)), c, table

    def _odds(self, which: Ints, c: Floats) -> Floats:
        """The log odds of a positive at each cell's edges and middle."""
        odds = np.empty((which.size, self.families[0].axis.size))
        for family, rows in self._grouped(which):
            odds[rows] = c[rows] @ family.basis.T + family.regression.offset
        return odds

    def _paths(self, shares: Floats, counts: Floats) -> Smooth:
        """Share each cell's cases between the classes, by a quadratic in the position."""
        pooled = (counts[0] + counts[1]) @ self.spread + LEAST_WIDTH * self.sample.effective.sum()
        flows = _parabolas(shares[..., :-1:2], shares[..., 1::2], shares[..., 2::2]) * pooled
        return Smooth.integrate(np.arange(pooled.shape[1] + 1.0), flows)

    @cached_property
    def _contenders(self) -> tuple[Ints, Expansion, Expansion]:
        """The candidates that replicates draw from, expanded as fitted and as undersmoothed."""
        which = np.flatnonzero(self.losses[0] <= self.losses.min() + _CONTENDERS)
        counts, as_fitted, rough = self.sample.counts, [], []
        for family, rows in self._grouped(which):
            regression, smoothing = family.regression, self.smoothing[which[rows]]
            c, less = self.coefficients[which[rows]], _UNDERSMOOTHING * smoothing
            as_fitted.append((regression, smoothing, c))
            refitted = regression.fit(counts.repeat(len(c), axis=1), less, c, _ENOUGH)
            rough.append((regression, less, refitted))
        return which, Expansion(counts, as_fitted), Expansion(counts, rough)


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
