"""How replicates are run: seeds, threads, memory, progress and interruption."""

import io
import sys
import tracemalloc

import numpy as np
import pytest

import roccvx
from roccvx import SolverError, Youden
from roccvx.data.cumulative import per_cell
from roccvx.methods.empirical import Empirical
from roccvx.uncertainty import replicates
from roccvx.uncertainty.resampling import draw_above
from tests.samples import close, gaussian

CURVE = roccvx.fit(*gaussian(30), method="empirical")


def summary(boot):
    return boot.operating_point(Youden()).to_dict(), boot.out_of_sample(Youden()), boot.auc()


@pytest.mark.parametrize("method", ["auto", "roc_spline", "empirical"])
def test_a_seed_gives_the_same_numbers_for_any_threads_and_memory(monkeypatch, method):
    monkeypatch.setattr(replicates, "_BATCH", 8)
    curve = roccvx.fit(*gaussian(30), method=method)
    serial = summary(curve.bootstrap(30, rng=7))
    assert summary(curve.bootstrap(30, rng=np.random.default_rng(7), n_jobs=3)) == serial
    assert summary(curve.bootstrap(30, rng=8)) != serial
    monkeypatch.setattr(replicates, "_KEPT_BYTES", 0)
    assert summary(curve.bootstrap(30, rng=7, n_jobs=-1)) == serial


def test_a_new_criterion_needs_no_new_resampling(monkeypatch):
    boot = CURVE.bootstrap(300)
    monkeypatch.setattr(Empirical, "trace", lambda *args: pytest.fail("fitted again"))
    assert boot.operating_point(roccvx.EqualError(), 0.5).replicates.shape == (2, 300)


@pytest.mark.parametrize("copies", [[3, 0, 1, 6], [3000, 0, 1000, 6000], [3.0, 0.0, 1.0, 6.0]])
def test_a_resample_is_multinomial(copies):
    copies, above = np.array(copies), np.empty((20_000, 5), np.int64)
    draw_above(copies, np.random.default_rng(0), above)
    drawn, shares = per_cell(above), copies / copies.sum()
    assert (drawn.sum(1) == copies.sum()).all()
    assert drawn.mean(0) == pytest.approx(copies, rel=0.02)
    assert np.cov(drawn.T) / copies.sum() == close(np.diag(shares) - np.outer(shares, shares), 0.01)


def test_a_large_empirical_bootstrap_works_in_bounded_memory(monkeypatch):
    monkeypatch.setattr(replicates, "_KEPT_BYTES", 2**24)
    curve = roccvx.fit(*gaussian(25_000), method="empirical")
    CURVE.bootstrap(2).operating_point(Youden())  # the kernels load outside the measurement
    tracemalloc.start()
    try:
        curve.bootstrap(300, rng=0).operating_point(Youden())
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 300 * 50_000 * 8 / 5


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "progress", "shown"),
    [
        (Terminal, None, True),
        (Terminal, False, False),
        (io.StringIO, None, False),
        (io.StringIO, True, True),
    ],
)
def test_a_long_run_shows_progress_in_a_terminal_or_on_request(
    monkeypatch, stream, progress, shown
):
    monkeypatch.setattr(replicates, "_PATIENCE", 0)
    monkeypatch.setattr(sys, "stderr", stream())
    CURVE.bootstrap(600, progress=progress)
    assert ("/600" in sys.stderr.getvalue()) == shown


def test_a_short_run_shows_none(monkeypatch):
    monkeypatch.setattr(replicates, "_PATIENCE", 1000)
    monkeypatch.setattr(sys, "stderr", Terminal())
    CURVE.bootstrap(600)
    assert sys.stderr.getvalue() == ""


@pytest.mark.parametrize("n_jobs", [None, 2])
@pytest.mark.parametrize("stop", [KeyboardInterrupt, SolverError])
def test_an_interrupt_or_a_failed_replicate_stops_the_run(monkeypatch, n_jobs, stop):
    calls, trace = [], Empirical.trace

    def failing(self, batch):
        calls.append(batch.batch)
        if len(calls) == 2:
            raise stop
        return trace(self, batch)

    monkeypatch.setattr(Empirical, "trace", failing)
    with pytest.raises(stop):
        CURVE.bootstrap(1_000_000 // 2, n_jobs=n_jobs)
    assert sum(calls) < 250_000
