"""Thresholds for several subgroups, chosen together under a shared budget or parity."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import roccvx
from roccvx.operating.expected_gain import Bayes
from roccvx.operating.point import OperatingPoint
from roccvx.summary.blocks import Block, percent, show
from roccvx.summary.criteria import wording
from roccvx.summary.cutoff import Cutoff
from roccvx.summary.decision import Goal
from roccvx.summary.finding import Finding
from roccvx.summary.naming import Naming

if TYPE_CHECKING:
    from roccvx import Allocation, Bootstrap, Curve

_QUANTITIES = {"tpr": "sensitivity", "fpr": "false positive rate", "rate": "share called positive"}


@dataclass(frozen=True)
class SharedLimits:
    """The stakes and the limits of `allocate`. One prior serves all, unless it is "sample"."""

    bayes: Bayes
    budget: float | None
    parity: Any
    tolerance: float

    @property
    def aim(self) -> str:
        """The goal in words."""
        limits = []
        if self.budget is not None:
            limits.append(f"at most {percent(self.budget)} of all cases called positive")
        if self.parity:
            within = f" to within {self.tolerance:g}" * bool(self.tolerance)
            limits.append(f"the same fitted {_QUANTITIES[self.parity]} in each{within}")
        return f"{wording(self.bayes).aim}, over all subgroups, with {' and '.join(limits)}"

    def allocate(
        self, findings: Mapping[str, Finding], volumes: Mapping[str, float], level: float
    ) -> "Allotment":
        """Give each subgroup's finding its rule."""
        curves: Any = {name: finding.curve for name, finding in findings.items()}
        allocation = roccvx.allocate(
            curves,
            priors=dict.fromkeys(findings, self.bayes.prior),
            shares=volumes,
            gains=self.bayes.gains,
            budget=self.budget,
            parity=self.parity,
            tolerance=self.tolerance,
        )
        saved: Any = {}
        for name, finding in findings.items():
            finding.decide(_Share(self, allocation.points[name]), None, level)
            saved[name] = finding.naming.saved(allocation.points[name])
        score = next(iter(findings.values())).naming.score
        return Allotment(score, self, replace(allocation, points=saved))


@dataclass(frozen=True)
class _Share(Goal):
    """One subgroup's part of an allocation."""

    limits: SharedLimits
    point: OperatingPoint

    @property
    def aim(self) -> str:
        return self.limits.aim

    def decide(
        self, curve: "Curve", naming: Naming, bootstrap: "Bootstrap | None", level: float
    ) -> Cutoff:
        return Cutoff.counted_on(curve, self.point, self.limits.bayes, naming, level)


@dataclass(frozen=True)
class Allotment:
    """One score's allocation."""

    score: str
    limits: SharedLimits
    allocation: "Allocation"

    def block(self) -> Block:
        """The figures of all subgroups together, and the price of each limit."""
        found, words = self.allocation, wording(self.limits.bayes)
        figures = {"Share called positive": (found.observed_rate, found.rate)}
        if found.parity and found.disparity is not None:
            name = f"Widest gap in {_QUANTITIES[found.parity]}"
            figures[name] = found.observed_disparity, found.disparity
        rows = {
            name: ["" if counted is None else str(show(counted)), str(show(round(fitted, 9)))]
            for name, (counted, fitted) in figures.items()
        }
        rows[words.figure] = ["", str(show(words.of(found.gain), rate=False))]
        for limit, price in found.prices.items():
            rows[f"Price of {limit}"] = ["", str(show(round(price, 9), rate=False))]
        legend = (
            "Subgroups weigh as they do in these data. A price is how much the expected gain per "
            "case grows, or the cost falls, for each unit by which that limit is eased."
        )
        question = f"What do the rules for {self.score} deliver together?"
        return Block.of(question, ["Counted", "Fitted"], rows, legend, found.notes)

    def to_dict(self) -> dict[str, Any]:
        """What `Allocation.from_dict` reads, with the name of the score."""
        return {"score": self.score, **self.allocation.to_dict()}
