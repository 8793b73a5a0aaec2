"""Labelled scores, validated once at the door."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from roccvx.arrays import Bools, Floats, Ints, Numbers
from roccvx.data import checks
from roccvx.data.labels import Classes
from roccvx.errors import InputError

Direction: TypeAlias = Literal["higher", "lower"]
NanPolicy: TypeAlias = Literal["raise", "omit"]

CLASSES = ("negative", "positive")
"""The order of the class axis in every array."""

MOST_CASES = 2**53
"""Counts are summed as floats, which are exact up to here."""

_TINY = float(np.finfo(np.float64).tiny)


class LeftOut(NamedTuple):
    """How many rows were left out, and why.

    Attributes
    ----------
    missing : int
        Rows with a missing value, under ``nan_policy="omit"``.
    other_class : int
        Rows whose label is in neither `pos_label` nor `neg_label`.
    """

    missing: int = 0
    other_class: int = 0

    def plus(self, other: "LeftOut") -> "LeftOut":
        """The rows left out of two samples together.

        Parameters
        ----------
        other : LeftOut
            Those of the second sample.

        Returns
        -------
        LeftOut
        """
        return LeftOut(self.missing + other.missing, self.other_class + other.other_class)


NONE_LEFT_OUT = LeftOut()


@dataclass(frozen=True, slots=True)
class Cases:
    """Rows with nothing missing and no zero count or weight. The arrays may be the caller's.

    Attributes
    ----------
    pos_label, neg_label
        A label, or a tuple of pooled labels. The negative one may be "rest".
    groups : array of shape (n,) or (n, 2), or None
        Identifiers that can be sorted. In two columns they are the integers from 0, and a subject
        has the same one in either column.
    categories : tuple or None
        The ordered categories, if the scores are indices into those.
    """

    positive: Bools
    scores: Numbers
    direction: Direction
    pos_label: Any
    counts: Ints | None = None
    weights: Floats | None = None
    groups: Numbers | None = None
    neg_label: Any = None
    left_out: LeftOut = NONE_LEFT_OUT
    categories: tuple[Any, ...] | None = None

    @property
    def simple(self) -> bool:
        """Whether each class is a simple random sample: no groups and no weights."""
        return self.groups is None and self.weights is None

    @property
    def masses(self) -> Floats | None:
        """Each row's count times its weight, or None where every row is one plain case."""
        if self.counts is None:
            return self.weights
        counts = self.counts.astype(np.float64)
        return counts if self.weights is None else counts * self.weights


def read_cases(y_true: ArrayLike, y_score: ArrayLike, **keywords: Any) -> Cases:
    """Validate one detector's labelled scores. The keywords are those of `read_paired`."""
    return read_paired(y_true, {"y_score": y_score}, **keywords)[0]


def read_paired(
    y_true: ArrayLike,
    scores: Mapping[str, ArrayLike],
    *,
    pos_label: object = None,
    neg_label: object = None,
    direction: Direction = "higher",
    counts: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
    both_classes: bool = True,
) -> list[Cases]:
    """The cases of each detector in `scores`, on the rows that are complete for all of them.

    A chunk of a larger set need not hold `both_classes`, nor every label that is named.
    """
    checks.choice("direction", direction, ("higher", "lower"))
    checks.choice("nan_policy", nan_policy, ("raise", "omit"))
    classes, labels = Classes.named(pos_label, neg_label), checks.column("y_true", y_true)
    columns = {"y_true": labels}
    categories = {name: checks.categories(values) for name, values in scores.items()}
    for name, values in scores.items():
        columns[name] = checks.scores(name, checks.column(name, values), categories[name])
    for name, amounts in ("counts", counts), ("sample_weight", sample_weight):
        if amounts is not None:
            columns[name] = checks.reals(name, checks.column(name, amounts))
    if groups is not None:
        columns["groups"] = checks.groups(groups)
    if both_classes:
        classes.refuse(classes.lacking(labels), labels)
    columns, left_out = _usable_rows(columns, classes.unnamed(labels), nan_policy)

    columns["y_true"], pos_label, neg_label = classes.split(columns["y_true"], both_classes)
    for name in "counts", "sample_weight":
        if name in columns and not checks.amounts(name, columns[name]).all():
            columns = _keep(columns, columns[name] > 0)
    positive = columns["y_true"]
    if both_classes and np.count_nonzero(positive) in (0, positive.size):
        lacking = "negative" if positive.any() else "positive"
        raise InputError(
            f"y_true has no {lacking} cases (pos_label={pos_label!r}) among {positive.size} rows "
            "with a count and weight above 0; pass positive and negative cases"
        )
    shared = (
        _counts(columns["counts"]) if "counts" in columns else None,
        _weights(columns["sample_weight"]) if "sample_weight" in columns else None,
        _groups(columns["groups"]) if "groups" in columns else None,
        neg_label,
        left_out,
    )
    return [
        Cases(positive, columns[name], direction, pos_label, *shared, categories[name])
        for name in scores
    ]


