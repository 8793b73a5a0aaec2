"""Iteratively reweighted least squares for the user's loss, with derivatives from CVXPY.

References
----------
Holland and Welsch (1977), Robust regression using iteratively reweighted least-squares.
Communications in Statistics 6, 813-827.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import cvxpy as cp
import numpy as np

from roccvx.arrays import Bools, Floats, Ints

Loss: TypeAlias = Callable[[Any], Any]

_MOST_STEPS = 30

_TOLERANCE = 1e-2
"""An answer is exact for a loss whose derivative differs by this share of its typical size. That
is far under the sampling noise of a fold or a replicate."""


def is_smooth_sum(loss: Loss, size: int) -> bool:
    """Whether the loss sums one function of each residual, a parabola at 0, as Huber's does."""
    probe = np.random.default_rng(0).normal(size=(4, size)) * [[1e-9], [1e-7], [1e-2], [10]]
    try:
        together = weights(loss, probe)
        apart = np.vstack([weights(loss, row[None, ::-1])[:, ::-1] for row in probe])
    except (ValueError, TypeError, NotImplementedError):  # it needs its size, or has no gradient
        return False
    parabola = np.allclose(together[:2], together[0, 0], rtol=1e-3, atol=0)
    return bool(parabola and (together > 0).all() and np.allclose(together, apart))


def weights(loss: Loss, residuals: Floats) -> Floats:
    """``loss'(r) / (2 r)``: the weights under which squares have the loss's gradient."""
    nonzero = np.where(abs(residuals) < 1e-12, 1e-12, residuals)
    variable = cp.Variable(nonzero.size, value=nonzero.ravel())
    gradient = loss(variable).grad[variable]
    if gradient is None:
        raise ValueError("the residuals lie outside the loss's domain")
    return np.asarray(gradient.toarray().reshape(nonzero.shape) / nonzero / 2)


def reweighted(
    loss: Loss,
    least_squares: Callable[[Floats, Ints], tuple[Floats, Floats]],
    shape: tuple[int, int],
) -> tuple[Floats, Bools]:
    """The minimisers of the loss for each member of a batch, and which of them converged.

    least_squares : from weights (members, residuals) and those members to minimisers and residuals
    shape : (batch, residuals)
    """
    members = np.arange(shape[0])
    used = np.full(shape, weights(loss, np.zeros((1, shape[1]))))
    x, residuals = least_squares(used, members)
    for _ in range(_MOST_STEPS):
        wanted = weights(loss, residuals)
        gap, size = (np.linalg.norm(w * residuals, axis=1) for w in (wanted - used, wanted))
        members, used = members[gap > _TOLERANCE * size], wanted[gap > _TOLERANCE * size]
        if not members.size:
            break
        x[members], residuals = least_squares(used, members)
    return x, ~np.isin(np.arange(shape[0]), members)
