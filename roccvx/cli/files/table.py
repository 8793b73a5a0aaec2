"""The named columns of a file as arrays, with every unusable cell reported by row and column."""

import reprlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import BinaryIO, Protocol, cast

import numpy as np
import pyarrow as pa

from roccvx.arrays import Bools, Numbers
from roccvx.cli.files.cells import MISSING, CellError, NameReader, NumberReader
from roccvx.cli.files.header import Batch, fold, tidy
from roccvx.cli.files.source import Source, check_size
from roccvx.cli.progress import progress
from roccvx.errors import InputError

ROW = "row"
"""The key of the rows' own numbers, beside the readers' keys."""


class _Format(Protocol):
    def batches(self, source: Source, names: Sequence[str]) -> Iterator[Batch]: ...

    def copy_with_column(
        self, source: Source, names: Sequence[str], title: str, cells: Sequence[str], out: BinaryIO
    ) -> None: ...


@dataclass(slots=True)
class Table:
    """One pass over a file, which keeps count of the rows that it used and dropped."""

    source: Source
    readers: Mapping[str, NumberReader | NameReader]
    remedy: str = "pass --drop-missing to leave such rows out"
    header: list[str] = field(default_factory=list)
    n_rows: int = 0
    n_dropped: int = 0
    first_dropped: str = ""

    def __post_init__(self) -> None:
        for reader in self.readers.values():
            if isinstance(reader, NumberReader):
                reader.decimal = self.source.decimal

    def names(self, key: str) -> NameReader:
        """The reader of a column of names, with what it has met so far."""
        return cast(NameReader, self.readers[key])

    def in_percent(self, key: str) -> bool:
        """Whether a column of numbers had per cent signs."""
        return bool(cast(NumberReader, self.readers[key]).percent)

    def chunks(self) -> Iterator[dict[str, Numbers]]:
        """The usable rows, a few hundred thousand at a time."""
        try:
            with progress(unit=" rows", unit_scale=True) as bar:
                for batch in self._format.batches(self.source, self._names):
                    self.header = batch.header.cells
                    bar.update(len(batch.rows))
                    if len(batch.rows) and len((chunk := self._converted(batch))[ROW]):
                        yield chunk
        except pa.ArrowException as error:
            raise InputError(
                f"{self.source.name} cannot be read as a table ({error}); save it again"
            ) from None
        if self.n_dropped and not self.n_rows:
            raise InputError(f"no row can be used; the first is {self.first_dropped}")
        if not self.n_rows:
            raise InputError(f"{self.source.name} has a header but no rows; pass a file with data")

    def read(self) -> dict[str, Numbers]:
        """All the usable rows."""
        chunks = list(self.chunks())
        return {key: np.concatenate([c.pop(key) for c in chunks]) for key in list(chunks[0])}

    def copy_with_column(self, title: str, cells: Sequence[str], out: BinaryIO) -> None:
        """Copy the file in its own format, with one more column that holds ``cells[row]``."""
        self._format.copy_with_column(self.source, self._names, title, cells, out)

    @property
    def _format(self) -> _Format:
        return cast(_Format, import_module(f"{__package__}.{self.source.format}"))

    @property
    def _names(self) -> list[str]:
        return [reader.column for reader in self.readers.values()]

    def _converted(self, batch: Batch) -> dict[str, Numbers]:
        chunk: dict[str, Numbers] = {ROW: batch.rows}
        gaps = []
        for column, (key, reader) in enumerate(self.readers.items()):
            try:
                chunk[key], absent = reader.read(batch.columns[column], batch.delimiter)
            except CellError as error:
                raise InputError(f"{_place(batch, error.index, column)}: {error.problem}") from None
            gaps.append(absent)
        if (unusable := np.logical_or.reduce(gaps)).any():
            self._drop(batch, gaps, unusable)
            chunk = {key: values[~unusable] for key, values in chunk.items()}
        self.n_rows += len(chunk[ROW])
        check_size(self.source.name, self.n_rows, "rows", streamed=self.source.streamed)
        return chunk

    def _drop(self, batch: Batch, gaps: list[Bools], unusable: Bools) -> None:
        index = int(unusable.argmax())
        column = next(column for column, absent in enumerate(gaps) if absent[index])
        cell = batch.columns[column][index].as_py()
        text = "" if cell is None else str(cell)
        if not tidy(text):
            problem = "the cell is empty"
        elif fold(text) in MISSING:
            problem = f"{text!r} is a missing value"
        else:
            problem = f"{reprlib.repr(text)} is not a number"
        first = f"{_place(batch, index, column)}: {problem}"
        if not self.source.drop_missing:
            raise InputError(f"{first}; correct it, or {self.remedy}")
        self.first_dropped = self.first_dropped or first
        self.n_dropped += int(np.count_nonzero(unusable))


def _place(batch: Batch, index: int, column: int) -> str:
    name = tidy(batch.header.cells[batch.header.positions[column]])
    return f"{batch.file}, row {batch.rows[index]}, column {name!r}"
