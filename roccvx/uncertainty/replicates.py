"""Drawing and refitting bootstrap replicates, a batch at a time."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from roccvx.arrays import Bools, Floats, Numbers
from roccvx.data import checks
from roccvx.data.sample import Counts, Sample
from roccvx.data.scales import Scale
from roccvx.errors import InputError
from roccvx.operating import search
from roccvx.operating.criterion import Criterion
from roccvx.paths.path import Path
from roccvx.uncertainty.posterior import SLIVER
from roccvx.uncertainty.schemes import Percentile

Seed: TypeAlias = int | np.random.Generator | np.random.SeedSequence | None

LEAST_RESAMPLES, MOST_RESAMPLES = 2, 1_000_000

MOST_OUT_OF_BAG = 500
"""So many resamples settle a mean over the cases left out, and each needs a fit of its own."""

_BATCH, _BATCH_CELLS = 500, 2**18
"""A batch has at most so many replicates, and so many cells in all. That bounds working memory."""

_KEPT_BYTES = 2**28
"""Replicates that would take more than this are drawn again from their seeds when needed."""

_PATIENCE = 1.0
"""Seconds before a progress bar appears."""


@dataclass(frozen=True, eq=False)
class Batch:
    """Some replicates: their curves, their shares of positives as a column, and any added cases."""

    path: Path
    prevalence: Floats
    unseen: Numbers = field(default_factory=lambda: np.zeros((2, 2, 0)))

    def best(self, scale: Scale, criterion: Criterion) -> tuple[Floats, Floats]:
        """Each curve's best rule: its position as a column, and its rates (2, batch, 1)."""
        latent = search.search(self.path, scale, criterion, self.prevalence)
        position = search.rule(self.path, scale, criterion, self.prevalence, latent)
        beyond = abs(position - scale.size / 2) >= scale.size / 2 - 2 * SLIVER
        return np.where(beyond, position.round(), position), self.path.rates(position)


class Replicates:
    """Each batch has its own seed, so the numbers depend on neither threads nor memory."""

    def __init__(
        self,
        scheme: Percentile,
        chords: Bools,
        count: int,
        rng: Seed,
        n_jobs: int | None,
        *,
        batch: int | None = None,
    ) -> None:
        self.scheme, self.cells, self.chords = scheme, scheme.cells, chords
        self.sizes = scheme.resampler.sizes
        self.count = checks.whole("n_resamples", count, LEAST_RESAMPLES, MOST_RESAMPLES)
        self.threads = 1 if n_jobs is None else _threads(n_jobs)
        self.entropy = generator(rng).integers(2**63, size=2).tolist()
        self.batch = batch or batch_size(self.cells)
        self.progress: bool | None = None
        self.kept: list[Batch] = []

    def run(self, progress: bool | None) -> "Replicates":
        """Fit every replicate now, if they are few enough to keep."""
        self.progress = progress
        for batch in self._each(self._fit, self.count):
            if not self.kept and batch.path.nbytes * max(self.count / self.batch, 1) > _KEPT_BYTES:
                break
            self.kept.append(batch)
        return self

    def map(self, figure: Callable[[Batch], Any]) -> Floats:
        """A figure of every batch, joined along the first axis."""
        if self.kept:
            return np.concatenate([figure(batch) for batch in self.kept])
        return np.concatenate(list(self._each(lambda *job: figure(self._fit(*job)), self.count)))

    def rates_at(self, position: Floats) -> Floats:
        """The replicates' FPRs and TPRs at each position, of shape (positions, 2, count)."""
        return self.map(lambda batch: batch.path.rates(position).swapaxes(0, 1)).T

    def variance(self, figure: Callable[[Batch], Floats]) -> float:
        """That of a figure, less the part that a regression on the added cases explains."""
        table = self.map(lambda b: np.vstack([figure(b), *b.unseen]).T)
        table -= table.mean(0)
        values, added = table[:, 0], table[:, 1 : 1 + self.count // 10]
        slopes, _, rank, _ = np.linalg.lstsq(added, values)
        return float(np.square(values - added @ slopes).sum() / (self.count - 1 - rank))

    def out_of_bag(self, figure: Callable[[Batch, Counts], Any]) -> Floats:
        """The same for fits to plain resamples, each with the cases that it left out."""
        resampler = self.scheme.resampler

        def job(index: int, size: int) -> Any:
            left_out, rng = resampler.left_out(self._rng(index, 0), size), self._rng(index, 1)
            path = self.scheme.of_resamples(resampler.resample(self._rng(index, 0), size), rng)
            return figure(
                Batch(path.with_chords(self.chords), resampler.prevalence(rng, size)), left_out
            )

        return np.concatenate(list(self._each(job, min(self.count, MOST_OUT_OF_BAG))))

    def _rng(self, index: int, stream: int) -> np.random.Generator:
        return np.random.default_rng([*self.entropy, index, stream])

    def _fit(self, index: int, size: int) -> Batch:
        rng = self._rng(index, 1)
        prevalence = self.scheme.resampler.prevalence(rng, size)
        unseen = self.scheme.unseen(rng, size)
        path = self.scheme.curves(self._rng(index, 0), rng, unseen)
        return Batch(path.with_chords(self.chords), prevalence, unseen)

    def _each(self, job: Callable[[int, int], Any], count: int) -> Iterator[Any]:
        """The job's result for the index and the size of each batch."""
        sizes = [min(self.batch, count - first) for first in range(0, count, self.batch)]
        pool = ThreadPoolExecutor(self.threads)
        try:
            results = (map if self.threads == 1 else pool.map)(job, range(len(sizes)), sizes)
            yield from results if self.progress is False else self._shown(results, count)
        finally:  # also on Ctrl-C, which then waits for no more than the batches under way
            pool.shutdown(cancel_futures=True)

    def _shown(self, results: Iterator[Any], count: int) -> Iterator[Any]:
        from roccvx.uncertainty.progress import bar

        with bar(count, forced=bool(self.progress), delay=_PATIENCE) as advance:
            for result in results:
                advance(self.batch)
                yield result


def batch_size(*samples: Sample) -> int:
    """A size of batch that suits every one of some samples."""
    cells = max(max(s.scale.size, 0 if s.units is None else s.units.copies.size) for s in samples)
    return min(max(_BATCH_CELLS // cells, 1), _BATCH)


def generator(rng: Seed) -> np.random.Generator:
    """NumPy's generator for a seed."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise InputError(f"rng={rng!r} is no seed; pass a whole number of at least 0") from None


def _threads(n_jobs: int) -> int:
    return (os.cpu_count() or 1) if n_jobs == -1 else checks.whole("n_jobs", n_jobs, 1)
