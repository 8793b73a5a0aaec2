"""Loops that Numba compiles, once there is enough work to repay the half second it takes to load.

Until then Python runs the same source, so a kernel must mean the same to both. NumPy's scalars
differ from Numba's in two ways: the sum of two booleans is a boolean, and a narrow type stays
narrow beside a Python number.

Compiled kernels are serial and release the GIL, so callers may run them in threads and after a
fork. They take arguments by position, and do not call one another.
"""

import functools
import time
from collections.abc import Callable
from contextlib import suppress
from pickle import UnpicklingError
from typing import Any, TypeVar, cast

import numpy as np

_F = TypeVar("_F", bound=Callable[..., Any])

PATIENCE_SECONDS = 0.05
"""How long Python may spend in one kernel, over all its calls, before Numba takes over."""

_SECONDS_PER_ELEMENT = 1e-6
"""About what Python takes for each element of a kernel's arguments."""

_OPTIONS = {"nogil": True, "error_model": "numpy"}
_compiled: dict[Callable[..., Any], Any] = {}


def kernel(function: _F) -> _F:
    """Run `function` in Python while that is quicker than loading Numba, and then compiled."""
    spent = 0.0

    @functools.wraps(function)
    def run(*arguments: Any) -> Any:
        nonlocal spent
        if (dispatcher := _compiled.get(function)) is None:
            expected = _SECONDS_PER_ELEMENT * sum(map(np.size, arguments))
            if not _compiled and spent + expected < PATIENCE_SECONDS:
                start = time.perf_counter()
                result = _interpret(function, arguments)
                spent += time.perf_counter() - start
                return result
            dispatcher = _compile(function, cache=True)
        try:
            return dispatcher(*arguments)
        except (OSError, EOFError, UnpicklingError):  # from the cache, before the kernel has run
            with suppress(OSError):
                dispatcher.recompile()  # empties the cache, so that the next process fills it anew
            return _compile(function, cache=False)(*arguments)

    return cast(_F, run)


def _interpret(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    with np.errstate(all="ignore"):
        result = function(*arguments)
    return result.item() if isinstance(result, np.generic) else result


def _compile(function: Callable[..., Any], *, cache: bool) -> Any:
    import numba

    dispatcher = numba.njit(**_OPTIONS)(function)
    if cache:
        with suppress(RuntimeError):  # no folder is writable
            dispatcher = numba.njit(**_OPTIONS, cache=True)(function)
    _compiled[function] = dispatcher
    return dispatcher
