"""A rule with two thresholds, and a grey zone between them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from roccvx import records
from roccvx.operating.criterion import Criterion, Prior
from roccvx.operating.expected_gain import Bayes
from roccvx.operating.grey_zone import GreyZone
from roccvx.rounding import out_of
from roccvx.summary.blocks import Block, interval_title, percent, show
from roccvx.summary.criteria import wording
from roccvx.summary.cutoff import TITLES, at_prevalence, counted_row, cross_table
from roccvx.summary.decision import ON_THESE_CASES, OPTIMISM, Decision, Goal
from roccvx.summary.naming import Naming
from roccvx.uncertainty.interval import Interval

if TYPE_CHECKING:
    from roccvx.curve import Curve
    from roccvx.uncertainty.bootstrap import Bootstrap
    from roccvx.uncertainty.decisions import GreyZoneInterval
    from roccvx.uncertainty.performance import Performance
    from roccvx.uncertainty.zone_performance import ZonePerformance

_ENDS = {"rule_out": "rule-out", "rule_in": "rule-in"}
_FIGURES = {
    "Rule-out sensitivity": ("rule_out", "sensitivity"),
    "Rule-in specificity": ("rule_in", "specificity"),
    TITLES["npv"]: ("rule_out", "npv"),
    TITLES["precision"]: ("rule_in", "precision"),
    TITLES["lr_negative"]: ("rule_out", "lr_negative"),
    TITLES["lr_positive"]: ("rule_in", "lr_positive"),
}
"""What each threshold is there to deliver."""


@dataclass(frozen=True, kw_only=True)
class Zone(Decision):
    """A grey zone.

    Attributes
    ----------
    zone : GreyZone
    performance : ZonePerformance or None
        Its counted figures, if there are cases.
    chosen : bool
        Whether it was chosen on those cases.
    best : GreyZoneInterval or None
        The population's best zone.
    """

    zone: GreyZone
    performance: "ZonePerformance | None"
    chosen: bool = True
    best: "GreyZoneInterval | None" = None

    @property
    def text(self) -> str:
        return self._with_points(self.naming.printed).rule(self.naming.score)

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.zone.notes, *_notes_of_ends(self.zone)) if self.chosen else ()

    @property
    def method(self) -> str:
        return "The share undecided mixes those of the two classes by the prevalence."

    @property
    def counted(self) -> "Performance | None":
        return self.performance.rule_in if self.performance else None

    @property
    def mark(self) -> Any:
        return self.zone if self.chosen else self.performance

    @property
    def best_thresholds(self) -> dict[str, Interval]:
        if self.best is None:
            return {}
        found = {name: getattr(self.best, end).threshold for end, name in _ENDS.items()}
        return {f"best {name} threshold": value for name, value in found.items() if value}

    def blocks(self) -> Iterator[Block]:
        if self.performance:
            names = "Called positive", "Undecided", "Called negative"
            yield cross_table(dict(zip(names, self.performance.observed[::-1], strict=True)))
            yield self._counted(self.performance)
        else:
            rows = {
                f"{name.capitalize()} threshold": [str(show(p.tpr)), str(show(p.specificity))]
                for end, name in _ENDS.items()
                for p in [getattr(self.zone, end)]
            }
            head = [TITLES["sensitivity"], TITLES["specificity"]]
            yield Block.of("What does the fitted curve give there?", head, rows)
        if self.best:
            yield self._best(self.best)

    def headline(self) -> dict[str, str]:
        rule = self._with_points(self.naming.printed).rule("").replace("if  ", "if ")
        return {"Rule": rule} | (
            {"Undecided": str(show(self.performance.undecided))} if self.performance else {}
        )

    def to_dict(self) -> dict[str, Any]:
        best = {
            end: {"threshold": found.threshold and self.naming.interval(found.threshold)}
            | {"fpr": found.fpr, "tpr": found.tpr}
            for end in _ENDS
            if (found := getattr(self.best, end, None))
        }
        counted = self.performance
        if counted:
            saved = {end: self.naming.saved(getattr(counted, end)) for end in _ENDS}
            counted = replace(counted, **saved)
        return {
            "grey_zone": self._with_points(self.naming.saved).to_dict() if self.chosen else None,
            "performance": counted and counted.to_dict(),
            "intervals": records.plain(
                best | {"undecided": self.best.undecided} if self.best else {}
            ),
        }

    def _with_points(self, convert: Any) -> GreyZone:
        points = {end: getattr(self.zone, end) for end in (*_ENDS, "single")}
        return replace(
            self.zone, **{end: point and convert(point) for end, point in points.items()}
        )

    def _counted(self, performance: "ZonePerformance") -> Block:
        negatives, positives = map(sum, zip(*performance.observed, strict=True))
        undecided, prevalence = sum(performance.observed.undecided), performance.prevalence
        rows: dict[str, list[str] | None] = {}
        if math.isclose(prevalence, positives / (negatives + positives)):
            counts = out_of(undecided, negatives + positives - undecided)
            rows["Undecided"] = [counts, *show(performance.undecided)]
        else:
            title = f"Undecided at a prevalence of {percent(prevalence, 3)}"
            rows[title] = ["", *show(performance.undecided)]
        for title, (end, name) in _FIGURES.items():
            rows[title] = counted_row(getattr(performance, end), name)
        legend = (
            "The rule-out sensitivity is the share of positives not called negative, and the "
            "rule-in specificity the share of negatives not called positive. "
            f"{at_prevalence(performance.rule_in.prevalence)} {OPTIMISM * self.chosen}"
        )
        head = ["Cases", "Estimate", interval_title(self.level)]
        return Block.of(ON_THESE_CASES, head, rows, legend, _notes_of_ends(performance))

    def _best(self, best: "GreyZoneInterval") -> Block:
        rows = {
            f"Best {name} threshold": [self.naming.ends(found.threshold, found.point)]
            for end, name in _ENDS.items()
            if (found := getattr(best, end)).threshold
        }
        return Block.of(
            "How far may the best thresholds lie from these?",
            [interval_title(self.level)],
            rows | {"Undecided between them": [show(best.undecided).ends]},
            "These describe the zone that is best in the population, not this rule.",
            _notes_of_ends(best),
        )


def _notes_of_ends(result: Any) -> list[str]:
    """The notes of a result's two ends. One that they do not share says whose it is."""
    shared = {*result.rule_out.notes} & {*result.rule_in.notes}
    notes = (
        note if note in shared else f"{name.capitalize()} threshold: {note}"
        for end, name in _ENDS.items()
        for note in getattr(result, end).notes
    )
    return [*dict.fromkeys(notes)]


@dataclass(frozen=True, kw_only=True)
class TwoThresholds(Goal):
    """A grey zone. The fields are the arguments of `Curve.grey_zone`."""

    bayes: Bayes | None = None
    review_cost: float | None = None
    rule_out: Criterion | None = None
    rule_in: Criterion | None = None
    prior: Prior | None = None

    @property
    def aim(self) -> str:
        if self.rule_out and self.rule_in:
            ends = wording(self.rule_out).aim, wording(self.rule_in).aim
            return "a grey zone: to rule out, {}; to rule in, {}".format(*ends)
        assert self.bayes
        return (
            f"{wording(self.bayes).aim}, where a review that settles a case costs "
            f"{self.review_cost:g} (Chow's rule)"
        )

    def decide(
        self, curve: "Curve", naming: Naming, bootstrap: "Bootstrap | None", level: float
    ) -> Zone:
        best = bootstrap.grey_zone(**vars(self), confidence_level=level) if bootstrap else None
        zone = best.zone if best else curve.grey_zone(**vars(self))
        performance = curve.evaluate(zone, confidence_level=level) if zone.observed else None
        return Zone(naming=naming, level=level, zone=zone, performance=performance, best=best)
