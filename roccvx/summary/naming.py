"""A detector's rules in its user's terms: the name of the column, and the names of ratings."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from roccvx.data.cases import Direction
from roccvx.operating.rule import Rule
from roccvx.summary.blocks import show
from roccvx.uncertainty.interval import Interval

AnyRule = TypeVar("AnyRule", bound=Rule)


@dataclass(frozen=True)
class Naming:
    """The name of a score whose thresholds are already in the user's units."""

    score: str

    def saved(self, rule: AnyRule) -> AnyRule:
        """The rule that applies to the user's column."""
        return rule

    def printed(self, rule: AnyRule) -> AnyRule:
        """The same, ready to be put in words."""
        return self.saved(rule)

    def interval(self, threshold: Interval) -> Interval:
        """A threshold's interval, in the user's units."""
        return threshold

    def ends(self, threshold: Interval, rule: Rule) -> str:
        """That interval in words. Its ends are printed as the rule is, where that is shorter."""
        text = show(threshold, rate=False).ends
        if rule.decimals is None:
            return text
        ends = (
            replace(rule, threshold=end, detection_limit=None).printed_threshold
            for end in (threshold.low, threshold.high)
        )
        return min("{} to {}".format(*ends), text, key=len)

    def ticks(self) -> list[str]:
        """What an axis of thresholds calls 0, 1, 2 and so on, if those are categories."""
        return []


@dataclass(frozen=True)
class Ratings(Naming):
    """A rating scale, whose categories the library numbers from 0, the least suspicious first.

    Attributes
    ----------
    values : sequence of float
        The user's number for each category.
    direction : {"higher", "lower"}
        Which of those numbers point to the positive class.
    words : sequence of str, optional
        What the numbers 1, 2 and so on stand for.
    """

    values: Sequence[float]
    direction: Direction = "higher"
    words: Sequence[str] | None = None

    def saved(self, rule: AnyRule) -> AnyRule:
        return replace(rule, threshold=self._value(rule.threshold), direction=self.direction)

    def printed(self, rule: AnyRule) -> AnyRule:
        return replace(self.saved(rule), categories=(None, *self.words) if self.words else None)

    def interval(self, threshold: Interval) -> Interval:
        ends = self._value(threshold.low, math.floor), self._value(threshold.high)
        estimate, level = self._value(threshold.estimate), threshold.confidence_level
        return Interval(estimate, min(ends), max(ends), math.nan, level)

    def ends(self, threshold: Interval, rule: Rule) -> str:
        interval = self.interval(threshold)
        return f"{self._name(interval.low)} to {self._name(interval.high)}"

    def ticks(self) -> list[str]:
        return [self._name(value) for value in self.values]

    def _value(self, index: float, rounding: Any = math.ceil) -> float:
        beyond = math.inf if self.direction == "higher" else -math.inf
        values: list[float] = [-beyond, *self.values, beyond]
        return values[1 + int(rounding(min(max(index, -1), len(self.values))))]

    def _name(self, value: float) -> str:
        if math.isinf(value):
            return "past the highest" if value > 0 else "past the lowest"
        return self.words[int(value) - 1] if self.words else f"{value:.15g}"
