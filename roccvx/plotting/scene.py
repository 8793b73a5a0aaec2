"""What one call draws: a curve and its data, with the points and the band that the user adds."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from roccvx.arrays import Floats
from roccvx.errors import InputError
from roccvx.operating.criterion import Criterion, Prior, check_prior, resolve
from roccvx.operating.expected_gain import Bayes, Youden
from roccvx.operating.net_benefit import DecisionCurve
from roccvx.operating.reading import Reader
from roccvx.paths.polyline import Polyline
from roccvx.plotting import style, trace
from roccvx.plotting.spots import RULE_OUT, Points, Spot, read_spots

_SIGNS = {">=": "≥<", "<=": "≤>", ">": ">≤", "<": "<≥"}
"""Each comparison, typeset, and its opposite."""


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


@dataclass(frozen=True, eq=False)
class Scene:
    """The arguments of `Curve.plot`, checked, and what several kinds of figure derive from them."""

    reader: Reader
    spots: list[Spot]
    band: Limits | DecisionCurve | None
    criterion: Criterion | None
    stated: Prior | None
    observed: bool
    guides: bool

    @classmethod
    def checked(
        cls,
        reader: Reader,
        points: Points,
        band: Limits | DecisionCurve | None,
        criterion: Criterion | None,
        prior: Prior | None,
        observed: bool,
        guides: bool,
    ) -> "Scene":
        """A criterion given without points has its own point marked."""
        spots = read_spots(points)
        if criterion is not None and not spots:
            spots = [Spot(reader.best(criterion))]
        if band is not None and not (
            hasattr(band, "simultaneous") or isinstance(band, DecisionCurve)
        ):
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
        for point, *_ in self.spots:
            if point.gains and point.prior is not None and 0 < point.prior < 1:
                return Bayes(point.prior, point.gains)
        return Youden()

    def limits(self) -> tuple[Floats, Floats, str]:
        """The band's lower and upper curve, and its name."""
        band = self.band
        if band is None or isinstance(band, DecisionCurve):
            raise InputError(f"band={band!r} suits only kind='decision'; pass boot.band()")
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
        if not self.guides or point.threshold is point.constant is point.setting is None:
            return spot.name
        if point.constant is not None or point.setting is not None:
            return f"{spot.name}: {style.printable(point.rule())}"
        out = spot.role == RULE_OUT
        if scale.latent:
            some = f"lowest {point.threshold}" if out else f"top {scale.size - point.threshold}"
            return f"{spot.name}: {some} of {scale.size} ratings"
        return f"{spot.name}: {_SIGNS[point.sign][out]} {point.printed_threshold}"
