"""Every kind of input in one form: each class's mass over ordered cells."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np

from roccvx.arrays import Bools, Floats, Ints, Numbers
from roccvx.data import urns
from roccvx.data.cases import Cases
from roccvx.data.scales import Scale
from roccvx.errors import InputError

if TYPE_CHECKING:
    from roccvx.data.units import Units

Kind: TypeAlias = Literal["scores", "histograms", "ratings", "points"]

LEAST_WIDTH = 1e-9
"""Given to every cell in `u`, so that the curve keeps a direction through empty ones."""

_MOST_POINTS = 2000
"""More bare points than this are thinned evenly."""


@dataclass(frozen=True, eq=False)
class Sizes:
    """How much is known of each class. Without groups or weights the three figures agree.

    Attributes
    ----------
    cases : array
        The number of cases.
    effective : array
        How many independent, unweighted cases would tell as much.
    independent : array
        The same if the cases of a group were all alike: a lower bound.
    pooled : float
        The effective size for the share of positives.
    """

    cases: Floats
    effective: Floats
    independent: Floats
    pooled: float

    @classmethod
    def plain(cls, cases: Numbers) -> "Sizes":
        counts = cases.astype(np.float64)
        return cls(counts, counts, counts, float(counts.sum()))


@dataclass(frozen=True, eq=False)
class Sample:
    """One data set, or a batch of its folds or resamples.

    Attributes
    ----------
    above : array of shape (classes, batch, cells + 1)
        The mass in or past each cell. For noisy points it need not fall.
    sizes : Sizes or None
        None if the masses are only shares.
    counted : bool
        Whether the masses come from cases, which can be held out and resampled.
    seen : array of shape (batch, cells + 1) or None
        Which points a fold of uncounted data holds.
    cases : Cases or None
        The rows, which only a user's splitter needs.
    """

    kind: Kind
    above: Numbers
    scale: Scale
    sizes: Sizes | None
    counted: bool = True
    pos_label: Any = None
    units: "Units | None" = None
    seen: Bools | None = None
    cases: Cases | None = None

    @property
    def batch(self) -> int:
        return int(self.above.shape[1])

    @cached_property
    def rates(self) -> Floats:
        """FPR and TPR at each cell's lower edge, and zeros."""
        return np.asarray(self.above / self.above[..., :1])

    @cached_property
    def counts(self) -> Floats:
        """The effective number of cases in each cell."""
        return np.asarray(urns.per_cell(self.rates) * self.effective[:, None, None])

    @property
    def effective(self) -> Floats:
        """Each class's effective size. For uncounted data, what its resolution suggests."""
        if self.sizes is None or not self.counted:
            return np.full(len(self.above), 100.0 * self.scale.size)
        return self.sizes.effective

    @cached_property
    def u(self) -> Floats:
        """The class-balanced pooled rank of each edge, ``(1 - FPR + FNR) / 2``."""
        rank = 1 - self.rates[:, 0].mean(0) + LEAST_WIDTH * np.arange(self.scale.size + 1)
        return np.asarray(rank / rank[-1])

    @property
    def prevalence(self) -> float | None:
        """The share of positives, if that is known."""
        totals = self.above[:, 0, 0].astype(np.float64)
        return None if self.sizes is None else float(totals[-1] / totals.sum())

    def at(self, position: Numbers) -> Floats:
        """Each class's mass past each position, taking a cell's mass as spread evenly."""
        cell = np.minimum(position.astype(np.int64), self.scale.size - 1)
        share = position - cell
        return np.asarray(self.above[:, 0, cell] * (1 - share) + self.above[:, 0, cell + 1] * share)

    @cached_property
    def cuts(self) -> Ints:
        """The edges of the cells that smooth methods see."""
        from roccvx.data.cuts import cuts

        if self.counted:
            return cuts(self.above[:, 0], self.effective, self.scale)
        size = self.scale.size
        return np.linspace(0, size, min(size, _MOST_POINTS) + 1).round().astype(np.int64)

    def binned(self) -> "Sample":
        """The sample on those cells."""
        return replace(
            self,
            above=self.above[..., self.cuts],
            scale=self.scale.merged(self.cuts),
            units=None if self.units is None else self.units.merged(self.cuts),
        )

    def folds(self, count: int) -> tuple["Sample", "Sample"]:
        """What each stratified fold leaves to fit on, and what it holds out.

        One fixed shuffle of the sorted cases makes them independent of the rows' order.
        """
        rng = np.random.default_rng(0)
        if not self.counted:
            held = np.zeros((count, self.scale.size + 1), np.bool_)
            held[:, 1:-1] = urns.deal(np.ones(self.scale.size - 1), count, rng) > 0
            above = self.above.repeat(count, axis=1)
            return replace(self, above=above, seen=~held), replace(self, above=above, seen=held)
        masses = urns.per_cell(self.above)
        if self.units is None:
            dealt = np.stack([urns.deal(copies, count, rng) for copies in masses[:, 0]])
        else:
            dealt = self.units.gather(self.units.deal(count, rng))
        return self.holding(np.maximum(masses - dealt, 0)), self.holding(dealt)

    def resample(self, rng: np.random.Generator, size: int, *, left_out: bool = False) -> "Sample":
        """Stratified resamples, or the cases that the same draws leave out."""
        masses = urns.per_cell(self.above)
        if self.units is not None:
            counts: Numbers = self.units.draw(rng, size)
            drawn = self.units.gather(
                urns.missed(self.units.copies, counts) if left_out else counts
            )
        else:
            small = self.above[:, 0, 0].max() < 2**31 - 1
            above = np.empty((len(masses), size, self.scale.size + 1), "i4" if small else "i8")
            for copies, rows in zip(masses[:, 0], above, strict=True):
                urns.draw(copies, rng, rows)
            if not left_out:
                return replace(self, above=above)
            drawn = urns.missed(masses, urns.per_cell(above))
        # A tiny class may be drawn whole. It then stands in for its own left-out cases.
        return self.holding(drawn + LEAST_WIDTH * masses if left_out else drawn)

    def holding(self, masses: Numbers) -> "Sample":
        """A batch with these masses in the same cells."""
        return replace(self, above=urns.from_top(masses))

    def require_cases(self, task: str) -> Sizes:
        """The sizes, if the masses count cases; else an error that says what `task` lacks."""
        if self.sizes is None:
            remedy = "n_negative and n_positive" if self.kind == "points" else "counts, not shares"
            raise InputError(f"{task} needs the number of cases in each class; pass {remedy}")
        if not self.counted:
            raise InputError(
                f"{task} needs points that one set of cases could give, but these are not "
                "monotone; pass monotone points, or the scores"
            )
        return self.sizes
