"""What the user adds to a convex problem. CVXPY is imported only if they add something."""

import reprlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeAlias

from roccvx.errors import InputError

if TYPE_CHECKING:
    from roccvx.models.model import Model

Expression: TypeAlias = Any
"""A CVXPY expression."""

Constraints: TypeAlias = Callable[["Model"], Iterable[Any]]
Penalty: TypeAlias = Callable[["Model"], Expression]
Loss: TypeAlias = Callable[[Expression], Expression]


@dataclass(frozen=True)
class Terms:
    """The user's constraints, penalty and solver."""

    constraints: Constraints | None = None
    penalty: Penalty | None = None
    solver: str | None = None

    def __post_init__(self) -> None:
        check_callable("constraints", self.constraints, "lambda m: [m.rates_at(2)[0] <= 0.1]")
        check_callable("penalty", self.penalty, "lambda m: cvxpy.square(m.moment(1)[0])")
        if self.solver is not None:
            from roccvx.solvers.one import check_solver

            object.__setattr__(self, "solver", check_solver(self.solver))

    @property
    def given(self) -> bool:
        """Whether the user passed constraints or a penalty."""
        return self.constraints is not None or self.penalty is not None

    def added_to(self, model: "Model") -> "Model":
        """The model with these terms. If there are none it is the same object."""
        given = [] if self.constraints is None else self.constraints(model)
        if added := named_constraints(given, "model.tpr(0.5) >= 0.7"):
            model = replace(model, constraints=model.constraints | added)
        if self.penalty is not None:
            penalty = convex("penalty", self.penalty(model), "cvxpy.square(m.moment(1)[0])")
            model = replace(model, objective=model.objective + penalty)
        return model


def check_callable(name: str, value: object, example: str) -> None:
    """Refuse an option that should be a function."""
    if value is not None and not callable(value):
        raise InputError(f"{name}={value!r} is not a function; pass one such as {example}")


def convex(name: str, term: object, example: str) -> Expression:
    """The sum of what the user's function `name` returned, if that is a convex expression."""
    import cvxpy as cp

    if not isinstance(term, cp.Expression) or not term.variables():
        raise InputError(
            f"{name} does not depend on its argument; return a CVXPY expression such as {example}"
        )
    if not term.is_convex():
        raise InputError(f"{name} is not convex by CVXPY's rules; use one such as {example}")
    return cp.sum(term)


def named_constraints(returned: object, example: str) -> dict[str, Any]:
    """The user's constraints by name, if they are convex."""
    import cvxpy as cp

    constraints = list(returned) if isinstance(returned, Iterable) else [returned]
    for index, constraint in enumerate(constraints):
        if not isinstance(constraint, cp.Constraint):
            raise InputError(
                f"constraints gave {reprlib.repr(constraint)}, which is not a CVXPY constraint; "
                f"return a list such as [{example}]"
            )
        if not constraint.is_dcp():
            raise InputError(
                f"constraints[{index}] is not convex by CVXPY's rules; write it as "
                "convex <= concave, or as affine == affine"
            )
    return {f"user_{index}": constraint for index, constraint in enumerate(constraints)}
