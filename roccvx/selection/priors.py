"""The priors among which the evidence chooses."""

from collections.abc import Sequence

import numpy as np

from roccvx.arrays import Floats
from roccvx.data import axes
from roccvx.data.sample import Sample
from roccvx.selection.evidence import Candidates
from roccvx.selection.families import Family, Prior

TAUT, SLACK = 0.4, 0.012
"""Two tensions. The greater levels the log ratio off where cases are sparse, as that of a real
detector often does."""

BY_SCORE = [Prior(axes.johnson, 3, SLACK), Prior(axes.score, 2, SLACK)]
"""Most scores are near Gaussian after some transform, which makes the log ratio a parabola. A
logit's log ratio is a line."""

BY_RANK = [Prior(axes.rank, 2, TAUT)]
"""For ratings, and for scores that suit no transform."""

BY_TAILS = [Prior(axes.tails, 3, SLACK)]
"""For ratings. On this axis a binormal table's log ratio is nearly a parabola."""

OF_DENSITIES = [Prior(axes.johnson, 3, SLACK, log_weight=-3), Prior(axes.score, 3, TAUT)]
"""Smoothing pulls both towards Gaussians. The first pays for an axis that was fitted to make these
very scores Gaussian."""


def of_ratios(sample: Sample) -> list[Prior]:
    """Those for a sample's log ratio."""
    return BY_RANK + (BY_SCORE if sample.scale.has_scores else BY_TAILS)


def with_axes(sample: Sample, priors: Sequence[Prior]) -> list[tuple[Prior, Floats]]:
    """Each prior, with its transform at the cells' edges and midpoints."""
    halves = np.arange(2 * sample.scale.size + 1) / 2
    found = {f: f(sample, halves) for f in {prior.transform for prior in priors}}
    return [(prior, found[prior.transform]) for prior in priors]


def ratio_splines(sample: Sample) -> Candidates:
    """The ratio splines of all the priors."""
    return Candidates([Family(sample, *each) for each in with_axes(sample, of_ratios(sample))])
