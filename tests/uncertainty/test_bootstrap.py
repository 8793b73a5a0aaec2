"""The bootstrap's intervals: for every method, criterion and input, and against formulas."""

import json
import pickle
from functools import partial

import numpy as np
import pytest
from scipy.special import betaincinv, ndtr, ndtri

import roccvx
from roccvx import Bayes, InputError, Interval, Target, Youden
from tests.samples import CRITERIA, HANLEY, METHODS, close, empirical, gaussian, quantiles

Y, SCORES = gaussian(40)
POINTS = {"fpr": [0.05, 0.2, 0.5], "tpr": [0.4, 0.7, 0.9]}

INPUTS = {
    "scores": partial(roccvx.fit, 1 - Y, SCORES, direction="lower"),
    "weights": partial(roccvx.fit, Y, SCORES.round(1), sample_weight=1 + np.arange(80) % 3),
    "groups": partial(roccvx.fit, Y, SCORES, groups=np.arange(80) % 25),
    "infinite": partial(roccvx.fit, Y, np.where(SCORES > 2, np.inf, SCORES)),
    "histograms": partial(roccvx.fit_histograms, **HANLEY, edges=range(6)),
    "ratings": partial(roccvx.fit_ratings, **HANLEY),
    "points": partial(roccvx.fit_points, **POINTS, n_negative=40, n_positive=30),
}
UNSERVED = {"ratings": ["density_spline"], "points": ["density_spline"]}


def assert_sound(*intervals):
    for interval in intervals:
        assert interval.low <= interval.estimate <= interval.high
        assert interval.standard_error >= 0


def figures(found):
    return [value for value in vars(found).values() if isinstance(value, Interval)]


@pytest.mark.parametrize(
    ("kind", "method"),
    [(kind, m) for kind in INPUTS for m in METHODS if m not in UNSERVED.get(kind, [])],
)
def test_every_interval_is_ordered_and_never_nan(kind, method):
    curve = INPUTS[kind](method=method)
    boot = curve.bootstrap(20, rng=0)
    for criterion in *CRITERIA, Bayes("sample"), Target(max_fpr=0.3, confidence_level=0.8):
        found = boot.operating_point(criterion)
        assert found.point == curve.operating_point(criterion)
        assert_sound(*figures(found))
        assert (found.threshold is None) == (kind == "points")
        json.dumps(found.to_dict(), allow_nan=False)
    assert_sound(boot.auc(), boot.partial_auc(fpr=(0, 0.2)), *boot.out_of_sample(Youden()))
    assert_sound(*boot.tpr_at([0, 0.1, 1]), *([] if kind == "points" else boot.rates_at(1)))
    assert boot.auc().estimate == close(curve.auc())
    for simultaneous in True, False:
        band = boot.band(simultaneous, fpr=[0, 0.01, 0.3, 1])
        fitted = curve.tpr_at(band.fpr)
        assert ((band.low <= fitted + 1e-9) & (fitted <= band.high + 1e-9)).all()


@pytest.mark.parametrize("method", ["auto", "roc_spline", "density_spline", "empirical", "hull"])
@pytest.mark.parametrize("positives", [[3, 4], [1, 1], [0, np.inf]], ids=str)
def test_two_cases_a_class_never_give_nan(method, positives):
    curve = roccvx.fit_scores(negatives=[1, 1], positives=positives, method=method)
    boot = curve.bootstrap(20, rng=0)
    for criterion in Youden(), Bayes(0.01), Target(min_tpr=0.9):
        assert_sound(*figures(boot.operating_point(criterion)), *boot.out_of_sample(criterion)[:2])
    assert_sound(boot.auc())


def test_the_empirical_area_varies_as_delong_says():
    y, scores = gaussian(200)
    drawn = roccvx.fit(y, scores, method="empirical").bootstrap(4000, rng=0).auc()
    formula = roccvx.auc_interval(y, scores, method="delong")
    assert drawn.standard_error == pytest.approx(formula.standard_error, rel=0.05)


@pytest.mark.parametrize("method", ["empirical", "auto"])
def test_counts_enlarge_the_sample_but_weights_and_copies_in_a_group_do_not(method):
    def error(*data, **options):
        boot = roccvx.fit(*data, method=method, **options).bootstrap(600, rng=0)
        return boot.auc().standard_error

    plain, nine = error(Y, SCORES), np.full(80, 9)
    assert error(Y, SCORES, counts=nine) == pytest.approx(plain / 3, rel=0.15)
    assert error(Y, SCORES, sample_weight=nine + SCORES / 100) == pytest.approx(plain, rel=0.15)
    assert error(Y, SCORES, counts=nine, groups=range(80)) == pytest.approx(plain, rel=0.15)


