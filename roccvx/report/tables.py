"""The report's tables, as rows of text."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from roccvx.report.section import Section
from roccvx.rounding import rounded
from roccvx.uncertainty.interval import Comparison, Interval

Compared = tuple[str, str, Comparison]
"""Two detectors' names, and the test of their AUCs."""

_RATES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "fpr": "False positive rate",
    "precision": "Precision (PPV)",
    "npv": "Negative predictive value",
}
_RATIOS = {"lr_positive": "Positive likelihood ratio", "lr_negative": "Negative likelihood ratio"}


class Table(NamedTuple):
    """The first cell of each row names it."""

    caption: str
    head: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""


class Shown(NamedTuple):
    """A figure, and the ends of its interval if it has one."""

    estimate: str
    ends: str = ""

    def __str__(self) -> str:
        return f"{self.estimate} ({self.ends})" if self.ends else self.estimate


def show(figure: Interval | float, *, rate: bool = True) -> Shown:
    """With enough digits to tell the ends apart, and a `rate` from 0 and 1."""
    values = (
        [figure.estimate, figure.low, figure.high] if isinstance(figure, Interval) else [figure]
    )
    estimate, *ends = map(_typeset, rounded(values, 3, rates=rate))
    return Shown(estimate, " to ".join(ends))


def threshold(section: Section) -> Shown | None:
    """The threshold exactly as the rule has it, or as the name of a rating."""
    point, names = section.point, section.rating_names
    if point.threshold is None:
        return None
    interval = section.intervals.threshold if section.intervals else None
    if names:

        def name(index: float) -> str:
            return "no rating" if index >= len(names) else names[int(max(index, 0))]

        ends = f"{name(interval.low)} to {name(interval.high)}" if interval else ""
        return Shown(name(point.threshold), ends)
    exact = point.rule().split()[-1] if point.constant is None else str(point.threshold)
    return Shown(_typeset(exact), show(interval, rate=False).ends if interval else "")


def rule_rates(section: Section) -> list[Shown | None]:
    """The sensitivity and the specificity of the rule that is stated."""
    if not section.point.latent:
        return [_figure(section, name) for name in ("sensitivity", "specificity")]
    if section.bootstrap is None:
        fpr, tpr = section.curve.rates_at(section.point.threshold)
        return [show(tpr), show(1 - fpr)]
    fpr, tpr = section.bootstrap.rates_at(section.point.threshold, section.confidence_level)
    ends = {"estimate": 1 - fpr.estimate, "low": 1 - fpr.high, "high": 1 - fpr.low}
    return [show(tpr), show(replace(fpr, **ends))]


def of_section(section: Section) -> Iterator[Table]:
    """The point and the curve; then the data's counts and the held-out rates, if there are any."""
    yield _operating_point(section)
    yield _whole_curve(section)
    if observed := section.point.observed:
        tp, fp, fn, tn = (f"{count:,.1f}".removesuffix(".0") for count in observed)
        head = ["", "Called positive", "Called negative"]
        note = "Fractions come from weights, or from a threshold inside a bin."
        note *= any(count % 1 for count in observed)
        yield Table(
            "The rule on these data", head, [("Positives", tp, fn), ("Negatives", fp, tn)], note
        )
    if section.bootstrap:
        new = section.bootstrap.out_of_sample(section.criterion, section.confidence_level)
        rows = {
            _RATES["sensitivity"]: show(new.tpr),
            _RATES["fpr"]: show(new.fpr),
            _gain_name(section): show(new.gain, rate=False) if new.gain else None,
        }
        note = "Each resample's rule, on the cases that it left out."
        yield _with_intervals("On new cases", section, rows, note)


def overview(sections: Sequence[Section]) -> Table:
    """A row for each detector."""
    rows = []
    for section in sections:
        found = [show(section.observed_auc), threshold(section), *rule_rates(section)]
        rows.append([str(section.name), *(str(cell or "none") for cell in found)])
    head = ["", "AUC, observed", "Threshold", "Sensitivity", "Specificity"]
    uncertain = any(section.auc or section.bootstrap for section in sections)
    return Table("Detectors", head, rows, "Confidence intervals are in brackets." * uncertain)


def comparisons(compared: Sequence[Compared]) -> Table:
    """A row for each pair."""
    rows = [
        [str(first), str(second), *show(test.difference), _pvalue(test.pvalue)]
        for first, second, test in compared
    ]
    levels = {f"{100 * test.difference.confidence_level:g}%" for *_, test in compared}
    head = ["First", "Second", "First less second", f"{' or '.join(sorted(levels))} interval", "p"]
    note = "DeLong's two-sided test" + ", not adjusted for the number of tests" * (len(rows) > 1)
    return Table("Differences in AUC", head, rows, f"{note}.")


def _operating_point(section: Section) -> Table:
    point, prior = section.point, section.point.prevalence
    rows = {"Lowest positive rating" if section.rating_names else "Threshold": threshold(section)}
    rows |= {title: _figure(section, name) for name, title in _RATES.items()}
    rows |= {title: _figure(section, name, rate=False) for name, title in _RATIOS.items()}
    rows[_gain_name(section)] = _figure(section, "gain", rate=False)
    note = "Predictive values need a stated prior."
    note = note if prior is None else f"Predictive values are for a prior of {prior:.3g}."
    note += " A negative gain is a cost." * bool(point.gains and point.gain and point.gain < 0)
    return _with_intervals("Operating point", section, rows, note)


def _whole_curve(section: Section) -> Table:
    curve, boot, level = section.curve, section.bootstrap, section.confidence_level
    fitted = show(boot.auc(level) if boot else curve.auc())
    rows: dict[str, Shown | None] = {"AUC, observed": show(section.observed_auc)}
    if curve.method != "empirical":
        rows["AUC, fitted"] = fitted
    elif not section.auc:
        rows["AUC, observed"] = fitted
    rows["Equal error rate"] = show(curve.equal_error_rate())
    own = section.auc.confidence_level if section.auc else level
    note = f"The observed AUC has a {100 * own:g}% interval." * (own != level)
    return _with_intervals("Whole curve", section, rows, note)


def _figure(section: Section, name: str, *, rate: bool = True) -> Shown | None:
    estimate = getattr(section.point, name)
    interval = getattr(section.intervals, name) if section.intervals else None
    return None if estimate is None else show(interval or estimate, rate=rate)


def _gain_name(section: Section) -> str:
    if not (stakes := section.criterion.stakes()):
        return "Utility"
    return "Expected gain per case" if stakes[1][0] == stakes[1][1] else "Worst-case gain per case"


def _with_intervals(
    caption: str, section: Section, figures: dict[str, Shown | None], note: str
) -> Table:
    """The defined figures, with a column for intervals unless it would be empty."""
    rows = [[title, *shown] for title, shown in figures.items() if shown]
    width = 3 if any(row[2] for row in rows) else 2
    head = ["", "Estimate", f"{section.level} interval"]
    return Table(caption, head[:width], [row[:width] for row in rows], note)


def _pvalue(pvalue: float) -> str:
    return "< 0.0001" if pvalue < 1e-4 else f"{pvalue:.2g}" if math.isfinite(pvalue) else "none"


def _typeset(number: str) -> str:
    return number.replace("inf", "∞").replace("-", "\N{MINUS SIGN}")
