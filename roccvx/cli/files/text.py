"""Delimited text, parsed by Arrow a block at a time."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from roccvx.arrays import Bools
from roccvx.cli.files.cells import as_numpy, characters
from roccvx.cli.files.header import Batch, cell_at, is_number, tidy
from roccvx.cli.files.layout import ALIGNED, Layout, find_layout, overlong, split
from roccvx.cli.files.source import BLOCK, Source, check_size, first_bytes
from roccvx.errors import InputError

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


def batches(source: Source, names: Sequence[str]) -> Iterator[Batch]:
    """The cells of the named columns, as text."""
    check_size(source.name, source.path.stat().st_size, "bytes", streamed=source.streamed)
    layout = find_layout(source, names)
    try:
        with _for_arrow(source, layout) as (path, encoding, delimiter):
            yield from _parsed(source, layout, path, encoding, delimiter)
    except UnicodeError:
        raise InputError(
            f"{source.name} is not {source.encoding} throughout; name its encoding with "
            "--encoding, or save it as UTF-8"
        ) from None


def copy_with_column(
    source: Source, names: Sequence[str], title: str, cells: Sequence[str], out: BinaryIO
) -> None:
    """Copy the file byte for byte, with `title` and `cells` (by row) at the ends of the rows."""
    layout = find_layout(source, names)
    header, start = layout.header, first_bytes(source.path, 4)
    # A codec that names the byte order passes the file's own mark through, and adds none.
    marked = (name for mark, name in _BYTE_ORDER_MARKS.items() if start.startswith(mark))
    encoding = next(marked, source.encoding)
    delimiter, empty = (" ", "NA") if layout.delimiter == ALIGNED else (layout.delimiter, "")
    if {*title} & {delimiter, '"'}:
        title = '"' + title.replace('"', '""') + '"'
    if title.encode(encoding, "ignore").decode(encoding) != title:
        raise InputError(f"--column {title!r} cannot be written in {encoding}; choose another name")
    with source.path.open(encoding=encoding, errors="surrogateescape", newline="") as file:
        for row, (lines, found) in enumerate(_records(file, layout.delimiter), 1):
            record, is_header = "".join(lines), row == header.row and not header.numbered
            if is_header or (row > header.row and len(found) == len(header.cells)):
                cell = title if is_header else cell_at(cells, row) or empty
                body = record.rstrip("\r\n")
                record = body + delimiter + cell + record[len(body) :]
            out.write(record.encode(encoding, "surrogateescape"))


@contextmanager
def _for_arrow(source: Source, layout: Layout) -> Iterator[tuple[Path, str, str]]:
    """A path, its encoding and its delimiter. Arrow cannot split at runs of spaces."""
    if layout.delimiter != ALIGNED:
        yield source.path, source.encoding.removesuffix("-sig"), layout.delimiter
        return
    with TemporaryDirectory(prefix="roccvx-") as folder:
        path = Path(folder, "single-spaced")
        with (
            source.path.open(encoding=source.encoding, newline="") as lines,
            path.open("w", encoding="utf-8", newline="") as copy,
        ):
            try:
                csv.writer(copy, delimiter=" ").writerows(split(lines, ALIGNED))
            except csv.Error:
                _check_rows(source, layout)
        yield path, "utf-8", " "


def _parsed(
    source: Source, layout: Layout, path: Path, encoding: str, delimiter: str
) -> Iterator[Batch]:
    header = layout.header
    fields = [str(index) for index in range(len(header.cells))]
    skipped: list[int] = []
    short: list[int] = []
    ragged: list[tuple[int, int, str]] = []

    def note(line: pa.csv.InvalidRow) -> str:
        row = line.number - layout.lines_above_data + header.row
        # For each skipped row, keep the number of rows that were read before it.
        skipped.append(row - header.row - 1 - len(skipped))
        if not tidy(line.text.replace(delimiter, "")).strip("\x1a"):
            return "skip"
        spans_lines = "\n" in line.text or "\r" in line.text
        if source.drop_missing and line.actual_columns < len(fields) and not spans_lines:
            short.append(row)
            return "skip"
        ragged.append((row, line.actual_columns, line.text))
        return "error"

    n_read, checked = 0, False
    try:
        for block in pa.csv.open_csv(
            pa.input_stream(str(path), compression=None),
            pa.csv.ReadOptions(
                use_threads=False,
                block_size=BLOCK,
                skip_rows=layout.lines_above_data,
                column_names=fields,
                encoding=encoding,
            ),
            pa.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=note,
            ),
            pa.csv.ConvertOptions(column_types=dict.fromkeys(fields, pa.binary())),
        ):
            if not checked and (checked := any(map(_has_line_break, block.columns))):
                _check_rows(source, layout)
            index = np.arange(n_read, n_read := n_read + block.num_rows)
            rows = header.row + 1 + index + np.searchsorted(skipped, index, side="right")
            columns = [_decoded(block.column(position)) for position in header.positions]
            batch = Batch(source.name, header, rows, columns, delimiter)
            blank = _blank(block, columns[0])
            yield batch.where(~blank) if blank.any() else batch
    except pa.ArrowInvalid as error:
        if not ragged or {*ragged[0][2]} & {"\n", "\r"}:
            _check_rows(source, layout)
        if ragged:
            raise _ragged(source, layout, *ragged[0]) from None
        if not re.search("Empty CSV file|Could not skip initial", str(error)):
            raise
    nothing = [pa.nulls(len(short), pa.string())] * len(header.positions)
    yield Batch(source.name, header, np.array(short, dtype=np.int64), nothing, delimiter)


def _ragged(source: Source, layout: Layout, row: int, width: int, line: str) -> InputError:
    expected = len(layout.header.cells)
    if width < expected:
        remedy = "complete the row, or pass --drop-missing to leave such rows out"
    elif width == expected + 1 and line.endswith(layout.delimiter):
        remedy = f"remove the {layout.delimiter!r} at its end, or end the header with one too"
    elif layout.delimiter == " " and "  " in f" {line} ":
        remedy = f"pass --delimiter {ALIGNED} if the columns are aligned"
    else:
        mark = "a space" if layout.delimiter == ALIGNED else repr(layout.delimiter)
        remedy = f"put quotes around any cell that holds {mark}"
    others = "most rows have" if layout.header.numbered else "the header has"
    return InputError(
        f"{source.name}, row {row}: {others} {expected} cells, but this row has {width}, in "
        f"{line[:60]!r}; {remedy}"
    )


def _decoded(cells: pa.Array) -> pa.Array:
    try:
        return cells.cast(pa.string())
    except pa.ArrowInvalid as error:
        raise UnicodeError from error


def _has_line_break(cells: pa.Array) -> bool:
    text = characters(cells)
    return b"\n" in text or b"\r" in text


def _blank(block: pa.RecordBatch, first: pa.Array) -> Bools:
    """Which rows hold nothing in any column, named or not."""
    blank = np.ones(block.num_rows, dtype=bool)
    for cells in first, *block.columns:
        trimmed = pc.ascii_trim_whitespace(cells.view(pa.string()))
        blank &= as_numpy(pc.binary_length(trimmed)) == 0
        if not blank.any():
            break
    return blank


def _check_rows(source: Source, layout: Layout) -> None:
    """Refuse a row too long for Arrow, and stray quotes, which let one cell swallow rows."""
    row = layout.header.row
    with source.path.open(encoding=source.encoding, errors="replace", newline="") as file:
        data = islice(file, layout.lines_above_data, None)
        try:
            for lines, _ in _records(data, layout.delimiter, strict=True):
                row += 1
                if len(lines) > 1 and sum(_looks_like_row(line, layout) for line in lines) > 1:
                    raise InputError(
                        f"{source.name}, rows {row} and {row + len(lines) - 1}: each has a stray "
                        "quote, such as a ditto or inch mark, which makes one cell of all that "
                        "lies between them; remove the marks"
                    )
        except OverflowError:
            raise overlong(source, row + 1) from None
        except csv.Error:
            raise InputError(
                f"{source.name}, row {row + 1}: a quote is opened but not closed at the end of its "
                "cell; close it or remove it"
            ) from None


def _looks_like_row(line: str, layout: Layout) -> bool:
    """Whether a line within a quoted cell would pass for a row, if stray quotes meant nothing."""
    mark = r"\s" if layout.delimiter == ALIGNED else re.escape(layout.delimiter)
    whole_cell = rf'(?<![^{mark}])"([^"]*)"(?![^{mark}\r\n])'
    line = re.sub(whole_cell, lambda cell: re.sub(mark, "", cell[1]), line)
    cells = next(split([line.replace('"', "\0")], layout.delimiter))
    if len(cells) != len(layout.header.cells):
        return False
    named = (cells[position].strip("\0") for position in layout.header.positions)
    return "\0" in map(str.strip, cells) or any(map(is_number, named))


def _records(
    lines: Iterable[str], delimiter: str, *, strict: bool = False
) -> Iterator[tuple[list[str], list[str]]]:
    """Each row's own lines, and its cells."""
    taken: list[str] = []

    def watched() -> Iterator[str]:
        for number, line in enumerate(lines):
            if len(line) > BLOCK:
                raise OverflowError
            taken.append(line)
            yield line if number else line.removeprefix("\ufeff")

    for cells in split(watched(), delimiter, strict=strict):
        yield taken.copy(), cells
        taken.clear()
