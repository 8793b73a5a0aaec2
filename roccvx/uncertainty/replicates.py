"""Drawing and refitting bootstrap replicates, a batch at a time."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from roccvx.arrays import Bools, Floats
from roccvx.data import checks
from roccvx.data.sample import Counts, Sample
from roccvx.errors import InputError
from roccvx.paths.path import Path
from roccvx.paths.polyline import Polyline
from roccvx.selection.fitter import Fitter
from roccvx.uncertainty.resampling import resampler

Seed: TypeAlias = int | np.random.Generator | np.random.SeedSequence | None

LEAST_RESAMPLES, MOST_RESAMPLES = 2, 1_000_000

_BATCH, _BATCH_CELLS = 250, 2**18
"""A batch has at most so many replicates, and so many cells in all. That bounds working memory."""

_KEPT_BYTES = 2**28
"""Replicates that would take more than this are drawn again from their seeds when needed."""

_PATIENCE = 1.0
"""Seconds before a progress bar appears."""


@dataclass(frozen=True, eq=False)
class Batch:
    """Some replicates, as fitted and as counted, and their shares of positives as a column."""

    index: int
    path: Path
    observed: Polyline
    prevalence: Floats


class Replicates:
    """Each batch has its own seed, so the numbers depend on neither threads nor memory."""

    def __init__(
        self,
        fitter: Fitter,
        cells: Sample,
        chords: Bools,
        count: int,
        rng: Seed,
        n_jobs: int | None,
        *,
        batch: int | None = None,
    ) -> None:
        self.fitter, self.cells, self.chords = fitter, cells, chords
        self.resampler = resampler(cells, fitter.path)
        self.sizes = self.resampler.sizes
        self.count = checks.whole("n_resamples", count, LEAST_RESAMPLES, MOST_RESAMPLES)
        self.threads = 1 if n_jobs is None else _threads(n_jobs)
        self.entropy = generator(rng).integers(2**63, size=2).tolist()
        self.batch = batch or batch_size(cells)
        self.progress: bool | None = None
        self.kept: list[Batch] = []

    def run(self, progress: bool | None) -> "Replicates":
        """Fit every replicate now, if they are few enough to keep."""
        self.progress = progress
        if self.fitter.path.nbytes * self.count <= _KEPT_BYTES:
            self.kept = list(self._each(self._fit))
        return self

    def map(self, figure: Callable[[Batch], Any]) -> Floats:
        """A figure of every batch, joined along the first axis."""
        if self.kept:
            return np.concatenate([figure(batch) for batch in self.kept])
        return np.concatenate(list(self._each(lambda index: figure(self._fit(index)))))

    def sample(self, index: int, *, left_out: bool = False) -> Counts:
        """The cases that a batch drew, or those that it left out."""
        size = min(self.batch, self.count - index * self.batch)
        draw = self.resampler.left_out if left_out else self.resampler.resample
        return draw(self._rng(index, 0), size)

    def _rng(self, index: int, stream: int) -> np.random.Generator:
        return np.random.default_rng([*self.entropy, index, stream])

    def _fit(self, index: int) -> Batch:
        drawn, rng = self.sample(index), self._rng(index, 1)
        prevalence = self.resampler.prevalence(rng, drawn.batch)
        path = self.fitter.refit(drawn, rng).with_chords(self.chords)
        return Batch(index, path, Polyline(drawn.above), prevalence)

    def _each(self, job: Callable[[int], Any]) -> Iterator[Any]:
        indices = range(-(-self.count // self.batch))
        pool = ThreadPoolExecutor(self.threads)
        try:
            results = map(job, indices) if self.threads == 1 else pool.map(job, indices)
            yield from results if self.progress is False else self._shown(results)
        finally:  # also on Ctrl-C, which then waits for no more than the batches under way
            pool.shutdown(cancel_futures=True)

    def _shown(self, results: Iterator[Any]) -> Iterator[Any]:
        from roccvx.uncertainty.progress import bar

        with bar(self.count, forced=bool(self.progress), delay=_PATIENCE) as advance:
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
