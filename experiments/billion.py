"""A billion generated scores through the sketch: ``python -m experiments.billion``."""

import argparse
import pickle
import resource
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import dask
import dask.array as da
from scipy.special import ndtr

import roccvx
from roccvx.distributed import sketch

RESULT = Path(__file__).parent / "results" / "billion.md"
PREVALENCE, SHIFT = 0.1, 1.2
CHUNK_ROWS = 4_000_000


def peak_gigabytes() -> float:
    """The most resident memory that this process has held, libraries included."""
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def measure(rows: int, threads: int) -> Iterator[tuple[str, str]]:
    rng, chunks = da.random.default_rng(0), min(CHUNK_ROWS, rows // 4)
    labels = rng.random(rows, chunks=chunks) < PREVALENCE
    scores = rng.standard_normal(rows, chunks=chunks) + SHIFT * labels

    start = time.perf_counter()
    with dask.config.set(scheduler="threads", num_workers=threads):
        summary = sketch(labels, scores)
    yield "scores", f"{summary.n_negative:,} negatives, {summary.n_positive:,} positives"
    yield f"generating and sketching, {threads} threads", f"{time.perf_counter() - start:.1f} s"
    yield "the sketch, pickled", f"{len(pickle.dumps(summary)) / 1e6:.1f} MB"

    area = summary.auc()
    yield "AUC (the population's)", f"{area.estimate:.6f} ({ndtr(SHIFT / 2**0.5):.6f})"
    yield "gap between its guaranteed bounds", f"{area.high - area.low:.1e}"

    start = time.perf_counter()
    youden = summary.fit().bootstrap(200, rng=0).operating_point(roccvx.Youden()).threshold
    found = f"{youden.estimate:.4f}, 95% CI {youden.low:.4f} to {youden.high:.4f}"
    yield "Youden's threshold (the population's)", f"{found} ({SHIFT / 2})"
    yield "fit and 200 resamples, imports included", f"{time.perf_counter() - start:.1f} s"
    yield "peak resident memory", f"{peak_gigabytes():.2f} GB"


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m experiments.billion", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="1e5 scores, and no file written")
    parser.add_argument("--threads", type=int, default=2, help="chunks in progress (default: 2)")
    options = parser.parse_args(arguments)
    figures = measure(10**5 if options.quick else 10**9, options.threads)
    text = "| figure | value |\n|---|---|\n" + "".join(f"| {a} | {b} |\n" for a, b in figures)
    print(text)
    if not options.quick:
        RESULT.parent.mkdir(exist_ok=True)
        RESULT.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
