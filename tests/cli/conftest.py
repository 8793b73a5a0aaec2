"""The command, run in this process and in an empty folder."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest

from roccvx.cli import main


class Command:
    def __init__(self, capture):
        self.capture = capture

    def __call__(self, line):
        """What a successful run prints; its standard error is kept in `err`."""
        status, out = self._run(line)
        assert status == 0, self.err
        return out

    def json(self, line):
        return json.loads(self(f"{line} --json"), parse_constant=pytest.fail)

    def refusal(self, line):
        """The one line with which a run ends in status 2."""
        status, out = self._run(line)
        assert (status, out) == (2, "")
        assert self.err.startswith("roccvx: error: ") and self.err.count("\n") == 1
        return self.err

    def _run(self, line):
        status = main(shlex.split(line))
        out, self.err = self.capture.readouterr()
        return status, out


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Command(capsys)


@pytest.fixture
def study(cli):
    """The columns of ``study.csv``, which has 60 patients with two rows each."""
    rng = np.random.default_rng(0)
    ill = np.arange(120) // 2 % 3 == 0
    columns = {
        "ill": ill.astype(int),
        "crp": rng.normal(1.5 * ill).round(3),
        "iron": rng.normal(-1.0 * ill).round(3),
        "site": np.repeat(["north", "south"], 60),
        "patient": np.arange(120) // 2,
        "n": rng.integers(1, 4, 120),
        "w": rng.uniform(0.5, 2, 120).round(2),
    }
    rows = [columns, *zip(*columns.values(), strict=True)]
    Path("study.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return columns
