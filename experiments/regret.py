"""How much each method's threshold loses, relative to the empirical optimum's."""

import itertools
import math
from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from experiments.baselines import ESTIMATORS, SLOPES
from experiments.scenarios import EVERY, ROUGH_SETS, SETS
from experiments.study import geometric_mean, seeded, study

SIZES = (50, 50), (250, 250), (900, 100), (2000, 2000)
FLOOR = 1e-5

RIVALS = [method for method in ESTIMATORS if method not in ("auto", "density_spline")]
"""The density spline would double their time. The study on real data has it."""

RIVALS_SETS, RIVALS_SHARE = ("unseen", "rough unseen"), 0.1
"""Together they take far longer than the default, so they get these sets and fewer samples."""


def ratios(regrets: dict[str, list[np.ndarray]], **cell: object) -> list[dict]:
    """A row for each method and slope, from the regrets of each sample."""
    means = {name: np.maximum(np.mean(values, 0), FLOOR) for name, values in regrets.items()}
    return [
        {**cell, "slope": slope, "method": name, "ratio": ratio}
        for name, mean in means.items()
        for slope, ratio in zip(SLOPES, mean / means["empirical"], strict=True)
    ]


def cell(group: str, name: str, sizes: tuple[int, int], samples: int) -> list[dict]:
    scenario, rng = EVERY[name], seeded("regret", name, sizes)
    least = -np.array([scenario.best(slope)[3] for slope in SLOPES])
    drawn = [scenario.draw(rng, sizes) for _ in range(samples)]

    def rows(methods: Iterable[str], count: int) -> list[dict]:
        found = {m: [ESTIMATORS[m](*classes) for classes in drawn[:count]] for m in methods}
        regrets = {method: scenario.cost(found[method], SLOPES) - least for method in found}
        return ratios(regrets, set=group, scenario=name, size="{}/{}".format(*sizes))

    found = rows(["empirical", "auto"], samples)
    if group in RIVALS_SETS:
        found += rows(RIVALS, math.ceil(RIVALS_SHARE * samples))
    return [row for row in found if row["method"] != "empirical"]


def summary(rows: pd.DataFrame, by: str, index: str = "method") -> pd.DataFrame:
    """The geometric mean of the ratios, with a column for each value of `by`."""
    return rows.pivot_table("ratio", index, by, geometric_mean, sort=False)


def figure(rows: pd.DataFrame) -> Figure:
    """Every cell's ratio, a row for each method."""
    drawing = Figure(figsize=(8, 4.5), layout="constrained")
    ax, rng = drawing.subplots(), np.random.default_rng(0)
    methods = rows[rows.method != "empirical"].groupby("method", sort=False).ratio
    for height, (_, values) in enumerate(methods):
        ax.plot(
            values, height + rng.uniform(-0.25, 0.25, values.size), ".", color="#0072B2", alpha=0.3
        )
        ax.plot(geometric_mean(values), height, "D", color="#D55E00")
    ax.axvline(1, color="black", linewidth=0.8)
    ax.set_yticks(range(methods.ngroups), [name for name, _ in methods])
    ax.set(
        xscale="log", xlabel="regret over the empirical optimum's: cells, and their geometric mean"
    )
    ax.invert_yaxis()
    return drawing


def main(argv: list[str] | None = None) -> None:
    run = study("regret", __doc__, 200, argv)
    named = [
        (group, name) for group, scenarios in (SETS | ROUGH_SETS).items() for name in scenarios
    ]
    cells = [(*key, sizes) for key, sizes in itertools.product(named, SIZES)]
    rows = run.run(cell, cells[::41] if run.quick else cells)
    overall = rows.pivot_table("ratio", "method", "set", [geometric_mean, "max"], sort=False)
    default = rows[rows.method == "auto"].set_index(["scenario", "size", "slope"])
    tables = {
        "All cells": overall.rename(columns={"geometric_mean": "mean,", "max": "worst,"}),
        "The default, by size": summary(default.reset_index(), "size", "set"),
        "The default, by slope": summary(default.reset_index(), "slope", "set"),
        "By scenario": summary(rows, "method", "scenario"),
        "The default's worst cells": default[["set", "ratio"]].nlargest(12, "ratio"),
    }
    run.write(tables, figure(rows[rows.set.isin(RIVALS_SETS)]))


if __name__ == "__main__":
    main()
