"""The classifier: an estimator, and a threshold chosen on its held-out scores."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn import get_config
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.utils import _safe_indexing, assert_all_finite, column_or_1d, get_tags, indexable
from sklearn.utils.metadata_routing import (
    MetadataRouter,
    MethodMapping,
    get_routing_for_object,
    process_routing,
)
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted

from roccvx.api import fit
from roccvx.arrays import Floats, Ints, Numbers
from roccvx.data import checks
from roccvx.errors import InputError
from roccvx.methods.method import Method, named
from roccvx.operating.criterion import Criterion, check_criterion
from roccvx.sklearn.folds import (
    FOLDS,
    Splits,
    by_row,
    checked_splits,
    quantile_mapped,
    weight_keyword,
)

_RESPONSES = "decision_function", "predict_proba"
"""In order of preference: probabilities round to 0 and 1, and then tie."""

_ROW_FACTS = "sample_weight", "groups"


class OperatingPointClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):  # type: ignore[misc]
    """A binary classifier whose threshold is read off a smooth ROC curve of held-out scores.

    Parameters
    ----------
    estimator : classifier
        It needs `decision_function` or `predict_proba`.
    criterion : Criterion
        What makes one threshold better than another, such as `Bayes`, `Target` or `FScore`.
    cv : int, splitter, iterable of splits or "prefit"
        An integer gives stratified folds that keep groups whole, and no more of them than the rarer
        class has cases. With "prefit" the estimator is used as it is, so fit on rows new to it.
    method : method or str
        As for `roccvx.fit`.
    pos_label : optional
        Needed unless the labels are booleans, {0, 1} or {-1, 1}, or the criterion treats both
        classes alike.
    response_method : {"auto", "decision_function", "predict_proba"}
        The scale of the threshold; "auto" is the first of them that the estimator has.
    n_jobs : int, optional
        How many folds are fitted at once.

    Attributes
    ----------
    estimator_ : classifier
        The estimator, fitted to all rows.
    curve_ : Curve
        The curve of the held-out scores, ready to plot or to bootstrap. Where the estimator has
        a few scores of its own, as a shallow tree does, they are mapped to those by quantile.
    operating_point_ : OperatingPoint
        The criterion's point on that curve.
    threshold_ : float
        Its threshold, on the scale of `response_method`.
    classes_ : array of shape (2,)
        The labels, sorted.
    pos_label_ : label
        The positive one.

    Examples
    --------
    >>> import roccvx
    >>> from sklearn.linear_model import LogisticRegression
    >>> X, y = np.arange(40.0)[:, None], np.repeat([0, 1], 20)
    >>> model = OperatingPointClassifier(LogisticRegression(), roccvx.Youden()).fit(X, y)
    >>> model.predict([[5], [35]])
    array([0, 1])
    """

    __metadata_request__fit: ClassVar = dict.fromkeys(_ROW_FACTS, True)

    def __init__(
        self,
        estimator: Any,
        criterion: Criterion,
        cv: Any = FOLDS,
        *,
        method: Method | str = "auto",
        pos_label: Any = None,
        response_method: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.criterion = criterion
        self.cv = cv
        self.method = method
        self.pos_label = pos_label
        self.response_method = response_method
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, **params: Any) -> Self:
        """Fit the estimator, and choose its threshold.

        Parameters
        ----------
        X : array-like of n rows
            Whatever the estimator takes.
        y : array of shape (n,)
            Labels of two classes.
        **params
            `sample_weight` and `groups` mean what they do in `roccvx.fit`. The weights also go to
            the estimator if it takes them, and the groups to the splitter. The rest are the
            estimator's. With metadata routing on, the estimator gets what it has requested.

        Returns
        -------
        OperatingPointClassifier
            This classifier, fitted.

        Raises
        ------
        InputError
            If the labels, weights or folds cannot be used.
        InfeasibleError
            If no threshold meets the criterion's limits.
        """
        criterion, method = check_criterion(self.criterion), named(self.method)
        checks.choice("response_method", self.response_method, ("auto", *_RESPONSES))
        X, y, weights, groups = indexable(X, _binary(y), *map(params.get, _ROW_FACTS))
        classes, weights = np.unique(y), _weights(weights, y)
        label = _positive_label(classes, self.pos_label, criterion)

        if isinstance(self.cv, str):
            checks.choice("cv", self.cv, ["prefit"])
            check_is_fitted(self.estimator)
            estimator, rows = self.estimator, np.arange(y.size)
            if not np.array_equal(estimator.classes_, classes):
                raise InputError(
                    f"y has the labels {classes.tolist()}, but the estimator was fitted to "
                    f"{np.asarray(estimator.classes_).tolist()}; pass those"
                )
            scores = self._scores(estimator, X, label)
        else:
            splits, params = checked_splits(self.cv, X, y, groups), self._estimator_params(params)
            estimator = clone(self.estimator).fit(X, y, **params)
            final = self._scores(estimator, X, label)
            folds = self._cross_validated(X, y, label, splits, params, final)
            rows, scores = np.concatenate([test for _, test in splits]), np.concatenate(folds)

        units = None if groups is None else checks.column("groups", groups)[rows]
        if units is None and np.bincount(rows).max() > 1:
            units = rows  # a row that is held out again is no new case
        weights = None if weights is None else weights[rows]
        curve = fit(
            y[rows], scores, method=method, pos_label=label, sample_weight=weights, groups=units
        )
        self.operating_point_ = curve.operating_point(criterion)
        self.threshold_, self.curve_ = self.operating_point_.threshold, curve
        self.estimator_, self.classes_, self.pos_label_ = estimator, classes, label
        return self

    def predict(self, X: Any) -> Numbers:
        """Each row's label under the chosen rule.

        Parameters
        ----------
        X : array-like of n rows
            Whatever the estimator takes.

        Returns
        -------
        array of shape (n,)
            Labels from `classes_`.
        """
        second = self.decision_function(X) > 0
        return np.asarray(self.classes_[second.astype(int)])

    def decision_function(self, X: Any) -> Floats:
        """How far each score is from the threshold.

        Parameters
        ----------
        X : array-like of n rows
            Whatever the estimator takes.

        Returns
        -------
        array of shape (n,)
            Above 0 exactly where `predict` gives ``classes_[1]``.
        """
        check_is_fitted(self)
        point, scores = self.operating_point_, self._scores(self.estimator_, X, self.pos_label_)
        if point.constant is None:
            margin = np.where(scores == point.threshold, 1e-300, scores - point.threshold)
        else:  # an infinite threshold would erase the order of the scores
            margin = np.arctan(scores) + (2 if point.constant else -2)
        return margin if self.pos_label_ == self.classes_[1] else -margin

    @property
    def n_features_in_(self) -> Any:
        """The number of the estimator's features."""
        return self.estimator_.n_features_in_

    @property
    def feature_names_in_(self) -> Any:
        """The names of the estimator's features."""
        return self.estimator_.feature_names_in_

    def get_metadata_routing(self) -> Any:
        """Say that `fit` uses weights and groups, and passes on what the estimator requests.

        Returns
        -------
        MetadataRouter
            For scikit-learn's metadata routing.
        """
        router = MetadataRouter(owner=type(self).__name__).add_self_request(self)
        mapping = MethodMapping().add(caller="fit", callee="fit")
        return router.add(estimator=self.estimator, method_mapping=mapping)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags = get_tags(self.estimator).input_tags
        return tags

    def _estimator_params(self, params: dict[str, Any]) -> dict[str, Any]:
        if get_config()["enable_metadata_routing"]:
            return dict(process_routing(self, "fit", **params)["estimator"]["fit"])
        passed = {name: value for name, value in params.items() if name not in _ROW_FACTS}
        if params.get("sample_weight") is not None and (name := weight_keyword(self.estimator)):
            passed.setdefault(name, params["sample_weight"])
        splitter = get_routing_for_object(getattr(self.estimator, "cv", None))
        if params.get("groups") is not None and splitter.consumes("split", ["groups"]):
            passed["groups"] = params["groups"]
        return passed

    def _cross_validated(
        self, X: Any, y: Numbers, label: Any, splits: Splits, params: dict[str, Any], final: Floats
    ) -> list[Floats]:
        """Each fold's held-out scores, on the scale of the `final` model's scores of all rows.

        Each shallow tree has a few scores of its own, and a threshold among those of the folds
        says nothing of where the final tree's fall. Quantiles carry over where values do not.
        """
        values, sizes = np.unique(final, return_counts=True)
        # A tie of more rows than this moves a rate by more than its standard error.
        ties = values[sizes > np.sqrt(final.size)]
        fold = delayed(self._fold)
        folds = Parallel(self.n_jobs)(fold(X, y, label, s, params, ties.size > 0) for s in splits)
        if all(np.isin(ties, trained).all() for _, trained in folds):
            return [held_out for held_out, _ in folds]
        return [
            quantile_mapped(held_out, y[test] == label, trained, final)
            for (held_out, trained), (_, test) in zip(folds, splits, strict=True)
        ]

    def _fold(
        self,
        X: Any,
        y: Numbers,
        label: Any,
        split: tuple[Ints, Ints],
        params: dict[str, Any],
        score_training_rows: bool,
    ) -> tuple[Floats, Floats]:
        """One model's scores of its held-out rows and, if asked for, of its training rows."""
        train, test = split
        seen, unseen = _safe_indexing(X, train), _safe_indexing(X, test)
        if get_tags(self.estimator).input_tags.pairwise:
            seen, unseen = (_safe_indexing(kernel, train, axis=1) for kernel in (seen, unseen))
        params = {
            name: _safe_indexing(value, train) if by_row(value, y.size) else value
            for name, value in params.items()
        }
        model = clone(self.estimator).fit(seen, y[train], **params)
        trained = self._scores(model, seen, label) if score_training_rows else np.empty(0)
        return self._scores(model, unseen, label), trained

    def _scores(self, estimator: Any, X: Any, label: Any) -> Floats:
        """A fitted estimator's evidence for the positive label."""
        allowed = _RESPONSES if self.response_method == "auto" else (self.response_method,)
        name = next((name for name in allowed if hasattr(estimator, name)), None)
        if name is None:
            raise InputError(
                f"estimator={estimator!r} has no {' or '.join(allowed)}; pass one that has"
            )
        response = np.asarray(getattr(estimator, name)(X), np.float64)
        column = list(estimator.classes_).index(label)
        if response.ndim == 2 and response.shape[1] == 2:
            return checks.floats(name, response[:, column])
        return checks.floats(name, response.ravel() if column else -response.ravel())


