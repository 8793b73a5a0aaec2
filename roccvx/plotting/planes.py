"""The curve itself, as ROC, miss rate, DET or precision and recall: one drawing, four views."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from roccvx.arrays import Floats
from roccvx.operating.point import figures
from roccvx.paths.polyline import Polyline
from roccvx.plotting import scales, style, trace
from roccvx.plotting.scene import Scene
from roccvx.plotting.spots import Spot, zones
from roccvx.plotting.style import Pen
from roccvx.rounding import out_of

_MOST_DOTS = {"scores": 20, "histograms": 60, "ratings": 60, "points": 2000}
"""Observed points are drawn one by one up to this many, and beyond that as a line."""

_TANGENT_REACH = 0.25
_MARGIN = 0.01
"""Room around the unit square, so that the frame does not hide a curve that runs along it."""

_FPR, _TPR, _FNR = "False positive rate", "True positive rate", "False negative rate"


class View(NamedTuple):
    """Where a pair of rates goes, and which corner of the frame is left free."""

    project: Callable[[Floats], Floats]
    legend: str


def draw_roc(ax: Axes, scene: Scene, pen: Pen, *, log_fpr: bool = False) -> None:
    """TPR against FPR."""
    _frame(ax, scene, _FPR, _TPR, log_fpr=log_fpr)
    _draw(ax, scene, pen, View(lambda rates: rates, "lower right"))


def draw_miss(ax: Axes, scene: Scene, pen: Pen, *, log_fpr: bool = False) -> None:
    """Kanungo and Haralick's axes: the probability of a miss against that of a false alarm."""
    names = "Probability of false alarm, $P_F$", "Probability of a miss, $P_M$"
    _frame(ax, scene, *names, log_fpr=log_fpr)
    _draw(ax, scene, pen, View(_errors, "upper right"))


def draw_det(ax: Axes, scene: Scene, pen: Pen) -> None:
    """Both error rates as normal deviates, over the range that the data reaches."""
    errors, least = _errors(trace.outline(Polyline(scene.reader.data.above))), _least_errors(scene)
    seen = errors[:, (errors >= least[:, None] / 2).all(0)]
    marked = _errors(_marked(scene))
    lows = [_lower_limit(*rates) for rates in zip(least, marked, strict=True)]
    high = float(np.clip(np.append(seen, marked).max(initial=0), 0.6, 0.99))
    if style.curves_on(ax):
        lows = np.minimum(lows, [ax.get_xlim()[0], ax.get_ylim()[0]]).tolist()
        high = max(high, ax.get_xlim()[1])
    scales.use_probit(ax)
    ax.set(xlabel=_FPR, ylabel=_FNR, xlim=(lows[0], high), ylim=(lows[1], high), box_aspect=1)
    ax.grid(color="0.92", lw=0.6)
    ax.set_axisbelow(True)
    _draw(ax, scene, pen, View(_errors, "best"))


def draw_precision_recall(ax: Axes, scene: Scene, pen: Pen) -> None:
    """Precision against recall, at one prior."""
    prior = scene.prior
    name = f"Precision at prior {prior:.3g}"
    if style.curves_on(ax) and ax.get_ylabel() != name:
        name = "Precision, each curve at its own prior"

    def project(rates: Floats) -> Floats:
        return np.stack([rates[1], figures(rates[0], rates[1], prior)["precision"]])

    _frame(ax, scene, "Recall", name, log_fpr=False)
    _draw(ax, scene, pen, View(project, "best"))


def _errors(rates: Floats) -> Floats:
    return np.stack([rates[0], 1 - rates[1]])


def _least_errors(scene: Scene) -> Floats:
    """The least FPR and FNR, other than zero, that the data shows."""
    return np.array(
        [row[row > 1e-12].min(initial=1) for row in _errors(scene.reader.data.rates[:, 0])]
    )


def _marked(scene: Scene) -> Floats:
    return np.reshape([(spot.point.fpr, spot.point.tpr) for spot in scene.spots], (-1, 2)).T


def _lower_limit(least: float, marked: Floats) -> float:
    """The power of ten under the least observed rate, or the next if a marked rate needs it."""
    rate = marked[marked > 0].clip(least / 10).min(initial=min(least, 0.01))
    return float(10 ** np.floor(np.log10(rate) + 1e-9))


def _frame(ax: Axes, scene: Scene, x: str, y: str, *, log_fpr: bool) -> None:
    """The unit square. Once its FPR is logarithmic, it stays so for further curves."""
    unit = -_MARGIN, 1 + _MARGIN
    ax.set(xlabel=x, ylabel=y, ylim=unit, box_aspect=1)
    if not log_fpr and ax.get_xscale() != "log":
        ax.set_xlim(unit)
        return
    low = _lower_limit(_least_errors(scene)[0], _marked(scene)[0])
    if style.curves_on(ax) and ax.get_xscale() == "log":
        low = min(low, ax.get_xlim()[0])
    ax.set_xlim(low, 1)
    ax.set_xscale("log")
    scales.plain_numbers(ax.xaxis)


