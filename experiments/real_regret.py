"""Regret on real scores: fit 100 cases a class, and take the whole set as the population.

``--data FOLDER`` names a folder with any of the public sets below, as CSV files. Without it, the
study runs on the bundled Wisconsin data.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import roccvx
from experiments.baselines import ESTIMATORS, SLOPES, empirical
from experiments.regret import figure, ratios, summary
from experiments.study import geometric_mean, seeded, study

SIZE = 100

FILES = {
    "hiv.csv": ("label", ["svm", "nn"]),  # Sing, Beerenwinkel and Lengauer 2004, from R's ROCR
    "sahel_rain.csv": ("rain", ["probability"]),  # Vogel et al. 2018, from R's betaROC
    "pyeer_exp1.csv": ("genuine", ["score"]),  # Manuel Aguado Martínez's examples for pyeer
    "pyeer_exp3.csv": ("genuine", ["score"]),
}
"""Each file's label column, in which 1 is positive, and its score columns."""


def populations(folder: Path | None) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    if folder is None:
        table = pd.DataFrame(roccvx.load_example("wisconsin"))
        labels = table.pop("diagnosis")
        for name, scores in table.iloc[:, :2].items():
            yield str(name), (labels == "malignant").to_numpy(), scores.to_numpy()
        return
    for file, (label, columns) in FILES.items():
        if (folder / file).exists():
            table = pd.read_csv(folder / file)
            for column in columns:
                yield (
                    f"{file[:-4]} {column}",
                    (table[label] == 1).to_numpy(),
                    table[column].to_numpy(float),
                )


def cell(name: str, positive: np.ndarray, scores: np.ndarray, samples: int) -> list[dict]:
    classes, rng = [np.sort(scores[~positive]), np.sort(scores[positive])], seeded("real", name)

    def cost(thresholds: object) -> np.ndarray:
        specificity, fnr = (c.searchsorted(thresholds) / c.size for c in classes)
        return (SLOPES * (1 - specificity) + fnr) / (1 + SLOPES)

    drawn = [[rng.choice(c, SIZE, replace=False) for c in classes] for _ in range(samples)]
    regrets = {
        method: cost([estimator(*pair) for pair in drawn]) - cost(empirical(*classes))
        for method, estimator in ESTIMATORS.items()
    }
    return ratios(regrets, data=name)


def main(argv: list[str] | None = None) -> None:
    run = study("real_regret", __doc__, 200, argv)
    rows = run.run(cell, populations(run.data))
    overall = rows.groupby("method", sort=False).ratio.agg(mean=geometric_mean, worst="max")
    tables = {
        "All cells": overall,
        "By set": summary(rows, "data"),
        "By slope": summary(rows, "slope"),
    }
    run.write(tables, figure(rows))


if __name__ == "__main__":
    main()
