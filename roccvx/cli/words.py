"""The results in plain words."""

import math
import re
import textwrap
from argparse import Namespace
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from roccvx.cli.findings import Finding, Outcome, Pair
from roccvx.cli.goal import Goal
from roccvx.cli.inputs.detector import Detector
from roccvx.rounding import rounded

if TYPE_CHECKING:
    from roccvx import Interval

_WIDTH = 88
_CONTROLS = re.compile(r"[\0-\t\v-\x1f\x7f-\x9f]")
_TITLES = {
    "threshold": "threshold",
    "sensitivity": "sensitivity (TPR)",
    "specificity": "specificity",
    "fpr": "false positive rate",
    "precision": "precision (PPV)",
    "npv": "NPV",
    "lr_positive": "LR+",
    "lr_negative": "LR-",
}
_RATES = ("sensitivity", "specificity", "fpr", "precision", "npv")


def as_words(outcome: Outcome) -> str:
    """What was read, each detector's results, and the comparisons."""
    options = outcome.options
    blocks = [_opening(outcome)]
    blocks += [_finding(finding, outcome.goal, options) for finding in outcome.findings]
    if outcome.pairs:
        blocks.append(_comparisons(outcome.pairs, options))
    # A name from the file must not reach the terminal as a control code.
    return _CONTROLS.sub("\ufffd", "\n\n".join("\n".join(block) for block in blocks))


def name_of(score: str, subgroup: str | None, options: Namespace) -> str:
    """A detector's name, which shows its subgroup."""
    if subgroup is None:
        return f"{score}, all rows" if options.by else score
    return f"{score}, {options.by} = {subgroup}" if options.by else f"table {subgroup}"


def rating_name(rating: float, options: Namespace) -> str:
    """A rating as the file has it. The words of ``--order`` stand for 1, 2 and so on."""
    if options.order and math.isfinite(rating):
        return str(options.order[int(rating) - 1])
    return f"{rating:.15g}"


def _opening(outcome: Outcome) -> Iterator[str]:
    study, goal, options = outcome.study, outcome.goal, outcome.options
    positive = f"; positive means {options.label} = {study.positive}" if study.positive else ""
    yield from _wrapped(f"{study.name}: {_count(study.n_rows, 'row')} used{positive}.")
    for sentence in study.remarks:
        yield from _wrapped(sentence)
    if goal:
        yield from _wrapped(f"Criterion: {goal.words}.")
        method = f"Method: {options.method}."
        if any(finding.intervals for finding in outcome.findings):
            method += (
                " The intervals in a table say where the population's best point lies "
                f"({options.resamples:,} resamples, seed {options.seed})."
            )
        yield from _wrapped(method)


def _finding(finding: Finding, goal: Goal | None, options: Namespace) -> Iterator[str]:
    detector = finding.detector
    name = name_of(detector.score, detector.subgroup, options)
    sizes = detector.sizes
    yield f"{name} ({sizes[1]:,} positive, {sizes[0]:,} negative)" if sizes else name
    if finding.auc is not None:
        yield from _area(finding, finding.auc)
    if goal and finding.point:
        yield from _wrapped(f"Rule: {_rule(finding, options)}", "  ")
        yield from _figures(finding, goal, options)
        yield from _wrapped(" ".join(_remarks(finding, goal, options)), "  ")
    if finding.error:
        yield from _wrapped(f"No result: {finding.error}.", "  ")
    for note in finding.notes:
        yield from _wrapped(note, "  ")


def _area(finding: Finding, area: float) -> Iterator[str]:
    interval = finding.auc_interval
    yield f"  AUC {_with_interval(interval)}" if interval else f"  AUC {area:.4f}"
    if finding.auc_bounds:
        low, high = finding.auc_bounds
        low, high = math.floor(low * 1e6) / 1e6, math.ceil(high * 1e6) / 1e6
        yield f"  Streamed: the exact AUC of these rows lies from {low:.6f} to {high:.6f}."


