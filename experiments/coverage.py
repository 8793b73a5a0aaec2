"""How often the default 95% intervals hold the population's best point, and the band its curve."""

import itertools

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import roccvx
from experiments.scenarios import EVERY, SETS
from experiments.study import seeded, study

SIZES = (60, 60), (300, 300), (900, 100), (10_000, 10_000)
SLOPES = 1, 4
FIGURES = "threshold", "fpr", "tpr", "gain"

RESAMPLES = 240
"""Far fewer than the default, which makes the ends a little noisier and the study affordable."""


def percentile_ends(classes: list[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    """By slope, the percentile ends of the empirical optimum's threshold and TPR."""
    scores = np.unique(np.concatenate(classes))
    thresholds = np.r_[-np.inf, (scores[:-1] + scores[1:]) / 2, np.inf]
    below = []
    for values in classes:
        picks = rng.integers(values.size, size=(RESAMPLES, values.size), dtype=np.int32)
        picks += values.size * np.arange(RESAMPLES, dtype=np.int32)[:, None]
        counts = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape)
        sums = np.pad(counts.cumsum(1, np.int32), [(0, 0), (1, 0)])
        below.append(sums[:, np.sort(values).searchsorted(thresholds)] / np.float32(values.size))
    ends = []
    for slope in SLOPES:
        best = -1 - (below[1] - slope * below[0])[:, ::-1].argmin(1)
        drawn = thresholds[best], 1 - below[1][np.arange(RESAMPLES), best]
        ends.append(np.quantile(drawn, [0.025, 0.975], axis=1, method="inverted_cdf").T)
    return np.array(ends)


def cell(group: str, name: str, sizes: tuple[int, int], samples: int) -> list[dict]:
    scenario, rng = EVERY[name], seeded("coverage", name, sizes)
    truths = np.array([scenario.best(slope) for slope in SLOPES])
    _, fpr, tpr = scenario.curve
    ends, baselines, banded = [], [], []
    for sample in range(samples):
        classes = scenario.draw(rng, sizes)
        curve = roccvx.fit_scores(negatives=classes[0], positives=classes[1])
        boot = curve.bootstrap(RESAMPLES, rng, progress=False)
        points = [boot.operating_point(roccvx.Bayes(1 / (1 + slope))) for slope in SLOPES]
        ends.append([[(getattr(p, f).low, getattr(p, f).high) for f in FIGURES] for p in points])
        band = boot.band()
        true = np.interp(band.fpr[1:-1], fpr[::-1], tpr[::-1])
        banded.append(((band.low[1:-1] <= true + 1e-9) & (true <= band.high[1:-1] + 1e-9)).all())
        # The baseline's cost grows with the cases, so large cells run it on fewer samples.
        if sample * sum(sizes) < 1000 * samples:
            baselines.append(percentile_ends(classes, rng))

    ours, theirs = np.array(ends), np.array(baselines)
    held = 100 * ((ours[..., 0] <= truths) & (truths <= ours[..., 1])).mean(0)
    baseline = (theirs[:, :, 0, 0] <= truths[:, 0]) & (truths[:, 0] <= theirs[:, :, 0, 1])
    widths = np.diff(ours[:, :, 2]).mean((0, 2)) / np.diff(theirs[:, :, 1]).mean((0, 2))
    return [
        {"set": group, "scenario": name, "size": "{}/{}".format(*sizes), "slope": slope}
        | dict(zip(FIGURES, held[index], strict=True))
        | {"band": 100 * np.mean(banded), "baseline threshold": 100 * baseline[:, index].mean()}
        | {"TPR width ratio": widths[index]}
        for index, slope in enumerate(SLOPES)
    ]


def figure(rows: pd.DataFrame) -> Figure:
    drawing = Figure(figsize=(8, 3.8), layout="constrained")
    ax, rng = drawing.subplots(), np.random.default_rng(0)
    columns = [*FIGURES, "band", "baseline threshold"]
    for (group, part), side, colour in zip(
        rows.groupby("set"), (-1, 1), ("#0072B2", "#D55E00"), strict=False
    ):
        places = np.arange(len(columns)) + side * rng.uniform(0.03, 0.3, (len(part), 1))
        ax.scatter(places, part[columns], s=8, color=colour, alpha=0.6, label=group)
    ax.axhline(95, color="black", linewidth=0.8)
    ax.set_xticks(range(len(columns)), columns)
    ax.set_ylabel("coverage of each cell (%)")
    ax.legend(loc="lower left")
    return drawing


def main(argv: list[str] | None = None) -> None:
    run = study("coverage", __doc__, 500, argv)
    named = [(group, name) for group, scenarios in SETS.items() for name in scenarios]
    cells = [(*key, sizes) for key, sizes in itertools.product(named, SIZES)]
    rows = run.run(cell, cells[::41] if run.quick else cells)
    table = rows.set_index(["set", "scenario", "size", "slope"])
    overall = table.groupby("set").agg(["mean", "min"]).stack(level=1).rename_axis(["set", "cells"])
    tables = {
        "All cells": overall,
        "By size": table.groupby("size", sort=False).mean(),
        "By scenario": table.groupby("scenario", sort=False).mean(),
        "The weakest cells": table.iloc[table[[*FIGURES, "band"]].min(axis=1).argsort()[:12]],
    }
    run.write(tables, figure(rows))


if __name__ == "__main__":
    main()
