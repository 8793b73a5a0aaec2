"""``--table``: every cut-off of every detector, with its counts and rates, as CSV."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np

from roccvx.cli.findings import Examined
from roccvx.operating.criterion import Prior

_COLUMNS = (
    "tp",
    "fp",
    "fn",
    "tn",
    "sensitivity",
    "specificity",
    "youden",
    "lr_positive",
    "lr_negative",
)


def as_csv(examined: Sequence[Examined], prior: Prior | None) -> bytes:
    """A row for each cut-off. Predictive values are there only for a stated `prior`."""
    import pyarrow as pa
    from pyarrow import csv

    file, names = io.BytesIO(), _COLUMNS + ("precision", "npv") * (prior is not None)
    for detector, finding in examined:
        if finding.error:
            continue
        table = (finding.curve or detector.fit(method="empirical")).cutoffs(prior or "sample")
        direction = detector.direction if detector.categories is not None else table.direction
        sign = ">=" if direction == "higher" else "<="
        texts = {"score": _as_text(detector.score), "subgroup": _as_text(detector.subgroup or "")}
        columns: dict[str, Any] = {
            name: pa.repeat(text, table.tp.size)
            for name, text in (texts | {"positive_if": sign}).items()
        }
        columns["threshold"] = _thresholds(
            table.threshold, table.tp.size, Examined(detector, finding)
        )
        columns |= {name: pa.array(getattr(table, name), from_pandas=True) for name in names}
        csv.write_csv(pa.table(columns), file, csv.WriteOptions(include_header=not file.tell()))
    return file.getvalue()


def _thresholds(thresholds: Any, size: int, examined: Examined) -> Any:
    """The cut-offs in the file's own terms."""
    detector, finding = examined
    beyond = np.inf if detector.direction == "higher" else -np.inf
    if ratings := finding.naming.ticks():
        return [*map(_as_text, ratings), str(beyond)]
    if thresholds is None:
        return [None] * size
    # All the values past a detection limit stand as one score, which is no cut-off to print.
    unmeasured = detector.limits[detector.direction == "lower"]
    return np.where(thresholds == unmeasured, -beyond, thresholds)


def _as_text(name: str) -> str:
    """A name from the file, which a spreadsheet must not take for a formula."""
    is_number = name.removeprefix("-").replace(".", "", 1).isdecimal()
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) and not is_number else name
