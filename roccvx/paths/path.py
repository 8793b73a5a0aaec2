"""What every curve can answer."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np

from roccvx.arrays import Bools, Floats, Ints, Numbers
from roccvx.paths.roots import count_over

if TYPE_CHECKING:
    from roccvx.paths.smooth import Smooth

ROUNDING = 1e-14
"""Rates this close are the same rate, as 0.1 and 1 - 0.9 are."""

FPR, TPR = (1.0, 0.0), (0.0, 1.0)
"""The mixes of the two rates that are just one of them."""


class Objective(NamedTuple):
    """A function of the two rates, to be maximised along a path.

    Attributes
    ----------
    value : callable
        From the FPR and the TPR, each of shape (batch, m), to an array of that shape. NaN ranks
        under every number.
    candidates : callable
        From a smooth path to positions of shape (batch, m), among which the maximum lies.
    tolerance : float
        Values closer than this are tied, however small they are.
    """

    value: Callable[[Floats, Floats], Floats]
    candidates: Callable[["Smooth"], Floats]
    tolerance: float

    def tied_with(self, best: Floats) -> Floats:
        """The least value that equals the best but for rounding."""
        return np.asarray(best * (1 - ROUNDING * np.sign(best)) - self.tolerance)

    def winners(self, values: Floats, fpr: Numbers, tpr: Numbers) -> Bools:
        """Each row's greatest values. Ties go to the lowest FPR, and then the highest TPR."""
        tied = values >= self.tied_with(values.max(1, keepdims=True))
        for key in fpr, -tpr:
            tied &= key <= np.where(tied, key, np.inf).min(1, keepdims=True)
        return np.asarray(tied)


class Path(ABC):
    """A batch of curves, each falling from rates of 1 at position 0 to rates of 0 at the end.

    Positions and levels have shape (batch, m), or (m,) if they are the same for the whole batch.
    Rates have the class as a further first axis.
    """

    has_slopes: ClassVar[bool]
    """Whether the slope estimates a likelihood ratio, rather than jumping with each case."""

    @property
    @abstractmethod
    def degree(self) -> int:
        """The degree of the polynomial pieces."""

    @property
    @abstractmethod
    def breaks(self) -> Floats:
        """The positions at which pieces meet."""

    @property
    @abstractmethod
    def vertices(self) -> Floats:
        """The rates at the breaks."""

    @property
    @abstractmethod
    def nbytes(self) -> int:
        """The memory that the batch takes."""

    @abstractmethod
    def rates(self, position: Numbers) -> Floats:
        """FPR and TPR."""

    @abstractmethod
    def flows(self, position: Numbers) -> Floats:
        """How fast each rate falls. At a break, over the piece that follows."""

    @abstractmethod
    def swept(self, position: Numbers) -> Floats:
        """The area under the ROC curve from its origin to each position."""

    @abstractmethod
    def quadrature(self) -> tuple[Floats, Floats]:
        """Rates, and weights that integrate a function of them over the TPR."""

    @abstractmethod
    def argmax(self, objective: Objective) -> Floats:
        """The best position on each curve, of shape (batch, 1)."""

    @abstractmethod
    def extrema(self, a: float, b: float) -> tuple[Floats, Bools]:
        """Where ``a FPR + b TPR`` turns on the first curve, and which of those are maxima."""

    @abstractmethod
    def _descend(self, mix: tuple[float, ...], index: Ints, levels: Floats) -> Floats:
        """The position within each indexed piece at which the mixed rate is at its level."""

    def with_chords(self, cells: Bools) -> "Path":
        """The same curves, but straight across some cells."""
        return self

    def pieces_on(self, breaks: Floats, degree: int) -> Floats:
        """The coefficients, as in `Smooth.pieces`, on breaks that include this path's own."""
        from roccvx.paths.smooth import Smooth, probes, through

        flows = self.flows(probes(breaks, degree).ravel())
        flows = np.moveaxis(flows.reshape(*flows.shape[:2], degree, -1), 2, 0)
        return Smooth.integrate(breaks, through(flows * np.diff(breaks))).pieces

    def best_of(self, candidates: Floats, objective: Objective) -> Floats:
        """Each curve's best among positions of shape (batch, m), as shape (batch, 1)."""
        fpr, tpr = self.rates(candidates)
        tied = objective.winners(np.fmax(objective.value(fpr, tpr), -np.inf), fpr, tpr)
        first = np.where(tied, candidates, np.inf).min(1, keepdims=True)
        return np.where(first == 0, 0.0, np.where(tied, candidates, 0).max(1, keepdims=True))

    def area(self) -> Floats:
        """The AUC of each curve."""
        return self.swept(np.zeros(1))[:, 0]

    def reach(self, mix: tuple[float, ...], levels: Floats, *, last: bool = False) -> Floats:
        """The first position, or the `last`, at which a positive mix of the rates is at a level."""
        values = np.tensordot(mix, self.vertices, 1)
        # Noisy points may double back, and pass a level several times.
        if last:
            np.maximum.accumulate(values[:, ::-1], axis=1, out=values[:, ::-1])
        else:
            np.minimum.accumulate(values, axis=1, out=values)
        levels = np.broadcast_to(levels, (len(values), levels.shape[-1])).astype(np.float64)
        slack = ROUNDING * np.minimum(levels * 1e3, 1) + 1e-300
        index = count_over(values, levels - slack if last else levels + slack) - 1
        pieces = values.shape[1] - 1
        position = self._descend(mix, index.clip(0, pieces - 1), levels)
        return np.where(index < pieces, position, self.breaks[-1])

    def tpr_at(self, fpr: Floats) -> Floats:
        """The highest TPR at each FPR."""
        return np.asarray(self.rates(self.reach(FPR, fpr))[1])

    def fpr_at(self, tpr: Floats) -> Floats:
        """The lowest FPR at each TPR."""
        return np.asarray(self.rates(self.reach(TPR, tpr, last=True))[0])

    def slopes(self, position: Numbers) -> Floats:
        """dTPR / dFPR, which is the likelihood ratio."""
        negative, positive = self.flows(position).clip(0)
        with np.errstate(divide="ignore", over="ignore"):
            return np.asarray((positive + 1e-300) / (negative + 1e-300 * (positive == 0)))


def pick(values: Numbers, index: Ints) -> Numbers:
    """`values[..., batch, index[batch, m]]`."""
    return np.asarray(values[..., np.arange(values.shape[-2])[:, None], index])
