"""Histogram splines against the true density, the raw histogram and a kernel estimate.

The error is the integrated absolute one. Each class of each scenario is binned evenly between its
true 0.5% and 99.5% quantiles, and the truth is its density within that range.
"""

import itertools

import numpy as np
from matplotlib.figure import Figure
from scipy import stats

import roccvx
from experiments.baselines import silverman
from experiments.scenarios import EVERY, SETS
from experiments.study import geometric_mean, seeded, study

SIZES = (100, 15), (1000, 30), (10_000, 60)
"""Cases, and bins."""

SHOWN = "bimodal", "lognormal", "beta"

TRUE_SHAPES = {
    "decreasing": [("pareto", 0), ("pareto", 1), ("beta", 0), ("late onset", 0)],
    "unimodal": [("heavy tails", 0), ("lognormal", 0), ("log-logistic", 1), ("variance ratio", 1)],
    "log_concave": [("normal", 0), ("gamma", 0), ("laplace", 1), ("speeds", 1)],
}
"""Scenarios, and the class in each that has the shape."""

_PARTS = 16
"""Densities are compared at this many places in each bin."""


def estimates(
    name: str, row: int, size: int, bins: int, rng: np.random.Generator, shape: str | None = None
) -> dict:
    """The places `x`, and the truth and each estimate there."""
    scenario = EVERY[name]
    grid, *rates = scenario.curve
    low, high = np.interp([0.005, 0.995], 1 - rates[row][1:-1], grid[1:-1])
    fine = np.linspace(low + 1e-12 * (high - low), high, bins * _PARTS + 1)
    x, edges, shares = (
        (fine[:-1] + fine[1:]) / 2,
        fine[::_PARTS],
        -np.diff(scenario.rates(fine)[row]),
    )
    counts = rng.multinomial(size, shares.reshape(bins, _PARTS).sum(1) / shares.sum())
    centres, width = (edges[:-1] + edges[1:]) / 2, edges[1] - edges[0]
    # A bandwidth under half a bin would show the bins' centres as spikes.
    bandwidth = max(silverman(centres.repeat(counts)), width / 2)
    kernel = stats.norm.pdf(x[:, None], centres, bandwidth) @ counts
    shaped = (
        {shape: roccvx.fit_density(counts, edges, method=roccvx.DensitySpline(shape=shape)).pdf(x)}
        if shape
        else {}
    )
    return shaped | {
        "x": x,
        "truth": shares / shares.sum() / (width / _PARTS),
        "histogram": counts.repeat(_PARTS) / size / width,
        "kernel": kernel / kernel.sum() / (width / _PARTS),
        "spline": roccvx.fit_density(counts, edges).pdf(x),
    }


def cell(group: str, name: str, row: int, sizes: tuple[int, int], samples: int) -> list[dict]:
    rng, errors = seeded("histograms", name, row, sizes), []
    for _ in range(samples):
        found = estimates(name, row, *sizes, rng)
        errors.append(
            [abs(found[m] - found["truth"]).sum() for m in ("spline", "kernel", "histogram")]
        )
    spline, kernel, histogram = np.mean(errors, 0)
    key = {"set": group, "scenario": name, "cases": sizes[0]}
    return [key | {"over kernel": spline / kernel, "over histogram": spline / histogram}]


def shape_cell(shape: str, name: str, row: int, sizes: tuple[int, int], samples: int) -> list[dict]:
    rng = seeded("shapes", name, row, sizes)
    found = [estimates(name, row, *sizes, rng, shape) for _ in range(samples)]
    shaped, free = (sum(abs(f[m] - f["truth"]).sum() for f in found) for m in (shape, "spline"))
    return [{"shape": shape, "cases": sizes[0], "ratio": shaped / free}]


def figure() -> Figure:
    drawing = Figure(figsize=(10, 3.2), layout="constrained")
    for ax, name in zip(drawing.subplots(1, len(SHOWN)), SHOWN, strict=True):
        found = estimates(name, 1, *SIZES[1], seeded("histograms", name))
        ax.fill_between(found["x"], found["histogram"], color="0.85", label="histogram")
        for method, colour in ("truth", "black"), ("kernel", "#D55E00"), ("spline", "#0072B2"):
            ax.plot(found["x"], found[method], color=colour, label=method)
        ax.set(title=f"{name}, positives", xlabel="score")
    drawing.axes[0].set_ylabel("density")
    drawing.axes[1].legend(fontsize=8)
    return drawing


def main(argv: list[str] | None = None) -> None:
    run = study("histograms", __doc__, 10, argv)
    named = [(group, name) for group, scenarios in SETS.items() for name in scenarios]
    cells = [(*key, *rest) for key, *rest in itertools.product(named, (0, 1), SIZES)]
    rows = run.run(cell, cells[:1] if run.quick else cells)
    columns = ["over kernel", "over histogram"]
    tables = {
        f"The spline's error, by {key}": rows.groupby(key, sort=False)[columns].agg(geometric_mean)
        for key in ("set", "cases", "scenario")
    }
    known = [
        (shape, *key, sizes)
        for shape in TRUE_SHAPES
        for key in TRUE_SHAPES[shape]
        for sizes in SIZES
    ]
    shapes = run.run(shape_cell, known[:1] if run.quick else known)
    tables["The error with a true shape over that without, by cases"] = shapes.pivot_table(
        "ratio", "shape", "cases", geometric_mean, sort=False
    )
    run.write(tables, figure())


if __name__ == "__main__":
    main()
