"""The tests between findings: of scores on the same rows, and of a score's subgroups."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

import roccvx
from roccvx.cli.findings import Examined
from roccvx.cli.inputs.detector import Detector
from roccvx.errors import InputError
from roccvx.summary.result import Pair, Spread
from roccvx.uncertainty.interval import Interval


def compare_scores(examined: Sequence[Examined], options: Namespace) -> Iterator[Pair]:
    """Every pair of scores within a subgroup, where the rows are at hand and are enough."""
    subgroups: dict[str | None, list[Detector]] = {}
    for detector, finding in examined:
        if finding.area and finding.area.interval and detector.rows:
            subgroups.setdefault(detector.subgroup, []).append(detector)
    for subgroup, detectors in subgroups.items():
        for first, second in combinations(detectors, 2):
            assert first.rows and second.rows
            try:
                comparison = roccvx.compare_auc(
                    first.rows.positive,
                    first.rows.scores,
                    second.rows.scores,
                    direction=first.direction,
                    direction_b=second.direction,
                    confidence_level=options.confidence,
                    alternative=options.alternative or "two-sided",
                    **first.rows.keywords,
                )
            except InputError as error:
                yield Pair(first.score, second.score, None, subgroup, str(error))
            else:
                yield Pair(first.score, second.score, comparison, subgroup)


def by_score(examined: Sequence[Examined]) -> dict[str, list[Examined]]:
    """Each score's subgroups."""
    scores: dict[str, list[Examined]] = {}
    for each in examined:
        if each.detector.subgroup is not None:
            scores.setdefault(each.detector.score, []).append(each)
    return scores


def compare_subgroups(examined: Sequence[Examined]) -> Iterator[Spread]:
    """Whether each score's subgroups differ in AUC, and in their best thresholds."""
    for score, subgroups in by_score(examined).items():
        figures: dict[str, list[Interval]] = {}
        for _, finding in subgroups:
            found = {"AUC": finding.area.interval} if finding.area and finding.area.interval else {}
            for decision in finding.decisions:
                found |= decision.best_thresholds
            for figure, interval in found.items():
                figures.setdefault(figure, []).append(interval)
        dependent = _share_groups([detector for detector, _ in subgroups])
        for figure, intervals in figures.items():
            if dependent:
                yield Spread(score, figure, None, "some ids of --group lie in several subgroups")
            elif sum(np.isfinite(interval.estimate) for interval in intervals) < 2:
                yield Spread(score, figure, None, "fewer than two subgroups have one")
            else:
                yield Spread(score, figure, roccvx.homogeneity(intervals))


def _share_groups(detectors: Sequence[Detector]) -> bool:
    ids = [np.unique(d.rows.keywords.get("groups", [])) for d in detectors if d.rows]
    return bool(ids) and np.unique(np.concatenate(ids)).size < sum(map(len, ids))
