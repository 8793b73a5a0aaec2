"""The scales of raw scores: the steps of their tally, and the cells that are runs of those."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from roccvx.arrays import Bools, Floats, Ints, Numbers
from roccvx.data.scales import Edges, Scale, evenly_among

_GAP_SHARE = 0.1
"""Printing may move a threshold by this share of the gap between two scores."""

_NEIGHBOURS = 100
"""The resolution of the scores is read from this many on either side of a threshold."""


@dataclass(frozen=True, eq=False)
class Steps(Scale):
    """The steps of a tally, each with its least and greatest score. Rules lie in the gaps."""

    lows: Numbers
    highs: Numbers
    tied: Bools

    @property
    def exact(self) -> bool:
        """Whether floats hold the scores."""
        return self.lows.dtype.kind == "f"

    @property
    def chords(self) -> Bools:
        return self.tied

    @property
    def indivisible(self) -> Bools:
        return self.tied

    def even_cuts(self, count: int) -> Ints:
        if not self.exact:
            return super().even_cuts(count)
        inner, first, last = evenly_among(self.lows, count)
        return np.append(inner, [first, last + 1]).clip(0, self.size)

    def along(self, position: Numbers) -> Floats:
        return self.gap(position).astype(np.float64) if self.exact else super().along(position)

    def gap(self, position: Numbers) -> Numbers:
        """Each gap's midpoint if that lies strictly inside it, else the score above the gap."""
        step = np.asarray(position, np.int64)
        below = self.highs[np.maximum(step - 1, 0)]
        above = np.where(step < self.size, self.lows[np.minimum(step, self.size - 1)], below)
        if not self.exact:
            below, above = below.astype(object), above.astype(object)
        with np.errstate(invalid="ignore"):
            middle = below / 2 + above / 2
        return np.where((below < middle) & (middle < above), middle, above)

    def count_below(self, score: Numbers) -> Ints:
        """How many steps lie under each oriented score."""
        if self.exact and score.dtype.kind == "f":
            return np.asarray(self.highs.searchsorted(score))
        key = float if self.exact else int  # Python compares integers with floats exactly
        found = [bisect_left(self.highs, value, key=key) for value in score.ravel().tolist()]
        return np.array(found, np.int64).reshape(score.shape)

    def bracket(self, threshold: float) -> tuple[int, int]:
        step = int(self.locate(np.array([threshold])).item())
        score = threshold if self.direction == "higher" else -threshold
        return step, step + (step < self.size and self.lows.item(step) < score)

    def interchangeable(self, printed: Floats, threshold: float) -> Bools:
        step = self.bracket(threshold)[0]
        below, above = self.highs.item(max(step - 1, 0)), self.highs.item(min(step, self.size - 1))
        slack = _GAP_SHARE * above - _GAP_SHARE * below if below < above else 0
        return np.asarray((self.locate(printed) == step) & (abs(printed - threshold) <= slack))

    def scores_near(self, threshold: float) -> Floats:
        step = self.bracket(threshold)[0]
        near = slice(max(step - _NEIGHBOURS, 0), step + _NEIGHBOURS)
        scores = np.concatenate([self.lows[near], self.highs[near]]).astype(np.float64)
        return np.asarray(self.orient(scores[np.isfinite(scores)]))

    def cutoffs(self) -> Numbers:
        return self.orient(np.append(self.lows if self.exact else self.lows.astype(object), np.inf))

    def enclose(self, ends: Floats) -> Floats:
        """An end stays short of a tied score, as the population then has nothing in the gap."""
        low, high = oriented = np.sort(self.orient(ends))
        below, above = self.count_below(oriented) - [1, 0]
        if below < 0 or not self.tied[below]:
            low = min(low, float(self.highs[below])) if below >= 0 else -np.inf
        if above == self.size or not self.tied[above]:
            high = max(high, float(self.lows[above])) if above < self.size else np.inf
        return np.sort(self.orient(np.array([low, high])))

    def merged(self, cuts: Ints) -> "ScoreCells":
        edges = self.gap(cuts).astype(np.float64)
        # Finite scores beside infinite ones keep a cell that ends where they do.
        inner = cuts[1:-1]
        edges[1:-1] = np.where(edges[1:-1] == np.inf, self.highs[inner - 1], edges[1:-1])
        # The score at either end stands for values on both sides of it.
        for end, gap in zip((0, -1), self.gap(np.array([1, self.size - 1])).tolist(), strict=True):
            if max(abs(edges[end]), abs(gap)) < 1e307:
                edges[end] += edges[end] - gap
        return ScoreCells(cuts.size - 1, self.direction, edges, self, cuts)

    def _threshold(self, position: Numbers) -> Numbers:
        return self.gap(position)

    def _locate(self, score: Numbers) -> Floats:
        return self.count_below(score).astype(np.float64)


@dataclass(frozen=True, eq=False)
class ScoreCells(Edges):
    """Runs of steps. A threshold moves evenly through a run, but cuts no step of several cases."""

    steps: Steps
    cuts: Ints

    @property
    def chords(self) -> Bools:
        return np.asarray((np.diff(self.cuts) == 1) & self.steps.tied[self.cuts[:-1]])

    @property
    def exact(self) -> bool:
        return self.steps.exact

    def snap(self, position: Floats) -> tuple[Floats, Floats]:
        solid = self.solid[self._cell(position)]
        step = np.minimum(self._rank(position).astype(np.int64), self.steps.size - 1)
        if self.steps.exact:
            step = np.where(solid, step, self._nearest(self.along(position)))
        inside = (position % 1 > 0) & (solid | self.steps.tied[step])
        below, above = position.copy(), position.copy()
        if inside.any():
            below[inside], above[inside] = self._at(step[inside]), self._at(step[inside] + 1)
        return below, above

    def _rank(self, position: Numbers) -> Floats:
        """In a solid cell the steps are spread evenly, as their scores cannot be."""
        return np.interp(position, np.arange(self.size + 1), self.cuts)

    def _nearest(self, score: Numbers) -> Ints:
        gap = self.steps.count_below(score)
        return np.clip(gap - (score < self.steps.gap(gap)), 0, self.steps.size - 1)

    def _at(self, gap: Ints) -> Floats:
        """The position of each gap between steps."""
        by_rank = np.interp(gap, self.cuts, np.arange(self.size + 1))
        ranked = (by_rank % 1 == 0) | self.solid[self._cell(by_rank)]
        return np.where(ranked, by_rank, self.place(self.steps.gap(gap)))

    def _threshold(self, position: Numbers) -> Numbers:
        ranked = (position % 1 == 0) | self.solid[self._cell(position)]
        return np.where(ranked, self.steps.gap(self._rank(position).round()), self.along(position))

    def _locate(self, score: Numbers) -> Floats:
        step = self._nearest(score)
        whole = self.steps.tied[step] | self.solid[self.cuts.searchsorted(step, "right") - 1]
        whole |= (score < self.line[0]) | (score > self.line[-1])
        return np.where(whole, self._at(self.steps.count_below(score)), self.bounded(score))
