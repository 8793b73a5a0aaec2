"""A spline's constraints with the user's terms: open to the user, or compiled for batches."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

import cvxpy as cp
import numpy as np

from roccvx.arrays import Floats
from roccvx.data.sample import Sample
from roccvx.errors import InputError, SolverError
from roccvx.models import readings
from roccvx.models.families import Family
from roccvx.models.model import Model
from roccvx.models.readings import Read, Reading, stacked
from roccvx.models.terms import Expression, Terms
from roccvx.paths.smooth import Smooth
from roccvx.solvers import one
from roccvx.solvers.many import Affine, Compiled, compile_problem

Declare: TypeAlias = Callable[[Expression, Read], dict[str, Any]]
"""From the coefficients, of shape (size, classes), to a spline's own constraints by name."""

Objective: TypeAlias = Callable[[Expression], tuple[Expression, Expression]]
"""From the coefficients to the loss and the spline's own penalty."""

EXACT = 1e-8
"""A linearised reading that errs by less than this is exact."""

_MOST_LINEARISATIONS, _UNDAMPED = 60, 8


class Form(NamedTuple):
    """A compiled program, the readings behind its inputs, and whether it has user terms."""

    compiled: Compiled
    readings: list[Reading]
    has_terms: bool


_SHARED: dict[Hashable, Form] = {}


