"""The exact area under the empirical ROC curve, from ranks alone."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from roccvx.arrays import Floats, Numbers
from roccvx.data import checks
from roccvx.data.cases import Cases, Direction, NanPolicy, read_cases
from roccvx.data.sorting import classes, ranking, sort_both, sort_keys
from roccvx.errors import InputError
from roccvx.kernels.merging import points_by_blocks, points_by_pairs, points_in_order, weighted_area
from roccvx.kernels.sorting import plain_positives, plain_weights, trend

_FEW_PAIRS = 25_000
"""Up to here, comparing every pair is quicker than sorting."""

_CELLS_AT_ONCE = 2**18
"""How much of a matrix is transposed at a time: enough to use whole cache lines."""

_PLAIN_LABELS = frozenset(map(np.dtype, "?bBilqfd"))
_PLAIN_SCORES = frozenset(map(np.dtype, "ilqfd"))
_PLAIN_WEIGHTS = frozenset(map(np.dtype, "d"))


def auc(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: object = None,
    neg_label: object = None,
    direction: Direction = "higher",
    counts: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
) -> Any:
    """The exact area under the ROC curve: ``P(positive > negative) + P(tie) / 2``.

    Parameters
    ----------
    y_true : array of shape (n,)
        Each case's class.
    y_score : array of shape (n,) or (n, m)
        Scores. A matrix or data frame holds one marker a column. Ordered categories count in
        their order.
    pos_label : optional
        The positive label, or a list of them; needed unless the labels are booleans, {0, 1} or
        {-1, 1}.
    neg_label : optional
        Among more than two classes: the negative label, a list of them, or "rest". Rows of any
        other class are left out.
    direction : {"higher", "lower"}
        Which scores point to the positive class. It is never guessed, so the area may be under
        one half.
    counts : array of shape (n,), optional
        How many cases each row stands for.
    sample_weight : array of shape (n,), optional
        Survey or importance weights, on any scale.
    nan_policy : {"raise", "omit"}
        Whether to refuse rows with a missing value or drop them. In a matrix, a missing score
        drops the row from that column alone.

    Returns
    -------
    float or array of shape (m,)
        The area, or each column's.

    Raises
    ------
    InputError
        If a class has no cases, the positive label is not known, or a value is missing.

    References
    ----------
    Bamber, D. (1975). The area above the ordinal dominance graph and the area below the receiver
    operating characteristic graph. Journal of Mathematical Psychology 12, 387-415.

    Examples
    --------
    >>> auc([0, 0, 1, 1], [1, 3, 2, 4])
    0.75
    >>> auc([0, 0, 1, 1], [[1, 5], [3, 5], [2, 5], [4, 5]])
    array([0.75, 0.5 ])
    """
    defaults = pos_label is None and neg_label is None and counts is None and nan_policy == "raise"
    if defaults and direction in ("higher", "lower"):
        area = _plain_area(y_true, y_score, sample_weight, direction)
        if area is not None:
            return area

    read = partial(
        read_cases,
        y_true,
        pos_label=pos_label,
        neg_label=neg_label,
        direction=direction,
        counts=counts,
        sample_weight=sample_weight,
        nan_policy=nan_policy,
    )
    if checks.categories(y_score) is not None:
        return _area(read(y_score))
    if columns := _columns_with_categories(y_score):
        return np.array([_area(read(column)) for column in columns])
    scores = checks.reals("y_score", y_score)
    return _areas(read, scores) if scores.ndim == 2 else _area(read(scores))


def _columns_with_categories(frame: Any) -> list[Any]:
    """A data frame's columns if any holds ordered categories, which a matrix would not keep."""
    if not (hasattr(frame, "columns") and hasattr(frame, "dtypes")):
        return []
    columns = [frame[name] for name in frame.columns]
    return columns if any(map(checks.categories, columns)) else []


def _plain_area(labels: Any, scores: Any, weights: Any, direction: Direction) -> float | None:
    """The area of the commonest input, vouched for in one pass since validation takes longer."""
    if not (_plain(labels, _PLAIN_LABELS) and _plain(scores, _PLAIN_SCORES)):
        return None
    n_positive = plain_positives(labels, scores) if labels.size == scores.size else 0
    if not 0 < n_positive < labels.size:
        return None
    if weights is None:
        return _counted_area(labels, scores, n_positive, direction)
    if _plain(weights, _PLAIN_WEIGHTS) and weights.size == labels.size and plain_weights(weights):
        return _marker_area(labels, scores, weights, direction)
    return None


def _plain(values: object, dtypes: frozenset[np.dtype]) -> bool:
    return type(values) is np.ndarray and values.ndim == 1 and values.dtype in dtypes


def _area(cases: Cases) -> float:
    return _marker_area(cases.positive, cases.scores, cases.masses, cases.direction)


def _marker_area(
    positive: Numbers, scores: Numbers, masses: Floats | None, direction: Direction
) -> float:
    if masses is None:
        n_positive = int(np.count_nonzero(positive))
        return _counted_area(positive, sort_keys(scores), n_positive, direction)
    order, keys = ranking(sort_keys(scores, reverse=direction == "lower"))
    return weighted_area(keys, order, positive, masses)


def _counted_area(positive: Numbers, keys: Numbers, n_positive: int, direction: Direction) -> float:
    pairs, rising = n_positive * (keys.size - n_positive), direction == "higher"
    if pairs <= _FEW_PAIRS:
        points = points_by_pairs(positive, keys)
    elif way := trend(keys):
        points, rising = points_in_order(positive, keys), rising == (way > 0)
    else:
        negatives, positives = classes(positive, keys, n_positive)
        sort_both(negatives, positives)
        points = points_by_blocks(negatives, positives)
    return (points if rising else 2 * pairs - points) / (2 * pairs)


def _areas(read: partial[Cases], matrix: Numbers) -> Floats:
    """The area of each column. What the columns share is validated once."""
    shared = read(np.arange(len(matrix)))
    rows = shared.scores if shared.scores.size < len(matrix) else slice(None)
    masses, width = shared.masses, max(1, _CELLS_AT_ONCE // len(matrix))
    areas = np.empty(matrix.shape[1])
    for start in range(0, areas.size, width):
        block = np.ascontiguousarray(matrix[rows, start : start + width].T)
        for index, (scores, gaps) in enumerate(
            zip(block, np.isnan(block).any(1), strict=True), start
        ):
            if not gaps:
                areas[index] = _marker_area(shared.positive, scores, masses, shared.direction)
                continue
            try:
                areas[index] = _area(read(matrix[:, index]))
            except InputError as error:
                raise InputError(f"in column {index} of y_score: {error}") from None
    return areas
