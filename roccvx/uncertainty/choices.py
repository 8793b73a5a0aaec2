"""The point that a criterion chooses in each replicate."""

from typing import NamedTuple

import numpy as np

from roccvx.arrays import Floats
from roccvx.operating import search
from roccvx.operating.criterion import Criterion
from roccvx.uncertainty.replicates import Batch, Replicates


class Choices(NamedTuple):
    """A column for each replicate.

    Attributes
    ----------
    rates : array of shape (2, replicates)
    rule : array
        The position of the threshold.
    tails : (float, float)
        For each rate, how many times the usual share of the replicates its interval leaves out.
    """

    rates: Floats
    gain: Floats | None
    rule: Floats
    prevalence: Floats
    tails: tuple[float, float] = (1, 1)


def choose(replicates: Replicates, criterion: Criterion, batch: Batch) -> tuple[Floats, Floats]:
    """The best position on each curve of a batch, and that of its threshold."""
    scale = replicates.cells.scale
    position = search.search(batch.path, scale, criterion, batch.prevalence)
    return position, search.rule(batch.path, scale, criterion, batch.prevalence, position)


def draw(replicates: Replicates, criterion: Criterion) -> Choices:
    """Each replicate's best point, as its own curve has it."""

    def table(batch: Batch) -> Floats:
        position, rule = choose(replicates, criterion, batch)
        return np.hstack([*batch.path.rates(position), rule, batch.prevalence])

    fpr, tpr, rule, prevalence = replicates.map(table).T
    return Choices(np.stack([fpr, tpr]), criterion.gain(fpr, tpr, prevalence), rule, prevalence)
