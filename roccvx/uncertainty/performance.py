"""How one fixed rule performs: its two-by-two table, and an interval for each figure.

No curve is involved. Every estimate is a ratio of the counts.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

from roccvx import records
from roccvx.data.cases import LeftOut
from roccvx.data.effective import EffectiveCounts
from roccvx.display import Tabular, flat, stacked
from roccvx.operating.point import Observed, defined_figures
from roccvx.operating.rule import Rule
from roccvx.rounding import rounded
from roccvx.uncertainty import proportions
from roccvx.uncertainty.interval import Interval

_SHOWN = "sensitivity", "specificity", "youden", "lr_positive", "lr_negative", "precision", "npv"


@dataclass(frozen=True, kw_only=True, repr=False)
class Performance(Rule, Tabular):
    """A rule's counts and the figures that follow from them, from `evaluate`.

    A figure that is 0 / 0, or needs a prior that was not given, is None.

    Attributes
    ----------
    threshold, direction, constant, setting, categories, digits, decimals, detection_limit : any
        The rule, as on an `OperatingPoint`.
    observed : Observed
        The four counts.
    sensitivity, specificity, tpr, fpr, fnr : Interval
        Clopper-Pearson intervals, on the `effective` counts.
    youden : Interval
        J, which is sensitivity + specificity - 1.
    lr_positive, lr_negative : Interval or None
        The likelihood ratios of a positive and of a negative call.
    precision, npv : Interval or None
        The predictive values at `prevalence`.
    prevalence : float or None
    effective : EffectiveCounts
        The binomial size behind each proportion's interval. Without groups or weights it is the
        proportion's own denominator.
    left_out : LeftOut
        How many rows were not used, and why.
    notes : tuple of str
        What else a reader must know, in whole sentences.

    Examples
    --------
    >>> import roccvx
    >>> roccvx.evaluate([1, 1, 0, 0], [7, 2, 7, 2], 5, counts=[52, 4, 25, 35])
    positive if score >= 5 (tp 52, fp 25, fn 4, tn 35; 95% intervals)
      sensitivity  0.929 (0.827 to 0.980)
      specificity  0.583 (0.449 to 0.709)
      youden       0.512 (0.343 to 0.648)
      lr_positive  2.23 (1.64 to 3.03)
      lr_negative  0.122 (0.046 to 0.322)
    """

    observed: Observed
    sensitivity: Interval
    specificity: Interval
    tpr: Interval
    fpr: Interval
    fnr: Interval
    youden: Interval
    lr_positive: Interval | None
    lr_negative: Interval | None
    precision: Interval | None
    npv: Interval | None
    prevalence: float | None
    effective: EffectiveCounts
    left_out: LeftOut
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        """Convert the result to strict, versioned JSON data.

        Returns
        -------
        dict
            The attributes by name. Infinities are the strings "inf" and "-inf".
        """
        return records.versioned(self)

    def _columns(self) -> dict[str, Any]:
        found = ((name, value) for name, value in vars(self).items() if isinstance(value, Interval))
        return stacked({"figure": name, **flat(interval)} for name, interval in found)

    def __repr__(self) -> str:
        counts = ", ".join(f"{k} {round(n, 1)}" for k, n in self.observed._asdict().items())
        lines = [f"{self.rule()} ({counts}; {100 * self.tpr.confidence_level:g}% intervals)"]
        for name in _SHOWN:
            if found := getattr(self, name):
                ends = found.estimate, found.low, found.high
                lines.append(
                    "  {:<13}{} ({} to {})".format(name, *rounded(ends, 3, rates="lr" not in name))
                )
        return "\n".join([*lines, *self.notes])


@dataclass(frozen=True)
class Table:
    """What the data say of one rule.

    Attributes
    ----------
    observed : Observed
    effective : EffectiveCounts
    prevalence : float
        The data's share of positives. Under weights it does not follow from `observed`.
    laxer, stricter : Observed
        The counts with, and without, a bin that the threshold splits; else `observed` again.
    """

    observed: Observed
    effective: EffectiveCounts
    prevalence: float
    laxer: Observed
    stricter: Observed

    @classmethod
    def plain(cls, observed: Observed) -> "Table":
        """The table of independent, unweighted cases."""
        tp, fp, fn, tn = observed
        effective = EffectiveCounts(fp + tn, tp + fn, tp + fp, fn + tn)
        return cls(observed, effective, (tp + fn) / sum(observed), observed, observed)

    def rates(self, level: float) -> dict[str, Any]:
        """Intervals for the figures that need no prior."""
        sizes = self.effective.negatives, self.effective.positives
        shares = zip(self.observed.rates, self.stricter.rates, self.laxer.rates, strict=True)
        fpr, tpr = (_proportion(*three, n, level) for three, n in zip(shares, sizes, strict=True))
        specificity, fnr = proportions.complement(fpr), proportions.complement(tpr)
        # The log method rests on a normal approximation, which needs a known count in each cell.
        least = min(
            min(p.estimate, 1 - p.estimate) * n for p, n in zip((fpr, tpr), sizes, strict=True)
        )
        regular = round(least, 6) >= 1 and self.laxer == self.stricter
        ratio = proportions.log_ratio if regular else proportions.mover_ratio
        return {
            "sensitivity": tpr,
            "specificity": specificity,
            "tpr": tpr,
            "fpr": fpr,
            "fnr": fnr,
            "youden": proportions.difference(tpr, fpr),
            "lr_positive": ratio(tpr, fpr),
            "lr_negative": ratio(fnr, specificity),
        }

    def predictive_values(self, level: float) -> dict[str, Any]:
        """Intervals for precision and NPV as proportions of the data's own calls."""
        (most_fpr, most_tpr), (least_fpr, least_tpr) = self.laxer.rates, self.stricter.rates
        corners = self.observed.rates, (most_fpr, least_tpr), (least_fpr, most_tpr)
        estimate, worst, best = (defined_figures(*rates, self.prevalence) for rates in corners)
        sizes = {"precision": self.effective.called_positive, "npv": self.effective.called_negative}
        return {
            name: None
            if estimate[name] is None
            else _proportion(
                estimate[name], worst[name] or 0, best[name] or estimate[name], n, level
            )
            for name, n in sizes.items()
        }


