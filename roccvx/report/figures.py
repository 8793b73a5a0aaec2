"""The report's figures, as SVG images. They hold no text of the user's, so no font can lack it."""

import base64
import io
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from roccvx.errors import InputError, SolverError
from roccvx.report.section import Section

_INCHES = 4.9, 4.2

_LOW_FPR = 0.01
"""A point under this FPR cannot be seen on a linear axis, so it gets a logarithmic one too."""


class Picture(NamedTuple):
    """An image, as a data URL; or, with none, a caption that says why."""

    title: str
    caption: str
    source: str | None


def of_section(section: Section) -> Iterator[Picture]:
    """Every figure that the section's data and criterion allow."""
    curve, point, data, boot = section.curve, section.point, section.data, section.bootstrap
    plot = partial(curve.plot, points=[section.intervals or point], criterion=section.criterion)
    band = boot.band(confidence_level=section.confidence_level) if boot else None
    inside = f" The band holds the whole true curve with {section.level} confidence." * bool(band)
    yield _picture(
        "ROC curve", f"The curve and its chosen point.{inside}", partial(plot, band=band)
    )
    rare = point.constant is None and point.fpr < _LOW_FPR
    if rare and np.any((data.rates[0] > 0) & (data.rates[0] < _LOW_FPR)):
        caption = "The same, with a logarithmic false positive rate."
        yield _picture("Rare false alarms", caption, partial(plot, band=band, log_fpr=True))
    if point.prevalence is not None:
        caption = (
            "How many calls are right at the stated prior, against how many positives are found."
        )
        yield _picture(
            "Precision and recall", caption, partial(plot, "precision_recall", band=band)
        )
    if data.kind in ("scores", "histograms"):
        caption = "Each class's scores, with a density spline fitted to each on its own."
        try:
            yield _picture("Densities", caption, partial(plot, "densities"))
        except (InputError, SolverError) as error:
            yield Picture("Densities", f"Not drawn: {error}.", None)
    if data.scale.has_thresholds:
        yield from _against_threshold(section, plot)
    else:
        caption = "The least cost that any rule reaches, as the prior and the costs vary."
        yield _picture("Cost curve", caption, partial(plot, "cost", band=band))
    if len(curve.components) > 1:
        caption = "Each candidate's loss and weight. The legend sums the weights of a family."
        yield _picture("Model selection", caption, partial(curve.plot, "selection"))


def overview(sections: Sequence[Section]) -> Picture:
    """All the curves together. The page's table of detectors is their legend."""

    def draw(ax: Axes) -> None:
        for section in sections:
            section.curve.plot(ax=ax, points=[section.point], observed=False, guides=False)

    return _picture("ROC curves", "Each detector's line is as in the table.", draw)


def _against_threshold(section: Section, plot: Callable[..., Axes]) -> Iterator[Picture]:
    point, names = section.point, section.rating_names
    order = f" Index 0 is rating {names[0]}." if names and section.ratings is not None else ""
    if point.gain is not None:
        caption = f"The flatter the peak, the less the exact threshold matters.{order}"
        yield _picture("Gain against threshold", caption, partial(plot, "gain"))
    caption = f"Sensitivity and specificity of every rule.{order}"
    yield _picture("Rates against threshold", caption, partial(plot, "rates"))
    caption = f"Where the Bayes threshold goes if the prior, or else the costs, differ.{order}"
    yield _picture("Other priors and costs", caption, partial(plot, "threshold"))


def _picture(title: str, caption: str, draw: Callable[..., object]) -> Picture:
    image = io.BytesIO()
    # With a fixed salt and no date, the same results give the same bytes.
    with matplotlib.style.context(["default", {"svg.hashsalt": "roccvx"}]):
        figure = Figure(_INCHES, layout="constrained")
        draw(ax=figure.add_subplot())
        figure.savefig(image, format="svg", metadata=dict.fromkeys(["Date", "Creator"]))
    source = f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}"
    return Picture(title, caption, source)
