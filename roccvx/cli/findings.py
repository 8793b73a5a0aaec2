"""The calls into the library: each detector's area, curve and point, and the comparisons."""

import math
from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

import roccvx
from roccvx.arrays import Numbers
from roccvx.cli.goal import Goal, in_options
from roccvx.cli.inputs.detector import Detector, Study
from roccvx.cli.progress import progress
from roccvx.errors import InfeasibleError, InputError

if TYPE_CHECKING:
    from roccvx import Bootstrap, Comparison, Curve, Interval, OperatingPoint

FIGURES = (
    *("threshold", "sensitivity", "specificity", "fpr", "tpr", "fnr"),
    *("precision", "npv", "lr_positive", "lr_negative", "gain"),
)

_BACKWARDS = 0.4
"""An area under this is worth a remark even where its interval reaches one half."""


@dataclass(slots=True)
class Finding:
    """What is known of one detector. Whatever could not be found stays None, with the reason."""

    detector: Detector
    auc: float | None = None
    auc_interval: "Interval | None" = None
    auc_bounds: tuple[float, float] | None = None
    """Where the exact area must lie, if it comes from a sketch."""
    curve: "Curve | None" = None
    bootstrap: "Bootstrap | None" = None
    point: "OperatingPoint | None" = None
    intervals: "dict[str, Interval]" = field(default_factory=dict)
    """Where each figure of the population's best point lies."""
    rule_intervals: "dict[str, Interval]" = field(default_factory=dict)
    """The FPR and TPR of this one threshold."""
    notes: list[str] = field(default_factory=list)
    error: str | None = None


@dataclass(frozen=True, slots=True)
class Pair:
    """DeLong's test of two scores on the same rows."""

    first: str
    second: str
    subgroup: str | None
    comparison: "Comparison"


@dataclass(frozen=True, slots=True)
class Outcome:
    """All that a run found, for its words, JSON and figures. The ``auc`` command has no goal."""

    options: Namespace
    study: Study
    goal: Goal | None
    findings: list[Finding]
    pairs: list[Pair]


def examine(study: Study, goal: Goal | None, options: Namespace) -> Outcome:
    """Each detector's finding, and the comparisons between them."""
    findings = _find_all(study.detectors, goal, options)
    return Outcome(options, study, goal, findings, [*_compare_all(findings, options.confidence)])


def _find_all(
    detectors: Sequence[Detector], goal: Goal | None, options: Namespace
) -> list[Finding]:
    """A finding for each detector. One that has no answer does not stop the others."""
    findings = [Finding(detector) for detector in detectors]
    for finding in progress(findings, unit=" curves") if len(findings) > 1 else findings:
        try:
            _find_area(finding, options)
            if goal:
                _find_point(finding, goal, options)
        except (InputError, InfeasibleError) as error:
            finding.error = in_options(error)
    if all(finding.error for finding in findings):
        raise InputError(". ".join([str(findings[0].error), *findings[0].notes]))
    return findings


def _compare_all(findings: Sequence[Finding], confidence_level: float) -> Iterator[Pair]:
    """Every pair of scores within a subgroup, where the rows are at hand and are enough."""
    subgroups: dict[str | None, list[Detector]] = {}
    for finding in findings:
        if finding.auc_interval and finding.detector.rows:
            subgroups.setdefault(finding.detector.subgroup, []).append(finding.detector)
    for subgroup, detectors in subgroups.items():
        for first, second in combinations(detectors, 2):
            assert first.rows and second.rows
            comparison = roccvx.compare_auc(
                first.rows.positive,
                first.rows.scores,
                second.rows.scores,
                direction=first.direction,
                direction_b=second.direction,
                confidence_level=confidence_level,
                **first.rows.keywords,
            )
            yield Pair(first.score, second.score, subgroup, comparison)


