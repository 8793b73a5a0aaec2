"""How positions along a curve translate into thresholds, and back.

A position runs from 0, where every case is called positive, to the number of cells, where none
is. Whole positions lie between cells. Scales hold *oriented* scores, which are negated for
``direction="lower"``, and their methods speak the user's scores.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from roccvx.arrays import Bools, Floats, Ints, Numbers
from roccvx.data.cases import Direction
from roccvx.errors import InputError

_FEWEST_FLOATS = 1000
"""A cell that spans fewer is too narrow to interpolate in."""

_BIN_SHARE = 1e-3
"""Printing may move a threshold by this share of a bin."""


@dataclass(frozen=True, eq=False)
class Scale:
    """Cells in order, with no thresholds."""

    size: int
    direction: Direction

    latent: ClassVar[bool] = False
    """Whether a smooth curve's points inside a cell have a meaning, though no rule reaches them."""

    listed: ClassVar[bool] = False
    """Whether the rules are a list of rivals, and not steps along one score."""

    @property
    def has_thresholds(self) -> bool:
        return type(self) is not Scale

    @property
    def has_scores(self) -> bool:
        """Whether the cells span a range of scores, through which a threshold can move."""
        return False

    @property
    def solid(self) -> Bools:
        """The cells through which no threshold can move evenly."""
        return np.ones(self.size, np.bool_)

    @property
    def infinite(self) -> Bools:
        """The cells that reach to an infinite score."""
        return np.zeros(self.size, np.bool_)

    @property
    def chords(self) -> Bools:
        """Which cells are one block of tied scores."""
        return np.zeros(self.size, np.bool_)

    @property
    def indivisible(self) -> Bools:
        """Which cells have no counts inside them, and yet hold more than one case."""
        return np.ones(self.size, np.bool_)

    def along(self, position: Numbers) -> Floats:
        """The oriented score at each position or, if floats hold no scores, the position itself."""
        return position.astype(np.float64)

    def scores_at(self, position: Numbers) -> Floats:
        """The same in the user's direction, ascending."""
        along = self.along(position)
        return np.sort(self.orient(along)) if self.has_scores else along

    def even_cuts(self, count: int) -> Ints:
        """Whole positions even over the finite scores, and those that set infinite ones apart."""
        return np.zeros(0, np.int64)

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

    @property
    def has_scores(self) -> bool:
        return bool(self.line[0] / 2 < self.line[-1] / 2)

    @property
    def infinite(self) -> Bools:
        return np.asarray(np.isinf(self.edges[:-1]) | np.isinf(self.edges[1:]))

    @cached_property
    def solid(self) -> Bools:
        spacing = np.spacing(abs(self.line[1:] / 2))
        return self.chords | (self.half_widths < _FEWEST_FLOATS * spacing) | (not self.exact)

    @property
    def exact(self) -> bool:
        """Whether floats hold the scores."""
        return True

    def along(self, position: Numbers) -> Floats:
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

    def even_cuts(self, count: int) -> Ints:
        inner, first, last = evenly_among(self.edges, count)
        return np.append(inner, [first, last]).clip(0, self.size)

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


def evenly_among(scores: Floats, count: int) -> tuple[Ints, int, int]:
    """Indices that are even in the finite ones of some ascending scores; the first; the last."""
    first, last = scores.searchsorted(-np.inf, "right"), scores.searchsorted(np.inf) - 1
    share = np.linspace(0, 1, count)[1:-1]
    inner = scores.searchsorted(scores[first] * (1 - share) + scores[last] * share)
    return inner, int(first), int(last)
