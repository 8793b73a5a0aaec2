"""The one search: a criterion proposes, the corners join in, and ties are broken."""

import math

import numpy as np

from roccvx.arrays import Floats
from roccvx.data.scales import Scale
from roccvx.operating.criterion import Criterion, Prevalence
from roccvx.operating.expected_gain import Bayes
from roccvx.operating.gains import Gains
from roccvx.paths.path import ROUNDING, Objective, Path
from roccvx.paths.smooth import Smooth

_MOST_CUTS = 60
"""Each cut about halves the range of the least favourable prior."""


def search(path: Path, scale: Scale, criterion: Criterion, prevalence: Prevalence) -> Floats:
    """The best position on each curve, of shape (batch, 1). It splits no block of tied scores."""
    return path.argmax(_objective(scale, criterion, prevalence))


def rule(
    path: Path, scale: Scale, criterion: Criterion, prevalence: Prevalence, position: Floats
) -> Floats:
    """Where the threshold for a best `position` goes: there, or at the best whole category."""
    if not scale.latent or not (position % 1).any():
        return position
    whole = np.broadcast_to(np.arange(scale.size + 1.0), (len(position), scale.size + 1))
    return path.best_of(whole, _objective(scale, criterion, prevalence))


def tangencies(
    path: Path, scale: Scale, criterion: Bayes, prevalence: Prevalence
) -> list[tuple[float, bool]]:
    """Each position where one curve's gain turns, and whether it peaks there; the best first."""
    objective = _objective(scale, criterion, prevalence)

    def value(position: Floats) -> Floats:
        return objective.value(*path.rates(position)[:, 0])

    turns, is_peak = path.extrema(*criterion.gradient(prevalence))
    below, above = scale.snap(turns)
    turns = np.where((value(above) >= value(below)) == is_peak, above, below)
    values = value(turns)
    values = np.minimum(values, objective.tied_with(values.max(initial=-1)))
    order = np.lexsort((-turns, -values))
    return list(dict(zip(turns[order].tolist(), is_peak[order].tolist(), strict=True)).items())


def least_favourable(
    path: Path, scale: Scale, gains: Gains, low: float, high: float, maximin: float
) -> float:
    """The prior, from `low` to `high`, at which one curve's Bayes gain is least.

    That gain is convex in the prior, and each Bayes point gives a line under it. So the two lines
    that bracket the minimum are cut with each other, until no point beats them where they meet.
    On a concave curve that is not needed: the slope at the `maximin` position gives the prior.
    """

    def line(prior: float) -> tuple[float, float]:
        bayes = Bayes(min(max(prior, ROUNDING), 1 - ROUNDING), gains)
        fpr, tpr = path.rates(search(path, scale, bayes, None)).ravel()
        intercept = gains.expected(fpr, tpr, 0)
        return intercept, gains.expected(fpr, tpr, 1) - intercept

    if path.has_slopes:
        (fpr, tpr), flows = (f(np.array([maximin])).ravel() for f in (path.rates, path.flows))
        negatives, positives = flows.clip(1e-300) * [gains.tn - gains.fp, gains.tp - gains.fn]
        if low < (tangent := float(negatives / (negatives + positives))) < high:
            height, slope = line(tangent)
            worst = min(gains.expected(fpr, tpr, low), gains.expected(fpr, tpr, high))
            if math.isclose(height + slope * tangent, worst, rel_tol=1e-12):  # no duality gap
                return tangent

    falling, rising, prior = line(low), line(high), low
    if falling[1] >= 0 or rising[1] <= 0:
        return low if falling[1] >= 0 else high
    for _ in range(_MOST_CUTS):
        prior = min(max((falling[0] - rising[0]) / (rising[1] - falling[1]), low), high)
        height, slope = new = line(prior)
        if slope == 0 or height + slope * prior <= falling[0] + falling[1] * prior:
            break
        if slope < 0:
            falling, low = new, prior
        else:
            rising, high = new, prior
    return float(prior)


def _objective(scale: Scale, criterion: Criterion, prevalence: Prevalence) -> Objective:
    def candidates(path: Smooth) -> Floats:
        below, above = scale.snap(criterion.proposals(path, prevalence))
        corners = np.broadcast_to([0.0, scale.size], (len(below), 2))
        return np.hstack([corners, below, above] if (above != below).any() else [corners, below])

    def value(fpr: Floats, tpr: Floats) -> Floats:
        return criterion.value(fpr, tpr, prevalence)

    return Objective(value, candidates, criterion.rounding)
