"""What each ingredient and tuning constant of the estimators buys.

Each variant removes an ingredient, or moves a constant, and is run on the same samples as the
estimator itself. A ratio over 1 says that the estimator is the better. A worst cell's regret, and
the greatest rise in any one cell's, are in units of the empirical optimum's.
"""

import itertools
import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import roccvx
from experiments.baselines import SLOPES, empirical
from experiments.input_coverage import true_ratings
from experiments.regret import FLOOR
from experiments.scenarios import AWKWARD, EXTREME, ROUGH, SCENARIOS, Scenario
from experiments.study import geometric_mean, replaced, seeded, study
from experiments.variants import ESTIMATORS, RATINGS
from roccvx.operating.search import search

TUNED_ON = {"smooth": SCENARIOS | AWKWARD, "rough": ROUGH | EXTREME}
SIZES = (50, 50), (250, 250), (900, 100), (10_000, 10_000)
CRITERIA = [*(roccvx.Bayes(1 / (1 + slope)) for slope in SLOPES), roccvx.EqualError()]

SHARES = {"auto": 1, "roc_spline": 0.2, "density_spline": 0.1}
"""Each method's share of the samples. The splines take far longer than the default."""

MEANS = [*TUNED_ON, "equal error", "rates"]


def best(curve: roccvx.Curve, criterion: roccvx.Criterion) -> float:
    """An operating point's threshold alone. Its other figures would take as long as the fit."""
    scale = curve._cells.scale
    return scale.threshold_of(search(curve._path, scale, criterion, None).item())


def losses(scenario: Scenario, method: str, changes: dict[str, Any], drawn: list) -> np.ndarray:
    """The mean regret at each slope, the worse rate's excess at equal error, and the rates' error.

    That last is the greatest error of a fitted rate at the percentiles of the pooled scores.
    """
    with replaced(changes):
        curves = [roccvx.fit_scores(negatives=a, positives=b, method=method) for a, b in drawn]
    found = np.array([[best(curve, criterion) for criterion in CRITERIA] for curve in curves])
    grid, *true = scenario.curve
    fpr, tpr = scenario.rates(found[:, -1])
    excess = np.maximum(fpr, 1 - tpr).mean() - np.maximum(true[0], 1 - true[1]).min()
    at = (1 - np.mean(true, 0)).searchsorted(np.arange(0.01, 1, 0.01))
    errors = [abs(np.array(curve.rates_at(grid[at])) - np.take(true, at, 1)) for curve in curves]
    others = excess, np.max(errors, (1, 2)).mean()
    return np.maximum([*regret(scenario, found[:, :-1]), *others], FLOOR)


def regret(scenario: Scenario, thresholds: np.ndarray) -> np.ndarray:
    """The mean at each slope, for thresholds of shape (samples, slopes)."""
    least = -np.array([scenario.best(slope)[3] for slope in SLOPES])
    return np.maximum((scenario.cost(thresholds, SLOPES) - least).mean(0), FLOOR)


def cell(variants: dict, group: str, name: str, sizes: tuple[int, int], samples: int) -> list[dict]:
    """Each variant's losses over the estimator's own, and its regret over the empirical one."""
    scenario, rng = TUNED_ON[group][name], seeded("ablation", name, sizes)
    drawn = [scenario.draw(rng, sizes) for _ in range(5 * samples)]  # the baseline is cheap
    baseline, rows = regret(scenario, np.array([empirical(*classes) for classes in drawn])), []
    for method, changed in variants.items():
        shared = drawn[: math.ceil(SHARES[method] * samples)]
        own = losses(scenario, method, {}, shared)
        for variant, changes in ({"as it is": {}} | changed).items():
            found = losses(scenario, method, changes, shared) if changes else own
            *regrets, equal_error, rates = found / own
            rows.append(
                {"method": method, "variant": variant, group: geometric_mean(regrets)}
                | {"equal error": equal_error, "rates": rates}
                | {f"worst cell, {group}": (found[:-2] / baseline).max()}
                | {"greatest rise": ((found - own)[:-2] / baseline).max()}
            )
    return rows


def ratings_cell(name: str, cases: int, samples: int) -> list[dict]:
    """On six ratings, each variant's regret, and errors of rates and area, over the default's."""
    scenario, rng = TUNED_ON["smooth"][name], seeded("ablation", name, cases)
    true, area = true_ratings(scenario)[1:], -np.trapezoid(scenario.curve[2], scenario.curve[1])
    tables = rng.multinomial(cases, -np.diff(true), (5 * samples, 2))
    costs = np.outer(SLOPES, true[0]) + 1 - true[1]  # shape (slopes, rules)

    def errors(changes: dict[str, Any]) -> np.ndarray:
        with replaced(changes):
            curves = [roccvx.fit_ratings(negatives=a, positives=b) for a, b in tables]
        fitted = np.array([curve.rates_at(np.arange(true.shape[1])) for curve in curves])
        chosen = (np.outer(SLOPES, 1)[:, None] * fitted[:, 0] - fitted[:, 1]).argmin(2)
        regrets = np.take_along_axis(costs, chosen, 1).mean(1) - costs.min(1)
        found = regrets / np.add(SLOPES, 1), fitted - true, [c.auc() - area for c in curves]
        return np.maximum([np.abs(each).mean() for each in found], FLOOR)

    own = errors({})
    return [
        dict(zip(("regret", "rates", "area"), errors(changes) / own, strict=True), variant=variant)
        for variant, changes in RATINGS.items()
    ]


def table(rows: pd.DataFrame) -> pd.DataFrame:
    """The mean ratios, the standard error of the first, and the worst cells."""
    by_variant = rows.groupby("variant", sort=False)
    means = by_variant[MEANS].agg(geometric_mean)
    means.insert(1, "its standard error", by_variant.smooth.agg(lambda x: np.log(x).sem()).round(3))
    worst = {"worst cell, rates": by_variant.rates.max()}
    columns = ["greatest rise", *(f"worst cell, {group}" for group in TUNED_ON)]
    return means.join(by_variant[columns].max()).assign(**worst)


def figure(tables: dict[str, pd.DataFrame]) -> Figure:
    means = pd.concat(tables)[MEANS]
    drawing = Figure(figsize=(8, 1.5 + 0.2 * len(means)), layout="constrained")
    ax, labels = drawing.subplots(), [": ".join(key) for key in means.index]
    for column, marker in zip(means, "osx+", strict=True):
        ax.plot(means[column], labels, marker, markersize=4, label=column)
    ax.axvline(1, color="black", linewidth=0.8)
    ax.set(xscale="log", xlabel="mean loss over the estimator's own", ylim=(len(means), -1))
    ax.tick_params(labelsize=7)
    ax.legend()
    return drawing


def main(argv: list[str] | None = None, variants: dict = ESTIMATORS) -> None:
    run = study("ablation", __doc__, 20, argv)
    named = [(group, name) for group, scenarios in TUNED_ON.items() for name in scenarios]
    cells = [(variants, *key, sizes) for key, sizes in itertools.product(named, SIZES)]
    rows = run.run(cell, [cells[0], cells[-4]] if run.quick else cells)
    tables = {method: table(part) for method, part in rows.groupby("method", sort=False)}
    cells = list(itertools.product(TUNED_ON["smooth"], (50, 250)))
    ratings = run.run(ratings_cell, cells[:1] if run.quick else cells).groupby("variant")
    run.write(tables | {"auto, on ratings": ratings.agg([geometric_mean, "max"])}, figure(tables))


if __name__ == "__main__":
    main()
