"""What every curve can answer."""

from abc import ABC, abstractmethod

import numpy as np

from roccvx.arrays import Bools, Floats, Ints, Numbers
from roccvx.kernels.paths import count_over

ROUNDING = 1e-14
"""Rates this close are the same rate, as 0.1 and 1 - 0.9 are."""

FPR, TPR = (1.0, 0.0), (0.0, 1.0)
"""The mixes of the two rates that are just one of them."""


class Path(ABC):
    """A batch of curves, each falling from rates of 1 at position 0 to rates of 0 at the end.

    Positions and levels have shape (batch, m), or (m,) if they are the same for the whole batch.
    Rates have the class as a further first axis.
    """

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
    def _descend(self, mix: tuple[float, ...], index: Ints, levels: Floats) -> Floats:
        """The position within each indexed piece at which the mixed rate is at its level."""

    def with_chords(self, cells: Bools) -> "Path":
        """The same curves, but straight across some cells."""
        return self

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
