"""How the best rule, and what it costs, move with the prior and the costs of the two errors."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FixedFormatter, FixedLocator, NullLocator
from scipy.special import expit, logit

from roccvx.arrays import Floats
from roccvx.operating import search
from roccvx.operating.expected_gain import Bayes
from roccvx.operating.gains import Gains
from roccvx.operating.reading import Reader
from roccvx.plotting import scales, style, trace
from roccvx.plotting.scene import Scene
from roccvx.plotting.style import Pen
from roccvx.plotting.thresholds import marked_thresholds, require_thresholds, score_axis

_SHARES = np.linspace(0, 1, 401)
_HIGHEST_COST = 0.52

_ODDS = np.geomspace(0.01, 100, 121)
"""The factors by which the odds of a positive, or the cost of a miss, are varied."""

_PRIOR_TICKS = 0.5, *(side for k in range(1, 16) for side in (10.0**-k, 1 - 10.0**-k))


def draw_cost(ax: Axes, scene: Scene, pen: Pen) -> None:
    """Drummond and Holte's cost curve: the least normalised cost under each condition.

    A rule is a straight line here, and the curve is the lower envelope of all the rules' lines.
    """
    if not style.curves_on(ax):
        (line,) = ax.plot([0, 0.5, 1], [0, 0.5, 0], color=style.FAINT, lw=0.7, ls=":")
        style.key(line, "Without the detector")
    pen.draw(ax, _SHARES, _envelope(scene.outline))
    if scene.empirical:
        observed = _envelope(trace.outline(scene.empirical.path))
        style.key(ax.plot(_SHARES, observed, lw=0.8, color=pen.colour, alpha=0.6)[0], "Observed")
    if scene.band:
        low, high, name = scene.limits()
        style.band(ax, _SHARES, _envelope(high), _envelope(low), pen, name)
    for spot in scene.spots:
        point = spot.point
        if scene.guides:
            (line,) = ax.plot([0, 1], [point.fpr, point.fnr], color=style.INK, lw=0.7)
            style.key(line, "One fixed rule")
        if point.gains and point.prior is not None:
            false_alarms, misses = np.multiply(point.gains.gradient(point.prior), (-1, 1)).clip(0)
            share = misses / ((false_alarms + misses) or 1)
            cost = point.fpr * (1 - share) + point.fnr * share
            style.mark(ax, share, min(cost, _HIGHEST_COST), scene.caption(spot))
    ax.set(xlim=(0, 1), ylim=(0, _HIGHEST_COST), ylabel="Normalised expected cost")
    ax.set_xlabel("Probability cost: the positives' share of what is at stake")
    style.legend(ax, "upper right")


def draw_threshold(ax: Axes, scene: Scene, pen: Pen) -> None:
    """The Bayes threshold against the prior and, along the top, against the cost of a miss.

    One line serves for both, since only the product of the odds and the cost ratio matters.
    """
    reader, bayes = scene.reader, scene.bayes
    require_thresholds(reader)
    prior, gains = float(bayes.prior), bayes.gains
    priors = expit(logit(prior) + np.log(_ODDS)).clip(1e-15, 1 - 1e-15)
    rules = np.array([_best_rule(reader, Bayes(each, gains)) for each in priors.tolist()])
    thresholds = reader.scale.threshold(rules).astype(np.float64)
    score_axis(ax, "y", reader, "Best threshold", thresholds)
    if not style.curves_on(ax):
        _prior_axis(ax, priors, prior, gains)
    shown = np.where(scales.can_draw(thresholds), thresholds, np.nan)
    pen.draw(ax, priors, shown)
    for name, corner, shape in ("nothing", reader.scale.size, "x"), ("everything", 0, "+"):
        if (constant := rules == corner)[::3].any():
            height = 0.98 if thresholds[constant][0] > 0 else 0.02
            x = priors[::3][constant[::3]]
            (line,) = ax.plot(x, np.full(x.size, height), shape, transform=ax.get_xaxis_transform())
            line.set(color=pen.colour, markersize=4)
            style.key(line, f"Call {name} positive")
    for spot in scene.spots:
        point = spot.point
        if point.gains == gains and point.prior and marked_thresholds([spot]).size:
            style.mark(ax, point.prior, float(point.threshold), scene.caption(spot))
    ax.margins(y=0.08)
    style.legend(ax, "best")


def _envelope(rates: Floats) -> Floats:
    fpr, tpr = np.hstack([rates, [[0, 1], [0, 1]]])
    return np.asarray((np.outer(1 - _SHARES, fpr) + np.outer(_SHARES, 1 - tpr)).min(1))


def _best_rule(reader: Reader, bayes: Bayes) -> float:
    position = search.search(reader.path, reader.scale, bayes, None)
    return float(search.rule(reader.path, reader.scale, bayes, None, position).item())


def _prior_axis(ax: Axes, priors: Floats, prior: float, gains: Gains) -> None:
    ax.set_xlim(priors[0], priors[-1])
    ax.set_xscale("logit")
    ax.xaxis.set_major_locator(FixedLocator(sorted(_PRIOR_TICKS)))
    ax.xaxis.set_minor_locator(NullLocator())
    scales.plain_numbers(ax.xaxis)
    miss, false_alarm = gains.tp - gains.fn, gains.tn - gains.fp
    if min(miss, false_alarm) <= 0:
        ax.set_xlabel("Prior")
        return
    ratio = miss / false_alarm
    ax.set_xlabel(f"Prior, at a cost ratio of {ratio:.3g}")
    ratios = 10.0 ** (np.round(np.log10(ratio)) + np.arange(-2, 3))
    places = expit(logit(prior) + np.log(ratios / ratio))
    # The minor ticks carry the second scale, so that it follows the first through any zoom.
    ax.xaxis.set_minor_locator(FixedLocator(places.tolist()))
    ax.xaxis.set_minor_formatter(FixedFormatter([scales.number(each) for each in ratios]))
    ax.xaxis.remove_overlapping_locs = False
    ax.tick_params("x", which="minor", top=True, labeltop=True, bottom=False, labelbottom=False)
    ax.spines["top"].set_visible(True)
    name = f"Cost of a miss over that of a false alarm, at a prior of {prior:.3g}"
    ax.annotate(name, (0.5, 1), (0, 22), "axes fraction", "offset points", ha="center")