def test_groups_that_hold_both_classes_are_drawn_whole():
    """Each patient's own level cancels in the pair, if the pair is never parted."""
    y, level = np.tile([0, 1], 60), quantiles(60).repeat(2)
    whole, parted = (
        roccvx.fit(y, level + y / 2, groups=groups, method="empirical").bootstrap(500, rng=0).auc()
        for groups in (np.arange(120) // 2, None)
    )
    clustered = roccvx.auc_interval(y, level + y / 2, groups=np.arange(120) // 2, method="delong")
    assert whole.standard_error < parted.standard_error / 3
    assert whole.standard_error == pytest.approx(clustered.standard_error, rel=0.25)


def test_a_sample_prior_carries_its_own_uncertainty():
    z = quantiles(400)
    boot = roccvx.fit_scores(negatives=z, positives=z[::10] + 0.5).bootstrap(500, rng=0)
    known, estimated = (
        boot.operating_point(Bayes(prior)).gain.standard_error for prior in (1 / 11, "sample")
    )
    assert estimated == pytest.approx(np.hypot(known, np.sqrt(10 / 121 / 440)), rel=0.15)


def test_a_fixed_rule_has_clopper_and_pearsons_intervals():
    fpr, tpr = empirical(range(50), range(30, 70)).bootstrap(2, rng=0).rates_at(45, 0.9)
    assert (fpr.low, fpr.high) == close(betaincinv([5, 6], [46, 45], [0.05, 0.95]))
    assert (tpr.estimate, tpr.confidence_level) == (25 / 40, 0.9)


@pytest.fixture(scope="module")
def boot():
    z = quantiles(300)
    return roccvx.fit_scores(negatives=z, positives=z + 1.5).bootstrap(500, rng=0)


def test_intervals_hold_the_truth_of_a_typical_sample_and_nest(boot):
    wide, narrow = (boot.operating_point(Youden(), level) for level in (0.99, 0.8))
    truths = {"threshold": 0.75, "fpr": ndtr(-0.75), "tpr": ndtr(0.75), "gain": -ndtr(-0.75)}
    for name, truth in truths.items():
        outer, inner = getattr(wide, name), getattr(narrow, name)
        assert outer.low < inner.low < truth < inner.high < outer.high
    assert (wide.split, wide.corner_share, wide.notes) == (False, 0, ())
    assert wide.specificity.low == 1 - wide.fpr.high
    assert wide.precision is None
    assert boot.operating_point(Youden(), prior=0.1).precision.high < 0.5


def test_the_simultaneous_band_holds_the_pointwise_one_and_the_truth(boot):
    fpr = np.linspace(0.02, 0.8, 25)
    whole, each, truth = boot.band(fpr=fpr), boot.band(False, fpr=fpr), ndtr(1.5 + ndtri(fpr))
    assert (np.diff([whole.low, each.low, truth, each.high], axis=0) > 0).all()
    assert (whole.high - whole.low > each.high - each.low).all()


def test_the_joint_region_holds_its_share_of_the_replicates(boot):
    from matplotlib.path import Path

    found = boot.operating_point(Youden(), 0.8)
    assert Path(found.region.T).contains_points(found.replicates.T).mean() == close(0.8, 0.05)


def test_a_bootstrap_pickles(boot):
    assert pickle.loads(pickle.dumps(boot)).auc() == boot.auc()


def test_distant_optima_and_corners_show():
    z = quantiles(100) / 2
    curve = roccvx.fit_scores(negatives=np.r_[z, z + 6], positives=np.r_[z + 3, z + 9])
    found = curve.bootstrap(200, rng=0).operating_point(Youden())
    assert found.split
    assert found.threshold.low < 3 < 6 < found.threshold.high
    assert "two distant optima" in repr(found)

    weak = empirical(range(30), np.arange(30) + 0.5).bootstrap(200, rng=0)
    found = weak.operating_point(Bayes(0.05))
    assert found.corner_share > 0.1
    assert found.threshold.high == np.inf
    assert "call nothing positive" in " ".join(found.notes)


def test_replicates_that_miss_a_target_are_counted_and_not_dropped():
    boot = empirical(range(20), range(10, 30)).bootstrap(200, rng=0)
    found = boot.operating_point(Target(max_fpr=0.25, min_tpr=0.75))
    assert found.replicates.shape == (2, 200)
    assert "have no point that meets the criterion" in " ".join(found.notes)


@pytest.mark.parametrize(
    ("fit", "message"),
    [
        (partial(roccvx.fit_points, **POINTS), "pass n_negative and n_positive"),
        (partial(INPUTS["ratings"], negatives=[0.2] * 5), "counts, not shares"),
        (partial(roccvx.fit, [0, 0, 1], [1, 2, 3]), "positives vary from one case"),
        (partial(roccvx.fit, Y, SCORES, groups=Y), "from one case or group"),
    ],
)
def test_input_that_cannot_be_resampled_says_why(fit, message):
    with pytest.raises(InputError, match=message):
        fit(method="empirical").bootstrap()


def test_the_band_reaches_a_curve_that_meets_the_top():
    rng = np.random.default_rng(0)
    negatives, positives = rng.triangular(0, 0.2, 1, 10_000), rng.triangular(0.1, 0.9, 1.2, 10_000)
    curve = roccvx.fit_scores(negatives=negatives, positives=positives)
    # A twentieth of the negatives lie under every positive.
    assert curve.bootstrap(100, rng=0).band(fpr=[0.95, 0.97]).high.tolist() == [1, 1]
