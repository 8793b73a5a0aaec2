"""What each threshold delivers: its gain, or its sensitivity and specificity."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from roccvx.arrays import Floats
from roccvx.data.scales import Edges
from roccvx.data.score_scales import Steps
from roccvx.errors import InputError
from roccvx.operating.reading import Reader
from roccvx.paths.polyline import Polyline
from roccvx.plotting import scales, style, trace
from roccvx.plotting.scene import Scene
from roccvx.plotting.spots import Spot, zones
from roccvx.plotting.style import Pen

_SHOWN = 600
"""How many thresholds are spread evenly over the axis, besides those that follow the rates."""


def draw_gain(ax: Axes, scene: Scene, pen: Pen) -> None:
    """The criterion's gain against the threshold."""
    criterion, prevalence = scene.criterion or scene.bayes, scene.reader.data.prevalence
    if criterion.gain(np.zeros(1), np.zeros(1), prevalence) is None:
        raise InputError(f"{criterion} has no gain to draw; use kind='rates'")
    stakes = criterion.stakes()
    name = "Expected gain" if stakes and stakes[1][0] == stakes[1][1] else "Worst-case gain"

    def gain(reader: Reader) -> Floats:
        fpr, tpr = _rates(reader, x)
        return np.asarray(criterion.gain(fpr, tpr, prevalence))

    x = _thresholds(ax, scene)
    pen.draw(ax, x, gain(scene.reader), **_stroke(scene.reader))
    if scene.empirical:
        _draw_observed(ax, scene.empirical, pen, x, gain(scene.empirical))
    for spot in draw_rules(ax, scene.spots, pen):
        fpr, tpr = _rates(scene.reader, np.array([float(spot.point.threshold)]))
        height = np.asarray(criterion.gain(fpr, tpr, prevalence)).item()
        style.mark(ax, float(spot.point.threshold), height, scene.caption(spot))
    for spot in scene.spots:
        if spot.point.constant is not None:  # Its threshold is infinite, but its gain can be shown.
            rate = np.array(float(spot.point.constant))
            height = np.asarray(criterion.gain(rate, rate, prevalence)).item()
            style.key(ax.axhline(height, color=style.INK, lw=0.7, ls="--"), scene.caption(spot))
    ax.set_ylabel(name if stakes else "Utility")
    style.legend(ax, "best")


def draw_rates(ax: Axes, scene: Scene, pen: Pen) -> None:
    """Sensitivity and specificity against the threshold."""
    x = _thresholds(ax, scene)
    for name, row in ("Sensitivity", 1), ("Specificity", 0):
        label = name if pen.label is None else f"{pen.label}, {name.lower()}"
        own = Pen(pen.colour, style.DASHES[1 - row], label)
        own.draw(ax, x, abs(1 - row - _rates(scene.reader, x)[row]), **_stroke(scene.reader))
        if scene.empirical:
            observed = abs(1 - row - _rates(scene.empirical, x)[row])
            _draw_observed(ax, scene.empirical, pen, x, observed)
    for spot in draw_rules(ax, scene.spots, pen):
        threshold = float(spot.point.threshold)
        fpr, tpr = _rates(scene.reader, np.array(threshold)[None]).ravel().tolist()
        if spot.point.observed and scene.observed:
            fpr, tpr = spot.point.observed.rates
        for height in tpr, 1 - fpr:
            style.mark(ax, threshold, height, scene.caption(spot))
    ax.set(ylabel="Rate", ylim=(-0.02, 1.02))
    style.legend(ax, "best")


def draw_rules(ax: Axes, spots: list[Spot], pen: Pen) -> list[Spot]:
    """Draw an upright line at each threshold, in its interval. Returns the spots that have one."""
    shown = [spot for spot in spots if marked_thresholds([spot]).size]
    for spot in shown:
        ax.axvline(float(spot.point.threshold), color=style.INK, lw=0.7, zorder=2.5)
    for spot in spots:
        if spot.intervals and (interval := spot.intervals.threshold):
            name = f"Best threshold's {spot.level} interval"
            _shade(ax, [interval.low, interval.high], pen.colour, name)
    for ends in zones(spots):
        _shade(ax, [end.threshold for end in ends], "0.1", style.GREY_ZONE)
    return shown


