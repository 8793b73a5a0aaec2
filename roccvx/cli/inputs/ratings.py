"""Rating tables: a case or a count a row, a rating a row, or a whole table a row."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial

import numpy as np

import roccvx
from roccvx.arrays import Ints, Numbers
from roccvx.cli.files.cells import NumberReader
from roccvx.cli.files.names import NameReader, name_key, ordered
from roccvx.cli.files.source import Source
from roccvx.cli.files.table import ROW, Table
from roccvx.cli.inputs import classes, columns
from roccvx.cli.inputs.detector import Detector, Study, tabulated
from roccvx.errors import InputError

MOST_CATEGORIES = 1000

_CLASSES = ("negatives", "positives")


def read(source: Source, options: Namespace) -> Study:
    """The detectors of whichever layout the options describe."""
    widths = {len(getattr(options, name) or ()) for name in _CLASSES}
    labelled = options.label or options.count or options.positive or options.negative
    if options.rating and ((widths == {0} and options.label) or (widths == {1} and not labelled)):
        return _long(source, options)
    if len(widths) == 1 and min(widths) > 1 and not (options.rating or labelled or options.order):
        return _wide(source, options)
    raise InputError(
        "the options describe no rating table; pass --rating with --label, or --rating with one "
        "column each of --negatives and --positives, or just those two with a column per rating"
    )


def rating_reader(column: str, order: list[str] | None) -> NumberReader | NameReader:
    """The reader of numbers, or of the words of ``--order``, which it counts from 0."""
    if order is None:
        return NumberReader(column)
    if len(set(map(name_key, order))) < len(order):
        raise InputError("--order names a rating twice; name each once, from lowest to highest")
    return ordered(column, order, "is not among the ratings {names}; correct it, or --order")


def _long(source: Source, options: Namespace) -> Study:
    readers = {"rating": rating_reader(options.rating, options.order)}
    readers |= columns.subgroups(options.by)
    if options.label:
        readers |= {"counts": columns.counts(options.count)} if options.count else {}
        table = classes.labelled(source, readers, options)
    else:
        readers |= {name: columns.counts(getattr(options, name)[0]) for name in _CLASSES}
        table = Table([source], readers)
    table.remedy = "pass --order if the ratings are words, or --drop-missing to leave such rows out"
    data, label = table.read(), None
    if options.label:
        label = classes.positive_label(table, options)
        positive = classes.is_positive(table, data["label"], options)
        counts = data.get("counts", 1)
        data |= {"negatives": counts * ~positive, "positives": counts * positive}

    ratings, codes = np.unique(data["rating"] + bool(options.order), return_inverse=True)
    if ratings.size > MOST_CATEGORIES:
        raise InputError(
            f"the column {options.rating!r} has {ratings.size:,} ratings, past the limit of "
            f"{MOST_CATEGORIES:,}; use roccvx analyze for scores"
        )
    detectors = []
    for subgroup, where in (None, np.arange(codes.size)), *columns.split(table, data):
        totals = [np.bincount(codes[where], data[name][where], ratings.size) for name in _CLASSES]
        detectors.append(_detector(subgroup, ratings, np.array(totals, dtype=np.int64), options))
    return Study(table, detectors, label)


def _wide(source: Source, options: Namespace) -> Study:
    names = [*options.negatives, *options.positives]
    readers = {f"count {index}": columns.counts(name) for index, name in enumerate(names)}
    table = Table([source], {**readers, **columns.subgroups(options.by)})
    data = table.read()
    if table.n_rows > columns.MOST_SUBGROUPS:
        raise InputError(
            f"{source.name} has {table.n_rows:,} tables, past the limit of "
            f"{columns.MOST_SUBGROUPS:,}; split the file"
        )
    tables = np.column_stack([data[key] for key in readers]).reshape(table.n_rows, 2, -1)
    ratings = 1 + np.arange(len(options.negatives))
    return Study(
        table,
        [
            _detector(name, ratings, totals, options)
            for name, totals in zip(_row_names(table, data), tables, strict=True)
        ],
    )


def _row_names(table: Table, data: dict[str, Numbers]) -> Iterator[str]:
    """Tables are numbered in their order, within their name where several share it."""
    if "by" not in data:
        yield from (str(number + 1) for number in range(data[ROW].size))
        return
    names, sizes = table.names("by").names, np.bincount(data["by"])
    met = np.zeros_like(sizes)
    for code in data["by"]:
        met[code] += 1
        yield names[code] if sizes[code] == 1 else f"{names[code]} #{met[code]}"


def _detector(subgroup: str | None, ratings: Numbers, totals: Ints, options: Namespace) -> Detector:
    rows = tabulated(ratings, *totals)
    step = 1 if options.direction == "higher" else -1
    fit = partial(roccvx.fit_ratings, negatives=totals[0, ::step], positives=totals[1, ::step])
    name = options.rating or "rating"
    return Detector(
        name, subgroup, fit, options.direction, rows.sizes, rows, categories=ratings[::step]
    )
