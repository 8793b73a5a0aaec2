"""Damped Newton's method, for a batch of smooth convex problems at once."""

from typing import Protocol, Self

import numpy as np

from roccvx.arrays import Bools, Floats
from roccvx.errors import SolverError

_MOST_STEPS = 200

_LONGEST = 10
"""A step is at most this, plus half the greatest coefficient. Where a vast class is fitted as
absent the loss has no curvature, and a full step would lose all precision."""


class Problems(Protocol):
    """A batch of problems, whose points have shape (n_problems, size)."""

    def objective(self, x: Floats) -> Floats:
        """Each problem's value, of shape (n_problems,)."""

    def newton_step(self, x: Floats) -> tuple[Floats, Floats]:
        """The step to the minimum of each quadratic model, and the squared Newton decrement."""

    def __getitem__(self, chosen: Bools) -> Self:
        """Some of the problems."""


def minimise(problems: Problems, start: Floats, tolerance: float) -> Floats:
    """Each problem's minimum. It takes one last step once its decrement is within `tolerance`.

    See Boyd and Vandenberghe (2004), *Convex Optimization*, section 9.5.
    """
    x, solution, active = start, np.empty(start.shape), np.arange(len(start))
    value = problems.objective(x)
    for _ in range(_MOST_STEPS):
        step, decrement = problems.newton_step(x)
        solution[active] = x + step
        if not (going := decrement > tolerance + 1e-12 * abs(value)).any():
            return solution
        problems, active = problems[going], active[going]
        x, step, before = x[going], step[going], value[going]
        step /= np.maximum(abs(step).max(1) / (_LONGEST + abs(x).max(1) / 2), 1)[:, None]
        value = problems.objective(x + step)
        while (worse := (value > before) & (abs(step).max(1) > 1e-9)).any():
            step[worse] /= 2
            value[worse] = problems[worse].objective(x[worse] + step[worse])
        x = x + step
    raise SolverError("the ratio spline did not converge; raise its smoothing")