def marked_thresholds(spots: list[Spot]) -> Floats:
    """The spots' finite thresholds."""
    known = [spot.point.threshold for spot in spots if spot.point.threshold is not None]
    return scales.drawable(np.array(known, np.float64))


def require_thresholds(reader: Reader) -> None:
    """Refuse bare points that came without any."""
    if not reader.scale.has_thresholds:
        raise InputError("these points have no thresholds to draw; pass thresholds to fit_points")


def score_axis(ax: Axes, which: str, reader: Reader, name: str, typical: Floats) -> None:
    """Set up the x or the y axis for thresholds like the `typical` ones."""
    axis = getattr(ax, f"{which}axis")
    if reader.scale.latent:
        axis.set_label_text("Lowest rating called positive (index from 0)")
        axis.set_major_locator(MaxNLocator(integer=True))
    else:
        axis.set_label_text(name)
        scales.suit_scores(ax, which, typical)


def _shade(ax: Axes, ends: list[float], colour: object, name: str) -> None:
    low, high = np.clip(np.array(ends, np.float64), *ax.get_xbound())
    span = Rectangle((low, 0), high - low, 1, alpha=0.12, lw=0, zorder=0.5)
    span.set(color=colour, transform=ax.get_xaxis_transform())
    # As a bare artist it does not widen the axis, so an infinite end stays on the frame.
    style.key(ax.add_artist(span), name)


def _typical(reader: Reader) -> Floats:
    """Even quantiles of both classes' scores, or every rating."""
    scale = reader.data.scale
    if not isinstance(scale, Steps | Edges):
        return np.arange(scale.size + 1.0)
    position = Polyline(reader.data.above).reach((0.5, 0.5), scales.BULK)[0]
    step = position.astype(np.int64).clip(0, scale.size - 1)
    oriented = scale.lows[step] if isinstance(scale, Steps) else scale.along(position)
    quantiles = scales.drawable(scale.orient(oriented.astype(np.float64)))
    return quantiles if quantiles.size else np.zeros(1)


def _thresholds(ax: Axes, scene: Scene) -> Floats:
    """Ascending thresholds that cover the bulk of the scores and every marked point."""
    reader = scene.reader
    require_thresholds(reader)
    typical = _typical(reader)
    score_axis(ax, "x", reader, "Threshold", typical)
    if reader.scale.latent:
        return typical
    ends = np.append(typical, marked_thresholds(scene.spots))
    warp = ax.xaxis.get_transform()
    low, high = warp.transform(np.array([ends.min(), ends.max()]))
    pad = 0.02 * (high - low) or 0.5
    even = warp.inverted().transform(np.linspace(low - pad * (low != 0), high + pad, _SHOWN))
    traced = reader.scale.threshold(trace.positions(reader.path)).astype(np.float64)
    return np.union1d(even, traced[(traced > even[0]) & (traced < even[-1])])


def _rates(reader: Reader, thresholds: Floats) -> Floats:
    return reader.path.rates(reader.scale.locate(thresholds))[:, 0]


def _stroke(reader: Reader) -> dict[str, object]:
    """Only whole ratings are thresholds, so they get a dot each."""
    return {"marker": "o", "ms": 4} if reader.scale.latent else {}


def _draw_observed(ax: Axes, reader: Reader, pen: Pen, x: Floats, y: Floats) -> None:
    (line,) = ax.plot(x, y, lw=0.8, color=pen.colour, alpha=0.6)
    if reader.scale.latent:
        line.set(marker="x", linestyle="")
    style.key(line, "Observed")
