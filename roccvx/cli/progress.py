"""Progress bars: on standard error, in a terminal only, and once the wait is noticeable."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any


@contextmanager
def progress(**options: Any) -> Iterator[Any]:
    """A bar to ``update``, with tqdm's options. Where nobody could see it, tqdm does not load."""
    if not sys.stderr.isatty():
        yield SimpleNamespace(update=lambda count: None)
        return
    from tqdm import tqdm

    with tqdm(delay=2, leave=False, **options) as bar:
        yield bar
