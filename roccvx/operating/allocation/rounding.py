"""From the relaxed optimum to plain thresholds that keep the limits."""

from collections.abc import Iterator

import cvxpy as cp
import numpy as np

from roccvx.arrays import Floats
from roccvx.errors import InfeasibleError, InputError
from roccvx.operating.allocation import knapsack
from roccvx.operating.allocation import model as models
from roccvx.operating.allocation.candidates import Candidates, Curves, around
from roccvx.operating.allocation.groups import NAMES, Limits

_NEGLIGIBLE = 1e-5
"""A gain under this share of the stakes."""

_MOST_VIOLATION = 1e-6
"""By how much the user's constraints may be broken."""

_INSIDE = 1e-9
"""The solver's levels are lowered by this share, lest its tolerance break the budget."""

_STEPS = np.geomspace(1e-6, 3, 64)
"""The steps of log odds from the relaxed solution at which rules are tried."""

_FLOORS = 128
"""Parity is tried at this many even levels, and at twice as many of those that rules attain."""

_APART = 1e-5
"""A relaxed solution this far from its group's nearest rule is a mixture of distinct rules."""

_HIGHS = {"mip_feasibility_tolerance": 1e-9, "mip_rel_gap": 1e-5, "mip_max_nodes": 10_000}


class Rounding:
    """The search for plain thresholds near a solved relaxation."""

    def __init__(self, curves: Curves, limits: Limits, relaxed: models.AllocationModel) -> None:
        self.curves, self.limits, self.relaxed = curves, limits, relaxed
        self.rates = models.solution(relaxed)
        self.levels = (curves.groups.mix(curves.quantity) * self.rates).sum(0) * (1 - _INSIDE)
        if limits.parity is not None:
            self.levels = np.minimum(self.levels, self.levels.min() + limits.tolerance)
        self.nearest = curves.nearest(self.levels)
        self.optimum = float(relaxed.gain.value)
        self.negligible = _NEGLIGIBLE * curves.groups.stakes

    def plain_rules(self) -> Candidates:
        """One rule for each group: the relaxed solution if that is plain, or else a search's."""
        found = [self.nearest] * self._allowed(self.nearest)
        if found and not self.shortfall(self.nearest):
            return self.nearest
        candidates, floors = self._candidates()
        price = models.prices(self.relaxed).get("budget", 0.0)
        rules = knapsack.best_rules(candidates, self.limits, floors, price, self.negligible)
        if rules is not None and not self._allowed(rules):
            rules = self._integer_program(candidates)
        found += [] if rules is None else [rules]
        if not found:
            raise InfeasibleError(
                f"no plain thresholds were found that keep {self.limits}, though drawing lots "
                "between thresholds would; loosen one of the limits"
            )
        return max(found, key=lambda rules: rules.gain.sum())

    def shortfall(self, rules: Candidates) -> float:
        """How far some rules' gain falls short of the relaxed optimum, unless negligibly."""
        lost = self.optimum - float(rules.gain.sum())
        return lost if lost > self.negligible else 0.0

    def notes(self, rules: Candidates) -> tuple[str, ...]:
        """The shortfall and its causes, in words."""
        if not (lost := self.shortfall(rules)):
            return ()
        gap = f"These thresholds gain {lost:.3g} a case less than the relaxed optimum."
        return gap, *self._causes(rules)

    def _causes(self, rules: Candidates) -> Iterator[str]:
        names, limits, nearest = self.curves.groups.names, self.limits, self.nearest
        distance = abs(nearest.rates[..., 0] - self.rates).max(0)
        if mixing := [names[index] for index in np.flatnonzero(distance > _APART)]:
            who = ", ".join(map(repr, mixing)) if len(mixing) <= 3 else f"{len(mixing)} groups"
            yield (
                f"That optimum draws lots between thresholds for {who}, where scores are tied, "
                "or the curve is stepped or not concave."
            )
        if limits.parity is not None:
            needed = np.ceil(np.ptp(nearest.levels(limits.parity)) * 1000 - _MOST_VIOLATION) / 1000
            if needed > limits.tolerance:
                if np.isin(rules.rates.sum(0), (0, 2)).all():
                    yield "Ties leave no better way to keep parity than to call all cases alike."
                yield f"A tolerance of {needed:g} would admit the thresholds next to it."
        fitted, counted = nearest.spending.sum((1, 2))
        if limits.budget is not None and fitted <= limits.budget < counted:
            yield "That optimum would exceed the budget in the data's own counts."

    def _allowed(self, rules: Candidates) -> bool:
        limits = self.limits
        excess = 0.0 if limits.budget is None else rules.spending.sum((1, 2)).max() - limits.budget
        if limits.parity is not None:
            excess = max(excess, np.ptp(rules.levels(limits.parity)) - limits.tolerance)
        violation = models.user_violation(self.relaxed, rules.rates[..., 0])
        return bool(excess <= knapsack.SLACK and violation <= _MOST_VIOLATION)

    def _candidates(self) -> tuple[Candidates, Floats]:
        """The rules to choose among, and the least level of each window that parity may use."""
        curves, limits = self.curves, self.limits
        positions = [curves.reach(around(self.levels, _STEPS))]
        if limits.constraints is not None:  # they may fix any quantity, or equate it across groups
            for quantity in sorted(NAMES.keys() - {curves.quantity}):
                levels = (curves.groups.mix(quantity) * self.rates).sum(0)
                positions.append(curves.reach(around(levels, _STEPS[::2]), quantity))
        if limits.parity is None:
            return curves.candidates(*positions), np.zeros(1)
        attained = curves.candidates(*positions).levels(limits.parity)
        common = np.quantile(attained, np.linspace(0, 1, 2 * _FLOORS), method="lower")
        even, near = np.linspace(0, 1, _FLOORS), around(self.levels.min(), _STEPS)
        floors = np.unique(np.concatenate([common, even, near]))
        ends = np.union1d(floors, floors + limits.tolerance)
        return curves.candidates(*positions, curves.reach(ends)), floors

    def _integer_program(self, candidates: Candidates) -> Candidates | None:
        """The same problem with boolean weights, which can keep the user's constraints too."""
        model = models.declare(candidates, self.limits, candidates.groups.stakes, plain=True)
        if not model.problem.is_lp():
            raise InputError(
                "constraints gave one that is not linear, which cannot be kept in rounding to "
                "plain thresholds; state it with sums, abs, max, min, norm1 or norm_inf"
            )
        model.problem.solve(solver=cp.HIGHS, **_HIGHS)
        if model.weights.value is None or not (chosen := model.weights.value > 0.5).any():
            return None
        return candidates.take(models.columns(candidates)[1][chosen, None])
