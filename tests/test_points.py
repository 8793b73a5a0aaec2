"""The three kinds of points: a table of counts, separate experiments, and settings."""

import numpy as np
import pytest
from scipy.special import expit, ndtr
from sklearn.metrics import roc_curve

import roccvx
from roccvx import Bayes, EqualError, InputError, Target, Youden
from roccvx.data.point_tables import read_points
from roccvx.uncertainty.resampling import resampler
from tests.samples import HANLEY, close

TABLE = {"fpr": [0.5, 0.2, 0.08, 0.02], "tpr": [0.98, 0.9, 0.7, 0.4], "thresholds": [1, 2, 3, 4]}
HUNDREDS = {"n_negative": 100, "n_positive": 100}
CRITERIA = Youden(), Bayes(0.1), EqualError(), Target(max_fpr=0.1), Target(min_tpr=0.8)


def measured(size=40, trials=200, seed=0):
    """Separate experiments on the binormal curve with a = 1.5, and their thresholds."""
    thresholds = np.linspace(-1.5, 3, size)
    rates = np.random.default_rng(seed).binomial(trials, ndtr([-thresholds, 1.5 - thresholds]))
    return {"fpr": rates[0] / trials, "tpr": rates[1] / trials}, thresholds


def edge_detector():
    """Seven blurs by twenty thresholds. The fourth blur is the best."""
    blur, thresholds = np.repeat(np.arange(7), 20), np.tile(np.linspace(-1, 3.9, 20), 7)
    separation = 3 - 0.25 * (blur - 3) ** 2
    return {"fpr": ndtr(-thresholds), "tpr": ndtr(separation - thresholds)}, blur, thresholds


@pytest.mark.parametrize("method", ["hull", "empirical"])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_threshold_stays_with_its_row(method, sign):
    fpr, tpr, thresholds = [0.6, 0.1, 0.45, 0.02], [0.98, 0.9, 0.6, 0.3], sign * np.arange(1, 5)
    curve = roccvx.fit_points(fpr=fpr, tpr=tpr, thresholds=thresholds, method=method)
    point = curve.operating_point(Youden())
    assert (point.threshold, point.fpr, point.tpr) == (2 * sign, 0.1, 0.9)
    assert curve.rates_at(2 * sign) == (0.1, 0.9)


@pytest.mark.parametrize("method", ["auto", "roc_spline", "binormal", "empirical", "hull"])
@pytest.mark.parametrize("sign", [1, -1, None])
def test_a_table_of_counts_gives_only_its_own_rows(method, sign):
    thresholds = sign and sign * np.array([1, 2, 3.123456789, 4])
    curve = roccvx.fit_points(**TABLE | {"thresholds": thresholds}, **HUNDREDS, method=method)
    rows = [(98, 50), (90, 20), (70, 8), (40, 2)]
    assert curve.operating_point(Youden()).observed[:2] == (90, 20)
    for point in map(curve.operating_point, CRITERIA):
        row = rows.index(point.observed[:2])
        assert point.threshold == (sign and thresholds[row])
        assert not sign or float(point.rule().split()[-1]) == point.threshold


def test_rounded_rates_give_whole_counts():
    curve = roccvx.fit_points(fpr=[0.22, 0.03], tpr=[0.86, 0.65], n_negative=58, n_positive=51)
    assert curve.operating_point(Youden()).observed in [(44, 13, 7, 45), (33, 2, 18, 56)]


@pytest.mark.parametrize("method", ["auto", "binormal", roccvx.RocSpline(knots=1)])
def test_monotone_points_with_class_sizes_are_the_table_that_they_came_from(method):
    fpr, tpr = roccvx.fit_ratings(**HANLEY, method="empirical").rates_at([1, 2, 3, 4])
    curve = roccvx.fit_points(fpr=fpr, tpr=tpr, n_negative=58, n_positive=51, method=method)
    assert curve.auc() == close(roccvx.fit_ratings(**HANLEY, method=method).auc(), 1e-8)


@pytest.mark.parametrize("method", ["auto", "empirical", "hull"])
def test_nothing_changes_between_two_equal_rows(method):
    rows = {"fpr": [0.6, 0, 0, 0], "tpr": [1, 0.8, 0.8, 0.5], "thresholds": [1, 2, 3, 4]}
    assert roccvx.fit_points(**rows, method=method).rates_at(2.56) == close((0, 0.8), 1e-4)


def test_nor_between_equal_rows_of_a_long_table():
    x = np.insert(np.linspace(0.95, 0.05, 30), [15] * 5, np.linspace(0.95, 0.05, 30)[15])
    curve = roccvx.fit_points(fpr=x**2, tpr=2 * x - x**2, thresholds=np.arange(35))
    assert np.ptp(curve.rates_at(np.linspace(15, 20, 9)), axis=1) == close([0, 0], 1e-6)


