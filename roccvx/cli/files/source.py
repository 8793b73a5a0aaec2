"""An input file on disk, its format, and what the user said about reading it."""

import gzip
import shutil
import sys
import zlib
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, TypeAlias

from roccvx.errors import InputError

Format: TypeAlias = Literal["text", "workbook", "parquet"]

STANDARD_INPUT = "-"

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


def first_bytes(path: Path, size: int) -> bytes:
    """Up to `size` bytes from the start of a file."""
    with path.open("rb") as file:
        return file.read(size)


@contextmanager
def opened(options: Namespace, expected: Iterable[str | None] = ()) -> Iterator[Source]:
    """The file that the command line names, to be read as its options say."""
    with _on_disk(options.file) as path:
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
def _on_disk(name: str) -> Iterator[Path]:
    """The file `name`, or a temporary plain copy where it is a pipe or compressed."""
    path = Path(name)
    if name == STANDARD_INPUT and sys.stdin.isatty():
        raise InputError("standard input is a terminal; pipe a table in, or name a file")
    if name != STANDARD_INPUT and not path.exists():
        raise InputError(f"there is no file {name!r}; check the name and the folder")
    with TemporaryDirectory(prefix="roccvx-") as folder:
        if name == STANDARD_INPUT or not (path.is_file() or path.is_dir()):
            pipe = sys.stdin.buffer if name == STANDARD_INPUT else path.open("rb")
            path = Path(folder, "piped")
            with pipe, path.open("wb") as copy:
                shutil.copyfileobj(pipe, copy)
        if path.is_file() and first_bytes(path, 2) == _GZIP:
            packed, path = path, Path(folder, "unpacked")
            try:
                with gzip.open(packed) as unpacked, path.open("wb") as copy:
                    shutil.copyfileobj(unpacked, copy)
            except (EOFError, zlib.error, gzip.BadGzipFile) as error:
                raise InputError(
                    f"{name} is a damaged gzip file ({error}); save it again"
                ) from None
        yield path
