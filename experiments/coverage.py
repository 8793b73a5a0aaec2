"""How often the default 95% intervals hold the population's best point, and the band its curve.

It runs on the confirming scenarios, of which only four rough unseen ones helped to tune them.
"""

import itertools

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import roccvx
from experiments.questions import QUESTIONS
from experiments.scenarios import EVERY, FRESH, ROUGH_FRESH, ROUGH_UNSEEN, UNSEEN
from experiments.study import geometric_mean, seeded, study

CONFIRMING = {
    "unseen": UNSEEN,
    "fresh": FRESH,
    "rough unseen": ROUGH_UNSEEN,
    "rough fresh": ROUGH_FRESH,
}
SIZES = (60, 60), (300, 300), (900, 100), (10_000, 10_000)
SLOPES = 1, 4

RESAMPLES = 199
"""Far fewer than the default, which makes the ends a little noisier and the study affordable."""

BASELINE_SAMPLES = 100
"""The baseline's cost grows with the cases, so it runs on at most so many samples of a cell."""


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
    """The coverage of each question's figures, of the band and of the baseline's threshold."""
    scenario, rows, widths = EVERY[name], [], {"ours": [], "baseline": []}
    truths = {label: question.truth(*scenario.curve) for label, question in QUESTIONS.items()}
    _, fpr, tpr = scenario.curve
    for sample in range(samples):
        rng = seeded("coverage", name, sizes, sample)
        classes = scenario.draw(rng, sizes)
        curve = roccvx.fit_scores(negatives=classes[0], positives=classes[1])
        boot = curve.bootstrap(RESAMPLES, rng, progress=False)
        points = {label: boot.operating_point(q.criterion) for label, q in QUESTIONS.items()}
        for label, question in QUESTIONS.items():
            rows += [(label, *each) for each in question.held(points[label], truths[label]).items()]
        band = boot.band()
        true = np.interp(band.fpr[1:-1], fpr[::-1], tpr[::-1])
        inside = (band.low[1:-1] <= true + 1e-9) & (true <= band.high[1:-1] + 1e-9)
        rows.append(("band", "curve", inside.all()))

        labels = [f"Bayes, slope {slope}" for slope in SLOPES]
        widths["ours"].append([points[label].tpr.high - points[label].tpr.low for label in labels])
        if sample < BASELINE_SAMPLES and sample * sum(sizes) < 1000 * samples:
            ends = percentile_ends(classes, rng)
            widths["baseline"].append(np.diff(ends[:, 1])[:, 0])
            for label, (low, high) in zip(labels, ends[:, 0], strict=True):
                least, most = truths[label]["threshold"]
                rows.append((f"baseline: {label}", "threshold", low <= most and least <= high))

    key = {"set": group, "scenario": name, "size": "{}/{}".format(*sizes)}
    key["TPR width ratio"] = np.mean(widths["ours"]) / np.mean(widths["baseline"])
    found = pd.DataFrame(rows, columns=["question", "figure", "coverage"])
    means = 100 * found.groupby(["question", "figure"], sort=False).mean()
    return [key | row for row in means.reset_index().to_dict("records")]


def spread(rows: pd.DataFrame, index: str | list[str]) -> pd.DataFrame:
    """The mean and the worst cell of each set."""
    table = rows.pivot_table("coverage", index, "set", ["mean", "min"], sort=False)
    return table.rename(columns={"mean": "mean,", "min": "worst,"}, level=0)


def figure(rows: pd.DataFrame) -> Figure:
    drawing = Figure(figsize=(8, 4.5), layout="constrained")
    ax, rng = drawing.subplots(), np.random.default_rng(0)
    heights, labels = pd.factorize(rows.question)
    for number, (group, part) in enumerate(rows.assign(height=heights).groupby("set", sort=False)):
        places = part.height + (number - 1.5 + rng.uniform(-0.3, 0.3, len(part))) / 5
        ax.scatter(part.coverage, places, s=5, alpha=0.5, label=group)
    ax.axvline(95, color="black", linewidth=0.8)
    ax.set_yticks(range(len(labels)), labels)
    ax.set_xlabel("coverage of each cell and figure (%)")
    ax.invert_yaxis()
    ax.legend(loc="upper left")
    return drawing


def main(argv: list[str] | None = None) -> None:
    run = study("coverage", __doc__, 500, argv)
    named = [(group, name) for group, scenarios in CONFIRMING.items() for name in scenarios]
    cells = [(*key, sizes) for key, sizes in itertools.product(named, SIZES)]
    rows = run.run(cell, cells[::40] if run.quick else cells)
    ours = rows[rows.question.isin(QUESTIONS)]
    weakest = ours.set_index(["scenario", "size", "question", "figure"]).nsmallest(12, "coverage")
    tables = {
        "Coverage (%) by question": spread(rows, "question"),
        "By question and figure": spread(ours, ["question", "figure"]),
        "By size": spread(ours, "size"),
        "TPR width ratio at the Bayes points, over the baseline's": rows.pivot_table(
            "TPR width ratio", "size", "set", geometric_mean, margins=True, sort=False
        ),
        "The weakest cells": weakest[["set", "coverage"]],
    }
    run.write(tables, figure(rows))


if __name__ == "__main__":
    main()
