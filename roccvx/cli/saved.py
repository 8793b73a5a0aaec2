"""The JSON result: written by ``--json``, and read back in every later release."""

import json
from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

import roccvx
from roccvx.arrays import Numbers
from roccvx.cli.files.names import name_key
from roccvx.cli.files.source import first_bytes
from roccvx.errors import InputError
from roccvx.records import FORMAT_VERSION, check_version, plain

if TYPE_CHECKING:
    from roccvx import GreyZone, OperatingPoint
    from roccvx.cli.inputs.detector import Study
    from roccvx.summary.result import Result

SavedRule: TypeAlias = "OperatingPoint | GreyZone"

MOST_BYTES = 2**28
"""Ten thousand subgroups take under half of this, so a longer file is something else."""

_REMEDY = "save a result with roccvx analyze --json"
_HEADLINE = (
    *("auc", "auc_interval", "rule", "performance", "operating_point", "grey_zone"),
    *("intervals", "rule_intervals"),
)
"""What of the first result is repeated at the top, where a script with one score looks."""


@dataclass(frozen=True, slots=True)
class Rules:
    """What ``apply`` and ``evaluate`` need of a saved result."""

    points: dict[str, dict[str | None, SavedRule]]
    """By score, and then by subgroup; None stands for all rows."""
    percent: dict[str, bool]
    by: str | None
    order: list[str] | None

    def of(self, score: str, subgroup: str | None) -> "SavedRule | None":
        """A subgroup's rule, however its name is spelt now."""
        key, rules = subgroup and name_key(subgroup), self.points[score]
        found = (rule for name, rule in rules.items() if (name and name_key(name)) == key)
        return rules.get(subgroup) or next(found, None)

    def check_percent(
        self, score: str, rule: SavedRule, values: Numbers, in_percent: bool, column: str
    ) -> None:
        """20% is read as 0.2, so a side without per cent signs must hold fractions too."""
        if in_percent == self.percent[score]:
            return
        unsigned = [end.threshold for end in ends_of(rule)] if in_percent else values
        sizes = np.abs(np.asarray(unsigned, dtype=float))
        if ((sizes > 1) & np.isfinite(sizes)).any():
            here, there = ("has", "had none") if in_percent else ("lacks", "had them")
            raise InputError(
                f"the column {column!r} {here} per cent signs, and the scores behind the rule "
                f"{there}; write both the same way"
            )


def ends_of(rule: Any) -> "list[OperatingPoint]":
    """A point, or both ends of a grey zone."""
    return [getattr(rule, end, rule) for end in ("rule_out", "rule_in")]


def as_json(result: "Result", study: "Study", criterion: str | None, options: Namespace) -> str:
    """One strict JSON object with the results, and all that it takes to repeat the run."""
    results = [
        record | {"percent": detector.percent}
        for detector, finding in zip(study.detectors, result.findings, strict=True)
        for record in finding.records()
    ]
    headline = {key: results[0][key] for key in _HEADLINE}
    record = {"input": study.to_dict(), "remarks": study.remarks, "criterion": criterion}
    return dumped(headline | record | {"results": results} | result.to_dict(), options)


def dumped(record: dict[str, Any], options: Namespace) -> str:
    """A command's record, with the versions and the options."""
    settings = {key: value for key, value in vars(options).items() if value is not None}
    versions = {"format_version": FORMAT_VERSION, "roccvx_version": roccvx.__version__}
    run = {"arguments": settings.pop("arguments"), "options": settings}
    return json.dumps(plain(versions | record | run), indent=2, allow_nan=False)


def read_rules(name: str) -> Rules:
    """The decision rules in a file that holds the output of ``--json``, in any format so far."""
    if not Path(name).exists():
        raise InputError(f"there is no file {name!r}; {_REMEDY}")
    try:
        record = json.loads(first_bytes(Path(name), MOST_BYTES))
        check_version({"format_version": record["format_version"]})
        results, options = record["results"], record["options"]
        rules = Rules({}, {}, options.get("by"), options.get("order"))
        for result in results:
            if (rule := _rule(result)) and ends_of(rule)[0].threshold is not None:
                rules.points.setdefault(result["score"], {})[result["subgroup"]] = rule
                rules.percent[result["score"]] = result["percent"]
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError(f"{name} is not a saved result; {_REMEDY}") from None
    if not rules.points:
        raise InputError(f"{name} holds no threshold; {_REMEDY}")
    return rules


def _rule(result: dict[str, Any]) -> "SavedRule | None":
    if zone := result.get("grey_zone"):
        return roccvx.GreyZone.from_dict(zone)
    point = result["operating_point"]
    return roccvx.OperatingPoint.from_dict(point) if point else None
