"""Each class's counts on the finest of a nested family of grids whose occupied bins fit a budget.

More scores can only occupy more bins, so a part never needs a coarser grid than the whole. Hence
the bins depend on the scores alone, and not on the order in which parts were merged.
"""

import bisect
import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from roccvx.arrays import Floats, Ints
from roccvx.data.cases import Cases
from roccvx.data.sorting import both, classes, ranking, sort_both
from roccvx.data.tally import Tally
from roccvx.data.ties import Ties
from roccvx.errors import InputError
from roccvx.kernels.grid import ALWAYS, cut_levels

MOST_BINS = 2**18
"""At 32 bytes a bin. Half as many would double the gap between the AUC's bounds."""

_ROWS_AT_ONCE = 2**22
"""Enough rows that sorting outweighs merging, in 32 MB."""

_LEAST_STEP = 10_001
"""Known ties narrow the AUC's bounds to one pair in so many, or to that times a power of four.
Such coarse steps hide the few tied cases that one order of the rows forgets and another keeps."""


@dataclass(frozen=True, slots=True, eq=False)
class Bins:
    """Occupied bins in ascending order of oriented score.

    Attributes
    ----------
    lows, highs : arrays of shape (K,)
        Each bin's least and greatest score.
    counts : array of shape (2, K)
        Its negatives and positives.
    level : int
        The grid: how many of a score's last bits it ignores.
    ties : Ties
        Within bins of several scores.
    """

    lows: Floats
    highs: Floats
    counts: Ints
    level: int = 0
    ties: Ties = field(default_factory=Ties)

    def area_bounds(self) -> tuple[float, float, float]:
        """The AUC if each bin were a tie; and if every pair in doubt were wrong, or right."""
        negatives, positives = self.counts.astype(object)  # products pass 64 bits
        pairs, shared = negatives.sum() * positives.sum(), negatives * positives
        points = 2 * (negatives.cumsum() @ positives) - shared.sum()
        unknown = shared[self.lows < self.highs].sum()
        doubtful = unknown - self.ties.counts.astype(object).prod(axis=0).sum()
        step = max(pairs // _LEAST_STEP, 1)
        while step < doubtful:
            step *= 4
        unknown = min(unknown, step)
        estimate, low, high = ((points + x) / (2 * pairs) for x in (0, -unknown, unknown))
        return estimate, low, high

    def tally(self) -> Tally:
        """One step a bin, at its middle."""
        above = np.zeros((2, self.lows.size + 1), np.int64)
        np.cumsum(self.counts[:, ::-1], axis=1, out=above[:, -2::-1])
        middles = np.clip(self.lows / 2 + self.highs / 2, self.lows, self.highs)
        return Tally(middles, above, self.counts.sum(axis=0) > 1)


def binned(cases: Cases, level: int) -> Iterator[Bins]:
    """Parts that add up to the cases, on grids no finer than `level`."""
    if cases.scores.dtype.kind in "iu" and cases.scores.size:
        largest = max(int(cases.scores.min()), int(cases.scores.max()), key=abs)
        if abs(largest) > 2**53:
            raise InputError(
                f"y_score holds {largest}, and a sketch tells integers apart only up to 2**53; "
                "subtract one offset from every chunk"
            )
    for start in range(0, cases.scores.size, _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        positive, scores = cases.positive[rows], cases.scores[rows].astype(np.float64, copy=False)
        scores = -scores if cases.direction == "lower" else scores
        if cases.counts is not None:
            order, scores = ranking(scores)
            counts = (np.array([~positive, positive]) * cases.counts[rows]).take(order, axis=1)
            yield _coarsened(scores, scores, counts, level, [])
            continue
        negatives, positives = classes(positive, scores, int(np.count_nonzero(positive)))
        sort_both(negatives, positives)
        job, fewer = functools.partial(_one_class, level), min(negatives.size, positives.size)
        yield from both(job, (0, negatives), (1, positives), fewer)


def merged(parts: Sequence[Bins]) -> Bins:
    """The bins of all the parts' scores together."""
    if len(parts) == 1:
        return parts[0]
    lows = np.concatenate([part.lows for part in parts])
    order = lows.argsort(kind="stable")  # the stable sort merges runs that are already in order
    highs = np.concatenate([part.highs for part in parts]).take(order)
    counts = np.concatenate([part.counts for part in parts], axis=1).take(order, axis=1)
    level, ties = max(part.level for part in parts), [part.ties for part in parts]
    return _coarsened(lows.take(order), highs, counts, level, ties)


def _one_class(level: int, members: tuple[int, Floats]) -> Bins:
    row, scores = members
    starts, level = _starts(scores, level)
    stops = np.append(starts, scores.size)[1:]
    counts = np.zeros((2, starts.size), np.int64)
    counts[row] = stops - starts
    lows, highs = scores[starts] + 0.0, scores[stops - 1] + 0.0  # -0.0 becomes 0.0
    return Bins(lows, highs, counts, level, Ties.in_class(row, scores).hidden(lows, highs))


def _coarsened(lows: Floats, highs: Floats, counts: Ints, level: int, ties: list[Ties]) -> Bins:
    single = np.flatnonzero(lows == highs)
    known = Ties.added([Ties(lows.take(single), counts.take(single, axis=1)), *ties])
    starts, level = _starts(lows, level)
    lows, highs = lows[starts] + 0.0, np.maximum.reduceat(highs, starts) + 0.0
    counts = np.add.reduceat(counts, starts, axis=1)
    return Bins(lows, highs, counts, level, known.hidden(lows, highs))


def _starts(scores: Floats, finest: int) -> tuple[Ints, int]:
    """Where each bin starts among ascending scores, and the level of the grid that fits them."""
    if scores.size == 0:
        return np.empty(0, np.int64), finest
    cuts = np.empty(scores.size, np.uint8)
    cut_levels(scores, _landmarks(), cuts)
    level = bisect.bisect_left(
        range(ALWAYS), True, finest, key=lambda k: bool(np.count_nonzero(cuts > k) <= MOST_BINS)
    )
    # Clipped scores pile up on the least and the greatest, so those two stand alone as well.
    cuts[scores.searchsorted(scores[0], "right") % scores.size] = ALWAYS
    cuts[scores.searchsorted(scores[-1], "left")] = ALWAYS
    return np.flatnonzero(cuts > level), level


@functools.cache
def _landmarks() -> Floats:
    """The scores on which ties are usual: zero, and three-digit decimals in either precision."""
    digits, tens = np.arange(100.0, 1000.0), 10 ** np.arange(8)[:, None]
    decimals = np.concatenate([digits / tens, digits * tens[:4]], axis=None)
    sizes = np.concatenate([decimals, decimals.astype(np.float32), [0, np.inf]])
    return np.union1d(-sizes, sizes)
