"""How often the AUC's interval holds the truth: ``python -m experiments.auc_coverage``."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import optimize, stats

import roccvx
from experiments.study import study

AREAS = (0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
SIZES = ((10, 10), (25, 25), (60, 60), (300, 300), (100, 10), (15, 150), (900, 100))
METHODS = ("auto", "delong")

GRID = (np.arange(200_000) + 0.5) / 200_000
"""Each class is the uniform law on this many quantiles, so its true AUC is known exactly."""

Quantiles = Callable[[np.ndarray], np.ndarray]


def mixture(share: float, first: Quantiles, second: Quantiles) -> Quantiles:
    return lambda p: np.concatenate([first(p[p < share] / share), second(_rest(p, share))])


def _rest(p: np.ndarray, share: float) -> np.ndarray:
    return (p[p >= share] - share) / (1 - share)


@dataclass(frozen=True)
class Family:
    """Two laws, the positives' shifted to reach a given AUC, and the scale they are read on."""

    negatives: Quantiles
    positives: Quantiles
    reading: Quantiles = np.asarray

    def population(self, area: float) -> tuple[np.ndarray, np.ndarray]:
        negatives, positives = np.sort(self.reading(self.negatives(GRID))), self.positives(GRID)

        def excess(shift: float) -> float:
            return true_area(negatives, self.reading(positives + shift)) - area

        return negatives, self.reading(positives + optimize.brentq(excess, -20, 200, xtol=1e-4))


@dataclass(frozen=True)
class Missed:
    """Some positives score just like negatives, and the rest beyond any: near the worst case."""

    def population(self, area: float) -> tuple[np.ndarray, np.ndarray]:
        return GRID, GRID / (2 * (1 - area))


def true_area(ascending: np.ndarray, positives: np.ndarray) -> float:
    ranks = ascending.searchsorted(positives, "left") + ascending.searchsorted(positives, "right")
    return ranks.mean() / (2 * ascending.size)


def normal(mean: float = 0, deviation: float = 1) -> Quantiles:
    return stats.norm(mean, deviation).ppf


FAMILIES = {
    "tuning": {
        "normal": Family(normal(), normal()),
        "unequal": Family(normal(), normal(0, 2)),
        "gamma": Family(stats.loggamma(2).ppf, stats.loggamma(2).ppf),
        "bimodal": Family(normal(), mixture(0.4, normal(-2.7), normal(0, 0.7))),
        "hard negatives": Family(mixture(0.8, normal(), normal(2.5, 0.5)), normal()),
        "heavy tails": Family(stats.t(3).ppf, stats.t(3).ppf),
        "ratings": Family(normal(), normal(0, 1.3), np.floor),
        "missed positives": Missed(),
    },
    "unseen": {
        "Laplace": Family(stats.laplace.ppf, stats.laplace(0, 1.5).ppf),
        "uniform": Family(stats.uniform.ppf, stats.uniform(0, 0.7).ppf),
        "narrow positives": Family(normal(), normal(0, 0.3)),
        "exponential": Family(stats.expon.ppf, stats.expon.ppf),
        "Cauchy": Family(stats.cauchy.ppf, stats.cauchy.ppf),
        "opposed skews": Family(stats.gumbel_r.ppf, stats.gumbel_l.ppf),
        "detection limit": Family(normal(), normal(0, 1.5), lambda x: np.maximum(x, 0)),
        "yes or no": Family(normal(-2.5), stats.logistic(-2.5).ppf, np.sign),
    },
}


def cells(part: str, name: str, area: float, sizes: tuple, samples: int) -> list[dict]:
    """Coverage and mean width at each size, for one family at one true AUC."""
    negatives, positives = FAMILIES[part][name].population(area)
    truth = true_area(negatives, positives)
    rng, rows = np.random.default_rng([round(100 * area), *name.encode()]), []
    for n_negative, n_positive in sizes:
        labels, ends = np.repeat([False, True], [n_negative, n_positive]), []
        for _ in range(samples):
            scores = np.append(rng.choice(negatives, n_negative), rng.choice(positives, n_positive))
            intervals = (roccvx.auc_interval(labels, scores, method=method) for method in METHODS)
            ends.append([(interval.low, interval.high) for interval in intervals])
        cell = {"set": part, "family": name, "AUC": area, "size": f"{n_negative}/{n_positive}"}
        for method, (low, high) in zip(METHODS, np.transpose(ends, (1, 2, 0)), strict=True):
            coverage = 100 * np.mean((low <= truth) & (truth <= high))
            rows.append(
                cell | {"method": method, "coverage": coverage, "width": np.mean(high - low)}
            )
    return rows


def summary(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Coverage overall, then by size, true AUC and family."""
    tables = {}
    for key in "set", "size", "AUC", "family":
        ours, wald = (table[table.method == m].groupby(key, sort=False) for m in METHODS)
        columns = {
            "default: mean": ours.coverage.mean(),
            "default: worst": ours.coverage.min(),
            "Wald: mean": wald.coverage.mean(),
            "Wald: worst": wald.coverage.min(),
            "width over Wald's": ours.width.sum() / wald.width.sum(),
        }
        tables[f"Coverage (%) by {key}"] = pd.DataFrame(columns)
    default = table[table.method == "auto"].set_index(["set", "family", "AUC", "size"])
    return tables | {"The default's weakest cells": default[["coverage"]].nsmallest(5, "coverage")}


def draw(table: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(8, 3.4), layout="constrained")
    axes = figure.subplots(1, 2, sharey=True)
    for ax, method in zip(axes, METHODS, strict=True):
        for (part, rows), offset, colour in zip(
            table[table.method == method].groupby("set"),
            (-0.12, 0.12),
            ("#0072B2", "#D55E00"),
            strict=False,
        ):
            places = np.searchsorted(AREAS, rows.AUC) + offset
            ax.scatter(places, rows.coverage, s=8, color=colour, alpha=0.5, label=part)
        ax.axhline(95, color="black", linewidth=0.8)
        ax.set_xticks(range(len(AREAS)), map(str, AREAS))
        ax.set(title=f'method="{method}"', xlabel="true AUC")
    axes[0].set_ylabel("coverage of the 95% interval (%)")
    axes[0].legend(loc="lower left")
    return figure


def main(argv: list[str] | None = None) -> None:
    run = study("auc_coverage", __doc__, 2000, argv)
    areas, sizes = ((0.9,), SIZES[:1]) if run.quick else (AREAS, SIZES)
    named = [(part, name) for part, families in FAMILIES.items() for name in families]
    table = run.run(cells, [(*key, area, sizes) for key, area in itertools.product(named, areas)])
    run.write(summary(table), draw(table))


if __name__ == "__main__":
    main()
