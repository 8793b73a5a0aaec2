"""Grey zones, decision curves and plans, against the truth of known populations.

A grey zone is asked for by the cost of a review, and by limits on both error rates. The loss of the
first is its regret. That of the second is how far its true error rates lie from the limits.
"""

import itertools
from functools import cache

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import roccvx
from experiments.scenarios import SCENARIOS, UNSEEN, Scenario
from experiments.study import geometric_mean, seeded, study

POPULATIONS = SCENARIOS | UNSEEN
SIZES = (100, 100), (600, 200)
RESAMPLES = 199

PRIOR, FALSE_ALARM, MISS, REVIEW = 0.3, 8, 16, 1.5
LIMIT = 0.05
RISKS = np.array([0.1, 0.2, 0.3, 0.5])

QUESTIONS = {
    "review cost": {
        "bayes": roccvx.Bayes(PRIOR, roccvx.Gains.from_costs(fp=FALSE_ALARM, fn=MISS)),
        "review_cost": REVIEW,
    },
    "two limits": {
        "rule_out": roccvx.Target(min_tpr=1 - LIMIT),
        "rule_in": roccvx.Target(max_fpr=LIMIT),
        "prior": PRIOR,
    },
}

CHOW_SLOPES = (1 - PRIOR) / PRIOR * np.array([REVIEW / (MISS - REVIEW), FALSE_ALARM / REVIEW - 1])

PLANNED = ("normal", "unequal", "lognormal", "energy", "two stages", "probabilities")
PILOT, PLANNED_SIZES = (150, 150), (100, 1000)
PLANNED_CRITERIA = {"Youden": roccvx.Youden(), "FPR 10%": roccvx.Target(max_fpr=0.1)}
WIDTHS = "threshold", "fpr", "tpr"


@cache
def best_zone(scenario: Scenario, question: str) -> np.ndarray:
    """The population's rule-out and rule-in thresholds."""
    if question == "review cost":
        return np.array([scenario.best(slope)[0] for slope in CHOW_SLOPES])
    grid, fpr, tpr = scenario.curve
    return grid[[abs(tpr - (1 - LIMIT)).argmin(), abs(fpr - LIMIT).argmin()]]


def undecided(scenario: Scenario, thresholds: np.ndarray) -> float:
    return max(-np.diff([1 - PRIOR, PRIOR] @ scenario.rates(thresholds)).item(), 0)


def cost(scenario: Scenario, thresholds: np.ndarray) -> float:
    """The expected cost of a case, reviews included."""
    (_, fpr), (tpr, _) = scenario.rates(thresholds)
    errors = (1 - PRIOR) * FALSE_ALARM * fpr + PRIOR * MISS * (1 - tpr)
    return errors + REVIEW * undecided(scenario, thresholds)


def loss(scenario: Scenario, question: str, zone: roccvx.GreyZone) -> float:
    """The regret or, as limits have no costs, the mean distance of the true rates from them."""
    if question == "review cost":
        thresholds = np.array([end.threshold for end in zone.ends])
        return cost(scenario, thresholds) - cost(scenario, best_zone(scenario, question))
    (_, fpr), (tpr, _) = scenario.rates([zone.rule_out.threshold, zone.rule_in.threshold])
    return (abs(fpr - LIMIT) + abs(1 - tpr - LIMIT)) / 2


def holds(interval: roccvx.Interval, truth: float) -> float:
    return 100.0 * (interval.low - 1e-12 <= truth <= interval.high + 1e-12)


def zone_cell(name: str, sizes: tuple[int, int], samples: int) -> list[dict]:
    scenario, rng, rows = POPULATIONS[name], seeded("decisions", name, sizes), []
    key = {"scenario": name, "size": "{}/{}".format(*sizes)}
    _, fpr, tpr = scenario.curve
    benefits = (PRIOR * tpr - (1 - PRIOR) * fpr * (RISKS / (1 - RISKS))[:, None]).max(1)
    for _ in range(samples):
        classes = dict(zip(("negatives", "positives"), scenario.draw(rng, sizes), strict=True))
        boot = roccvx.fit_scores(**classes).bootstrap(RESAMPLES, rng, progress=False)
        empirical = roccvx.fit_scores(**classes, method="empirical")
        for question, arguments in QUESTIONS.items():
            found, best = boot.grey_zone(**arguments), best_zone(scenario, question)
            figures = {
                "loss": loss(scenario, question, found.zone),
                "empirical": loss(scenario, question, empirical.grey_zone(**arguments)),
                "rule-out threshold": holds(found.rule_out.threshold, best[0]),
                "rule-in threshold": holds(found.rule_in.threshold, best[1]),
                "share undecided": holds(found.undecided, undecided(scenario, best)),
            }
            rows.append(key | {"question": question} | figures)
        band = boot.net_benefit(RISKS, PRIOR)
        held = (band.low - 1e-12 <= benefits) & (benefits <= band.high + 1e-12)
        rows.append(key | {"question": "decision curve", "net benefit": 100 * held.mean()})
    return rows


