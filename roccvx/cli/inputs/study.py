"""From a command's options to the detectors in its files."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import as_file

from roccvx.cli.files.source import Source, opened
from roccvx.cli.inputs import histogram, lists, points, ratings, scores
from roccvx.cli.inputs.detector import Study
from roccvx.data.examples import example_file

_READERS = {"histogram": histogram.read, "points": points.read, "ratings": ratings.read}


def input_files(options: Namespace) -> list[str]:
    """The files that a command reads, which it must not write over."""
    return [*filter(None, [options.file, options.negatives_file, options.positives_file])]


@contextmanager
def read_study(options: Namespace) -> Iterator[Study]:
    """The study, while its files are at hand."""
    if options.command == "demo":
        options.score = options.score or ["mean_radius"]
        with as_file(example_file("wisconsin")) as path:
            yield scores.read(Source("Wisconsin breast cancer data", path, "utf-8"), options)
    elif options.positives_file:
        with lists.opened_classes(options) as sources:
            yield scores.read_lists(sources, options)
    else:
        with opened(options.file, options) as source:
            yield _READERS.get(options.command, scores.read)(source, options)
