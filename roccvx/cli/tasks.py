"""What a command does with each detector, beyond its area: nothing, or choosing its rule."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from roccvx.cli.comparisons import by_score
from roccvx.cli.findings import Examined, in_options
from roccvx.cli.inputs.detector import Detector
from roccvx.errors import InfeasibleError, InputError
from roccvx.summary.finding import Finding

if TYPE_CHECKING:
    from roccvx.summary.allocation import Allotment, SharedLimits
    from roccvx.summary.decision import Goal


@dataclass(frozen=True)
class Task:
    """The task of ``auc``, which asks for nothing more."""

    options: Namespace

    @property
    def criterion(self) -> str | None:
        """The name of the criterion, if rules are chosen."""
        return None

    def opening(self) -> list[str]:
        """Sentences on what was asked for."""
        return []

    def step(self, detector: Detector, finding: Finding) -> None:
        """Add to one detector's finding."""

    def finish(self, examined: Sequence[Examined]) -> "list[Allotment]":
        """Add what takes all the findings together."""
        return []


@dataclass(frozen=True)
class Choose(Task):
    """Fit each curve, and choose its own rule."""

    name: str
    goal: "Goal"

    @property
    def criterion(self) -> str:
        return self.name

    def opening(self) -> list[str]:
        options, aim = self.options, self.goal.aim
        if self.name == "youden" and options.criterion is None:
            aim += ", since no prior or costs were given (see --prior, --cost-fp and --cost-fn)"
        drawn = f"; {options.resamples:,} resamples, seed {options.seed}" * bool(options.resamples)
        return [f"Criterion: {aim}.", f"Method: {options.method}{drawn}."]

    def step(self, detector: Detector, finding: Finding) -> None:
        options, bootstrap = self.options, None
        curve = finding.curve = detector.fit(method=options.method)
        try:
            if options.resamples:
                bootstrap = curve.bootstrap(
                    options.resamples, options.seed, method=options.bootstrap
                )
        except (InputError, InfeasibleError) as error:
            finding.remarks.append(f"The best threshold has no interval: {in_options(error)}.")
        finding.decide(self.goal, bootstrap, options.confidence)
        if not (options.plot or options.report):
            finding.bootstrap = None  # thousands of subgroups' replicates would fill the memory


@dataclass(frozen=True)
class Allocate(Task):
    """Fit each subgroup's curve, and then choose all their rules together."""

    limits: "SharedLimits"

    @property
    def criterion(self) -> str:
        return "bayes"

    def opening(self) -> list[str]:
        return [f"Criterion: {self.limits.aim}.", f"Method: {self.options.method}."]

    def step(self, detector: Detector, finding: Finding) -> None:
        if detector.subgroup is not None:
            finding.curve = detector.fit(method=self.options.method)

    def finish(self, examined: Sequence[Examined]) -> "list[Allotment]":
        allotments = []
        for subgroups in by_score(examined).values():
            for _, finding in subgroups:
                if finding.error:
                    raise InputError(
                        f"the shared limits cover every subgroup, but {finding.name} has no "
                        f"curve: {finding.error}"
                    )
            findings = {str(finding.subgroup): finding for _, finding in subgroups}
            volumes = {str(detector.subgroup): _volume(detector) for detector, _ in subgroups}
            allotments.append(self.limits.allocate(findings, volumes, self.options.confidence))
        return allotments


def _volume(detector: Detector) -> float:
    """A subgroup's number of cases, or their total weight."""
    if detector.rows and "sample_weight" in (keywords := detector.rows.keywords):
        return float(np.sum(keywords["sample_weight"] * keywords.get("counts", 1)))
    if detector.sizes is None:
        raise InputError(
            "shared limits need the subgroups' sizes; pass --n-negative and --n-positive"
        )
    return sum(detector.sizes)


def read_task(options: Namespace) -> Task:
    """The task of a command. Its modules load only now, since ``auc`` needs none of them."""
    if options.command == "auc":
        return Task(options)
    if options.command == "evaluate":
        from roccvx.cli.evaluate import read_evaluation

        return read_evaluation(options)
    from roccvx.cli.goal import criterion_name, read_goal
    from roccvx.summary.allocation import SharedLimits

    goal = read_goal(options)
    if isinstance(goal, SharedLimits):
        return Allocate(options, goal)
    return Choose(options, criterion_name(options), goal)
