"""A rule with one threshold: its own counts, then the best threshold, then new cases."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from roccvx import records
from roccvx.operating.criterion import Criterion, Prior
from roccvx.operating.point import OperatingPoint
from roccvx.operating.rule import Rule
from roccvx.rounding import cases, out_of
from roccvx.summary.blocks import Block, Shown, interval_title, percent, show
from roccvx.summary.criteria import YOUDEN, Wording, wording
from roccvx.summary.decision import ON_THESE_CASES, OPTIMISM, Decision, Goal
from roccvx.summary.naming import Naming
from roccvx.uncertainty.interval import Interval
from roccvx.uncertainty.performance import Performance
from roccvx.uncertainty.proportions import complement

if TYPE_CHECKING:
    from roccvx.curve import Curve
    from roccvx.uncertainty.bootstrap import Bootstrap, OutOfSample
    from roccvx.uncertainty.points import PointInterval

TITLES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "fpr": "False positive rate",
    "precision": "Positive predictive value",
    "npv": "Negative predictive value",
    "youden": YOUDEN,
    "lr_positive": "Positive likelihood ratio",
    "lr_negative": "Negative likelihood ratio",
}
_BEST = *(name for name in TITLES if name != "youden"), "tpr", "fnr", "gain"
"""The figures of the population's best point that are saved, besides its threshold."""


def counted_row(performance: Performance, name: str) -> list[str] | None:
    """A figure's counts, if it is a ratio of two, its estimate and its interval."""
    if (interval := getattr(performance, name)) is None:
        return None
    tp, fp, fn, tn = performance.observed
    counts = {"sensitivity": (tp, fn), "specificity": (tn, fp), "fpr": (fp, tn)}
    if math.isclose(performance.prevalence or 0, (tp + fn) / (tp + fp + fn + tn)):
        counts |= {"precision": (tp, fp), "npv": (tn, fn)}
    shown = show(interval, rate=not name.startswith("lr"))
    return [out_of(*counts[name]) if name in counts else "", *shown]


def cross_table(calls: Mapping[str, Sequence[float]]) -> Block:
    """Each call's numbers of negatives and of positives."""
    rows = {call: [cases(counts[1]), cases(counts[0])] for call, counts in calls.items()}
    legend = "Fractions come from weights, scaled to each class's size, or from a split bin."
    legend *= any(count % 1 for counts in calls.values() for count in counts)
    return Block.of("How does it call each class?", ["Positives", "Negatives"], rows, legend)


def at_prevalence(prevalence: float | None) -> str:
    """The sentence that goes with predictive values."""
    if prevalence is None:
        return ""
    return f"Predictive values are for a prevalence of {percent(prevalence, 3)}."


