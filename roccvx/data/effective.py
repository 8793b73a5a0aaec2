"""How many independent cases the proportions of one rule are worth.

References
----------
Korn and Graubard (1998), "Confidence intervals for proportions with small expected number of
positive counts estimated from survey data", Survey Methodology 24, 193-201.
"""

from typing import NamedTuple

import numpy as np

from roccvx.arrays import Floats
from roccvx.data.sample import Sample


class EffectiveCounts(NamedTuple):
    """The effective denominators of FPR, TPR, precision and NPV."""

    negatives: float
    positives: float
    called_positive: float
    called_negative: float


# Tables of a rule have the shape (class, call), negative first on both axes.
_DENOMINATORS = np.array([[[1, 1], [0, 0]], [[0, 0], [1, 1]], [[0, 1], [0, 1]], [[1, 0], [1, 0]]])
_CORRECT = np.eye(2)


def effective_counts(sample: Sample, position: float, level: float) -> EffectiveCounts:
    """The binomial sizes to use in intervals of that level for the rule at a position.

    For plain cases they are the counts themselves. Under groups, weights or pairs, a proportion
    p gets p (1 - p) over its linearised variance, but no more than Kish's effective size, and less
    for the degrees of freedom of few or unequal units. Where p is 0 or 1, the cases of a unit are
    taken as all alike.
    """
    sizes = sample.require_cases("an interval")
    totals, called = sample.above[:, 0, 0], sample.at(np.array(position))
    table = np.column_stack([totals - called, called])
    if sample.units is None:
        return EffectiveCounts(*(_DENOMINATORS * table).sum((1, 2), dtype=np.float64).tolist())
    from scipy.special import stdtrit

    units = sample.units.merged(np.array([0, round(position), sample.scale.size]))
    squared_weights = table * (totals / sizes.kish)[:, None]

    def effective(among: Floats) -> float:
        if not (total := (among * table).sum()):
            return 0.0
        p, n_units = (among * table * _CORRECT).sum() / total, 1 / units.variance(among / total)
        kish = max(total**2 / (among * squared_weights).sum(), 1.0)
        if min(p, 1 - p) < 1e-12:
            return float(max(min(n_units, kish), 1.0))
        freedom = max(n_units - 1, 1)
        variance = units.variance(among * (_CORRECT - p) / total) * (freedom + 1) / freedom
        plain, clustered = stdtrit([max(kish - 1, freedom), freedom], (1 + level) / 2)
        size = p * (1 - p) / max(variance, p * (1 - p) / kish) * (plain / clustered) ** 2
        return max(float(size), 1.0)

    return EffectiveCounts(*map(effective, _DENOMINATORS))
