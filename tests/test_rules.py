"""Every figure is true of the rule that is printed beside it."""

import json
import operator
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import roccvx
from roccvx import FScore, InfeasibleError, Matthews, OperatingPoint, Target, Youden
from tests.samples import CRITERIA, HANLEY, METHODS, SPLINES, close, empirical, gaussian, quantiles

SIGNS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}

EVERY_CRITERION = [
    *CRITERIA,
    FScore(0.3),
    Matthews("sample"),
    Target(max_fpr=0),
    Target(max_fpr=1e-3),
    Target(max_fpr=0.3, confidence_level=0.8),
    Target(max_rate=0.25, prior=0.2),
    Target(min_precision=0.7, prior="sample"),
    Target(min_npv=0.7, prior=0.5),
]


def read_and_apply(text, scores):
    """What someone who has only the printed words would call each score."""
    if text.startswith("call"):
        return np.full(len(scores), text == "call everything positive")
    sign, number = re.fullmatch(r"positive if score (\S+) (\S+)", text).groups()
    return SIGNS[sign](scores, float(number))


def continuous(y, z, rng):
    return np.exp(z), {}


def whole_numbers(y, z, rng):
    return (120 + 12 * z).round().astype(int), {}


def tenths_reversed(y, z, rng):
    return (-z).round(1), {"direction": "lower"}


def counted(y, z, rng):
    return z.round(2), {"counts": rng.integers(4, size=y.size)}


