"""The size and power of the bootstrap tests: ``python -m experiments.comparisons``."""

from contextlib import suppress

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import roccvx
from experiments.scenarios import SCENARIOS
from experiments.study import seeded, study

RESAMPLES = 200
STATISTICS = {
    "Youden": roccvx.Youden(),
    "FPR 10%": roccvx.Target(max_fpr=0.1),
    "partial AUC": (0, 0.2),
}
SUBGROUP_SIZES = (40, 40), (300, 100)
SUBGROUP_CRITERIA = {"Youden": roccvx.Youden(), "Bayes, prior 0.1": roccvx.Bayes(0.1)}


def detectors(name: str, size: int, samples: int) -> list[dict]:
    """How often `compare_curves` rejects, for an equal second detector and for a worse one."""
    rng, labels = seeded(name, size), np.repeat([0, 1], size)
    row = {"test": "compare_curves", "statistic": name, "design": f"{size}/{size}"}
    for column, shift in ("size", 1.5), ("power", 1.5 - 3.5 / np.sqrt(size)):
        pvalues = []
        for _ in range(samples):
            shared, *own = rng.normal(size=(3, labels.size)) / np.sqrt(2)
            a, b = shared + own + np.outer([1.5, shift], labels)
            test = roccvx.compare_curves(
                labels, a, b, STATISTICS[name], n_resamples=RESAMPLES, rng=rng
            )
            pvalues.append(test.pvalue)
        row[column] = 100 * np.mean(np.less(pvalues, 0.05))
    return [row]


def subgroups(name: str, samples: int) -> list[dict]:
    """How often `homogeneity` rejects, for subgroups of either size from one population.

    A bootstrap is dear, so each study picks its subgroups from one pool of samples.
    """
    rng, pool = seeded(name), []
    for index in range(samples):
        sizes = SUBGROUP_SIZES[index % 2]
        labels, scores = np.repeat([0, 1], sizes), np.concatenate(SCENARIOS[name].draw(rng, sizes))
        boot = roccvx.fit(labels, scores).bootstrap(RESAMPLES, rng=rng)
        found = {key: boot.operating_point(c).threshold for key, c in SUBGROUP_CRITERIA.items()}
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
            design = f"{count} subgroups, {name}"
            row = {"test": "homogeneity", "statistic": figure, "design": design}
            rows.append(row | {"size": 100 * rejected.mean()})
    return rows


def draw(table: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(7, 3), layout="constrained")
    ax = figure.subplots()
    ax.scatter(table["size"], table.test + ": " + table.statistic, color="#0072B2", alpha=0.6)
    ax.axvline(5, color="black", linewidth=0.8)
    ax.set_xlabel("false rejections of the 5% test (%)")
    return figure


def main(argv: list[str] | None = None) -> None:
    run = study("comparisons", __doc__, 300, argv)
    count = 1 if run.quick else None
    pairs = [(name, size) for name in STATISTICS for size in (40, 200)]
    scenarios = [(name,) for name in ("normal", "strong", "lognormal", "hard negatives")]
    table = pd.concat([run.run(detectors, pairs[:count]), run.run(subgroups, scenarios[:count])])
    run.write({"Rejections (%)": table.set_index(["test", "statistic", "design"])}, draw(table))


if __name__ == "__main__":
    main()
