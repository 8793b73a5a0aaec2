"""What each ingredient and tuning constant of the estimators buys.

Each variant removes an ingredient, or moves a constant, and is run on the same samples as the
estimator itself. A ratio over 1 says that the estimator is the better.
"""

import itertools
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import roccvx
from experiments.baselines import SLOPES, empirical
from experiments.regret import FLOOR, SIZES
from experiments.scenarios import AWKWARD, ROUGH, SCENARIOS
from experiments.study import geometric_mean, replaced, seeded, study
from experiments.variants import ESTIMATORS
from roccvx.operating.search import search

TUNED_ON = {"smooth": SCENARIOS | AWKWARD, "rough": ROUGH}
CRITERIA = [*(roccvx.Bayes(1 / (1 + slope)) for slope in SLOPES), roccvx.EqualError()]


def thresholds(method: str, changes: dict[str, Any], drawn: list) -> np.ndarray:
    """By sample and criterion, with some names in the package replaced."""
    with replaced(changes):
        curves = [roccvx.fit_scores(negatives=a, positives=b, method=method) for a, b in drawn]
    return np.array([[best(curve, criterion) for criterion in CRITERIA] for curve in curves])


def best(curve: roccvx.Curve, criterion: roccvx.Criterion) -> float:
    """An operating point's threshold alone. Its other figures would take as long as the fit."""
    scale = curve._cells.scale
    return scale.threshold_of(search(curve._path, scale, criterion, None).item())


def cell(variants: dict, group: str, name: str, sizes: tuple[int, int], samples: int) -> list[dict]:
    """Each variant's regret at each slope, and the excess of its worse rate at equal error."""
    scenario, rng = TUNED_ON[group][name], seeded("ablation", name, sizes)
    drawn = [scenario.draw(rng, sizes) for _ in range(samples)]
    least = -np.array([scenario.best(slope)[3] for slope in SLOPES])
    least_error = np.maximum(scenario.curve[1], 1 - scenario.curve[2]).min()

    def regret(found: np.ndarray) -> np.ndarray:
        return np.maximum((scenario.cost(found, SLOPES) - least).mean(0), FLOOR)

    baseline, rows = regret(np.array([empirical(*classes) for classes in drawn])), []
    for method, changed in variants.items():
        for variant, changes in ({"as it is": {}} | changed).items():
            found = thresholds(method, changes, drawn)
            fpr, tpr = scenario.rates(found[:, -1])
            excess = max(np.maximum(fpr, 1 - tpr).mean() - least_error, FLOOR)
            key = {"method": method, "variant": variant, "set": group, "equal error": excess}
            rows += [key | {"ratio": ratio} for ratio in regret(found[:, :-1]) / baseline]
    return rows


def table(rows: pd.DataFrame) -> pd.DataFrame:
    """Mean regrets over the estimator's own, and worst cells over the empirical optimum's."""
    means, worst = (
        rows.pivot_table("ratio", "variant", "set", f).loc[rows.variant.unique(), list(TUNED_ON)]
        for f in (geometric_mean, "max")
    )
    means["equal error"] = rows.groupby("variant")["equal error"].agg(geometric_mean)
    return (means / means.loc["as it is"]).join(worst.add_prefix("worst cell, "))


def figure(tables: dict[str, pd.DataFrame]) -> Figure:
    means = pd.concat(tables)[[*TUNED_ON, "equal error"]]
    drawing = Figure(figsize=(8, 1.5 + 0.2 * len(means)), layout="constrained")
    ax, labels = drawing.subplots(), [": ".join(key) for key in means.index]
    for column, marker in zip(means, "osx", strict=True):
        ax.plot(means[column], labels, marker, markersize=4, label=column)
    ax.axvline(1, color="black", linewidth=0.8)
    ax.set(xscale="log", xlabel="mean regret over the estimator's own", ylim=(len(means), -1))
    ax.tick_params(labelsize=7)
    ax.legend()
    return drawing


def main(argv: list[str] | None = None, variants: dict = ESTIMATORS) -> None:
    run = study("ablation", __doc__, 16, argv)
    named = [(group, name) for group, scenarios in TUNED_ON.items() for name in scenarios]
    cells = [(variants, *key, sizes) for key, sizes in itertools.product(named, SIZES)]
    rows = run.run(cell, [cells[0], cells[-4]] if run.quick else cells)
    tables = {method: table(part) for method, part in rows.groupby("method", sort=False)}
    own = rows[rows.variant == "as it is"].pivot_table("ratio", "method", "set", geometric_mean)
    run.write({"Regret over the empirical optimum's": own} | tables, figure(tables))


if __name__ == "__main__":
    main()
