"""The F-score and Matthews' correlation, against scikit-learn and the binormal optimum."""

import pickle

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import ndtr
from sklearn.metrics import fbeta_score, matthews_corrcoef

import roccvx
from roccvx import Bayes, Criterion, FScore, InputError, Matthews, Utility
from tests.samples import close, gaussian, quantiles

METRICS = {
    FScore("sample"): lambda y, calls, **weights: fbeta_score(y, calls, beta=1, **weights),
    FScore("sample", 2): lambda y, calls, **weights: fbeta_score(y, calls, beta=2, **weights),
    Matthews("sample"): matthews_corrcoef,
}


@pytest.mark.parametrize("criterion", METRICS, ids=repr)
def test_the_empirical_point_has_scikit_learns_best_score(criterion):
    y, scores = (column[:28] for column in gaussian(20))
    point = roccvx.fit(y, scores, method="empirical").operating_point(criterion)
    assert point.gain == close(METRICS[criterion](y, point.predict(scores)))
    assert point.gain == close(max(METRICS[criterion](y, scores >= t) for t in scores))


@pytest.fixture(scope="module")
def dense():
    return roccvx.fit_scores(negatives=quantiles(90_000), positives=quantiles(10_000) + 2)


@pytest.mark.parametrize("criterion", METRICS, ids=repr)
def test_binormal_optima(dense, criterion):
    def loss(t):
        shares = 0.9 * ndtr(t), 0.9 * ndtr(-t), 0.1 * ndtr(t - 2), 0.1 * ndtr(2 - t)
        return -METRICS[criterion]([0, 0, 1, 1], [0, 1, 0, 1], sample_weight=shares)

    best = minimize_scalar(loss, bounds=(0, 4))
    point = dense.operating_point(pickle.loads(pickle.dumps(criterion)))
    assert (point.threshold, point.gain) == close((best.x, -best.fun), 0.01)


def test_the_best_f1_calls_positive_from_a_posterior_of_half_its_value():
    curve = roccvx.fit(*gaussian())
    point = curve.operating_point(FScore(0.3), prior=0.01)
    assert curve.posterior(point.threshold, 0.3) == close(point.gain / 2, 1e-6)
    assert (point.prior, point.prevalence) == (0.3, 0.01)


def test_a_utility_or_a_criterion_of_ones_own_finds_the_bayes_point_in_every_replicate():
    class Own(Criterion):
        def value(self, fpr, tpr, prevalence):
            return 0.2 * tpr - 0.8 * fpr

    boot = roccvx.fit(*gaussian()).bootstrap(100, rng=0)
    criteria = Own(), Utility(lambda fpr, tpr: 0.2 * tpr - 0.8 * fpr)
    own, utility = (boot.operating_point(criterion) for criterion in criteria)
    assert own.point.threshold == close(boot.operating_point(Bayes(0.2)).point.threshold, 1e-6)
    assert np.array_equal(own.replicates, utility.replicates)


@pytest.mark.parametrize("method", ["auto", "empirical"])
def test_a_criterion_of_ones_own_may_be_undefined_in_places(method):
    class Partial(Criterion):
        def value(self, fpr, tpr, prevalence):
            return np.where(fpr > 0.9, np.nan, tpr - fpr)

    curve = roccvx.fit(*gaussian(), method=method)
    expected = curve.operating_point(roccvx.Youden()).threshold
    assert curve.operating_point(Partial()).threshold == close(expected, 1e-6)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: FScore(0.1, beta=0), "beta=0"),
        (lambda: FScore(1), "prior=1"),
        (lambda: Matthews("data"), "prior='data'"),
        (lambda: roccvx.Target(max_rate=0.1), "max_rate=0.1 depends on how common"),
    ],
)
def test_bad_arguments_are_named(make, message):
    with pytest.raises(InputError, match=message):
        make()
