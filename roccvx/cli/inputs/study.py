"""From a command's options to the detectors in its file."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import as_file

from roccvx.cli.files.source import Source, opened
from roccvx.cli.inputs import histogram, points, ratings, scores
from roccvx.cli.inputs.detector import Study
from roccvx.data.examples import example_file

_READERS = {"histogram": histogram.read, "points": points.read, "ratings": ratings.read}


def input_files(options: Namespace) -> list[str]:
    """The files that a command reads, which it must not write over."""
    return [options.file] if options.file else []


@contextmanager
def read_study(options: Namespace) -> Iterator[Study]:
    """The study, while its file is at hand."""
    with _source(options) as source:
        yield _READERS.get(options.command, scores.read)(source, options)


@contextmanager
def _source(options: Namespace) -> Iterator[Source]:
    if options.command != "demo":
        with opened(options, [options.positive, *(options.order or ())]) as source:
            yield source
    else:
        options.score = options.score or ["mean_radius"]
        with as_file(example_file("wisconsin")) as path:
            yield Source("Wisconsin breast cancer data", path)
