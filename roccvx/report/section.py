"""One detector's part of a report, and the results that its words, tables and figures share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from roccvx.curve import Curve
from roccvx.data import checks
from roccvx.data.sample import Sample
from roccvx.errors import InputError
from roccvx.operating.criterion import Criterion, Prior, check_criterion
from roccvx.operating.point import OperatingPoint
from roccvx.paths.polyline import Polyline
from roccvx.uncertainty.bootstrap import Bootstrap
from roccvx.uncertainty.interval import Interval
from roccvx.uncertainty.points import PointInterval


@dataclass(frozen=True, eq=False)
class Section:
    """A fitted curve, and the criterion that picks its rule.

    Parameters
    ----------
    name : str
    curve : Curve
    criterion : Bayes, Maximin, Youden, EqualError, Target or Utility
    bootstrap : Bootstrap, optional
        The curve's own. Without it the section has no intervals and no band.
    auc : Interval, optional
        The observed AUC, from `auc_interval`.
    confidence_level : float
    prior : float or "sample", optional
        As for `Curve.operating_point`.
    ratings : sequence, optional
        What the categories of a rating table are called, the least suspicious first.
    notes : sequence of str
        Remarks to show under the rule.
    """

    name: str
    curve: Curve
    criterion: Criterion
    bootstrap: Bootstrap | None = None
    auc: Interval | None = None
    confidence_level: float = 0.95
    prior: Prior | None = None
    ratings: Sequence[object] | None = None
    notes: Sequence[str] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.curve, Curve):
            raise InputError(f"curve={self.curve!r} is not a Curve; pass what fit returns")
        check_criterion(self.criterion)
        checks.probability("confidence_level", self.confidence_level)
        if self.auc is not None and not isinstance(self.auc, Interval):
            raise InputError(f"auc={self.auc!r} is not an Interval; pass what auc_interval returns")
        if self.bootstrap is not None and not (
            isinstance(self.bootstrap, Bootstrap) and self.bootstrap._reader.data is self.data
        ):
            raise InputError(f"bootstrap is not that of {self.curve!r}; pass curve.bootstrap()")
        categories = self.data.scale.size if self.data.kind == "ratings" else 0
        if self.ratings is not None and len(self.ratings) != categories:
            raise InputError(
                f"ratings has {len(self.ratings)} names for {categories} categories; pass one each"
            )

    @property
    def data(self) -> Sample:
        """What the curve was fitted to."""
        return self.curve._data

    @property
    def level(self) -> str:
        """The confidence level as a percentage."""
        return f"{100 * self.confidence_level:g}%"

    @cached_property
    def point(self) -> OperatingPoint:
        return self.curve.operating_point(self.criterion, self.prior)

    @cached_property
    def intervals(self) -> PointInterval | None:
        if self.bootstrap is None:
            return None
        return self.bootstrap.operating_point(
            self.criterion, self.confidence_level, prior=self.prior
        )

    @cached_property
    def observed_auc(self) -> Interval | float:
        return self.auc or float(Polyline(self.data.above).area()[0])

    @cached_property
    def rating_names(self) -> list[str] | None:
        """Each category's name, if the data is a rating table; by default its index."""
        if self.data.kind != "ratings":
            return None
        return list(map(str, range(self.data.scale.size) if self.ratings is None else self.ratings))
