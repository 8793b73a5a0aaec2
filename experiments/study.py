"""What the studies share: their options, their seeds, their workers and their output."""

import argparse
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, parallel_config
from matplotlib.figure import Figure

RESULTS = Path(__file__).parent / "results"


@dataclass(frozen=True)
class Study:
    """One run's options."""

    name: str
    samples: int
    quick: bool
    jobs: int
    scheduler: str | None
    out: Path | None
    data: Path | None

    def run(self, cell: Callable[..., list[dict]], cells: Iterable[tuple]) -> pd.DataFrame:
        """The rows of every cell, each of which is one job."""
        with ExitStack() as stack:
            if self.scheduler is not None:
                self._enter_cluster(stack)
            found = Parallel(self.jobs, verbose=0 if self.quick else 5)(
                delayed(cell)(*key, self.samples) for key in cells
            )
        return pd.DataFrame([row for rows in found for row in rows])

    def write(self, tables: dict[str, pd.DataFrame], figure: Figure) -> None:
        """Print the tables, and save them and the figure if there is a folder for them."""
        parts = [f"`python -m experiments.{self.name} --samples {self.samples}`"]
        parts += [f"## {title}\n\n{markdown(table)}" for title, table in tables.items()]
        print(text := "\n\n".join(parts))
        if self.out is not None:
            self.out.mkdir(parents=True, exist_ok=True)
            (self.out / f"{self.name}.md").write_text(text + "\n")
            figure.savefig(self.out / f"{self.name}.png", dpi=100)

    def _enter_cluster(self, stack: ExitStack) -> None:
        from dask.distributed import Client

        client = stack.enter_context(Client(self.scheduler))
        stack.enter_context(parallel_config("dask", client=client))


def study(name: str, description: str, samples: int, argv: list[str] | None = None) -> Study:
    """Read the command line."""
    parser = argparse.ArgumentParser(f"python -m experiments.{name}", description=description)
    parser.add_argument("--samples", type=int, help=f"samples a cell (default {samples})")
    parser.add_argument(
        "--quick", action="store_true", help="a few cells and samples; saves nothing"
    )
    parser.add_argument("--jobs", type=int, default=-1, help="processes (default: one a core)")
    parser.add_argument("--scheduler", help="the address of a Dask scheduler to run the cells")
    parser.add_argument("--out", type=Path, help="a folder in place of experiments/results")
    parser.add_argument("--data", type=Path, help="a folder of real data, if the study takes any")
    given = parser.parse_args(argv)
    count = given.samples or (2 if given.quick else samples)
    out = given.out or (None if given.quick else RESULTS)
    return Study(name, count, given.quick, given.jobs, given.scheduler, out, given.data)


@contextmanager
def replaced(changes: dict[str, Any]) -> Iterator[None]:
    """The package, with other values for some of its names."""
    with ExitStack() as stack:
        for name, value in changes.items():
            stack.enter_context(patch(f"roccvx.{name}", value))
        yield


def seeded(*key: object) -> np.random.Generator:
    """A generator that depends on a cell's key alone."""
    return np.random.default_rng(zlib.crc32(repr(key).encode()))


def geometric_mean(values: Any) -> float:
    return float(np.exp(np.log(values).mean()))


def markdown(table: pd.DataFrame) -> str:
    """A table with its index as the first columns."""
    flat = table.reset_index()
    rows = [
        [" ".join(map(str, c)).strip() if isinstance(c, tuple) else str(c) for c in flat.columns]
    ]
    rows.append(["--:" if kind.kind in "if" else "---" for kind in flat.dtypes])
    rows += [[_cell(value) for value in row] for row in flat.itertuples(index=False)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _cell(value: object) -> str:
    return ("" if np.isnan(value) else f"{value:.3g}") if isinstance(value, float) else str(value)
