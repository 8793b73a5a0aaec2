"""The scales of tables of points, whose only known rules are their rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from roccvx.arrays import Bools, Floats, Ints, Numbers
from roccvx.data.scales import Scale
from roccvx.data.score_scales import ScoreCells, Steps
from roccvx.errors import InputError


@dataclass(frozen=True, eq=False)
class Rows(Scale):
    """The rows of a table of counts that has no thresholds."""

    @property
    def has_thresholds(self) -> bool:
        return False

    def snap(self, position: Floats) -> tuple[Floats, Floats]:
        return np.floor(position), np.ceil(position)


@dataclass(frozen=True, eq=False)
class CutoffRows(Steps):
    """The rows of a table of counts. Each step holds the scores from its cut-off up to the next.

    Attributes
    ----------
    end : float
        The oriented cut-off from which nothing is positive.
    """

    end: float

    def gap(self, position: Numbers) -> Numbers:
        return np.asarray(self.lows[np.minimum(np.asarray(position, np.int64), self.size - 1)])

    def bracket(self, threshold: float) -> tuple[int, int]:
        score, cutoffs = self.orient(np.array(float(threshold))), np.append(self.lows, self.end)
        ends = cutoffs.searchsorted(score, "right") - 1, cutoffs.searchsorted(score)
        low, high = np.clip([min(ends), ends[1]], 0, self.size).tolist()
        return low, high

    def interchangeable(self, printed: Floats, threshold: float) -> Bools:
        return np.asarray(printed == threshold)

    def scores_near(self, threshold: float) -> Floats:
        return np.zeros(0)

    def merged(self, cuts: Ints) -> ScoreCells:
        return _CutoffCells(**vars(super().merged(cuts)))


class _CutoffCells(ScoreCells):
    """The curve runs on between two cut-offs, as it does through a bin, but no rule lies there."""

    @property
    def chords(self) -> Bools:
        return np.zeros(self.size, np.bool_)

    @property
    def solid(self) -> Bools:
        return np.ones(self.size, np.bool_)


@dataclass(frozen=True, eq=False)
class Settings(Rows):
    """Points that each keep their own label and threshold, in whatever order those come.

    Attributes
    ----------
    thresholds : array of shape (cells + 1,) or None
        Oriented.
    labels : tuple of length cells + 1
        None at the corners, and for points that came without settings.
    """

    thresholds: Floats | None
    labels: tuple[Any, ...]

    listed = True

    @property
    def has_thresholds(self) -> bool:
        return self.thresholds is not None

    def setting(self, position: float) -> Any:
        return self.labels[round(position)]

    def bracket(self, threshold: float) -> tuple[int, int]:
        return 0, self.size

    def interchangeable(self, printed: Floats, threshold: float) -> Bools:
        return np.asarray(printed == threshold)

    def _threshold(self, position: Numbers) -> Numbers:
        if self.thresholds is None:
            return super()._threshold(position)
        return np.asarray(self.thresholds[np.rint(position).astype(np.int64)])

    def _locate(self, score: Numbers) -> Floats:
        """The point that has each threshold, or else the next stricter one."""
        if self.thresholds is None:
            return super()._locate(score)
        values, place, count = np.unique(self.thresholds, return_index=True, return_counts=True)
        found = np.minimum(values.searchsorted(score), values.size - 1)
        if (shared := (count[found] > 1) & np.isfinite(values[found])).any():
            raise InputError(
                f"threshold={self.orient(values[found][shared])[0]:g} belongs to several points; "
                "fit the points of one setting to ask about its thresholds"
            )
        return np.asarray(place[found], np.float64)
