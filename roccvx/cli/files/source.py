"""An input file on disk, its format, and what the user said about reading it."""

import gzip
import sys
import zlib
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, Literal, TypeAlias

from roccvx.errors import InputError

Format: TypeAlias = Literal["text", "workbook", "parquet"]

STANDARD_INPUT = "-"

LIMITS = {"bytes": 20 * 10**9, "rows": 300_000_000}
"""Without streaming. Ten million rows of a hundred numbers each come to about that many bytes, and
an analysis of that many rows takes some 20 GB of memory."""

_BYTES_COPIED = 2**22
_GZIP = b"\x1f\x8b"
_SIGNATURES: dict[bytes, Format] = {
    b"PAR1": "parquet",
    b"PK\x03\x04": "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
}


@dataclass(frozen=True, slots=True)
class Source:
    """A file, or a folder of Parquet files, that can be read more than once."""

    name: str
    path: Path
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    drop_missing: bool = False
    streamed: bool = False
    """Whether rows are let go once read, which lifts the limits on size."""
    expected: tuple[str, ...] = ()
    """Words that the file should hold besides its column names."""

    @property
    def format(self) -> Format:
        """The format by content, since a ``.xls`` is often text and a pipe has no suffix."""
        if self.path.is_dir():
            return "parquet"
        return _SIGNATURES.get(first_bytes(self.path, 4), "text")

    @property
    def parts(self) -> list[Path]:
        """The file itself, or the folder's Parquet files without Spark's and Dask's own notes."""
        if not self.path.is_dir():
            return [self.path]
        return sorted(
            path
            for path in self.path.rglob("*")
            if path.is_file()
            and not any(step[0] in "._" for step in path.relative_to(self.path).parts)
            and (path.suffix.lower() in (".parquet", ".pq") or first_bytes(path, 4) == b"PAR1")
        )


def check_size(name: str, size: int, unit: str, *, streamed: bool) -> None:
    """Refuse more bytes or rows than can be held."""
    if size > LIMITS[unit] and not streamed:
        raise InputError(
            f"{name} is past the limit of {LIMITS[unit]:,} {unit}; pass --stream to analyze or auc"
        )


def first_bytes(path: Path, size: int) -> bytes:
    """Up to `size` bytes from the start of a file."""
    with path.open("rb") as file:
        return file.read(size)


@contextmanager
def opened(options: Namespace, expected: Iterable[str | None] = ()) -> Iterator[Source]:
    """The file that the command line names, to be read as its options say."""
    with _on_disk(options.file, streamed=options.stream) as path:
        yield Source(
            "standard input" if options.file == STANDARD_INPUT else options.file,
            path,
            options.encoding,
            options.delimiter,
            options.decimal,
            options.sheet,
            options.drop_missing,
            options.stream,
            tuple(filter(None, expected)),
        )


@contextmanager
def _on_disk(name: str, *, streamed: bool) -> Iterator[Path]:
    """The file `name`, or a temporary plain copy where it is a pipe or compressed."""
    path = Path(name)
    if name == STANDARD_INPUT and sys.stdin.isatty():
        raise InputError("standard input is a terminal; pipe a table in, or name a file")
    if name != STANDARD_INPUT and not path.exists():
        raise InputError(f"there is no file {name!r}; check the name and the folder")

    def copied(stream: BinaryIO | gzip.GzipFile, target: Path) -> Path:
        with stream, target.open("wb") as copy:
            while block := stream.read(_BYTES_COPIED):
                copy.write(block)
                check_size(name, copy.tell(), "bytes", streamed=streamed)
        return target

    with TemporaryDirectory(prefix="roccvx-") as folder:
        if name == STANDARD_INPUT or not (path.is_file() or path.is_dir()):
            pipe = sys.stdin.buffer if name == STANDARD_INPUT else path.open("rb")
            path = copied(pipe, Path(folder, "piped"))
        if path.is_file() and first_bytes(path, 2) == _GZIP:
            try:
                path = copied(gzip.GzipFile(path), Path(folder, "unpacked"))
            except (EOFError, zlib.error, gzip.BadGzipFile) as error:
                raise InputError(f"{name} is a damaged gzip file ({error}); save it anew") from None
        yield path