def _rule(finding: Finding, options: Namespace) -> str:
    point, detector = finding.point, finding.detector
    assert point
    if point.threshold is None:
        return "operate at the rates below; pass --threshold to learn the cut that gives them"
    if options.order and math.isfinite(point.threshold):
        word = rating_name(point.threshold, options)
        return f"positive if {detector.score} is {word} or {detector.direction}"
    return point.rule(detector.score) + " (as a fraction: 20% is 0.2)" * detector.percent


def _figures(finding: Finding, goal: Goal, options: Namespace) -> Iterator[str]:
    titles, sign = dict(_TITLES), 1
    if goal.name in ("bayes", "maximin"):
        sign = 1 if options.gains else -1
        stake = "gain" if options.gains else "cost"
        titles["gain"] = f"{'expected' if goal.name == 'bayes' else 'worst-case'} {stake} a case"
    elif goal.name == "utility":
        titles["gain"] = "utility"
    level = f"{100 * options.confidence:g}% interval" if finding.intervals else ""
    lines = [("", "estimate", level)]
    for key, title in titles.items():
        if (estimate := getattr(finding.point, key)) is not None:
            interval = finding.intervals.get(key)
            values = [estimate, interval.low, interval.high] if interval else [estimate]
            if key == "gain":
                values = [sign * values[0], *sorted(sign * value for value in values[1:])]
            shown = _spelt(key, values, finding.detector, options)
            lines.append((title, shown[0], " to ".join(shown[1:])))
    left, middle = (max(len(line[column]) for line in lines) for column in (0, 1))
    for title, estimate, ends in lines:
        yield f"    {title:{left}}  {estimate:>{middle}}   {ends}".rstrip()


def _spelt(key: str, values: list[float], detector: Detector, options: Namespace) -> list[str]:
    if key != "threshold" or detector.categories is None:
        return rounded(values, 4 if key == "threshold" else 3, rates=key in _RATES)
    return [rating_name(value, options) for value in values]


def _remarks(finding: Finding, goal: Goal, options: Namespace) -> Iterator[str]:
    point = finding.point
    assert point
    if point.latent:
        yield "The table's point lies on the latent curve, between two cuts of the scale."
    if point.observed and point.threshold is not None and not options.weight:
        tp, fp, fn, tn = (round(count) for count in point.observed)
        yield (
            f"In these data the rule finds {tp:,} of {_count(tp + fn, 'positive')} and "
            f"wrongly flags {fp:,} of {_count(fp + tn, 'negative')}."
        )
    if rates := finding.rule_intervals:
        tpr, fpr = (_ends(rates[key]) for key in ("tpr", "fpr"))
        yield (
            f"Taken as a fixed rule, it has a sensitivity of {tpr} and a false positive rate of "
            f"{fpr} ({100 * options.confidence:g}% intervals)."
        )
    if goal.name == "maximin":
        yield f"The least favourable prior is {point.prior:.3g}."
    if fit := getattr(finding.curve, "parameters", None):
        yield f"The binormal fit has a = {fit.a:.3f}, b = {fit.b:.3f} and d_a = {fit.d_a:.3f}."


def _comparisons(pairs: Sequence[Pair], options: Namespace) -> Iterator[str]:
    adjusted = ", not adjusted for their number" * (len(pairs) > 1)
    yield f"Differences in AUC (DeLong's paired test{adjusted})"
    for pair in pairs:
        name = name_of(f"{pair.first} - {pair.second}", pair.subgroup, options)
        pvalue = pair.comparison.pvalue
        chance = f"p = {pvalue:.2g}" if pvalue > 1e-300 else "p < 1e-300"
        yield f"  {name}: {_with_interval(pair.comparison.difference)}, {chance}"


def _with_interval(interval: "Interval") -> str:
    estimate, low, high = rounded([interval.estimate, interval.low, interval.high], 4, rates=True)
    return f"{estimate} ({100 * interval.confidence_level:g}% interval {low} to {high})"


def _ends(rate: "Interval") -> str:
    return " to ".join(rounded([rate.estimate, rate.low, rate.high], 3, rates=True)[1:])


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _wrapped(text: str, indent: str = "") -> list[str]:
    return textwrap.wrap(
        text,
        _WIDTH,
        initial_indent=indent,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
