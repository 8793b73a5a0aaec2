"""Every kind of input in one form: each class's mass over ordered cells."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias

import numpy as np

from roccvx.arrays import Bools, Floats, Ints, Numbers
from roccvx.data import folds
from roccvx.data.cases import Cases, LeftOut
from roccvx.data.cumulative import from_top, per_cell
from roccvx.data.scales import Scale

if TYPE_CHECKING:
    from roccvx.data.units import Units

Kind: TypeAlias = Literal["scores", "histograms", "ratings", "points"]

Design: TypeAlias = Literal["cases", "units", "binomials", "residuals"]
"""What varies from one study to the next."""

FEW_RULES = 20
"""Up to so many whole categories, intervals take each rule as it was counted."""

LEAST_WIDTH = 1e-9
"""Given to every cell in `u`, so that the curve keeps a direction through empty ones."""


@dataclass(frozen=True, eq=False)
class Sizes:
    """How much is known of each class. Without groups or weights the figures agree.

    Attributes
    ----------
    cases : array
        The number of cases.
    effective : array
        How many independent, unweighted cases would tell as much.
    independent : array
        The same if the cases of a group were all alike: a lower bound.
    kish : array
        The same if the groups were ignored, from the weights alone: an upper bound.
    pooled : float
        The effective size for the share of positives.
    """

    cases: Floats
    effective: Floats
    independent: Floats
    kish: Floats
    pooled: float

    @classmethod
    def plain(cls, cases: Numbers) -> "Sizes":
        counts = cases.astype(np.float64)
        return cls(counts, counts, counts, counts, float(counts.sum()))


@dataclass(frozen=True, eq=False, kw_only=True)
class Counts:
    """A batch of tables on the same cells: the folds or the resamples of a sample.

    Attributes
    ----------
    above : array of shape (classes, batch, cells + 1)
        The mass in or past each cell. For noisy points it need not fall.
    sizes : Sizes or None
        Those of the whole sample; None if its masses are only shares.
    counted : bool
        Whether the masses count one set of cases. If not, each edge is a measured point.
    seen : array of shape (batch, cells + 1) or None
        Which measured points a fold holds.
    precision : array of shape (classes, cells + 1) or None
        The measured points' relative inverse variances, if they differ.
    """

    above: Numbers
    scale: Scale
    sizes: Sizes | None
    counted: bool = True
    seen: Bools | None = None
    precision: Floats | None = None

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
        return np.asarray(per_cell(self.rates) * self.effective[:, None, None])

    @property
    def effective(self) -> Floats:
        """Each class's effective size. For uncounted data, what its resolution suggests."""
        if self.sizes is None or not self.counted:
            return np.full(len(self.above), 100.0 * self.scale.size)
        return self.sizes.effective

    @property
    def point_weights(self) -> Floats:
        """The least-squares weight of each measured rate, in the shape of `above`."""
        precision = 1.0 if self.precision is None else self.precision[:, None]
        return np.ones(self.above.shape) * precision * (True if self.seen is None else self.seen)

    def with_above(self, above: Numbers, seen: Bools | None = None) -> "Counts":
        """A batch of other tables on the same cells."""
        return Counts(
            above=above,
            scale=self.scale,
            sizes=self.sizes,
            counted=self.counted,
            seen=seen,
            precision=self.precision,
        )

    def holding(self, masses: Numbers) -> "Counts":
        """The same, from the mass in each cell, of shape (classes, batch, cells)."""
        return self.with_above(from_top(masses))


@dataclass(frozen=True, eq=False, kw_only=True)
class Sample(Counts):
    """One data set: a batch of one table, with what is known of how it was collected.

    Attributes
    ----------
    left_out : LeftOut
        How many rows of the input were not used.
    categories : tuple or None
        The names of the scores 0, 1, ..., if those were ordered categories.
    units : Units or None
        The independent units, unless they are the unweighted cases themselves.
    cases : Cases or None
        The rows, which only a user's splitter needs.
    unbinned : Sample or None
        The sample that these cells were cut from, if they were.
    """

    kind: Kind
    pos_label: Any = None
    neg_label: Any = None
    left_out: LeftOut = LeftOut()  # noqa: RUF009
    categories: tuple[Any, ...] | None = None
    units: "Units | None" = None
    cases: Cases | None = None
    unbinned: "Sample | None" = None

    @property
    def design(self) -> Design:
        """What a resample must draw again. Raises an `InputError` if that is not known."""
        return "cases" if self.units is None else "units"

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

    def counts_at(self, position: float) -> tuple[Floats, Floats] | None:
        """How many cases of each class a rule calls positive, and out of how many, if known."""
        if self.sizes is None:
            return None
        cases = self.sizes.cases
        return self.at(np.array(position)) * (cases / self.above[:, 0, 0]), cases

    @cached_property
    def cuts(self) -> Ints:
        """The edges of the cells that smooth methods see."""
        from roccvx.data.cuts import cuts

        return cuts(self.above[:, 0], self.effective, self.scale)

    @property
    def few_rules(self) -> bool:
        """Whether the rules are a short list, whose rates may lie further apart than their noise.

        That goes for settings, and for ratings, short tables and scores that take few values.
        """
        short = self.counted and self.scale.size <= FEW_RULES
        return self.scale.listed or bool(short and np.diff(self.u) @ self.scale.solid > 0.9)

    def binned(self) -> Self:
        """The sample on those cells."""
        return replace(
            self,
            above=self.above[..., self.cuts],
            scale=self.scale.merged(self.cuts),
            units=None if self.units is None else self.units.merged(self.cuts),
            unbinned=self,
        )

    def folds(self, count: int) -> tuple[Counts, Counts]:
        """What each stratified fold leaves to fit on, and what it holds out.

        One fixed shuffle of the sorted cases makes them independent of the rows' order.
        """
        rng, masses = np.random.default_rng(0), per_cell(self.above)
        if self.units is None:
            held = np.stack([folds.split(copies, count, rng) for copies in masses[:, 0]])
            train = np.maximum(masses - held, 0)
        else:
            train, held = self.units.folds(count, rng)
        return self.holding(train), self.holding(held)

    def require_cases(self, task: str) -> Sizes:
        """The sizes, if the masses count cases; else an error that says what `task` lacks."""
        assert self.sizes is not None
        return self.sizes
