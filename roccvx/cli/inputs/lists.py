"""Score lists as biometrics and speech tools save them: one file for each class."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from roccvx.cli.files.header import ROWS_SEARCHED, is_number
from roccvx.cli.files.layout import find_layout
from roccvx.cli.files.source import STANDARD_INPUT, Source, opened
from roccvx.cli.files.table import batches
from roccvx.errors import InputError


@contextmanager
def opened_classes(options: Namespace) -> Iterator[list[Source]]:
    """The negatives' file and the positives'. They have a header if ``--score`` is a name."""
    names = options.negatives_file, options.positives_file
    if names[0] == names[1] or (
        STANDARD_INPUT not in names and Path(names[0]).resolve() == Path(names[1]).resolve()
    ):
        raise InputError(
            f"--positives and --negatives are both {names[0]!r}; pass one file a class"
        )
    headerless = options.no_header or all(map(str.isdecimal, options.score or ()))
    with (
        opened(names[0], options) as negatives,
        opened(names[1], options) as positives,
        TemporaryDirectory(prefix="roccvx-") as folder,
    ):
        sources = [replace(each, headerless=headerless) for each in (negatives, positives)]
        if not options.score:
            sources = [_upright(each, Path(folder, str(n))) for n, each in enumerate(sources)]
        yield sources


def score_column(sources: list[Source]) -> str:
    """The number of the only column that holds numbers, which must be the same in both files."""
    first, second = map(_numeric_column, sources)
    if first != second:
        raise InputError(
            f"the scores are in column {first} of {sources[0].name} but in column {second} of "
            f"{sources[1].name}; save both files the same way"
        )
    return first


def _numeric_column(source: Source) -> str:
    columns = next(batches(source, ["1"])).header.cells
    top = next(batches(source, columns)).columns
    cells = ([str(cell) for cell in column[:ROWS_SEARCHED].to_pylist()] for column in top)
    numeric = [
        name for name, found in zip(columns, cells, strict=True) if any(map(is_number, found))
    ]
    if len(numeric) != 1 and len(columns) > 1:
        where = f"the columns {', '.join(numeric[:9])}" if numeric else "no column"
        raise InputError(
            f"{source.name} has numbers in {where}; name the scores' column with --score, or "
            "pass --decimal comma if that is what its commas are"
        )
    return (numeric or columns)[0]


def _upright(source: Source, path: Path) -> Source:
    """The file itself or, if it is a single row of numbers, a copy with one a line."""
    if source.format != "text":
        return source
    rows = find_layout(source, ["1"]).rows
    if len(rows) != 1 or len(rows[0]) == 1 or not all(map(is_number, rows[0])):
        return source
    path.write_text("\n".join(rows[0]), encoding="utf-8")
    return replace(source, path=path, stated_encoding="utf-8", delimiter=";")
