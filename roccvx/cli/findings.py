"""Each detector's finding: its area, and whatever more the command asks of it."""

import re
from argparse import Namespace
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import roccvx
from roccvx.cli.inputs.detector import Detector
from roccvx.cli.progress import progress
from roccvx.errors import InfeasibleError, InputError
from roccvx.summary.finding import Area, Finding
from roccvx.summary.naming import Naming, Ratings

_BACKWARDS = 0.4
"""An area under this is worth a remark even where its interval reaches one half."""

_FLAGS = {
    "confidence_level": "--guarantee",
    "n_negative": "--n-negative",
    "n_positive": "--n-positive",
    "n_resamples": "--resamples",
    "settings": "--setting",
}


class Examined(NamedTuple):
    """A detector, and what has been found of it."""

    detector: Detector
    finding: Finding


def examine(
    detectors: Sequence[Detector], options: Namespace, step: Callable[[Detector, Finding], None]
) -> list[Examined]:
    """Find each detector's area, then take the `step`. One that fails does not stop the others."""
    examined = [Examined(detector, _blank(detector, options)) for detector in detectors]
    with progress(total=len(examined), unit=" curves", disable=len(examined) == 1) as bar:
        for detector, finding in examined:
            try:
                finding.area = _area(detector, options)
                step(detector, finding)
            except (InputError, InfeasibleError) as error:
                finding.error = in_options(error)
            bar.update(1)
    if all(finding.error for _, finding in examined):
        first = examined[0].finding
        raise InputError(". ".join([str(first.error), *(first.area.notes if first.area else ())]))
    return examined


def in_options(error: Exception) -> str:
    """A message of the library's, with its keywords spelt as the options that set them."""
    message = re.sub(r"\b(method|prior)='(\w+)'", r"--\1 \2", str(error))
    return re.sub(r"\b(?:{})\b=?".format("|".join(_FLAGS)), _as_flag, message)


def _as_flag(keyword: re.Match[str]) -> str:
    return _FLAGS[keyword[0].rstrip("=")] + " " * keyword[0].endswith("=")


def _blank(detector: Detector, options: Namespace) -> Finding:
    score, subgroup, naming = detector.score, detector.subgroup, Naming(detector.score)
    if detector.categories is not None:
        naming = Ratings(score, detector.categories.tolist(), detector.direction, options.order)
    if options.by:
        name = f"{score}, all rows" if subgroup is None else f"{score}, {options.by} = {subgroup}"
    else:
        name = score if subgroup is None else f"table {subgroup}"
    remarks = ["Thresholds are fractions: 20% is 0.2."] * (detector.percent and "prior" in options)
    return Finding(
        name=name, naming=naming, subgroup=subgroup, sizes=detector.sizes, remarks=remarks
    )


def _area(detector: Detector, options: Namespace) -> Area:
    if detector.sizes and 0 in detector.sizes:
        lacking = "positive" if detector.sizes[0] else "negative"
        raise InputError(f"there are no {lacking} cases; a curve needs both classes")
    notes: list[str] = []

    def attempt(what: str, call: Any, *data: Any, **keywords: Any) -> Any:
        try:
            return call(*data, confidence_level=options.confidence, **keywords)
        except InputError as error:
            notes.append(f"The AUC has no {what}: {error}.")
            return None

    interval = test = bounds = None
    tested = options.against_chance or options.alternative
    if rows := detector.rows:
        data = rows.positive, rows.scores
        keywords: dict[str, Any] = {"direction": detector.direction, **rows.keywords}
        method, sides = options.auc_interval, options.alternative or "two-sided"
        interval = attempt("interval", roccvx.auc_interval, *data, method=method, **keywords)
        if tested and interval:
            test = attempt("test", roccvx.compare_auc, *data, None, alternative=sides, **keywords)
        keywords.pop("groups", None)
        estimate = interval.estimate if interval else roccvx.auc(*data, **keywords)
    elif tested or options.auc_interval != "auto":
        raise InputError(
            "--against-chance, --alternative and --auc-interval need the cases themselves, which "
            "ROC points and --stream do not keep; drop them"
        )
    elif detector.sketch is not None:
        interval, area = attempt("interval", detector.sketch.auc_interval), detector.sketch.auc()
        estimate, bounds = area.estimate, (area.low, area.high)
    else:
        estimate = detector.fit(method="empirical").auc()
    if estimate < _BACKWARDS or (interval and interval.high < 0.5):
        notes.append(f"The AUC is clearly under 0.5. {_why_backwards(detector, options)}")
    return Area(estimate, interval, test, bounds, tuple(notes))


def _why_backwards(detector: Detector, options: Namespace) -> str:
    if options.command == "points":
        return "Check that each column holds the rate that its option names."
    other = "lower" if detector.direction == "higher" else "higher"
    classes = "--positive" if options.label else "--negatives and --positives"
    return (
        f"If {other} values point to the positive class, pass --direction {other}; "
        f"if the classes are swapped, check {classes}."
    )
