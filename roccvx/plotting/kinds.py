"""Each kind of figure by its name."""

from collections.abc import Callable, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.colors import is_color_like

from roccvx.data import checks
from roccvx.errors import InputError
from roccvx.plotting import benefit, costs, planes, style, thresholds
from roccvx.plotting.densities import Distribution, draw_densities
from roccvx.plotting.scene import Scene
from roccvx.plotting.selection import Candidate, draw_selection

_SQUARE: dict[str, Callable[..., None]] = {
    "roc": planes.draw_roc,
    "miss": planes.draw_miss,
    "det": planes.draw_det,
    "precision_recall": planes.draw_precision_recall,
}
_WIDE: dict[str, Callable[..., None]] = {
    "cost": costs.draw_cost,
    "decision": benefit.draw_decision,
    "gain": thresholds.draw_gain,
    "rates": thresholds.draw_rates,
    "threshold": costs.draw_threshold,
}
KINDS = *_SQUARE, *_WIDE, "densities", "selection"


def draw(
    kind: str,
    scene: Scene,
    densities: Callable[[], Sequence[Distribution]],
    candidates: Callable[[], Sequence[Candidate]],
    *,
    ax: Axes | None,
    label: object,
    color: Any,
    log_fpr: bool,
) -> Axes:
    """Draw one curve's figure. Its `densities` and `candidates` are asked for only if needed."""
    checks.choice("kind", kind, KINDS)
    if log_fpr and kind not in ("roc", "miss"):
        raise InputError(f"log_fpr=True does not suit kind={kind!r}; use 'roc' or 'miss'")
    if color is not None and not is_color_like(color):
        raise InputError(f"color={color!r} is not a colour; pass one such as 'black' or '#0072B2'")
    if kind == "densities":
        if (given := scene.reader.data.kind) not in ("scores", "histograms"):
            raise InputError(f"{given} have no densities to draw; fit scores or histograms")
        named = list(zip(("Negatives", "Positives"), densities(), strict=True))
        ax = draw_densities(named, ax, scene)
        style.title(ax, label)
        return ax
    if kind == "selection":
        ax = style.canvas(ax, style.WIDE)
        draw_selection(candidates(), ax)
        style.title(ax, label)
        return ax
    return draw_curve(kind, scene, ax=ax, label=label, color=color, log_fpr=log_fpr)


def draw_curve(
    kind: str, scene: Scene, *, ax: Axes | None, label: object, color: Any, log_fpr: bool
) -> Axes:
    """Draw a kind that needs nothing of the fit but its curve."""
    ax = style.canvas(ax, style.SQUARE if kind in _SQUARE else style.WIDE)
    earlier = style.curves_on(ax) // (2 if kind == "rates" else 1)
    options = {"log_fpr": True} if log_fpr else {}
    (_SQUARE | _WIDE)[kind](ax, scene, style.Pen.number(earlier, label, color), **options)
    return ax
