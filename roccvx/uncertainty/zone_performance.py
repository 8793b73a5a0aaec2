"""How one fixed grey zone performs: its three-by-two table, with count-based intervals."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from roccvx import records
from roccvx.display import Tabular, flat, stacked
from roccvx.operating.grey_zone import ZoneCounts, zone_counts, zone_rule
from roccvx.rounding import rounded
from roccvx.uncertainty.interval import Interval
from roccvx.uncertainty.performance import Performance
from roccvx.uncertainty.proportions import clopper_pearson

_FIGURES = {
    "rule_out": ("sensitivity", "lr_negative", "npv"),
    "rule_in": ("specificity", "lr_positive", "precision"),
}
"""What matters about each end of a zone."""


@dataclass(frozen=True, kw_only=True, repr=False)
class ZonePerformance(Tabular):
    """A grey zone's counts and the figures that follow from them, from `evaluate`.

    Attributes
    ----------
    rule_out, rule_in : Performance
        That of each threshold. If the zone is empty, both are that of its single rule.
    observed : ZoneCounts
        The cases `ruled_out`, `undecided` and `ruled_in`, each as `negatives` and `positives`.
    undecided : Interval
        The share of cases in the zone. At the data's own prevalence the interval is Clopper and
        Pearson's; at another, MOVER combines those of the two classes.
    prevalence : float
    notes : tuple of str

    Examples
    --------
    >>> import roccvx
    >>> curve = roccvx.fit([0, 0, 1, 0, 1, 1], [1, 2, 3, 4, 5, 6], method="empirical")
    >>> zone = curve.grey_zone(roccvx.Bayes("sample"), review_cost=0.1)
    >>> curve.evaluate(zone).undecided
    Interval(0.3333, 95% CI 0.04327 to 0.7772)
    """

    rule_out: Performance
    rule_in: Performance
    observed: ZoneCounts
    undecided: Interval
    prevalence: float
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        """Convert the result to strict, versioned JSON data.

        Returns
        -------
        dict
            The attributes by name.
        """
        return records.versioned(self)

    def _figures(self) -> dict[str, Interval]:
        return {
            f"{end}_{name}": interval
            for end, names in _FIGURES.items()
            for name in names
            if (interval := getattr(getattr(self, end), name))
        } | {"undecided": self.undecided}

    def _columns(self) -> dict[str, Any]:
        return stacked({"figure": name, **flat(value)} for name, value in self._figures().items())

    def __repr__(self) -> str:
        level = 100 * self.undecided.confidence_level
        lines = [f"{zone_rule(self.rule_out, self.rule_in, 'score')} ({level:g}% intervals)"]
        for name, (negatives, positives) in self.observed._asdict().items():
            counts = f"{round(negatives, 1)} negatives, {round(positives, 1)} positives"
            lines.append(f"  {name + ' cases':<22}{counts}")
        for name, found in self._figures().items():
            ends = rounded((found.estimate, found.low, found.high), 3, rates="lr" not in name)
            lines.append("  {:<22}{} ({} to {})".format(name, *ends))
        return "\n".join([*lines, *self.notes])


def zone_performance(
    rule_out: Performance, rule_in: Performance, own_prevalence: float
) -> ZonePerformance:
    """Join the performances of a zone's two ends on the same data."""
    table, level = zone_counts(rule_out.observed, rule_in.observed), rule_in.tpr.confidence_level
    prevalence = rule_in.prevalence or own_prevalence
    weights = np.array([1 - prevalence, prevalence])
    sizes = np.minimum(rule_out.effective[:2], rule_in.effective[:2])
    share = float(weights @ table.within)
    if prevalence == own_prevalence:
        undecided = clopper_pearson(share, float(1 / (weights**2 @ (1 / sizes))), level)
    else:
        classes = [clopper_pearson(*pair, level) for pair in zip(table.within, sizes, strict=True)]
        spans = [(c.estimate - c.low, c.high - c.estimate, c.standard_error) for c in classes]
        below, above, error = (math.hypot(*weights * span) for span in np.transpose(spans))
        undecided = replace(
            classes[0], estimate=share, low=share - below, high=share + above, standard_error=error
        )
    return ZonePerformance(
        rule_out=rule_out,
        rule_in=rule_in,
        observed=table,
        undecided=undecided,
        prevalence=prevalence,
        notes=tuple(dict.fromkeys(rule_out.notes + rule_in.notes)),
    )