def plan_cell(name: str, samples: int) -> list[dict]:
    """Plans from a few pilots, over the median widths of real studies of the planned sizes."""
    scenario, rng, rows = POPULATIONS[name], seeded("plans", name), []

    def fit(sizes: tuple[int, int]) -> roccvx.Curve:
        negatives, positives = scenario.draw(rng, sizes)
        return roccvx.fit_scores(negatives=negatives, positives=positives)

    real, n_studies = {}, min(samples + 1, 10)  # the default, but for a quick run
    for size in PLANNED_SIZES:
        boots = (
            fit((size, size)).bootstrap(RESAMPLES, rng, progress=False) for _ in range(samples)
        )
        points = [[boot.operating_point(c) for c in PLANNED_CRITERIA.values()] for boot in boots]
        for title, found in zip(PLANNED_CRITERIA, zip(*points, strict=True), strict=True):
            for figure in WIDTHS:
                intervals = [getattr(point, figure) for point in found]
                real[title, size, figure] = np.median([i.high - i.low for i in intervals])
    for _ in range(max(samples // 16, 1)):
        pilot = fit(PILOT)
        for title, criterion in PLANNED_CRITERIA.items():
            plan = pilot.plan(criterion, PLANNED_SIZES, PLANNED_SIZES, rng, n_studies=n_studies)
            for (index, size), figure in itertools.product(enumerate(PLANNED_SIZES), WIDTHS):
                if (title, figure) != ("FPR 10%", "fpr"):  # a target fixes its own rate
                    ratio = getattr(plan, f"{figure}_width")[index] / real[title, size, figure]
                    key = {"scenario": name, "criterion": title, "size": size, "figure": figure}
                    rows.append(key | {"ratio": ratio})
    return rows


def figure(cells: pd.DataFrame, coverage: pd.DataFrame, plans: pd.DataFrame) -> Figure:
    drawing = Figure(figsize=(11, 3.2), layout="constrained")
    panels = [
        (cells.ratio, cells.question, 1, "loss over the empirical zone's"),
        (coverage.value, coverage.question + ": " + coverage.variable, 95, "coverage, %"),
        (plans.ratio, plans.criterion + ": " + plans.figure, 1, "planned width over real"),
    ]
    for ax, (values, labels, goal, title) in zip(drawing.subplots(1, 3), panels, strict=True):
        ax.plot(values, labels, ".", color="#0072B2", alpha=0.4)
        ax.axvline(goal, color="black", linewidth=0.8)
        ax.set(xlabel=title)
        ax.margins(y=0.2)
    return drawing


def main(argv: list[str] | None = None) -> None:
    run = study("decisions", __doc__, 50, argv)
    keys, most = ["question", "scenario", "size"], 1 if run.quick else None
    zones = run.run(zone_cell, list(itertools.product(POPULATIONS, SIZES))[:most])
    plans = run.run(plan_cell, [(name,) for name in PLANNED[:most]])
    cells = zones.groupby(keys, sort=False).mean().reset_index()
    covered = cells.drop(columns=["loss", "empirical"]).melt(keys).dropna()
    cells = cells.assign(ratio=cells.loss / cells.empirical).dropna(subset="ratio")
    by_figure = plans.groupby(["criterion", "figure", "size"], sort=False).ratio
    tables = {
        "Loss over the empirical zone's": cells.groupby(["question", "size"], sort=False).ratio.agg(
            mean=geometric_mean, worst="max"
        ),
        "Coverage of 95% intervals": covered.groupby(["question", "variable"]).value.agg(
            mean="mean", worst="min"
        ),
        "Planned width over that of real studies": by_figure.agg(
            mean=geometric_mean,
            **{f"{q}th percentile": lambda ratio, q=q: ratio.quantile(q / 100) for q in (10, 90)},
        ),
    }
    run.write(tables, figure(cells, covered, plans))


if __name__ == "__main__":
    from experiments import decisions  # workers cannot unpickle a cached function of __main__

    decisions.main()