@pytest.mark.parametrize("method", ["auto", "roc_spline"])
@pytest.mark.parametrize("seed", range(3))
def test_saved_roc_curve_output_acts_as_the_scores_do(method, seed):
    y = np.repeat([0, 1], 1000)
    scores = expit(9 * np.random.default_rng(seed).normal(2.5 * y) - 5).astype(np.float32)
    fpr, tpr, thresholds = roc_curve(y, scores)
    sizes = {"n_negative": 1000, "n_positive": 1000}
    saved = roccvx.fit_points(fpr=fpr, tpr=tpr, thresholds=thresholds, **sizes, method=method)
    direct = roccvx.fit(y, scores, method=method)
    assert saved.auc() == close(direct.auc(), 0.004)
    for criterion in *CRITERIA, Target(max_fpr=0.01):
        point = saved.operating_point(criterion)
        called = point.predict(scores)
        assert point.observed[:2] == (called[y == 1].sum(), called[y == 0].sum())
        merits = (
            criterion.merit(*p.observed.rates, None)
            for p in (point, direct.operating_point(criterion))
        )
        assert next(merits) == close(next(merits), 0.01)
    assert point.observed.fp <= 10


@pytest.mark.parametrize("method", ["auto", "empirical", "hull"])
def test_the_best_setting_is_chosen(method):
    rates, blur, thresholds = edge_detector()
    curve = roccvx.fit_points(**rates, settings=blur, thresholds=thresholds, method=method)
    point, best = curve.operating_point(Youden()), np.argmax(rates["tpr"] - rates["fpr"])
    assert (point.setting, point.threshold) == (3, thresholds[best])
    assert point.tpr - point.fpr == close(0.86, 0.01)
    assert roccvx.OperatingPoint.from_dict(point.to_dict()) == point
    alone = roccvx.fit_points(**{k: v[blur == 3] for k, v in rates.items()}, method="empirical")
    assert curve.auc() == close(alone.auc())
    with pytest.raises(InputError, match="belongs to several points"):
        curve.rates_at(point.threshold)


