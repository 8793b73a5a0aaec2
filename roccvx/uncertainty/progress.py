"""A progress bar on standard error, for terminals and notebooks alone."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def bar(total: int, *, forced: bool, delay: float) -> Iterator[Callable[[int], object]]:
    """A function that advances the bar. Unless `forced`, it appears only after a `delay`."""
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    if not (forced or watched):
        yield lambda done: None
        return
    from tqdm import tqdm

    with tqdm(desc="resampling", total=total, leave=forced, delay=0 if forced else delay) as shown:
        yield lambda done: shown.update(min(done, total - shown.n))
