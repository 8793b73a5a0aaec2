"""The size of the test that subgroups differ: ``python -m experiments.subgroups``."""

from contextlib import suppress

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import roccvx
from experiments.scenarios import SCENARIOS
from experiments.study import seeded, study

RESAMPLES = 199
SIZES = (40, 40), (300, 100)
CRITERIA = {"Youden": roccvx.Youden(), "Bayes, prior 0.1": roccvx.Bayes(0.1)}


def cell(name: str, samples: int) -> list[dict]:
    """How often `homogeneity` rejects, for subgroups of either size from one population.

    A bootstrap is dear, so each study picks its subgroups from one pool of samples.
    """
    rng, pool = seeded(name), []
    for index in range(samples):
        sizes = SIZES[index % 2]
        labels, scores = np.repeat([0, 1], sizes), np.concatenate(SCENARIOS[name].draw(rng, sizes))
        boot = roccvx.fit(labels, scores).bootstrap(RESAMPLES, rng=rng)
        found = {key: boot.operating_point(c).threshold for key, c in CRITERIA.items()}
        pool.append({"AUC": roccvx.auc_interval(labels, scores), **found})
    rows = []
    for figure in pool[0]:
        for count in 2, 6:
            rejected = np.zeros(10 * samples, bool)
            for index in range(rejected.size):
                picked = rng.permutation(samples)[:count]
                with suppress(roccvx.InputError):  # fewer than two finite thresholds
                    test = roccvx.homogeneity(pool[each][figure] for each in picked)
                    rejected[index] = test.pvalue < 0.05
            row = {"figure": figure, "scenario": name, "subgroups": count}
            rows.append(row | {"size": 100 * rejected.mean()})
    return rows


def draw(table: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(7, 3), layout="constrained")
    ax = figure.subplots()
    ax.scatter(table["size"], table.figure, color="#0072B2", alpha=0.6)
    ax.axvline(5, color="black", linewidth=0.8)
    ax.set_xlabel("false rejections of the 5% test (%)")
    return figure


def main(argv: list[str] | None = None) -> None:
    run = study("subgroups", __doc__, 200, argv)
    count = 1 if run.quick else None
    scenarios = [(name,) for name in ("normal", "strong", "lognormal", "hard negatives")]
    table = run.run(cell, scenarios[:count])
    sizes = table.pivot_table("size", ["figure", "subgroups"], "scenario", sort=False)
    run.write({"False rejections of the 5% test (%)": sizes}, draw(table))


if __name__ == "__main__":
    main()