def weighted_in_groups(y, z, rng):
    return z, {"sample_weight": rng.lognormal(0, 0.5, y.size), "groups": np.arange(y.size) // 2}


def detection_limits(y, z, rng):
    scores = (20 + 5 * z).round(1)
    scores[scores < 18] = np.nextafter(18, 0)
    scores[scores > 30] = np.nextafter(30, 99)
    return scores, {}


def from_scores(make):
    def fit(y, z, rng, method):
        scores, options = make(y, z, rng)
        masses = options.get("counts", options.get("sample_weight", np.ones(y.size)))
        return roccvx.fit(y, scores, method=method, **options), scores, masses

    return fit


def table(y, codes):
    return {name: np.bincount(codes[y == c], minlength=6) for c, name in enumerate(HANLEY)}


def ratings(y, z, rng, method):
    codes = np.digitize(z, [-0.5, 0.2, 0.8, 1.5, 2.2])
    return roccvx.fit_ratings(**table(y, codes), method=method), codes, np.ones(y.size)


def points(y, z, rng, method):
    cuts = np.array([-0.55, 0.2, 0.8, 1.525, 2.2])
    fpr, tpr = ((z[y == c] >= cuts[:, None]).mean(1) for c in (0, 1))
    sizes = {"n_negative": (y == 0).sum(), "n_positive": y.sum()}
    curve = roccvx.fit_points(fpr=fpr, tpr=tpr, thresholds=cuts, **sizes, method=method)
    return curve, z, np.ones(y.size)


def sketched(y, z, rng, method):
    return roccvx.Sketch().update(y, z).fit(method=method), z, np.ones(y.size)


SCORES = continuous, whole_numbers, tenths_reversed, counted, weighted_in_groups, detection_limits
INPUTS = {make.__name__: from_scores(make) for make in SCORES}
INPUTS |= {fit.__name__: fit for fit in (ratings, points, sketched)}
UNSERVED = {("ratings", "density_spline"), ("points", "density_spline")}


def assert_limits_hold_in_the_counts(criterion, point, prevalence):
    if isinstance(criterion, Target):
        for fpr, tpr in point.observed.rates, (point.fpr, point.tpr):
            assert criterion.met(np.array(fpr), np.array(tpr), prevalence)


@pytest.mark.parametrize(
    ("kind", "method"), [(k, m) for k in INPUTS for m in METHODS if (k, m) not in UNSERVED]
)
def test_the_printed_rule_gives_the_printed_counts(kind, method):
    seed = [list(INPUTS).index(kind), METHODS.index(method)]
    y, z = gaussian(45, seed=seed)
    curve, scores, masses = INPUTS[kind](y, z, np.random.default_rng(seed), method)
    sizes = np.array([curve.n_negative, curve.n_positive])
    for criterion in EVERY_CRITERION:
        try:
            point = curve.operating_point(criterion)
        except InfeasibleError:
            assert isinstance(criterion, Target)
            assert {"min_precision", "min_npv"} & criterion.limits.keys()
            continue
        called = read_and_apply(point.rule(), scores)
        assert (called == point.predict(scores)).all()
        fp, tp = sizes * np.bincount(y, masses * called) / np.bincount(y, masses)
        result = curve.evaluate(point)
        assert point.observed == result.observed == close((tp, fp, sizes[1] - tp, sizes[0] - fp))
        assert (result.fpr.estimate, result.tpr.estimate) == close((fp, tp) / sizes)
        assert result.rule() == point.rule()
        assert_limits_hold_in_the_counts(criterion, point, np.average(y, weights=masses))
        assert OperatingPoint.from_dict(json.loads(json.dumps(point.to_dict()))) == point
        if kind == "detection_limits" and point.constant is None:
            assert 18 <= float(point.printed_threshold) <= 30


@pytest.mark.parametrize("method", METHODS)
def test_a_rule_on_histograms_gets_the_counts_shared_out_at_its_printed_threshold(method):
    edges = np.array([0, 10, 20, 25, 40, 100])
    curve = roccvx.fit_histograms(**HANLEY, edges=edges, method=method)
    above = [np.r_[np.cumsum(counts[::-1])[::-1], 0] for counts in HANLEY.values()]
    for criterion in EVERY_CRITERION:
        point = curve.operating_point(criterion)
        fp, tp = (np.interp(float(point.printed_threshold), edges, row) for row in above)
        assert point.observed == close(curve.evaluate(point).observed)
        assert point.observed[:2] == close((tp, fp), 0.05)
        assert_limits_hold_in_the_counts(criterion, point, 51 / 109)


@pytest.mark.parametrize(
    ("negatives", "positives", "direction", "printed"),
    [
        ([90, 126], [129, 140], "higher", ">= 128"),
        ([129, 140], [90, 126], "lower", "<= 127"),
        ([0.1 + 0.2, 0.4], [0.5, 0.9], "higher", ">= 0.5"),
        ([-0.2, -0.1], [0.0, 0.3], "higher", ">= 0"),
        ([1e6, 2e6], [2e6 + 1], "higher", ">= 2000001"),
        ([0.1, 1 / 3], [2 / 3, 0.9], "higher", ">= 0.5"),
        ([0.1, np.pi], [np.pi + 1e-3], "higher", ">= 3.142"),
        ([3e-9 / 7], [9e-9 / 7], "higher", ">= 8.57e-10"),
        ([15, 20], [np.nextafter(15, 0)], "lower", "< 15"),
        ([16, 20], [np.nextafter(15, 0)], "lower", "<= 15"),
        ([np.nextafter(15, 0)], [15, 20], "higher", ">= 15"),
        ([10, 1000], [np.nextafter(1000, 2000)], "higher", "> 1000"),
    ],
)
def test_a_rule_is_printed_at_the_resolution_of_the_data(negatives, positives, direction, printed):
    point = empirical(negatives, positives, direction=direction).operating_point(Youden())
    assert point.rule("glu") == f"positive if glu {printed}"


def test_a_smooth_rule_on_whole_numbers_is_the_same_rule_for_every_whole_number():
    y, z = gaussian(30)
    for sign, direction in (1, "higher"), (-1, "lower"):
        curve = roccvx.fit(y, (sign * 100 * z).round(), direction=direction)
        point, every = curve.operating_point(Youden()), np.arange(-500, 500)
        assert point.threshold % 1
        assert float(point.printed_threshold) % 1 == 0
        assert (read_and_apply(point.rule(), every) == point.predict(every)).all()


@pytest.mark.parametrize("method", METHODS)
def test_a_tied_block_at_the_limit_is_kept(shared_data, method):
    rows = pd.read_csv(shared_data / "asah.csv")
    curve = roccvx.fit(rows.outcome, rows.wfns, pos_label="Poor", method=method)
    assert curve.operating_point(Target(min_tpr=0.95)).observed == (39, 35, 2, 37)
    rows = pd.read_csv(shared_data / "vandyke.csv")
    curve = roccvx.fit(rows.truth, rows.t2_r1, method=method)
    assert curve.operating_point(Target(max_fpr=0.01)).observed == (33, 0, 12, 69)


@pytest.mark.parametrize("method", [*SPLINES, "hull"])
@pytest.mark.parametrize("outliers", [[9999] * 3, [20, 30, 40]], ids=str)
def test_outliers_at_the_limit_do_not_cost_the_gap_under_them(method, outliers):
    spoilt, clean = np.r_[quantiles(57), outliers], quantiles(60) + 6
    curve = roccvx.fit_scores(negatives=spoilt, positives=clean, method=method)
    assert curve.operating_point(Target(max_fpr=0.05)).observed == (60, 3, 0, 57)
    curve = roccvx.fit_scores(negatives=-clean, positives=-spoilt, method=method)
    assert curve.operating_point(Target(min_tpr=0.95)).observed == (57, 0, 3, 60)


def test_a_limit_of_zero_is_read_on_the_counts_and_proves_little():
    curve = roccvx.fit_scores(negatives=quantiles(200), positives=quantiles(200) + 4)
    point = curve.operating_point(Target(max_fpr=0))
    assert (point.observed, point.fpr, point.tpr) == ((177, 0, 23, 200), 0, 0.885)
    assert re.search(r"200 negative cases.*may still be 0\.015", point.notes[0])


def test_an_imposed_model_does_not_break_a_limit_in_the_data():
    classes = {"negatives": quantiles(2000), "positives": quantiles(10) + 4}
    curve = roccvx.fit_scores(**classes, method="binormal")
    assert curve.operating_point(Target(max_fpr=0.2)).observed.fp <= 400


def test_a_rating_rule_that_flags_nobody_finds_nobody():
    point = roccvx.fit_ratings(**HANLEY).operating_point(Target(max_fpr=0.02), prior=0.1)
    assert (point.constant, point.fpr, point.tpr, point.precision) == (False, 0, 0, None)
    assert point.latent
    assert point.latent_fpr == close(0.02)
    assert 0.3 < point.latent_tpr < 0.65


def test_cutoffs_with_the_same_counts_have_the_same_estimates():
    y, scores = gaussian(30)
    below, above = np.sort(scores)[[30, 31]]
    curve = roccvx.fit(y, scores)
    boot, counted = curve.bootstrap(20, rng=0), curve.evaluate(above)
    for threshold in below + 1e-9, above:
        assert tuple(boot.rates_at(threshold)) == (counted.fpr, counted.tpr)


def test_a_rule_out_threshold_has_the_interval_of_its_counts(shared_data):
    rows = pd.read_csv(shared_data / "etzioni_psa.csv")
    curve = roccvx.fit(rows.cancer, rows.neg_log_ratio)
    result = curve.evaluate(curve.operating_point(Target(min_tpr=0.9)))
    assert (result.observed.tp, result.observed.fn) == (52, 4)
    expected = 0.929, 0.827, 0.980
    assert (result.tpr.estimate, result.tpr.low, result.tpr.high) == close(expected, 5e-4)


def test_perfect_separation_says_what_it_is(shared_data):
    rows = pd.read_csv(shared_data / "asah.csv")
    curve = roccvx.fit(rows.outcome, rows.gos6, pos_label="Poor", direction="lower")
    result = curve.evaluate(curve.operating_point(Youden()))
    assert result.observed == (41, 0, 0, 72)
    assert result.lr_positive.estimate == result.lr_positive.high == np.inf
    assert 15 < result.lr_positive.low < 25
    assert "separates the classes perfectly" in repr(result)
    assert "perfectly separated" in repr(curve)


SAVED = json.loads((Path(__file__).parent / "operating" / "decisions_version_1.json").read_text())


@pytest.mark.parametrize("saved", SAVED, ids=lambda saved: saved["point"]["criterion"])
def test_points_of_format_1_open_whole_and_decide_as_they_did(saved):
    record = saved["point"]
    point = OperatingPoint.from_dict(record)
    assert point.rule() == saved["rule"]
    assert point.predict(saved["scores"]).tolist() == saved["calls"]
    assert point.criterion_name in record["criterion"]
    migrated = point.to_dict()
    changed = {name for name, value in record.items() if migrated[name] != value}
    if record["latent"]:
        assert (point.latent_fpr, point.latent_tpr) == (record["fpr"], record["tpr"])
        assert (point.fpr, point.tpr) == point.observed.rates
        assert not changed & {"threshold", "observed", "slope", "prior", "gains"}
    else:
        assert changed == {"format_version"}
    assert OperatingPoint.from_dict(migrated) == point
