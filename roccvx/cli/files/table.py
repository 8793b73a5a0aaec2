"""The named columns of a file as arrays, with every unusable cell reported by row and column."""

import reprlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import BinaryIO, Protocol, cast

import numpy as np
import pyarrow as pa

from roccvx.arrays import Bools, Numbers
from roccvx.cli.files.cells import CellError, NumberReader
from roccvx.cli.files.header import Batch, listed, tidy
from roccvx.cli.files.names import NameReader, is_missing
from roccvx.cli.files.source import Source, check_size
from roccvx.cli.progress import progress
from roccvx.errors import InputError

ROW, FILE = "row", "file"
"""Beside the readers' keys: the rows' own numbers and, among several files, the index of each."""


class _Format(Protocol):
    def batches(self, source: Source, names: Sequence[str]) -> Iterator[Batch]: ...

    def copy_with_column(
        self, source: Source, names: Sequence[str], title: str, cells: Sequence[str], out: BinaryIO
    ) -> None: ...


@dataclass(slots=True)
class Table:
    """The rows of one or more files, with a count of those that were used and left out."""

    sources: Sequence[Source]
    readers: Mapping[str, NumberReader | NameReader]
    remedy: str = "pass --drop-missing to leave such rows out"
    wanted: Callable[[str], bool] | None = None
    """Whether the rows with some name in the column ``"label"`` are to be read; by default, all."""
    header: list[str] = field(default_factory=list)
    n_rows: int = 0
    n_dropped: int = 0
    first_dropped: str = ""
    unwanted: Counter[str] = field(default_factory=Counter)
    _remarks: dict[str, None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for reader in self.readers.values():
            if isinstance(reader, NumberReader):
                reader.decimal = self.sources[0].decimal

    @property
    def name(self) -> str:
        """The files, as the user named them."""
        return " and ".join(source.name for source in self.sources)

    @property
    def remarks(self) -> list[str]:
        """Sentences on the rows left out, and on how the others were read."""
        remarks = []
        if self.n_dropped:
            remarks.append(f"Dropped {rows(self.n_dropped)}; the first is {self.first_dropped}.")
        if self.unwanted:
            left_out = rows(self.unwanted.total())
            remarks.append(f"Left out {left_out} of other classes: {listed(self.unwanted)}.")
        return remarks + self.remarks_on_reading

    @property
    def remarks_on_reading(self) -> list[str]:
        """Sentences on the encoding, the header, merged spellings and detection limits."""
        remarks = [*filter(None, (each.encoding_remark for each in self.sources)), *self._remarks]
        return remarks + [remark for each in self.readers.values() for remark in each.remarks()]

    def names(self, key: str) -> NameReader:
        """The reader of a column of names, with what it has met so far."""
        return cast(NameReader, self.readers[key])

    def in_percent(self, key: str) -> bool:
        """Whether a column of numbers had per cent signs."""
        return bool(cast(NumberReader, self.readers[key]).percent)

    def chunks(self) -> Iterator[dict[str, Numbers]]:
        """The usable rows, a few hundred thousand at a time."""
        self.n_rows = self.n_dropped = 0
        self.unwanted.clear()
        for index, source in enumerate(self.sources):
            for chunk in self._chunks(source):
                if len(self.sources) > 1:
                    chunk[FILE] = np.full(len(chunk[ROW]), index, np.int8)
                yield chunk

    def read(self) -> dict[str, Numbers]:
        """All the usable rows."""
        chunks = list(self.chunks())
        return {key: np.concatenate([c.pop(key) for c in chunks]) for key in list(chunks[0])}

    def copy_with_column(self, title: str, cells: Sequence[str], out: BinaryIO) -> None:
        """Copy the file in its own format, with one more column that holds ``cells[row]``."""
        (source,) = self.sources
        _format(source).copy_with_column(source, self._names, title, cells, out)

    @property
    def _names(self) -> list[str]:
        return [reader.column for reader in self.readers.values()]

    def _chunks(self, source: Source) -> Iterator[dict[str, Numbers]]:
        used, dropped = self.n_rows, self.n_dropped
        with progress(unit=" rows", unit_scale=True) as bar:
            for batch in batches(source, self._names):
                self.header = batch.header.cells
                self._remarks |= dict.fromkeys(batch.header.remarks)
                bar.update(len(batch.rows))
                if self.wanted and len(batch.rows):
                    batch = self._selected(batch, self.wanted)
                if len(batch.rows) and len((chunk := self._converted(source, batch))[ROW]):
                    yield chunk
        if self.n_rows > used:
            return
        if self.n_dropped > dropped:
            raise InputError(f"no row can be used; the first is {self.first_dropped}")
        if self.unwanted:
            raise source.refusal(
                f"{source.name} has only the labels {listed(self.unwanted)}; name the classes "
                "among them with --positive and --negative"
            )
        raise InputError(f"{source.name} has a header but no rows; pass a file with data")

    def _selected(self, batch: Batch, wanted: Callable[[str], bool]) -> Batch:
        """Rows of other classes go first, so that their other cells need not be usable."""
        codes, _ = self._column(batch, list(self.readers).index("label"))
        names = self.names("label").names
        sizes = np.bincount(codes + 1, minlength=len(names) + 1)[1:].tolist()
        self.unwanted += {name: n for name, n in zip(names, sizes, strict=True) if not wanted(name)}
        return batch.where(np.array([True, *map(wanted, names)])[codes + 1])

    def _column(self, batch: Batch, column: int) -> tuple[Numbers, Bools]:
        try:
            return list(self.readers.values())[column].read(batch.columns[column], batch.delimiter)
        except CellError as error:
            raise InputError(f"{_place(batch, error.index, column)}: {error.problem}") from None
        except pa.ArrowException as error:
            raise InputError(
                f"the column {self._names[column]!r} of {batch.file} cannot be read ({error}); "
                "save it as numbers or text"
            ) from None

    def _converted(self, source: Source, batch: Batch) -> dict[str, Numbers]:
        chunk: dict[str, Numbers] = {ROW: batch.rows}
        gaps = []
        for column, key in enumerate(self.readers):
            chunk[key], absent = self._column(batch, column)
            gaps.append(absent)
        if (unusable := np.logical_or.reduce(gaps)).any():
            first = _first_gap(batch, gaps, int(unusable.argmax()))
            if not source.drop_missing:
                raise InputError(f"{first}; correct it, or {self.remedy}")
            self.first_dropped = self.first_dropped or first
            self.n_dropped += int(np.count_nonzero(unusable))
            chunk = {key: values[~unusable] for key, values in chunk.items()}
        self.n_rows += len(chunk[ROW])
        check_size(source.name, self.n_rows, "rows", streamed=source.streamed)
        return chunk


def batches(source: Source, names: Sequence[str]) -> Iterator[Batch]:
    """The cells of the named columns, in whichever format the file has."""
    try:
        yield from _format(source).batches(source, names)
    except pa.ArrowException as error:
        raise InputError(
            f"{source.name} cannot be read as a table ({error}); save it again"
        ) from None


def rows(number: int) -> str:
    """A number of rows, in words."""
    return f"{number:,} row{'s' * (number != 1)}"


def _format(source: Source) -> _Format:
    return cast(_Format, import_module(f"{__package__}.{source.format}"))


def _first_gap(batch: Batch, gaps: list[Bools], index: int) -> str:
    column = next(column for column, absent in enumerate(gaps) if absent[index])
    cell = batch.columns[column][index].as_py()
    text = "" if cell is None else str(cell)
    if not tidy(text):
        problem = "the cell is empty"
    elif is_missing(text):
        problem = f"{text!r} is a missing value"
    else:
        problem = f"{reprlib.repr(text)} is not a number"
    return f"{_place(batch, index, column)}: {problem}"


def _place(batch: Batch, index: int, column: int) -> str:
    name = tidy(batch.header.cells[batch.header.positions[column]])
    return f"{batch.file}, row {batch.rows[index]}, column {name!r}"
