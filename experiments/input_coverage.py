"""How often the 95% intervals hold the population's best point, for other methods and inputs.

The inputs are histograms, ratings, noisy points, settings, groups, weights and pairs of subjects.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from matplotlib.figure import Figure
from scipy.special import ndtr, ndtri

import roccvx
from experiments.coverage import spread
from experiments.questions import QUESTIONS
from experiments.scenarios import EVERY, Scenario
from experiments.study import seeded, study

SETS = {"smooth": ("energy", "two controls"), "rough": ("clerical errors", "saturation")}
RESAMPLES = 199
ASKED = {label: QUESTIONS[label] for label in ("Bayes, slope 1", "maximin", "FPR 5%", "utility")}


def even_thresholds(scenario: Scenario, count: int) -> np.ndarray:
    """Evenly spaced over the central 98% of the pooled scores."""
    grid, fpr, tpr = scenario.curve
    return np.linspace(*grid[(1 - (fpr + tpr) / 2).searchsorted([0.01, 0.99])], count)


def from_normal(scenario: Scenario, positive: np.ndarray, latent: np.ndarray) -> np.ndarray:
    """Scores with the scenario's distributions, and the ranks of standard normal values."""
    grid, *rates = (row[1:-1] for row in scenario.curve)
    negatives, positives = (np.interp(ndtr(latent), 1 - rate, grid) for rate in rates)
    return np.where(positive, positives, negatives)


def scores(scenario, rng, *, method: object):
    negatives, positives = scenario.draw(rng, (300, 300))
    return roccvx.fit_scores(negatives=negatives, positives=positives, method=method)


def histograms(scenario, rng, *, bins: int, count: int):
    """So many cases a class, in even bins and an open one at each end."""
    edges = np.r_[-np.inf, even_thresholds(scenario, bins - 1), np.inf]
    negatives, positives = rng.multinomial(count, -np.diff(scenario.rates(edges)))
    return roccvx.fit_histograms(negatives=negatives, positives=positives, edges=edges)


def ratings(scenario, rng, *, as_scores: bool):
    counts = rng.multinomial(100, -np.diff(true_ratings(scenario)[1:]))
    if as_scores:  # so placed that the gaps' midpoints are the categories' thresholds
        negatives, positives = ((np.arange(6) + 0.5).repeat(row) for row in counts)
        return roccvx.fit_scores(negatives=negatives, positives=positives)
    return roccvx.fit_ratings(negatives=counts[0], positives=counts[1])


def true_ratings(scenario: Scenario) -> np.ndarray:
    """The threshold, FPR and TPR of each rule on six categories."""
    edges = np.r_[-np.inf, even_thresholds(scenario, 9)[1:-3], np.inf]
    return np.vstack([np.r_[-np.inf, 1:6, np.inf], scenario.rates(edges)])


def points(scenario, rng, *, count: int, trials: int, stated: bool, thresholds: bool):
    """Separate experiments at even thresholds. The trials are `stated`, or kept from the fit."""
    cutoffs = even_thresholds(scenario, count)
    fpr, tpr = rng.binomial(trials, scenario.rates(cutoffs)) / trials
    sizes = np.full(count, trials) if stated else None
    return roccvx.fit_points(
        fpr=fpr,
        tpr=tpr,
        thresholds=cutoffs if thresholds else None,
        n_negative=sizes,
        n_positive=sizes,
    )


def groups(scenario, rng, *, count: int):
    """Groups of 1 to 9 cases of either class, whose latent values have a correlation of 0.5."""
    group = np.repeat(np.arange(count), rng.integers(1, 10, count))
    positive = rng.random(group.size) < rng.beta(1, 1, count)[group]
    latent = (rng.normal(size=count)[group] + rng.normal(size=group.size)) / np.sqrt(2)
    return roccvx.fit(positive, from_normal(scenario, positive, latent), groups=group)


def weights(scenario, rng, *, count: int):
    """Cases drawn from a shifted latent normal, with the importance weights that undo the shift."""
    positive = np.repeat([False, True], count)
    shift = np.where(positive, -0.5, 0.5)
    latent, nuisance = rng.normal(shift), rng.normal(0, 0.5, positive.size)
    weight = np.exp(nuisance - shift * latent)
    return roccvx.fit(positive, from_normal(scenario, positive, latent), sample_weight=weight)


def pairs(scenario, rng, *, count: int):
    """All against all, and three genuine scores a subject. Subjects explain 40% of the variance."""
    subjects = np.vstack(
        [np.column_stack(np.triu_indices(count, 1)), np.arange(count).repeat(6).reshape(-1, 2)]
    )
    genuine, effect = subjects[:, 0] == subjects[:, 1], rng.normal(size=(2, count))
    shared = np.where(genuine, effect[1, subjects[:, 0]], effect[0, subjects].sum(1) / np.sqrt(2))
    latent = np.sqrt(0.4) * shared + np.sqrt(0.6) * rng.normal(size=genuine.size)
    return roccvx.fit(genuine, from_normal(scenario, genuine, latent), groups=subjects)


