"""What the selection chose: each candidate's loss against its flexibility, sized by its weight."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from roccvx.arrays import Floats
from roccvx.plotting import scales, style
from roccvx.plotting.style import Pen

_LEAST_AREA, _FULL_AREA = 8, 500
"""A dot's area, in square points, with none and with all of the weight."""

_CONTENDERS = 5
"""The axis is linear up to about the loss of this many candidates, and logarithmic beyond."""

_AXES = {"johnson": "Johnson", "given": "given knots"}


class Candidate(Protocol):
    """A component of a fit."""

    @property
    def method(self) -> str: ...
    @property
    def placement(self) -> str: ...
    @property
    def degree(self) -> int | None: ...
    @property
    def knots(self) -> Floats: ...
    @property
    def smoothing(self) -> float | None: ...
    @property
    def tension(self) -> float | None: ...
    @property
    def order(self) -> int | None: ...
    @property
    def loss(self) -> float | None: ...
    @property
    def weight(self) -> float: ...


def draw_selection(candidates: Sequence[Candidate], ax: Axes) -> None:
    """Join the candidates of each family by a line. Those with an infinite loss are left out."""
    for steps in (each for each in candidates if each.method == "steps"):
        style.key(
            ax.plot([], [], ls="")[0], f"a spline with steps (no loss shown): {steps.weight:.0%}"
        )
    candidates = [each for each in candidates if each.method != "steps"]
    losses = np.array([candidate.loss or 0.0 for candidate in candidates])
    finite = np.isfinite(losses)
    excess = losses - losses[finite].min(initial=np.inf) if finite.any() else np.zeros(losses.size)
    penalised = all(candidate.smoothing for candidate in candidates)
    sizes = np.array([each.smoothing if penalised else each.knots.size for each in candidates])
    weights = np.array([candidate.weight for candidate in candidates])
    families = np.array([_family(candidate) for candidate in candidates])
    for index, family in enumerate(dict.fromkeys(families.tolist())):
        members = np.flatnonzero((families == family) & np.isfinite(excess))
        members = members[np.argsort(sizes[members], kind="stable")]
        x, y = sizes[members], excess[members]
        pen = Pen.number(index, f"{family}: {weights[members].sum():.0%}")
        pen.draw(ax, x, y, lw=1)
        areas = _LEAST_AREA + _FULL_AREA * weights[members]
        ax.scatter(x, y, areas, color=pen.colour, alpha=0.6, lw=0, zorder=4, clip_on=False)
    _loss_axis(ax, np.sort(excess[(excess > 0) & np.isfinite(excess)]))
    if penalised:
        ax.set_xscale("log")
        ax.xaxis.set_inverted(True)
        scales.plain_numbers(ax.xaxis)
    else:
        ax.set_xlim(-0.5, sizes.max() + 0.5)
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    loss = "\N{MINUS SIGN}2 log evidence" if penalised else "Held-out loss"
    size = "Roughness penalty" if penalised else "Interior knots"
    ax.set(xlabel=f"{size} (a dot's area shows its weight)", ylabel=f"{loss}, less the best")
    style.legend(ax, "best")


def _loss_axis(ax: Axes, worse: Floats) -> None:
    linear = 10 ** np.floor(np.log10(worse[:_CONTENDERS].max())) if worse.size else 1.0
    top = worse.max(initial=linear)
    ax.set_yscale("symlog", linthresh=linear, linscale=0.5)
    steps = (1, 3) if top < 1e3 * linear else (1,)
    ax.set_yticks([0, *np.outer(linear * 10.0 ** np.arange(12), steps).ravel()])
    # The room above the worst candidate is for the legend.
    ax.set_ylim(-0.15 * linear, 2 * top * (top / linear) ** 0.8)
    scales.plain_numbers(ax.yaxis)


def _family(candidate: Candidate) -> str:
    words = [candidate.method.replace("_", " ").replace("roc", "ROC")]
    if candidate.degree is not None and candidate.smoothing is None:
        words.append(f"degree {candidate.degree}")
    if candidate.placement:
        words.append(_AXES.get(candidate.placement, f"by {candidate.placement}"))
    if candidate.method == "ratio_spline":  # two may share an axis, and a line is short
        words = ["ratio", *words[1:], f"order {candidate.order}", f"tension {candidate.tension:g}"]
    return ", ".join(words)
