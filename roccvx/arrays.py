"""The array types that pass between modules."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]
Numbers: TypeAlias = NDArray[Any]
"""Real numbers in whichever dtype holds them exactly."""


def each(function: Callable[[Numbers], Numbers], values: Numbers) -> Any:
    """A function of flat arrays, applied to any shape. A scalar gives a Python number."""
    results = function(values.ravel()).reshape(values.shape)
    return results if values.ndim else results.item()
