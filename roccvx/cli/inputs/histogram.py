"""Two histograms on shared bins, one bin a row."""

from argparse import Namespace
from functools import partial

import numpy as np

import roccvx
from roccvx.arrays import Numbers
from roccvx.cli.files.cells import NumberReader
from roccvx.cli.files.source import Source
from roccvx.cli.files.table import ROW, Table
from roccvx.cli.inputs import columns
from roccvx.cli.inputs.detector import Detector, Study, tabulated
from roccvx.errors import InputError

_ROUNDING = 1e-9
"""Edges this close, as a share of a bin's width, are one edge computed in two ways."""


def read(source: Source, options: Namespace) -> Study:
    """One detector, or one for each subgroup, whose bins may differ."""
    edges = {side: NumberReader(getattr(options, side)) for side in ("left", "right")}
    counts = {name: columns.counts(getattr(options, name)) for name in ("negatives", "positives")}
    table = Table([source], {**edges, **counts, **columns.subgroups(options.by)})
    data = table.read()
    detectors = []
    for subgroup, where in columns.split_or_all(table, data):
        where = where[np.argsort(data["left"][where], kind="stable")]
        bins = {key: values[where] for key, values in data.items()}
        negatives, positives, direction = bins["negatives"], bins["positives"], options.direction
        fit = partial(
            roccvx.fit_histograms,
            negatives=negatives,
            positives=positives,
            edges=_edges(source.name, bins),
            direction=direction,
        )
        rows = tabulated(np.arange(where.size), negatives, positives)
        percent = table.in_percent("right")
        detectors.append(
            Detector("score", subgroup, fit, direction, rows.sizes, rows, percent=percent)
        )
    return Study(table, detectors)


def _edges(file: str, bins: dict[str, Numbers]) -> Numbers:
    left, right, rows = bins["left"], bins["right"], bins[ROW]
    if (empty := right <= left).any():
        at = empty.argmax()
        raise InputError(
            f"{file}, row {rows[at]}: the bin from {left[at]:g} to {right[at]:g} has no width; "
            "check --left and --right"
        )
    widths = right - left
    slack = _ROUNDING * np.minimum(widths[:-1], widths[1:])
    if (apart := ~np.isclose(right[:-1], left[1:], rtol=0, atol=slack)).any():
        at = apart.argmax()
        raise InputError(
            f"{file}, row {rows[at + 1]}: the bin starts at {left[at + 1]:g}, but the one before "
            f"ends at {right[at]:g}; make the bins meet, and list empty ones too"
        )
    return np.append(left, right[-1])
