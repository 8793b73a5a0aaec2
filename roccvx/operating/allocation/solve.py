"""From curves to an allocation: solve the relaxed problem, then round it to plain thresholds."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from roccvx.arrays import Floats
from roccvx.errors import InfeasibleError
from roccvx.operating.allocation import model as models
from roccvx.operating.allocation.candidates import Candidates, Curves, around
from roccvx.operating.allocation.groups import (
    Constraints,
    Fitted,
    Groups,
    Limits,
    Quantity,
    check_groups,
    check_limits,
)
from roccvx.operating.allocation.result import Allocation
from roccvx.operating.allocation.rounding import Rounding
from roccvx.operating.criterion import Prior
from roccvx.operating.expected_gain import Bayes
from roccvx.operating.gains import Gains
from roccvx.operating.net_benefit import counted_rates
from roccvx.solvers.one import solve

_REFINEMENTS = 2
"""How often the problem is solved again, with further rules about its solution."""

_STEPS = np.geomspace(2e-3, 1, 13)
"""Those rules crowd geometrically, so however far off the optimum is, one is four times nearer."""

_UNIT_COSTS = Gains()


def allocate(
    curves: Mapping[Any, Fitted],
    *,
    priors: Mapping[Any, Prior],
    shares: Mapping[Any, float],
    gains: Gains | Mapping[Any, Gains] = _UNIT_COSTS,
    budget: float | None = None,
    parity: Quantity | None = None,
    tolerance: float = 0,
    constraints: Constraints | None = None,
) -> Allocation:
    """Choose one threshold for each of several groups, for the greatest gain under shared limits.

    Parameters
    ----------
    curves : mapping
        Each group's fitted `Curve`.
    priors : mapping
        Each group's P(positive) where the rules will be used, or "sample".
    shares : mapping
        Each group's share of all cases, or its volume: they are scaled to sum to one.
    gains : Gains or mapping
        What each outcome is worth, in all groups or in each.
    budget : float, optional
        The most to call positive, as a share of all cases.
        The curves and the counts both keep it.
    parity : {"tpr", "fpr", "rate"}, optional
        A figure that must be the same on all the curves. "rate" is the share called positive.
    tolerance : float
        By how much two groups may differ in that figure.
    constraints : callable, optional
        A function from an `AllocationModel` to a list of further linear constraints.

    Returns
    -------
    Allocation

    Raises
    ------
    InputError
        If an argument is out of range, or the mappings name different groups.
    InfeasibleError
        If no thresholds keep the limits.

    Notes
    -----
    The relaxed problem, in which a group may draw lots between thresholds, is a linear program. On
    smooth concave curves its solution is plain thresholds. Otherwise it is rounded to thresholds
    that keep the limits, and `Allocation.shortfall` is the gain that this loses.

    References
    ----------
    Hardt, Price and Srebro (2016). Equality of opportunity in supervised learning. Advances in
    Neural Information Processing Systems 29.

    Examples
    --------
    >>> import roccvx
    >>> labels = {"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]}
    >>> curves = {site: roccvx.fit(y, [1, 2, 3, 4], method="hull") for site, y in labels.items()}
    >>> half = {"a": 0.5, "b": 0.5}
    >>> allocation = allocate(curves, priors=half, shares=half, budget=0.4)
    >>> allocation.predict([3, 3, 4], ["a", "b", "b"]).tolist(), allocation.rate
    ([True, False, True], 0.375)
    """
    groups, readers = check_groups(curves, priors, shares, gains)
    limits = check_limits(budget, parity, tolerance, constraints)
    tables = Curves(groups, readers, limits.parity or "rate")

    # In one group's stakes, the solver needs no more iterations for many groups than for a few.
    candidates, unit = tables.candidates(), groups.stakes / len(groups.names)
    relaxed = _relax(candidates, limits, unit)
    for _ in range(_REFINEMENTS):
        levels = (groups.mix(tables.quantity) * models.solution(relaxed)).sum(0)
        candidates = tables.candidates(tables.reach(around(levels, _STEPS)))
        relaxed = _relax(candidates, limits, unit)

    rounding = Rounding(tables, limits, relaxed)
    rules = rounding.plain_rules()
    points = {}
    for name, reader, prior, stakes, position in zip(
        groups.names, tables.readers, groups.priors, groups.gains, rules.position, strict=True
    ):
        criterion = _Allocated(float(prior), stakes, str(limits))
        points[name] = reader.at(position.item(), criterion)
    rate, disparity = _overall(groups, limits, rules.rates[..., 0])
    counted = np.transpose([counted_rates(point) for point in points.values()])
    observed = (None, None) if np.isnan(counted).any() else _overall(groups, limits, counted)
    return Allocation(
        points=points,
        shares=dict(zip(groups.names, groups.shares.tolist(), strict=True)),
        gain=float(rules.gain.sum()),
        rate=rate,
        disparity=disparity,
        observed_rate=observed[0],
        observed_disparity=observed[1],
        shortfall=rounding.shortfall(rules),
        prices=models.prices(relaxed),
        budget=limits.budget,
        parity=limits.parity,
        tolerance=limits.tolerance,
        notes=rounding.notes(rules),
        _model=partial(_relax, candidates, limits, 1),
    )


@dataclass(frozen=True)
class _Allocated(Bayes):
    """A group's own expected gain, named after the limits under which its point was chosen."""

    limits: str = ""

    name = "allocation"

    def __str__(self) -> str:
        return f"an allocation under {self.limits}, where {self.gains}"


def _relax(candidates: Candidates, limits: Limits, unit: float) -> models.AllocationModel:
    """The solved linear program."""
    model = models.declare(candidates, limits, unit)
    try:
        solve(model.problem)
    except InfeasibleError:
        raise InfeasibleError(f"no rules keep {limits}; loosen one of the limits") from None
    return model


def _overall(groups: Groups, limits: Limits, rates: Floats) -> tuple[float, float | None]:
    """The share of all cases called positive, and the disparity. rates : shape (2, n_groups)"""
    rate = float((groups.mix("rate") * rates).sum(0) @ groups.shares)
    return rate, limits.parity and float(np.ptp((groups.mix(limits.parity) * rates).sum(0)))
