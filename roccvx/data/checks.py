"""Checks that turn single arguments into numbers and arrays, or explain why they cannot."""

import math
import numbers
import reprlib
import sys
from collections.abc import Collection
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from roccvx.arrays import Bools, Floats, Numbers
from roccvx.errors import InputError


def choice(name: str, value: object, options: Collection[str]) -> None:
    """Refuse a value that is not one of `options`."""
    if not isinstance(value, str) or value not in options:
        raise InputError(f"{name}={value!r} is unknown; use one of {', '.join(map(repr, options))}")


def finite(name: str, value: object) -> float:
    """`value` as a finite float."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not _fits(value):
        raise InputError(f"{name}={value!r} is not a finite number; pass one")
    return float(value)


def probability(name: str, value: object, *, ends: bool = False) -> float:
    """`value` as a float between 0 and 1, which may themselves occur if `ends` is set."""
    number = finite(name, value)
    if not (0 <= number <= 1 if ends else 0 < number < 1):
        between = "from 0 to 1" if ends else "strictly between 0 and 1"
        raise InputError(f"{name}={value!r} is out of range; pass a fraction {between}")
    return number


def span(name: str, value: Any) -> tuple[float, float]:
    """`value` as a range of probabilities."""
    if np.asarray(value, dtype=object).shape != (2,):
        raise InputError(f"{name}={value!r} is not a range; pass (low, high)")
    low, high = (probability(name, end, ends=True) for end in value)
    if low > high:
        raise InputError(f"{name}={value!r} runs backwards; pass (low, high)")
    return low, high


def whole(name: str, value: object, least: int, most: float = np.inf) -> int:
    """`value` as an integer within limits."""
    if isinstance(value, int | np.integer) and type(value) is not bool and least <= value <= most:
        return int(value)
    limits = f"of at least {least}" if most == np.inf else f"from {least} to {most}"
    raise InputError(f"{name}={value!r} is not allowed; pass a whole number {limits}")


def column(name: str, values: object) -> Numbers:
    """`values` as a one-dimensional array of any dtype, without a copy where possible."""
    array = _array(name, values)
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim != 1:
        raise InputError(f"{name} has shape {array.shape}; pass a single column of values")
    return array


def groups(values: object) -> Numbers:
    """`values` as one identifier a row, or two."""
    array = _array("groups", values)
    if array.shape[1:] not in ((), (1,), (2,)) or array.ndim == 0:
        raise InputError(
            f"groups has shape {array.shape}; pass one column, or shape (n, 2) for the two "
            "subjects of each pair"
        )
    return array if array.shape[1:] == (2,) else column("groups", array)


def categories(values: object) -> tuple[Any, ...] | None:
    """The categories of a pandas ordered Categorical or a Polars Enum, from the lowest.

    None for anything else, and for categories that are ascending numbers: those are scores already.
    """
    dtype: Any = getattr(values, "dtype", None)
    if not (getattr(dtype, "ordered", False) or type(dtype).__name__ == "Enum"):
        return None
    found = tuple(dtype.categories.to_list())
    numeric = all(isinstance(category, numbers.Real | Decimal) for category in found)
    return None if numeric and found == tuple(sorted(found)) else found


def scores(name: str, values: object, ordered: tuple[Any, ...] | None) -> Numbers:
    """`values` as `reals`; or, given `ordered` categories, as each value's index among those."""
    if ordered is None:
        return reals(name, values)
    array = _array(name, values)
    index = {category: rank for rank, category in enumerate(ordered)}
    present, ranks = ~absent(array), np.full(array.shape, np.nan)
    try:
        ranks[present] = [index[value] for value in array[present].tolist()]
    except KeyError as error:
        raise InputError(
            f"{name} holds {error.args[0]!r}, which is none of the ordered categories "
            f"{reprlib.repr(ordered)}; pass only those"
        ) from None
    return ranks


def absent(values: Numbers) -> Bools:
    """Which entries are None, NaN, NaT or pandas' NA."""
    if values.dtype.kind != "O":
        return np.asarray(values != values)
    try:
        return np.asarray((values != values) | np.equal(values, np.array(None)))
    except TypeError:  # pandas' NA refuses to be a boolean
        same = (v is not None and v == v for v in values.flat)
        gaps = [s is not True and s is not np.True_ for s in same]
        return np.array(gaps, dtype=bool).reshape(values.shape)


def reals(name: str, values: object) -> Numbers:
    """`values`, of any shape, in a native dtype that keeps their order; missing ones become NaN."""
    array = _array(name, values)
    if array.dtype.kind == "O":
        array = _unboxed(name, array)
    if array.dtype.kind not in "biuf":
        raise InputError(
            f"{name} holds {reprlib.repr(array.ravel()[:3].tolist())}, which are not real numbers; "
            "convert them first"
        )
    if array.dtype.kind == "b":
        return array.view(np.uint8)
    if array.dtype.kind == "f" and array.itemsize not in (4, 8):
        return _doubles(name, array)
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder())


def floats(name: str, values: ArrayLike, low: float = -np.inf, high: float = np.inf) -> Floats:
    """`values`, of any shape, as floats from `low` to `high`."""
    array = reals(name, values).astype(np.float64)
    bad = ~((array >= low) & (array <= high))
    if bad.any():
        wanted = "numbers" if low == -np.inf else f"numbers from {low:g} to {high:g}"
        raise InputError(f"{name} holds {array[bad].flat[0]}; pass {wanted}")
    return array


def amounts(name: str, values: Numbers) -> Numbers:
    """Refuse counts or weights that are negative or not finite."""
    if values.size and not (values.min() >= 0 and values.max() < np.inf):
        row = np.argmin((values >= 0) & (values < np.inf))
        raise InputError(
            f"{name} holds {values[row]} at index {row}; pass finite numbers of at least 0"
        )
    return values


def _array(name: str, values: object) -> Numbers:
    if isinstance(values, np.ma.MaskedArray):
        return np.array(values.tolist())
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{name} is ragged: {reprlib.repr(values)}; pass a flat list") from None
    if isinstance(values, np.ndarray):
        return array
    # NumPy would spell a NaN among strings as the label "nan", and round integers among floats.
    mixed = array.dtype.kind == "U" or (isinstance(values, list | tuple) and _rounds(array))
    return np.asarray(values, dtype=object) if mixed else array


def _fits(value: numbers.Real) -> bool:
    return abs(value) <= sys.float_info.max if isinstance(value, int) else math.isfinite(value)


def _rounds(array: Numbers) -> bool:
    return array.dtype == np.float64 and bool((np.isfinite(array) & (abs(array) >= 2**53)).any())


def _unboxed(name: str, boxed: Numbers) -> Numbers:
    flat = np.where(absent(boxed.ravel()), np.nan, boxed.ravel())
    for value in flat:
        if not isinstance(value, numbers.Real | Decimal | np.bool_):
            raise InputError(f"{name} holds {value!r}, which is not a number; convert it first")
    array = np.array(flat.tolist()).reshape(boxed.shape)
    if array.dtype.kind == "O" or _rounds(array):
        return _doubles(name, flat).reshape(boxed.shape)
    return array


def _doubles(name: str, values: Numbers) -> Floats:
    try:
        with np.errstate(over="ignore"):
            doubles = values.astype(np.float64)
    except OverflowError:
        raise InputError(f"{name} has an integer past 1e308; rescale it") from None
    present = ~np.isnan(doubles)
    if np.unique(doubles[present]).size < np.unique(values[present]).size:
        raise InputError(f"{name} has values that 64 bits cannot tell apart; subtract an offset")
    return doubles
