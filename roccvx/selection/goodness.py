"""How well a fit reproduces the table that it was fitted to."""

from typing import NamedTuple

import numpy as np

from roccvx.data.cumulative import per_cell
from roccvx.data.sample import Sample
from roccvx.errors import InputError
from roccvx.selection.fitter import Fitter
from roccvx.selection.losses import at_edges


class GoodnessOfFit(NamedTuple):
    """G-squared, its degrees of freedom, and the chi-squared p-value if any are left.

    A blend or a penalised fit leaves a fractional number. The p-value is rough where expected
    counts are under five.

    Attributes
    ----------
    statistic, df : float
    pvalue : float or None
    """

    statistic: float
    df: float
    pvalue: float | None


def goodness_of_fit(fitter: Fitter, cells: Sample) -> GoodnessOfFit:
    """``G^2 = 2 sum(observed log(observed / expected))`` over both classes' cells."""
    from scipy.special import chdtrc, xlogy

    if cells.kind not in ("ratings", "histograms"):
        raise InputError(
            f"goodness_of_fit tests a table of counts, and this curve was fitted to {cells.kind}; "
            "use fit_ratings or fit_histograms"
        )
    cells.require_cases("goodness_of_fit")
    observed = cells.counts
    expected = per_cell(at_edges(fitter.path, cells)) * cells.effective[:, None, None]
    statistic = max(2 * float(xlogy(observed, observed / expected.clip(1e-200)).sum()), 0.0)

    # An empty cell tells nothing, and but for a density it costs its edge no parameter either.
    size, empty = cells.scale.size, int((observed.sum(0) == 0).sum())
    df = 0.0
    for part in fitter.components:
        lost = empty * (2 if part.method == "density_spline" else 1)
        df += part.weight * max(2 * (size - 1) - part.parameters - lost, 0)
    df = float(np.round(df, 9))
    return GoodnessOfFit(statistic, df, float(chdtrc(df, statistic)) if df > 0 else None)
