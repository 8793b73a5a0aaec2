"""The AUC under pairs, groups and weights: ``python -m experiments.auc_designs``.

Each design draws two equally good detectors on the same rows, so every rejection is a false one.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.special import ndtr

import roccvx
from experiments.study import seeded, study

Generator = np.random.Generator


@dataclass(frozen=True)
class Design:
    """Labels, a source of scores, the keywords that describe the rows, and the true AUC."""

    labels: np.ndarray
    scores: Callable[[Generator], np.ndarray]
    keywords: Callable[[Generator], dict]
    area: float


def all_against_all(subjects: int, images: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each pair's two images, their subjects, and whether those are one."""
    rows = np.transpose(np.triu_indices(subjects * images, 1))
    pairs = rows // images
    return rows, pairs, pairs[:, 0] == pairs[:, 1]


def menagerie(subjects: int, images: int, shift: float) -> Design:
    """Some subjects match themselves poorly, and others match anyone well."""
    _, pairs, genuine = all_against_all(subjects, images)

    def scores(rng: Generator) -> np.ndarray:
        own, other = rng.normal(size=(2, subjects))
        effect = np.where(genuine, own[pairs[:, 0]], other[pairs].sum(axis=1) / np.sqrt(2))
        return shift * genuine + (effect + rng.normal(size=genuine.size)) / np.sqrt(2)

    return Design(genuine, scores, lambda _: {"groups": pairs}, ndtr(shift / np.sqrt(2)))


def embeddings(subjects: int, images: int, noise: float) -> Design:
    """Distances between images in eight dimensions, of subjects that differ in their noise."""
    rows, pairs, genuine = all_against_all(subjects, images)

    def pictures(rng: Generator, count: int, each: int) -> np.ndarray:
        spread = noise * rng.lognormal(0, 0.3, (count, 1, 1))
        return rng.normal(size=(count, 1, 8)) + spread * rng.normal(size=(count, each, 8))

    def scores(rng: Generator) -> np.ndarray:
        points = pictures(rng, subjects, images).reshape(-1, 8)
        return -np.linalg.norm(points[rows[:, 0]] - points[rows[:, 1]], axis=1)

    first, second = pictures(seeded("truth"), 200_000, 2).swapaxes(0, 1)
    distances = np.linalg.norm([first - second, first - np.roll(second, 1, axis=0)], axis=2)
    area = roccvx.auc(np.repeat([1, 0], len(first)), -distances.ravel())
    return Design(genuine, scores, lambda _: {"groups": pairs}, area)


def clustered(negative: int, positive: int, correlation: float) -> Design:
    """So many groups of each class, with 20 rows each."""
    groups = np.arange(negative + positive).repeat(20)
    labels = groups >= negative

    def scores(rng: Generator) -> np.ndarray:
        shared, own = rng.normal(size=(2, groups.size))
        return 1.2 * labels + correlation**0.5 * shared[groups] + (1 - correlation) ** 0.5 * own

    return Design(labels, scores, lambda _: {"groups": groups}, ndtr(1.2 / np.sqrt(2)))


def weighted(sigma: float) -> Design:
    """100 cases a class, with lognormal weights."""
    labels = np.repeat([False, True], 100)
    return Design(
        labels,
        lambda rng: rng.normal(1.2 * labels),
        lambda rng: {"sample_weight": rng.lognormal(0, sigma, labels.size)},
        ndtr(1.2 / np.sqrt(2)),
    )


SUBJECTS = (10, 4), (20, 2), (20, 5), (60, 3)
DESIGNS = {
    "pairs": [(menagerie, *size, shift) for size in SUBJECTS for shift in (1.2, 3)]
    + [(embeddings, *size, noise) for size in SUBJECTS for noise in (1.2, 0.6)],
    "groups": [(clustered, *n, r) for n in ((3, 3), (30, 3), (10, 10)) for r in (0.1, 0.5)],
    "weights": [(weighted, sigma) for sigma in (1, 2, 3)],
}


def cell(kind: str, recipe: tuple, samples: int) -> list[dict]:
    """How often the interval covers and the test rejects, with the keywords and without."""
    make, *arguments = recipe
    design, rng, found = make(*arguments), seeded(make.__name__, *arguments), []
    for _ in range(samples):
        a, b, keywords = design.scores(rng), design.scores(rng), design.keywords(rng)
        intervals = (roccvx.auc_interval(design.labels, a, **given) for given in (keywords, {}))
        test = roccvx.compare_auc(design.labels, a, b, **keywords)
        covers = [interval.low <= design.area <= interval.high for interval in intervals]
        found.append([*covers, test.pvalue < 0.05, abs(test.statistic) > 1.96])
    names = "coverage", "coverage as plain rows", "size", "size if normal"
    rates = dict(zip(names, 100 * np.mean(found, axis=0), strict=True))
    name = f"{make.__name__}({', '.join(map(str, arguments))})"
    return [{"kind": kind, "design": name, "AUC": design.area, **rates}]


def draw(table: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(7, 6), layout="constrained")
    ax = figure.subplots()
    for column, colour in ("coverage", "#0072B2"), ("coverage as plain rows", "#D55E00"):
        ax.scatter(table[column], table.design, color=colour, label=column)
    ax.axvline(95, color="black", linewidth=0.8)
    ax.set_xlabel("coverage of the 95% interval (%)")
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def main(argv: list[str] | None = None) -> None:
    run = study("auc_designs", __doc__, 1000, argv)
    count = 1 if run.quick else None
    table = run.run(cell, [(kind, r) for kind, recipes in DESIGNS.items() for r in recipes[:count]])
    summary = table.drop(columns=["design", "AUC"]).groupby("kind", sort=False)
    tables = {
        "Coverage, and size of the 5% test (%)": summary.agg(["min", "mean", "max"]),
        "By design": table.set_index(["kind", "design"]),
    }
    run.write(tables, draw(table))


if __name__ == "__main__":
    main()
