"""The rules that a figure marks, whichever result they were passed as."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Protocol, TypeAlias

from roccvx.arrays import Floats
from roccvx.errors import InputError
from roccvx.operating.grey_zone import GreyZone
from roccvx.operating.point import OperatingPoint, defined_figures
from roccvx.operating.rule import Rule


class Uncertain(Protocol):
    """A point with its intervals, as the bootstrap gives it."""

    @property
    def point(self) -> OperatingPoint: ...
    @property
    def region(self) -> Floats: ...
    @property
    def threshold(self) -> Any: ...
    @property
    def fpr(self) -> Any: ...


class Ends(Protocol):
    """A grey zone, its intervals or its performance."""

    @property
    def rule_out(self) -> Rule | Uncertain: ...
    @property
    def rule_in(self) -> Rule | Uncertain: ...


Marked: TypeAlias = Rule | Uncertain | Ends
Points: TypeAlias = Marked | Iterable[Marked] | None

RULE_OUT, RULE_IN = "Rule out", "Rule in"


class Spot(NamedTuple):
    """A point to mark, its intervals if it came with them, and its part in a grey zone."""

    point: OperatingPoint
    intervals: Uncertain | None = None
    role: str | None = None

    @property
    def is_maximin(self) -> bool:
        return self.point.criterion_name in ("maximin", "equal error")

    @property
    def name(self) -> str:
        """The criterion in a few words."""
        point, name = self.point, self.role or self.point.criterion_name
        name += f", prior {point.prior:.3g}" if name == "Bayes" else ""
        return name[:1].upper() + name[1:] + " (a minimum)" * (point.kind == "minimum")

    @property
    def level(self) -> str:
        assert self.intervals
        return f"{100 * self.intervals.fpr.confidence_level:g}%"


def read_spots(points: Any) -> list[Spot]:
    """A spot for each point, and two in a row for each grey zone."""
    spots = []
    for given in points if isinstance(points, Iterable) else [] if points is None else [points]:
        zone = getattr(given, "zone", given)
        if isinstance(zone, GreyZone) and zone.single:
            spots.append(Spot(zone.single))
        elif hasattr(given, "rule_out"):
            spots += [_spot(given.rule_out, RULE_OUT), _spot(given.rule_in, RULE_IN)]
        else:
            spots.append(_spot(given, None))
    return spots


def zones(spots: list[Spot]) -> list[tuple[OperatingPoint, OperatingPoint]]:
    """The two ends of each grey zone."""
    return [(s.point, spots[at + 1].point) for at, s in enumerate(spots) if s.role == RULE_OUT]


def at_counts(rule: Any, name: str) -> OperatingPoint:
    """A rule that has counts, as the point of its counted rates."""
    fpr, tpr = rule.observed.rates
    return OperatingPoint(
        **rule.rule_fields(),
        **defined_figures(fpr, tpr, rule.prevalence),
        slope=None,
        gain=None,
        gains=None,
        prior=None,
        prevalence=rule.prevalence,
        observed=rule.observed,
        criterion=name,
        criterion_name=name,
    )


def _spot(given: Any, role: str | None) -> Spot:
    if isinstance(given, OperatingPoint):
        return Spot(given, None, role)
    if isinstance(getattr(given, "point", None), OperatingPoint):
        return Spot(given.point, given, role)
    if isinstance(given, Rule):
        return Spot(at_counts(given, "rule"), None, role)
    raise InputError(
        f"points holds {given!r}; pass what operating_point or grey_zone returns, on a curve or "
        "its bootstrap, or what evaluate does"
    )
