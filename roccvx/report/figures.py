"""Which figures a report shows, as SVG images."""

import base64
import io
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from roccvx.errors import InputError, SolverError
from roccvx.plotting.spots import read_spots
from roccvx.report import drawing
from roccvx.summary.finding import Finding

_INCHES = 4.9, 4.0

_LOW_FPR = 0.01
"""A point under this FPR cannot be seen on a linear axis, so it gets a logarithmic one too."""

_DRAWING = threading.Lock()
"""Matplotlib's caches and its parser of mathematics serve one thread at a time."""

_CAPTIONS = {
    "roc": ("ROC curve", "Sensitivity and specificity at every threshold."),
    "rates": ("Rates against threshold", "What is gained and lost by moving the threshold."),
    "densities": ("Distributions", "Each class's values, with a density fitted to each alone."),
    "decision": (
        "Decision curve",
        "The net benefit, in true positives per case, of the best rule for one who acts at each "
        "risk, beside acting on all cases and on none.",
    ),
    "precision_recall": (
        "Precision and recall",
        "Positive predictive value at the stated prevalence, against sensitivity.",
    ),
    "gain": ("Criterion against threshold", "Where it is flat, the exact threshold matters less."),
    "threshold": (
        "Other prevalences and costs",
        "Where the threshold of least expected cost goes if the prevalence or the costs differ.",
    ),
    "cost": ("Cost curve", "The least cost of any rule, as the prevalence and the costs vary."),
    "selection": ("Model selection", "Each candidate's loss and weight, summed by family."),
}


class Picture(NamedTuple):
    """An image, as a data URL; or, with none, a caption that says why."""

    title: str
    caption: str
    source: str | None


def main(finding: Finding) -> Iterator[Picture]:
    """The figures that every reader needs, of those that the data allow."""
    assert finding.curve
    data, points = finding.curve._data, [spot.point for spot in read_spots(finding.marks)]
    yield _of_kind(finding, "roc")
    rare = any(point.constant is None and point.fpr < _LOW_FPR for point in points)
    if rare and np.any((data.rates[0] > 0) & (data.rates[0] < _LOW_FPR)):
        draw = partial(drawing.draw_one, finding=finding, kind="roc", log_fpr=True)
        yield _picture("Rare false positives", "The same, on a logarithmic axis.", draw)
    shown = {
        "rates": data.scale.has_thresholds,
        "densities": data.kind in ("scores", "histograms"),
        "decision": finding.goal and points[0].prevalence,
    }
    yield from (_of_kind(finding, kind) for kind, suits in shown.items() if suits)


def further(finding: Finding) -> Iterator[Picture]:
    """The figures for a statistician, which the page folds away."""
    assert finding.curve
    curve, point = finding.curve, read_spots(finding.marks)[0].point
    thresholds = curve._data.scale.has_thresholds
    shown = {
        "precision_recall": point.prevalence,
        "gain": thresholds and finding.goal and finding.goal.plotted and point.gain is not None,
        "threshold": thresholds and finding.goal,
        "cost": not thresholds,
        "selection": len(curve.components) > 1,
    }
    yield from (_of_kind(finding, kind) for kind, suits in shown.items() if suits)


def overview(findings: Sequence[Finding]) -> Iterator[Picture]:
    """All the observed curves together."""
    if any(finding.decisions for finding in findings):
        draw = partial(drawing.draw_all, findings=findings, kind="roc")
        yield _picture("ROC curves", "Each as observed, with its AUC.", draw)


def _of_kind(finding: Finding, kind: str) -> Picture:
    title, caption = _CAPTIONS[kind]
    if kind == "roc" and finding.bootstrap:
        caption += " The band is made to hold the whole true curve."
    try:
        return _picture(title, caption, partial(drawing.draw_one, finding=finding, kind=kind))
    except (InputError, SolverError) as error:
        return Picture(title, f"Not drawn: {error}.", None)


def _picture(title: str, caption: str, draw: Callable[[Axes], None]) -> Picture:
    image = io.BytesIO()
    with _DRAWING:
        figure = Figure(_INCHES, layout="constrained")
        draw(figure.add_subplot())
        drawing.legends_below(figure)
        figure.savefig(image, format="svg", metadata=dict.fromkeys(["Date", "Creator"]))
    source = base64.b64encode(_renumbered(image.getvalue())).decode()
    return Picture(title, caption, f"data:image/svg+xml;base64,{source}")


def _renumbered(svg: bytes) -> bytes:
    """Matplotlib's ids are random. With numbers for them, the same results give the same page."""
    root = ElementTree.fromstring(svg)
    elements = root.iterfind(".//{*}defs/*[@id]")
    links: dict[str, str] = {}
    for number, element in enumerate(elements):
        old, new = element.attrib["id"], f"d{number}"
        links |= {f"#{old}": f"#{new}", f"url(#{old})": f"url(#{new})"}
        element.set("id", new)
    for element in root.iter():
        element.attrib = {key: links.get(value, value) for key, value in element.attrib.items()}
    return bytes(ElementTree.tostring(root))
