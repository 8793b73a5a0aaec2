"""Reading a table of ROC points, and telling which of three kinds of study it comes from."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from roccvx.arrays import Floats, Numbers
from roccvx.data import checks, scatter
from roccvx.data.cases import MOST_CASES, Direction
from roccvx.data.point_scales import CutoffRows, Rows, Settings
from roccvx.data.points import CountedPoints, MeasuredPoints
from roccvx.data.sample import Sample, Sizes
from roccvx.data.scales import Edges, Scale
from roccvx.errors import InputError

_ROUNDING = 1e-12
"""Rates closer than this are the same rate."""

_CLEAR_TREND = 0.5
"""The least correlation between the thresholds' ranks and the points' that shows a direction."""


@dataclass(frozen=True, eq=False)
class PointTable:
    """Validated points, in the user's order.

    Attributes
    ----------
    rates : array of shape (2, n)
    thresholds : array of shape (n,) or None
        Oriented, so that rates fall as they rise.
    trials : array of shape (2, n) or None
    shared : bool
        Whether each class has one size, so that the points may count the same cases.
    """

    rates: Floats
    thresholds: Floats | None
    direction: Direction
    trials: Floats | None
    shared: bool
    labels: list[Any] | None

    def sample(self, *, smooth: bool) -> Sample:
        """A table of counts if the points can be one; else points for a `smooth` method, or not."""
        if self.labels is not None:
            return self._separate()
        return self._counted() or (self._along_one_curve() if smooth else self._separate())

    def _counted(self) -> Sample | None:
        """The cases behind monotone points with one size a class, rounded to whole ones."""
        if self.trials is None or not self.shared:
            return None
        sizes, counts = self.trials[:, :1], np.rint(self.rates * self.trials)
        keys = -counts.sum(0) if self.thresholds is None else self.thresholds
        rows = np.unique(np.vstack([keys, counts]), axis=1)
        keys, counts = rows[0], rows[1:]
        if (np.diff(counts) > 0).any() or (keys[1:] == keys[:-1]).any():
            return None
        keys, above = _with_corners(keys, counts, sizes)
        size = keys.size - 1
        scale: Scale = Rows(size, "higher")
        if self.thresholds is not None:
            whole_steps = np.ones(size, np.bool_)
            scale = CutoffRows(size, self.direction, keys[:-1], keys[:-1], whole_steps, keys[-1])
        above = above[:, None].astype(np.int64)
        return CountedPoints(
            kind="points", above=above, scale=scale, sizes=Sizes.plain(sizes[:, 0])
        )

    def _along_one_curve(self) -> MeasuredPoints:
        """In order of threshold, or else of `u`. Points that tie in that order are pooled."""
        keys = _depth(self.rates) if self.thresholds is None else self.thresholds
        keys, place = np.unique(keys, return_inverse=True)
        trials = np.ones(self.rates.shape) if self.trials is None else self.trials
        hits, pooled = (
            np.stack([np.bincount(place, row) for row in x]) for x in (self.rates * trials, trials)
        )
        if (np.diff(hits / pooled) > _ROUNDING).any() or keys.size < place.size:
            by_threshold = self.thresholds is not None
            scatter.check_one_curve(self.rates, self.trials, place, by_threshold=by_threshold)
        edges, rates, pooled = _with_corners(keys, hits / pooled, np.ones((2, 1)), pooled)
        size = edges.size - 1
        scale = Scale(size, "higher")
        if self.thresholds is not None:
            scale = Edges(size, self.direction, edges)
        return self._measured(rates, pooled, scale)

    def _separate(self) -> MeasuredPoints:
        """Every point as it is, in order of `u`, with its own threshold and label."""
        size = self.rates.shape[1]
        given = np.zeros(size) if self.thresholds is None else self.thresholds
        order = np.lexsort((given, -self.rates[0], _depth(self.rates)))
        trials = np.ones(self.rates.shape) if self.trials is None else self.trials
        edges, rates, trials, rows = _with_corners(
            given[order], self.rates[:, order], np.ones((2, 1)), trials[:, order], order[None]
        )
        thresholds, labels = None if self.thresholds is None else edges, self.labels
        if thresholds is not None and labels is None and (edges[1:] > edges[:-1]).all():
            return self._measured(rates, trials, Edges(edges.size - 1, self.direction, edges))
        inner = (labels[row] if labels else None for row in rows[0, 1:-1].tolist())
        scale = Settings(edges.size - 1, self.direction, thresholds, (None, *inner, None))
        return self._measured(rates, trials, scale)

    def _measured(self, rates: Floats, trials: Floats, scale: Scale) -> MeasuredPoints:
        sizes = None if self.trials is None else Sizes.plain(self.trials.mean(1))
        totals = 1.0 if sizes is None else sizes.cases[:, None]
        return MeasuredPoints(
            kind="points",
            above=(rates * totals)[:, None],
            scale=scale,
            sizes=sizes,
            precision=trials / trials.mean(1, keepdims=True),
            trials=None if self.trials is None else trials,
        )


def read_points(
    fpr: ArrayLike,
    tpr: ArrayLike,
    thresholds: ArrayLike | None,
    n_negative: ArrayLike | None,
    n_positive: ArrayLike | None,
    settings: Any,
) -> PointTable:
    """Validate the arguments of `fit_points`."""
    rates = [checks.floats(n, checks.column(n, v), 0, 1) for n, v in (("fpr", fpr), ("tpr", tpr))]
    if (size := rates[0].size) != rates[1].size or not size:
        raise InputError(
            f"fpr has {rates[0].size} values and tpr has {rates[1].size}; pass one of each a point"
        )
    if (n_negative is None) != (n_positive is None):
        lacking = "n_negative" if n_negative is None else "n_positive"
        raise InputError(f"{lacking}=None; pass both class sizes, or neither")
    trials, shared, scores, rising = None, False, None, False
    if n_negative is not None and n_positive is not None:
        named = ("n_negative", n_negative), ("n_positive", n_positive)
        trials = np.stack([_trials(name, given, size) for name, given in named])
        shared = np.ndim(n_negative) == np.ndim(n_positive) == 0
    if thresholds is not None:
        scores = checks.floats("thresholds", checks.column("thresholds", thresholds))
        _check_length("thresholds", scores.size, size)
    labels = None if settings is None else _labels(settings, scores, size)
    if scores is not None:
        rising = _rates_rise(np.stack(rates), scores, labels)
        scores = 0 - scores if rising else scores
    direction: Direction = "lower" if rising else "higher"
    return PointTable(np.stack(rates), scores, direction, trials, shared, labels)


def _depth(rates: Floats) -> Floats:
    """A key that rises with `u`, and ties where that differs by rounding alone."""
    return np.asarray(-np.round(rates.sum(0) / _ROUNDING))


def _with_corners(keys: Floats, values: Floats, totals: Floats, *columns: Numbers) -> Any:
    """Ordered points between one at each corner. Of many there, the innermost gives its key.

    keys : shape (n,)
    values, columns : shape (any, n); the corners repeat their neighbours in `columns`
    totals : shape (2, 1), the values at the first corner
    """
    full = np.logical_and.accumulate((values >= totals - _ROUNDING).all(0)).sum()
    stop = keys.size - np.logical_and.accumulate((values[:, ::-1] <= _ROUNDING).all(0)).sum()
    kept = np.arange(full - 1, stop + 1)
    values, *others = (x[:, kept.clip(0, keys.size - 1)] for x in (values, *columns))
    values[:, :1], values[:, -1] = totals, 0
    return np.concatenate([[-np.inf], keys, [np.inf]])[kept + 1], values, *others


def _check_length(name: str, length: int, size: int) -> None:
    if length != size:
        raise InputError(f"{name} has {length} values for {size} points; pass one a point")


def _trials(name: str, given: Any, size: int) -> Floats:
    if np.isscalar(given):
        return np.full(size, float(checks.whole(name, given, 1, MOST_CASES)))
    trials = checks.floats(name, checks.column(name, given), 1, MOST_CASES)
    _check_length(name, trials.size, size)
    if (fractional := trials % 1 != 0).any():
        raise InputError(f"{name} holds {trials[fractional][0]}; pass whole numbers of trials")
    return trials


def _labels(settings: Any, thresholds: Floats | None, size: int) -> list[Any]:
    """A plain Python label for each point: a tuple for a row of several parameters."""
    array = np.asarray(settings, dtype=object)
    if array.ndim not in (1, 2):
        raise InputError(f"settings={settings!r} is not a list; pass a label for each point")
    _check_length("settings", len(array), size)
    if (missing := checks.absent(array.ravel()).reshape(size, -1).all(1)).any():
        raise InputError(f"settings has no label at index {missing.argmax()}; pass one a point")
    plain = np.frompyfunc(lambda x: x.item() if isinstance(x, np.generic) else x, 1, 1)(array)
    labels = plain.tolist() if array.ndim == 1 else list(map(tuple, plain))
    first: dict[tuple[str, float], int] = {}
    for row, label in enumerate(labels):
        rule = repr(label), 0.0 if thresholds is None else thresholds[row]
        if first.setdefault(rule, row) != row:
            raise InputError(
                f"settings gives the points at index {first[rule]} and {row} one label, {label!r}; "
                "tell them apart by their labels or their thresholds, or pool their trials"
            )
    return labels


def _rates_rise(rates: Floats, thresholds: Floats, labels: list[Any] | None) -> bool:
    """Whether the rates rise with the threshold; within each setting, if labels are repeated."""
    ranks = np.stack([np.unique(x, return_inverse=True)[1] for x in (_depth(rates), thresholds)])
    group = np.unique([repr(label) for label in labels or []], return_inverse=True)[1]
    if np.unique(group).size == group.size:
        group = np.zeros(thresholds.size, np.int64)
    depth, score = (row - (np.bincount(group, row) / np.bincount(group))[group] for row in ranks)
    trend = depth @ score / max(np.linalg.norm(depth) * np.linalg.norm(score), _ROUNDING)
    if labels is None and depth.any() and abs(trend) < _CLEAR_TREND:
        raise InputError(
            "thresholds neither rise nor fall as the rates fall, so the points lie on no one "
            "curve; pass thresholds in the points' order or, for a detector with several "
            "parameters, label each point with settings"
        )
    return bool(trend < 0)
