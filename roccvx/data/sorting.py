"""Two fast ways to put scores in order: each class on its own, or all rows with their numbers."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from roccvx.arrays import Ints, Numbers
from roccvx.kernels.sorting import pack, settle, split, trend

_In = TypeVar("_In")
_Out = TypeVar("_Out")

_THREADED_ROWS = 100_000
"""From here on, a second thread saves more than it takes to start."""

_PACKED_ROWS = 500
"""Below this, one call of ``argsort`` beats the several passes of `ranking`."""

_TOP_BIT = np.uint64(1 << 63)


def both(job: Callable[[_In], _Out], first: _In, second: _In, rows: int) -> tuple[_Out, _Out]:
    """`job` on two inputs, at the same time if the smaller one's `rows` make that worth while."""
    if rows < _THREADED_ROWS:
        return job(first), job(second)
    with ThreadPoolExecutor(1) as pool:
        pending = pool.submit(job, second)
        return job(first), pending.result()


def sort_keys(scores: Numbers, *, reverse: bool = False) -> Numbers:
    """Values in the order of the scores, or its reverse: 32- or 64-bit floats or signed ints."""
    if scores.dtype.kind == "f":
        return -scores if reverse else scores
    if scores.dtype == np.uint64:
        keys = (scores ^ _TOP_BIT).view(np.int64)
    else:
        keys = scores.astype(np.promote_types(scores.dtype, np.int32), copy=False)
    return ~keys if reverse else keys


def oriented(keys: Numbers, dtype: np.dtype, *, reverse: bool) -> Numbers:
    """The scores of `dtype` behind ascending `keys`, negated if `reverse`; floats where exact.

    It may overwrite the keys.
    """
    if dtype.kind == "f":
        scores = keys.astype(np.float64, copy=False)
        scores += 0.0  # turns -0.0 into 0.0
        return scores
    shift = 1 << 63 if dtype == np.uint64 else 0
    offset = 1 - shift if reverse else shift
    low, high = int(keys[0]) + offset, int(keys[-1]) + offset
    if low < -(2**63) or high >= 2**63:
        return np.asarray(keys.astype(object) + offset)
    # Sums wrap around, and the result is known to fit.
    exact: Numbers = keys.astype(np.int64, copy=False) + np.uint64(offset % 2**64).view(np.int64)
    return exact.astype(np.float64) if max(-low, high) <= 2**53 else exact


def classes(
    positive: Numbers, keys: Numbers, n_positive: int, out: Numbers | None = None
) -> tuple[Numbers, Numbers]:
    """The negatives' keys and the positives', in one buffer. `positive` holds 0 and 1."""
    out = np.empty(keys.size, keys.dtype) if out is None else out
    n_negative = keys.size - n_positive
    split(positive, keys, out, n_negative)
    return out[:n_negative], out[n_negative:]


def sort_both(negatives: Numbers, positives: Numbers) -> None:
    """Sort two arrays in place."""
    both(_sort, negatives, positives, min(negatives.size, positives.size))


def ranking(keys: Numbers) -> tuple[Ints, Numbers]:
    """The rows in ascending order of `keys`, and the keys in that order (perhaps themselves).

    Sorting values is several times faster than ``argsort``. So the row numbers ride in the keys'
    last bits, and the few near ties that this leaves out of order are put right afterwards.
    """
    if keys.size < _PACKED_ROWS:
        return _argsorted(keys)
    if way := trend(keys):
        order = np.arange(keys.size) if way > 0 else np.arange(keys.size - 1, -1, -1)
        return order, np.ascontiguousarray(keys[::way])
    order = keys.astype(np.float64).view(np.int64)
    mask = (1 << keys.size.bit_length()) - 1
    pack(order, mask)
    order.sort()
    order &= mask
    ranked = keys.take(order)
    return (order, ranked) if settle(ranked, order) else _argsorted(keys)


def _argsorted(keys: Numbers) -> tuple[Ints, Numbers]:
    order = keys.argsort()
    return order, keys.take(order)


def _sort(keys: Numbers) -> None:
    way = trend(keys)
    if way == 0:
        keys.sort()
    elif way < 0:
        keys[:] = keys[::-1]
