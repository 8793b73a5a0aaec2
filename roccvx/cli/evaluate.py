"""``roccvx evaluate``: given cut-offs, or a saved rule, counted on labelled scores."""

from argparse import Namespace
from dataclasses import dataclass
from typing import Any

from roccvx.cli.files.header import fold, listed
from roccvx.cli.inputs.detector import Detector
from roccvx.cli.saved import Rules, ends_of, read_rules
from roccvx.cli.tasks import Task
from roccvx.errors import InputError
from roccvx.operating.grey_zone import GreyZone
from roccvx.summary.cutoff import Cutoff
from roccvx.summary.decision import Decision
from roccvx.summary.finding import Finding
from roccvx.summary.zone import Zone


@dataclass(frozen=True)
class Thresholds(Task):
    """Count each of ``--threshold`` on each detector."""

    def step(self, detector: Detector, finding: Finding) -> None:
        assert detector.rows
        for threshold in self.options.threshold:
            if detector.percent and abs(threshold) > max(1, abs(detector.rows.scores).max()):
                raise InputError(
                    f"{detector.score!r} has per cent signs, and none of it reaches "
                    f"{100 * threshold:g}%; write --threshold {threshold:g}%"
                )
            detector.check_threshold(threshold)
        finding.curve = detector.fit(method="empirical")
        finding.decisions = [
            _counted(each, finding, self.options) for each in self.options.threshold
        ]


@dataclass(frozen=True)
class SavedRules(Task):
    """Count a saved result's rule: a subgroup's own if it has one, else that for all rows."""

    rules: Rules
    saved_names: dict[str, str]
    """The saved score whose rule each column gets."""

    def opening(self) -> list[str]:
        return [f"The rules are those saved in {self.options.rule}."]

    def step(self, detector: Detector, finding: Finding) -> None:
        assert detector.rows
        score = self.saved_names.get(detector.score) or next(iter(self.saved_names.values()))
        pooled, subgroup = self.rules.of(score, None), detector.subgroup
        same_column = fold(self.options.by or "") == fold(self.rules.by or "")
        own = self.rules.of(score, subgroup) if same_column or pooled is None else None
        if (rule := own or pooled) is None:
            if subgroup is None:
                return
            raise InputError(f"{self.options.rule} has no rule for this subgroup")
        if subgroup is not None and self.rules.by and not own:
            finding.remarks.append("This subgroup has no saved rule, so it gets that of all rows.")
        self.rules.check_percent(
            score, rule, detector.rows.scores, detector.percent, detector.score
        )
        for end in ends_of(rule):
            detector.check_threshold(end.threshold)
        finding.curve = detector.fit(method="empirical")
        finding.decisions = [_counted(rule, finding, self.options)]


def read_evaluation(options: Namespace) -> Task:
    """The task. A saved rule fills in the scores, directions and subgroups that were not given."""
    if options.threshold:
        if not (options.score or options.positives_file):
            raise InputError("--threshold needs --score, the column to which it applies")
        options.direction = options.direction or ["higher"]
        return Thresholds(options)
    rules = read_rules(options.rule)
    if rules.order:
        raise InputError(
            f"{options.rule} has a rule on ratings in words, and evaluate reads numbers; for its "
            "counts on new cases, run roccvx ratings on them with --table"
        )
    columns = options.score or [*rules.points]
    names = {column: _saved_name(column, rules, options.rule) for column in columns}
    saved = [
        ends_of(next(iter(rules.points[name].values())))[0].direction for name in names.values()
    ]
    if options.direction and options.direction not in (saved, [*{*saved}]):
        raise InputError(f"{options.rule} has the direction {','.join(saved)}; drop --direction")
    options.direction = saved
    if not options.positives_file:
        options.score = columns
    if any(None not in rules.points[name] for name in names.values()):
        options.by = options.by or rules.by
    return SavedRules(options, rules, names)


def _saved_name(column: str, rules: Rules, file: str) -> str:
    matching = [name for name in rules.points if fold(name) == fold(column)]
    if not matching and len(rules.points) > 1:
        raise InputError(f"{file} has rules for {listed(rules.points)}, and none for {column!r}")
    return (matching or [*rules.points])[0]


def _counted(rule: Any, finding: Finding, options: Namespace) -> Decision:
    assert finding.curve
    common: dict[str, Any] = {"naming": finding.naming, "level": options.confidence}
    common["performance"] = finding.curve.evaluate(rule, options.prior, options.confidence)
    return (
        Zone(**common, zone=rule, chosen=False) if isinstance(rule, GreyZone) else Cutoff(**common)
    )