@dataclass(eq=False)
class Program:
    """Every model is built afresh, so programs can be pickled and shared by threads.

    Attributes
    ----------
    start : array of shape (classes, 1, size)
        Coefficients of typical size, about which to linearise first.
    locate : callable, optional
        From values of `u` to positions, in place of the sample's own.
    loss : (callable, int), optional
        A function of so many residuals, to be compiled with the rest.
    key : optional
        Programs with the same key, and no terms of the user's, are compiled once.
    """

    sample: Sample
    family: Family
    start: Floats
    declare: Declare
    terms: Terms
    locate: Callable[[Floats], Floats] | None = None
    loss: tuple[Callable[[Expression], Expression], int] | None = None
    key: Hashable = None
    _form: Form | None = field(default=None, init=False)
    _variants: dict[Hashable, "Program"] = field(default_factory=dict, init=False)

    @property
    def form(self) -> Form:
        if self._form is None:
            if self.key is None or self.terms.given:
                self._form = self._compile()
            else:
                self._form = _SHARED.get(self.key) or _SHARED.setdefault(self.key, self._compile())
        return self._form

    def with_loss(self, loss: Callable[[Expression], Expression], residuals: int) -> "Program":
        """The same, with a function of some residuals in its objective."""
        return replace(self, loss=(loss, residuals), key=None)

    def variant(self, name: Hashable, declare: Declare) -> "Program":
        """The same with other constraints, which is compiled once for each name."""
        return self._variants.setdefault(name, replace(self, declare=declare, key=None))

    def model(self, objective: Objective, solution: Floats) -> Model:
        """The problem with CVXPY's duals, at the very solution that the user's curve came from."""
        model = self._solved(objective, solution)
        model.coefficients.value = solution[:, 0].T.copy()
        return model

    def confirmed(self, objective: Objective, solution: Floats) -> Floats:
        """A solution of shape (classes, 1, size), found again if the user named a solver."""
        if self.terms.solver is None:
            return solution
        return np.asarray(self._solved(objective, solution).coefficients.value.T[:, None])

    def _solved(self, objective: Objective, at: Floats) -> Model:
        """The problem, solved by CVXPY, with any reading that is not linear linearised `at`."""
        c = self._variable()
        inexact: list[tuple[Reading, Affine, cp.Variable]] = []

        def read(reading: Reading) -> Expression:
            tangent = reading.linearised(self.family, at)
            values = tangent.offsets[0] + tangent.jacobians[0] @ cp.vec(c, order="F")
            if not reading.is_linear(self.family):
                # A solver overwrites this mark, which tells that the reading was in its problem.
                inexact.append((reading, tangent, mark := cp.Variable(name="mark", value=-1.0)))
                values += 0 * mark
            return cp.reshape(values, (-1, c.shape[1]), order="F")

        def path(values: Floats) -> Smooth:
            found = values.T[:, None]
            for reading, tangent, mark in inexact:
                exact = reading.linearised(self.family, found)(stacked(found))
                if (
                    mark.value != -1
                    and (error := abs(exact - tangent(stacked(found))).max()) > 1e-6
                ):
                    raise InputError(
                        f"a logarithm in your problem was linearised, and errs by {error:.2g} at "
                        "its solution; pass those terms to the method as constraints= or penalty=, "
                        "which linearise again until they are exact"
                    )
            return self.family.path(found)

        loss, penalty = objective(c)
        model = self.terms.added_to(self._declared(c, loss, loss + penalty, read, path))
        one.solve(model.problem, self.terms.solver)
        return model

    def step(
        self, h: Floats, g: Floats, family: Family, c: Floats, residuals: Affine | None = None
    ) -> tuple[Floats, float]:
        """The minimisers of ``x' H x / 2 + g' x`` and the user's terms, linearised about `c`.

        Also the greatest error of that linearisation, at the minimisers.

        h : shape (batch, classes * size, classes * size)
        g : shape (batch, classes * size)
        c : shape (classes, batch, size)
        """
        compiled, used, _ = self.form
        tangents = [reading.linearised(family, c) for reading in used]
        parts = tangents + ([] if residuals is None else [residuals])
        inputs = Affine(*map(np.hstack, zip(*parts, strict=True))) if parts else None
        x = compiled.minimise(h, g, inputs)
        found = x.reshape(len(x), len(c), -1).swapaxes(0, 1)
        errors = [
            abs(stacked(reading.measure(family, reading.weights, found)[0]) - tangent(x)).max()
            for reading, tangent in zip(used, tangents, strict=True)
            if not reading.is_linear(family)
        ]
        return found, max(errors, default=0.0)

    def minimise(
        self, h: Floats, g: Floats, family: Family | None = None, residuals: Affine | None = None
    ) -> Floats:
        """The same for a linear family, linearised again until that is exact."""
        c, own = self.start.repeat(len(g), axis=1), family or self.family
        for count in range(_MOST_LINEARISATIONS):
            # A proximal term, which grows, ends any cycle.
            damping = 2.0 ** max(count - _UNDAMPED, 0) - 1
            pulled = g - damping * (h @ stacked(c)[..., None])[..., 0] if damping else g
            found, error = self.step((1 + damping) * h, pulled, own, c, residuals)
            if error <= EXACT:
                return found
            c = own.towards(c, found)
        raise SolverError(
            "the terms in log_ratio could not be met; loosen them, or compare it with numbers"
        )

    def _variable(self) -> cp.Variable:
        return cp.Variable(self.start[:, 0].T.shape, name="coefficients")

    def _declared(
        self,
        c: Expression,
        loss: Expression,
        objective: Expression,
        read: Read,
        path: Callable[[Floats], Smooth],
    ) -> Model:
        given = self.family.grid, self.sample.scale.chords, self.family.densities(self.start)[:, 0]
        locate = self.locate or (lambda u: np.interp(u, self.sample.u, range(self.sample.u.size)))
        expressions = readings.expressions(*given, read, path=path, locate=locate)
        return Model(self.sample, c, loss, objective, self.declare(c, read), expressions)

    def _compile(self) -> Form:
        """Each reading becomes a variable, for which each member's own tangent is substituted."""
        c, data_term = self._variable(), cp.Variable()
        made: list[tuple[Reading, cp.Variable]] = []

        def read(reading: Reading) -> Expression:
            made.append((reading, cp.Variable((len(reading.weights), c.shape[1]))))
            return made[-1][1]

        residuals, objective = [], 0 * cp.sum(c)
        if self.loss is not None:
            residuals = [cp.Variable(self.loss[1])]
            objective = self.loss[0](residuals[0])
        bare = self._declared(c, data_term, objective, read, self.family.path)
        model = self.terms.added_to(bare)
        present = {variable.id for variable in model.problem.variables()}
        if data_term.id in present or model.problem.is_mixed_integer():
            raise InputError(
                "constraints and penalty cannot use model.loss or integer variables; put those in "
                "a problem of your own, from curve.model()"
            )
        used = [(reading, variable) for reading, variable in made if variable.id in present]
        compiled = compile_problem(model.problem, c, [variable for _, variable in used] + residuals)
        return Form(compiled, [reading for reading, _ in used], model is not bare)
