"""Which labels make up the positive class, which the negative, and which neither."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from roccvx.arrays import Bools, Numbers
from roccvx.data import checks
from roccvx.errors import InputError

REST = "rest"
"""As `neg_label`, every label that is not positive."""

_SHOWN = 6


@dataclass(frozen=True, slots=True)
class Classes:
    """The labels that the user gave each class: none if it is left to the data, or the `rest`."""

    positive: tuple[Any, ...]
    negative: tuple[Any, ...]
    rest: bool

    @classmethod
    def named(cls, pos_label: object, neg_label: object) -> "Classes":
        """The classes that the two keywords name, each with a label or a list of labels."""
        rest = isinstance(neg_label, str) and neg_label == REST
        positive = _listed("pos_label", pos_label)
        negative = () if rest else _listed("neg_label", neg_label)
        if neg_label is not None and not positive:
            raise InputError(f"neg_label={neg_label!r} comes without pos_label; name both classes")
        if shared := [label for label in positive if label in negative]:
            raise InputError(
                f"pos_label and neg_label both hold {shared[0]!r}; give each label to one class"
            )
        return cls(positive, negative, rest)

    @property
    def shown(self) -> tuple[Any, Any]:
        """The negative and the positive class, each as a label, a tuple of labels or None."""
        return REST if self.rest else _single(self.negative), _single(self.positive)

    def lacking(self, labels: Numbers) -> set[Any]:
        """Those of several named labels that no row has, and that may therefore be misspelt."""
        named = self.positive + self.negative
        if len(named) < 2 and not self.rest:
            return set()
        known = labels[~checks.absent(labels)]
        return {label for label in named if not np.any(known == label)}

    def refuse(self, lacking: set[Any], labels: Numbers | None = None) -> None:
        """Raise if any named label is `lacking`."""
        for name, named in ("pos_label", self.positive), ("neg_label", self.negative):
            for label in filter(lacking.__contains__, named):
                found = "" if labels is None else f", whose labels are {_shown(labels)}"
                raise InputError(
                    f"{name}={label!r} does not occur in y_true{found}; name only labels that do"
                )

    def unnamed(self, labels: Numbers) -> Bools | None:
        """The rows whose label is present, but of neither class. None if there can be none."""
        if not self.negative:
            return None
        rows = ~checks.absent(labels)
        rows[rows] = ~_among(labels[rows], self.positive + self.negative)
        return rows

    def split(self, labels: Numbers, whole: bool) -> tuple[Bools, Any, Any]:
        """Which rows are positive, and the positive and the negative label as results show them.

        No label is missing or unnamed. The rows are the `whole` sample, or else a chunk of it.
        """
        if not self.positive and labels.dtype.kind == "b":
            return labels, True, None if labels.all() else False
        named = self.positive or (1,)
        positive, pos_label = _among(labels, named), _single(named)
        n_negative = positive.size - np.count_nonzero(positive)
        if self.rest and REST not in named:
            n_literal = np.count_nonzero(labels == REST)
            if n_literal and not (whole and n_literal == n_negative):
                raise InputError(
                    "neg_label='rest' is ambiguous, since y_true has a label 'rest'; pass "
                    "neg_label=['rest'] for that class alone, or list every negative label"
                )
        if self.rest or self.negative:
            return positive, pos_label, self.shown[0]
        if n_negative == 0:
            return positive, pos_label, None
        other = labels.item(int(positive.argmin()))
        binary = np.count_nonzero(labels == other) == n_negative
        if binary and (positive.any() or not whole if self.positive else other in (0, -1)):
            return positive, pos_label, other
        raise self._unclear(labels, absent=whole and bool(self.positive) and not positive.any())

    def _unclear(self, labels: Numbers, *, absent: bool) -> InputError:
        count, shown = len(set(labels.tolist())), _shown(labels)
        if count > 2 and not absent:
            return InputError(
                f"y_true has {count} labels ({shown}); name the two classes with pos_label and "
                "neg_label, each a label or a list, or pool all others with neg_label='rest'"
            )
        if not self.positive:
            return InputError(
                f"y_true has the labels {shown}; name the positive one with pos_label"
            )
        return InputError(
            f"pos_label={_single(self.positive)!r} does not occur in y_true, whose labels are "
            f"{shown}, so there are no positive cases; pass one of those labels"
        )


def _listed(name: str, given: object) -> tuple[Any, ...]:
    if given is None:
        return ()
    if isinstance(given, set | frozenset):
        given = sorted(given, key=str)
    labels = np.asarray(given, dtype=object)
    if labels.ndim == 0:
        return (given,)
    if labels.ndim > 1 or not labels.size or checks.absent(labels).any():
        raise InputError(f"{name}={given!r} names no class; pass a label or a flat list of labels")
    return tuple(dict.fromkeys(labels.tolist()))


def _single(labels: tuple[Any, ...]) -> Any:
    return labels[0] if len(labels) == 1 else labels or None


def _among(labels: Numbers, named: tuple[Any, ...]) -> Bools:
    """Unlike ``np.isin``, this never turns a number into text to compare it."""
    found = np.asarray(labels == named[0])
    for label in named[1:]:
        found |= labels == label
    return found


def _shown(labels: Numbers) -> str:
    found = sorted(set(labels[~checks.absent(labels)].tolist()), key=str)
    return ", ".join(map(repr, found[:_SHOWN])) + ", ..." * (len(found) > _SHOWN)
