"""Ways to choose a threshold. Each maps two classes' scores to one threshold for each slope."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import optimize, special

import roccvx

SLOPES = np.array([0.1, 1, 4, 20])

Estimator = Callable[[np.ndarray, np.ndarray], np.ndarray]

_GRID = 512


def empirical(negatives: np.ndarray, positives: np.ndarray) -> np.ndarray:
    """The best midpoint of the observed curve, as scikit-learn, pROC and MATLAB find it."""
    scores = np.unique(np.concatenate([negatives, positives]))
    inner = (scores[:-1] + scores[1:]) / 2
    return _cheapest(
        inner, *(np.sort(c).searchsorted(inner) / c.size for c in (negatives, positives))
    )


def kernel(negatives: np.ndarray, positives: np.ndarray) -> np.ndarray:
    """Gaussian kernel densities with Silverman's bandwidth, as in cutpointr and ThresholdROC."""
    grid = _grid(negatives, positives)
    below = []
    for scores in negatives, positives:
        # Pooling the scores onto the grid first makes the cost independent of their number.
        cell = grid.searchsorted(scores)
        counts = np.bincount(cell)
        centres = np.bincount(cell, scores)[counts > 0] / counts[counts > 0]
        spread = special.ndtr((grid[:, None] - centres) / silverman(scores))
        below.append(spread @ counts[counts > 0] / scores.size)
    return _cheapest(grid, *below)


def silverman(scores: np.ndarray) -> float:
    quartiles = np.subtract(*np.quantile(scores, [0.75, 0.25])) / 1.34
    return 0.9 * (min(scores.std(ddof=1), quartiles) or scores.std(ddof=1) or 1) * scores.size**-0.2


def normal(negatives: np.ndarray, positives: np.ndarray, warp: Callable = np.asarray) -> np.ndarray:
    """A normal law for each class."""
    grid = _grid(negatives, positives)
    classes = warp(negatives), warp(positives)
    below = [special.ndtr((warp(grid) - c.mean()) / (c.std(ddof=1) + 1e-12)) for c in classes]
    return _cheapest(grid, *below)


def box_cox(negatives: np.ndarray, positives: np.ndarray) -> np.ndarray:
    """The same after the one Box-Cox transform that suits both classes best."""
    pooled = np.concatenate([negatives, positives])
    shift = 0 if pooled.min() > 0 else 0.05 * pooled.std() - pooled.min()

    def misfit(power: float) -> float:
        classes = (special.boxcox(c + shift, power) for c in (negatives, positives))
        spread = sum(c.size * np.log(c.std() + 1e-12) for c in classes)
        return spread - (power - 1) * np.log(pooled + shift).sum()

    power = optimize.minimize_scalar(misfit, bounds=(-2, 3), options={"xatol": 1e-2}).x
    return normal(negatives, positives, lambda scores: special.boxcox(scores + shift, power))


def platt(negatives: np.ndarray, positives: np.ndarray) -> np.ndarray:
    """Logistic regression on the score, with Platt's softened labels."""
    scores, sizes = np.concatenate([negatives, positives]), (negatives.size, positives.size)
    labels = np.repeat([1 / (sizes[0] + 2), (sizes[1] + 1) / (sizes[1] + 2)], sizes)
    design = np.stack([np.ones(scores.size), (scores - scores.mean()) / scores.std()])

    def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        odds = line @ design
        return (np.logaddexp(0, odds) - labels * odds).sum(), design @ (
            special.expit(odds) - labels
        )

    level, rise = optimize.minimize(loss, [0, 1], jac=True, method="L-BFGS-B").x
    wanted = np.log(SLOPES * sizes[1] / sizes[0])
    return scores.mean() + scores.std() * (wanted - level) / max(rise, 1e-9)


def bagged(negatives: np.ndarray, positives: np.ndarray) -> np.ndarray:
    """The mean of 50 bootstrapped empirical optima, a corner counting as the extreme score."""
    rng, pooled = np.random.default_rng(0), np.concatenate([negatives, positives])
    optima = [
        empirical(*(rng.choice(c, c.size) for c in (negatives, positives))) for _ in range(50)
    ]
    return np.clip(optima, pooled.min(), pooled.max()).mean(0)


def library(method: str, negatives: np.ndarray, positives: np.ndarray) -> np.ndarray:
    """One of roccvx's methods. A table that leaves the binormal unidentified goes to the hull."""
    try:
        curve = roccvx.fit_scores(negatives=negatives, positives=positives, method=method)
    except roccvx.InputError:
        if method != "binormal":
            raise
        curve = roccvx.fit_scores(negatives=negatives, positives=positives, method="hull")
    return np.array([curve.operating_point(roccvx.Bayes(1 / (1 + s))).threshold for s in SLOPES])


ESTIMATORS: dict[str, Estimator] = {
    "empirical": empirical,
    **{m: partial(library, m) for m in ("auto", "roc_spline", "density_spline", "binormal")},
    "kernel": kernel,
    "normal": normal,
    "Box-Cox normal": box_cox,
    "Platt": platt,
    "bagged empirical": bagged,
}


def _grid(negatives: np.ndarray, positives: np.ndarray) -> np.ndarray:
    """Thresholds even in the score and even in rank."""
    pooled = np.concatenate([negatives, positives])
    even = np.linspace(0, 1, _GRID // 2)
    return np.union1d(np.linspace(pooled.min(), pooled.max(), even.size), np.quantile(pooled, even))


def _cheapest(grid: np.ndarray, specificity: np.ndarray, fnr: np.ndarray) -> np.ndarray:
    """The best of a grid of thresholds and the two corners. Ties go to the highest."""
    costs = SLOPES[:, None] * (1 - np.r_[0, specificity, 1]) + np.r_[0, fnr, 1]
    return np.r_[-np.inf, grid, np.inf][-1 - costs.round(12)[:, ::-1].argmin(1)]