def settings(scenario, rng, *, trials: int):
    """Three versions of a detector at twelve thresholds; two of them miss some positives."""
    fpr, tpr = rng.binomial(trials, true_settings(scenario)) / trials
    return roccvx.fit_points(
        fpr=fpr, tpr=tpr, settings=range(fpr.size), n_negative=trials, n_positive=trials
    )


def true_settings(scenario: Scenario) -> np.ndarray:
    fpr, tpr = scenario.rates(even_thresholds(scenario, 12))
    return np.array([np.tile(fpr, 3), ndtr(ndtri(tpr) - [[0], [0.2], [0.4]]).ravel()])


FIGURE_4 = {"count": 88, "trials": 400}
SPARSE = {"count": 25, "trials": 100}
INPUTS: dict[str, Callable[..., roccvx.Curve]] = {
    **{
        f'"{m}"': partial(scores, method=m)
        for m in ("roc_spline", "density_spline", "ratio_spline")
    },
    "RocSpline(knots=4)": partial(scores, method=roccvx.RocSpline(knots=4)),
    "histograms of 20 bins": partial(histograms, bins=20, count=300),
    "20 bins, 30,000 cases a class": partial(histograms, bins=20, count=30_000),
    "six ratings, 100 cases a class": partial(ratings, as_scores=False),
    "six tied scores": partial(ratings, as_scores=True),
    "25 points, 100 trials": partial(points, **SPARSE, stated=True, thresholds=True),
    "25 points, no counts": partial(points, **SPARSE, stated=False, thresholds=True),
    "88 points, 400 trials, no thresholds": partial(
        points, **FIGURE_4, stated=True, thresholds=False
    ),
    "88 points, no counts or thresholds": partial(
        points, **FIGURE_4, stated=False, thresholds=False
    ),
    "36 settings, 200 trials": partial(settings, trials=200),
    "60 groups": partial(groups, count=60),
    "300 weighted cases a class": partial(weights, count=300),
    "pairs of 60 subjects": partial(pairs, count=60),
}


def cell(kind: str, name: str, samples: int) -> list[dict]:
    """For each sample, criterion and figure, whether the interval holds the truth."""
    scenario, rng, rows = EVERY[name], seeded("input coverage", kind, name), []
    population = scenario.curve
    if INPUTS[kind].func is settings:
        population = np.zeros(36), *true_settings(scenario)
    elif INPUTS[kind].func is ratings:
        population = true_ratings(scenario)
    truths = {label: question.truth(*population) for label, question in ASKED.items()}
    for _ in range(samples):
        try:
            boot = INPUTS[kind](scenario, rng).bootstrap(RESAMPLES, rng=rng, progress=False)
        except roccvx.InputError:  # bare points may look like a table, or like several curves
            rows.append({"input": kind})
            continue
        for label, question in ASKED.items():
            held = question.held(boot.operating_point(question.criterion), truths[label])
            key = {"input": kind, "scenario": name, "criterion": label}
            rows += [key | {"figure": figure, "held": 100.0 * held[figure]} for figure in held]
    return rows


def main(argv: list[str] | None = None) -> None:
    options = study("input_coverage", __doc__, 200, argv)
    sets = {name: group for group, names in SETS.items() for name in names}
    names = list(sets)[: 1 if options.quick else None]
    found = options.run(cell, [(kind, name) for kind in INPUTS for name in names])
    refused = found[found.held.isna()].groupby("input").size()
    cells = found.groupby(["input", "scenario", "criterion", "figure"], sort=False)["held"].mean()
    rows = cells.reset_index(name="coverage").assign(set=lambda rows: rows.scenario.map(sets))
    by_input = spread(rows, "input")
    by_input["refused", ""] = refused
    figure = Figure((7.5, 5), layout="constrained")
    ax = figure.add_subplot(xlabel="Coverage of a 95% interval in each cell (%)")
    for kind, values in cells.groupby("input", sort=False):
        ax.plot(values, [kind] * len(values), "o", color="C0", alpha=0.4)
    ax.axvline(95, color="0.5", linewidth=1)
    ax.invert_yaxis()
    tables = {
        "Coverage (%), over scenarios, criteria and figures": by_input,
        "By criterion": found.pivot_table("held", "input", "criterion", sort=False),
        "By scenario": found.pivot_table("held", "input", "scenario", sort=False),
        "The weakest cells": cells.nsmallest(25).to_frame(),
    }
    options.write(tables, figure)


if __name__ == "__main__":
    main()
