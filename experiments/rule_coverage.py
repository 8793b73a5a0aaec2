"""How often the intervals printed beside a chosen rule hold that rule's own true figures.

The rule is chosen and counted on the same cases, as in a report, so optimism counts against it.
"""

import itertools
from collections import defaultdict

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import roccvx
from experiments.scenarios import EVERY, SETS
from experiments.study import seeded, study

METHODS = "auto", "empirical"
SIZES = (60, 60), (300, 300), (900, 100)
CRITERIA = {
    "Youden": roccvx.Youden(),
    "Bayes, slope 4": roccvx.Bayes(0.2),
    "FPR <= 0.05": roccvx.Target(max_fpr=0.05),
    "TPR >= 0.9": roccvx.Target(min_tpr=0.9),
}
FIGURES = "sensitivity", "specificity", "youden", "lr_positive", "lr_negative"


def cell(name: str, sizes: tuple[int, int], samples: int) -> list[dict]:
    """The share of samples in which each figure's 95% interval holds its true value."""
    scenario, rng, counted = EVERY[name], seeded("rule coverage", name, sizes), defaultdict(list)
    for _ in range(samples):
        negatives, positives = scenario.draw(rng, sizes)
        for method in METHODS:
            curve = roccvx.fit_scores(negatives=negatives, positives=positives, method=method)
            for label, criterion in CRITERIA.items():
                counted[method, label].append(curve.evaluate(curve.operating_point(criterion)))
    rows = []
    for (method, label), results in counted.items():
        fpr, tpr = scenario.rates([result.threshold for result in results]).clip(0, 1)
        with np.errstate(divide="ignore", invalid="ignore"):
            truths = tpr, 1 - fpr, tpr - fpr, tpr / fpr, (1 - tpr) / (1 - fpr)
        key = {"scenario": name, "size": "{}/{}".format(*sizes), "method": method}
        for figure, truth in zip(FIGURES, truths, strict=True):
            intervals = zip((getattr(result, figure) for result in results), truth, strict=True)
            held = [found.low <= true <= found.high for found, true in intervals if found]
            coverage = 100 * np.mean(held) if held else np.nan
            rows.append(key | {"criterion": label, "figure": figure, "coverage": coverage})
    return rows


def summary(rows: pd.DataFrame) -> pd.DataFrame:
    """Each criterion's and figure's mean coverage, and that of its worst cell."""
    cells = rows.groupby(["criterion", "figure"], sort=False).coverage
    text = cells.mean().map("{:.1f}".format) + cells.min().map(", {:.0f}".format)
    return text.reset_index().pivot_table("coverage", "criterion", "figure", "first", sort=False)


def main(argv: list[str] | None = None) -> None:
    run = study("rule_coverage", __doc__, 200, argv)
    cells = list(itertools.product(SETS["unseen"], SIZES))
    rows = run.run(cell, cells[:2] if run.quick else cells)
    tables = {
        f"{method}: coverage in percent (mean, worst cell)": summary(part)
        for method, part in rows.groupby("method")
    }
    drawing = Figure(figsize=(8, 3.4), layout="constrained")
    for ax, method in zip(
        drawing.subplots(1, len(METHODS), sharex=True, sharey=True), METHODS, strict=True
    ):
        part = rows[rows.method == method]
        ax.plot(part.coverage, part.figure, "|", alpha=0.4)
        ax.axvline(95, color="black", linewidth=0.8)
        ax.set(title=method, xlabel="coverage of each cell, in percent")
    run.write(tables, drawing)


if __name__ == "__main__":
    main()
