"""The columns that several commands share: subgroups and counts."""

import re
from collections.abc import Iterator

import numpy as np

from roccvx.arrays import Ints, Numbers
from roccvx.cli.files.cells import NumberReader
from roccvx.cli.files.names import NameReader
from roccvx.cli.files.table import Table

MOST_SUBGROUPS = 10_000


def counts(column: str) -> NumberReader:
    """The reader of numbers of cases."""
    return NumberReader(column, low=0, whole=True, wanted="a whole number of cases")


def subgroups(column: str | None) -> dict[str, NameReader]:
    """The reader of ``--by`` under its key, if it was given."""
    surplus = (
        f"is one subgroup past the limit of {MOST_SUBGROUPS:,}; put a measurement such as age in "
        "a few bands, and pass ids as --group"
    )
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
