"""Vickers and Elkin's decision curve."""

import numpy as np
from matplotlib.axes import Axes

from roccvx.arrays import Floats
from roccvx.operating.net_benefit import DecisionCurve, decision_curve
from roccvx.plotting import style
from roccvx.plotting.scene import Scene
from roccvx.plotting.style import Pen

_N_RISKS, _HIGHEST_RATIO = 40, 20
"""By default the risks run up to where a case needs this likelihood ratio to be treated."""


def default_risks(prior: float) -> Floats:
    """The risk thresholds that a figure spans, unless it is given others."""
    odds = _HIGHEST_RATIO * prior / (1 - prior)
    return np.linspace(0, min(odds / (1 + odds), 0.95), _N_RISKS)


def draw_decision(ax: Axes, scene: Scene, pen: Pen) -> None:
    """The net benefit of the best rule at each risk threshold, beside treating all and none."""
    given = scene.band if isinstance(scene.band, DecisionCurve) else None
    curve = given or decision_curve(scene.reader, default_risks(scene.prior), scene.prior)
    order = curve.risk.argsort()
    risk, first = curve.risk[order], not style.curves_on(ax)
    pen.draw(ax, risk, curve.net_benefit[order])
    if scene.empirical:
        (line,) = ax.plot(risk, curve.observed[order], lw=0.8, color=pen.colour, alpha=0.6)
        style.key(line, "Observed")
    name = f"Net benefit at prior {curve.prior:.3g}"
    alike = first or ax.get_ylabel() == name
    if first or not alike:
        colour = style.INK if first else pen.colour
        style.key(
            ax.plot(risk, curve.treat_all[order], color=colour, lw=0.7, ls="--")[0], "Treat all"
        )
        style.key(ax.axhline(0, color=style.FAINT, lw=0.9), "Treat none")
    if curve.low is not None and curve.high is not None and curve.confidence_level:
        level = f"{100 * curve.confidence_level:g}%"
        style.band(ax, risk, curve.low[order], curve.high[order], pen, f"{level} pointwise band")
    elif scene.band and not given:
        *edges, band = scene.limits()
        low, high = (_best(edge, risk, curve.prior) for edge in edges)
        style.band(ax, risk, low, high, pen, band)
    top = max(1.05 * curve.prior, 0 if first else ax.get_ylim()[1])
    ax.set(xlabel="Risk threshold", xlim=(0, None), ylim=(-0.15 * top, top))
    ax.set_ylabel(name if alike else "Net benefit, each curve at its own prior")
    style.legend(ax, "upper right")


def _best(rates: Floats, risk: Floats, prior: float) -> Floats:
    """The greatest net benefit at each risk, among rules with these rates, of shape (2, n)."""
    fpr, tpr = np.hstack([rates, [[0, 1], [0, 1]]])
    return np.asarray((prior * tpr - np.outer((1 - prior) * risk / (1 - risk), fpr)).max(1))
