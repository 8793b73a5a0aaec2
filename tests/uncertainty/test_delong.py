"""DeLong's variance against the table of all pairs, hard inputs, simulation and pROC."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from roccvx import InputError, auc, auc_interval, compare_auc
from roccvx.display import flat

LABELS, TINY, OTHER = np.array([[0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6], [1, 5, 4, 3, 2, 6]])
SEEDS = st.integers(0, 2**32)


def draw(seed, rows=30):
    rng = np.random.default_rng(seed)
    labels = np.append(LABELS, rng.integers(2, size=rows - 6))
    return rng, labels, *rng.normal(labels, size=(2, rows)).round(1)


def wins(labels, scores):
    return (np.sign(scores[labels == 1, None] - scores[labels == 0]) + 1) / 2


def variance_by_pairs(table):
    return sum(table.mean(axis).var(ddof=1) / table.shape[1 - axis] for axis in (0, 1))


def same(first, second):
    return figures(first) == pytest.approx(figures(second), abs=1e-12)


def figures(result):
    return [value for value in flat(result).values() if isinstance(value, float)]


@given(SEEDS)
def test_variances_against_all_pairs(seed):
    _, labels, a, b = draw(seed)
    table, interval = wins(labels, a), auc_interval(labels, a)
    assert interval.estimate == pytest.approx(table.mean())
    assert interval.standard_error**2 == pytest.approx(variance_by_pairs(table))
    paired = compare_auc(labels, a, b)
    assert paired.difference.standard_error**2 == pytest.approx(
        variance_by_pairs(table - wins(labels, b))
    )
    assert same(paired, compare_auc(labels, -a, b, direction="lower", direction_b="higher"))


@given(SEEDS)
def test_counts_are_repeated_rows_and_weights_have_no_scale(seed):
    rng, labels, a, b = draw(seed)
    counts, weights = rng.integers(4, size=30) + (np.arange(30) < 6), rng.exponential(size=30)
    for extras in {}, {"sample_weight": weights}, {"groups": np.arange(30) % 7}:
        repeated = {name: 1e9 * values.repeat(counts) for name, values in extras.items()}
        for call, columns in (auc_interval, [labels, a]), (compare_auc, [labels, a, b]):
            assert same(
                call(*columns, counts=counts, **extras),
                call(*(column.repeat(counts) for column in columns), **repeated),
            )


def test_weighted_variance_against_numerical_derivatives():
    rng, labels, scores, _ = draw(0)
    weights = rng.exponential(size=30)
    area = auc(labels, scores, sample_weight=weights)
    nudged = [auc(labels, scores, sample_weight=weights * (1 + 1e-7 * row)) for row in np.eye(30)]
    slopes = (np.array(nudged) - area) / 1e-7
    expected = sum(slopes[labels == k].var(ddof=1) * (labels == k).sum() for k in (0, 1))
    found = auc_interval(labels, scores, sample_weight=weights)
    assert (found.estimate, found.standard_error**2) == pytest.approx((area, expected), rel=1e-5)


def test_weights_that_only_balance_the_classes_change_nothing():
    weighted = auc_interval(LABELS, TINY, sample_weight=np.where(LABELS, 1e-200, 1))
    assert same(weighted, auc_interval(LABELS, TINY))


def test_groups_that_hold_both_classes_cover():
    rng, groups, hits = np.random.default_rng(0), np.arange(30).repeat(12), []
    for _ in range(500):
        labels = rng.integers(2, size=360)
        effects = rng.normal(size=(30, 1)) + rng.normal(size=(30, 2))
        scores = 2 * labels + effects[groups, labels] + rng.normal(0, 2**0.5, 360)
        interval = auc_interval(labels, scores, groups=groups)
        hits.append(interval.low <= 0.76025 <= interval.high)  # Phi(2 / sqrt(8))
    assert 0.93 <= np.mean(hits) <= 0.985


def test_tiny_sample():
    for method in "auto", "delong":
        interval = auc_interval(LABELS, TINY, method=method)
        assert interval.standard_error**2 == pytest.approx(2 / 81)
        assert 0 <= interval.low < 8 / 9 < interval.high <= 1


def test_perfect_separation_is_not_certainty():
    interval = auc_interval([0] * 4 + [1] * 4, range(8))
    assert interval.estimate == interval.high == 1
    assert interval.low < 0.75


def test_repeated_measures_add_nothing():
    labels, a, b = (column.repeat(10) for column in (LABELS, TINY, OTHER))
    groups = np.repeat(list("abcdef"), 10)
    assert auc_interval(labels, a).standard_error == pytest.approx(0.041, abs=5e-4)
    assert same(auc_interval(labels, a, groups=groups), auc_interval(LABELS, TINY))
    paired = compare_auc(labels, a, b, groups=groups)
    assert paired.statistic == pytest.approx(compare_auc(LABELS, TINY, OTHER).statistic)
    assert (paired.df, paired.pvalue) == pytest.approx((4, 2 * stats.t(4).sf(paired.statistic)))
    assert "groups is only 3," in paired.notes[0]
    unpaired = compare_auc(labels, a, b, y_true_b=labels, groups=groups, groups_b=groups)
    plain = compare_auc(LABELS, TINY, OTHER, y_true_b=LABELS)
    assert unpaired.statistic == pytest.approx(plain.statistic)


def test_a_test_on_three_groups_of_positives_keeps_its_size():
    rng, groups = np.random.default_rng(0), np.arange(23).repeat(10)
    labels = groups < 3
    scores = labels + rng.normal(size=(300, 2, 23))[..., groups] + rng.normal(size=(300, 2, 230))
    results = [compare_auc(labels, *pair, groups=groups) for pair in scores]
    assert np.mean([r.pvalue < 0.05 for r in results]) <= 0.06
    assert np.mean([abs(r.statistic) > 1.96 for r in results]) > 0.1


@pytest.mark.parametrize(("heavy", "worth"), [(1, "cases is only 1,"), (3, "cases is only 3,")])
def test_a_few_dominant_weights_are_a_few_cases(heavy, worth):
    _, labels, a, b = draw(0, 400)
    weights = np.ones(400)
    weights[np.flatnonzero(labels)[:heavy]] = 1e9
    interval, test = (
        call(labels, *scores, sample_weight=weights)
        for call, scores in ((auc_interval, [a]), (compare_auc, [a, b]))
    )
    assert interval.high - interval.low > 0.45
    assert test.df < heavy
    assert test.difference.low < 0 < test.difference.high
    assert worth in interval.notes[0]
    assert test.notes == interval.notes


def all_against_all(seed, subjects=9):
    rng, owner = np.random.default_rng(seed), np.arange(subjects).repeat(2)
    pairs = owner[np.transpose(np.triu_indices(owner.size, 1))]
    labels = (pairs[:, 0] == pairs[:, 1]).astype(int)
    effects = rng.normal(size=subjects)[pairs].sum(axis=1)
    return labels, labels + effects * (1 - labels) + rng.normal(size=len(pairs)), pairs


def test_the_dyadic_variance_against_all_couples_of_rows():
    labels, scores, pairs = all_against_all(0)
    table, influence = wins(labels, scores), np.empty(labels.size)
    for label in 0, 1:
        influence[labels == label] = (table.mean(label) - table.mean()) / table.shape[1 - label]
    dependent = (pairs[:, None, :, None] == pairs[None, :, None, :]).any(axis=(2, 3))
    expected = 0
    for first, second in np.ndindex(2, 2):
        rows, columns = labels == first, labels == second
        block = dependent[np.ix_(rows, columns)]
        correction = 1 / (1 - block.mean()) if first == second else 9 / 8
        expected += correction * influence[rows] @ block @ influence[columns]
    found = auc_interval(labels, scores, groups=pairs)
    assert found.standard_error**2 == pytest.approx(expected)
    pairs[::2] = pairs[::2, ::-1]
    assert same(found, auc_interval(labels, scores, groups=pairs.astype(str)))


def test_a_subject_paired_with_itself_is_a_group():
    rng, labels, a, b = draw(0, 60)
    groups = rng.integers(9, size=60)
    twice = np.column_stack([groups, groups])
    assert same(compare_auc(labels, a, b, groups=twice), compare_auc(labels, a, b, groups=groups))


@given(SEEDS)
def test_against_chance_is_brunner_and_munzels_statistic(seed):
    _, labels, scores, _ = draw(seed)
    found = compare_auc(labels, scores)
    assert found.difference.estimate == pytest.approx(auc(labels, scores) - 0.5)
    if np.isfinite(found.statistic):
        oracle = stats.brunnermunzel(scores[labels == 0], scores[labels == 1])
        assert found.statistic == pytest.approx(oracle.statistic)


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
@pytest.mark.parametrize("sign", [1, -1])
def test_perfect_separation_against_chance_is_exact(alternative, sign):
    scores = sign * np.arange(7)
    found = compare_auc([0, 0, 0, 0, 1, 1, 1], scores, alternative=alternative)
    oracle = stats.mannwhitneyu(scores[4:], scores[:4], alternative=alternative, method="exact")
    assert found.pvalue == pytest.approx(oracle.pvalue)
    assert found.difference.low < found.difference.high
    assert "perfectly" in found.notes[0]


def test_a_one_sided_test_has_a_one_sided_interval():
    _, labels, a, b = draw(0, 80)
    both = compare_auc(labels, a, b, confidence_level=0.9)
    greater, less = (compare_auc(labels, a, b, alternative=side) for side in ("greater", "less"))
    assert (greater.pvalue, less.pvalue) == pytest.approx(
        stats.norm.sf([both.statistic, -both.statistic])
    )
    assert (greater.difference.low, greater.difference.high) == (
        pytest.approx(both.difference.low),
        1,
    )
    assert (less.difference.low, less.difference.high) == (-1, pytest.approx(both.difference.high))


@pytest.mark.parametrize(
    "options",
    [
        {"score_b": [7] * 6},
        {"score_b": range(6), "direction_b": "lower"},
        {"score_b": [7] * 6, "y_true_b": LABELS},
        {"score_b": [7] * 6, "sample_weight": [0.1, 0.3, 0.7, 0.1, 0.9, 0.2]},
        {"groups": range(6)},
    ],
)
def test_a_difference_without_variance_is_refused(options):
    with pytest.raises(InputError, match=r"has no variance.*perfectly or are all equal"):
        compare_auc(LABELS, range(6), **options)


@pytest.mark.parametrize("second", [None, LABELS])
def test_two_perfect_detectors_may_still_differ(second):
    found = compare_auc(LABELS, range(6), LABELS, y_true_b=second)
    assert found.pvalue == 1
    assert found.difference.high == -found.difference.low == 1 - auc_interval(LABELS, LABELS).low


def test_rows_left_out_are_counted():
    labels, options = [*LABELS, 2, 1], {"pos_label": 1, "neg_label": 0, "nan_policy": "omit"}
    a, b = [*TINY, 0, np.nan], [*OTHER, 0, 0]
    assert auc_interval(labels, a, **options).left_out == (1, 1)
    assert compare_auc(labels, a, b, **options).left_out == (1, 1)
    assert compare_auc(labels, a, b, y_true_b=labels, **options).left_out == (1, 2)


def test_equal_rankings_do_not_differ():
    rng, labels, scores, _ = draw(1, 500)
    result = compare_auc(labels, scores, np.exp(scores), sample_weight=rng.random(500))
    assert (result.difference.estimate, result.statistic, result.pvalue) == (0, 0, 1)
    assert compare_auc(LABELS, 0 * LABELS).pvalue == 1


def test_a_row_that_lacks_one_score_is_dropped_for_both():
    result = compare_auc([*LABELS, 1], [*TINY, 0], [*OTHER, np.nan], nan_policy="omit")
    assert same(result, compare_auc(LABELS, TINY, OTHER))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"y_true": [0, 0, 0, 0, 0, 1]}, "one case in the positive class"),
        ({"groups": [1, 1, 1, 2, 3, 4]}, "one group in the negative class"),
        ({"score_b": [1, 2, 3]}, "score_b has 3 rows"),
        ({"score_b": [1, 2, 3, 4, 5, None]}, "score_b has 1 missing"),
        ({"y_true_b": [0] * 6}, "y_true_b.*no positive"),
        ({"y_true_b": LABELS, "counts": [2] * 6}, "counts and counts_b"),
        ({"groups_b": range(6)}, "pass y_true_b"),
        ({"confidence_level": 95}, "confidence_level=95"),
        ({"direction_b": "up"}, "direction_b='up'"),
        ({"alternative": "larger"}, "alternative='larger'"),
        ({"score_b": None, "y_true_b": LABELS}, "pass score_b too"),
        ({"groups": [[0, k] for k in range(6)]}, "any two \\w+ rows have a subject in common"),
        ({"nan_policy": "drop"}, "nan_policy='drop'"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        compare_auc(**{"y_true": LABELS, "score_a": TINY, "score_b": OTHER, **options})


def reproduce(row, table):
    args, options = row["args"], {"pos_label": row["positive"], "direction": row["direction"]}
    labels, scores = table[row["label"]], table[row["score"]]
    if row["quantity"] in ("delong_variance", "delong_ci"):
        options |= {"counts": table.get(args.get("count")), "method": "delong"}
        found = auc_interval(labels, scores, confidence_level=args.get("level", 0.95), **options)
        ends = [found.low, found.high]
        return (ends if "level" in args else found.standard_error**2), row["value"]
    if "group" in args:
        a, b = (table[args["group"]] == args[key] for key in ("first", "second"))
        found = compare_auc(labels[a], scores[a], scores[b], y_true_b=labels[b], **options)
    else:
        second = labels if row["quantity"].endswith("unpaired") else None
        found = compare_auc(labels, scores, table[args["score2"]], y_true_b=second, **options)
    value = row["value"]
    expected = [value["statistic"], value["p"], *value.get("difference_ci", [])]
    figures = [found.statistic, found.pvalue, found.difference.low, found.difference.high]
    return figures[: len(expected)], expected


def test_reference_values(shared_data):
    rows = json.loads((shared_data / "reference.json").read_text())
    rows = [row for row in rows if row["quantity"].startswith("delong")]
    assert rows
    for row in rows:
        found, expected = reproduce(row, pd.read_csv(shared_data / row["file"]))
        assert found == pytest.approx(expected, rel=1e-9, abs=1e-15), row["source"]


def test_one_sided_reference_values(shared_data):
    rows = json.loads((shared_data / "reference_rules.json").read_text())
    (row,) = (row for row in rows if row["quantity"] == "one_sided_delong")
    table, args = pd.read_csv(shared_data / row["file"]), row["args"]
    columns = (table[name] for name in (row["label"], row["score"], args["score2"]))
    found = compare_auc(*columns, pos_label=row["positive"], alternative=args["alternative"])
    assert found.pvalue == pytest.approx(row["value"], rel=1e-9)
