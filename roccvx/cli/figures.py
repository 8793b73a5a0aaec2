"""The plot and the report, as the bytes of their files. Their libraries load only if asked for."""

import io
import math
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from roccvx.cli.findings import Finding, Outcome
from roccvx.cli.goal import Goal
from roccvx.cli.words import name_of, rating_name
from roccvx.errors import InputError

MOST_CURVES = {"plot": 16, "report": 50}

_INCHES, _DOTS_PER_INCH = 5.0, 200
_WITH_BAND = ("roc", "miss", "det")
_SHARED_AXES = (*_WITH_BAND, "precision_recall", "cost")
"""The other kinds have an axis in a score's own units, so each curve gets a panel."""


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


def plot(findings: Sequence[Finding], goal: Goal, options: Namespace) -> bytes:
    """The curves with their points; a single curve also has its confidence band."""
    from matplotlib.figure import Figure

    drawn, kind = [finding for finding in findings if finding.point], options.plot_kind
    panels = 1 if kind in _SHARED_AXES else len(drawn)
    across = math.ceil(math.sqrt(panels))
    down = math.ceil(panels / across)
    figure = Figure((_INCHES * across, _INCHES * down), layout="constrained")
    axes = [figure.add_subplot(down, across, panel + 1) for panel in range(panels)]
    alone = len(drawn) == panels
    for index, finding in enumerate(drawn):
        assert finding.curve
        point: Any = finding.curve.operating_point(goal.criterion, prior=goal.prior)
        band, level = None, options.confidence
        if finding.bootstrap and alone:
            point = finding.bootstrap.operating_point(goal.criterion, level, prior=goal.prior)
            band = finding.bootstrap.band(confidence_level=level) if kind in _WITH_BAND else None
        finding.curve.plot(
            kind,
            points=[point],
            band=band,
            criterion=goal.criterion,
            ax=axes[index % panels],
            label=_name(finding, options),
            observed=alone,
            guides=alone,
            log_fpr=options.log_fpr,
        )
    image = io.BytesIO()
    figure.savefig(image, format=Path(options.plot).name.rpartition(".")[2], dpi=_DOTS_PER_INCH)
    return image.getvalue()


def report(outcome: Outcome, goal: Goal) -> bytes:
    """One page with a section for each curve."""
    from roccvx.report import Section, render

    study, findings, options = outcome.study, outcome.findings, outcome.options
    left_out = study.remarks + [
        f"No result for {_name(finding, options)}: {finding.error}."
        for finding in findings
        if finding.error
    ]
    sections = [
        Section(
            _name(finding, options),
            finding.curve,
            goal.criterion,
            bootstrap=finding.bootstrap,
            auc=finding.auc_interval,
            confidence_level=options.confidence,
            prior=goal.prior,
            ratings=_ratings(finding, options),
            notes=[*finding.notes, *left_out],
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
        for pair in outcome.pairs
    ]
    title = Path(study.name).name
    return render(sections, title=title, comparisons=comparisons).encode(errors="replace")


def _ratings(finding: Finding, options: Namespace) -> list[str] | None:
    categories = finding.detector.categories
    return None if categories is None else [rating_name(each, options) for each in categories]


def _name(finding: Finding, options: Namespace) -> str:
    return name_of(finding.detector.score, finding.detector.subgroup, options)
