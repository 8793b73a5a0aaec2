"""DeLong's tests: one AUC against chance, and two AUCs, paired or not."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from roccvx.data.cases import Cases, Direction, NanPolicy
from roccvx.data.designs import read_design
from roccvx.data.sorting import both
from roccvx.uncertainty.delong import default_interval, estimate, few_units, remarks
from roccvx.uncertainty.influence import Variance, placements, satterthwaite, variance
from roccvx.uncertainty.interval import Alternative, Comparison
from roccvx.uncertainty.significance import Hypothesis


def compare_auc(
    y_true: ArrayLike,
    score_a: ArrayLike,
    score_b: ArrayLike | None = None,
    *,
    y_true_b: ArrayLike | None = None,
    alternative: Alternative = "two-sided",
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
    """DeLong's test of whether two AUCs differ, or one differs from chance.

    Two detectors on the same independent, unweighted cases are referred to the normal distribution.
    Every other design is referred to Student's t.

    Parameters
    ----------
    y_true, score_a : arrays of shape (n,)
        Labels, and the first detector's scores.
    score_b : array, optional
        The second detector's scores. Without them, the first AUC is tested against one half.
    y_true_b : array, optional
        The labels of `score_b`, if it comes from an independent sample.
    alternative : {"two-sided", "greater", "less"}
        ``"greater"`` asks whether `score_a` has the greater AUC.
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

    Raises
    ------
    InputError
        If the areas differ but the sample gives their difference no variance. One detector that
        separates independent, unweighted cases perfectly gets an exact p-value against chance.

    References
    ----------
    DeLong, DeLong and Clarke-Pearson (1988), Biometrics 44, 837-845.

    Examples
    --------
    >>> result = compare_auc([0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6], [1, 5, 4, 3, 2, 6])
    >>> round(result.difference.estimate, 3), round(result.pvalue, 3)
    (0.333, 0.221)
    """
    hypothesis = Hypothesis(confidence_level, alternative)
    design = read_design(
        (y_true, y_true_b),
        (score_a, score_b),
        (direction, direction_b),
        counts=(counts, counts_b),
        sample_weight=(sample_weight, sample_weight_b),
        groups=(groups, groups_b),
        pos_label=pos_label,
        neg_label=neg_label,
        nan_policy=nan_policy,
    )
    test = _against_chance if score_b is None else _paired if y_true_b is None else _unpaired
    return replace(test(hypothesis, *design.detectors), left_out=design.left_out)


def _against_chance(hypothesis: Hypothesis, cases: Cases) -> Comparison:
    area, found = estimate(cases)
    notes = remarks(cases, area, found)
    if area not in (0, 1) or not cases.simple:
        return hypothesis.test(area - 0.5, found.value, found.df, notes=notes, limits=(-0.5, 0.5))

    # Under chance every order of the labels is as likely as the one that separates them.
    m, n = found.units
    tail = math.exp(math.lgamma(m + 1) + math.lgamma(n + 1) - math.lgamma(m + n + 1))
    greater, less = (tail, 1.0) if area else (1.0, tail)
    ends = default_interval(area, found, hypothesis.two_sided_level)
    return Comparison(
        hypothesis.sided(area - 0.5, ends.low - 0.5, ends.high - 0.5, 0.0, (-0.5, 0.5)),
        math.copysign(math.inf, area - 0.5),
        hypothesis.pvalue(greater, less),
        alternative=hypothesis.alternative,
        notes=(*notes, "The p-value is that of the exact Mann-Whitney test."),
    )


def _paired(hypothesis: Hypothesis, a: Cases, b: Cases) -> Comparison:
    (area_a, centred), (area_b, other) = both(placements, a, b, a.scores.size)
    centred -= other
    found = variance(a, centred)
    df, notes = math.inf if a.simple else found.df, few_units(a, found)
    result = hypothesis.test(area_a - area_b, found.value, df, notes=notes, limits=(-1.0, 1.0))
    return _unless_both_perfect(result, hypothesis, (area_a, found), (area_b, found))


def _unpaired(hypothesis: Hypothesis, a: Cases, b: Cases) -> Comparison:
    (area_a, first), (area_b, second) = estimate(a), estimate(b)
    variances = np.array([first.value, second.value])
    dfs = [v.total_units - 1 if c.simple else v.df for c, v in ((a, first), (b, second))]
    result = hypothesis.test(
        area_a - area_b,
        float(variances.sum()),
        satterthwaite(variances, np.array(dfs)),
        notes=tuple(
            f"In the {name} sample: {note}"
            for name, cases, area, found in (
                ("first", a, area_a, first),
                ("second", b, area_b, second),
            )
            for note in remarks(cases, area, found)
        ),
        limits=(-1.0, 1.0),
    )
    return _unless_both_perfect(result, hypothesis, (area_a, first), (area_b, second))


def _unless_both_perfect(
    result: Comparison, hypothesis: Hypothesis, *estimates: tuple[float, Variance]
) -> Comparison:
    """Two detectors without an error may yet differ, by as much as either may fall short of 1."""
    if min(area for area, _ in estimates) < 1:
        return result
    low_a, low_b = (default_interval(*each, hypothesis.two_sided_level).low for each in estimates)
    return replace(
        result,
        difference=hypothesis.sided(0.0, low_a - 1, 1 - low_b, 0.0, (-1.0, 1.0)),
        notes=("Both detectors separate the classes perfectly, so the sample cannot rank them.",),
    )
