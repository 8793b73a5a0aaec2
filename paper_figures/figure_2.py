"""Figure 2: three points share one slope, and the tangent nearest the origin marks the best."""

import numpy as np
from matplotlib.axes import Axes

import roccvx
from paper_figures.sheet import CASES, SEED, letter, main


def draw(ax: Axes) -> list[roccvx.OperatingPoint]:
    """Faint and strong targets, with clutter between them, make the densities cross three times."""
    rng = np.random.default_rng(SEED)
    negatives = rng.normal(rng.choice([0, 4], CASES, p=[0.62, 0.38]), 0.75)
    positives = rng.normal(rng.choice([2, 6], CASES, p=[0.42, 0.58]), 0.75)
    curve = roccvx.fit_scores(negatives=negatives, positives=positives, method="roc_spline")
    points = curve.tangent_points(roccvx.Youden())
    curve.plot("miss", points=points, observed=False, ax=ax)
    ordered = sorted(points, key=lambda point: point.fpr)
    names = [name + " (best)" * (p is points[0]) for name, p in zip("ABC", ordered, strict=True)]
    letter(ax, ordered, names)
    ax.set_title("Figure 2. Three points of equal slope (simulated)", size="medium")
    return points


if __name__ == "__main__":
    main({"figure_2": draw})
