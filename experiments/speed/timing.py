"""Inputs, a fair clock, and the row of the table that a comparison yields."""

import math
import statistics
import time
import tracemalloc
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

Call = Callable[[], object]

BATCH_SECONDS = 0.02
"""Quick calls are repeated for this long, so that the clock's own cost vanishes."""

WARM_UP_SECONDS = 0.2
"""Long enough for a loop of small calls to have loaded its compiled kernels."""

PATIENCE_SECONDS = 2.0
"""Rounds go on for about this long, within the limits below."""

FEWEST_ROUNDS, MOST_ROUNDS = 3, 9


@dataclass(frozen=True)
class Row:
    """Two costs in one unit. The target is the least that the peer's over ours should be."""

    job: str
    ours: float
    peer: str
    theirs: float
    target: float | None
    unit: str = "ms"

    def cells(self) -> list[str]:
        ratio = self.theirs / self.ours
        goal = ["", ""]
        if self.target is not None:
            goal = [f"{self.target:.3g}", "yes" if ratio >= self.target else "**no**"]
        ours, theirs = (f"{digits(cost)} {self.unit}" for cost in (self.ours, self.theirs))
        return [self.job, ours, self.peer, theirs, digits(ratio), *goal]


def digits(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def power(rows: int) -> str:
    """10000 as 1e4."""
    return f"{rows:.0e}".replace("e+0", "e")


def labelled(rows: int, prevalence: float = 0.5) -> tuple[np.ndarray, np.ndarray]:
    """Integer labels in random order, and distinct binormal scores."""
    rng = np.random.default_rng(rows)
    labels = (rng.random(rows) < prevalence).astype(np.int64)
    labels[:2] = 0, 1
    scores = rng.standard_normal(rows)
    scores += 1.2 * labels
    return labels, scores


def race(calls: Mapping[str, Call]) -> dict[str, float]:
    """Each call's median milliseconds, after a warm-up, taking turns so that drift hits all."""
    laps = [{name: _warmed(call) for name, call in calls.items()}]
    deadline = time.perf_counter() + PATIENCE_SECONDS
    while len(laps) <= (MOST_ROUNDS if time.perf_counter() < deadline else FEWEST_ROUNDS):
        repeats = {name: math.ceil(BATCH_SECONDS / last) for name, last in laps[-1].items()}
        laps.append({name: _seconds(calls[name], repeats[name]) for name in calls})
    return {name: 1e3 * statistics.median(lap[name] for lap in laps[1:]) for name in calls}


def peak_megabytes(call: Call) -> float:
    """The most that Python and NumPy hold during a call, beyond what they held before it."""
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def _warmed(call: Call) -> float:
    """The seconds of the last of the calls that warm up."""
    deadline = time.perf_counter() + WARM_UP_SECONDS
    last = _seconds(call, 1)
    while time.perf_counter() < deadline:
        last = _seconds(call, 1)
    return last


def _seconds(call: Call, repeats: int) -> float:
    start = time.perf_counter()
    for _ in range(repeats):
        call()
    return (time.perf_counter() - start) / repeats
