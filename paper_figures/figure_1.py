"""Figure 1: each ratio of equation (6) picks the point whose tangent has that slope."""

from matplotlib.axes import Axes

import roccvx
from paper_figures.sheet import envelope_detector, letter, main


def draw(ax: Axes) -> list[roccvx.OperatingPoint]:
    """A is for a ratio of 3, and B for one of 1/3."""
    curve = envelope_detector()
    points = [curve.operating_point(roccvx.Bayes(prior)) for prior in (0.25, 0.75)]
    curve.plot("miss", points=points, observed=False, ax=ax)
    letter(ax, points, "AB")
    ax.set_title("Figure 1. Two ratios, two tangents (simulated)", size="medium")
    return points


if __name__ == "__main__":
    main({"figure_1": draw})
