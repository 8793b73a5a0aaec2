"""Output files, written whole or not at all, and never over an input."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from stat import S_ISREG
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
    if path.exists() and _among(path.stat(), inputs):
        raise InputError(f"{option} {name!r} is an input of this run; choose another name")


def check_standard_output(inputs: Iterable[str]) -> None:
    """Refuse to print to the end of an input, as ``>>`` would."""
    with suppress(OSError):  # a stream in memory has no file
        if S_ISREG((output := os.fstat(sys.stdout.fileno())).st_mode) and _among(output, inputs):
            raise InputError("standard output goes to an input of this run; choose another file")


def warn(message: str) -> None:
    """Say something beside the results, on one line of standard error."""
    print("roccvx:", *message.splitlines(), file=sys.stderr)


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


def _among(output: os.stat_result, inputs: Iterable[str]) -> bool:
    for name in inputs:
        with suppress(OSError):  # a file that is not there cannot be written over
            found = os.fstat(sys.stdin.fileno()) if name == STANDARD_INPUT else Path(name).stat()
            if os.path.samestat(output, found):
                return True
    return False
