"""How positions along a curve translate into thresholds, and back.

A position runs from 0, where every case is called positive, to the number of cells, where none
is. Whole positions lie between cells. Scales hold *oriented* scores, which are negated for
``direction="lower"``, and their methods speak the user's scores.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from roccvx.arrays import Bools, Floats, Ints, Numbers
from roccvx.data.cases import Direction
from roccvx.errors import InputError

_FEWEST_FLOATS = 1000
"""A cell that spans fewer is too narrow to interpolate in."""

_BIN_SHARE, _GAP_SHARE = 1e-3, 0.1
"""Printing may move a threshold by this share of a bin, or of the gap between two scores."""

_NEIGHBOURS = 100
"""The resolution of the scores is read from this many on either side of a threshold."""


@dataclass(frozen=True, eq=False)
class Scale:
    """Cells in order, with no thresholds."""

    size: int
    direction: Direction

    latent: ClassVar[bool] = False
    """Whether a smooth curve's points inside a cell have a meaning, though no rule reaches them."""

    @property
    def has_thresholds(self) -> bool:
        return type(self) is not Scale

    @property
    def chords(self) -> Bools:
        """Which cells are one block of tied scores."""
        return np.zeros(self.size, np.bool_)

    def threshold(self, position: Numbers) -> Numbers:
        """The threshold at each position; infinite at the two ends."""
        inner = self._threshold(position)
        ends = np.where(position <= 0, -np.inf, np.inf)
        return self.orient(np.where((position <= 0) | (position >= self.size), ends, inner))

    def threshold_of(self, position: float) -> Any:
        """One rule's threshold as a Python number, or None if the scale has no thresholds."""
        return self.threshold(np.array([position])).item() if self.has_thresholds else None

    def locate(self, threshold: Numbers) -> Floats:
        """The position of the rule that has each threshold."""
        if threshold.dtype.kind != "f" and (abs(threshold.astype(np.float64)) < 2**53).all():
            threshold = threshold.astype(np.float64)
        return self._locate(self.orient(threshold))

    def centre(self, score: Floats) -> Floats:
        """The position at which the curve's slope is each score's likelihood ratio."""
        return self.locate(score)

    def snap(self, position: Floats) -> tuple[Floats, Floats]:
        """The nearest positions, below and above, at which a rule can be run."""
        return position, position

    def setting(self, position: float) -> Any:
        """The label of the detector's setting at a position, if the cells have labels."""
        return None

    def bracket(self, threshold: float) -> tuple[int, int]:
        """The whole positions on either side of a rule; one and the same if it splits no cell."""
        position = self.locate(np.array([threshold])).item()
        return math.floor(position), math.ceil(position)

    def interchangeable(self, printed: Floats, threshold: float) -> Bools:
        """Which roundings of a threshold may be printed in its place."""
        moved = abs(self.locate(printed) - self.locate(np.array([threshold])))
        exact = self.bracket(threshold)
        return (moved <= _BIN_SHARE) & [self.bracket(value) == exact for value in printed.tolist()]

    def scores_near(self, threshold: float) -> Floats:
        """The finite scores of the cases around a threshold, if those are known."""
        return np.zeros(0)

    def cutoffs(self) -> Numbers:
        """For each whole position, the threshold that a table of cut-offs shows."""
        return self.threshold(np.arange(self.size + 1))

    def enclose(self, ends: Floats) -> Floats:
        """The ends of a range of thresholds, moved out as far as no case changes sides."""
        return ends

    def merged(self, cuts: Ints) -> "Scale":
        """The scale of the cells that lie between `cuts`."""
        return replace(self, size=cuts.size - 1)

    def orient(self, scores: Numbers) -> Numbers:
        """Turn the user's scores into oriented ones, or the reverse."""
        if self.direction == "higher":
            return scores
        return np.asarray(0 - (scores.astype(object) if scores.dtype.kind in "iu" else scores))

    def _threshold(self, position: Numbers) -> Numbers:
        return self._locate(position)

    def _locate(self, score: Numbers) -> Floats:
        raise InputError("these points have no thresholds; pass thresholds to fit_points")