@dataclass(frozen=True, kw_only=True)
class Cutoff(Decision):
    """One threshold. A given one has only a `performance`; bare ROC points give only a `point`.

    Attributes
    ----------
    performance : Performance or None
        The rule's counted figures.
    point : OperatingPoint or None
        The rule, if it was chosen on these cases.
    words : Wording or None
        What it was chosen for.
    gain : float or None
        The criterion's gain at the counted rates.
    best : PointInterval or None
        The population's best point.
    new_cases : OutOfSample or None
    """

    performance: Performance | None
    point: OperatingPoint | None = None
    words: Wording | None = None
    gain: float | None = None
    best: "PointInterval | None" = None
    new_cases: "OutOfSample | None" = None

    @classmethod
    def counted_on(
        cls,
        curve: "Curve",
        point: OperatingPoint,
        criterion: Criterion,
        naming: Naming,
        level: float,
    ) -> "Cutoff":
        """A point that was chosen on a curve, with its figures in that curve's counts."""
        performance = gain = None
        if point.observed:
            performance = curve.evaluate(point, confidence_level=level)
            fpr, tpr = np.array(performance.observed.rates)[:, None]
            gain = criterion.gain(fpr, tpr, curve._data.prevalence)
        return cls(
            naming=naming,
            level=level,
            performance=performance,
            point=point,
            words=wording(criterion),
            gain=None if gain is None else gain.item(),
        )

    @property
    def rule(self) -> Rule:
        rule = self.point or self.performance
        assert rule
        return rule

    @property
    def text(self) -> str:
        if self.rule.threshold is None and self.rule.constant is self.rule.setting is None:
            return "operate at the rates below, as the points came without thresholds"
        return self.naming.printed(self.rule).rule(self.naming.score)

    @property
    def notes(self) -> tuple[str, ...]:
        return self.point.notes if self.point else ()

    @property
    def counted(self) -> Performance | None:
        return self.performance

    @property
    def mark(self) -> Any:
        return self.best or self.point or self.performance

    @property
    def best_thresholds(self) -> dict[str, Interval]:
        if self.best is None or self.best.threshold is None:
            return {}
        return {"best threshold": self.best.threshold}

    @property
    def method(self) -> str:
        return (
            "Figures for new cases are out-of-bag: the rule was chosen again on each of further, "
            "plain resamples and counted on the cases left out of it."
        ) * bool(self.new_cases)

    def blocks(self) -> Iterator[Block]:
        if self.performance:
            tp, fp, fn, tn = self.performance.observed
            yield cross_table({"Called positive": (fp, tp), "Called negative": (tn, fn)})
        yield self._counted(self.performance) if self.performance else self._fitted()
        if self.best:
            yield self._best(self.best)
        if self.new_cases:
            yield self._new_cases(self.new_cases)

    def headline(self) -> dict[str, str]:
        source, names = self.performance or self.point, ("sensitivity", "specificity")
        rule = self.naming.printed(self.rule)
        plain = rule.threshold is not None and rule.constant is rule.setting is None
        fitted = "" if self.performance else ", fitted"
        return {
            "Positive if": f"{rule.sign} {rule.printed_threshold}" if plain else rule.rule()
        } | {TITLES[name] + fitted: str(show(getattr(source, name))) for name in names}

    def to_dict(self) -> dict[str, Any]:
        best = {name: found for name in _BEST if (found := getattr(self.best, name, None))}
        if self.best and self.best.threshold:
            best["threshold"] = self.naming.interval(self.best.threshold)
        counted = self.performance
        return {
            "operating_point": self.point and self.naming.saved(self.point).to_dict(),
            "performance": counted and self.naming.saved(counted).to_dict(),
            "rule_intervals": {"fpr": counted.fpr, "tpr": counted.tpr} if counted else {},
            "intervals": best,
            "out_of_sample": records.plain(self.new_cases),
        }

    def _counted(self, performance: Performance) -> Block:
        rows = {title: counted_row(performance, name) for name, title in TITLES.items()}
        if self.words and self.gain is not None:
            rows.setdefault(self.words.figure, ["", *show(self.words.of(self.gain), rate=False)])
        legend = f"{at_prevalence(performance.prevalence)} {OPTIMISM if self.point else ''}"
        head = ["Cases", "Estimate", interval_title(self.level)]
        return Block.of(ON_THESE_CASES, head, rows, legend, performance.notes)

    def _fitted(self) -> Block:
        assert self.point
        rows = {
            title: show(figure, rate=not name.startswith("lr"))
            for name, title in TITLES.items()
            if (figure := getattr(self.point, name, None)) is not None
        }
        if self.words and self.point.gain is not None:
            rows[self.words.figure] = show(self.words.of(self.point.gain), rate=False)
        legend = f"{at_prevalence(self.point.prevalence)} There are no cases to count."
        return Block.of("What does the fitted curve give there?", ["Estimate", ""], rows, legend)

    def _best(self, best: "PointInterval") -> Block:
        rows = (
            {"Best threshold": [self.naming.ends(best.threshold, best.point)]}
            if best.threshold
            else {}
        )
        for name in "sensitivity", "specificity":
            rate = getattr(best, name)
            if round(rate.high - rate.low, 9) and name != (self.words and self.words.pinned):
                rows[f"{TITLES[name]} there"] = [show(rate).ends]
        legend = "These describe the threshold that is best in the population, not this rule."
        point = best.point
        if point.latent and point.latent_tpr is not None and point.latent_fpr is not None:
            legend += (
                " If a rating could be split, the best point would have sensitivity "
                f"{show(point.latent_tpr)} and specificity {show(1 - point.latent_fpr)}."
            )
        question = "How far may the best threshold lie from it?"
        return Block.of(question, [interval_title(self.level)], rows, legend, best.notes)

    def _new_cases(self, new: "OutOfSample") -> Block:
        rows: dict[str, Shown] = {
            TITLES["sensitivity"]: show(new.tpr),
            TITLES["specificity"]: show(complement(new.fpr)),
        }
        if self.words and new.gain:
            rows[self.words.figure] = show(self.words.of(new.gain.estimate), rate=False)
        return Block.of(
            "What can be expected on new cases?",
            ["Estimate", interval_title(self.level)],
            rows,
            "The rule was chosen again in each resample, and tried on the cases left out.",
        )


@dataclass(frozen=True)
class OneThreshold(Goal):
    """The point that a criterion prefers. `prior` is as for `Curve.operating_point`."""

    criterion: Criterion
    prior: Prior | None = None

    @property
    def aim(self) -> str:
        return wording(self.criterion).aim

    @property
    def plotted(self) -> Criterion:
        return self.criterion

    def decide(
        self, curve: "Curve", naming: Naming, bootstrap: "Bootstrap | None", level: float
    ) -> Cutoff:
        criterion = self.criterion
        if bootstrap is None:
            point = curve.operating_point(criterion, self.prior)
            return Cutoff.counted_on(curve, point, criterion, naming, level)
        best = bootstrap.operating_point(criterion, level, prior=self.prior)
        new_cases = bootstrap.out_of_sample(criterion, level) if curve._data.counted else None
        cutoff = Cutoff.counted_on(curve, best.point, criterion, naming, level)
        return replace(cutoff, best=best, new_cases=new_cases)
