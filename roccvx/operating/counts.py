"""What the data's own counts say: of one rule, of every rule, and of how little they can show."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from roccvx import records
from roccvx.arrays import Floats, Numbers
from roccvx.data.cases import CLASSES, Direction
from roccvx.data.sample import Sample
from roccvx.display import Tabular
from roccvx.operating.criterion import Prior, resolve
from roccvx.operating.point import Observed, figures

FEW_CASES = 10
"""Weights or groups that leave a class fewer effective cases than this get a note."""


def observed_at(data: Sample, position: float) -> Observed | None:
    """The counts of the rule at a position of the data, if the class sizes are known."""
    if (found := data.counts_at(position)) is None:
        return None
    (fp, tp), (negatives, positives) = found
    counts = tp, fp, positives - tp, negatives - fp
    return Observed(*(round(n) if abs(n - round(n)) < 1e-9 else float(n) for n in counts))


def few_cases_notes(data: Sample) -> list[str]:
    """A sentence for each class that weights or groups reduce to a few effective cases."""
    if data.sizes is None:
        return []
    return [
        f"With these weights or groups, the {cases:.0f} {name} cases tell only as much as "
        f"{effective:.1f} independent ones would."
        for name, cases, effective in zip(CLASSES, data.sizes.cases, data.effective, strict=True)
        if effective < min(FEW_CASES, cases / 2)
    ]


def separation_notes(data: Sample) -> list[str]:
    """A sentence if some threshold makes no error."""
    negatives, positives = data.above[:, 0]
    if not data.counted or negatives[np.count_nonzero(positives == positives[0]) - 1]:
        return []
    return [
        "The classes are perfectly separated in these data: every threshold in the gap between "
        "them makes no error, so the counts cannot choose among those."
    ]


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Cutoffs(Tabular):
    """Every rule that the data can tell apart, with its counts, from `Curve.cutoffs`.

    The first row calls every case positive, and the last none. An undefined figure is NaN.

    Attributes
    ----------
    threshold : array or None
        The least suspicious score that is called positive; None for points without thresholds.
    direction : {"higher", "lower"}
        The side of the threshold that is called positive, the threshold included.
    tp, fp, fn, tn : array
        The counts, as in `Observed`.
    sensitivity, specificity, youden, lr_positive, lr_negative : array
    precision, npv : array
        The predictive values at `prevalence`.
    prevalence : float

    Examples
    --------
    >>> import roccvx
    >>> table = roccvx.fit([0, 0, 1, 1], [1, 3, 2, 4], method="empirical").cutoffs()
    >>> table.threshold.tolist(), table.tp.tolist()
    ([1.0, 2.0, 3.0, 4.0, inf], [2, 2, 1, 1, 0])
    """

    threshold: Numbers | None
    direction: Direction
    tp: Numbers
    fp: Numbers
    fn: Numbers
    tn: Numbers
    sensitivity: Floats
    specificity: Floats
    youden: Floats
    precision: Floats
    npv: Floats
    lr_positive: Floats
    lr_negative: Floats
    prevalence: float

    def to_dict(self) -> dict[str, Any]:
        """Convert the table to strict, versioned JSON data.

        Returns
        -------
        dict
            A list for each column, with None for NaN and "inf" for infinity.
        """
        return records.versioned(self)

    def __repr__(self) -> str:
        sizes = f"{self.fp[0]:.0f} negatives, {self.tp[0]:.0f} positives"
        return f"Cutoffs({self.tp.size} rules; {sizes})"


def cutoffs(data: Sample, prior: Prior) -> Cutoffs:
    """The table of every rule of the data."""
    cases = data.require_cases("a table of cut-offs").cases
    (fpr, tpr), called = data.rates[:, 0], data.above[:, 0]
    fp, tp = called if (called[:, 0] == cases).all() else data.rates[:, 0] * cases[:, None]
    prevalence = resolve(prior, data.prevalence)
    found = figures(fpr, tpr, prevalence)
    shown = "sensitivity", "specificity", "precision", "npv", "lr_positive", "lr_negative"
    return Cutoffs(
        threshold=data.scale.cutoffs() if data.scale.has_thresholds else None,
        direction=data.scale.direction,
        tp=tp.copy(),
        fp=fp.copy(),
        fn=tp[0] - tp,
        tn=fp[0] - fp,
        youden=tpr - fpr,
        prevalence=prevalence,
        **{name: found[name].copy() for name in shown},
    )
