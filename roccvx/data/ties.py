"""The heaviest ties of a sketch, which would otherwise be lost among their neighbours in a bin."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from roccvx.arrays import Floats, Ints

MOST_TIES = 2**14
"""Lighter ties than these hold at most one pair of cases in so many."""


@dataclass(frozen=True, slots=True, eq=False)
class Ties:
    """Distinct ascending scores, and how many negatives and positives are known to have each.

    More may have it: a part forgets a score that is rare in that part.
    """

    scores: Floats = field(default_factory=lambda: np.empty(0))
    counts: Ints = field(default_factory=lambda: np.empty((2, 0), np.int64))

    @classmethod
    def in_class(cls, row: int, scores: Floats) -> "Ties":
        """From one class's ascending scores. Even probes cannot miss a long run."""
        probes = np.unique(scores[:: scores.size // MOST_TIES + 1])
        counts = np.zeros((2, probes.size), np.int64)
        counts[row] = scores.searchsorted(probes, "right") - scores.searchsorted(probes)
        return cls(probes, counts)

    @classmethod
    def added(cls, parts: Sequence["Ties"]) -> "Ties":
        """From parts that share no case, and that may repeat a score."""
        scores = np.concatenate([part.scores for part in parts])
        order = scores.argsort(kind="stable")
        scores, counts = scores.take(order), np.hstack([part.counts for part in parts])
        starts = np.flatnonzero(scores != np.append(np.nan, scores[:-1]))
        return cls(scores[starts], np.add.reduceat(counts.take(order, axis=1), starts, axis=1))

    def hidden(self, lows: Floats, highs: Floats) -> "Ties":
        """The heaviest of the ties that share one of these bins with another score."""
        kept = np.flatnonzero(self.counts.sum(axis=0) > 1)
        kept = kept[(lows < highs)[highs.searchsorted(self.scores[kept])]]
        counts = self.counts[:, kept]
        shares = (counts / counts.sum(axis=1, keepdims=True).clip(1)).sum(axis=0)
        kept = np.sort(kept[shares.argsort()[-MOST_TIES:]])
        return Ties(self.scores[kept], self.counts[:, kept])
