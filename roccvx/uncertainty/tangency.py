"""The replicates of a smooth curve's Bayes point, mended where resampling alone misleads."""

import numpy as np

from roccvx.arrays import Floats
from roccvx.data.sample import Sample
from roccvx.operating import search
from roccvx.operating.expected_gain import Bayes
from roccvx.paths.polyline import Polyline
from roccvx.paths.smooth import Smooth
from roccvx.uncertainty.choices import Choices, choose
from roccvx.uncertainty.limits import from_angles, to_angles
from roccvx.uncertainty.replicates import Batch, Replicates

_OVERSTATED = 0.6
"""Undersmoothed replicates overstate how far the rates move, the more so for the costlier error.
Each tail takes this many more of them, times that error's share of the stakes."""

_FEW_ERRORS = 0.7
"""Few errors understate their own spread, as in Student's t. So the replicates' thresholds are
drawn apart by this share, over two more than the rarer error's count."""


def draw(replicates: Replicates, criterion: Bayes, path: Smooth) -> Choices:
    """Each replicate's fit chooses a rule, and its cases say how that rule does."""
    cells = replicates.cells
    estimate = search.search(path, cells.scale, criterion, cells.prevalence).item()
    rivals = np.array([estimate, cells.scale.size, 0])

    def table(batch: Batch) -> Floats:
        # A replicate nearly always finds some bump that beats both corners, even if the population
        # has none. So it goes to a corner if that beats the estimate.
        fpr, tpr = batch.path.rates(rivals)
        best = criterion.value(fpr, tpr, batch.prevalence).argmax(1, keepdims=True)
        position, rule = np.where(best > 0, rivals[best], choose(replicates, criterion, batch))
        return np.hstack([*_counted(batch, cells, position), rule, batch.prevalence])

    *counted, rule, prevalence = replicates.map(table).T
    drawn, in_data = to_angles(np.reshape(counted, (2, 2, -1)))
    # An optimum dodges the errors that its own cases show. The estimate did so and each replicate
    # does again, so the rates get that back twice. The gain gets it once: the other half of each
    # saving only makes up for a poorer rule.
    optimism = (in_data - drawn).mean(1, keepdims=True) * (rule % cells.scale.size > 0)
    fpr, tpr = from_angles(drawn + optimism)
    stakes = np.abs(criterion.gradient(cells.prevalence))
    tails = 1 + _OVERSTATED * replicates.fitter.undersmooths * stakes
    errors = abs(path.rates(rivals[:1]).ravel() - [0, 1]) * replicates.sizes.effective
    return Choices(
        rates=from_angles(drawn + 2 * optimism),
        gain=criterion.gain(fpr, tpr, prevalence),
        rule=_stretched(rule, _FEW_ERRORS / (2 + errors.min()), cells.scale.size),
        prevalence=prevalence,
        tails=(tails[0], tails[1]),
    )


def _stretched(rule: Floats, share: float, cells: int) -> Floats:
    """Positions moved away from their median, but never into the cell at either end."""
    moved = rule + share * (rule - np.median(rule))
    return np.asarray(moved.clip(np.minimum(rule, 1), np.maximum(rule, cells - 1)))


def _counted(batch: Batch, cells: Sample, position: Floats) -> Floats:
    """The FPR and TPR at each position as counted in the replicate, and then in the data.

    Unlike fitted rates, these have no bias of smoothing. Within a cell they bend as the fit does.
    """
    below = np.floor(position)
    here, start, end = (batch.path.rates(at) for at in (position, below, np.ceil(position)))
    bend = here - start - (end - start) * (position - below)
    in_data = Polyline(cells.above).rates(position[:, 0]).mT
    return np.concatenate([batch.observed.rates(position) + bend, in_data + bend])
