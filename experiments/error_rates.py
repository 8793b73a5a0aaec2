"""Equal error and low FPR targets: the default's error, relative to the empirical curve's."""

import itertools

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import roccvx
from experiments.scenarios import EVERY, SETS
from experiments.study import geometric_mean, seeded, study

METHODS = "empirical", "auto"
SIZES = (50, 50), (250, 250), (2000, 2000), (10_000, 1000), (100_000, 10_000), (1_000_000, 10_000)
TARGETS = 0.1, 1e-2, 1e-3, 1e-4


def cell(group: str, name: str, sizes: tuple[int, int], samples: int) -> list[dict]:
    """For equal error, the worst rate's excess; for a target, the absolute error in log FPR."""
    scenario, rng = EVERY[name], seeded("error rates", name, sizes)
    _, fpr, tpr = scenario.curve
    targets = np.array([target for target in TARGETS if target * sizes[0] >= 1])
    criteria = [roccvx.EqualError(), *(roccvx.Target(max_fpr=target) for target in targets)]
    thresholds = []
    for _ in range(samples):
        negatives, positives = scenario.draw(rng, sizes)
        for method in METHODS:
            curve = roccvx.fit_scores(negatives=negatives, positives=positives, method=method)
            thresholds.append([curve.operating_point(c).threshold for c in criteria])
    reached = scenario.rates(np.reshape(thresholds, (samples, len(METHODS), -1)))
    excess = (
        np.maximum(reached[0, ..., :1], 1 - reached[1, ..., :1]) - np.maximum(fpr, 1 - tpr).min()
    )
    # A rule that calls nothing positive counts as a hundredth of the target.
    missed = abs(np.log(np.maximum(reached[0, ..., 1:] / targets, 0.01)))
    errors = np.concatenate([excess, missed], axis=2).mean(0).clip(1e-6)
    labels = ["equal error", *(f"FPR {target:g}" for target in targets)]
    key = {"set": group, "scenario": name, "size": "{}/{}".format(*sizes)}
    found = zip(labels, errors[1] / errors[0], strict=True)
    return [key | {"criterion": label, "ratio": ratio} for label, ratio in found]


def ratios(rows: pd.DataFrame) -> pd.DataFrame:
    """The default's mean ratio at each size, for each criterion."""
    return rows.pivot_table("ratio", "size", "criterion", geometric_mean, sort=False)


def main(argv: list[str] | None = None) -> None:
    run = study("error_rates", __doc__, 24, argv)
    named = [(group, name) for group, scenarios in SETS.items() for name in scenarios]
    cells = [(*key, sizes) for key, sizes in itertools.product(named, SIZES)]
    rows = run.run(cell, cells[:2] if run.quick else cells)
    means = ratios(rows)
    tables = {"all scenarios": means}
    tables |= {f"{group} scenarios": ratios(part) for group, part in rows.groupby("set")}
    drawing = Figure(figsize=(7, 3.8), layout="constrained")
    ax = means.plot(ax=drawing.subplots(), marker="o", ylim=(0, 1.2), fontsize=8)
    ax.axhline(1, color="black", linewidth=0.8)
    ax.set(xlabel="negatives/positives", ylabel="the default's error over the empirical curve's")
    run.write(tables, drawing)


if __name__ == "__main__":
    main()
