"""Figure 4: a monotone spline through 88 noisy points, with two points and their intervals."""

import numpy as np
from matplotlib.axes import Axes

import roccvx
from paper_figures.sheet import NOISE, SEED, SIGNAL, letter, main

POINTS, TRIALS = 88, 400
RESAMPLES = 1000


def draw(ax: Axes) -> list["roccvx.PointInterval"]:
    """Each point comes from trials of its own, so the points are not monotone."""
    rng = np.random.default_rng(SEED)
    thresholds = np.linspace(0.25, 4.5, POINTS)
    fpr, tpr = (rng.binomial(TRIALS, law.sf(thresholds)) / TRIALS for law in (NOISE, SIGNAL))
    trials = np.full(POINTS, TRIALS)
    curve = roccvx.fit_points(fpr=fpr, tpr=tpr, n_negative=trials, n_positive=trials)
    boot = curve.bootstrap(RESAMPLES, rng=rng, progress=False)
    criteria = roccvx.Bayes(0.25), roccvx.Maximin(roccvx.Gains.from_costs(fp=1, fn=2))
    points = [boot.operating_point(criterion) for criterion in criteria]
    # The fit averages points of equal rank, so the 88 themselves are drawn here.
    ax.plot(fpr, 1 - tpr, ".", color="0.45", markersize=4, label=f"{POINTS} measured points")
    curve.plot("miss", points=points, band=boot.band(), observed=False, label="Spline", ax=ax)
    letter(ax, [found.point for found in points], "AB")
    ax.set_title("Figure 4. A spline through noisy points (simulated)", size="medium")
    return points


if __name__ == "__main__":
    main({"figure_4": draw})
