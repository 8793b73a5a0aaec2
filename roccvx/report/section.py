"""One detector's part of a report, as a user of the library asks for it."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from numbers import Real
from typing import Any

from roccvx.curve import Curve
from roccvx.data import checks
from roccvx.errors import InputError
from roccvx.operating.criterion import Criterion, Prior, check_criterion
from roccvx.operating.triage import check_triage
from roccvx.paths.polyline import Polyline
from roccvx.summary.cutoff import OneThreshold
from roccvx.summary.decision import Goal
from roccvx.summary.finding import Area, Finding
from roccvx.summary.naming import Naming, Ratings
from roccvx.summary.zone import TwoThresholds
from roccvx.uncertainty.bootstrap import Bootstrap
from roccvx.uncertainty.interval import Interval


@dataclass(frozen=True, eq=False)
class Section:
    """A fitted curve, and the criterion that picks its rule.

    Parameters
    ----------
    name : str
        The heading, and what the rule calls the score.
    curve : Curve
        The fit.
    criterion : Criterion, optional
        Left out only for a grey zone with `rule_out` and `rule_in`.
    bootstrap : Bootstrap, optional
        The curve's own. It adds the best threshold's interval, new cases and the bands.
    auc : Interval, optional
        The observed AUC, from `auc_interval`.
    confidence_level : float
        Of the intervals.
    prior : float or "sample", optional
        As for `Curve.operating_point`.
    ratings : sequence, optional
        What the categories of a rating table are called, the least suspicious first.
    notes : sequence of str
        Remarks to show under the rule.
    rule_out, rule_in, review_cost : optional
        They ask for a grey zone, as in `Curve.grey_zone`.

    Raises
    ------
    InputError
        If an argument is of the wrong kind, or does not belong to `curve`.

    Examples
    --------
    >>> import roccvx
    >>> curve = roccvx.fit([0, 0, 1, 1], [90, 110, 130, 160], method="empirical")
    >>> section = Section("glucose", curve, roccvx.Youden())
    """

    name: str
    curve: Curve
    criterion: Criterion | None = None
    bootstrap: Bootstrap | None = None
    auc: Interval | None = None
    confidence_level: float = 0.95
    prior: Prior | None = None
    ratings: Sequence[Any] | None = None
    notes: Sequence[str] = ()
    _: KW_ONLY
    rule_out: Criterion | None = None
    rule_in: Criterion | None = None
    review_cost: float | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.curve, Curve):
            raise InputError(f"curve={self.curve!r} is not a Curve; pass what fit returns")
        checks.probability("confidence_level", self.confidence_level)
        if self.auc is not None and not isinstance(self.auc, Interval):
            raise InputError(f"auc={self.auc!r} is not an Interval; pass what auc_interval returns")
        if self.bootstrap is not None and not (
            isinstance(self.bootstrap, Bootstrap)
            and self.bootstrap._reader.data is self.curve._data
        ):
            raise InputError(f"bootstrap is not that of {self.curve!r}; pass curve.bootstrap()")
        self._goal()
        self._naming()

    @cached_property
    def _finding(self) -> Finding:
        curve = self.curve
        area = self.auc.estimate if self.auc else Polyline(curve._data.above).area().item()
        sizes: Any = curve.n_negative, curve.n_positive
        finding = Finding(
            name=str(self.name),
            naming=self._naming(),
            sizes=None if None in sizes else sizes,
            area=Area(area, self.auc),
            curve=curve,
            remarks=[*map(str, self.notes)],
        )
        if curve._data.kind == "ratings" and self.ratings is None:
            finding.remarks.append("Ratings count from 0, the least suspicious.")
        finding.decide(self._goal(), self.bootstrap, self.confidence_level)
        return finding

    def _goal(self) -> Goal:
        zone: dict[str, Any] = {k: getattr(self, k) for k in ("review_cost", "rule_out", "rule_in")}
        if all(value is None for value in zone.values()):
            return OneThreshold(check_criterion(self.criterion), self.prior)
        zone |= {"bayes": self.criterion, "prior": self.prior}
        check_triage(**zone)
        return TwoThresholds(**zone)

    def _naming(self) -> Naming:
        data, score = self.curve._data, str(self.name)
        if self.ratings is None:
            return Naming(score)
        names, categories = [*self.ratings], data.scale.size if data.kind == "ratings" else 0
        if len(names) != categories:
            raise InputError(
                f"ratings has {len(names)} names for {categories} categories; pass one each"
            )
        if all(isinstance(name, Real) for name in names):
            return Ratings(score, names, "higher" if names[0] <= names[-1] else "lower")
        return Ratings(score, range(1, len(names) + 1), words=[*map(str, names)])