@dataclass(frozen=True, eq=False)
class Edges(Scale):
    """Bins, within which the threshold moves evenly. The outer edges may be infinite."""

    edges: Floats

    @cached_property
    def line(self) -> Floats:
        """The edges, with infinite ones drawn in to the nearest finite one."""
        finite = self.edges[np.isfinite(self.edges)]
        return self.edges.clip(*(finite[[0, -1]] if finite.size else (0, 0)))

    @cached_property
    def half_widths(self) -> Floats:
        """Half of each cell's width, which cannot overflow."""
        return np.diff(self.line / 2)

    @property
    def paces(self) -> Floats:
        """One over each cell's width, kept finite, or zero where it has none."""
        return np.asarray((self.half_widths > 0) * 0.5 / np.maximum(self.half_widths, 1e-305))

    @cached_property
    def solid(self) -> Bools:
        """The cells through which no threshold can move evenly."""
        spacing = np.spacing(abs(self.line[1:] / 2))
        return self.chords | (self.half_widths < _FEWEST_FLOATS * spacing) | (not self.exact)

    @property
    def exact(self) -> bool:
        """Whether floats hold the scores."""
        return True

    def along(self, position: Numbers) -> Floats:
        """The oriented score at each position."""
        cell = self._cell(position)
        share = position - cell
        return np.asarray(self.line[cell] * (1 - share) + self.line[cell + 1] * share)

    def place(self, score: Numbers) -> Floats:
        """The position of each oriented score, even inside a block of ties."""
        score = score.astype(np.float64)
        cell = self._cell((self.line.searchsorted(score, "right") - 1).clip(0))
        start, half = self.line[cell], self.half_widths[cell]
        share = np.clip(score / 2 - start / 2, 0, half) / np.where(half > 0, half, 1)
        return np.asarray(cell + np.where(half > 0, share, score >= start))

    def bounded(self, score: Numbers) -> Floats:
        """The same, but no finite score enters an infinite cell."""
        inner = self.place(score).clip(*self._finite)
        return np.where(score == -np.inf, 0, np.where(score == np.inf, self.size, inner))

    def centre(self, score: Floats) -> Floats:
        position = self.bounded(self.orient(score))
        return np.where(np.isinf(score), position, np.minimum(position, self._finite[1] - 1e-12))

    def pace(self, score: Floats) -> Floats:
        """The derivative of `place`, which is zero outside the cells."""
        last = self.line.searchsorted(self.line[-1]) - 1
        cell = np.clip(self.line.searchsorted(score, "right") - 1, 0, max(last, 0))
        inside = (score >= self.line[0]) & (score <= self.line[-1])
        return np.asarray(inside * self.paces[cell])

    def snap(self, position: Floats) -> tuple[Floats, Floats]:
        solid = self.solid[self._cell(position)]
        below, above = np.floor(position), np.ceil(position)
        return np.where(solid, below, position), np.where(solid, above, position)

    def bracket(self, threshold: float) -> tuple[int, int]:
        score = self.orient(np.array(float(threshold)))
        after, before = self.edges.searchsorted(score), self.edges.searchsorted(score, "right") - 1
        low, high = np.clip([min(before, after), after], 0, self.size).tolist()
        return low, high

    def merged(self, cuts: Ints) -> "Edges":
        return replace(self, size=cuts.size - 1, edges=self.edges[cuts])

    def _cell(self, position: Numbers) -> Ints:
        return np.minimum(position.astype(np.int64), self.size - 1)

    def _threshold(self, position: Numbers) -> Numbers:
        return self.along(position)

    def _locate(self, score: Numbers) -> Floats:
        return self.bounded(score)

    @property
    def _finite(self) -> tuple[int, int]:
        """The first and the last finite edge."""
        first = int(self.edges.searchsorted(-np.inf, "right"))
        return min(first, self.size), max(int(self.edges.searchsorted(np.inf)) - 1, first, 1)


@dataclass(frozen=True, eq=False)
class Categories(Scale):
    """Ratings. The curve runs on through a category, but a rule takes or leaves it whole."""

    first: Ints

    latent = True

    def merged(self, cuts: Ints) -> "Categories":
        return replace(self, size=cuts.size - 1, first=self.first[cuts])

    def centre(self, score: Floats) -> Floats:
        category = score.clip(0, self.first[-1] - 1)
        return (self.locate(category) + self.locate(category + 1)) / 2

    def threshold_of(self, position: float) -> Any:
        threshold = super().threshold_of(position)
        return int(threshold) if math.isfinite(threshold) else threshold

    def _threshold(self, position: Numbers) -> Numbers:
        return self.first[np.rint(position).astype(np.int64)]

    def _locate(self, score: Numbers) -> Floats:
        return np.interp(np.ceil(score.astype(np.float64)), self.first, np.arange(self.size + 1))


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
