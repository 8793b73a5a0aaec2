"""Keeping a target's limits in the observed counts, as well as on the fitted curve."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from roccvx.arrays import Bools, Floats, Ints, Numbers
from roccvx.data.sample import Sample

LARGE_SHARE = 0.1
"""A run of cases that holds this share of their class is too much for the fit to give up."""

_PROBES = 4096
"""A limit that falls inside a bin is found to one part in this many, twice over."""


@dataclass(frozen=True)
class CountedLimits:
    """A target, as the data's own cells see it.

    Attributes
    ----------
    met : callable
        Whether rules with these rates keep the limits.
    sought : {0, 1}
        The class of which the target wants as many called right as the limits allow.
    best : int
        The position of the best rule on the observed curve.
    extrapolated : bool
        Whether a limit is too fine for the counts to show.
    """

    data: Sample
    met: Callable[[Floats, Floats], Bools]
    sought: int
    best: int
    extrapolated: bool

    def reconcile(self, fitted: float) -> float:
        """The position nearest to the fit's at which the counts raise no objection."""
        position = fitted if self._allowed(np.array(fitted)) else self._nearest_allowed(fitted)
        position = self._past_blocks(position)
        idle = self._right_calls(np.array(position)) == 0 or position in (0, self.data.scale.size)
        return self.best if idle and self._right_calls(np.array(self.best)) > 0 else position

    def _nearest_allowed(self, fitted: float) -> float:
        """The first position that keeps the limits, on the way from the fit's to the best."""
        whole = self._towards_best(fitted)
        if not (allowed := self._allowed(whole)).any():
            return fitted
        inside = edge = float(whole[allowed.argmax()])
        if fitted % 1:  # the scale lets a threshold split a cell, so the limit may be met in one
            outside = edge + np.clip(fitted - edge, -1, 1)
            for _ in range(2):
                probes = np.linspace(inside, outside, _PROBES + 1)
                broken = int(self._allowed(probes).argmin())
                inside, outside = probes[broken - 1], probes[broken]
            scale = self.data.scale
            if scale.has_thresholds:
                inside = scale.locate(scale.threshold(np.array(inside))).item()
        return inside if self._allowed(np.array(inside)) else edge

    def _past_blocks(self, position: float) -> float:
        """The end of the last tied block or gap that the counts allow and `position` gives up.

        A gap is a run of cases of the sought class with none of the other among them.
        """
        ends, scale = self._towards_best(position), self.data.scale
        if not ends.size or (self.best < position) != self.sought:
            return position
        cell = ends if self.sought else ends - 1
        right = self._right_calls(ends)
        gained = np.diff(right, prepend=self._right_calls(np.array(position)))
        tied = scale.chords[cell] | scale.latent
        if self.extrapolated:
            # Such a limit is meant to lie beyond the counts. Only the block that it falls in, and
            # large ones, are taken whole; and the first case, if the rule would find none.
            first = gained.cumsum() == gained
            taken = (first & (tied | (right == gained))) | (tied & (gained >= LARGE_SHARE))
        else:
            taken = tied | (right - self._right_calls(self._start_of_run(ends)) >= LARGE_SHARE)
        taken &= (gained > 0) & self._allowed(ends)
        return float(ends[taken][-1]) if taken.any() else position

    def _towards_best(self, position: float) -> Ints:
        """The whole positions after one, up to the best."""
        if self.best < position:
            return np.arange(int(np.ceil(position)) - 1, self.best - 1, -1)
        return np.arange(int(position) + 1, self.best + 1)

    def _start_of_run(self, position: Ints) -> Ints:
        """The position with the same errors in the other class, and the fewest right calls."""
        other = self.data.above[1 - self.sought, 0]
        fewer = other[::-1].searchsorted(other[position], "left" if self.sought else "right")
        return np.asarray(other.size - fewer - self.sought)

    def _rates(self, position: Numbers) -> Floats:
        totals = self.data.above[:, 0, 0].reshape(2, *[1] * position.ndim)
        return np.asarray(self.data.at(position) / totals)

    def _allowed(self, position: Numbers) -> Bools:
        return self.met(*self._rates(position))

    def _right_calls(self, position: Numbers) -> Floats:
        """The share of the sought class that is called right."""
        fpr, tpr = self._rates(position)
        return np.asarray(tpr if self.sought else 1 - fpr)
