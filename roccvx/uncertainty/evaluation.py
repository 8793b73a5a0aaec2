"""Applying a threshold or a saved point to cases, to count how it performs."""

from dataclasses import replace
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from roccvx.data import checks, scores
from roccvx.data.cases import Direction, NanPolicy, read_cases
from roccvx.data.effective import effective_counts
from roccvx.data.sample import Sample
from roccvx.data.scales import Scale
from roccvx.errors import InputError
from roccvx.operating.counts import few_cases_notes, observed_at
from roccvx.operating.criterion import Prior, check_prior, resolve
from roccvx.operating.grey_zone import GreyZone
from roccvx.operating.point import Observed, OperatingPoint
from roccvx.operating.rule import Rule
from roccvx.uncertainty.performance import Performance, Table, at_prevalence, zero_count_notes
from roccvx.uncertainty.zone_performance import ZonePerformance, zone_performance

_SINGLE_DIGITS = 6
"""A float32 keeps every decimal number of this many digits."""


@overload
def evaluate(
    y_true: ArrayLike, y_score: ArrayLike, threshold: GreyZone, *args: Any, **keywords: Any
) -> ZonePerformance: ...
@overload
def evaluate(
    y_true: ArrayLike,
    y_score: ArrayLike,
    threshold: float | str | OperatingPoint,
    *args: Any,
    **keywords: Any,
) -> Performance: ...
def evaluate(
    y_true: ArrayLike,
    y_score: ArrayLike,
    threshold: float | str | OperatingPoint | GreyZone,
    prior: Prior | None = None,
    confidence_level: float = 0.95,
    *,
    pos_label: object = None,
    neg_label: object = None,
    direction: Direction | None = None,
    counts: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
) -> Performance | ZonePerformance:
    """Count how a rule performs on labelled scores, with an interval for each figure.

    Parameters
    ----------
    y_true, y_score : array of shape (n,)
        The labels and the scores: the study's own, or a new cohort's.
    threshold : float, category, OperatingPoint or GreyZone
        The rule. A score equal to the threshold is called positive.
    prior : float or "sample", optional
        The prevalence behind precision and NPV; "sample" takes the data's own. By default it is
        the point's `prevalence`, and without one they are left out.
    confidence_level : float
        Of each interval.
    pos_label, neg_label : optional
        As for `fit`.
    direction : {"higher", "lower"}, optional
        The side of the threshold that is called positive: by default the point's, or "higher".
    counts, sample_weight, groups : array, optional
        As for `fit`.
    nan_policy : {"raise", "omit"}
        As for `fit`.

    Returns
    -------
    Performance or ZonePerformance
        The counts, and the figures that are ratios of them.

    Raises
    ------
    InputError
        If the data cannot be used, or `direction` contradicts the point's.

    Notes
    -----
    Proportions get Clopper-Pearson intervals [1]_, on Korn and Graubard's effective counts [2]_
    under groups or weights. Youden's index combines the two rates' limits by MOVER [3]_. Likelihood
    ratios get the log method [4]_, or MOVER if a count is zero. Predictive values at a stated prior
    follow from the ratios' limits by Bayes' rule.

    References
    ----------
    .. [1] Clopper and Pearson (1934), Biometrika 26, 404-413.
    .. [2] Korn and Graubard (1998), Survey Methodology 24, 193-201.
    .. [3] Donner and Zou (2012), Statistical Methods in Medical Research 21, 347-359.
    .. [4] Katz, Baptista, Azen and Pike (1978), Biometrics 34, 469-474.

    Examples
    --------
    >>> result = evaluate([0, 0, 0, 1, 1, 1], [1, 2, 5, 3, 6, 7], threshold=3)
    >>> result.observed, result.sensitivity
    (Observed(tp=3, fp=1, fn=0, tn=2), Interval(1, 95% CI 0.2924 to 1))
    """
    point = threshold.rule_in if isinstance(threshold, GreyZone) else threshold
    saved = point if isinstance(point, Rule) else Rule(threshold=0, direction="higher")
    if saved.categories is not None:
        y_score = checks.scores("y_score", y_score, saved.categories)
    cases = read_cases(
        y_true,
        y_score,
        pos_label=pos_label,
        neg_label=neg_label,
        direction=saved.direction if direction is None else direction,
        counts=counts,
        sample_weight=sample_weight,
        groups=groups,
        nan_policy=nan_policy,
    )
    return evaluate_any(scores.from_cases(cases), threshold, prior, confidence_level)