def at_prevalence(rates: dict[str, Any], prevalence: float) -> dict[str, Any]:
    """Precision and NPV at a known prevalence, by Bayes' rule on the ratios' limits."""
    odds = prevalence / (1 - prevalence)
    precision, missed = (_posterior(rates[name], odds) for name in ("lr_positive", "lr_negative"))
    return {"precision": precision, "npv": missed and proportions.complement(missed)}


def zero_count_notes(found: dict[str, Any]) -> list[str]:
    """What a table without false alarms or misses does and does not show."""
    fpr, fnr = found["fpr"], found["fnr"]
    if fpr.estimate == fnr.estimate == 0:
        return [
            "The rule separates the classes perfectly in these data, yet its true FPR may be as "
            f"high as {fpr.high:.2g} and its miss rate as high as {fnr.high:.2g}."
        ]
    if fpr.estimate == 0 and fnr.estimate < 1:
        return ["No false alarm was seen, so LR+ is infinite, and only its lower limit informs."]
    if fnr.estimate == 0 and fpr.estimate < 1:
        return ["No miss was seen, so LR- is zero, and only its upper limit informs."]
    return []


def _proportion(share: float, least: float, most: float, size: float, level: float) -> Interval:
    """The Clopper-Pearson interval of a share that is only known to lie from `least` to `most`."""
    found, low, high = (proportions.clopper_pearson(p, size, level) for p in (share, least, most))
    return replace(found, low=low.low, high=high.high)


def _posterior(ratio: Interval | None, prior_odds: float) -> Interval | None:
    """P(positive) after a call that has this likelihood ratio."""
    if ratio is None:
        return None
    odds = (prior_odds * x for x in (ratio.estimate, ratio.low, ratio.high))
    estimate, low, high = (1.0 if math.isinf(x) else x / (1 + x) for x in odds)
    error = 0.0 if estimate == 1 else prior_odds * (1 - estimate) ** 2 * ratio.standard_error
    return Interval(estimate, low, high, error, ratio.confidence_level)
