"""Grey zones: one threshold rules cases out, another rules them in, and the rest stay undecided."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from roccvx import records
from roccvx.arrays import Floats
from roccvx.display import Tabular, stacked
from roccvx.operating import loading
from roccvx.operating.criterion import Prior
from roccvx.operating.expected_gain import Youden
from roccvx.operating.point import Observed, OperatingPoint
from roccvx.operating.reading import Reader
from roccvx.operating.rule import Rule
from roccvx.operating.triage import Triage


class ClassCounts(NamedTuple):
    """The cases of each class that got one decision."""

    negatives: float
    positives: float


class ZoneCounts(NamedTuple):
    """The data's 3x2 table. Weighted counts are scaled to the number of cases."""

    ruled_out: ClassCounts
    undecided: ClassCounts
    ruled_in: ClassCounts

    @property
    def within(self) -> Floats:
        """The share of the negatives that is undecided, and that of the positives."""
        return np.asarray(np.divide(self.undecided, np.sum(self, axis=0)))


@dataclass(frozen=True, kw_only=True, repr=False)
class GreyZone(Tabular):
    """A rule with three outcomes, from `Curve.grey_zone`.

    Attributes
    ----------
    rule_out : OperatingPoint
        The cases that this rule calls negative are ruled out.
    rule_in : OperatingPoint
        The cases that this rule calls positive are ruled in.
    single : OperatingPoint or None
        If the two rules meet or cross, the one rule that decides every case. Its threshold is the
        one between theirs that lies nearest to Youden's.
    observed : ZoneCounts or None
        The data's `ruled_out`, `undecided` and `ruled_in` cases, each as `negatives` and
        `positives`.
    undecided : float or None
        The share of cases in the zone: each class's counted share, mixed by `prevalence`.
    prevalence : float or None
        The stated prior, or else the data's share of positives.
    review_cost, gain : float or None
        The cost of a review, if that set the zone, and the expected gain net of reviews.
    notes : tuple of str
        Why the zone is empty, if it is.

    Examples
    --------
    >>> import roccvx
    >>> curve = roccvx.fit_scores(negatives=[1, 2, 3, 5], positives=[4, 6, 7, 8], method="hull")
    >>> zone = curve.grey_zone(rule_out=roccvx.Target(min_tpr=1), rule_in=roccvx.Target(max_fpr=0))
    >>> zone.observed.undecided, zone.undecided
    (ClassCounts(negatives=1, positives=1), 0.25)
    """

    rule_out: OperatingPoint
    rule_in: OperatingPoint
    single: OperatingPoint | None
    observed: ZoneCounts | None
    undecided: float | None
    prevalence: float | None
    review_cost: float | None
    gain: float | None
    notes: tuple[str, ...]

    @property
    def empty(self) -> bool:
        """Whether one threshold decides every case."""
        return self.single is not None

    @property
    def ends(self) -> tuple[OperatingPoint, OperatingPoint]:
        """The two rules that are applied: `rule_out` and `rule_in`, or `single` twice."""
        return self.single or self.rule_out, self.single or self.rule_in

    def predict(self, scores: ArrayLike) -> NDArray[np.int8]:
        """Decide each case.

        Parameters
        ----------
        scores : array
            Numbers, or the names of categories if the curve was fitted to such.

        Returns
        -------
        array of the same shape
            1 if ruled in, 0 if ruled out, and -1 if undecided.

        Raises
        ------
        InputError
            If a score is missing, or the curve had no thresholds.
        """
        kept, ruled_in = (point.predict(scores) for point in self.ends)
        return np.select([ruled_in, kept], [1, -1], 0).astype(np.int8)

    def rule(self, name: str = "score") -> str:
        """The rule in words.

        Parameters
        ----------
        name : str
            What to call the score.

        Returns
        -------
        str
        """
        return zone_rule(*self.ends, name)

    def to_dict(self) -> dict[str, Any]:
        """The zone as strict, versioned JSON data.

        Returns
        -------
        dict
            The attributes, with each point as its own `to_dict` gives it.
        """
        points = {name: point.to_dict() for name in _POINTS if (point := getattr(self, name))}
        return records.versioned(self) | points

    @classmethod
    def from_dict(cls, record: dict[str, Any]) -> "GreyZone":
        """Load a saved zone.

        Parameters
        ----------
        record : dict
            What `to_dict` returned.

        Returns
        -------
        GreyZone

        Raises
        ------
        InputError
            If the record is incomplete, or comes from a later release.
        """
        with loading.reading(record, "grey zone"):
            table, single = record["observed"], record["single"]
            return cls(
                rule_out=OperatingPoint.from_dict(record["rule_out"]),
                rule_in=OperatingPoint.from_dict(record["rule_in"]),
                single=None if single is None else OperatingPoint.from_dict(single),
                observed=table
                and ZoneCounts(*(ClassCounts(**table[r]) for r in ZoneCounts._fields)),
                notes=tuple(record["notes"]),
                **{name: records.number(name, record[name]) for name in _NUMBERS},
            )

    def _columns(self) -> dict[str, Any]:
        """A row for each decision, with the threshold that bounds it."""
        low, high = self.ends
        counts = self.observed or [(None, None)] * 3
        rows = zip(ZoneCounts._fields, (low.threshold, None, high.threshold), counts, strict=True)
        return stacked(
            {
                "decision": name,
                "threshold": threshold,
                "negatives": negatives,
                "positives": positives,
            }
            for name, threshold, (negatives, positives) in rows
        )

    def __repr__(self) -> str:
        share = "" if self.undecided is None else f"; {self.undecided:.1%} undecided"
        return "\n".join([f"GreyZone({self.rule()}{share})", *self.notes])


