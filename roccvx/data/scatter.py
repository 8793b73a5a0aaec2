"""How measured points scatter about their trend, found without fitting a curve.

References
----------
Gasser, Sroka and Jennen-Steinmetz (1986), "Residual variance and residual pattern in nonlinear
regression", Biometrika 73, 625-633.
Fan and Gijbels (1996), "Local Polynomial Modelling and Its Applications", chapter 4.
"""

import numpy as np
from scipy.special import expit, logit

from roccvx.arrays import Floats, Ints
from roccvx.errors import InputError

_NEIGHBOURS = 5
"""A quadratic through this many points gives the residual of the middle one."""

_OVERLAP = 2.63
"""The sum of those residuals' squared autocorrelations over all lags, for evenly spaced points."""

_BANDWIDTHS = 12

_EXTREME = 0.005
"""Shares are kept this far from 0 and 1, so that they have logits."""

FEW_POINTS = 8
"""Up to this many points, noise cannot be told from the shape of the curve."""

_FEWEST_TRIALS, _MOST_TRIALS = 25, 250
"""Scatter is too wide if it passes that of binomials with a third of the stated trials, or with
the first number where none are stated. Less than that of the second does no harm."""

_PATTERN, _PATTERN_ERRORS = 0.7, 4
"""An autocorrelation shows a pattern if it passes this value, and this many standard errors."""


def smoothed(shares: Floats, axes: list[Floats]) -> Floats:
    """The smoothest local linear fit to the logits that predicts the shares as well as any.

    That is the widest bandwidth, on any axis, whose leave-one-out error is within two standard
    errors of the least. If that is the narrowest, the shares show no noise, and are returned.

    shares, axes : shape (n,), each axis ascending from 0 to 1
    """
    inside = shares.clip(_EXTREME, 1 - _EXTREME)
    logits, weights = logit(inside), inside * (1 - inside)
    bandwidths = np.geomspace(2, 0.6 / shares.size, _BANDWIDTHS)
    fits, errors = np.empty((2, _BANDWIDTHS, len(axes), shares.size))
    for row, column in np.ndindex(fits.shape[:2]):
        distances = axes[column] - axes[column][:, None]
        kernel = weights * np.exp(-np.minimum((distances / bandwidths[row]) ** 2 / 2, 20))
        first, second = ((kernel * distances**k).sum(1, keepdims=True) for k in (1, 2))
        hat = kernel * (second - first * distances)
        hat /= hat.sum(1, keepdims=True)
        fits[row, column] = hat @ logits
        left_out = logits - (logits - fits[row, column]) / np.maximum(1 - hat.diagonal(), 1e-12)
        errors[row, column] = (expit(left_out) - shares) ** 2 / weights
    losses = errors.mean(2)
    row = (losses.min(1) <= losses.min() * (1 + 2 * np.sqrt(2 / shares.size))).argmax()
    return shares if row == _BANDWIDTHS - 1 else np.asarray(expit(fits[row, losses[row].argmin()]))


def local_residuals(axis: Floats, values: Floats) -> Floats:
    """Each value less a quadratic through its neighbours, scaled to the variance of the noise.

    axis : shape (n,), ascending
    values : shape (2, n)
    """
    points = np.arange(axis.size)
    start = (points - _NEIGHBOURS // 2).clip(0, axis.size - _NEIGHBOURS)
    window = start[:, None] + np.arange(_NEIGHBOURS)
    basis = np.linalg.qr((axis[window] - axis[:, None])[..., None] ** np.arange(3)).Q
    own = basis[points, points - start]
    contrasts = (window == points[:, None]) - np.einsum("nk,njk->nj", own, basis)
    contrasts /= np.maximum(np.linalg.norm(contrasts, axis=1, keepdims=True), 1e-12)
    return np.asarray((values[:, window] * contrasts).sum(2))


def is_independent(axis: Floats, values: Floats) -> bool:
    """Whether enough points show that their errors are independent, by a variance-ratio test.

    Independent errors look as large among distant points as among neighbours. Those of thresholds
    on the same cases add up, so their variance grows in proportion to the distance. A list of every
    threshold shows itself apart from that: it is a staircase, whose steps move one rate alone.
    """
    stride = max(3, round(np.sqrt(axis.size) / 1.5))
    flat = (np.diff(values) == 0) & (values[:, 1:] % 1 > 0)
    if axis.size < stride * _NEIGHBOURS or flat.any(0).mean() > 1 / 3:
        return False
    parts = (slice(first, None, stride) for first in range(stride))
    far = sum((local_residuals(axis[part], values[:, part]) ** 2).sum() for part in parts)
    return bool(far < np.cbrt(stride) * (local_residuals(axis, values) ** 2).sum())


def variance_function(residuals: Floats, shape: Floats) -> Floats:
    """The variances ``a + b shape``, with a, b >= 0, that fit the squared residuals best.

    With ``p (1 - p)`` as the shape, that spans constant noise and binomial noise.
    """
    from scipy.optimize import nnls

    design = np.column_stack([np.ones(shape.size), shape])
    return np.asarray(design @ nnls(design, residuals**2)[0] + 1e-30)


def degrees_of_freedom(variances: Floats) -> Floats:
    """Satterthwaite's, for the scale of variances that `local_residuals` gave, on the last axis."""
    independent = variances.sum(-1, keepdims=True) ** 2 / (variances**2).sum(-1, keepdims=True)
    return np.asarray(np.maximum(independent / _OVERLAP, 1))


def autocorrelations(residuals: Floats) -> Floats:
    """Those of TPR - FPR at lags 1, 2, ... residuals : shape (2, n)"""
    size = residuals.shape[1]
    spectrum = abs(np.fft.rfft(residuals[1] - residuals[0], 2 * size)) ** 2
    covariances = np.fft.irfft(spectrum)[:size]
    return np.asarray(covariances[1:] / max(covariances[0], 1e-300))


def check_one_curve(
    rates: Floats, trials: Floats | None, place: Ints, *, by_threshold: bool
) -> None:
    """Refuse points that stray further from the nearest monotone curve than noise could take them.

    A pattern in the order of the rows, as a grid of parameters leaves, is no noise either.

    rates, trials : shape (2, n), in the user's order
    place : shape (n,), each point's rank along the curve: by its threshold, or else by `u`
    """
    if place.size <= FEW_POINTS:
        return
    from scipy.optimize import isotonic_regression

    repeats = np.bincount(place)
    means = (np.bincount(place, row) / repeats for row in rates)
    fitted = np.stack(
        [isotonic_regression(row, weights=repeats, increasing=False).x[place] for row in means]
    )
    residuals = rates - fitted
    pattern = max(_PATTERN, _PATTERN_ERRORS / np.sqrt(place.size))
    fewest = _MOST_TRIALS if autocorrelations(residuals).max() > pattern else _FEWEST_TRIALS
    allowed = fewest if trials is None else np.minimum(trials / 3, _MOST_TRIALS)
    variances = (fitted * (1 - fitted) + 0.25 / allowed) / allowed
    if not by_threshold:  # noise along the curve only moves a point to another place on it
        variances = 2 / (1 / variances).sum(0)
    if (residuals**2).sum() > variances.sum():
        raise InputError(
            f"these {place.size} points lie on no one curve: they stray from the nearest by up to "
            f"{abs(residuals).max():.2g}, which is more than noise explains. If they come from a "
            "detector with several parameters, label each with settings, and the best is chosen; "
            "if each had very few trials, pass those as n_negative and n_positive"
        )
