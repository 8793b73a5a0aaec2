"""Planning a study from a pilot: how good, and how sure, its threshold will be at each size."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from roccvx import records
from roccvx.arrays import Bools, Floats, Ints
from roccvx.data import checks
from roccvx.data.sample import Sample
from roccvx.display import Tabular
from roccvx.errors import InfeasibleError, InputError
from roccvx.operating import loading
from roccvx.operating.criterion import Criterion, check_criterion
from roccvx.operating.reading import Reader
from roccvx.selection.fitter import Fitter
from roccvx.uncertainty.bootstrap import Bootstrap
from roccvx.uncertainty.interval import Interval
from roccvx.uncertainty.replicates import Batch, Seed, generator
from roccvx.uncertainty.simulation import Population

MOST_CASES, MOST_SIZES = 10**6, 100

_TAIL = 3
"""Widths are pooled over studies, so each has just the replicates that put this many in a tail."""

_REFITS = 10
"""The regret varies more than the widths. It rests on this many tables for each study."""

_WIDTHS = "threshold", "fpr", "tpr", "gain"


class Study(Protocol):
    """A `Curve`, as this layer sees it."""

    @property
    def _fitter(self) -> Fitter: ...
    @property
    def _cells(self) -> Sample: ...
    @property
    def _chords(self) -> Bools: ...
    @property
    def _reader(self) -> Reader: ...

    def bootstrap(self, n_resamples: int, rng: Seed, *, progress: bool) -> Bootstrap: ...


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Plan(Tabular):
    """What studies of some sizes would find, from `Curve.plan`.

    Each array has one entry for each planned size. A figure is NaN if it does not apply, or if most
    studies of that size cannot meet the criterion.

    Attributes
    ----------
    n_negative, n_positive : arrays
    regret, regret_error : arrays
        The mean gain that a study's threshold loses against the best one, and the standard error
        of that mean. For a `Target`, it is the loss in the rate that the target optimises.
    threshold_width, fpr_width, tpr_width, gain_width : arrays
        The median width of the intervals from `Bootstrap.operating_point`.
    criterion : str
    confidence_level : float
    n_studies : int
        How many studies of each size were simulated.

    Examples
    --------
    >>> import roccvx
    >>> pilot = roccvx.fit_ratings(negatives=[30, 15, 5], positives=[5, 15, 30], method="hull")
    >>> plan = pilot.plan(roccvx.Target(max_fpr=0.2), [100, 400], [100, 400], rng=0)
    >>> round(float(plan.tpr_width[0] / plan.tpr_width[1]))
    2
    """

    n_negative: Ints
    n_positive: Ints
    regret: Floats
    regret_error: Floats
    threshold_width: Floats
    fpr_width: Floats
    tpr_width: Floats
    gain_width: Floats
    criterion: str
    confidence_level: float
    n_studies: int

    def to_dict(self) -> dict[str, Any]:
        """Convert the plan to strict, versioned JSON data.

        Returns
        -------
        dict
            The attributes by name, with None for NaN and "inf" for infinity.
        """
        return records.versioned(self)

    @classmethod
    def from_dict(cls, record: dict[str, Any]) -> "Plan":
        """Load a saved plan.

        Parameters
        ----------
        record : dict
            What `to_dict` returned.

        Returns
        -------
        Plan

        Raises
        ------
        InputError
            If the record is incomplete, or comes from a later release.
        """
        with loading.reading(record, "plan"):
            fields = loading.arrays(record)
            for name in "n_negative", "n_positive":
                fields[name] = fields[name].astype(np.int64)
            return cls(**fields)

    def __repr__(self) -> str:
        lines = [f"Plan({self.criterion}; widths of {100 * self.confidence_level:g}% intervals)"]
        for row, sizes in enumerate(zip(self.n_negative, self.n_positive, strict=True)):
            widths = ((name, getattr(self, f"{name}_width")[row]) for name in _WIDTHS)
            shown = ", ".join(f"{name} {width:.2g}" for name, width in widths if width >= 0)
            found = f"{shown}; regret {self.regret[row]:.2g}"
            found = (
                "most studies cannot meet the criterion" if np.isnan(self.regret[row]) else found
            )
            lines.append("  {} negatives, {} positives: {}".format(*sizes, found))
        return "\n".join(lines)


def plan(
    reader: Reader,
    fit: Callable[[Sample], Study],
    criterion: Criterion,
    sizes: Ints,
    rng: Seed,
    level: float,
    n_studies: int,
) -> Plan:
    """Simulate studies from a curve, and analyse each as the real one will be.

    sizes : shape (n_sizes, 2), the negatives and the positives
    """
    level = checks.probability("confidence_level", level)
    pairs = math.ceil(checks.whole("n_studies", n_studies, 2, 1000) / 2)
    population, random = Population(reader), generator(rng)
    check_criterion(criterion)

    def figures(cases: Ints) -> list[float]:
        """The regret, its error and the widths, at one size."""
        widths, effective = [], population.effective(cases)
        for _ in range(pairs):
            for sample in population.antithetic(random, effective):
                with suppress(InfeasibleError):
                    widths.append(_widths(study := fit(sample), criterion, random, level))
        if len(widths) <= pairs:
            return [np.nan] * (2 + len(_WIDTHS))
        regrets = _regrets(population, study, criterion, random, _REFITS * 2 * pairs)
        error = regrets.std(ddof=1) / np.sqrt(regrets.size)
        return [regrets.mean(), error, *np.median(widths, axis=0)]

    regret, error, *widths = np.transpose([figures(cases) for cases in sizes])
    return Plan(
        n_negative=sizes[:, 0],
        n_positive=sizes[:, 1],
        regret=regret,
        regret_error=error,
        **{f"{name}_width": width for name, width in zip(_WIDTHS, widths, strict=True)},
        criterion=str(criterion),
        confidence_level=level,
        n_studies=2 * pairs,
    )


def check_sizes(n_negative: ArrayLike, n_positive: ArrayLike) -> Ints:
    """The planned sizes, with shape (n_sizes, 2). One number serves for all."""
    columns = []
    for name, given in ("n_negative", n_negative), ("n_positive", n_positive):
        values = checks.column(name, np.atleast_1d(checks.reals(name, given))).tolist()
        if not 0 < len(values) <= MOST_SIZES:
            raise InputError(f"{name} has {len(values)} sizes; pass from 1 to {MOST_SIZES}")
        whole = (int(n) if float(n).is_integer() else n for n in values)
        columns.append([checks.whole(name, n, 2, MOST_CASES) for n in whole])
    if 1 < len(columns[0]) != len(columns[1]) > 1:
        raise InputError(
            f"n_negative has {len(columns[0])} sizes and n_positive has {len(columns[1])}; pass as "
            "many of each, or one number for either"
        )
    return np.column_stack(np.broadcast_arrays(*columns))


def _widths(study: Study, criterion: Criterion, rng: Seed, level: float) -> list[float]:
    """The widths of one study's intervals."""
    resamples = math.ceil(2 * _TAIL / (1 - level)) - 1
    found = study.bootstrap(resamples, rng, progress=False).operating_point(criterion, level)
    return [_width(getattr(found, name)) for name in _WIDTHS]


def _width(interval: Interval | None) -> float:
    """Zero if the ends agree, as they do at a corner or for the rate that a target fixes."""
    if interval is None:
        return np.nan
    return (
        0.0
        if math.isclose(interval.low, interval.high, rel_tol=1e-11)
        else interval.high - interval.low
    )


def _regrets(
    population: Population, study: Study, criterion: Criterion, rng: np.random.Generator, count: int
) -> Floats:
    """The regrets of many studies like this one, which are fitted as one batch on its cells."""
    scale, data = study._cells.scale, study._reader.data
    prevalence = np.array([[data.prevalence]])
    fits = study._fitter.refit(population.tables(rng, study._cells, count))
    batch = Batch(fits.with_chords(study._chords), prevalence)
    chosen = batch.best(scale, criterion.on_counts(data) or criterion)[0][:, 0]
    best = Batch(population.path, prevalence).best(population.scale, criterion)[1][:, 0]
    merit = partial(criterion.merit, prevalence=data.prevalence)
    return np.maximum(merit(*best) - merit(*population.rates(scale, chosen)), 0)
