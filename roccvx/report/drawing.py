"""Findings drawn in their reader's terms, for the report and for ``--plot``.

Nothing here changes Matplotlib's ``rcParams``, which belong to the user and to every thread.
"""

from collections.abc import Sequence
from typing import Any

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure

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

_MOST_TICKS = 12
"""A longer rating scale keeps the axis of its indices."""

_LEGEND_LINE = 0.18
"""The height of a line of a legend, in inches."""


def draw_one(ax: Axes, finding: Finding, kind: str, *, log_fpr: bool = False) -> None:
    """One detector's curve, with its data, its rules and its band."""
    curve, goal = finding.curve, finding.goal
    assert curve
    criterion: Any = goal and goal.plotted
    marks = finding.marks
    gain, words = criterion and criterion.gain, criterion and wording(criterion)
    if kind == "gain" and goal and criterion and spots.read_spots(marks)[0].point.gain is not None:
        criterion = Utility(lambda fpr, tpr: words.of(gain(fpr, tpr, curve._data.prevalence)))
    curve.plot(
        kind,
        points=marks,
        band=_band(finding, kind),
        criterion=criterion,
        ax=ax,
        label=_label(finding, 0, area=False) if kind in SHARED_AXES else None,
        log_fpr=log_fpr,
    )
    if kind == "gain" and words:
        ax.set_ylabel(words.figure)
    if kind == "roc":
        ax.set(xlabel="1 \N{MINUS SIGN} specificity", ylabel="Sensitivity")
    elif kind in ("gain", "rates", "densities", "threshold"):
        _name_scores(ax.yaxis if kind == "threshold" else ax.xaxis, finding, kind)


def draw_all(ax: Axes, findings: Sequence[Finding], kind: str, *, log_fpr: bool = False) -> None:
    """Several detectors. In the planes each is its observed curve, with its AUC and its rule."""
    for index, finding in enumerate(findings):
        assert finding.curve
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
        label = _label(finding, index, area=kind in PLANES)
        kinds.draw_curve(kind, scene, ax=ax, label=label, color=None, log_fpr=log_fpr)
    if kind == "roc":
        ax.set(xlabel="1 \N{MINUS SIGN} specificity", ylabel="Sensitivity")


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


def _label(finding: Finding, index: int, *, area: bool) -> str:
    assert finding.curve
    if area and finding.area:
        return f"{name_of(finding, index)}: AUC {finding.area.shown.estimate}"
    return name_of(finding, index) + (
        ", observed" if finding.curve.method == "empirical" else ", fitted"
    )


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
