"""Labelled scores, validated once at the door."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from roccvx.arrays import Bools, Floats, Ints, Numbers
from roccvx.data import checks
from roccvx.errors import InputError

Direction: TypeAlias = Literal["higher", "lower"]
NanPolicy: TypeAlias = Literal["raise", "omit"]

CLASSES = ("negative", "positive")
"""The order of the class axis in every array."""

MOST_CASES = 2**53
"""Counts are summed as floats, which are exact up to here."""

_LABELS_SHOWN = 6
_TINY = float(np.finfo(np.float64).tiny)


@dataclass(frozen=True, slots=True)
class Cases:
    """Rows with nothing missing and no zero count or weight. The arrays may be the caller's."""

    positive: Bools
    scores: Numbers
    direction: Direction
    pos_label: Any
    counts: Ints | None = None
    weights: Floats | None = None
    groups: Numbers | None = None
    neg_label: Any = None

    @property
    def masses(self) -> Floats | None:
        """Each row's count times its weight, or None where every row is one plain case."""
        if self.counts is None:
            return self.weights
        counts = self.counts.astype(np.float64)
        return counts if self.weights is None else counts * self.weights


def read_cases(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: object = None,
    direction: Direction = "higher",
    counts: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
    both_classes: bool = True,
) -> Cases:
    """Validate labelled scores. A chunk of a larger set need not hold `both_classes`."""
    checks.choice("direction", direction, ("higher", "lower"))
    checks.choice("nan_policy", nan_policy, ("raise", "omit"))
    columns = {"y_true": checks.column("y_true", y_true)}
    for name, values in ("y_score", y_score), ("counts", counts), ("sample_weight", sample_weight):
        if values is not None or name == "y_score":
            columns[name] = checks.reals(name, checks.column(name, values))
    if groups is not None:
        columns["groups"] = checks.column("groups", groups)
    columns = complete_rows(columns, nan_policy)

    labels = columns["y_true"]
    positive, pos_label = _positives(labels, pos_label, both_classes)
    neg_label = None if positive.all() else labels.item(int(positive.argmin()))
    columns["y_true"] = positive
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
    return Cases(
        positive,
        columns["y_score"],
        direction,
        pos_label,
        _counts(columns["counts"]) if "counts" in columns else None,
        _weights(columns["sample_weight"]) if "sample_weight" in columns else None,
        _groups(columns["groups"]) if "groups" in columns else None,
        neg_label,
    )


def read_pair(
    read: partial[Cases],
    y_true: ArrayLike,
    score_a: ArrayLike,
    score_b: ArrayLike,
    extras: dict[str, ArrayLike | None],
    nan_policy: NanPolicy,
) -> tuple[Cases, Cases]:
    """Both detectors' cases, on the rows that are complete for both."""
    columns = {"y_true": checks.column("y_true", y_true)}
    for name, scores in ("score_a", score_a), ("score_b", score_b):
        columns[name] = checks.reals(name, checks.column(name, scores))
    columns |= {name: checks.column(name, x) for name, x in extras.items() if x is not None}
    columns = complete_rows(columns, nan_policy)
    labels, a, b = (columns.pop(name) for name in ("y_true", "score_a", "score_b"))
    cases = read(labels, np.arange(a.size), **columns)
    rows = cases.scores if cases.scores.size < a.size else slice(None)
    return replace(cases, scores=a[rows]), replace(cases, scores=b[rows])


def complete_rows(columns: dict[str, Numbers], nan_policy: NanPolicy) -> dict[str, Numbers]:
    """Columns of one length, without the rows in which a value is missing."""
    first, length = next((name, len(values)) for name, values in columns.items())
    missing = None
    for name, values in columns.items():
        if len(values) != length:
            raise InputError(
                f"{name} has {len(values)} rows but {first} has {length}; pass one value a row"
            )
        if values.dtype.kind in "biuUS" or not (gaps := checks.absent(values)).any():
            continue
        if nan_policy == "raise":
            raise InputError(
                f"{name} has {gaps.sum()} missing (NaN) values, the first at index "
                f"{gaps.argmax()}; fill them in, or pass nan_policy='omit' to drop those rows"
            )
        missing = gaps if missing is None else missing | gaps
    return columns if missing is None else _keep(columns, ~missing)


def _keep(columns: dict[str, Numbers], rows: Bools) -> dict[str, Numbers]:
    return {name: values[rows] for name, values in columns.items()}


def _positives(labels: Numbers, pos_label: object, both_classes: bool) -> tuple[Bools, object]:
    if pos_label is None and labels.dtype.kind == "b":
        return labels, True
    if np.ndim(pos_label):  # type: ignore[arg-type]
        raise InputError(f"pos_label={pos_label!r} is not a single label; pass one")
    label = 1 if pos_label is None else pos_label
    positive = np.asarray(labels == label)
    n_negative = positive.size - np.count_nonzero(positive)
    if n_negative == 0:
        return positive, label
    other = labels[positive.argmin()]
    binary = np.count_nonzero(labels == other) == n_negative
    named = other in (0, -1) if pos_label is None else positive.any() or not both_classes
    if binary and named:
        return positive, label

    found = sorted(set(labels.tolist()), key=str)
    shown = ", ".join(map(repr, found[:_LABELS_SHOWN])) + ", ..." * (len(found) > _LABELS_SHOWN)
    if len(found) > 2:
        raise InputError(f"y_true has {len(found)} labels ({shown}); keep the rows of two classes")
    if pos_label is None:
        raise InputError(f"y_true has the labels {shown}; name the positive one with pos_label")
    raise InputError(
        f"pos_label={pos_label!r} does not occur in y_true, whose labels are {shown}, so there "
        "are no positive cases; pass one of those labels"
    )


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
    if groups.dtype.kind != "O":
        return groups
    first: dict[object, str] = {}
    return np.array([first.setdefault(group, str(group)) for group in groups])
