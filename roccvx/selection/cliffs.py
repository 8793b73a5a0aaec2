"""Whether the classes' densities are more like histograms than like smooth curves.

The likelihood ratio can step only where a density does. A few hundred labels cannot tell a
staircase from a slope, but where the scores lie often can: they fill plateaus, and end in cliffs.

References
----------
Scargle, Norris, Jackson and Chiang (2013), "Studies in astronomical time series analysis. VI.
Bayesian block representations", Astrophysical Journal 764, 167.
"""

import numpy as np
from scipy.special import gammaln

from roccvx.data import axes
from roccvx.data.sample import Sample
from roccvx.selection import log_densities, priors
from roccvx.selection.evidence import Candidates

BIN_EDGES = 4.0
"""The prior rate of the histograms' edges along `u`."""

PRIOR_LOG_ODDS = 6.0
"""In favour of histograms, whose free heights cost them much evidence even where they are true."""


def are_likely(cells: Sample) -> bool:
    """Whether two histograms on shared bins are more probable than two penalised log densities."""
    if cells.kind != "scores" or not log_densities.can_fit(cells):  # bins make cliffs of their own
        return False
    placed = priors.with_axes(cells, priors.OF_DENSITIES)
    smooth = Candidates([log_densities.LogDensities(cells, *each) for each in placed])
    log_evidence = np.logaddexp.reduce(smooth.fits.log_evidence[0] + smooth.log_priors)
    return bool(PRIOR_LOG_ODDS + _log_evidence(cells) > log_evidence)


def _log_evidence(cells: Sample) -> float:
    """That of Poisson counts, summed over all sets of bins. Each height is standard exponential.

    The last term puts it on the log densities' scale.
    """
    counts, size = cells.counts[:, 0], cells.scale.size
    widths = log_densities.cell_widths(axes.score(cells, np.arange(2 * size + 1) / 2))
    below = np.pad(np.vstack([counts, widths]).cumsum(1), [(0, 0), (1, 0)])
    within = abs(below[:, None] - below[..., None])  # the bin from edge i to edge j
    cases, expected = within[:2], cells.effective[:, None, None] * within[2]
    bins = (gammaln(cases + 1) - (cases + 1) * np.log1p(expected)).sum(0)
    log_edge = np.pad(np.log(BIN_EDGES * (cells.u[2:] - cells.u[:-2]) / 2), 1)
    up_to = np.zeros(size + 1)
    for edge in range(1, size + 1):
        up_to[edge] = log_edge[edge] + np.logaddexp.reduce(up_to[:edge] + bins[:edge, edge])
    return float(up_to[-1] + counts.sum(0) @ np.log(widths / log_densities.BACKGROUND))
