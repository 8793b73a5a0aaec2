"""The one search: a criterion proposes, the corners join in, and ties are broken."""

import numpy as np

from roccvx.arrays import Floats
from roccvx.data.scales import Categories, Scale
from roccvx.operating.criterion import Criterion, Prevalence
from roccvx.operating.expected_gain import Bayes
from roccvx.operating.gains import Gains
from roccvx.paths.path import ROUNDING, Path
from roccvx.paths.polyline import Polyline
from roccvx.paths.smooth import Smooth

_CHUNK = 2**15
"""Vertices are judged so many at a time, which keeps the work in the processor's cache."""

_MOST_CUTS = 60
"""Each cut about halves the range of the least favourable prior."""


def search(path: Path, scale: Scale, criterion: Criterion, prevalence: Prevalence) -> Floats:
    """The best position on each curve at which a rule can be run, as a column."""
    if isinstance(path, Polyline):
        return _best_vertex(path, criterion, prevalence)
    assert isinstance(path, Smooth)
    proposals = criterion.proposals(path, prevalence)
    below, above = scale.snap(proposals)
    corners = np.broadcast_to([0.0, scale.size], (len(proposals), 2))
    candidates = [corners, below] + [above] * bool((above != below).any())
    return _best(path, np.hstack(candidates), criterion, prevalence)


def rule(
    path: Path, scale: Scale, criterion: Criterion, prevalence: Prevalence, position: Floats
) -> Floats:
    """Where the threshold for a best `position` goes: there, or at the best whole category."""
    if isinstance(scale, Categories) and isinstance(path, Smooth):
        whole = np.broadcast_to(np.arange(scale.size + 1.0), (len(position), scale.size + 1))
        return _best(path, whole, criterion, prevalence)
    return position


def tangencies(
    path: Path, scale: Scale, criterion: Bayes, prevalence: Prevalence
) -> list[tuple[float, bool]]:
    """Each position where one curve's gain turns, and whether it peaks there; the best first."""

    def value(position: Floats) -> Floats:
        fpr, tpr = path.rates(position)[:, 0]
        return criterion.value(fpr, tpr, prevalence)

    if isinstance(path, Smooth):
        gradient = criterion.gradient(prevalence)
        turns = path.turns(*gradient, peaks_only=False)[0]
        peak = np.isin(turns, path.turns(*gradient))
        below, above = scale.snap(turns)
        turns = np.where((value(above) >= value(below)) == peak, above, below)
    else:
        rising = np.diff(value(path.breaks)) >= -criterion.rounding
        index = np.flatnonzero(rising[1:] != rising[:-1])
        turns, peak = index + 1.0, rising[index]
    values = value(turns)
    values = np.minimum(values, _tied_from(values.max(initial=-1), criterion))
    order = np.lexsort((-turns, -values))
    return list(dict(zip(turns[order].tolist(), peak[order].tolist(), strict=True)).items())


def least_favourable(path: Path, scale: Scale, gains: Gains, low: float, high: float) -> float:
    """The prior, from `low` to `high`, at which one curve's Bayes gain is least.

    That gain is convex in the prior, and each Bayes point gives a line under it. So the two lines
    that bracket the minimum are cut with each other, until no point beats them where they meet.
    """

    def line(prior: float) -> tuple[float, float]:
        bayes = Bayes(min(max(prior, ROUNDING), 1 - ROUNDING), gains)
        fpr, tpr = path.rates(search(path, scale, bayes, None)).ravel()
        return gains.expected(fpr, tpr, 0), gains.expected(fpr, tpr, 1) - gains.expected(
            fpr, tpr, 0
        )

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


def _best(path: Path, candidates: Floats, criterion: Criterion, prevalence: Prevalence) -> Floats:
    fpr, tpr = path.rates(candidates)
    values = criterion.value(fpr, tpr, prevalence)
    tied = values >= _tied_from(values.max(1, keepdims=True), criterion)
    for key in fpr, -tpr:
        tied &= key <= np.where(tied, key, np.inf).min(1, keepdims=True)
    first = np.where(tied, candidates, np.inf).min(1, keepdims=True)
    return np.where(first == 0, 0.0, np.where(tied, candidates, 0).max(1, keepdims=True))


def _best_vertex(path: Polyline, criterion: Criterion, prevalence: Prevalence) -> Floats:
    above = path.above
    _, batch, size = above.shape
    values, width = np.empty((batch, size)), max(_CHUNK // batch, 1024)
    for start in range(0, size, width):
        fpr, tpr = above[..., start : start + width] / above[..., :1]
        values[:, start : start + width] = criterion.value(fpr, tpr, prevalence)
    if path.stops is not None:
        values[~path.stops] = -np.inf
    tied = values >= _tied_from(values.max(1, keepdims=True), criterion)
    columns = np.flatnonzero(tied.any(0))
    tied = tied[:, columns]
    for key in above[0][:, columns], -above[1][:, columns]:
        tied &= key <= np.where(tied, key, np.inf).min(1, keepdims=True)
    # Empty cells repeat a vertex. The threshold goes to the middle of them, or to the corner.
    first, last = columns[tied.argmax(1)], columns[::-1][tied[:, ::-1].argmax(1)]
    middle = np.where(last == size - 1, last, (first + last + 1) // 2)
    return np.where(first == 0, 0.0, middle)[:, None]


def _tied_from(best: Floats, criterion: Criterion) -> Floats:
    return np.asarray(best * (1 - ROUNDING * np.sign(best)) - criterion.rounding)
