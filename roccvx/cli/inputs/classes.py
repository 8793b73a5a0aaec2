"""Which rows are positive and which negative, by their labels."""

from argparse import Namespace
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from roccvx.arrays import Bools, Numbers
from roccvx.cli.files.cells import NumberReader
from roccvx.cli.files.header import listed
from roccvx.cli.files.names import NameReader, name_key
from roccvx.cli.files.source import Source
from roccvx.cli.files.table import Table
from roccvx.errors import InputError

MOST_LABELS = 1000

_POSITIVES = {"1", "1.000", "1,000", "true"}
_NEGATIVES = {"0", "-1", "-1.000", "-1,000", "false"}
_REST = "rest"


def labelled(
    source: Source, readers: Mapping[str, NumberReader | NameReader], options: Namespace
) -> Table:
    """The table of the rows whose ``--label`` is of either class."""
    positives = _positives(options)
    if not options.negative:
        most = len(positives) + 1 if options.positive else 2
        surplus = (
            f"is {'a third label' if most == 2 else 'one label too many'}, after {{names}}; "
            "correct it, or name the classes with --positive and --negative"
        )
        return Table([source], {"label": NameReader(options.label, most, surplus), **readers})
    if both := [name for name in options.negative if name_key(name) in positives]:
        raise InputError(f"--negative {both[0]!r} is a positive label too; put it in one class")
    surplus = f"is one label past the limit of {MOST_LABELS:,}; check --label"
    labels = NameReader(options.label, MOST_LABELS, surplus)
    table = Table([source], {"label": labels, **readers})
    named = positives | set(map(name_key, options.negative))
    if _says_rest(options):  # which may be a label itself, as in "task", "rest" and "sleep"
        for _ in Table([replace(source, drop_missing=True)], {"label": labels}).chunks():
            pass
    if _REST in labels.codes or not _says_rest(options):
        table.wanted = lambda name: name_key(name) in named
    return table


def is_positive(table: Table, codes: Numbers, options: Namespace) -> Bools:
    """Which of the labels with these codes are positive."""
    labels, positives = table.names("label"), _positives(options)
    if len(labels.names) == labels.most:
        positive_label(table, options)  # a mistake need not wait for the end of a long file
    return np.array([key in positives for key in labels.codes]).take(codes)


def positive_label(table: Table, options: Namespace) -> str:
    """The positive labels as the file spells them, once all of it is read."""
    labels, (source,) = table.names("label"), table.sources
    column, names, keys = labels.column, listed(labels.names), labels.codes.keys()
    if len(keys) < 2:
        raise InputError(
            f"every row has the label {names} in the column {column!r}; "
            "pass a file with positive and negative cases"
        )
    if not (options.positive or (keys & _POSITIVES and (options.negative or keys & _NEGATIVES))):
        raise InputError(
            f"the column {column!r} has the labels {names}; name the positive one with --positive"
        )
    for option in ("positive",) if _says_rest(options) else ("positive", "negative"):
        for name in getattr(options, option) or ():
            if name_key(name) not in keys:
                raise source.refusal(
                    f"--{option} {name!r} does not occur in the column {column!r}; "
                    f"pass one of its labels, {names}"
                )
    positives = _positives(options)
    return " or ".join(
        name for key, name in zip(keys, labels.names, strict=True) if key in positives
    )


def _positives(options: Namespace) -> set[str]:
    return set(map(name_key, options.positive)) if options.positive else _POSITIVES


def _says_rest(options: Namespace) -> bool:
    return [*map(name_key, options.negative or ())] == [_REST]
