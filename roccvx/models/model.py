"""A convex problem that is open to the user, and the way back from it to a curve."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import cvxpy as cp
import numpy as np
from numpy.typing import ArrayLike

from roccvx.arrays import Floats
from roccvx.data import checks
from roccvx.data.sample import Sample
from roccvx.data.scales import Edges
from roccvx.errors import InputError
from roccvx.models.terms import Expression
from roccvx.paths.smooth import Smooth

_SLACK = 1e-4
"""How far a solver's answer may break the model's own constraints. It is then made to meet them."""

_HIGHEST_MOMENT = 20


def _not_affine(*_: object) -> Any:
    raise InputError(
        "the rates of one ratio spline are not convex in its coefficients; use curve.model(), "
        "which has those of the whole curve"
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class Expressions:
    """What a model's coefficients mean. Positions have shape (m,).

    Attributes
    ----------
    path : callable
        From the coefficients' values to their curve.
    log_ratio : callable
        From positions to an expression of shape (m,).
    rates, tails : callable
        From positions to an expression of shape (m, classes). Across a block of tied scores the
        curve's `rates` follow the chord, and the densities' `tails` do not.
    densities : callable
        Likewise, from positions and a factor for each.
    expectation : callable
        From a function of the position, and its degree, to an expression of shape (classes,).
    locate : callable
        From values of `u` to positions.
    """

    path: Callable[[Floats], Smooth]
    log_ratio: Callable[[Floats], Expression]
    rates: Callable[[Floats], Expression] = _not_affine
    tails: Callable[[Floats], Expression] = _not_affine
    densities: Callable[[Floats, Floats], Expression] = _not_affine
    expectation: Callable[[Callable[[Floats], Floats], int], Expression] = _not_affine
    locate: Callable[[Floats], Floats] = _not_affine


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A convex problem whose solution is a curve or a density.

    `Curve.model` and `Density.model` give one, and a spline's ``constraints`` and ``penalty``
    receive one. Its methods return CVXPY expressions. Change the problem, solve it, and call
    `curve` or `density`.

    Attributes
    ----------
    coefficients : cvxpy.Expression
        A column for each class, or a ratio spline's one vector. Those of a blend are of a spline
        that multiplies each density, so they are all 1 until a constraint binds.
    loss : cvxpy.Expression
        The data term. For counted cases and the default loss it is on the scale of a chi-squared
        statistic, so the losses of independent samples can be added.
    objective : cvxpy.Expression
        The loss and the penalties.
    constraints : dict
        By name; yours are "user_0", "user_1" and so on. After a solve each has its `dual_value`.

    Examples
    --------
    >>> import cvxpy as cp
    >>> import roccvx
    >>> model = roccvx.fit_scores(negatives=range(60), positives=range(30, 90)).model()
    >>> fpr, tpr = model.rates_at(50)
    >>> constraints = [*model.constraints.values(), fpr <= 0.1]
    >>> _ = cp.Problem(cp.Minimize(model.objective), constraints).solve(solver="CLARABEL")
    >>> round(model.curve().rates_at(50)[0], 6)
    0.1
    """

    _sample: Sample
    coefficients: Expression
    loss: Expression
    objective: Expression
    constraints: dict[str, Any]
    _expressions: Expressions
    _results: dict[str, Callable[[Smooth, Floats], Any]] = field(default_factory=dict)

    @cached_property
    def problem(self) -> cp.Problem:
        """The CVXPY problem: minimise the objective subject to the constraints."""
        return cp.Problem(cp.Minimize(self.objective), list(self.constraints.values()))

    @property
    def expressions(self) -> dict[str, Callable[..., Expression]]:
        """The methods that give an expression, by name."""
        names = "rates_at", "fpr", "tpr", "pdf", "cdf", "moment", "log_ratio"
        return {name: getattr(self, name) for name in names}

    def rates_at(self, threshold: ArrayLike) -> tuple[Expression, Expression]:
        """The FPR and the TPR of the rule that has each threshold.

        Parameters
        ----------
        threshold : float or array
            As for `Curve.rates_at`.

        Returns
        -------
        fpr, tpr : cvxpy.Expression
            Affine, in the shape of `threshold`.
        """
        checks.floats("threshold", values := checks.reals("threshold", threshold))
        return self._rates(self._sample.scale.locate(values.ravel()), values.shape)

    def fpr(self, u: ArrayLike) -> Expression:
        """The FPR at each value of the curve's parameter.

        Parameters
        ----------
        u : float or array
            ``(1 - FPR + FNR) / 2`` before any constraint, from 0 to 1.

        Returns
        -------
        cvxpy.Expression
            Affine, in the shape of `u`.
        """
        return self._along(u)[0]

    def tpr(self, u: ArrayLike) -> Expression:
        """The TPR at each value of the curve's parameter.

        Parameters
        ----------
        u : float or array
            As for `fpr`.

        Returns
        -------
        cvxpy.Expression
            Affine, in the shape of `u`.
        """
        return self._along(u)[1]

    def above(self, fpr: ArrayLike, tpr: ArrayLike) -> list[Any]:
        """Constraints that make the curve pass through or above some points.

        Each asks that the rule with the point's own `u` be at least as good in both rates. That
        suffices, and is convex.

        Parameters
        ----------
        fpr, tpr : float or array
            The points.

        Returns
        -------
        list of cvxpy.Constraint
            One on the FPR and one on the TPR.
        """
        x, y = checks.floats("fpr", fpr, 0, 1), checks.floats("tpr", tpr, 0, 1)
        if x.shape != y.shape:
            raise InputError(f"fpr has {x.size} values and tpr has {y.size}; pass one of each")
        rates = self._along(1 - (x + y) / 2)
        return [rates[0] <= x, rates[1] >= y]

    def pdf(self, x: ArrayLike) -> Expression:
        """Each class's density at each score.

        Parameters
        ----------
        x : float or array
            Scores.

        Returns
        -------
        cvxpy.Expression
            Affine, in the shape of `x`, with the class on a last axis if there are two.
        """
        scale, scores = self._scores("pdf"), checks.floats("x", x)
        flat = scores.ravel()
        heights = self._expressions.densities(scale.centre(flat), scale.pace(scale.orient(flat)))
        return self._by_class(heights, scores.shape)

    def cdf(self, x: ArrayLike) -> Expression:
        """Each class's probability of a score up to each `x`.

        Parameters
        ----------
        x : float or array
            Scores.

        Returns
        -------
        cvxpy.Expression
            As for `pdf`.
        """
        scale, scores = self._scores("cdf"), checks.floats("x", x)
        past = self._expressions.tails(scale.bounded(scale.orient(scores.ravel())))
        return self._by_class(1 - past if scale.direction == "higher" else past, scores.shape)

    def moment(self, k: int) -> Expression:
        """Each class's raw moment, the mean of ``score ** k``.

        An infinite score, or an open bin, counts at the nearest finite edge.

        Parameters
        ----------
        k : int
            From 0 to 20.

        Returns
        -------
        cvxpy.Expression
            Affine: a scalar, or one value for each of two classes.
        """
        scale, k = self._scores("moment"), checks.whole("k", k, 0, _HIGHEST_MOMENT)
        means = self._expressions.expectation(lambda at: scale.orient(scale.along(at)) ** k, k)
        return self._by_class(means, ())

    def log_ratio(self, score: ArrayLike) -> Expression:
        """The log likelihood ratio at each score.

        A comparison with numbers, such as ``log_ratio(x) <= 2``, is a linear constraint. In any
        other use the logarithm is linearised. ``constraints`` and ``penalty`` repeat that until it
        is exact, but a problem of your own cannot, and `curve` then refuses an inexact answer.

        Parameters
        ----------
        score : float or array
            Scores, or the indices of categories.

        Returns
        -------
        cvxpy.Expression
            Affine, in the shape of `score`.
        """
        self._require_classes("log_ratio")
        scores = checks.floats("score", score)
        position = self._sample.scale.centre(scores.ravel())
        return self._expressions.log_ratio(position).reshape(scores.shape, order="C")

    def curve(self) -> Any:
        """The curve at the coefficients' present values.

        Returns
        -------
        Curve
            It answers every question but `bootstrap`, since your problem cannot be run again.

        Raises
        ------
        InputError
            If the coefficients have no values, or break one of the model's own constraints.
        """
        self._require_classes("curve")
        return self._result("curve")

    def density(self) -> Any:
        """The density at the coefficients' present values, for a model from `Density.model`.

        Returns
        -------
        Density
            The fitted distribution.

        Raises
        ------
        InputError
            As for `curve`.
        """
        return self._result("density")

    def _result(self, kind: str) -> Any:
        if kind not in self._results:
            raise InputError(
                f"this model gives no {kind}; call {kind.title()}.model() for one that does"
            )
        if (values := self.coefficients.value) is None:
            raise InputError(
                "the coefficients have no values, so the last problem was infeasible or unbounded; "
                "loosen it and solve it again"
            )
        for name, constraint in self.constraints.items():
            if (violation := np.max(constraint.violation())) > _SLACK:
                raise InputError(
                    f"the solution breaks the model's constraint {name!r} by {violation:.2g}; put "
                    "model.constraints.values() in your problem, or use solver='CLARABEL'"
                )
        return self._results[kind](self._expressions.path(values), values)

    def _along(self, u: ArrayLike) -> tuple[Expression, Expression]:
        levels = checks.floats("u", u, 0, 1)
        return self._rates(self._expressions.locate(levels.ravel()), levels.shape)

    def _rates(self, position: Floats, shape: tuple[int, ...]) -> tuple[Expression, Expression]:
        self._require_classes("a pair of rates")
        rates = self._expressions.rates(position)
        return cp.reshape(rates[:, 0], shape, order="C"), cp.reshape(rates[:, 1], shape, order="C")

    def _by_class(self, values: Expression, shape: tuple[int, ...]) -> Expression:
        return cp.reshape(values, (*shape, 2) if len(self._sample.above) == 2 else shape, order="C")

    def _require_classes(self, task: str) -> None:
        if len(self._sample.above) < 2:
            raise InputError(
                f"{task} needs two classes, and this model has one; use pdf, cdf, moment or density"
            )

    def _scores(self, task: str) -> Edges:
        if not self._sample.scale.has_scores:
            raise InputError(f"{task} needs a range of scores; use rates_at, above, fpr or tpr")
        assert isinstance(self._sample.scale, Edges)
        return self._sample.scale

    def __repr__(self) -> str:
        return f"Model({self.coefficients.size} coefficients, {', '.join(self.constraints)})"