def _find_area(finding: Finding, options: Namespace) -> None:
    detector = finding.detector
    if detector.sizes and 0 in detector.sizes:
        lacking = "positive" if detector.sizes[0] else "negative"
        raise InputError(f"there are no {lacking} cases; a curve needs both classes")
    try:
        finding.auc_interval = _area_interval(detector, options.confidence)
    except InputError as error:
        finding.notes.append(f"The AUC has no interval: {error}.")
    if detector.sketch is not None:
        area = detector.sketch.auc()
        finding.auc, finding.auc_bounds = area.estimate, (area.low, area.high)
    elif finding.auc_interval:
        finding.auc = finding.auc_interval.estimate
    elif rows := detector.rows:
        masses: Any = {key: value for key, value in rows.keywords.items() if key != "groups"}
        finding.auc = roccvx.auc(rows.positive, rows.scores, direction=detector.direction, **masses)
    else:
        finding.auc = detector.fit(method="empirical").auc()
    assert finding.auc is not None
    if finding.auc < _BACKWARDS or (finding.auc_interval and finding.auc_interval.high < 0.5):
        finding.notes.append(f"The AUC is clearly under 0.5. {_why_backwards(detector, options)}")


def _area_interval(detector: Detector, level: float) -> "Interval | None":
    if (rows := detector.rows) is None:
        return (
            None
            if detector.sketch is None
            else detector.sketch.auc_interval(confidence_level=level)
        )
    return roccvx.auc_interval(
        rows.positive,
        rows.scores,
        direction=detector.direction,
        confidence_level=level,
        **rows.keywords,
    )


def _why_backwards(detector: Detector, options: Namespace) -> str:
    if options.command == "points":
        return "Check that each column holds the rate that its option names."
    other = "lower" if detector.direction == "higher" else "higher"
    classes = "--positive" if options.label else "--negatives and --positives"
    return (
        f"If {other} values point to the positive class, pass --direction {other}; "
        f"if the classes are swapped, check {classes}."
    )


def _find_point(finding: Finding, goal: Goal, options: Namespace) -> None:
    detector = finding.detector
    curve = finding.curve = detector.fit(method=options.method)
    finding.point = curve.operating_point(goal.criterion, prior=goal.prior)
    if options.resamples and detector.sizes is None:
        finding.notes.append("For intervals, pass --n-negative and --n-positive.")
    elif options.resamples:
        try:
            bootstrap = curve.bootstrap(n_resamples=options.resamples, rng=options.seed)
            spread = bootstrap.operating_point(
                goal.criterion, confidence_level=options.confidence, prior=goal.prior
            )
        except (InputError, InfeasibleError) as error:
            finding.notes.append(f"The point has no intervals: {in_options(error)}.")
        else:
            finding.intervals = {key: found for key in FIGURES if (found := getattr(spread, key))}
            if (threshold := finding.point.threshold) is not None:
                fpr, tpr = bootstrap.rates_at(threshold, options.confidence)
                finding.rule_intervals = {"fpr": fpr, "tpr": tpr}
            finding.notes += spread.notes
            finding.bootstrap = bootstrap if options.plot or options.report else None
    if detector.categories is not None:
        _name_ratings(finding, detector.categories)


def _name_ratings(finding: Finding, categories: Numbers) -> None:
    """Turn the library's indices of categories into the ratings that the user wrote."""
    direction = finding.detector.direction
    beyond = math.inf if direction == "higher" else -math.inf
    ratings = [-beyond, *categories.tolist(), beyond]

    def rating(index: Any, rounding: Any = np.ceil) -> Any:
        return ratings[1 + int(np.clip(rounding(index), -1, categories.size))]

    assert finding.point
    threshold = rating(finding.point.threshold)
    finding.point = replace(finding.point, threshold=threshold, direction=direction, digits=15)
    if interval := finding.intervals.get("threshold"):
        low, high = sorted([rating(interval.low, np.floor), rating(interval.high)])
        finding.intervals["threshold"] = replace(
            interval, estimate=threshold, low=low, high=high, standard_error=math.nan
        )
