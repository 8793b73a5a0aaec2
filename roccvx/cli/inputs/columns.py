"""The columns that several commands share: labels, subgroups and counts."""

import re
from collections.abc import Iterator

import numpy as np

from roccvx.arrays import Ints, Numbers
from roccvx.cli.files.cells import NameReader, NumberReader, name_key
from roccvx.cli.files.header import listed
from roccvx.cli.files.table import Table
from roccvx.errors import InputError

MOST_SUBGROUPS = 10_000

_POSITIVES = ("1", "true")
_NEGATIVES = ("0", "-1", "false")


def counts(column: str) -> NumberReader:
    """The reader of numbers of cases."""
    return NumberReader(column, low=0, whole=True, wanted="a whole number of cases")


def labels(column: str) -> NameReader:
    """The reader of two classes' names."""
    return NameReader(column, 2, "is a third label, after {names}; keep the rows of two classes")


def subgroups(column: str | None) -> dict[str, NameReader]:
    """The reader of ``--by`` under its key, if it was given."""
    surplus = f"is one subgroup past the limit of {MOST_SUBGROUPS:,}; choose a coarser --by"
    return {} if column is None else {"by": NameReader(column, MOST_SUBGROUPS, surplus)}


def split(table: Table, columns: dict[str, Numbers]) -> Iterator[tuple[str, Ints]]:
    """Each subgroup's name and rows, in the order of the names."""
    if "by" in columns:
        order = np.argsort(columns["by"], kind="stable")
        codes, starts = np.unique(columns["by"][order], return_index=True)
        names = table.names("by").names
        rows = zip((names[code] for code in codes), np.split(order, starts[1:]), strict=True)
        yield from sorted(rows, key=lambda subgroup: _naturally(subgroup[0]))


def split_or_all(table: Table, columns: dict[str, Numbers]) -> list[tuple[str | None, Ints]]:
    """The subgroups if there are any, else all rows as one."""
    return [*split(table, columns)] or [(None, np.arange(table.n_rows))]


def _naturally(name: str) -> str:
    """A key that sorts "site 2" before "site 10"."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())


def positive_code(table: Table, positive: str | None) -> int:
    """The code of the positive label, or -1 while no row has shown it."""
    reader = table.names("label")
    wanted = _POSITIVES if positive is None else (name_key(positive),)
    code = next((reader.codes[key] for key in wanted if key in reader.codes), -1)
    if len(reader.names) < 2:
        return code
    if positive is None and (code < 0 or not reader.codes.keys() & _NEGATIVES):
        raise InputError(
            f"the column {reader.column!r} has the labels {listed(reader.names)}; "
            "name the positive one with --positive"
        )
    if code < 0:
        raise InputError(
            f"--positive {positive!r} does not occur in the column {reader.column!r}; "
            f"pass one of its labels, {listed(reader.names)}"
        )
    return code


def positive_label(table: Table, positive: str | None) -> str:
    """The positive label as the file spells it, once all of the file is read."""
    if len((reader := table.names("label")).names) < 2:
        raise InputError(
            f"every row has the label {listed(reader.names)} in the column {reader.column!r}; "
            "pass a file with positive and negative cases"
        )
    return reader.names[positive_code(table, positive)]
