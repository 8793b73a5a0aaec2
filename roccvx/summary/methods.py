"""The methods paragraph of one detector, in the past tense, for a paper."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import roccvx
from roccvx.summary.blocks import percent
from roccvx.summary.finding import ALTERNATIVES, Finding
from roccvx.summary.result import Result

if TYPE_CHECKING:
    from roccvx.curve import Curve
    from roccvx.uncertainty.performance import Performance

_INPUTS = {
    "scores": "{}",
    "histograms": "histograms of {}",
    "ratings": "ordinal ratings ({})",
    "points": "measured ROC points",
}
_CURVES = {
    "empirical": "the empirical one, with no smoothing",
    "hull": "the convex hull of the empirical one",
    "frontier": "the upper frontier of the settings' points",
    "binormal": "fitted by maximum likelihood under the binormal model",
}
_SPLINES = {
    "roc_spline": "monotone parametric splines through both corners",
    "density_spline": "nonnegative splines of the two classes' densities",
    "ratio_spline": "penalised splines of the log likelihood ratio",
    "log_densities": "penalised splines of the two classes' log densities",
}
_AREA_INTERVALS = {
    "auto": "Jeffreys' interval for a proportion, on the effective number of trials that DeLong's "
    "variance implies",
    "delong": "DeLong's, the estimate plus or minus a normal quantile times its standard error",
}


def methods(finding: Finding, result: Result) -> str:
    """The data, the fit, the criterion, and how each interval and test was made."""
    return " ".join(filter(None, _sentences(finding, result)))


def _sentences(finding: Finding, result: Result) -> Iterator[str]:
    if curve := finding.curve:
        yield from _data(finding, curve)
    yield from result.source
    if curve and finding.goal:
        yield from _fit(curve)
        yield f"The rule was chosen on this curve for {finding.goal.aim}."
    if curve and finding.decisions and (counted := finding.decisions[0].counted):
        yield from _counts(counted, curve)
    if finding.resampling:
        yield "The best threshold's figures and the bands came from resampling."
        yield from (finding.resampling, finding.decisions[0].method)
    yield from _area(finding, result.area_method)
    yield result.pair_method()
    yield result.spread_method()
    yield (
        f"The analysis used roccvx {roccvx.__version__}, which builds on Kanungo and Haralick's "
        '"Receiver operating characteristic curves and optimal Bayesian operating points".'
    )


def _data(finding: Finding, curve: "Curve") -> Iterator[str]:
    data = curve._data
    text = f"We analysed {_INPUTS[data.kind].format(finding.naming.score)}"
    if sizes := finding.sizes:
        label = "" if curve.pos_label in (None, True) else f' (labelled "{curve.pos_label}")'
        text += f" in {sizes[1]:,} positive{label} and {sizes[0]:,} negative cases"
    if data.kind in ("scores", "histograms"):
        text += f", with {curve.direction} values pointing to the positive class"
    yield f"{text}."
    reasons = "for a missing value", "as being of another class"
    for count, reason in zip(curve.left_out, reasons, strict=True):
        yield f"We left out {count:,} row{'s' * (count > 1)} {reason}." if count else ""


def _fit(curve: "Curve") -> Iterator[str]:
    steps = sum(part.weight for part in curve.components if part.method == "steps")
    parts = [part for part in curve.components if part.method != "steps"]
    used = [part for part in parts if part.weight > 0] or parts
    if len(used) == 1 and used[0].method in _CURVES:
        text = f"The ROC curve was {_CURVES[used[0].method]}"
    else:
        kinds = dict.fromkeys(_SPLINES.get(p.method, f"the {p.method} curve") for p in used)
        text = f"The ROC curve was fitted with {' and '.join(kinds)}"
        if len(used) == 1 and used[0].smoothing is None and used[0].degree is not None:
            text += f", of degree {used[0].degree} with {used[0].knots.size} interior knots"
    by_evidence = curve.method != "select" and all(part.smoothing for part in parts)
    merit = "evidence (marginal likelihood)" if by_evidence else "cross-validated loss"
    if len(used) > 1:
        text += f", as an average of {len(parts)} candidates weighted by their {merit}"
    elif len(parts) > 1:
        text += f", the best of {len(parts)} candidates by {merit}"
    yield f"{text}."
    if round(steps, 2):
        yield f"A spline with steps, where the ratio jumps, took {steps:.0%} of the weight."
    if by_evidence and curve.method == "auto":
        yield "The curve was not constrained in shape, only to stay plausible for the counts."


def _counts(counted: "Performance", curve: "Curve") -> Iterator[str]:
    level = percent(counted.tpr.confidence_level)
    text = f"The rule's figures are ratios of its counts. Proportions have Clopper-Pearson {level} "
    text += "confidence intervals"
    if curve._data.units is not None:
        text += ", on Korn and Graubard's effective counts to allow for weights or clusters"
    yield (
        f"{text}; likelihood ratios have those of the log method, and Youden's index (and a ratio "
        "with a zero count) those of the method of variance estimates recovery."
    )
    if counted.prevalence is not None:
        yield (
            f"Predictive values are for a prevalence of {percent(counted.prevalence, 3)}; unless "
            "that is the sample's own, their limits follow from the ratios' by Bayes' rule."
        )


def _area(finding: Finding, method: str | None) -> Iterator[str]:
    if (area := finding.area) is None:
        return
    if finding.curve and finding.curve._data.kind == "points":
        yield "The AUC is the area under straight lines through the points."
        return
    text = "The AUC is the Mann-Whitney statistic, with ties counted as one half"
    text += ", from a streamed summary of the rows" * bool(area.bounds)
    text += f"; its interval is {_AREA_INTERVALS[method]}" if area.interval and method else ""
    yield f"{text}."
    if test := area.against_chance:
        yield f"It was tested against 0.5 with DeLong's variance, {ALTERNATIVES[test.alternative]}."
