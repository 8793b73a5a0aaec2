"""A summary of bounded size, for more scores than fit in memory."""

import copy
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from roccvx.data import checks
from roccvx.data.bins import MOST_BINS, Bins, binned, merged
from roccvx.data.cases import CLASSES, MOST_CASES, Direction, LeftOut, NanPolicy, read_cases
from roccvx.data.labels import Classes
from roccvx.errors import InputError
from roccvx.uncertainty.interval import AucInterval, Result

if TYPE_CHECKING:
    from roccvx.curve import Curve

_MOST_PARTS = 256
"""Small chunks wait to be merged together, since a merge costs as much as a large chunk."""


@dataclass(frozen=True, slots=True)
class AucBounds(Result):
    """What a sketch knows of the exact AUC of the scores that it has seen.

    Attributes
    ----------
    estimate : float
    low, high : float
        The AUC is certain to lie between these.
    """

    estimate: float
    low: float
    high: float


class Sketch:
    """Labelled scores, summarised chunk by chunk in under 9 MB.

    Sketches add with ``+`` or ``sum`` and pickle. The result is the same for any order and any
    partition of the rows, and no range is given in advance.

    Parameters
    ----------
    pos_label, neg_label, direction
        As in `auc`.

    Examples
    --------
    >>> monday = Sketch().update([0, 0, 1], [1, 3, 2])
    >>> tuesday = Sketch().update([1], [4])
    >>> (monday + tuesday).auc()
    AucBounds(estimate=0.75, low=0.75, high=0.75)
    """

    def __init__(
        self, *, pos_label: object = None, neg_label: object = None, direction: Direction = "higher"
    ) -> None:
        checks.choice("direction", direction, ("higher", "lower"))
        self._classes, self._direction = Classes.named(pos_label, neg_label), direction
        self._pos_label, self._neg_label = pos_label, neg_label
        self._labels: tuple[Any, Any] = self._classes.shown
        self._lacking = self._classes.lacking(np.empty(0))
        self._left_out = LeftOut()
        self._sizes = (0, 0)
        self._parts = [Bins(np.empty(0), np.empty(0), np.empty((2, 0), np.int64))]

    @property
    def n_negative(self) -> int:
        """The number of negative cases seen."""
        return self._sizes[0]

    @property
    def n_positive(self) -> int:
        """The number of positive cases seen."""
        return self._sizes[1]

    @property
    def left_out(self) -> LeftOut:
        """The numbers of rows left out: for a `missing` value, and as of an `other_class`."""
        return self._left_out

    def update(
        self,
        y_true: ArrayLike,
        y_score: ArrayLike,
        *,
        counts: ArrayLike | None = None,
        nan_policy: NanPolicy = "raise",
    ) -> Self:
        """Add a chunk, which may hold one class or no rows, and return this sketch.

        Parameters
        ----------
        y_true, y_score, counts, nan_policy
            As in `auc`, for one marker.

        Returns
        -------
        Sketch

        Raises
        ------
        InputError
            If the chunk is bad, or its labels disagree with earlier ones. The sketch is unchanged.
        """
        cases = read_cases(
            y_true,
            y_score,
            pos_label=self._pos_label,
            neg_label=self._neg_label,
            direction=self._direction,
            counts=counts,
            nan_policy=nan_policy,
            both_classes=False,
        )
        if cases.categories is not None:
            raise InputError(
                "y_score holds ordered categories, which need no sketch; pass their counts to "
                "fit_ratings, or their codes to this sketch"
            )
        if cases.scores.size:
            chunk = copy.copy(self)
            for part in binned(cases, self._parts[0].level):
                chunk._absorb([part], (cases.neg_label, cases.pos_label))
            vars(self).update(vars(chunk))
        lacking = self._lacking and self._classes.lacking(checks.column("y_true", y_true))
        self._note(cases.left_out, lacking)
        return self

    def auc(self) -> AucBounds:
        """The AUC, between bounds that allow for any order of the scores within each bin.

        Returns
        -------
        AucBounds
        """
        return AucBounds(*self._both_classes().area_bounds())

    def auc_interval(self, *, confidence_level: float = 0.95) -> AucInterval:
        """The default interval of `auc_interval`, widened by the bounds of `auc`.

        Parameters
        ----------
        confidence_level : float
            Strictly between 0 and 1.

        Returns
        -------
        AucInterval
        """
        from roccvx.uncertainty.delong import auc_interval

        counts, bounds = self._both_classes().counts, self.auc()
        labels, ranks = np.indices(counts.shape).reshape(2, -1)
        tied = auc_interval(labels, ranks, counts=counts.ravel(), confidence_level=confidence_level)
        slack = (bounds.high - bounds.low) / 2
        low, high = max(tied.low - slack, 0.0), min(tied.high + slack, 1.0)
        return replace(tied, estimate=bounds.estimate, low=low, high=high, left_out=self._left_out)

    def fit(self, method: Any = "auto") -> "Curve":
        """Fit a curve to the scores seen so far.

        Parameters
        ----------
        method : method or str
            As in `roccvx.fit`.

        Returns
        -------
        Curve
            Its thresholds are on the scores' scale, and it can be bootstrapped.
        """
        from roccvx.api import fit_tally

        bins = self._both_classes()
        return fit_tally(
            bins.tally(),
            direction=self._direction,
            pos_label=self._labels[1],
            neg_label=self._labels[0],
            left_out=self._left_out,
            method=method,
            edges=(bins.lows, bins.highs),
        )

    def __add__(self, other: "Sketch") -> Self:
        if not isinstance(other, Sketch):
            return NotImplemented
        if other._direction != self._direction:
            raise InputError(
                f"one sketch has direction={self._direction!r} and the other "
                f"{other._direction!r}; build both alike"
            )
        total = copy.copy(self)
        total._absorb(other._parts, other._labels)
        total._note(other._left_out, other._lacking)
        if self._pos_label is None:
            total._pos_label, total._neg_label = other._pos_label, other._neg_label
            total._classes = other._classes
        return total

    def __radd__(self, other: Literal[0]) -> Self:
        return copy.copy(self) if other == 0 else NotImplemented

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))  # attributes are replaced, never changed in place
        return twin

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_parts": [merged(self._parts)]}

    def __sizeof__(self) -> int:
        return sum(32 * part.lows.size + 24 * part.ties.scores.size for part in self._parts)

    def __repr__(self) -> str:
        return (
            f"Sketch({self.n_negative:,} negatives, {self.n_positive:,} positives, "
            f"pos_label={self._labels[1]!r}, direction={self._direction!r})"
        )

    def _absorb(self, parts: list[Bins], labels: tuple[Any, Any]) -> None:
        negative, positive = map(_agreed, CLASSES, self._labels, labels)
        added = sum(part.counts.sum(axis=1, keepdims=True) for part in parts)
        n_negative, n_positive = np.add(self._sizes, np.ravel(added)).tolist()
        if n_negative + n_positive > MOST_CASES:
            raise InputError("counts sum past the limit of 2**53; divide them by a common factor")
        parts = self._parts + parts
        if len(parts) > _MOST_PARTS or sum(part.lows.size for part in parts[1:]) > MOST_BINS:
            parts = [merged(parts)]
        self._parts, self._labels = parts, (negative, positive)
        self._sizes = n_negative, n_positive

    def _note(self, left_out: LeftOut, lacking: set[Any]) -> None:
        self._left_out = self._left_out.plus(left_out)
        self._lacking = self._lacking & lacking

    def _both_classes(self) -> Bins:
        self._classes.refuse(self._lacking)
        if 0 in self._sizes:
            raise InputError(
                f"{self} has no {CLASSES[self._sizes.index(0)]} cases; "
                "update it with both classes, and check pos_label"
            )
        self._parts = [merged(self._parts)]
        return self._parts[0]


def _agreed(name: str, ours: object, theirs: object) -> object:
    if ours is not None and theirs is not None and ours != theirs:
        raise InputError(
            f"the {name} label is {ours!r} in some rows and {theirs!r} in others; "
            "name the two classes with pos_label and neg_label"
        )
    return theirs if ours is None else ours
