"""Drawing from, and dealing out, an urn that holds so many copies of each item."""

import numpy as np

from roccvx.arrays import Floats, Numbers
from roccvx.kernels.resampling import count_above

_PICKS_PER_BINOMIAL = 20
"""Picking this many cases one by one costs as much as one binomial draw."""

_MOST_DEALT = 10**9
"""NumPy's limit for drawing without replacement."""


def from_top(masses: Numbers) -> Numbers:
    """The mass in or past each cell of the last axis, and a final zero."""
    above = np.zeros((*masses.shape[:-1], masses.shape[-1] + 1), masses.dtype)
    np.cumsum(masses[..., ::-1], axis=-1, out=above[..., -2::-1])
    return above


def per_cell(above: Numbers) -> Numbers:
    """The inverse of `from_top`."""
    return np.asarray(above[..., :-1] - above[..., 1:])


def draw(copies: Numbers, rng: np.random.Generator, above: Numbers) -> None:
    """Fill each row of `above` with a resample of the urn, counted from the top."""
    total = max(round(float(copies.sum())), 1)
    if copies.dtype.kind == "i" and total < min(_PICKS_PER_BINOMIAL * copies.size, 2**31):
        picks = rng.integers(total, size=(len(above), total), dtype=np.uint32)
        count_above(copies, picks, above)
    else:
        above[:] = from_top(rng.multinomial(total, copies / copies.sum(), len(above)))


def missed(copies: Numbers, drawn: Numbers) -> Floats:
    """How many copies of each item a resample can be expected to have left in the urn."""
    return np.asarray(copies * (1 - 1 / np.maximum(copies, 1)) ** drawn)


def deal(copies: Numbers, hands: int, rng: np.random.Generator) -> Floats:
    """Shuffle the urn into hands of equal size. A lone case is never dealt: it is needed to fit."""
    whole = np.ceil(np.round(copies, 6)).astype(np.int64)
    left, dealt = whole.copy(), np.zeros((hands, copies.size))
    total = int(whole.sum())
    if total >= _MOST_DEALT:
        dealt[:] = rng.multinomial(whole, np.full(hands, 1 / hands)).T
    elif total > 1:
        for hand in rng.permutation(hands):
            size = (total + hand) // hands
            dealt[hand] = taken = rng.multivariate_hypergeometric(left, size)
            left -= taken
    return np.asarray(dealt * (copies / np.maximum(whole, 1)))
