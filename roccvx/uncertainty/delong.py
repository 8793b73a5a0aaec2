"""Intervals and tests for the exact AUC, from DeLong's variance."""

import math
from dataclasses import replace
from functools import partial
from typing import Literal

from numpy.typing import ArrayLike
from scipy import special

from roccvx.data import checks
from roccvx.data.cases import Cases, Direction, NanPolicy, read_cases, read_paired
from roccvx.data.sorting import both
from roccvx.errors import InputError
from roccvx.uncertainty.area import area_interval
from roccvx.uncertainty.influence import Spread, deviations, spread
from roccvx.uncertainty.interval import Comparison, Interval

_ROUNDING = 1e-12
"""Two areas closer than this differ only by the order in which weights were summed."""


def auc_interval(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    confidence_level: float = 0.95,
    method: Literal["auto", "delong"] = "auto",
    pos_label: object = None,
    neg_label: object = None,
    direction: Direction = "higher",
    counts: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
) -> Interval:
    """The exact AUC with a confidence interval, in the time of one sort.

    Parameters
    ----------
    y_true, y_score, pos_label, neg_label, direction, counts, sample_weight, nan_policy
        As in `auc`, for one marker.
    confidence_level : float
    method : {"auto", "delong"}
        ``"delong"`` is the textbook ``AUC +- z SE``, clipped to [0, 1]. It covers too seldom in
        small samples and near 1. The default covers there too, and agrees with it in large ones.
    groups : array of shape (n,), optional
        The patient, user or image of each row. Rows of one group may be dependent.

    Returns
    -------
    Interval
        Its ``standard_error`` is DeLong's under either method.

    Examples
    --------
    >>> auc_interval([0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 4, 5, 6, 7, 8])
    Interval(1, 95% CI 0.5644 to 1)
    """
    level = checks.probability("confidence_level", confidence_level)
    checks.choice("method", method, ("auto", "delong"))
    cases = read_cases(
        y_true,
        y_score,
        pos_label=pos_label,
        neg_label=neg_label,
        direction=direction,
        counts=counts,
        sample_weight=sample_weight,
        groups=groups,
        nan_policy=nan_policy,
    )
    area, error = _estimate(cases)
    if method == "delong":
        return _wald(area, error.variance, level, math.inf, least=0.0)
    n_negative, n_positive = error.sizes.tolist()
    return area_interval(area, error.variance, n_negative, n_positive, level, units=error.units)


def compare_auc(
    y_true: ArrayLike,
    score_a: ArrayLike,
    score_b: ArrayLike,
    *,
    y_true_b: ArrayLike | None = None,
    confidence_level: float = 0.95,
    pos_label: object = None,
    neg_label: object = None,
    direction: Direction = "higher",
    direction_b: Direction | None = None,
    counts: ArrayLike | None = None,
    counts_b: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    sample_weight_b: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    groups_b: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
) -> Comparison:
    """DeLong's test of ``AUC(score_a) - AUC(score_b) = 0``, two-sided.

    Parameters
    ----------
    y_true, score_a, score_b : arrays of shape (n,)
        Labels, and two detectors' scores on the same rows. The statistic is referred to the normal.
    y_true_b : array, optional
        The labels of `score_b`, if it comes from an independent sample. The statistic is then
        referred to Student's t with Welch's degrees of freedom.
    confidence_level : float
        Of the difference's interval.
    pos_label, neg_label, direction, counts, sample_weight, groups, nan_policy
        As in `auc_interval`. In a paired test, ``"omit"`` drops a row that lacks either score.
    direction_b : {"higher", "lower"}, optional
        The direction of `score_b`, if it is not `direction`.
    counts_b, sample_weight_b, groups_b : arrays, optional
        The same for the rows of `y_true_b`. Each comes together with its first-sample twin.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> result = compare_auc([0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6], [1, 5, 4, 3, 2, 6])
    >>> round(result.difference.estimate, 3), round(result.pvalue, 3)
    (0.333, 0.221)
    """
    level = checks.probability("confidence_level", confidence_level)
    direction_b = direction if direction_b is None else direction_b
    checks.choice("direction", direction, ("higher", "lower"))
    checks.choice("direction_b", direction_b, ("higher", "lower"))
    shared = dict(
        pos_label=pos_label, neg_label=neg_label, direction=direction, nan_policy=nan_policy
    )
    read = partial(read_cases, **shared)
    first = {"counts": counts, "sample_weight": sample_weight, "groups": groups}
    second = {"counts": counts_b, "sample_weight": sample_weight_b, "groups": groups_b}
    for name in first:
        if second[name] is not None and y_true_b is None:
            raise InputError(f"{name}_b belongs to a second sample; pass y_true_b too, or drop it")
        if y_true_b is not None and (first[name] is None) != (second[name] is None):
            raise InputError(
                f"with y_true_b each sample has its own rows; pass {name} and {name}_b"
            )

    if y_true_b is None:
        a, b = read_paired(y_true, {"score_a": score_a, "score_b": score_b}, **shared, **first)
        return _paired(a, replace(b, direction=direction_b), level)
    estimates = []
    for names, labels, scores, options in (
        ("y_true and score_a", y_true, score_a, first),
        ("y_true_b and score_b", y_true_b, score_b, {**second, "direction": direction_b}),
    ):
        try:
            estimates.append(_estimate(read(labels, scores, **options)))  # type: ignore[arg-type]
        except InputError as error:
            raise InputError(f"in the sample of {names}: {error}") from None
    return _unpaired(*estimates[0], *estimates[1], level)


def _estimate(cases: Cases) -> tuple[float, Spread]:
    area, deviation = deviations(cases)
    return area, spread(cases, deviation)


def _paired(a: Cases, b: Cases, level: float) -> Comparison:
    (area_a, deviation), (area_b, other) = both(deviations, a, b, a.scores.size)
    deviation -= other
    return _test(area_a - area_b, spread(a, deviation).variance, level, math.inf)


def _unpaired(area_a: float, a: Spread, area_b: float, b: Spread, level: float) -> Comparison:
    variance = a.variance + b.variance
    freedom = math.inf
    if variance > 0:
        freedom = 1 / sum((x.variance / variance) ** 2 / max(x.units - 1, 1) for x in (a, b))
    return _test(area_a - area_b, variance, level, freedom)


def _test(difference: float, variance: float, level: float, freedom: float) -> Comparison:
    if abs(difference) < _ROUNDING:
        difference = statistic = 0.0
    else:
        statistic = difference / math.sqrt(variance) if variance else difference * math.inf
    pvalue = 2 * float(special.stdtr(freedom, -abs(statistic)))
    return Comparison(_wald(difference, variance, level, freedom, least=-1.0), statistic, pvalue)


def _wald(estimate: float, variance: float, level: float, freedom: float, least: float) -> Interval:
    error = math.sqrt(variance)
    margin = -error * float(special.stdtrit(freedom, (1 - level) / 2))
    low, high = max(estimate - margin, least), min(estimate + margin, 1.0)
    return Interval(estimate, low, high, error, level)
