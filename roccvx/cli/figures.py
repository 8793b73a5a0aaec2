"""The plot and the report, as the bytes of their files. Their libraries load only if asked for."""

import io
import math
from argparse import Namespace
from pathlib import Path

from roccvx.errors import InputError
from roccvx.summary.result import Result

MOST_CURVES = {"plot": 16, "report": 50}

_INCHES, _DOTS_PER_INCH = 5.0, 200


def check(n_curves: int, options: Namespace) -> None:
    """Refuse, before any curve is fitted, figures that cannot be drawn."""
    if options.log_fpr and not (options.plot and options.plot_kind in ("roc", "miss")):
        raise InputError("--log-fpr needs --plot, of the kind roc or miss")
    for key, most in MOST_CURVES.items():
        if getattr(options, key) and n_curves > most:
            raise InputError(
                f"--{key} takes up to {most} curves, and this run has {n_curves}; "
                "pass fewer scores or subgroups"
            )


def plot(result: Result, options: Namespace) -> bytes:
    """The curves with their rules: on one pair of axes if they can share it, else a panel each."""
    from matplotlib.figure import Figure

    from roccvx.plotting import style
    from roccvx.report import drawing

    drawn, kind = [finding for finding in result.findings if finding.decisions], options.plot_kind
    panels = 1 if kind in drawing.SHARED_AXES else len(drawn)
    across = math.ceil(math.sqrt(panels))
    down = math.ceil(panels / across)
    figure = Figure((_INCHES * across, _INCHES * down), layout="constrained")
    if panels < len(drawn):
        drawing.draw_all(figure.add_subplot(), result.findings, kind, log_fpr=options.log_fpr)
    else:
        for index, finding in enumerate(drawn):
            ax = figure.add_subplot(down, across, index + 1)
            drawing.draw_one(ax, finding, kind, log_fpr=options.log_fpr)
            style.title(ax, drawing.name_of(finding, index) if panels > 1 else None)
    drawing.legends_below(figure, down)
    image = io.BytesIO()
    figure.savefig(image, format=Path(options.plot).name.rpartition(".")[2], dpi=_DOTS_PER_INCH)
    return image.getvalue()


def report(result: Result) -> bytes:
    """One page with a section for each curve."""
    from roccvx.report.page import as_page

    return as_page(result).encode(errors="replace")