def test_every_criterion_finds_the_best_of_a_cloud_of_settings():
    rng = np.random.default_rng(0)
    trials = rng.integers(50, 200, (2, 60))
    fp, tp = hits = rng.binomial(trials, np.sort(rng.random((2, 60)), axis=0))
    fpr, tpr = hits / trials
    labels = [(f"model {row % 6}", row // 6) for row in range(60)]
    curve = roccvx.fit_points(
        fpr=fpr, tpr=tpr, settings=labels, n_negative=trials[0], n_positive=trials[1]
    )
    merits = [tpr - fpr, tpr - 9 * fpr, None, tpr - (fpr > 0.1), -fpr - (tpr < 0.8)]
    for criterion, merit in zip(CRITERIA, merits, strict=True):
        point = curve.operating_point(criterion)
        row = labels.index(point.setting)
        assert merit is None or merit[row] == merit.max()
        assert point.observed == (tp[row], fp[row], *(trials - hits)[::-1, row])
    found = curve.bootstrap(100, rng=0).operating_point(Youden())
    assert found.tpr.low < found.tpr.high
    assert found.threshold is None


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("given", ["nothing", "thresholds", "sizes"])
def test_points_on_no_one_curve_are_refused(given, shuffled):
    rates, _, thresholds = edge_detector()
    order = np.random.default_rng(0).permutation(140) if shuffled else np.arange(140)
    extra = {"nothing": {}, "thresholds": {"thresholds": thresholds[order]}, "sizes": HUNDREDS}
    with pytest.raises(InputError, match=r"no one curve.*settings"):
        roccvx.fit_points(**{k: v[order] for k, v in rates.items()}, **extra[given])


@pytest.mark.parametrize(("size", "trials"), [(12, 50), (88, 30), (88, 400), (500, 50)])
def test_noisy_points_on_one_curve_are_not(size, trials):
    for seed in range(20):
        rates, thresholds = measured(size, trials, seed)
        for cutoffs, n in (None, None), (thresholds, None), (thresholds, np.full(size, trials)):
            table = read_points(*rates.values(), cutoffs, n, n, None)
            assert not table.sample(smooth=True).counted


def test_points_with_more_trials_weigh_more():
    rates, thresholds = measured(trials=10**6)
    trials = np.where(np.arange(40) % 2, 10**6, 10)
    rough = measured(trials=10)[0]
    mixed = {name: np.where(trials > 10, rates[name], rough[name]) for name in rates}
    curve = roccvx.fit_points(**mixed, thresholds=thresholds, n_negative=trials, n_positive=trials)
    assert curve.rates_at(0.75) == close(ndtr([-0.75, 0.75]), 0.005)


@pytest.mark.parametrize("counted", [False, True])
def test_intervals_of_noisy_points_hold_the_truth_and_shrink_with_the_noise(counted):
    widths = []
    for trials in 100, 1600:
        rates, thresholds = measured(trials=trials)
        sizes = dict.fromkeys(HUNDREDS, np.full(40, trials) if counted else None)
        curve = roccvx.fit_points(**rates, thresholds=thresholds, **sizes)
        boot = curve.bootstrap(100, rng=0)
        found = boot.operating_point(EqualError())
        assert found.threshold.low < 0.75 < found.threshold.high
        assert found.fpr.low < ndtr(-0.75) < found.fpr.high
        widths.append(found.fpr.high - found.fpr.low)
    assert 2 < widths[0] / widths[1] < 7
    with pytest.raises(InputError, match="measured apart"):
        boot.out_of_sample(Youden())


@pytest.mark.parametrize("thresholded", [False, True])
def test_replicates_without_sizes_have_the_noise_that_the_points_had(thresholded):
    rates, thresholds = measured(size=300, trials=400)
    curve = roccvx.fit_points(
        **rates, thresholds=thresholds if thresholded else None, method=roccvx.RocSpline(knots=4)
    )
    cells = curve._cells
    drawn = resampler(cells, curve._path).reweight(np.random.default_rng(0), 2000).rates
    middle = abs(cells.u - 0.5) < 0.05
    binomial = ndtr(0.75) * ndtr(-0.75) / 400
    expected = binomial if thresholded else binomial / 2
    assert drawn.var(1)[:, middle].mean() == pytest.approx(expected, rel=0.3)


def test_intervals_of_noisy_points_reach_the_corner_of_their_curve():
    """Separable classes with 6% of the labels wrong: no rule has a greater J than that at 0."""
    thresholds, trials = np.linspace(-0.98, 0.98, 25), np.full(25, 400)
    rates = [np.interp(thresholds, [-1, 0, 1], [1, middle, 0]) for middle in (0.06, 0.94)]
    held = []
    for rng in map(np.random.default_rng, range(8)):
        fpr, tpr = rng.binomial(trials, rates) / trials
        given = {"thresholds": thresholds, "n_negative": trials, "n_positive": trials}
        boot = roccvx.fit_points(fpr=fpr, tpr=tpr, **given).bootstrap(200, rng)
        gain = boot.operating_point(Bayes(0.5)).gain
        held.append(gain.low < -0.06 < gain.high < gain.low + 0.05)
    assert sum(held) >= 7


def test_replicates_of_noisy_points_keep_the_users_terms():
    rates, thresholds = measured()
    method = roccvx.RocSpline(constraints=lambda m: m.above(0.2, 0.8))
    boot = roccvx.fit_points(**rates, thresholds=thresholds, method=method).bootstrap(10, rng=0)
    assert boot.tpr_at(0.2).low >= 0.8 - 1e-6


def test_without_sizes_points_that_show_no_noise_of_their_own_get_no_intervals():
    y = np.repeat([0, 1], 200)
    fpr, tpr, _ = roc_curve(y, np.random.default_rng(0).normal(y))
    for options, cause in [
        ({"fpr": fpr, "tpr": tpr}, "err together"),
        (TABLE, "too few"),
        (measured()[0] | {"settings": range(40)}, "smooth curve"),
    ]:
        with pytest.raises(InputError, match=f"{cause}.*pass n_negative and n_positive"):
            roccvx.fit_points(**options).bootstrap(10)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"settings": "abcd"}, "settings='abcd' is not a list"),
        ({"settings": ["a", "b"]}, "settings has 2 values for 4 points"),
        ({"settings": ["a", None, "c", "d"]}, "no label at index 1"),
        ({"settings": list("abbc"), "thresholds": None}, "index 1 and 2 one label, 'b'"),
        ({"settings": list("abcd"), "method": "roc_spline"}, "average over settings"),
        ({"n_negative": [9, 9], "n_positive": 9}, "n_negative has 2 values for 4 points"),
        ({"n_negative": [9, 9, 9, 0], "n_positive": 9}, "n_negative holds 0"),
        ({"n_negative": 9, "n_positive": [9, 9, 9, 9.5]}, "n_positive holds 9.5"),
    ],
)
def test_bad_settings_and_trials_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        roccvx.fit_points(**TABLE | options)