def _draw(ax: Axes, scene: Scene, pen: Pen, view: View) -> None:
    if not style.curves_on(ax):
        chance = view.project(np.stack([trace.LEVELS, trace.LEVELS]))
        ax.plot(*chance, color=style.FAINT, lw=0.7, ls=":", zorder=1)
    pen.draw(ax, *view.project(scene.outline))
    if scene.empirical:
        data, path = scene.empirical.data, scene.empirical.path
        if data.scale.size <= _MOST_DOTS[data.kind]:
            dots = view.project(path.vertices[:, 0, 1:-1])
            (line,) = ax.plot(*dots, "o", ms=3.5, mew=0, color=pen.colour, alpha=0.65)
        else:
            (line,) = ax.plot(
                *view.project(trace.outline(path)), lw=0.8, color=pen.colour, alpha=0.6
            )
        style.key(line, "Observed")
    if scene.band:
        low, high, name = scene.limits()
        # Precision is undefined where both rates are zero; the band closes along the axis there.
        edge = np.nan_to_num(view.project(np.hstack([low, high[:, ::-1]])))
        style.key(ax.fill(*edge, color=pen.colour, alpha=0.14, lw=0, zorder=0.5)[0], name)
    for rule_out, rule_in in zones(scene.spots) if scene.guides else ():
        called = scene.outline.sum(0)
        between = (called <= rule_out.fpr + rule_out.tpr) & (called >= rule_in.fpr + rule_in.tpr)
        (line,) = ax.plot(*view.project(scene.outline[:, between]), lw=7, color="0.8", zorder=1.5)
        style.key(line, style.GREY_ZONE)
    for spot in scene.spots:
        _draw_spot(ax, scene, pen, view, spot)
    style.legend(ax, "best" if ax.get_xscale() == "log" else view.legend)


def _draw_spot(ax: Axes, scene: Scene, pen: Pen, view: View, spot: Spot) -> None:
    point = spot.point
    fitted, caption = (point.fpr, point.tpr), scene.caption(spot)
    counted = fitted
    if point.observed and scene.guides and scene.observed:
        tp, fp, fn, tn = point.observed
        counted = point.observed.rates
        caption += f"\nsensitivity {out_of(tp, fn)}, specificity {out_of(tn, fp)}"
    if place := _place(ax, view, counted):
        style.mark(ax, *place, caption)
    if not np.allclose(counted, fitted) and (place := _place(ax, view, fitted)):
        (dot,) = ax.plot(*place, "o", ms=3.5, color=style.INK, zorder=4)
        style.key(dot, "The same threshold on the fitted curve")
    if spot.intervals:
        edge = view.project(spot.intervals.region)
        (patch,) = ax.fill(*edge, fc=(pen.colour, 0.22), ec=pen.colour, lw=0.7, zorder=2)
        style.key(patch, f"{spot.level} joint region of the best point")
    if scene.guides and point.gains and point.prior is not None:
        rates, dashes, name = _equaliser(spot) if spot.is_maximin else _tangent(spot)
        if rates.size:
            (line,) = ax.plot(*view.project(rates), color=style.INK, lw=0.7, ls=dashes, zorder=2.5)
            style.key(line, name)


def _place(ax: Axes, view: View, rates: tuple[float, float]) -> tuple[float, float] | None:
    """Where a pair of rates is marked. A rule that calls no case positive has no precision."""
    x, y = view.project(np.array(rates))
    # A rate of zero lies infinitely far out on a log or probit axis: it is marked on the frame.
    return None if np.isnan(y) else (np.clip(x, *ax.get_xbound()), np.clip(y, *ax.get_ybound()))


def _tangent(spot: Spot) -> tuple[Floats, str, str]:
    """A stretch of the line of equal gain, which touches the curve at a Bayes point."""
    point = spot.point
    assert point.gains
    a, b = point.gains.gradient(point.prior)
    rates = _line(a, b, a * point.fpr + b * point.tpr)
    near = np.hypot(rates[0] - point.fpr, rates[1] - point.tpr) <= _TANGENT_REACH
    return rates[:, near], "-", "Line of equal gain"


def _equaliser(spot: Spot) -> tuple[Floats, str, str]:
    """The line on which the gain is the same for every prior, as far as the chance line."""
    g = spot.point.gains
    assert g
    rates = _line(g.tn - g.fp, g.tp - g.fn, g.tn - g.fn)
    return rates[:, rates[1] >= rates[0]], "--", "Maximin line"


def _line(a: float, b: float, level: float) -> Floats:
    """The rates with ``a FPR + b TPR = level``, dense enough to bend with the axes."""
    with np.errstate(divide="ignore", invalid="ignore"):
        by_fpr = trace.LEVELS, (level - a * trace.LEVELS) / b
        by_tpr = (level - b * trace.LEVELS) / a, trace.LEVELS
    rates = np.hstack([by_fpr, by_tpr])
    rates = rates[:, (abs(rates - 0.5) <= 0.5).all(0)]
    return np.asarray(rates[:, np.argsort(b * rates[0] - a * rates[1])])
