"""An allocation: one plain threshold for each group, and what the shared limits cost."""

import reprlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from roccvx import records
from roccvx.arrays import Bools
from roccvx.data import checks
from roccvx.display import Tabular, stacked
from roccvx.errors import InputError
from roccvx.operating import loading
from roccvx.operating.allocation.groups import Limits, Quantity
from roccvx.operating.point import OperatingPoint

if TYPE_CHECKING:
    from roccvx.operating.allocation.model import AllocationModel

_MOST_PRINTED = 12
"""The repr lists the rules of this many groups."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Allocation(Tabular):
    """Thresholds for several groups, from `allocate`.

    Attributes
    ----------
    points : dict
        Each group's `OperatingPoint`.
    shares : dict
        Each group's share of all cases.
    gain, rate : float
        The expected gain of a case, and the share of all cases called positive, on the curves.
    disparity : float or None
        The greatest difference between two groups in the quantity that `parity` names.
    observed_rate, observed_disparity : float or None
        The same two figures from the data's counts, at the stated priors and shares.
    shortfall : float
        How much more gain the relaxed optimum has, which may draw lots between thresholds.
    prices : dict
        The dual values "budget" and "parity", where those limits were set: how fast the relaxed
        optimum's gain grows with the budget, and with the tolerance.
    budget, parity, tolerance
        The limits.
    notes : tuple of str
        Why there is a shortfall, if there is.

    Examples
    --------
    >>> import roccvx
    >>> labels = {"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]}
    >>> curves = {site: roccvx.fit(y, [1, 2, 3, 4], method="hull") for site, y in labels.items()}
    >>> half = {"a": 0.5, "b": 0.5}
    >>> allocation = roccvx.allocate(curves, priors=half, shares=half, parity="tpr")
    >>> allocation.disparity
    0.0
    """

    points: dict[Hashable, OperatingPoint]
    shares: dict[Hashable, float]
    gain: float
    rate: float
    disparity: float | None
    observed_rate: float | None
    observed_disparity: float | None
    shortfall: float
    prices: dict[str, float]
    budget: float | None
    parity: Quantity | None
    tolerance: float
    notes: tuple[str, ...]
    _model: "Callable[[], AllocationModel] | None" = field(default=None, compare=False)

    def predict(self, scores: ArrayLike, subgroup: Any) -> Bools:
        """Apply each case's own group's rule.

        Parameters
        ----------
        scores : array of shape (n,)
            Each on the scale of its own group's curve.
        subgroup : array of shape (n,), or one key of `points`
            The group of each case, or of all of them.

        Returns
        -------
        array of bool
            Whether each case is called positive.

        Raises
        ------
        InputError
            If a score is missing, or a group has no rule.
        """
        if (isinstance(subgroup, tuple) and subgroup in self.points) or np.isscalar(subgroup):
            return self._point(subgroup).predict(scores)
        values = checks.column("scores", scores)
        rows: dict[Hashable, list[int]] = {}
        for row, group in enumerate(_labels(subgroup, values.size)):
            rows.setdefault(group, []).append(row)
        called = np.zeros(values.size, np.bool_)
        for group, index in rows.items():
            called[index] = self._point(group).predict(values[index])
        return called

    def model(self) -> "AllocationModel":
        """Declare and solve the relaxed problem afresh.

        Returns
        -------
        AllocationModel
            The CVXPY problem, with its solution and dual values.

        Raises
        ------
        InputError
            If the allocation was loaded from a record, which holds no curves.
        """
        if self._model is None:
            raise InputError("a saved allocation holds no curves; call allocate for its model")
        return self._model()

    def to_dict(self) -> dict[str, Any]:
        """The allocation as strict, versioned JSON data.

        Returns
        -------
        dict
            The attributes. So that names keep their types, "groups" lists them, and "points" and
            "shares" are lists in that order.
        """
        by_group = {
            "groups": records.plain(list(self.points)),
            "points": [point.to_dict() for point in self.points.values()],
            "shares": list(self.shares.values()),
        }
        return records.versioned(self) | by_group

    @classmethod
    def from_dict(cls, record: dict[str, Any]) -> "Allocation":
        """Load a saved allocation.

        Parameters
        ----------
        record : dict
            What `to_dict` returned.

        Returns
        -------
        Allocation
            One that decides as the saved one did. It has no `model`.

        Raises
        ------
        InputError
            If the record is incomplete, or comes from a later release.
        """
        with loading.reading(record, "allocation"):
            names = [tuple(name) if isinstance(name, list) else name for name in record["groups"]]
            points = map(OperatingPoint.from_dict, record["points"])
            return cls(
                points=dict(zip(names, points, strict=True)),
                shares=dict(zip(names, record["shares"], strict=True)),
                prices=dict(record["prices"]),
                parity=record["parity"],
                notes=tuple(record["notes"]),
                **{name: records.number(name, record[name]) for name in _NUMBERS},
            )

    def _point(self, group: Hashable) -> OperatingPoint:
        if group not in self.points:
            raise InputError(
                f"subgroup holds {group!r}, which has no rule; use one of "
                f"{reprlib.repr(list(self.points))}"
            )
        return self.points[group]

    def _columns(self) -> dict[str, Any]:
        return stacked(
            {"group": name, "share": self.shares[name]}
            | {figure: getattr(point, figure) for figure in _FIGURES}
            | {"rate": (1 - prior) * point.fpr + prior * point.tpr}
            | {f"observed_{n}": getattr(point.observed, n, None) for n in ("tp", "fp", "fn", "tn")}
            for name, point in self.points.items()
            for prior in [point.prevalence or 0.0]
        )

    def __repr__(self) -> str:
        limits = Limits(self.budget, self.parity, self.tolerance)
        under = f" under {limits}" if self.budget is not None or self.parity else ""
        rate = self.rate if self.observed_rate is None else self.observed_rate
        groups = f"{len(self.points)} group{'s' * (len(self.points) > 1)}"
        lines = [f"Allocation({groups}{under}; {rate:.2%} called positive)"]
        for name, point in list(self.points.items())[:_MOST_PRINTED]:
            lines.append(f"  {name}: {point.rule()}{_performance(point)}")
        lines += ["  ..."] * (len(self.points) > _MOST_PRINTED)
        return "\n".join([*lines, *self.notes])


_FIGURES = "prior", "threshold", "fpr", "tpr", "precision", "gain"
_NUMBERS = (
    *("gain", "rate", "disparity", "observed_rate", "observed_disparity"),
    *("shortfall", "budget", "tolerance"),
)


def _labels(subgroup: Any, size: int) -> list[Hashable]:
    """One group for each score. A row of several columns is a tuple."""
    labels = np.asarray(subgroup, dtype=object)
    if labels.ndim not in (1, 2) or len(labels) != size:
        raise InputError(f"subgroup has shape {labels.shape} for {size} scores; pass one a score")
    if labels.shape[1:] in ((), (1,)):
        return list(labels.ravel())
    return list(map(tuple, labels))


def _performance(point: OperatingPoint) -> str:
    if point.observed is None:
        return f" (FPR {point.fpr:.4g}, TPR {point.tpr:.4g})"
    tp, fp, fn, tn = point.observed
    return f" ({tp:.10g}/{tp + fn:.10g} positives, {fp:.10g}/{fp + tn:.10g} negatives)"
