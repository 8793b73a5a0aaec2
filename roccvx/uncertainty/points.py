"""Intervals for every figure of an operating point."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from roccvx import records
from roccvx.arrays import Floats
from roccvx.data.sample import Sample
from roccvx.display import Tabular, flat, stacked
from roccvx.operating.criterion import Criterion, Prior, resolve
from roccvx.operating.point import OperatingPoint, figures
from roccvx.uncertainty import bands, limits
from roccvx.uncertainty.interval import Interval
from roccvx.uncertainty.replicates import Batch, Replicates

_WORTH_A_NOTE = 0.025
"""A share of the replicates that can move an end of the usual interval."""

_DISTANT = 0.1
"""Two clusters of replicates are distant optima if this much of `u` lies all but empty between."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PointInterval(Tabular):
    """How sure each figure of the population's best point is. One that is undefined is None.

    Attributes
    ----------
    point : OperatingPoint
        The estimate.
    threshold, fpr, tpr, fnr, sensitivity, specificity, gain : Interval
    precision, npv, lr_positive, lr_negative : Interval
    corner_share : float
        The share of replicates that call everything, or nothing, positive.
    split : bool
        Whether the replicates fall around two distant optima.
    notes : tuple of str
        Those findings, in words.
    """

    point: OperatingPoint
    threshold: Interval | None
    fpr: Interval
    tpr: Interval
    fnr: Interval
    sensitivity: Interval
    specificity: Interval
    gain: Interval | None
    precision: Interval | None
    npv: Interval | None
    lr_positive: Interval | None
    lr_negative: Interval | None
    corner_share: float
    split: bool
    notes: tuple[str, ...]
    _rates: Floats = field(compare=False)
    _thresholds: Floats | None = field(compare=False)

    @property
    def thresholds(self) -> Floats | None:
        """Each replicate's threshold, infinite at a corner; None if the data has no thresholds."""
        return None if self._thresholds is None else self._thresholds.copy()

    @property
    def replicates(self) -> Floats:
        """The FPR and the TPR of each replicate's point, as two rows."""
        return self._rates.copy()

    @property
    def region(self) -> Floats:
        """The outline of the joint confidence region of FPR and TPR, as two rows."""
        return bands.region(self._rates, self.fpr.confidence_level)

    def to_dict(self) -> dict[str, Any]:
        """Convert the intervals to strict, versioned JSON data.

        Returns
        -------
        dict
            The point, and an entry for each attribute.
        """
        record = records.plain(self) | {"point": self.point.to_dict()}
        return {"format_version": records.FORMAT_VERSION, **record}

    def _columns(self) -> dict[str, Any]:
        found = ((name, value) for name, value in vars(self).items() if isinstance(value, Interval))
        return stacked({"figure": name, **flat(interval)} for name, interval in found)

    def __repr__(self) -> str:
        names = "threshold", "fpr", "tpr", "gain", "precision", "npv"
        rows = [f"  {name:<10}{getattr(self, name)}" for name in names if getattr(self, name)]
        return "\n".join([repr(self.point), *rows, *self.notes])


def point_interval(
    point: OperatingPoint,
    data: Sample,
    replicates: Replicates,
    criterion: Criterion,
    prior: Prior | None,
    level: float,
) -> PointInterval:
    """The percentiles of each figure of the replicates' best points, about the data's `point`."""
    scale = replicates.cells.scale

    def table(batch: Batch) -> Floats:
        position, best = batch.best(scale, criterion)
        blurred = replicates.scheme.blur(position)
        fpr, tpr = batch.path.rates(blurred)
        allowed = criterion.met(fpr, tpr, batch.prevalence)
        rates = batch.path.rates(position := np.where(allowed, blurred, position))
        return np.hstack([*rates, *best, position, batch.prevalence])

    fpr, tpr, *best, position, prevalence = replicates.map(table).T
    thresholds = scale.threshold(position).astype(float) if scale.has_thresholds else None

    def figures_of(rates: Floats, best: Floats, share: Any) -> dict[str, Any]:
        gain = criterion.gain(best[0], best[1], share)
        return figures(rates[0], rates[1], resolve(prior, share)) | {"gain": gain}

    drawn = figures_of(np.stack([fpr, tpr]), np.stack(best), prevalence)
    drawn["threshold"] = thresholds
    found: dict[str, Any] = {
        name: None if estimate is None else limits.percentile(estimate, values, level)
        for name, values in drawn.items()
        for estimate in [getattr(point, name)]
    }
    if (contenders := replicates.scheme.contenders(position, level)).size:
        share = float(np.median(prevalence))
        around = np.hstack([bands.shadowing(r, level) for r in replicates.rates_at(contenders)])
        met = np.broadcast_to(criterion.met(around[0], around[1], share), around.shape[1])
        allowed = around.compress(met, axis=1)
        for name, values in figures_of(allowed, allowed, share).items():
            if found[name] and (name == "gain" or replicates.cells.few_rules):
                found[name] = limits.holding(found[name], values)
    if interval := found["threshold"]:
        low, high = replicates.scheme.enclose(data, np.array([interval.low, interval.high]))
        found["threshold"] = replace(interval, low=float(low), high=float(high))

    corners = np.mean(position == 0), np.mean(position == scale.size)
    shares = {
        "call everything positive": corners[0],
        "call nothing positive": corners[1],
        "have no point that meets the criterion, and give the nearest": np.mean(
            ~criterion.met(fpr, tpr, prevalence)
        ),
    }
    notes = [f"{s:.0%} of resamples {what}." for what, s in shares.items() if s >= _WORTH_A_NOTE]
    if split := _split(fpr, tpr):
        notes.append(split)
    return PointInterval(
        point=point,
        **found,
        corner_share=float(sum(corners)),
        split=bool(split),
        notes=tuple(notes),
        _rates=np.stack([fpr, tpr]),
        _thresholds=thresholds,
    )


def _split(fpr: Floats, tpr: Floats) -> str | None:
    order = np.argsort(fpr + tpr)
    u, side, between = (fpr + tpr)[order] / 2, max(order.size // 20, 1), max(order.size // 50, 1)
    gaps = (u[between:] - u[:-between])[side - 1 : order.size - between - side + 1]
    if not gaps.size or gaps.max() < _DISTANT:
        return None
    parts = np.split(order, [gaps.argmax() + side + between // 2])
    places = (f"{p.size / order.size:.0%} near FPR {np.median(fpr[p]):.2g}" for p in parts)
    return f"Resamples split between two distant optima: {' and '.join(places)}."
