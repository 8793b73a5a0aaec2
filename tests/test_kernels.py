"""Python and Numba agree to the last bit, Numba loads only when it pays, and no cache is fatal."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import roccvx
from roccvx import kernels

ROOT = Path(__file__).parents[1]


def python(code):
    return subprocess.run(
        [sys.executable, "-W", "error", "-c", code],
        capture_output=True,
        check=True,
        cwd=ROOT,
        text=True,
    ).stdout.strip()


def both_ways(job, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(kernels, "PATIENCE_SECONDS", np.inf)
        patch.setattr(kernels, "_compiled", {})
        interpreted = job()
        assert not kernels._compiled
    monkeypatch.setattr(kernels, "PATIENCE_SECONDS", 0)
    return interpreted, job()


def sample(rows, label="int64", score="float64"):
    rng = np.random.default_rng(rows)
    labels = rng.integers(2, size=rows)
    return labels.astype(label), (20 * rng.normal(labels)).round(1).astype(score)


@pytest.mark.parametrize("rows", [40, 700])
@pytest.mark.parametrize("dtypes", [("bool", "float64"), ("uint8", "float32"), ("int8", "int32")])
def test_areas_are_the_same_in_python_and_compiled(monkeypatch, rows, dtypes):
    labels, scores = sample(rows, *dtypes)
    order, weights = scores.argsort(), np.linspace(0.1, 3, rows)

    def areas():
        return [
            roccvx.auc(labels, scores),
            roccvx.auc(labels[order], scores[order]),
            roccvx.auc(labels, scores, sample_weight=weights),
            roccvx.auc_interval(labels, scores).to_dict(),
            roccvx.Sketch().update(labels, scores).auc().to_dict(),
        ]

    interpreted, compiled = both_ways(areas, monkeypatch)
    assert repr(interpreted) == repr(compiled)


@pytest.mark.parametrize("method", ["empirical", "hull"])
def test_curves_are_the_same_in_python_and_compiled(monkeypatch, method):
    def answers():
        curve = roccvx.fit(*sample(240), method=method)
        replicates = curve.bootstrap(20, rng=0)
        return [
            curve.auc(),
            curve.tpr_at([0, 0.1, 1]).tolist(),
            replicates.operating_point(roccvx.Youden()).to_dict(),
        ]

    interpreted, compiled = both_ways(answers, monkeypatch)
    assert repr(interpreted) == repr(compiled)


def test_one_small_area_spares_numba_and_a_loop_of_them_loads_it():
    code = """
import sys, numpy as np, roccvx
labels, scores = np.arange(100) % 2, np.sin(np.arange(100))
roccvx.auc(labels, scores)
print("numba" in sys.modules)
for _ in range(2000):
    roccvx.auc(labels, scores)
print(*sorted(f.__name__ for f, d in roccvx.kernels._compiled.items() if d.signatures))
"""
    assert python(code).splitlines() == ["False", "plain_positives points_by_pairs"]


def test_a_small_analysis_with_its_intervals_spares_numba():
    code = "import sys, roccvx.cli; roccvx.cli.main(['demo']); print('numba' in sys.modules)"
    assert python(code).endswith("False")


def test_a_damaged_or_unwritable_cache_is_passed_over(tmp_path, monkeypatch):
    monkeypatch.setattr(kernels, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    source = tmp_path / "doubling.py"
    source.write_text("def double(x):\n    return 2 * x\n")

    def fresh_result():
        namespace = {"__name__": __name__}
        exec(compile(source.read_text(), source, "exec"), namespace)
        return kernels.kernel(namespace["double"])(21)

    assert fresh_result() == 42
    for suffix in "nbc", "nbi":
        (file,) = tmp_path.rglob(f"*.{suffix}")
        file.write_bytes(b"")
        assert [fresh_result(), fresh_result()] == [42, 42]
        assert file.stat().st_size > 0
        file.unlink()
        file.mkdir()  # which not even root can read or replace as a file
        assert fresh_result() == 42
        file.rmdir()
        assert fresh_result() == 42