def _binary(y: Any) -> Numbers:
    """The labels as a column. The messages hold the phrases that scikit-learn looks for."""
    labels: Numbers = column_or_1d(y, warn=True)
    assert_all_finite(labels, input_name="y")
    kind = type_of_target(labels, input_name="y", raise_unknown=True)
    if kind != "binary":
        raise InputError(f"Only binary classification is supported. y is {kind}; pass two classes")
    if (found := np.unique(labels).size) < 2:
        raise InputError(f"y has {found} class among {labels.size} samples; pass two classes")
    return labels


def _weights(given: Any, y: Numbers) -> Floats | None:
    if given is None:
        return None
    weights = checks.floats("sample_weight", checks.column("sample_weight", given))
    if np.unique(y[checks.amounts("sample_weight", weights) > 0]).size < 2:
        raise InputError("sample_weight is zero for a whole class; give both classes some weight")
    return weights


def _positive_label(classes: Numbers, pos_label: Any, criterion: Criterion) -> Any:
    labels = classes.tolist()
    if pos_label is None:
        if labels in ([0, 1], [-1, 1]) or _even_handed(criterion):
            return labels[1]
        raise InputError(
            f"y has the labels {labels}, and {criterion!r} treats them differently; "
            "name the positive one with pos_label"
        )
    if pos_label not in labels:
        raise InputError(f"pos_label={pos_label!r} does not occur in y; pass one of {labels}")
    return pos_label


def _even_handed(criterion: Criterion) -> bool:
    """Whether the criterion picks the same rule whichever class is called positive."""
    if not (stakes := criterion.stakes()):
        return False
    gains, (low, high) = stakes
    centred = isinstance(low, str) or isinstance(high, str) or low + high == 1
    return centred and gains.tp == gains.tn and gains.fp == gains.fn
