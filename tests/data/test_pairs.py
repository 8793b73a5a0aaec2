"""Groups of two columns, against sums over the rows."""

import numpy as np
import pytest
from sklearn.model_selection import KFold

import roccvx
from roccvx.data import scores
from roccvx.data.cases import read_cases
from roccvx.data.effective import effective_counts


def all_against_all(subjects, seed=0):
    """Three genuine scores a subject, and both orders of every other pair."""
    rng = np.random.default_rng(seed)
    pairs = np.argwhere(np.ones((subjects, subjects)))
    pairs = np.vstack([pairs, np.arange(subjects).repeat(4).reshape(-1, 2)])
    genuine = pairs[:, 0] == pairs[:, 1]
    score = rng.normal(0, 0.5, subjects)[pairs].sum(1) + rng.normal(2.5 * genuine, 0.7)
    return genuine, score, pairs


Y, SCORE, PAIRS = all_against_all(30)
SAMPLE = scores.from_cases(read_cases(Y, SCORE, groups=PAIRS))


def test_a_pair_weighs_the_product_of_its_subjects_and_a_genuine_one_its_subject():
    cells = SAMPLE.binned()
    weights = np.random.default_rng(1).exponential(size=(3, 30))
    cell = cells.scale.edges[1:-1].searchsorted(SCORE) + cells.scale.size * Y
    for w, found in zip(weights, cells.units.gather(weights).swapaxes(0, 1), strict=True):
        by_row = np.where(Y, w[PAIRS[:, 0]], w[PAIRS].prod(1))
        assert found.ravel() == pytest.approx(np.bincount(cell, by_row, found.size))


def test_the_variance_sums_over_rows_that_share_a_subject():
    values = np.random.default_rng(2).normal(1, 1, (2, SCORE.size))
    by_row = values[Y.astype(int), SCORE.argsort().argsort()]
    share = (PAIRS[:, None, :, None] == PAIRS[None, :, None, :]).any((2, 3))
    assert SAMPLE.units.variance(values) == pytest.approx(by_row @ share @ by_row)


def test_effective_counts_match_the_spread_over_samples_of_subjects():
    rates, sizes = [], []
    for seed in range(150):
        y, score, pairs = all_against_all(40, seed)
        sample = scores.from_cases(read_cases(y, score, groups=pairs))
        position = sample.scale.locate(np.array([0.8])).item()
        rates.append(np.mean(score[~y] >= 0.8))
        sizes.append(effective_counts(sample, position, 0.95).negatives)
    truth = np.mean(rates) * (1 - np.mean(rates)) / np.var(rates)
    assert truth < 1560 / 10
    assert np.median(sizes) == pytest.approx(truth, rel=0.25)


def test_no_subject_is_on_both_sides_of_a_fold():
    train, held = (-np.diff(part.above) > 0 for part in SAMPLE.folds(5))
    in_order = PAIRS[SCORE.argsort()]
    for fold in range(5):
        fitted, tested = (set(in_order[part[:, fold].any(0)].ravel()) for part in (train, held))
        assert (len(fitted), len(tested), fitted & tested) == (24, 6, set())


def test_the_order_of_the_rows_and_of_a_pairs_subjects_changes_nothing():
    order = np.random.default_rng(3).permutation(Y.size)
    a, b = (
        roccvx.fit(y, score, groups=pairs).bootstrap(40, rng=0).auc()
        for y, score, pairs in [(Y, SCORE, PAIRS), (Y[order], SCORE[order], PAIRS[order, ::-1])]
    )
    assert (a.low, a.high) == pytest.approx((b.low, b.high))


@pytest.mark.parametrize("subjects", [2, 3])
def test_very_few_subjects_still_give_a_curve_and_intervals(subjects):
    y, score, pairs = all_against_all(subjects)
    boot = roccvx.fit(y, score, groups=pairs, method="roc_spline").bootstrap(40, rng=0)
    assert 0 <= boot.auc().low < boot.auc().high <= 1


def test_a_splitter_of_rows_is_refused():
    method = roccvx.Select([roccvx.RocSpline(knots=k) for k in (0, 1)], folds=KFold(3))
    with pytest.raises(roccvx.InputError, match="pairs of subjects"):
        roccvx.fit(Y, SCORE, groups=PAIRS, method=method)
