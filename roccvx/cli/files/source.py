"""An input file on disk, its format, and what the user said about reading it."""

import gzip
import re
import sys
import zlib
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, Literal, TypeAlias

from roccvx.errors import InputError

Format: TypeAlias = Literal["text", "workbook", "parquet"]

STANDARD_INPUT = "-"

LIMITS = {"bytes": 20 * 10**9, "rows": 300_000_000}
"""Without streaming. Ten million rows of a hundred numbers each come to about that many bytes, and
an analysis of that many rows takes some 20 GB of memory."""

BLOCK = 2**23
"""Bytes read at a time, and so the longest row of text. The first block decides the encoding."""

_GZIP = b"\x1f\x8b"
_SIGNATURES: dict[bytes, Format] = {
    b"PAR1": "parquet",
    b"PK\x03\x04": "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
}
_FOREIGN = {
    "JSON or JSON lines": rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"',
    "HTML or XML": rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)[\s>]",
    "an R data file": rb"RD[ABX]\d\n|X\n\0\0\0",
    "an SPSS file": rb"\$FL[23]",
    "a Stata file": rb"<stata_dta>|[\x71-\x73][\x01\x02]\x01\0",
    "a SAS file": rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}",
    "a MATLAB or HDF5 file": rb"MATLAB \d\.\d MAT|\x89HDF",
    "a NumPy file": rb"\x93NUMPY",
    "an Arrow or Feather file": rb"ARROW1\0",
    "an SQLite database": rb"SQLite format 3\0",
    "compressed with bzip2, xz or Zstandard": rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd",
}


@dataclass(frozen=True)
class Source:
    """A file, or a folder of Parquet files, that can be read more than once."""

    name: str
    path: Path
    stated_encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    drop_missing: bool = False
    streamed: bool = False
    """Whether rows are let go once read, which lifts the limits on size."""
    headerless: bool = False
    """Whether the columns go by their numbers."""

    @cached_property
    def format(self) -> Format:
        """The format by content, since a ``.xls`` is often text and a pipe has no suffix."""
        if self.path.is_dir():
            return "parquet"
        start = first_bytes(self.path, 256)
        for kind, signature in _FOREIGN.items():
            if re.match(signature, start):
                raise InputError(f"{self.name} is {kind}; save the table as CSV, xlsx or Parquet")
        return _SIGNATURES.get(start[:4], "text")

    @cached_property
    def encoding(self) -> str:
        """The encoding of text."""
        if self.stated_encoding or self.format != "text":
            return self.stated_encoding or "utf-8"
        from chardet import EncodingEra, detect

        start, era = first_bytes(self.path, BLOCK), EncodingEra.MODERN_WEB
        guess = detect(start, encoding_era=era, max_bytes=BLOCK, compat_names=False)["encoding"]
        return "utf-8" if guess in (None, "ascii") else str(guess)

    @property
    def encoding_remark(self) -> str:
        """A sentence on the encoding, if it was found to be anything but UTF-8."""
        if self.stated_encoding or self.encoding.startswith("utf-8"):
            return ""
        return f"{self.name} was read as {self.encoding}; --encoding names another."

    def refusal(self, message: str) -> InputError:
        """The error for a name that is not found, which a wrong encoding may explain."""
        return InputError(". ".join(filter(None, [message, self.encoding_remark])))

    @cached_property
    def parts(self) -> list[Path]:
        """The file itself, or the folder's Parquet files."""
        if not self.path.is_dir():
            return [self.path]
        from roccvx.cli.files.folder import parquet_files

        return parquet_files(self.name, self.path)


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
def opened(name: str, options: Namespace) -> Iterator[Source]:
    """A file that the command line names, to be read as its options say."""
    with _on_disk(name, streamed=options.stream) as path:
        yield Source(
            "standard input" if name == STANDARD_INPUT else name,
            path,
            options.encoding,
            options.delimiter,
            options.decimal,
            options.sheet,
            options.drop_missing,
            options.stream,
            options.no_header,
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
            while block := stream.read(BLOCK):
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
