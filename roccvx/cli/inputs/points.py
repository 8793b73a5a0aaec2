"""Published or measured ROC points."""

from argparse import Namespace
from functools import partial
from typing import Any

import numpy as np

import roccvx
from roccvx.arrays import Numbers
from roccvx.cli.files.cells import NumberReader
from roccvx.cli.files.names import NameReader
from roccvx.cli.files.source import Source
from roccvx.cli.files.table import Table
from roccvx.cli.inputs import columns
from roccvx.cli.inputs.detector import Detector, Study
from roccvx.errors import InputError

_KEYWORDS = ("fpr", "tpr", "thresholds", "n_negative", "n_positive", "settings")


def read(source: Source, options: Namespace) -> Study:
    """One detector, or one for each subgroup: points of different curves are not pooled."""
    sizes = {"n_negative": options.n_negative, "n_positive": options.n_positive}
    if [*sizes.values()].count(None) == 1:
        raise InputError("--n-negative and --n-positive go together; pass both or neither")
    high, wanted = 1, "a rate from 0 to 1; pass --percent if the rates run to 100"
    if options.percent:
        high, wanted = 100, "a rate from 0 to 100"
    rate = partial(NumberReader, low=0, high=high, wanted=wanted)
    readers: dict[str, NumberReader | NameReader] = {
        "fpr": rate(options.fpr or options.specificity),
        "tpr": rate(options.tpr or options.fnr),
        **columns.subgroups(options.by),
    }
    if options.threshold:
        readers["thresholds"] = NumberReader(options.threshold)
    for key, size in sizes.items():
        if isinstance(size, str):
            readers[key] = NumberReader(size, low=1, whole=True, wanted="a number of cases")
    settings = {f"setting {column}": NameReader(column) for column in options.setting or ()}
    table = Table([source], readers | settings)
    data = table.read()
    for key, complement in ("fpr", options.specificity), ("tpr", options.fnr):
        rates = _fractions(table, key, data[key], high)
        data[key] = 1 - rates if complement else rates

    if settings:
        data["settings"] = _settings(settings, data)

    percent = "thresholds" in data and table.in_percent("thresholds")
    detectors = []
    for subgroup, where in columns.split_or_all(table, data):
        points: Any = sizes | {key: data[key][where] for key in data.keys() & _KEYWORDS}
        fit = partial(roccvx.fit_points, **points)
        shared = options.n_negative and not data.keys() & sizes
        known = (options.n_negative, options.n_positive) if shared else None
        name = options.threshold or "score"
        detectors.append(Detector(name, subgroup, fit, sizes=known, percent=percent))
    return Study(table, detectors)


def _settings(readers: dict[str, NameReader], data: dict[str, Numbers]) -> Numbers:
    """Each row's setting: the cell of one column, or "blur = 2, size = 3" from several."""
    cells = [
        [f"{reader.column} = " * (len(readers) > 1) + reader.names[code] for code in data[key]]
        for key, reader in readers.items()
    ]
    return np.array([", ".join(row) for row in zip(*cells, strict=True)], dtype=object)


def _fractions(table: Table, key: str, rates: Numbers, high: int) -> Numbers:
    if table.in_percent(key):
        return rates
    if key == "tpr" and high > 1 and np.max(rates) <= 1:
        raise InputError(
            f"no rate in the column {table.readers[key].column!r} is above 1, so it seems to hold "
            "fractions; drop --percent, or put a % sign on each rate"
        )
    return rates / high
