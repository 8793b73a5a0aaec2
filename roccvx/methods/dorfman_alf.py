"""Maximum likelihood for the binormal model of ordered categories, for a batch of tables.

A case falls under the criterion ``z[k]`` with probability ``Phi(z[k])`` if it is negative, and
``Phi(b z[k] - a)`` if it is positive. Throughout, `theta` has shape (batch, 2 + n_criteria) and
holds ``a, b, z[0], z[1], ...``; `counts` has shape (2, batch, n_criteria + 1).

References
----------
Dorfman and Alf (1969), Journal of Mathematical Psychology 6, 487-496.
"""

import numpy as np
from scipy.linalg import solve_banded
from scipy.special import ndtr

from roccvx.arrays import Floats
from roccvx.errors import SolverError

_MOST_STEPS = 500

_TOLERANCE = 1e-5
"""The Newton decrement that makes a step the last. What that step leaves is about its square."""

_LEAST_PROBABILITY = 1e-150
"""Its square is still a float."""


def deviates(theta: Floats) -> Floats:
    """The criteria as normal deviates of each class, in shape (2, batch, n_criteria)."""
    a, b, z = theta[:, :1], theta[:, 1:2], theta[:, 2:]
    return np.stack([z, b * z - a])


def probabilities(theta: Floats) -> Floats:
    """Each class's probability of each category, taken from the nearer tail to keep its digits."""
    x = deviates(theta)
    tails = np.diff(np.copysign(ndtr(-abs(x)), -x), prepend=0, append=0)
    holds_mean = np.diff(~np.signbit(x), prepend=False, append=True)
    return np.asarray(np.maximum(tails + holds_mean, _LEAST_PROBABILITY))


def maximise(counts: Floats, start: Floats) -> Floats:
    """Each table's maximum likelihood estimate.

    The larger or narrower class pins its own deviates. On its axis those are parameters; on the
    other's they would be a curved ridge, which Newton's method follows slowly.
    """
    if counts[0].sum() >= counts[1].sum() * start[0, 1] ** 2:
        return _newton(counts, start)
    return _exchanged(_newton(counts[::-1], _exchanged(start)))


def _exchanged(theta: Floats) -> Floats:
    """The same model, on the other class's axis."""
    a, b = theta[:, :1], theta[:, 1:2]
    return np.hstack([-a / b, 1 / b, deviates(theta)[1]])


def _newton(counts: Floats, start: Floats) -> Floats:
    """Newton's method, in which a step is halved until it raises the likelihood.

    Dorfman and Alf's method of scoring would crawl on sparse tables.
    """
    theta, active = start.copy(), np.arange(len(start))
    p = probabilities(theta)
    log_likelihood = _log_likelihood(counts, theta, p)
    for _ in range(_MOST_STEPS):
        step, decrement = newton_step(counts[:, active], theta[active], p[:, active])
        rounding = 1e-13 * abs(log_likelihood[active])
        rows, floor = active, log_likelihood[active] - rounding
        while rows.size:
            trial = theta[rows] + step
            p[:, rows] = trial_p = probabilities(trial)
            log_likelihood[rows] = _log_likelihood(counts[:, rows], trial, trial_p)
            better = (log_likelihood[rows] >= floor) | ~step.any(axis=1)
            theta[rows[better]] = trial[better]
            rows, floor, step = rows[~better], floor[~better], step[~better] / 2
        if not (active := active[decrement > _TOLERANCE + rounding]).size:
            return theta
    raise SolverError("the binormal fit did not converge, as the table is nearly degenerate")


def _log_likelihood(counts: Floats, theta: Floats, p: Floats) -> Floats:
    allowed = (theta[:, 1] > 0) & (theta[:, 3:] > theta[:, 2:-1]).all(axis=1)
    return np.where(allowed, np.einsum("cbk,cbk->b", counts, np.log(p)), -np.inf)


def newton_step(counts: Floats, theta: Floats, p: Floats) -> tuple[Floats, Floats]:
    """The step from `theta`, whose `probabilities` are `p`, and its Newton decrement.

    A criterion touches two categories, so the observed information is tridiagonal in the criteria,
    with a border for `a` and `b`. Eliminating the criteria leaves a 2 x 2 system.
    """
    b, z, x = theta[:, 1:2], theta[:, 2:], deviates(theta)
    density, ratio = np.exp(-(x**2) / 2) / np.sqrt(2 * np.pi), counts / p
    curvature = ratio / p

    # The score and the information in each class's own deviates, where the likelihood is concave.
    score = -np.diff(ratio) * density
    diagonal = density**2 * (curvature[..., :-1] + curvature[..., 1:]) + x * score
    beside = -density[..., :-1] * density[..., 1:] * curvature[..., 1:-1]

    # The chain rule. Only the positives' deviates move with a and b.
    jacobian = np.stack([-np.ones_like(z), z])  # (2, batch, n_criteria)
    moved = _tridiagonal_product(diagonal[1], beside[1], jacobian)
    score_ab, corner = _inner(jacobian, score[1:])[..., 0], _inner(jacobian, moved)
    score_z, border = score[:1] + b * score[1:], b * moved
    columns = np.concatenate([score_z, border, border[1:] - score[1:]])
    solved = _tridiagonal_solve(
        diagonal[0] + b**2 * diagonal[1], beside[0] + b**2 * beside[1], columns
    )

    # The product of b and z adds the term of the last column, and only that spoils concavity.
    # Where it does, it is left out.
    products, with_term, without = _inner(columns, solved), [1, 3], [1, 2]
    schur = corner - products[:, with_term][:, :, with_term]
    definite = (schur[:, 0, 0] * schur[:, 1, 1] > schur[:, 0, 1] ** 2)[:, None]
    schur = np.where(definite[..., None], schur, corner - products[:, without][:, :, without])
    reduced = score_ab - np.where(definite, products[:, with_term, 0], products[:, without, 0])
    step_ab = np.linalg.solve(schur + 1e-12 * np.eye(2), reduced[..., None])[..., 0]
    step_z = solved[0] - step_ab[:, :1] * solved[1]
    step_z -= step_ab[:, 1:] * np.where(definite, solved[3], solved[2])
    return np.hstack([step_ab, step_z]), products[:, 0, 0] + (reduced * step_ab).sum(axis=1)


def _inner(left: Floats, right: Floats) -> Floats:
    """Each table's inner products, from shapes (i, batch, k) and (j, batch, k) to (batch, i, j)."""
    return np.asarray(left.transpose(1, 0, 2) @ right.transpose(1, 2, 0))


def _tridiagonal_product(diagonal: Floats, beside: Floats, vectors: Floats) -> Floats:
    product = diagonal * vectors
    product[..., :-1] += beside * vectors[..., 1:]
    product[..., 1:] += beside * vectors[..., :-1]
    return product


def _tridiagonal_solve(diagonal: Floats, beside: Floats, vectors: Floats) -> Floats:
    """Solve every table's system at once, as the blocks of one long tridiagonal matrix."""
    bands = np.zeros((3, *diagonal.shape))
    bands[0, :, 1:], bands[1], bands[2, :, :-1] = beside, diagonal + 1e-12, beside
    long = vectors.reshape(len(vectors), -1).T
    return np.asarray(solve_banded((1, 1), bands.reshape(3, -1), long).T.reshape(vectors.shape))
