"""Smoothed densities over their histograms."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import StepPatch
from numpy.typing import ArrayLike

from roccvx.arrays import Floats
from roccvx.plotting import scales, style
from roccvx.plotting.scene import Scene
from roccvx.plotting.style import Pen
from roccvx.plotting.thresholds import draw_rules, marked_thresholds

_SLICES = 600
"""A density is drawn as its mean over so many slices, which needs no derivative of the axis."""

_BINS, _MOST_OWN_BINS = 30, 80


class Distribution(Protocol):
    """One class's smoothed scores."""

    @property
    def histogram(self) -> tuple[Floats, Floats]: ...
    def cdf(self, x: ArrayLike) -> Any: ...
    def quantile(self, q: ArrayLike) -> Any: ...


def draw_densities(
    densities: Sequence[tuple[object, Distribution]],
    ax: Axes | None = None,
    scene: Scene | None = None,
) -> Axes:
    """Draw each labelled density, so that areas are probabilities on any scale of the x axis.

    A curve's `scene` adds its thresholds. Scores are counted in even bins, not the fit's cells.
    """
    ax = style.canvas(ax, style.WIDE)
    spots, observed = (scene.spots, scene.observed) if scene else ([], True)
    own_bins = scene is None or scene.reader.data.kind == "histograms"
    quantiles = scales.drawable(np.concatenate([d.quantile(scales.BULK) for _, d in densities]))
    scales.suit_scores(ax, "x", quantiles)
    ends = np.concatenate([quantiles, marked_thresholds(spots)])
    if own_bins and ax.get_xscale() == "linear":
        ends = np.append(ends, scales.drawable(densities[0][1].histogram[1]))
    warp = ax.xaxis.get_transform()
    low, high = warp.transform(np.array([ends.min(), ends.max()] if ends.size else [0.0, 1.0]))

    decade = getattr(warp, "linthresh", 1)  # A symmetric log axis has this length for a decade.

    def even(count: int) -> Floats:
        return np.unique(warp.inverted().transform(np.linspace(low, high, count + 1)))

    def heights(edges: Floats, below: Floats) -> Floats:
        return np.asarray(np.diff(below) / np.diff(warp.transform(edges)) * decade)

    for label, density in densities:
        pen, slices = Pen.number(style.curves_on(ax), label), even(_SLICES)
        pen.draw(ax, (slices[1:] + slices[:-1]) / 2, heights(slices, density.cdf(slices)))
        values, edges = density.histogram
        if observed and values.size:
            below = np.append(0, np.cumsum(values * np.diff(edges)))
            keep = own_bins and values.size <= _MOST_OWN_BINS and ax.get_xscale() == "linear"
            bins = scales.drawable(edges) if keep else even(_BINS)
            if bins.size > 1:
                bars = heights(bins, np.interp(bins, edges, below))
                ax.stairs(bars, bins, fill=True, color=pen.colour, alpha=0.22, lw=0)
    _fit_height(ax)
    ax.set(xlabel="Score", ylabel="Density" + " per decade" * (ax.get_xscale() != "linear"))
    if scene:
        for spot in draw_rules(ax, spots, Pen("0.3", (), None)):
            style.mark(ax, float(spot.point.threshold), 0, scene.caption(spot))
    style.legend(ax, "best")
    return ax


def _fit_height(ax: Axes) -> None:
    """Tied scores make a spike that would flatten all else, so the bars limit the height."""
    steps = [patch for patch in ax.patches if isinstance(patch, StepPatch)]
    bars = max((patch.get_data()[0].max() for patch in steps), default=np.inf)
    top = min(ax.dataLim.y1, 1.5 * bars)
    ax.set_ylim(0, 1.15 * top if top > 0 else 1)
