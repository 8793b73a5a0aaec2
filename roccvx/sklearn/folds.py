"""An estimator's folds: their rows, their keywords, and the scale of their scores."""

import inspect
from typing import Any, TypeAlias

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold, check_cv
from sklearn.pipeline import Pipeline

from roccvx.arrays import Bools, Floats, Ints, Numbers
from roccvx.data import checks
from roccvx.errors import InputError

FOLDS = 5

Splits: TypeAlias = list[tuple[Ints, Ints]]


def checked_splits(cv: Any, X: Any, y: Numbers, groups: Any) -> Splits:
    """The training and the held-out rows of each fold. A number of folds keeps groups whole."""
    cv = FOLDS if cv is None else cv
    if isinstance(cv, int | np.integer):
        units = np.arange(y.size) if groups is None else checks.column("groups", groups)
        fewest = min(len(set(units[y == label].tolist())) for label in np.unique(y))
        if fewest < 2:
            raise InputError(
                f"y has a class with only 1 {'sample' if groups is None else 'group'}, which "
                "cannot be both learnt from and held out; pass more, or cv='prefit'"
            )
        folds = min(checks.whole("cv", cv, 2), fewest)
        cv = StratifiedKFold(folds) if groups is None else StratifiedGroupKFold(folds)
    splits = list(check_cv(cv, y, classifier=True).split(X, y, groups))
    if not splits or any(np.unique(y[train]).size < 2 for train, _ in splits):
        raise InputError(f"cv={cv!r} leaves a class with no rows to learn from; stratify it")
    return [(np.arange(y.size)[train], np.arange(y.size)[test]) for train, test in splits]


def weight_keyword(estimator: Any) -> str | None:
    """The name under which an estimator's `fit` takes weights, if it does."""
    if isinstance(estimator, Pipeline):
        step, final = estimator.steps[-1]
        return (name := weight_keyword(final)) and f"{step}__{name}"
    taken = inspect.signature(estimator.fit).parameters
    if "sample_weight" in taken:
        return "sample_weight"
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in taken.values()):
        return None
    inner = getattr(estimator, "estimator", None)  # a search passes its keywords on as they are
    return "sample_weight" if inner is None else weight_keyword(inner)


def by_row(value: Any, rows: int) -> bool:
    """Whether a keyword has a value for each row, and so must be split with them."""
    return (
        len(value) == rows
        if isinstance(value, list)
        else getattr(value, "shape", ())[:1] == (rows,)
    )


def quantile_mapped(held_out: Floats, positive: Bools, trained: Floats, final: Floats) -> Floats:
    """The `final` score at the quantile that each held-out score has among its fold's `trained`.

    Tied scores span a range of quantiles, over which each class's rows are spread evenly.
    """
    trained = np.sort(trained)
    low, high = (trained.searchsorted(held_out, side) / trained.size for side in ("left", "right"))
    keys = np.column_stack([held_out, positive])
    _, tie, sizes = np.unique(keys, axis=0, return_inverse=True, return_counts=True)
    rank_in_tie = tie.argsort(kind="stable").argsort() - (sizes.cumsum() - sizes)[tie]
    quantiles = low + (high - low) * (rank_in_tie + 0.5) / sizes[tie]
    return np.asarray(np.quantile(final, quantiles, method="inverted_cdf"))
