"""The JSON result: written by ``--json``, and read back by ``apply`` in every later release."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import roccvx
from roccvx.cli.files.source import first_bytes
from roccvx.cli.findings import Finding, Outcome
from roccvx.errors import InputError
from roccvx.records import FORMAT_VERSION, check_version, plain

if TYPE_CHECKING:
    from roccvx import OperatingPoint

MOST_BYTES = 2**28
"""Ten thousand subgroups take a tenth of this, so a longer file is something else."""

_REMEDY = "save a result with roccvx analyze --json"
_HEADLINE = ("auc", "auc_interval", "operating_point", "intervals", "rule_intervals")
"""What of the first result is repeated at the top, where a script with one score looks."""


@dataclass(frozen=True, slots=True)
class Rules:
    """What ``apply`` needs of a saved result."""

    points: "dict[str, dict[str | None, OperatingPoint]]"
    """By score, and then by subgroup; None stands for all rows."""
    percent: dict[str, bool]
    by: str | None
    order: list[str] | None


def as_json(outcome: Outcome) -> str:
    """One strict JSON object with the results, and all that it takes to repeat the run."""
    results = [_result(finding) for finding in outcome.findings]
    settings = {key: value for key, value in vars(outcome.options).items() if value is not None}
    record = {
        "format_version": FORMAT_VERSION,
        "roccvx_version": roccvx.__version__,
        **{key: results[0][key] for key in _HEADLINE},
        "arguments": settings.pop("arguments"),
        "options": settings,
        "input": outcome.study.to_dict(),
        "criterion": outcome.goal and outcome.goal.name,
        "results": results,
        "comparisons": [
            {"first": pair.first, "second": pair.second, "subgroup": pair.subgroup}
            | pair.comparison.to_dict()
            for pair in outcome.pairs
        ],
    }
    return json.dumps(plain(record), indent=2, allow_nan=False)


def read_rules(name: str) -> Rules:
    """The decision rules in a file that holds the output of ``--json``."""
    if not Path(name).exists():
        raise InputError(f"there is no file {name!r}; {_REMEDY}")
    try:
        record = json.loads(first_bytes(Path(name), MOST_BYTES))
        check_version({"format_version": record["format_version"]})
        results, options = record["results"], record["options"]
        rules = Rules({}, {}, options.get("by"), options.get("order"))
        for result in results:
            if saved := result["operating_point"]:
                point = roccvx.OperatingPoint.from_dict(saved)
                if point.threshold is not None:
                    rules.points.setdefault(result["score"], {})[result["subgroup"]] = point
                    rules.percent[result["score"]] = result["percent"]
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError(f"{name} is not a saved result; {_REMEDY}") from None
    if not rules.points:
        raise InputError(f"{name} holds no threshold; {_REMEDY}")
    return rules


def _result(finding: Finding) -> dict[str, Any]:
    detector, curve = finding.detector, finding.curve
    n_negative, n_positive = detector.sizes or (None, None)
    return {
        "score": detector.score,
        "subgroup": detector.subgroup,
        "percent": detector.percent,
        "n_negative": n_negative,
        "n_positive": n_positive,
        "auc": finding.auc,
        "auc_interval": finding.auc_interval,
        "auc_bounds": finding.auc_bounds,
        "method": curve and curve.method,
        "curve_auc": curve and curve.auc(),
        "parameters": getattr(curve, "parameters", None),
        "operating_point": finding.point and finding.point.to_dict(),
        "intervals": finding.intervals,
        "rule_intervals": finding.rule_intervals,
        "notes": finding.notes,
        "error": finding.error,
    }
