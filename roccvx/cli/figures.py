"""The plot and the report, as the bytes of their files. Their libraries load only if asked for."""

import io
import math
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from roccvx.cli.findings import Finding, Pair
from roccvx.cli.goal import Goal
from roccvx.cli.words import name_of
from roccvx.errors import InputError

MOST_CURVES = {"plot": 16, "report": 50}

_INCHES, _DOTS_PER_INCH = 5.0, 200
_ONE_CURVE_A_PANEL = ("densities", "selection")
_WITH_BAND = ("roc", "miss", "det")


def check_room(n_curves: int, options: Namespace) -> None:
    """Refuse, before any is fitted, more curves than can be told apart."""
    for key, most in MOST_CURVES.items():
        if getattr(options, key) and n_curves > most:
            raise InputError(
                f"--{key} takes up to {most} curves, and this run has {n_curves}; "
                "pass fewer scores or subgroups"
            )


def plot(findings: Sequence[Finding], goal: Goal, options: Namespace) -> bytes:
    """The curves with their points; a single curve also has its confidence band."""
    from matplotlib.figure import Figure

    drawn, kind = [finding for finding in findings if finding.point], options.plot_kind
    panels = len(drawn) if kind in _ONE_CURVE_A_PANEL else 1
    across = math.ceil(math.sqrt(panels))
    down = math.ceil(panels / across)
    figure = Figure((_INCHES * across, _INCHES * down), layout="constrained")
    axes = [figure.add_subplot(down, across, panel + 1) for panel in range(panels)]
    for index, finding in enumerate(drawn):
        assert finding.curve
        band = None
        if finding.bootstrap and len(drawn) == 1 and kind in _WITH_BAND:
            band = finding.bootstrap.band(confidence_level=options.confidence)
        finding.curve.plot(
            kind=kind,
            points=[finding.curve.operating_point(goal.criterion, prior=goal.prior)],
            band=band,
            ax=axes[index % panels],
            label=_name(finding, options),
        )
    image = io.BytesIO()
    figure.savefig(image, format=Path(options.plot).name.rpartition(".")[2], dpi=_DOTS_PER_INCH)
    return image.getvalue()


def report(
    title: str, findings: Sequence[Finding], pairs: Sequence[Pair], goal: Goal, options: Namespace
) -> bytes:
    """One page with a section for each curve."""
    from roccvx.report import Section, render

    sections = [
        Section(
            _name(finding, options),
            finding.curve,
            goal.criterion,
            bootstrap=finding.bootstrap,
            auc=finding.auc_interval,
            confidence_level=options.confidence,
            prior=goal.prior,
        )
        for finding in findings
        if finding.curve and finding.point
    ]
    comparisons = [
        (
            name_of(pair.first, pair.subgroup, options),
            name_of(pair.second, pair.subgroup, options),
            pair.comparison,
        )
        for pair in pairs
    ]
    return render(sections, title=title, comparisons=comparisons).encode(errors="replace")


def _name(finding: Finding, options: Namespace) -> str:
    return name_of(finding.detector.score, finding.detector.subgroup, options)
