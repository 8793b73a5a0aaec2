"""``roccvx apply``: a saved rule's decisions, as one more column of a new table."""

import sys
from argparse import Namespace
from pathlib import Path

import numpy as np

from roccvx.arrays import Bools, Numbers
from roccvx.cli.files.cells import RangeReader
from roccvx.cli.files.header import fold, listed, names_held
from roccvx.cli.files.source import Format, Source, opened
from roccvx.cli.files.table import ROW, Table
from roccvx.cli.inputs import columns
from roccvx.cli.inputs.ratings import rating_reader
from roccvx.cli.outputs import check_output, check_standard_output, warn, whole_file
from roccvx.cli.saved import Rules, read_rules
from roccvx.errors import InputError

_DECISIONS = np.array(["negative", "positive", "undecided"], dtype=object)
"""By what a rule predicts: 0, 1, or -1 in a grey zone."""

_FEWEST_SUMMED = 5
_FORMATS: dict[str, Format] = {
    **dict.fromkeys([".csv", ".tsv", ".txt"], "text"),
    **dict.fromkeys([".xlsx", ".xlsm"], "workbook"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
}


def run(options: Namespace) -> None:
    """Decide every row, and only then write the table."""
    check_standard_output([options.result, options.file])
    if options.output:
        check_output("--output", options.output, [options.result, options.file])
    rules = read_rules(options.result)
    score = _chosen(rules, options)
    by = None if options.pooled else rules.by and (options.by or rules.by)
    with opened(options.file, options) as source:
        _check_format(source, options.output)
        column = options.score or score
        reader = rating_reader(column, rules.order) if rules.order else RangeReader(column)
        remedy = "pass --drop-missing to leave the decision in such rows empty"
        table = Table([source], {"score": reader, **columns.subgroups(by)}, remedy)
        data = table.read()
        if names_held(table.header, [options.column]):
            raise InputError(
                f"{source.name} has a column {options.column!r} already; "
                "name the new one with --column"
            )
        decisions, certain = _decided(table, data, rules, score)
        if not (certain.all() or options.drop_missing):
            raise InputError(
                f"{source.name}, row {data[ROW][certain.argmin()]}, column {column!r}: the value "
                "lies past a detection limit, and could be on either side of the threshold; "
                f"measure it, or {remedy}"
            )
        remarks = table.remarks_on_reading
        if not rules.order and _ends_in_total(data["score"][:, 0]):
            certain[-1] = False
            remarks.append(f"Row {data[ROW][-1]} is the total of the others, and has no decision.")
        cells = np.full(data[ROW][-1] + 1, "", dtype=object)
        cells[data[ROW][certain]] = _DECISIONS[decisions[certain]]
        if options.output:
            with whole_file(options.output) as file:
                table.copy_with_column(options.column, cells.tolist(), file)
        else:
            table.copy_with_column(options.column, cells.tolist(), sys.stdout.buffer)
    for remark in remarks:
        warn(remark)
    counts = {_DECISIONS[each]: np.count_nonzero(decisions[certain] == each) for each in (1, 0, -1)}
    counts["left empty"] = table.n_dropped + np.count_nonzero(~certain)
    warn(", ".join(f"{n:,} {word}" for word, n in counts.items() if n or word in _DECISIONS[:2]))


def _chosen(rules: Rules, options: Namespace) -> str:
    """The score whose rule is used."""
    if options.by and not rules.by:
        raise InputError(f"{options.result} has no subgroups; drop --by")
    if options.rule is None and len(rules.points) == 1:
        return next(iter(rules.points))
    for score in rules.points:
        if fold(score) == fold(options.rule or options.score or ""):
            return score
    raise InputError(f"{options.result} has rules for {listed(rules.points)}; pick one with --rule")


def _check_format(source: Source, output: str | None) -> None:
    if output is None and source.format != "text":
        raise InputError(f"{source.name} is not text, so it cannot be printed; pass --output FILE")
    suffix = Path(output or "").suffix.lower()
    if _FORMATS.get(suffix, source.format) != source.format or suffix == ".gz":
        fitting = next(key for key, value in _FORMATS.items() if value == source.format)
        raise InputError(
            f"--output {output!r} has the wrong ending, for the table keeps the format of "
            f"{source.name}; end it in {fitting}"
        )


def _decided(
    table: Table, data: dict[str, Numbers], rules: Rules, score: str
) -> tuple[Numbers, Bools]:
    """Each row's index in `_DECISIONS`, and whether all values that its cell allows get that."""
    saved, column = rules.points[score], table.readers["score"].column
    ranges = data["score"][:, None] + 1 if rules.order else data["score"]
    decisions = np.empty(ranges.shape, dtype=np.int8)
    for subgroup, where in columns.split_or_all(table, data):
        if (rule := rules.of(score, subgroup)) is None:
            whose = "all rows" if subgroup is None else repr(subgroup)
            remedy = "; pass --pooled to use one rule for all rows" * (None in saved)
            raise InputError(
                f"{table.name}, row {data[ROW][where[0]]}: the result has no rule for "
                f"{whose}, only for {listed(filter(None, saved))}{remedy}"
            )
        if not rules.order:
            rules.check_percent(score, rule, ranges[where], table.in_percent("score"), column)
        for end in range(ranges.shape[1]):
            decisions[where, end] = rule.predict(ranges[where, end])
    return decisions[:, 0], decisions[:, 0] == decisions[:, -1]


def _ends_in_total(scores: Numbers) -> bool:
    """Whether the last score is the sum of the others, among too many for a coincidence."""
    last, others = float(scores[-1]), scores[:-1].astype(np.float64)
    if not (np.isfinite(scores).all() and np.isclose(last, others.sum(), rtol=1e-6, atol=0)):
        return False
    return bool(np.unique(others).size >= _FEWEST_SUMMED and abs(last) > np.abs(others).max())
