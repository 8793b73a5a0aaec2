"""Figure 3: the maximin point is where a line through the origin crosses the curve."""

from matplotlib.axes import Axes

import roccvx
from paper_figures.sheet import envelope_detector, letter, main


def draw(ax: Axes) -> list[roccvx.OperatingPoint]:
    """A miss costs twice a false alarm, so the line is P_M = P_F / 2."""
    curve = envelope_detector()
    points = [curve.operating_point(roccvx.Maximin(roccvx.Gains.from_costs(fp=1, fn=2)))]
    curve.plot("miss", points=points, observed=False, ax=ax)
    letter(ax, points, "A")
    ax.set_title("Figure 3. The maximin point (simulated)", size="medium")
    return points


if __name__ == "__main__":
    main({"figure_3": draw})