_OPPOSITE = {">=": "<", ">": "<=", "<=": ">", "<": ">="}
_POINTS = "rule_out", "rule_in", "single"
_NUMBERS = "undecided", "prevalence", "review_cost", "gain"


def grey_zone(reader: Reader, triage: Triage) -> GreyZone:
    """The zone between the points that a triage's two criteria choose on one curve."""
    rule_out, rule_in = (
        reader.best(end, triage.prior) for end in (triage.rule_out, triage.rule_in)
    )
    single = _single(reader, rule_out, rule_in, triage.prior)
    low, high = single or rule_out, single or rule_in
    rates = np.array([(low.fpr, low.tpr), (high.fpr, high.tpr)])
    table = low.observed and high.observed and zone_counts(low.observed, high.observed)
    within = table.within if table else rates[0] - rates[1]
    prevalence = low.prevalence or reader.data.prevalence
    return GreyZone(
        rule_out=rule_out,
        rule_in=rule_in,
        single=single,
        observed=table,
        undecided=prevalence and float(within @ [1 - prevalence, prevalence]),
        prevalence=prevalence,
        review_cost=triage.review_cost,
        gain=prevalence and triage.gain(rates, prevalence),
        notes=() if single is None else _why_empty(single, triage, reader.data.prevalence),
    )


def zone_counts(rule_out: Observed, rule_in: Observed) -> ZoneCounts:
    """The 3x2 table, from the 2x2 tables of the two ends."""
    return ZoneCounts(
        ruled_out=ClassCounts(rule_out.tn, rule_out.fn),
        undecided=ClassCounts(rule_out.fp - rule_in.fp, rule_out.tp - rule_in.tp),
        ruled_in=ClassCounts(rule_in.fp, rule_in.tp),
    )


def zone_rule(rule_out: Rule, rule_in: Rule, name: str) -> str:
    """The two ends in words."""
    if rule_out.rule_fields() == rule_in.rule_fields():
        return rule_in.rule(name)
    ends = ("negative", rule_out, _OPPOSITE[rule_out.sign]), ("positive", rule_in, rule_in.sign)
    clauses = [
        f"{call} {_condition(end, name, sign)}" for call, end, sign in ends if end.constant is None
    ]
    return ", ".join([*clauses, "otherwise undecided"]) if clauses else "decide no case"


def _condition(end: Rule, name: str, sign: str) -> str:
    parts = [] if end.threshold is None else [f"if {name} {sign} {end.printed_threshold}"]
    parts += [] if end.setting is None else [f"by setting {end.setting}"]
    return " ".join(parts) or "past an unknown threshold"


def _why_empty(single: OperatingPoint, triage: Triage, prevalence: float | None) -> tuple[str, ...]:
    if triage.review_cost is not None:
        return (f"The zone is empty: at no score is a review worth {triage.review_cost:g}.",)
    fpr, tpr = np.array([single.observed.rates if single.observed else (single.fpr, single.tpr)]).T
    if all(end.met(fpr, tpr, prevalence) for end in (triage.rule_out, triage.rule_in)):
        return ("The zone is empty: its two rules meet or cross, so one threshold serves both.",)
    return (
        "The zone is empty, as its two rules cross, and the threshold between them misses a limit. "
        "The rule-out criterion should be the one that guards against misses.",
    )


def _strictness(point: OperatingPoint) -> Any:
    """A number that grows as a rule calls fewer cases positive."""
    if point.threshold is None or point.setting is not None:
        return -point.fpr - point.tpr
    return point.threshold if point.direction == "higher" else -point.threshold


def _single(
    reader: Reader, rule_out: OperatingPoint, rule_in: OperatingPoint, prior: Prior | None
) -> OperatingPoint | None:
    """If the rules cross, any threshold between them keeps a floor on TPR and a cap on FPR."""
    if _strictness(rule_out) < _strictness(rule_in):
        return None
    if _strictness(rule_out) == _strictness(rule_in):
        return rule_in
    return sorted([rule_in, reader.best(Youden(), prior), rule_out], key=_strictness)[1]
