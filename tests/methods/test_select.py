"""Cross-validation: the folds, the blend, and the user's own candidates and splitters."""

import numpy as np
import pytest
from scipy.special import ndtr, ndtri
from sklearn.model_selection import GroupKFold, KFold, RepeatedStratifiedKFold, StratifiedKFold

import roccvx
from roccvx import InputError, RocSpline, Select, Target, Youden
from roccvx.data import cumulative, scores
from roccvx.data.cases import read_cases
from tests.samples import GRID, HANLEY, assert_is_a_roc_curve, close, gaussian, quantiles

CANDIDATES = [RocSpline(degree=1, knots=0), RocSpline(knots=1), RocSpline(knots=25)]


def held_out(y, values, count, **options):
    """The masses that each fold holds out, by class, fold and distinct score."""
    sample = scores.from_cases(read_cases(y, values, **options))
    train, held = sample.folds(count)
    assert train.above + held.above == close(sample.above.repeat(count, axis=1))
    return cumulative.per_cell(held.above)


def test_folds_are_stratified_and_hold_each_case_out_once():
    y = np.repeat([0, 1], [53, 12])
    held = held_out(y, np.arange(65), 5)
    assert (held.sum((0, 1)) == 1).all()
    assert np.sort(held.sum(2)).tolist() == [[10, 10, 11, 11, 11], [2, 2, 2, 3, 3]]


def test_folds_keep_groups_whole_even_if_they_hold_both_classes():
    rng = np.random.default_rng(0)
    y, groups = rng.integers(2, size=90), rng.integers(30, size=90)
    fold = held_out(y, np.arange(90), 4, groups=groups).sum(0).argmax(0)
    assert set(fold) == {0, 1, 2, 3}
    assert all(len(set(fold[groups == group])) == 1 for group in groups)


def test_counted_cases_are_dealt_one_by_one():
    held = held_out([0, 0, 1, 1], [1, 2, 1, 2], 5, counts=[400, 100, 100, 400])
    assert (held.sum(2) == 100).all()
    assert held.min() > 5


def test_the_blend_weights_candidates_by_their_held_out_loss():
    y, values = gaussian()
    curve = roccvx.fit(y, values, method=Select(CANDIDATES))
    losses, weights = np.array([(part.loss, part.weight) for part in curve.components]).T
    assert weights == close(np.exp(-losses / 2) / np.exp(-losses / 2).sum())
    assert weights.argmax() == 1
    assert losses[0] == close(200 * np.log(2), 1e-4)
    alone = [roccvx.fit(y, values, method=method).rates_at(0.7) for method in CANDIDATES]
    assert curve.rates_at(0.7) == close(weights @ np.array(alone))


def test_the_best_rule_takes_one_candidate_whole():
    best = roccvx.fit(*gaussian(), method=Select(CANDIDATES, rule="best"))
    alone = roccvx.fit(*gaussian(), method=CANDIDATES[1])
    assert [part.weight for part in best.components] == [0, 1, 0]
    assert best.operating_point(Youden()) == alone.operating_point(Youden())


def test_any_methods_can_compete_and_selections_can_nest():
    method = Select(["binormal", "hull", "ratio_spline", Select(CANDIDATES[:2])], folds=3)
    curve = roccvx.fit(*gaussian(), method=method)
    assert_is_a_roc_curve(curve)
    assert sum(part.weight for part in curve.components) == close(1)
    assert {part.method for part in curve.components} == {
        "binormal",
        "hull",
        "ratio_spline",
        "roc_spline",
        "steps",
    }
    threshold = curve.bootstrap(20, rng=0).operating_point(Youden()).threshold
    assert threshold.low < threshold.estimate < threshold.high


@pytest.mark.parametrize("sizes", [(1, 1), (1, 8), (2, 3)])
def test_fewer_cases_than_folds(sizes):
    y = np.repeat([0, 1], sizes)
    curve = roccvx.fit(y, np.arange(y.size), method=Select(CANDIDATES[:2], folds=10))
    assert_is_a_roc_curve(curve)
    assert np.isfinite([part.loss for part in curve.components]).all()


@pytest.mark.parametrize("groups", [[0] * 8, [0] * 4 + [1] * 4, [0, 0, 0, 1, 1, 2, 2, 2]])
def test_fewer_groups_than_folds(groups):
    curve = roccvx.fit(
        [0] * 4 + [1] * 4, [1, 2, 3, 6, 4, 5, 7, 8], groups=groups, method="roc_spline"
    )
    assert_is_a_roc_curve(curve)


@pytest.mark.parametrize(
    "splitter",
    [
        StratifiedKFold(4, shuffle=True, random_state=0),
        RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=0),
        GroupKFold(3),
    ],
    ids=lambda splitter: type(splitter).__name__,
)
def test_a_splitter_gives_losses_on_the_scale_of_the_sample(splitter):
    groups = np.arange(200) if isinstance(splitter, GroupKFold) else None
    curve = roccvx.fit(*gaussian(), groups=groups, method=Select(CANDIDATES, folds=splitter))
    assert curve.components[0].loss == pytest.approx(200 * np.log(2), rel=0.01)
    assert max(curve.components, key=lambda part: part.weight).knots.size == 1


def test_a_splitter_that_cannot_serve_says_why():
    with pytest.raises(InputError, match=r"folds=KFold.*leaves no negative cases.*stratify"):
        roccvx.fit(*gaussian(), method=Select(CANDIDATES[:1], folds=KFold(2)))
    with pytest.raises(InputError, match=r"folds=GroupKFold.*cannot split.*groups"):
        roccvx.fit(*gaussian(), method=Select(CANDIDATES[:1], folds=GroupKFold(2)))
    with pytest.raises(InputError, match="this input has none; pass a number"):
        roccvx.fit_ratings(**HANLEY, method=Select(CANDIDATES[:1], folds=KFold(2)))


def test_copies_within_a_group_count_once():
    y, values = gaussian(40)
    copied, groups = (y.repeat(10), values.repeat(10)), np.arange(800) // 10
    chance = roccvx.fit(*copied, groups=groups, method=Select(CANDIDATES[:1])).components[0]
    assert chance.loss == close(80 * np.log(2), 1e-4)
    twice = roccvx.fit(y, values, counts=np.full(80, 2), groups=range(80))
    assert roccvx.fit(*copied, groups=groups).tpr_at(GRID) == close(twice.tpr_at(GRID), 1e-6)


@pytest.mark.parametrize("method", ["auto", "roc_spline"])
def test_bias_vanishes_at_a_million_rows_even_far_in_the_tail(method):
    z = quantiles(250_000)
    curve = roccvx.fit_scores(
        negatives=quantiles(500_000), positives=np.r_[1 + z, 4 + z / 2], method=method
    )
    for fpr in 1e-4, 1e-2, 0.3:
        point, best = curve.operating_point(Target(max_fpr=fpr)), -ndtri(fpr)
        assert ndtr(-point.threshold) == pytest.approx(fpr, rel=0.1)
        assert point.tpr == close((ndtr(1 - best) + ndtr(8 - 2 * best)) / 2, 0.01)
