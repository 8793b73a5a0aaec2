"""Delimited text: chardet names the encoding, CleverCSV the delimiter, and Arrow parses."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import BinaryIO

import chardet
import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from roccvx.arrays import Bools
from roccvx.cli.files.cells import as_numpy
from roccvx.cli.files.header import ROWS_SEARCHED, Batch, Header, cell_at, find_header, fold, tidy
from roccvx.cli.files.source import Source, check_size, first_bytes
from roccvx.errors import InputError

_BLOCK = 2**23
"""Bytes parsed at a time, and so the longest row. The first block decides the encoding."""

_DELIMITERS = ",;\t|"
_LINES_SNIFFED = 20
_CHARACTERS_SNIFFED = 2**16
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (*range(1250, 1259), 874, 932, 949)),
    *("gb18030", "big5hkscs"),
)
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}

csv.field_size_limit(_BLOCK)


@dataclass(frozen=True, slots=True)
class _Layout:
    encoding: str
    delimiter: str
    header: Header
    lines_above_data: int


def batches(source: Source, names: Sequence[str]) -> Iterator[Batch]:
    """The cells of the named columns, as text."""
    check_size(source.name, source.path.stat().st_size, "bytes", streamed=source.streamed)
    layout = _layout(source, names)
    try:
        yield from _parsed(source, layout)
    except UnicodeError:
        raise InputError(
            f"{source.name} is not {layout.encoding} throughout; name its encoding with "
            "--encoding, or save it as UTF-8"
        ) from None


def copy_with_column(
    source: Source, names: Sequence[str], title: str, cells: Sequence[str], out: BinaryIO
) -> None:
    """Copy the file byte for byte, with `title` and `cells` (by row) at the ends of the rows."""
    layout = _layout(source, names)
    start = first_bytes(source.path, 4)
    # A codec that names the byte order passes the file's own mark through, and adds none.
    marked = (name for mark, name in _BYTE_ORDER_MARKS.items() if start.startswith(mark))
    encoding = next(marked, layout.encoding)
    if re.search(f'[{re.escape(layout.delimiter)}"\r\n]', title):
        title = '"' + title.replace('"', '""') + '"'
    if not _can_spell(encoding, title):
        raise InputError(f"--column {title!r} cannot be written in {encoding}; choose another name")
    with source.path.open(encoding=encoding, errors="surrogateescape", newline="") as lines:
        for row, (record, width) in enumerate(_records(lines, layout.delimiter), 1):
            if row >= layout.header.row and width == len(layout.header.cells):
                cell = title if row == layout.header.row else cell_at(cells, row)
                body = record.rstrip("\r\n")
                record = body + layout.delimiter + cell + record[len(body) :]
            out.write(record.encode(encoding, "surrogateescape"))


def _layout(source: Source, names: Sequence[str]) -> _Layout:
    start = first_bytes(source.path, _BLOCK)
    encoding = source.encoding or _encoding(start, "".join([*names, *source.expected]))
    text = io.TextIOWrapper(io.BytesIO(start), encoding, "replace", newline="")
    lines = list(islice(text, ROWS_SEARCHED))
    delimiter = source.delimiter or _delimiter(lines, names)
    try:
        header = find_header(source.name, list(csv.reader(lines, delimiter=delimiter)), names)
    except InputError as error:
        if "\0" in "".join(lines[:2]):
            raise InputError(f"{source.name} is not a table; pass CSV, xlsx or Parquet") from None
        if encoding.startswith("utf"):
            raise
        raise InputError(f"{error} (read as {encoding}; --encoding names another)") from None
    above = csv.reader(lines, delimiter=delimiter)
    list(islice(above, header.row))
    return _Layout(encoding, delimiter, header, above.line_num)


def _encoding(start: bytes, words: str) -> str:
    """A few accents are weak evidence, so only encodings that can spell `words` compete."""
    able = ["ascii", *(encoding for encoding in _ENCODINGS if _can_spell(encoding, words))]
    guess = chardet.detect(
        start, max_bytes=_BLOCK, include_encodings=able, no_match_encoding=None, compat_names=False
    )["encoding"]
    return "utf-8" if guess in (None, "ascii") else str(guess)


def _can_spell(encoding: str, words: str) -> bool:
    words = unicodedata.normalize("NFC", words)
    return words.encode(encoding, "ignore").decode(encoding) == words


def _delimiter(lines: list[str], names: Sequence[str]) -> str:
    """The delimiter of the lines from the header down, since a title's commas would mislead."""
    beside = f'(?:^|[{_DELIMITERS}])[ "]*{{}}[ "]*(?:$|[{_DELIMITERS}])'
    patterns = [re.compile(beside.format(re.escape(fold(name)))) for name in names]
    delimiters = _DELIMITERS + " "
    for index, line in enumerate(lines):
        folded = "\t".join(map(fold, line.split("\t")))
        if all(found := [pattern.search(folded) for pattern in patterns]):
            ends = {end for match in found if match for end in (match[0][:1], match[0][-1:])}
            lines = lines[index:]
            # Under a lone column's name, a comma can only be part of a number.
            lone = ";" if "," in "".join(lines) else ","
            delimiters = "".join(sorted(ends & set(_DELIMITERS))) or lone
            break
    sample = "".join(lines[:_LINES_SNIFFED])[:_CHARACTERS_SNIFFED].replace("\0", "")
    dialect = clevercsv.Detector().detect(sample, delimiters=list(delimiters))
    return (dialect and dialect.delimiter) or delimiters[0]


