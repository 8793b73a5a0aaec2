"""Axes that are not linear: rates as normal deviates or logarithms, and skewed scores."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, Locator, LogLocator, NullFormatter, NullLocator
from scipy.special import ndtr, ndtri

from roccvx.arrays import Bools, Floats

BULK = np.linspace(0.005, 0.995, 99)
"""The quantiles that a score axis spans: not all, so that outliers do not rule it."""

_SKEWED = 12
"""Scores get a log axis if they reach so many times further above their median than below it."""

_FEW_DECADES = 300
"""A log axis that spans less than this ratio is labelled at 2 and 5 too."""

_WIDEST = 1e150
"""Matplotlib overflows on ranges that come near the largest float."""

_SMALL_TICKS = 0.01, 0.1, 0.001, 0.0001, 1e-6, 1e-5, 1e-8, 1e-7, 1e-9, 0.2, 0.05, 0.02
"""Rates to label on a probit axis, in the order in which they are given room."""

_TICK_ROOM = 0.1
"""The share of an axis that a tick's label takes."""


def probit(rate: Floats) -> Floats:
    """The normal deviate of a rate, kept finite so that lines run on out of the frame."""
    return np.asarray(ndtri(np.clip(rate, 1e-15, 1 - 1e-15)))


class _ProbitTicks(Locator):
    """Round rates whose labels do not collide, however far the axis is zoomed."""

    def __call__(self) -> list[float]:
        assert self.axis
        low, high = np.sort(probit(np.array(self.axis.get_view_interval())))
        kept: dict[float, float] = {}
        for rate in 0.5, *(side for small in _SMALL_TICKS for side in (small, 1 - small)):
            place = (ndtri(rate) - low) / (high - low)
            room = all(abs(place - other) >= _TICK_ROOM for other in kept.values())
            if room and abs(place - 0.5) <= 0.5 + 1e-9:
                kept[rate] = place
        return sorted(kept)


def use_probit(ax: Axes) -> None:
    """Space both rates as normal deviates, on which a binormal curve is straight."""
    ax.set_xscale("function", functions=(probit, ndtr))
    ax.set_yscale("function", functions=(probit, ndtr))
    for axis in ax.xaxis, ax.yaxis:
        axis.set_major_locator(_ProbitTicks())
        axis.set_minor_locator(NullLocator())
        plain_numbers(axis)


def plain_numbers(axis: Axis) -> None:
    """Label the major ticks with `number`."""
    axis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))
    axis.set_minor_formatter(NullFormatter())


def number(value: float) -> str:
    """A tick's label: 0.01 and 100 as they are, and only extreme values as powers of ten."""
    if value == 0 or 0.999e-3 <= abs(value) < 1e5:
        return f"{value:.12g}".replace("-", "\N{MINUS SIGN}")
    digits, power = f"{value:.2e}".split("e")
    factor = "" if float(digits) == 1 else rf"{float(digits):g}\times"
    return f"${factor}10^{{{int(power)}}}$"


def suit_scores(ax: Axes, which: str, typical: Floats) -> None:
    """Make a linear x or y axis logarithmic, if these typical scores need that."""
    scores = np.sort(drawable(typical))
    if ax.has_data() or getattr(ax, f"get_{which}scale")() != "linear" or not scores.size:
        return
    positive = scores[scores > 0]
    # A density spreads tied zeros a little to both sides.
    if positive.size < scores.size / 4 or -scores[0] > np.median(positive) / _SKEWED:
        return
    low, median, high = scores[0], np.median(positive), scores[-1]
    if high - median > _SKEWED * (median - low) and high > _SKEWED * median:
        set_scale, axis = getattr(ax, f"set_{which}scale"), getattr(ax, f"{which}axis")
        if low > 0:
            set_scale("log")
            if high < _FEW_DECADES * low:
                axis.set_major_locator(LogLocator(subs=(1, 2, 5), numticks=20))
        else:
            near_zero = max(-low, np.quantile(positive, 0.05))
            set_scale("symlog", linthresh=10 ** np.ceil(np.log10(near_zero)))
        plain_numbers(axis)


def can_draw(scores: Floats) -> Bools:
    """Which scores an axis can hold."""
    return np.asarray(abs(scores) < _WIDEST)


def drawable(scores: Floats) -> Floats:
    """Those scores."""
    return np.asarray(scores[can_draw(scores)])
