"""Labelled scores, held in memory or streamed through sketches."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

import roccvx
from roccvx.arrays import Bools, Ints, Numbers
from roccvx.cli.files.cells import NumberReader, ScoreReader
from roccvx.cli.files.header import fold
from roccvx.cli.files.names import NameReader
from roccvx.cli.files.source import Source
from roccvx.cli.files.table import FILE, Table
from roccvx.cli.inputs import classes, columns, lists
from roccvx.cli.inputs.detector import Detector, Rows, Study, scored
from roccvx.data.cases import Direction
from roccvx.errors import InputError

MOST_SCORES = 200
"""Every pair is compared, so the work grows with the square."""

MOST_SKETCHES = 200
"""Each takes some megabytes, and streaming promises bounded memory."""

_FEW = 10
"""A ``--by`` is a mistake if it makes more subgroups than this, and most have fewer cases."""


def read(source: Source, options: Namespace) -> Study:
    """Each score's detector for all rows, and then for each subgroup."""
    scores = {name: ScoreReader(name) for name in _checked(options.score)}
    table = classes.labelled(source, _readers(scores, options), options)
    detectors = _detectors(table, scores, options)
    return Study(table, detectors, classes.positive_label(table, options))


def read_lists(sources: list[Source], options: Namespace) -> Study:
    """The same from the negatives' file and the positives'."""
    scores = {name: ScoreReader(name) for name in _checked(options.score or [])}
    scores = scores or {"score": ScoreReader(lists.score_column(sources))}
    options.score = list(scores)
    remedy = "pass --drop-missing to leave such rows out, or --score NAME if it is a header"
    table = Table(sources, _readers(scores, options), remedy)
    return Study(table, _detectors(table, scores, options))


def _checked(scores: list[str]) -> list[str]:
    if len(scores) > MOST_SCORES:
        raise InputError(f"--score has {len(scores)} columns, past the limit of {MOST_SCORES}")
    if len(set(map(fold, scores))) < len(scores):
        raise InputError("--score names a column twice; name each once")
    return scores


def _readers(scores: dict[str, ScoreReader], options: Namespace) -> dict[str, Any]:
    readers: dict[str, Any] = {_key(name): reader for name, reader in scores.items()}
    readers |= columns.subgroups(options.by)
    if options.count:
        readers["counts"] = columns.counts(options.count)
    if options.weight:
        readers["sample_weight"] = NumberReader(options.weight, low=0, wanted="a weight, 0 or more")
    if options.group:
        readers["groups"] = NameReader(options.group[0])
        if len(options.group) == 2:  # the copy shares the codes, since a subject may be in either
            readers["partners"] = replace(readers["groups"], column=options.group[1])
    return readers


def _key(score: str) -> str:
    return f"score {score}"


def _detectors(table: Table, scores: dict[str, ScoreReader], options: Namespace) -> list[Detector]:
    if len(options.direction) not in (1, len(scores)):
        raise InputError(
            f"--direction has {len(options.direction)} values for {len(scores)} scores; "
            "pass one for all, or one for each"
        )
    directions = dict(zip(scores, options.direction * len(scores), strict=False))
    if options.stream:
        detectors = _sketched(table, scores, directions, options)
    else:
        parts = _parts(table, table.read(), scores, options)
        detectors = [scored(name, by, rows, directions[name]) for name, by, rows in parts]
    _check_subgroups(detectors, options)
    return [
        replace(each, percent=bool(scores[each.score].percent), limits=scores[each.score].ends)
        for each in detectors
    ]


def _parts(
    table: Table, chunk: dict[str, Numbers], scores: dict[str, ScoreReader], options: Namespace
) -> Iterator[tuple[str, str | None, Rows]]:
    positive: Bools = (
        chunk[FILE] == 1 if FILE in chunk else classes.is_positive(table, chunk["label"], options)
    )
    if "partners" in chunk:
        chunk["groups"] = np.column_stack([chunk["groups"], chunk["partners"]])
    values = {name: reader.pooled(chunk.pop(_key(name))) for name, reader in scores.items()}
    parts: list[tuple[str | None, Ints | slice]] = [(None, slice(None))]
    for subgroup, where in *parts, *columns.split(table, chunk):
        keys = chunk.keys() & {"counts", "sample_weight", "groups"}
        keywords = {key: chunk[key][where] for key in sorted(keys)}
        for name in scores:
            yield name, subgroup, Rows(positive[where], values[name][where], keywords)


def _sketched(
    table: Table,
    scores: dict[str, ScoreReader],
    directions: dict[str, Direction],
    options: Namespace,
) -> list[Detector]:
    if options.group or options.weight:
        raise InputError(
            "--stream keeps counts of cases alone, so it cannot honour --group or --weight; "
            "drop --stream"
        )
    sketches: dict[tuple[str, str | None], roccvx.Sketch] = {}
    limits = set()
    for chunk in table.chunks():
        limits.add(tuple(reader.ends for reader in scores.values()))
        for name, subgroup, rows in _parts(table, chunk, scores, options):
            if (key := (name, subgroup)) not in sketches:
                if len(sketches) == MOST_SKETCHES:
                    raise InputError(
                        f"--stream takes up to {MOST_SKETCHES} curves (scores times subgroups); "
                        "pass fewer scores or a coarser --by"
                    )
                sketches[key] = roccvx.Sketch(direction=directions[name])
            sketches[key].update(rows.positive, rows.scores, counts=rows.keywords.get("counts"))
    if len(limits) > 1:  # a wider detection limit came late, and the readers now know it
        return _sketched(table, scores, directions, options)
    return [
        Detector(name, by, x.fit, directions[name], (x.n_negative, x.n_positive), sketch=x)
        for (name, by), x in sketches.items()
    ]


def _check_subgroups(detectors: list[Detector], options: Namespace) -> None:
    sizes = {each.subgroup: each.sizes for each in detectors if each.subgroup and each.sizes}
    small = sum(sum(size) < _FEW and min(size) < 2 for size in sizes.values())
    if len(sizes) > _FEW and small > len(sizes) / 2:
        raise InputError(
            f"--by {options.by!r} makes {len(sizes):,} subgroups, and {small:,} of them have too "
            "few cases for a curve; put a measurement such as age in a few bands, and pass ids "
            "as --group"
        )