def _usable_rows(
    columns: dict[str, Numbers], unnamed: Bools | None, nan_policy: NanPolicy
) -> tuple[dict[str, Numbers], LeftOut]:
    """Columns of one length, without the rows of `unnamed` classes or with a missing value."""
    length, dropped = len(columns["y_true"]), unnamed
    for name, values in columns.items():
        if len(values) != length:
            raise InputError(
                f"{name} has {len(values)} rows but y_true has {length}; pass one value a row"
            )
        if values.dtype.kind in "biuUS" or not (gaps := checks.absent(values)).any():
            continue
        gaps = np.asarray(gaps.reshape(length, -1).any(axis=1))
        if unnamed is not None:
            gaps &= ~unnamed
        if nan_policy == "raise" and gaps.any():
            raise InputError(
                f"{name} has {gaps.sum()} missing (NaN) values, the first at index "
                f"{gaps.argmax()}; fill them in, or pass nan_policy='omit' to drop those rows"
            )
        dropped = gaps if dropped is None else dropped | gaps
    if dropped is None:
        return columns, NONE_LEFT_OUT
    other_class = 0 if unnamed is None else int(unnamed.sum())
    return _keep(columns, ~dropped), LeftOut(int(dropped.sum()) - other_class, other_class)


def _keep(columns: dict[str, Numbers], rows: Bools) -> dict[str, Numbers]:
    return {name: values[rows] for name, values in columns.items()}


def _counts(counts: Numbers) -> Ints:
    if counts.dtype.kind == "f" and (fractional := counts % 1 != 0).any():
        raise InputError(
            f"counts holds {counts[fractional][0]}, which is not a whole number; "
            "pass weights as sample_weight"
        )
    if (total := counts.sum(dtype=np.float64)) > MOST_CASES:
        raise InputError(f"counts sum to {total:g}, past the limit of 2**53; use sample_weight")
    return counts.astype(np.int64, copy=False)


def _weights(weights: Numbers) -> Floats | None:
    """Weights scaled so that their squares cannot overflow, or None if they are all alike."""
    if weights.size == 0 or (largest := weights.max()) == (least := weights.min()):
        return None
    scaled: Floats = np.divide(weights, largest, dtype=np.float64)
    return scaled if float(least) / float(largest) > _TINY else np.maximum(scaled, _TINY)


def _groups(groups: Numbers) -> Numbers:
    """Identifiers that can be sorted, even if numbers and text were mixed."""
    if groups.dtype.kind == "O":
        first: dict[object, str] = {}
        names = [first.setdefault(group, str(group)) for group in groups.flat]
        groups = np.array(names).reshape(groups.shape)
    if groups.ndim == 1:
        return groups
    return np.unique(groups.ravel(), return_inverse=True)[1].reshape(groups.shape)
