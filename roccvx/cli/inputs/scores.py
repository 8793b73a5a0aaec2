"""Labelled scores, held in memory or streamed through sketches."""

from argparse import Namespace
from collections.abc import Iterator

import roccvx
from roccvx.arrays import Ints, Numbers
from roccvx.cli.files.cells import NameReader, NumberReader
from roccvx.cli.files.header import fold
from roccvx.cli.files.source import Source
from roccvx.cli.files.table import Table
from roccvx.cli.inputs import columns
from roccvx.cli.inputs.detector import Detector, Rows, Study, scored
from roccvx.data.cases import Direction
from roccvx.errors import InputError

MOST_SCORES = 200
"""Every pair is compared, so the work grows with the square."""

MOST_SKETCHES = 200
"""Each takes some megabytes, and streaming promises bounded memory."""

_KEYWORDS = ("counts", "sample_weight", "groups")


def read(source: Source, options: Namespace) -> Study:
    """Each score's detector for all rows, and then for each subgroup."""
    directions = _directions(options)
    readers: dict[str, NumberReader | NameReader] = {"label": columns.labels(options.label)}
    readers |= {_key(score): NumberReader(score) for score in directions}
    readers |= columns.subgroups(options.by)
    if options.count:
        readers["counts"] = columns.counts(options.count)
    if options.weight:
        readers["sample_weight"] = NumberReader(options.weight, low=0, wanted="a weight, 0 or more")
    if options.group:
        readers["groups"] = NameReader(options.group)
    table = Table(source, readers)
    if options.stream:
        detectors = _sketched(table, directions, options)
    else:
        detectors = [
            scored(score, subgroup, rows, directions[score], percent=table.in_percent(_key(score)))
            for score, subgroup, rows in _parts(table, table.read(), options)
        ]
    return Study(table, detectors, columns.positive_label(table, options.positive))


def _directions(options: Namespace) -> dict[str, Direction]:
    scores, directions = options.score, options.direction
    if len(scores) > MOST_SCORES:
        raise InputError(f"--score has {len(scores)} columns, past the limit of {MOST_SCORES}")
    if len(set(map(fold, scores))) < len(scores):
        raise InputError("--score names a column twice; name each once")
    if len(directions) not in (1, len(scores)):
        raise InputError(
            f"--direction has {len(directions)} values for {len(scores)} scores; "
            "pass one for all, or one for each"
        )
    return dict(zip(scores, directions * len(scores), strict=False))


def _key(score: str) -> str:
    return f"score {score}"


def _parts(
    table: Table, chunk: dict[str, Numbers], options: Namespace
) -> Iterator[tuple[str, str | None, Rows]]:
    positive = chunk["label"] == columns.positive_code(table, options.positive)
    parts: list[tuple[str | None, Ints | slice]] = [(None, slice(None))]
    for subgroup, where in *parts, *columns.split(table, chunk):
        keywords = {key: chunk[key][where] for key in _KEYWORDS if key in chunk}
        for score in options.score:
            yield score, subgroup, Rows(positive[where], chunk[_key(score)][where], keywords)


def _sketched(table: Table, directions: dict[str, Direction], options: Namespace) -> list[Detector]:
    if options.group or options.weight:
        raise InputError(
            "--stream keeps counts of cases alone, so it cannot honour --group or --weight; "
            "drop --stream"
        )
    sketches: dict[tuple[str, str | None], roccvx.Sketch] = {}
    for chunk in table.chunks():
        for score, subgroup, rows in _parts(table, chunk, options):
            if (key := (score, subgroup)) not in sketches:
                if len(sketches) == MOST_SKETCHES:
                    raise InputError(
                        f"--stream takes up to {MOST_SKETCHES} curves (scores times subgroups); "
                        "pass fewer scores or a coarser --by"
                    )
                sketches[key] = roccvx.Sketch(direction=directions[score])
            sketches[key].update(rows.positive, rows.scores, counts=rows.keywords.get("counts"))
    return [
        Detector(
            score,
            subgroup,
            sketch.fit,
            directions[score],
            (sketch.n_negative, sketch.n_positive),
            sketch=sketch,
            percent=table.in_percent(_key(score)),
        )
        for (score, subgroup), sketch in sketches.items()
    ]