def _parsed(source: Source, layout: _Layout) -> Iterator[Batch]:
    header = layout.header
    fields = [str(index) for index in range(len(header.cells))]
    skipped: list[int] = []
    short: list[int] = []
    ragged: list[tuple[int, int, str]] = []

    def note(line: pa.csv.InvalidRow) -> str:
        row = line.number - layout.lines_above_data + header.row
        # For each skipped row, keep the number of rows that were read before it.
        skipped.append(row - header.row - 1 - len(skipped))
        if not tidy(line.text.replace(layout.delimiter, "")).strip("\x1a"):
            return "skip"
        if source.drop_missing and line.actual_columns < len(fields) and "\n" not in line.text:
            short.append(row)
            return "skip"
        ragged.append((row, line.actual_columns, line.text))
        return "error"

    n_read, spans_lines = 0, False
    try:
        for block in pa.csv.open_csv(
            pa.input_stream(str(source.path), compression=None),
            pa.csv.ReadOptions(
                use_threads=False,
                block_size=_BLOCK,
                skip_rows=layout.lines_above_data,
                column_names=fields,
                encoding=layout.encoding.removesuffix("-sig"),
            ),
            pa.csv.ParseOptions(
                delimiter=layout.delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=note,
            ),
            pa.csv.ConvertOptions(column_types=dict.fromkeys(fields, pa.binary())),
        ):
            index = np.arange(n_read, n_read := n_read + block.num_rows)
            rows = header.row + 1 + index + np.searchsorted(skipped, index, side="right")
            spans_lines = spans_lines or any(map(_has_line_break, block.columns))
            columns = [block.column(position) for position in header.positions]
            if (blank := _blank(block, columns[0])).any():
                rows, columns = rows[~blank], [column.filter(~blank) for column in columns]
            yield Batch(source.name, header, rows, list(map(_decoded, columns)), layout.delimiter)
    except pa.ArrowInvalid as error:
        if "straddl" in str(error):
            _check_quotes(source, layout)
        if ragged:
            row, width, line = ragged[0]
            remedy = f"put quotes around any cell that holds {layout.delimiter!r}"
            if width < len(fields):
                remedy = "complete the row, or pass --drop-missing to leave such rows out"
            raise InputError(
                f"{source.name}, row {row}: the header has {len(fields)} cells, but this row has "
                f"{width}, in {line[:60]!r}; {remedy}"
            ) from None
        if not re.search("Empty CSV file|Could not skip initial", str(error)):
            raise
    if spans_lines:
        _check_quotes(source, layout)
    nothing = [pa.nulls(len(short), pa.string())] * len(header.positions)
    yield Batch(source.name, header, np.array(short, dtype=np.int64), nothing, layout.delimiter)


def _decoded(cells: pa.Array) -> pa.Array:
    try:
        return cells.cast(pa.string())
    except pa.ArrowInvalid as error:
        raise UnicodeError from error


def _has_line_break(cells: pa.Array) -> bool:
    characters = (cells.buffers()[2] or pa.py_buffer(b"")).to_pybytes()
    return b"\n" in characters or b"\r" in characters


def _blank(block: pa.RecordBatch, first: pa.Array) -> Bools:
    """Which rows hold nothing in any column, named or not."""
    blank = np.ones(block.num_rows, dtype=bool)
    for cells in first, *block.columns:
        trimmed = pc.ascii_trim_whitespace(cells.view(pa.string()))
        blank &= as_numpy(pc.binary_length(trimmed)) == 0
        if not blank.any():
            break
    return blank


def _check_quotes(source: Source, layout: _Layout) -> None:
    """Refuse a quote left open, which Arrow lets swallow the rows that follow it."""
    with source.path.open(encoding=layout.encoding, errors="replace", newline="") as lines:
        data = islice(lines, layout.lines_above_data, None)
        row = layout.header.row
        try:
            for _ in csv.reader(data, delimiter=layout.delimiter, strict=True):
                row += 1
        except csv.Error:
            raise InputError(
                f"{source.name}, row {row + 1}: a quote is opened but not closed at the end of its "
                "cell; close it or remove it"
            ) from None


def _records(lines: Iterable[str], delimiter: str) -> Iterator[tuple[str, int]]:
    """Each row's own characters, and its number of cells."""
    taken: list[str] = []

    def watched() -> Iterator[str]:
        for number, line in enumerate(lines):
            taken.append(line)
            yield line if number else line.removeprefix("\ufeff")

    for cells in csv.reader(watched(), delimiter=delimiter):
        yield "".join(taken), len(cells)
        taken.clear()
