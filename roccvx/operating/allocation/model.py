"""The allocation problem, in CVXPY.

Each group mixes its candidate rules with weights that sum to one::

    maximise    sum_g share_g gain_g(fpr_g, tpr_g)
    subject to  sum_g share_g rate_g <= budget
                floor <= quantity_g <= floor + tolerance    for every group g

A mixture is a randomised rule, so this linear program is a relaxation. With boolean weights, the
same declaration asks for plain thresholds.
"""

import reprlib
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

import cvxpy as cp
import numpy as np
from scipy import sparse

from roccvx.arrays import Floats, Ints
from roccvx.errors import InputError
from roccvx.models.terms import named_constraints
from roccvx.operating.allocation.candidates import Candidates
from roccvx.operating.allocation.groups import Groups, Limits, Quantity

Expression: TypeAlias = Any


@dataclass(frozen=True, eq=False, repr=False)
class AllocationModel:
    """The linear program behind an `Allocation`, open to inspection and to further constraints.

    Attributes
    ----------
    gain, overall_rate : cvxpy.Expression
        The expected gain of a case, which is maximised, and the share of all cases called positive.
    weights : cvxpy.Variable of shape (n_rules,)
        The probability with which its group uses each candidate rule.
    thresholds, group_index : arrays of shape (n_rules,)
        Each rule's threshold, and the index of its group in `groups`.
    constraints : dict
        By name. Once `problem` is solved, each has its ``dual_value``.

    Examples
    --------
    >>> import roccvx
    >>> curves = {"a": roccvx.fit([0, 1, 0, 1], [1, 2, 3, 4], method="hull")}
    >>> model = roccvx.allocate(curves, priors={"a": 0.4}, shares={"a": 1}, budget=0.1).model()
    >>> round(float(model.tpr("a").value), 6)
    0.25
    """

    gain: Expression
    overall_rate: Expression
    weights: Expression
    thresholds: Floats
    group_index: Ints
    constraints: dict[str, Any]
    _groups: Groups
    _rates: Expression
    _unit: float

    @property
    def groups(self) -> tuple[Hashable, ...]:
        """The groups' names, in the order of the vectors."""
        return self._groups.names

    @cached_property
    def problem(self) -> Any:
        """The `cvxpy.Problem`."""
        return cp.Problem(cp.Maximize(self.gain / self._unit), list(self.constraints.values()))

    def fpr(self, group: Hashable = None) -> Expression:
        """The false positive rate of one group, or of each.

        Parameters
        ----------
        group : optional
            A key of `curves`.

        Returns
        -------
        cvxpy.Expression
            A scalar, or without `group` a vector in the order of `groups`.
        """
        return self._quantity("fpr", group)

    def tpr(self, group: Hashable = None) -> Expression:
        """The true positive rate of one group, or of each.

        Parameters
        ----------
        group : optional
            A key of `curves`.

        Returns
        -------
        cvxpy.Expression
            A scalar, or without `group` a vector in the order of `groups`.
        """
        return self._quantity("tpr", group)

    def rate(self, group: Hashable = None) -> Expression:
        """The share of its own cases that one group, or each, calls positive.

        Parameters
        ----------
        group : optional
            A key of `curves`.

        Returns
        -------
        cvxpy.Expression
            A scalar, or without `group` a vector in the order of `groups`.
        """
        return self._quantity("rate", group)

    def _quantity(self, quantity: Quantity, group: Hashable) -> Expression:
        if group is None:
            return cp.sum(cp.multiply(self._groups.mix(quantity), self._rates), axis=0)
        if group not in self.groups:
            raise InputError(f"{group=} is unknown; use one of {reprlib.repr(self.groups)}")
        index = self.groups.index(group)
        return self._groups.mix(quantity)[:, index] @ self._rates[:, index]

    def __repr__(self) -> str:
        names = ", ".join(list(self.constraints)[:8]) + ", ..." * (len(self.constraints) > 8)
        return f"AllocationModel({len(self.groups)} groups, {self.weights.size} rules; {names})"


def columns(candidates: Candidates) -> tuple[Ints, Ints]:
    """The group, and the index in its row, of each distinct rule: the model's columns."""
    group, rule = np.nonzero(np.diff(candidates.position, prepend=np.inf))
    return group, rule


def declare(
    candidates: Candidates, limits: Limits, unit: float, *, plain: bool = False
) -> AllocationModel:
    """The problem over these rules. With `plain`, each group takes just one of them.

    The objective is the gain in some `unit`, since solvers' tolerances are partly absolute.
    """
    groups, (group, rule) = candidates.groups, columns(candidates)
    size = len(groups.names)
    weights = cp.Variable(group.size, name="weights", nonneg=not plain, boolean=plain)
    rates = cp.Variable((2, size), name="rates")

    def mixed(values: Floats) -> Expression:
        """Each group's weighted mean of values of shape (n_groups, n_rules)."""
        return sparse.csr_array((values[group, rule], (group, np.arange(group.size)))) @ weights

    gain_terms = groups.gain_terms
    gain = cp.sum(cp.multiply(gain_terms[:2], rates)) + gain_terms[2].sum()
    overall_rate = cp.sum(cp.multiply(groups.mix("rate") * groups.shares, rates))
    constraints = {
        "mixture": mixed(np.ones_like(candidates.position)) == 1,
        "curves": rates == cp.vstack([mixed(values) for values in candidates.rates]),
    }
    thresholds = candidates.threshold[group, rule]
    model = AllocationModel(gain, overall_rate, weights, thresholds, group, {}, groups, rates, unit)
    if limits.budget is not None:
        constraints["budget"] = overall_rate <= limits.budget
        if plain:
            constraints["counts"] = cp.sum(mixed(candidates.spending[1])) <= limits.budget
    if limits.parity is not None:
        # As one equation, parity has unique duals even when the tolerance is zero.
        floor, lead = cp.Variable(name="floor"), cp.Variable(size, name="lead", bounds=[0, 1])
        quantity = model._quantity(limits.parity, None)
        constraints["parity"] = quantity == floor + limits.tolerance * lead
    given = [] if limits.constraints is None else limits.constraints(model)
    return replace(model, constraints=constraints | named_constraints(given, "model.tpr() >= 0.5"))


def prices(model: AllocationModel) -> dict[str, float]:
    """How fast a solved model's gain grows as the budget, and the parity tolerance, are raised."""
    duals = {
        name: model.constraints[name].dual_value
        for name in ("budget", "parity")
        if name in model.constraints
    }
    return {name: model._unit * float(np.maximum(dual, 0).sum()) for name, dual in duals.items()}


def solution(model: AllocationModel) -> Floats:
    """A solved model's FPR and TPR, with shape (2, n_groups)."""
    return np.asarray(model._rates.value).clip(0, 1)


def user_violation(model: AllocationModel, rates: Floats) -> float:
    """How far other rates break the user's constraints on a solved model."""
    solved, model._rates.value = model._rates.value, rates
    given = [c for name, c in model.constraints.items() if name.startswith("user_")]
    violation = max((np.max(constraint.violation()) for constraint in given), default=0.0)
    model._rates.value = solved
    return float(violation)
