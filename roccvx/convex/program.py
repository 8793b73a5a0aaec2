"""A declaration with the user's constraints and solver: solved alone, or in batches."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

import cvxpy as cp
import numpy as np

from roccvx.arrays import Floats
from roccvx.convex import one
from roccvx.convex.declarations import Declaration, Expression, Misfit, Model
from roccvx.convex.many import Compiled, compile_declaration
from roccvx.errors import InputError

Constraints: TypeAlias = Callable[[Model], Iterable[Any]]
Expressions: TypeAlias = Callable[[Expression], dict[str, Callable[..., Expression]]]


@dataclass(frozen=True, eq=False)
class Program:
    """Every model is built afresh, so programs can be pickled and shared by threads.

    Attributes
    ----------
    expressions : callable
        From the coefficients to the functions that a `Model` offers its user.
    """

    declaration: Declaration
    expressions: Expressions
    constraints: Constraints | None = None
    solver: str | None = None

    def model(self, misfit: Misfit, smoothing: float) -> Model:
        """The unsolved problem."""

        def checked(c: Expression) -> Expression:
            value = misfit(c)
            if not isinstance(value, cp.Expression) or not value.variables():
                raise InputError("loss does not depend on the residuals; pass one like cvxpy.norm1")
            return value

        model = self.declaration.declare(checked, smoothing)
        model = replace(model, expressions=self.expressions(model.coefficients))
        if not model.problem.is_dcp():
            raise InputError("loss is not convex by CVXPY's rules; pass one such as cvxpy.norm1")
        if self.constraints is None:
            return model
        extra = self.constraints(model)
        extra = list(extra) if isinstance(extra, list | tuple | Iterable) else [extra]
        for constraint in extra:
            if not isinstance(constraint, cp.Constraint) or not constraint.is_dcp():
                raise InputError(
                    f"constraints gave {constraint}, which is not a convex CVXPY constraint; "
                    "return a list such as [model.tpr(0.5) >= 0.7]"
                )
        named = model.constraints | {f"user_{index}": c for index, c in enumerate(extra)}
        problem = cp.Problem(model.problem.objective, list(named.values()))
        return replace(model, problem=problem, constraints=named)

    def solved(self, misfit: Misfit, smoothing: float, *, quadratic: bool) -> Model:
        """The problem, after an accurate solve."""
        model = self.model(misfit, smoothing)
        one.solve(model, self.solver, quadratic=quadratic and self.compiled is not None)
        return model

    @cached_property
    def compiled(self) -> Compiled | None:
        """The matrices, unless the user's constraints leave no quadratic program."""
        if self.constraints is None:
            return _compiled(self.declaration)
        return compile_declaration(self.model)

    def penalty(self, smoothing: Floats) -> Floats:
        """The Hessian of the declaration's penalty, for each smoothing."""
        return _compiled(self.declaration).penalty(smoothing)

    def minimise(self, hessians: Floats, gradients: Floats, smoothing: Floats) -> Floats:
        """The optimal coefficients for each misfit ``x' H x / 2 + g' x``.

        What the compiled route cannot take, or cannot verify, goes through CVXPY one by one.
        """
        x, verified = np.empty(gradients.shape), np.zeros(len(gradients), np.bool_)
        if self.compiled is not None:
            x, verified = self.compiled.minimise(hessians + self.penalty(smoothing), gradients)
        for row in np.flatnonzero(~verified):
            model = self.model(_quadratic(hessians[row], gradients[row]), smoothing[row])
            x[row] = one.solve(model, None, quadratic=False)
        return x


@lru_cache(maxsize=256)
def _compiled(declaration: Declaration) -> Compiled:
    compiled = compile_declaration(declaration.declare)
    assert compiled is not None
    return compiled


def _quadratic(hessian: Floats, gradient: Floats) -> Misfit:
    def misfit(c: Expression) -> Expression:
        x = cp.vec(c, order="F")
        return cp.quad_form(x, cp.psd_wrap((hessian + hessian.T) / 2)) / 2 + gradient @ x

    return misfit
