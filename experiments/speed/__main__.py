"""Time roccvx against its peers: ``python -m experiments.speed [--quick] [JOB ...]``."""

import argparse
import os
import platform
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from experiments.speed.jobs import JOBS
from experiments.speed.peers import PYTHON_PACKAGES, R_PACKAGES, version

RESULT = Path(__file__).parents[1] / "results" / "speed.md"
MOST_ROWS, MOST_ROWS_IF_QUICK = 10**8, 10**4


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m experiments.speed", description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"any of {', '.join(JOBS)}")
    parser.add_argument("--quick", action="store_true", help="small inputs only, as a smoke test")
    parser.add_argument("--output", type=Path, help=f"default for a full run: {RESULT.name}")
    options = parser.parse_args(arguments)
    if unknown := [name for name in options.jobs if name not in JOBS]:
        parser.error(f"{unknown[0]!r} is not one of {', '.join(JOBS)}")

    lines = []
    for line in report(options.jobs or JOBS, MOST_ROWS_IF_QUICK if options.quick else MOST_ROWS):
        print(line, flush=True)
        lines.append(line + "\n")
    if output := options.output or (None if options.quick or options.jobs else RESULT):
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_text("".join(lines), encoding="utf-8")


def report(names: Iterable[str], most: int) -> Iterator[str]:
    """The lines of a Markdown table, each as soon as it is measured."""
    peers = PYTHON_PACKAGES + R_PACKAGES
    packages = ("roccvx", "numpy", "numba", "cvxpy", *peers)
    yield f"{processor()}, {os.cpu_count()} cores; Python {platform.python_version()}."
    yield ", ".join(f"{name} {version(name)}" for name in packages if version(name)) + "."
    if missing := [name for name in peers if not version(name)]:
        yield f"Not installed, and so skipped: {', '.join(missing)}."
    yield "The ratio is the peer's cost over roccvx's, and should reach the target."
    yield ""
    yield "| job | roccvx | peer | peer's cost | ratio | target | met |"
    yield "|---|--:|---|--:|--:|--:|---|"
    for name in names:
        for row in JOBS[name](most):
            yield f"| {' | '.join(row.cells())} |"


def processor() -> str:
    details = Path("/proc/cpuinfo")
    model = details.exists() and re.search(r"model name\s*: (.*)", details.read_text())
    return model[1] if model else platform.processor() or platform.machine()


if __name__ == "__main__":
    main()