def evaluate_any(
    data: Sample, rule: Any, prior: Prior | None, confidence_level: float
) -> Performance | ZonePerformance:
    """How a threshold, a point or a grey zone performs."""
    if not isinstance(rule, GreyZone):
        return evaluate_sample(data, rule, prior, confidence_level)
    low, high = (evaluate_sample(data, end, prior, confidence_level) for end in rule.ends)
    return zone_performance(low, high, resolve("sample", data.prevalence))


def evaluate_sample(
    data: Sample, threshold: Any, prior: Prior | None = None, confidence_level: float = 0.95
) -> Performance:
    """How a threshold or a point performs on a sample that has not been binned."""
    level = checks.probability("confidence_level", confidence_level)
    rule = _rule(threshold, data)
    if prior is None:
        prior = getattr(threshold, "prevalence", None)
    own_counts = getattr(threshold, "observed", None)
    # A measured point is no threshold on common cases. It brings the counts of its own row.
    measured = rule.threshold is None or rule.setting is not None or not data.counted
    if data.kind == "points" and measured and own_counts:
        table = Table.plain(own_counts)
    else:
        table = _count(data, rule, level)

    found: dict[str, Any] = table.rates(level) | {"precision": None, "npv": None}
    prevalence = None if prior is None else resolve(check_prior(prior), table.prevalence)
    # A point chosen with prior="sample" holds that share as a number.
    if prior == "sample" or (prevalence == table.prevalence and own_counts == table.observed):
        found |= table.predictive_values(level)
    elif prevalence is not None:
        found |= at_prevalence(found, prevalence)

    notes = zero_count_notes(found) + few_cases_notes(data)
    if table.laxer != table.stricter:
        notes.append(
            "The threshold splits a bin, whose cases are shared out between its sides; the "
            "intervals allow for all of them lying on either."
        )
    return Performance(
        **rule.rule_fields(),
        **found,
        observed=table.observed,
        prevalence=prevalence,
        effective=table.effective,
        left_out=data.left_out,
        notes=tuple(notes),
    )


def _rule(threshold: Any, data: Sample) -> Rule:
    """The rule that a threshold or a point stands for, printed so that it is true of the data."""
    direction = data.scale.direction
    if not isinstance(threshold, Rule):
        if np.ndim(threshold):
            raise InputError(f"threshold={threshold!r} is not one value; pass them one at a time")
        value = checks.scores("threshold", [threshold], data.categories).item()
        if value != value:
            raise InputError(f"threshold={threshold!r} is missing; pass a number or a point")
        rule = Rule(threshold=value, direction=direction, categories=data.categories)
        return _in_single_precision(rule, data.scale)
    rule = Rule(**threshold.rule_fields())
    if rule.threshold is None or rule.setting is not None:
        return rule
    if rule.direction != direction:
        raise InputError(
            f"the point calls {rule.direction} scores positive, but direction={direction!r}; "
            "use the point's direction, or pass its threshold as a number"
        )
    if rule.categories and data.categories not in (None, rule.categories):
        raise InputError(
            f"the point has the categories {rule.categories}, and these data {data.categories}; "
            "pass the point and the data to roccvx.evaluate, which matches them by name"
        )
    if rule.constant is not None or rule._prints_truly(data.scale):
        return rule
    return replace(rule, decimals=None)._rounded_for(data.scale)


def _in_single_precision(rule: Rule, scale: Scale) -> Rule:
    """The rule moved onto its float32 value if cases have that, since their 0.7 is under 0.7."""
    if abs(rule.threshold) > float(np.finfo(np.float32).max):
        return rule
    single = float(np.float32(rule.threshold))
    if single == rule.threshold or float(f"{single:.{_SINGLE_DIGITS}g}") != rule.threshold:
        return rule
    recorded = single in scale.scores_near(single)
    return replace(rule, threshold=single, digits=_SINGLE_DIGITS) if recorded else rule


def _count(data: Sample, rule: Rule, level: float) -> Table:
    """The table of a rule on cases."""
    data.require_cases("evaluate")
    if rule.constant is not None:
        position: float
        position = laxer = stricter = 0 if rule.constant else data.scale.size
    elif rule.threshold is None:
        raise InputError("this point has no threshold; pass thresholds to fit_points")
    else:
        position = data.scale.locate(np.array([rule.threshold])).item()
        laxer, stricter = data.scale.bracket(rule.threshold)
    counts: list[Any] = [observed_at(data, place) for place in (position, laxer, stricter)]
    observed: Observed = counts[0]
    effective = effective_counts(data, position, level)
    return Table(observed, effective, resolve("sample", data.prevalence), *counts[1:])
