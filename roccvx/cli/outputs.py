"""Output files, written whole or not at all, and never over an input."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from roccvx.cli.files.source import STANDARD_INPUT
from roccvx.errors import InputError


def check_output(option: str, name: str, inputs: Iterable[str]) -> None:
    """Refuse, before any work is done, a file that cannot or must not be written."""
    path = Path(name).resolve()
    if not path.parent.is_dir():
        raise InputError(f"{option} {name!r} is in a folder that does not exist; make it first")
    if path.exists() and not path.is_file():
        raise InputError(f"{option} {name!r} is a folder or a device; name a file")
    if not all(os.access(place, os.W_OK) for place in (path.parent, path) if place.exists()):
        raise InputError(f"{option} {name!r} may not be written; choose another name or folder")
    for source in inputs:
        with suppress(OSError):  # a file that is not there, or a pipe, cannot be written over
            piped = source == STANDARD_INPUT
            if os.path.samestat(
                path.stat(), os.fstat(sys.stdin.fileno()) if piped else Path(source).stat()
            ):
                raise InputError(f"{option} {name!r} is an input of this run; choose another name")


@contextmanager
def whole_file(name: str) -> Iterator[BinaryIO]:
    """A file that takes the place of `name` only once all of it is written."""
    path = Path(name).resolve()
    draft = path.with_name(f".roccvx-{uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
