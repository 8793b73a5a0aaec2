"""What the figures share: the simulated detector, the letters, and the saving."""

import argparse
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import stats

import roccvx

SEED = 1995
CASES = 2000

# The output of an envelope detector, which is not Gaussian, on noise alone and with a target.
NOISE, SIGNAL = stats.rayleigh(), stats.rice(2.3)


def envelope_detector() -> roccvx.Curve:
    """The ROC spline of so many cases of each class."""
    rng = np.random.default_rng(SEED)
    return roccvx.fit_scores(
        negatives=NOISE.rvs(CASES, random_state=rng),
        positives=SIGNAL.rvs(CASES, random_state=rng),
        method="roc_spline",
    )


def letter(ax: Axes, points: Iterable[roccvx.OperatingPoint], names: Iterable[str]) -> None:
    """Name the points as the paper does."""
    for point, name in zip(points, names, strict=True):
        ax.annotate(
            name, (point.fpr, point.fnr), (2, 10), textcoords="offset points", weight="bold"
        )


def main(drawings: Mapping[str, Callable[[Axes], object]]) -> None:
    """Save each drawing as a PNG in the folder that the command line names."""
    parser = argparse.ArgumentParser(description="Redraw the paper's figures on simulated data.")
    here = Path(__file__).parent
    parser.add_argument("folder", nargs="?", type=Path, default=here, help="default: paper_figures")
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for name, draw in drawings.items():
        figure = Figure((4.8, 5), layout="constrained")
        draw(figure.add_subplot())
        figure.savefig(folder / f"{name}.png", dpi=110, pil_kwargs={"optimize": True})
        print(folder / f"{name}.png")
