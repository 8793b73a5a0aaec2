"""All that is said of one detector: its rules, its area, and what a reader must know."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from roccvx.rounding import rounded
from roccvx.summary.blocks import Block, Shown, interval_title, pvalue
from roccvx.summary.naming import Naming
from roccvx.uncertainty.interval import Comparison, Interval

if TYPE_CHECKING:
    from roccvx.curve import Curve
    from roccvx.summary.decision import Decision, Goal
    from roccvx.uncertainty.bootstrap import Bootstrap

ALTERNATIVES = {
    "two-sided": "two-sided",
    "greater": "one-sided (greater)",
    "less": "one-sided (less)",
}

_NO_DECISION: dict[str, Any] = {
    **dict.fromkeys(["rule", "operating_point", "grey_zone", "performance", "out_of_sample"]),
    "intervals": {},
    "rule_intervals": {},
}


@dataclass(frozen=True)
class Area:
    """The area under the observed ROC curve.

    Attributes
    ----------
    estimate : float
    interval : Interval or None
    against_chance : Comparison or None
    bounds : (float, float) or None
        Where the exact area must lie, if `estimate` comes from a sketch.
    notes : tuple of str
    """

    estimate: float
    interval: Interval | None = None
    against_chance: Comparison | None = None
    bounds: tuple[float, float] | None = None
    notes: tuple[str, ...] = ()

    @property
    def shown(self) -> Shown:
        """The area and its interval, to four places or more."""
        ends = [self.interval.low, self.interval.high] if self.interval else []
        estimate, *texts = rounded([self.estimate, *ends], 4, rates=True)
        return Shown(estimate, " to ".join(texts))

    def block(self) -> Block:
        """The table of the area."""
        test, legend = self.against_chance, ""
        title = interval_title(self.interval.confidence_level) if self.interval else ""
        if test:
            legend = f"The test against chance, an AUC of 0.5, is {ALTERNATIVES[test.alternative]}."
        if self.bounds:
            low, high = math.floor(self.bounds[0] * 1e6), math.ceil(self.bounds[1] * 1e6)
            legend = f"Streamed: the exact AUC lies from {low / 1e6:.6f} to {high / 1e6:.6f}."
        return Block.of(
            "How well does it separate the classes, over all thresholds?",
            ["Estimate", title, "p against chance"],
            {"AUC": [*self.shown, pvalue(test.pvalue) if test else ""]},
            legend,
            [*dict.fromkeys([*self.notes, *getattr(self.interval, "notes", ())])],
        )


@dataclass(kw_only=True)
class Finding:
    """One detector in one subgroup. What could not be found stays empty, and `error` says why.

    Attributes
    ----------
    name : str
        Its heading.
    naming : Naming
    subgroup : str or None
        None stands for all rows.
    sizes : (int, int) or None
        The numbers of negative and of positive cases.
    area : Area or None
    curve : Curve or None
        If no rule was chosen on it, it is the observed curve.
    goal : Goal or None
    decisions : list of Decision
        The rule that was chosen, or each one that was given.
    resampling : str
        How the intervals of the best rule were made.
    bootstrap : Bootstrap or None
        Kept only if a figure needs its bands.
    remarks : list of str
    error : str or None
    """

    name: str
    naming: Naming
    subgroup: str | None = None
    sizes: tuple[int, int] | None = None
    area: Area | None = None
    curve: "Curve | None" = None
    goal: "Goal | None" = None
    decisions: "list[Decision]" = field(default_factory=list)
    resampling: str = ""
    bootstrap: "Bootstrap | None" = None
    remarks: list[str] = field(default_factory=list)
    error: str | None = None

    def decide(self, goal: "Goal", bootstrap: "Bootstrap | None", level: float) -> None:
        """Choose the rule on the curve."""
        assert self.curve
        self.decisions = [goal.decide(self.curve, self.naming, bootstrap, level)]
        self.goal, self.bootstrap = goal, bootstrap
        self.resampling = bootstrap.description if bootstrap else ""

    @property
    def heading(self) -> str:
        """The name, with the sizes of the classes."""
        if self.sizes is None:
            return self.name
        return f"{self.name} ({self.sizes[1]:,} positive, {self.sizes[0]:,} negative)"

    @property
    def marks(self) -> list[Any]:
        """Its rules, as the `points` of `Curve.plot`."""
        return [decision.mark for decision in self.decisions]

    @property
    def notes(self) -> list[str]:
        """What the reader must know about the detector, whatever the rule."""
        failure = [f"No result: {self.error}."] if self.error else []
        said = {note for each in self.decisions for block in each.blocks() for note in block.notes}
        of_curve = [note for note in self.curve.notes if note not in said] if self.curve else []
        return [*failure, *of_curve, *self.remarks]

    @property
    def _binormal(self) -> Any:
        return self.curve.parameters if self.curve and self.curve.method == "binormal" else None

    def blocks(self) -> Iterator[Block]:
        """The tables that describe the whole curve."""
        if self.area:
            yield self.area.block()
        if fit := self._binormal:
            cells = [f"{value:.3f}" for value in (fit.a, fit.b, fit.d_a)]
            yield Block.of("What is the binormal fit?", ["a", "b", "d_a"], {"Estimate": cells})

    def records(self) -> Iterator[dict[str, Any]]:
        """The saved result of each rule, or one without a rule."""
        area, fitted = self.area, self.curve if self.goal else None
        n_negative, n_positive = self.sizes or (None, None)
        common = {
            "score": self.naming.score,
            "subgroup": self.subgroup,
            "n_negative": n_negative,
            "n_positive": n_positive,
            "auc": area and area.estimate,
            "auc_interval": area and area.interval and area.interval.to_dict(),
            "auc_bounds": area and area.bounds,
            "against_chance": area and area.against_chance and area.against_chance.to_dict(),
            "method": fitted and fitted.method,
            "curve_auc": fitted and fitted.auc(),
            "parameters": self._binormal,
            **_NO_DECISION,
            "error": self.error,
        }
        notes = self.notes[bool(self.error) :] + [n for block in self.blocks() for n in block.notes]
        if not self.decisions:
            yield common | {"notes": notes}
        for decision in self.decisions:
            own = [*decision.notes, *(note for block in decision.blocks() for note in block.notes)]
            said = {"rule": decision.text, "notes": [*dict.fromkeys(own + notes)]}
            yield common | decision.to_dict() | said
