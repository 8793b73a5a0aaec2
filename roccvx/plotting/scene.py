"""What one call draws: a curve and its data, with the points and the band that the user adds."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from roccvx.arrays import Floats
from roccvx.data.scales import Categories
from roccvx.errors import InputError
from roccvx.operating.criterion import Criterion, Prior, check_prior, resolve
from roccvx.operating.expected_gain import Bayes, Youden
from roccvx.operating.point import OperatingPoint
from roccvx.operating.reading import Reader
from roccvx.paths.polyline import Polyline
from roccvx.plotting import trace


class Limits(Protocol):
    """A confidence band, as the bootstrap gives it."""

    @property
    def fpr(self) -> Floats: ...
    @property
    def low(self) -> Floats: ...
    @property
    def high(self) -> Floats: ...
    @property
    def confidence_level(self) -> float: ...
    @property
    def simultaneous(self) -> bool: ...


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


Points: TypeAlias = OperatingPoint | Uncertain | Iterable[OperatingPoint | Uncertain] | None


class Spot(NamedTuple):
    """A point to mark, and its intervals if it came with them."""

    point: OperatingPoint
    intervals: Uncertain | None

    @property
    def is_maximin(self) -> bool:
        return self.point.criterion.startswith(("maximin", "equal error"))

    @property
    def name(self) -> str:
        """The criterion in a few words."""
        point = self.point
        name = re.split(", where| over priors", point.criterion)[0].removeprefix("a ")
        name = name.replace("<=", "≤").replace(">=", "≥")
        name += f", prior {point.prior:.3g}" if name == "Bayes" else ""
        return name[:1].upper() + name[1:] + " (a minimum)" * (point.kind == "minimum")

    @property
    def level(self) -> str:
        assert self.intervals
        return f"{100 * self.intervals.fpr.confidence_level:g}%"


@dataclass(frozen=True, eq=False)
class Scene:
    """The arguments of `Curve.plot`, checked, and what several kinds of figure derive from them."""

    reader: Reader
    spots: list[Spot]
    band: Limits | None
    criterion: Criterion | None
    stated: Prior | None
    observed: bool
    guides: bool

    @classmethod
    def checked(
        cls,
        reader: Reader,
        points: Points,
        band: Limits | None,
        criterion: Criterion | None,
        prior: Prior | None,
        observed: bool,
        guides: bool,
    ) -> "Scene":
        """A criterion given without points has its own point marked."""
        listed = points if isinstance(points, Iterable) else [] if points is None else [points]
        spots = [_spot(point) for point in listed]
        if criterion is not None and not spots:
            spots = [Spot(reader.best(criterion), None)]
        if band is not None and not hasattr(band, "simultaneous"):
            raise InputError(f"band={band!r} is not a band; pass curve.bootstrap().band()")
        stated = None if prior is None else check_prior(prior)
        return cls(reader, spots, band, criterion, stated, observed, guides)

    @cached_property
    def outline(self) -> Floats:
        """The fitted curve's FPR and TPR."""
        return trace.outline(self.reader.path)

    @cached_property
    def empirical(self) -> Reader | None:
        """The observed curve, if it is wanted and is not the fitted curve itself."""
        path, data = self.reader.path, self.reader.data
        same = isinstance(path, Polyline) and np.array_equal(path.above, data.above)
        return Reader(Polyline(data.above), data.scale, data) if self.observed > same else None

    @property
    def prior(self) -> float:
        """The prior behind precision: the one stated, else a point's, else the data's."""
        known = [self.stated, *(spot.point.prevalence for spot in self.spots)]
        prior = next((prior for prior in known if prior is not None), self.reader.data.prevalence)
        if prior is None:
            raise InputError("precision needs a prior, and the class sizes are unknown; pass prior")
        return float(resolve(prior, self.reader.data.prevalence))

    @property
    def bayes(self) -> Bayes:
        """The prior and gains of the first point that has them, or else Youden's."""
        for point, _ in self.spots:
            if point.gains and point.prior is not None and 0 < point.prior < 1:
                return Bayes(point.prior, point.gains)
        return Youden()

    def limits(self) -> tuple[Floats, Floats, str]:
        """The band's lower and upper curve, and its name."""
        assert self.band
        band = self.band
        table = np.stack([band.fpr, band.low, band.high])[:, np.argsort(band.fpr)]
        fpr = np.union1d(band.fpr, trace.LEVELS.clip(table[0, 0], table[0, -1]))
        low, high = (np.stack([fpr, np.interp(fpr, table[0], tpr)]) for tpr in table[1:])
        if fpr.size > 1 and fpr[0] == 0:
            # A curve may rise at once, so the limit at the grid's first FPR holds all the way down.
            high[1, 1:] = np.maximum(high[1, 1:], table[2, table[0].searchsorted(0, "right")])
            high = np.column_stack([[0, trace.LEVELS[1]], high])
        kind = "simultaneous" if band.simultaneous else "pointwise"
        return low, high, f"{100 * band.confidence_level:g}% {kind} band"

    def caption(self, spot: Spot) -> str:
        """A point's entry in the legend: its criterion and, among the guides, its rule."""
        point, scale = spot.point, self.reader.data.scale
        if not self.guides or (point.threshold is None and point.constant is None):
            return spot.name
        rule = point.rule("").removeprefix("positive if  ").replace(">=", "≥").replace("<=", "≤")
        if isinstance(scale, Categories) and point.constant is None:
            rule = f"top {scale.size - point.threshold} of {scale.size} ratings"
        return f"{spot.name}: {rule}"


def _spot(given: Any) -> Spot:
    if isinstance(given, OperatingPoint):
        return Spot(given, None)
    if isinstance(getattr(given, "point", None), OperatingPoint):
        return Spot(given.point, given)
    raise InputError(
        f"points holds {given!r}; pass what operating_point returns, on a curve or its bootstrap"
    )
