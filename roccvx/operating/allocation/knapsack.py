"""Rounding to one rule a group under a budget and parity, in time linear in the groups.

Parity confines every group to one window of levels. Within a window, the budget makes a
multiple-choice knapsack problem, which is solved by branch and bound on its Lagrangian relaxation.

References
----------
Sinha and Zoltners (1979). The multiple-choice knapsack problem. Operations Research 27, 503-515.
"""

import heapq
from itertools import count

import numpy as np

from roccvx.arrays import Bools, Floats, Ints
from roccvx.operating.allocation.candidates import Candidates
from roccvx.operating.allocation.groups import Limits

SLACK = 1e-12
"""By how much rounding may break the budget or parity."""

_MOST_NODES = 64
"""The search stops here, with the best rules so far. A few groups take far fewer nodes."""


def best_rules(
    candidates: Candidates, limits: Limits, floors: Floats, price: float, negligible: float
) -> Candidates | None:
    """The best rule for each group, or None if no choice keeps the limits.

    floors : shape (n_windows,), the least level of each window that parity may use
    price : the relaxation's price of the budget, which ranks the windows
    negligible : a gain that is not worth a search
    """
    budget = np.inf if limits.budget is None else limits.budget + SLACK
    levels = candidates.levels(limits.parity or "rate")
    order = levels.argsort(axis=1, kind="stable")
    candidates, levels = candidates.take(order), np.take_along_axis(levels, order, 1)
    windows = _windows(levels, floors, limits.tolerance if limits.parity else 1)
    bounds, tiebreak = _bounds(candidates, windows, budget, price), count()
    nodes = [
        (-bound, next(tiebreak), window) for bound, window in zip(bounds, windows, strict=True)
    ]
    heapq.heapify(nodes)

    best, best_gain = None, -np.inf
    for _ in range(_MOST_NODES):
        if not nodes or -nodes[0][0] <= best_gain + negligible:
            break
        start, stop = heapq.heappop(nodes)[2]
        index = np.minimum(start[:, None] + np.arange((stop - start).max()), stop[:, None] - 1)
        if not (found := _Knapsack(candidates.take(index), budget).bracket()):
            continue
        within, over, bound = start + found[0], start + found[1], found[2]
        rules = candidates.take(within[:, None])
        if (gain := rules.gain.sum()) > best_gain:
            best, best_gain = rules, gain
        if (within != over).any():
            group = (within != over).argmax()
            below, above = np.stack([start, stop]), np.stack([start, stop])
            below[1, group] = above[0, group] = (within[group] + over[group] + 1) // 2
            for window in below, above:
                heapq.heappush(nodes, (-bound, next(tiebreak), window))
    return best


def _windows(levels: Floats, floors: Floats, width: float) -> Ints:
    """The distinct ranges of rules, (start, stop), that leave no group without one.

    The shape is (n_windows, 2, n_groups).
    """
    ends = np.stack([floors - SLACK / 2, floors + width + SLACK / 2], axis=1)
    windows = np.stack([row.searchsorted(ends) for row in levels], axis=2)
    windows = windows[(windows[:, 0] < windows[:, 1]).all(1)]
    return np.asarray(windows[np.diff(windows, axis=0, prepend=-1).any((1, 2))])


def _bounds(candidates: Candidates, windows: Ints, budget: float, price: float) -> Floats:
    """A bound on each window's gain, by weak duality; minus infinity if it breaks the budget."""
    size, width = candidates.position.shape
    ends = (windows + width * np.arange(size)).transpose(2, 0, 1).ravel()

    def most(values: Floats) -> Floats:
        """The sum over the groups of their greatest value in each window."""
        greatest = np.maximum.reduceat(np.append(values, 0), ends)[::2]
        return np.asarray(greatest.reshape(size, -1).sum(0))

    bounds = most(candidates.gain)
    if budget < np.inf:
        for spent in candidates.spending:
            bounds = np.minimum(bounds, most(candidates.gain - price * spent) + price * budget)
            bounds[-most(-spent) > budget] = -np.inf
    return bounds


class _Knapsack:
    """One choice of rule for each group. A choice is an array of indices, one a group."""

    def __init__(self, candidates: Candidates, budget: float) -> None:
        self.gain, self.spending, self.budget = candidates.gain, candidates.spending, budget
        self.rows = np.arange(len(self.gain))

    def bracket(self) -> tuple[Ints, Ints, float] | None:
        """A choice within the budget, one over it that differs in one group, and a bound.

        Both are best at the critical price. If the budget does not bind, they are the same.
        """
        within, over = self.spending.sum(0).argmin(1), self.gain.argmax(1)
        if self._fits(over):
            return over, over, self._totals(over)[0]
        if not self._fits(within):
            return None
        # The dual function is piecewise linear, so cutting its two tangents finds its minimum.
        while True:
            (gain, spent), (more_gain, more_spent) = self._totals(within), self._totals(over)
            price = (more_gain - gain) / max(more_spent - spent, SLACK)
            choice = (self.gain - price * self.spending[0]).argmax(1)
            if not spent < self._totals(choice)[1] < more_spent:
                break
            within, over = (choice, over) if self._fits(choice) else (within, choice)
        # The groups that still differ are indifferent at this price. They switch while they fit.
        steps = self.spending[:, self.rows, over] - self.spending[:, self.rows, within]
        totals = self.spending[:, self.rows, within].sum(1, keepdims=True) + steps.cumsum(1)
        last = (totals > self.budget).any(0).argmax()
        within, over = (np.where(self.rows < last + n, over, within) for n in (0, 1))
        return within, over, min(gain + price * (self.budget - spent), self._totals(over)[0])

    def _totals(self, choice: Ints) -> tuple[float, float]:
        """The gain, and the spending on the curves."""
        return self.gain[self.rows, choice].sum(), self.spending[0, self.rows, choice].sum()

    def _fits(self, choice: Ints) -> Bools:
        return np.asarray((self.spending[:, self.rows, choice].sum(1) <= self.budget).all())
