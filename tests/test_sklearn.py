"""The scikit-learn classifier: its threshold, its labels, and its place among estimators."""

import importlib
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import get_scorer
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    RepeatedStratifiedKFold,
    TimeSeriesSplit,
    cross_val_predict,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import estimator_checks_generator

import roccvx
from experiments import classifier
from roccvx.sklearn import OperatingPointClassifier

COSTLY_MISS = roccvx.Bayes(0.2, roccvx.Gains.from_costs(fp=1, fn=12))
RNG = np.random.default_rng(0)
Y = (RNG.random(240) < 0.4).astype(int)
X = RNG.normal(size=(240, 3)) + np.outer(Y, [1.2, 0.6, 0])
WEIGHTS = RNG.integers(1, 5, 240)


class FirstColumn(ClassifierMixin, BaseEstimator):
    """Learns nothing, so that its held-out scores are known."""

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def decision_function(self, X):
        return np.asarray(X)[:, 0]


def tuned(estimator=None, criterion=COSTLY_MISS, **options):
    estimator = LogisticRegression() if estimator is None else estimator
    return OperatingPointClassifier(estimator, criterion, **options)


def threshold(labels, scores, **options):
    return roccvx.fit(labels, scores, **options).operating_point(COSTLY_MISS).threshold


@pytest.mark.parametrize(
    ("estimator", "check"),
    list(estimator_checks_generator(tuned(criterion=roccvx.Youden(), cv=2))),
    ids=lambda value: getattr(value, "func", type(value)).__name__,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_the_threshold_comes_from_out_of_fold_scores_and_the_model_from_all_rows():
    model = tuned().fit(X, Y)
    held_out = cross_val_predict(LogisticRegression(), X, Y, method="decision_function")
    assert model.threshold_ == pytest.approx(threshold(Y, held_out))
    scores = LogisticRegression().fit(X, Y).decision_function(X)
    np.testing.assert_array_equal(model.predict(X), scores >= model.threshold_)
    np.testing.assert_allclose(model.decision_function(X), scores - model.threshold_)


def test_a_prefit_model_is_left_as_it_is():
    fitted = GaussianNB().fit(X[:100], Y[:100])
    expected = threshold(Y[100:], fitted.predict_proba(X[100:])[:, 1])
    for model in tuned(fitted, cv="prefit"), tuned(FrozenEstimator(fitted)):
        assert model.fit(X[100:], Y[100:]).threshold_ == pytest.approx(expected)
    assert fitted.class_count_.sum() == 100


@pytest.mark.parametrize("response", ["decision_function", "predict_proba"])
@pytest.mark.parametrize("names", [("benign", "malignant"), ("well", "ill")])
def test_string_labels_give_the_same_decisions_in_either_alphabetical_order(names, response):
    words = np.array(names)
    model = tuned(pos_label=names[1], response_method=response).fit(X, words[Y])
    expected = tuned(response_method=response).fit(X, Y).predict(X)
    np.testing.assert_array_equal(model.predict(X), words[expected])


def test_the_positive_label_is_asked_for_only_where_it_matters():
    labels = np.array(["well", "ill"])[Y]
    with pytest.raises(roccvx.InputError, match=r"\['ill', 'well'\].*pos_label"):
        tuned().fit(X, labels)
    either = [tuned(criterion=roccvx.Youden(), pos_label=name) for name in (None, "ill")]
    np.testing.assert_array_equal(*(model.fit(X, labels).predict(X) for model in either))


@pytest.mark.parametrize("pos_label", [0, 1])
def test_a_score_on_the_threshold_is_positive(pos_label):
    model = tuned(FirstColumn(), pos_label=pos_label).fit(X, Y)
    assert model.predict([[model.threshold_ * (1 if pos_label else -1)]]) == [pos_label]


@pytest.mark.parametrize(("prior", "label"), [(0.01, 0), (0.99, 1)])
def test_a_corner_predicts_one_label_and_keeps_the_ranking(prior, label):
    scores, labels = np.arange(8.0)[:, None], [1, 0, 0, 1, 0, 1, 1, 0]
    model = tuned(FirstColumn(), roccvx.Bayes(prior), method="empirical").fit(scores, labels)
    assert np.isinf(model.threshold_)
    assert set(model.predict(scores)) == {label}
    assert (np.diff(model.decision_function(scores)) > 0).all()


def test_weights_reach_the_folds_the_last_step_of_a_pipeline_and_the_curve():
    pipeline = make_pipeline(StandardScaler(), LogisticRegression())
    model = tuned(pipeline).fit(X, Y, sample_weight=list(WEIGHTS))
    params = {"logisticregression__sample_weight": WEIGHTS}
    held_out = cross_val_predict(pipeline, X, Y, method="decision_function", params=params)
    assert model.threshold_ == pytest.approx(threshold(Y, held_out, sample_weight=WEIGHTS))
    np.testing.assert_allclose(model.estimator_[-1].coef_, pipeline.fit(X, Y, **params)[-1].coef_)


def test_weights_set_the_rates_of_repeated_rows_but_do_not_enlarge_the_sample():
    weighted = tuned(FirstColumn(), method="empirical").fit(X, Y, sample_weight=1000 * WEIGHTS)
    repeated = tuned(FirstColumn(), method="empirical").fit(X.repeat(WEIGHTS, 0), Y.repeat(WEIGHTS))
    assert weighted.threshold_ == repeated.threshold_
    assert weighted.curve_.n_positive == Y.sum()


def test_groups_stop_a_model_from_being_scored_on_copies_of_its_training_rows():
    rows = np.tile(np.arange(240), 3)
    noise, nearest = X[rows, 2:], tuned(KNeighborsClassifier(1))
    assert nearest.fit(noise, Y[rows]).curve_.auc() > 0.99
    assert nearest.fit(noise, Y[rows], groups=rows.astype(str)).curve_.auc() < 0.6


def test_the_default_folds_keep_groups_whole_too():
    rows = np.tile(np.arange(240), 3)
    nearest = tuned(KNeighborsClassifier(1), cv=None, method="empirical")
    assert nearest.fit(X[rows, 2:], Y[rows], groups=rows).curve_.auc() < 0.6


@pytest.mark.parametrize("routing", [False, True])
def test_weights_and_groups_reach_a_pipeline_inside_a_search(routing):
    with config_context(enable_metadata_routing=routing):
        scaler, last, scorer = StandardScaler(), LogisticRegression(), get_scorer("accuracy")
        if routing:
            scaler.set_fit_request(sample_weight=False)
            last.set_fit_request(sample_weight=True)
            scorer.set_score_request(sample_weight=True)
        grid = {"logisticregression__C": [1]}
        search = GridSearchCV(make_pipeline(scaler, last), grid, scoring=scorer, cv=GroupKFold(2))
        model = tuned(search, cv=2, method="empirical")
        model.fit(X, Y, sample_weight=WEIGHTS, groups=np.arange(240) // 4)
    expected = LogisticRegression().fit(StandardScaler().fit_transform(X), Y, WEIGHTS)
    np.testing.assert_allclose(model.estimator_.best_estimator_[-1].coef_, expected.coef_)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("criterion", [roccvx.Target(min_tpr=0.9), roccvx.Target(max_fpr=0.1)])
def test_a_shallow_tree_delivers_the_rates_that_were_promised(seed, criterion):
    rng = np.random.default_rng(seed)
    labels = rng.random(6000) < 0.3
    rows = rng.normal(np.outer(labels, [1, 0.8, 0.6]))
    model = tuned(DecisionTreeClassifier(max_depth=2, random_state=0), criterion)
    point = model.fit(rows[:1000], labels[:1000]).operating_point_
    called, truth = model.predict(rows[1000:]), labels[1000:]
    assert called[~truth].mean() == pytest.approx(point.fpr, abs=0.06)
    assert called[truth].mean() == pytest.approx(point.tpr, abs=0.09)


def test_rows_held_out_again_are_not_new_cases():
    target = roccvx.Target(max_fpr=0.01, confidence_level=0.95)
    splitter = RepeatedStratifiedKFold(n_splits=2, n_repeats=3, random_state=0)
    with pytest.raises(roccvx.InfeasibleError, match=f"there are {(Y == 0).sum()}"):
        tuned(FirstColumn(), target, cv=splitter).fit(X, Y)


def test_rows_never_held_out_are_left_out():
    model = tuned(FirstColumn(), cv=TimeSeriesSplit(3)).fit(X, Y)
    assert model.threshold_ == threshold(Y[60:], X[60:, 0])


def test_a_precomputed_kernel_is_cut_both_ways():
    by_kernel = tuned(SVC(kernel="precomputed")).fit(X @ X.T, Y)
    assert by_kernel.threshold_ == pytest.approx(tuned(SVC(kernel="linear")).fit(X, Y).threshold_)


def test_a_grid_search_tunes_the_model_and_the_criterion_inside_a_pipeline():
    frame = pd.DataFrame(X, columns=list("abc"), index=np.arange(240)[::-1])
    pipeline = make_pipeline(StandardScaler().set_output(transform="pandas"), tuned(cv=2))
    grid = {
        "operatingpointclassifier__criterion": [roccvx.Youden(), roccvx.Target(min_tpr=0.98)],
        "operatingpointclassifier__estimator__max_iter": [50],
    }
    best = GridSearchCV(pipeline, grid, scoring="recall", cv=2).fit(frame, Y).best_estimator_[-1]
    assert best.criterion == roccvx.Target(min_tpr=0.98)
    assert (best.estimator_.max_iter, list(best.feature_names_in_)) == (50, list("abc"))


def test_metadata_routing_carries_weights_and_groups_through_a_search():
    facts = {"sample_weight": WEIGHTS, "groups": np.arange(240) // 4}
    expected = tuned(cv=2).fit(X, Y, **facts).threshold_
    with config_context(enable_metadata_routing=True):
        model = tuned(LogisticRegression().set_fit_request(sample_weight=True), cv=2)
        search = GridSearchCV(
            model.set_score_request(sample_weight=True), {"cv": [2]}, cv=GroupKFold(2)
        )
        assert search.fit(X, Y, **facts).best_estimator_.threshold_ == expected


@pytest.mark.parametrize(
    ("model", "labels", "message"),
    [
        (tuned(criterion="youden"), Y, "criterion='youden'"),
        (tuned(cv=1), Y, "cv=1"),
        (tuned(cv="fitted"), Y, "cv='fitted'"),
        (tuned(cv=KFold(2)), np.sort(Y), "no rows to learn from"),
        (tuned(pos_label=2), Y, "pos_label=2"),
        (tuned(response_method="predict"), Y, "response_method='predict'"),
        (tuned(LinearRegression()), Y, "no decision_function or predict_proba"),
        (tuned(FirstColumn().fit(X, 2 * Y - 1), cv="prefit"), Y, r"fitted to \[-1, 1\]"),
        (tuned(), np.arange(240) == 0, "only 1 sample"),
    ],
)
def test_bad_input_is_named_and_fits_nothing(model, labels, message):
    with pytest.raises(roccvx.InputError, match=message):
        model.fit(X, labels)
    with pytest.raises(NotFittedError):
        model.predict(X)


def test_a_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    monkeypatch.delitem(sys.modules, "roccvx.sklearn")
    monkeypatch.delitem(sys.modules, "roccvx.sklearn.classifier")
    with pytest.raises(ImportError, match="pip install --upgrade scikit-learn"):
        importlib.import_module("roccvx.sklearn")


def test_the_comparison_writes_its_table(tmp_path):
    classifier.main(["--quick", "--jobs", "1", "--out", str(tmp_path)])
    assert "| balanced | logistic | 200 | 10 |" in (tmp_path / "classifier.md").read_text()
