"""The benchmark writes its table and names the peers that it lacks. No time is asserted."""

from experiments.speed import __main__ as benchmark
from experiments.speed import jobs, peers, timing


def test_a_chosen_job_writes_its_rows_and_missing_peers_are_named(tmp_path, monkeypatch):
    for module in benchmark, jobs, peers:
        monkeypatch.setattr(module, "version", {"scikit-learn": "1"}.get)
    monkeypatch.setattr(timing, "MOST_ROUNDS", 1)
    monkeypatch.setattr(timing, "WARM_UP_SECONDS", 0)
    benchmark.main(["--quick", "--output", str(tmp_path / "speed.md"), "auc", "delong"])
    text = (tmp_path / "speed.md").read_text()
    assert "skipped: scors, polars-ds, rapidstats" in text
    assert text.count("| `auc`, 1e4 rows |") == 2
    assert "DeLong" not in text


def test_a_missed_target_stands_out():
    assert timing.Row("job", 2.0, "peer", 5.0, 3).cells()[-3:] == ["2.5", "3", "**no**"]
    assert timing.Row("job", 2.0, "peer", 6.0, 3).cells()[-1] == "yes"
