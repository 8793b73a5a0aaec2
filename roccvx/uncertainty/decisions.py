"""Intervals for a grey zone, and the band about a decision curve."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from roccvx import records
from roccvx.arrays import Floats
from roccvx.display import Tabular, flat, stacked
from roccvx.operating.criterion import Prior, resolve
from roccvx.operating.grey_zone import GreyZone
from roccvx.operating.net_benefit import DecisionCurve, treatment
from roccvx.uncertainty import limits
from roccvx.uncertainty.interval import Interval
from roccvx.uncertainty.points import PointInterval
from roccvx.uncertainty.replicates import Batch, Replicates


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class GreyZoneInterval(Tabular):
    """How sure the population's best grey zone is, from `Bootstrap.grey_zone`.

    Attributes
    ----------
    zone : GreyZone
        The estimate.
    rule_out, rule_in : PointInterval
        An interval for each figure of either end, such as ``rule_out.threshold``.
    undecided : Interval
        The share of the population that its best zone leaves undecided.
    empty_share : float
        The share of replicates whose two rules meet or cross.

    Examples
    --------
    >>> import roccvx
    >>> boot = roccvx.fit_scores(negatives=range(60), positives=range(30, 90)).bootstrap(rng=0)
    >>> found = boot.grey_zone(roccvx.Bayes(0.5), review_cost=0.1)
    >>> found.rule_out.threshold.high < found.rule_in.threshold.low
    True
    """

    zone: GreyZone
    rule_out: PointInterval
    rule_in: PointInterval
    undecided: Interval
    empty_share: float

    def to_dict(self) -> dict[str, Any]:
        """The intervals as strict, versioned JSON data.

        Returns
        -------
        dict
            The attributes. ``GreyZone.from_dict`` loads its "zone".
        """
        parts = {name: getattr(self, name).to_dict() for name in ("zone", "rule_out", "rule_in")}
        return records.versioned(self) | parts

    def _figures(self) -> dict[str, Interval]:
        figures = {
            f"{end}_{name}": getattr(getattr(self, end), name)
            for end in ("rule_out", "rule_in")
            for name in ("threshold", "fpr", "tpr")
        }
        found = {name: interval for name, interval in figures.items() if interval is not None}
        return found | {"undecided": self.undecided}

    def _columns(self) -> dict[str, Any]:
        return stacked({"figure": name, **flat(value)} for name, value in self._figures().items())

    def __repr__(self) -> str:
        rows = (f"  {name:<20}{interval}" for name, interval in self._figures().items())
        return "\n".join([repr(self.zone), *rows])


def zone_interval(
    zone: GreyZone,
    rule_out: PointInterval,
    rule_in: PointInterval,
    replicates: Replicates,
    prior: Prior | None,
) -> GreyZoneInterval:
    """Join the intervals of a zone's two ends, which come from the same replicates."""

    def share(within: Floats, prevalence: Any) -> Floats:
        """within : shape (2, ...), each class's share between the two thresholds"""
        return np.asarray(np.maximum((1 - prevalence) * within[0] + prevalence * within[1], 0))

    prevalence = resolve(prior or "sample", replicates.map(lambda batch: batch.prevalence[:, 0]))
    drawn = share(rule_out.replicates - rule_in.replicates, prevalence)
    within = np.array([zone.rule_out.fpr - zone.rule_in.fpr, zone.rule_out.tpr - zone.rule_in.tpr])
    estimate = float(share(within, zone.prevalence))
    return GreyZoneInterval(
        zone=zone,
        rule_out=rule_out,
        rule_in=rule_in,
        undecided=limits.percentile(estimate, drawn, rule_in.fpr.confidence_level),
        empty_share=float(np.mean(drawn == 0)),
    )


def with_band(
    curve: DecisionCurve, replicates: Replicates, prior: Prior, level: float
) -> DecisionCurve:
    """Add the percentiles of the replicates' best net benefit at each risk."""
    criteria, scale = [treatment(risk, prior) for risk in curve.risk], replicates.cells.scale

    def benefits(batch: Batch) -> Floats:
        """Shape (n_replicates, n_risks)."""
        best = ((criterion, batch.best(scale, criterion)[1]) for criterion in criteria)
        return np.hstack([c.gain(fpr, tpr, batch.prevalence) for c, (fpr, tpr) in best])

    drawn = zip(curve.net_benefit, replicates.map(benefits).T, strict=True)
    intervals = [limits.percentile(estimate, values, level) for estimate, values in drawn]
    low, high = np.array([(interval.low, interval.high) for interval in intervals]).T
    return replace(curve, low=low, high=high, confidence_level=level)
