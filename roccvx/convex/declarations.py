"""The two problems behind every spline.

Each takes the *misfit* as a function of its coefficients. So one declaration serves least squares,
the user's own loss, the logistic loss and a Newton step.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import cvxpy as cp
import numpy as np

Expression: TypeAlias = Any
Misfit: TypeAlias = Callable[[Expression], Expression]


@dataclass(frozen=True, eq=False)
class Model:
    """A convex problem, open to inspection.

    Besides the attributes below it has the expressions that suit it: ``fpr(u)`` and ``tpr(u)`` for
    a ROC spline; ``pdf(x)`` and ``cdf(x)`` for a density spline, with the class on the last axis if
    there are two; ``log_ratio(score)`` for a ratio spline or a pair of log densities.

    Attributes
    ----------
    problem : cvxpy.Problem
    coefficients : cvxpy.Expression
        A column for each class, or a ratio spline's one vector.
    constraints : dict
        By name. Once the problem is solved, each has its ``dual_value``.
    """

    problem: Any
    coefficients: Any
    constraints: dict[str, Any]
    expressions: dict[str, Callable[..., Expression]] = field(default_factory=dict, repr=False)

    def __getattr__(self, name: str) -> Callable[..., Expression]:
        expressions = self.__dict__.get("expressions", {})
        if name not in expressions:
            raise AttributeError(f"this model has no {name}; it has {', '.join(expressions)}")
        return expressions[name]  # type: ignore[no-any-return]

    def __repr__(self) -> str:
        return f"Model({self.coefficients.size} coefficients, {', '.join(self.constraints)})"


@dataclass(frozen=True)
class RisingSplines:
    """For each class, a spline that rises from 0 to 1: a coordinate of a ROC curve, or a CDF.

    In a basis of functions that each rise from 0 to 1, the constraints hold everywhere.

    Attributes
    ----------
    bends : tuple of tuples
        `RisingBasis.bends`, where concavity or smoothing needs them.
    """

    size: int
    classes: int
    concave: bool = False
    bends: tuple[tuple[float, ...], ...] = ()

    def declare(self, misfit: Misfit, smoothing: float) -> Model:
        stacked = cp.Variable(self.size * self.classes, name="coefficients")
        c = cp.reshape(stacked, (self.size, self.classes), order="F")
        objective = misfit(c)
        constraints = {"monotone": c >= 0, "ends": cp.sum(c, axis=0) == 1}
        if self.bends:
            bends = np.array(self.bends)
            objective += smoothing * squares(np.kron(np.eye(self.classes), bends), stacked)
            if self.concave:
                constraints["concave"] = cp.hstack([-bends @ c[:, 0], bends @ c[:, 1]]) >= 0
        return _model(objective, c, constraints)


@dataclass(frozen=True)
class LogRatio:
    """The log likelihood ratio, in B-splines on even knots. If it rises, the ROC is concave.

    Smoothing pulls it towards a straight line or, at `order` 3, towards a parabola: the ratio of
    two Gaussians. Tension pulls it level, and any at all keeps the fit to separated classes finite.
    """

    size: int
    concave: bool = False
    tension: float = 0.01
    order: int = 2

    def declare(self, misfit: Misfit, smoothing: float) -> Model:
        c = cp.Variable(self.size, name="coefficients")
        steepness, roughness = (
            squares(np.diff(np.eye(self.size), n, 0), c) for n in (1, self.order)
        )
        objective = misfit(c) + (smoothing * roughness + self.tension * steepness) / 2
        return _model(objective, c, {"concave": cp.diff(c) >= 0} if self.concave else {})


Declaration: TypeAlias = RisingSplines | LogRatio


def squares(matrix: Any, c: Expression) -> Expression:
    """``sum_squares(matrix @ c)``, in a form that compiles without further variables."""
    return cp.quad_form(c, cp.psd_wrap(matrix.T @ matrix))


def _model(objective: Expression, c: Expression, constraints: dict[str, Any]) -> Model:
    return Model(cp.Problem(cp.Minimize(objective), list(constraints.values())), c, constraints)
