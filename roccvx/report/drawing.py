"""Findings drawn in their reader's terms, for the report and for ``--plot``.

Nothing here changes Matplotlib's ``rcParams``, which belong to the user and to every thread.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from roccvx.operating.criterion import Criterion
from roccvx.operating.expected_gain import Youden
from roccvx.operating.reading import Reader
from roccvx.operating.utility import Utility
from roccvx.paths.polyline import Polyline
from roccvx.plotting import benefit, kinds, spots, style
from roccvx.plotting.scene import Scene
from roccvx.summary.criteria import wording
from roccvx.summary.finding import Finding

PLANES = "roc", "miss", "det", "precision_recall"
SHARED_AXES = *PLANES, "cost", "decision"
"""The other kinds have an axis in a score's own units."""

_ROC_AXES: dict[str, Any] = {"xlabel": "1 \N{MINUS SIGN} specificity", "ylabel": "Sensitivity"}

_MOST_TICKS = 12
"""A longer rating scale keeps the axis of its indices."""

_LEGEND_LINE = 0.18
"""The height of a line of a legend, in inches."""


def draw_one(ax: Axes, finding: Finding, kind: str, *, log_fpr: bool = False) -> None:
    """One detector's curve, with its data, its rules and its band."""
    curve, criterion = finding.curve, finding.goal.plotted if finding.goal else None
    assert curve
    figure = None
    if kind == "gain":
        criterion, figure = _as_figure(criterion or Youden(), curve._data.prevalence)
    drawn = "observed" if curve.method == "empirical" else "fitted"
    label = f"{finding.name}, {drawn}" if _writable(finding.name) else drawn.capitalize()
    curve.plot(
        kind,
        points=finding.marks,
        band=_band(finding, kind),
        criterion=criterion,
        ax=ax,
        label=label if kind in SHARED_AXES else None,
        log_fpr=log_fpr,
    )
    if figure:
        ax.set_ylabel(figure)
    if kind == "roc":
        ax.set(**_ROC_AXES)
    elif kind in ("gain", "rates", "densities", "threshold"):
        _name_scores(ax.yaxis if kind == "threshold" else ax.xaxis, finding, kind)


def draw_all(ax: Axes, findings: Sequence[Finding], kind: str, *, log_fpr: bool = False) -> None:
    """Several detectors. In the planes each is its observed curve, with its AUC and its rule."""
    for index, finding in enumerate(findings):
        if not (finding.curve and finding.area and finding.decisions):
            continue
        reader, marks = finding.curve._reader, spots.read_spots(finding.marks)
        if kind in PLANES:
            reader = Reader(Polyline(reader.data.above), reader.data.scale, reader.data)
            marks = [
                spots.Spot(spots.at_counts(point, "each rule, as counted"), None, role)
                if point.observed
                else spots.Spot(point, None, role)
                for point, _, role in marks
            ]
        scene = Scene(reader, marks, None, None, None, observed=False, guides=False)
        label = name_of(finding, index) + f": AUC {finding.area.shown.estimate}" * (kind in PLANES)
        kinds.draw_curve(kind, scene, ax=ax, label=label, color=None, log_fpr=log_fpr)
    if kind == "roc":
        ax.set(**_ROC_AXES)


def legends_below(figure: Figure, rows: int = 1) -> None:
    """Move each legend under its axes, where it covers no data, and make room for it."""
    lines = 0
    for ax in figure.axes:
        if legend := style.move_legend_below(ax):
            lines = max(lines, sum(1 + text.get_text().count("\n") for text in legend.get_texts()))
    figure.set_figheight(figure.get_figheight() + rows * lines * _LEGEND_LINE)


def name_of(finding: Finding, index: int) -> str:
    """A detector's name, or its place among the results if the font cannot write it."""
    return finding.name if _writable(finding.name) else f"Detector {index + 1}"


def _band(finding: Finding, kind: str) -> Any:
    if (boot := finding.bootstrap) is None or kind not in SHARED_AXES:
        return None
    assert finding.curve
    level = finding.decisions[0].level
    if kind != "decision":
        return boot.band(confidence_level=level)
    scene = Scene.checked(finding.curve._reader, finding.marks, None, None, None, False, False)
    own = scene.prior == finding.curve._data.prevalence
    return boot.net_benefit(
        benefit.default_risks(scene.prior), "sample" if own else scene.prior, level
    )


def _as_figure(criterion: Criterion, prevalence: float | None) -> tuple[Criterion, str]:
    """The criterion with its gain as the tables show it, such as J or a cost, and that name."""
    words, gain = wording(criterion), partial(criterion.gain, prevalence=prevalence)
    if gain(np.zeros(1), np.zeros(1)) is None:
        return criterion, words.figure
    return Utility(
        lambda fpr, tpr: words.offset + words.factor * np.asarray(gain(fpr, tpr))
    ), words.figure


def _name_scores(axis: Any, finding: Finding, kind: str) -> None:
    score = finding.naming.score if _writable(finding.naming.score) else "the score"
    what = {"densities": "{}", "threshold": "Best threshold for {}"}.get(kind, "Threshold for {}")
    if finding.curve and finding.curve._data.kind == "ratings":
        ticks = finding.naming.ticks()
        if not (0 < len(ticks) <= _MOST_TICKS and _writable("".join(ticks))):
            return
        axis.set_ticks(range(len(ticks)), map(style.printable, ticks), **style.AS_TEXT)
    axis.set_label_text(style.printable(what.format(score)), **style.AS_TEXT)


def _writable(text: str) -> bool:
    """Whether the figure's font has a glyph for every letter."""
    font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    return all(font.get_char_index(ord(letter)) for letter in text if letter.isprintable())
