"""The options that say which file to read, and what its columns hold."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any

from roccvx.cli import values

OF_SOME_COMMANDS = (
    *("file", "label", "positive", "negative", "positives_file", "negatives_file"),
    *("count", "weight", "group", "by", "order", "stream"),
)
"""Options that shared code asks after, and so are None in the commands without them."""

_MARKS = {"comma": ",", "point": ".", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " "}


def add_inputs(parser: ArgumentParser, command: str) -> None:
    """The options with which `command` names its input."""
    _COLUMNS[command](parser)
    if command != "demo":
        _file(parser)


def complete(options: Namespace, parser: ArgumentParser) -> None:
    """Settle what argparse cannot; `parser` is the command's own, and reports what is wrong."""
    lists = options.positives_file, options.negatives_file
    if any(lists):
        if not all(lists) or options.file or options.label or options.positive or options.negative:
            parser.error("--positives and --negatives go together, in place of FILE and --label")
    elif options.command == "demo":
        return
    elif options.command != "plan" or options.file or options.label or options.score:
        options.file = options.file or _swallowed_file(options, parser)
        for name in _REQUIRED.get(options.command, ()):
            if not getattr(options, name):
                parser.error(f"the following arguments are required: --{name}")
    if len(options.group or ()) > 2:
        parser.error("--group takes one column, or two for the subjects of a pair")


def _swallowed_file(options: Namespace, parser: ArgumentParser) -> str:
    """In ``--score a b FILE``, the list takes the file's name too."""
    names = "score", "positive", "negative", "group", "setting"
    found = (getattr(options, name, None) for name in names)
    lists = [each for each in found if isinstance(each, list) and len(each) > 1]
    if not lists:
        parser.error("the table to read is missing; name a FILE")
    return str(max(lists, key=lambda each: each[-1] == "-" or Path(each[-1]).exists()).pop())


def _file(parser: ArgumentParser) -> None:
    """The table to read, and overrides for what is otherwise found out."""
    parser.add_argument(
        "file",
        metavar="FILE",
        help="CSV, TSV, xlsx, Parquet, a folder of Parquet files, or - for standard input",
    ).required = False  # the parser looks for it among the scores before it gives up
    add = parser.add_argument_group("reading the file").add_argument
    add(
        "--drop-missing",
        action="store_true",
        help="pass over rows with a missing or non-numeric cell, and count them",
    )
    add("--no-header", action="store_true", help="there is no header: name columns 1, 2 and so on")
    add("--sheet", metavar="NAME", help="the workbook's sheet (default: the one with the columns)")
    add("--decimal", type=_as_decimal, metavar="MARK", help="point or comma (default: detected)")
    add(
        "--delimiter",
        type=_as_delimiter,
        metavar="CHAR",
        help="such as ';', tab, or spaces for aligned columns (default: detected)",
    )
    add(
        "--encoding",
        type=_as_encoding,
        metavar="NAME",
        help="such as cp1252 (default: detected)",
    )


def _labels(group: Any) -> None:
    add = group.add_argument
    add("--label", metavar="COL", help="column with each case's true class")
    add(
        "--positive",
        nargs="+",
        action="extend",
        metavar="VALUE",
        help="the positive label, unless it is 1 or true; several are pooled",
    )
    add(
        "--negative",
        nargs="+",
        action="extend",
        metavar="VALUE",
        help="among more than two labels, the negative ones, or 'rest'; others are left out",
    )
    add("--count", metavar="COL", help="column with the number of cases that a row stands for")


def _direction(group: Any, noun: str) -> None:
    group.add_argument(
        "--direction",
        choices=("higher", "lower"),
        default="higher",
        help=f"which {noun} point to the positive class (default: higher)",
    )


def _directions(group: Any) -> None:
    group.add_argument(
        "--direction",
        type=_as_directions,
        default=["higher"],
        metavar="WAY",
        help="which scores point to the positive class: higher (default) or lower, or one for "
        "each score, as in higher,lower",
    )


def _by(group: Any) -> None:
    group.add_argument("--by", metavar="COL", help="column whose subgroups each get a result")


def _scores(parser: ArgumentParser) -> Any:
    parser.usage = (
        "%(prog)s FILE --label COL --score COL [COL ...] [options]\n"
        "       %(prog)s --positives FILE --negatives FILE [options]"
    )
    group = parser.add_argument_group("columns")
    add = group.add_argument
    add(
        "--score",
        nargs="+",
        action="extend",
        metavar="COL",
        help="column of scores; several are compared in pairs",
    )
    _labels(group)
    for name in "positives", "negatives":
        add(
            f"--{name}",
            dest=f"{name}_file",
            metavar="FILE",
            help=f"in place of FILE and --label, a list of the {name}' scores",
        )
    add("--weight", metavar="COL", help="column of survey or importance weights")
    add(
        "--group",
        nargs="+",
        metavar="COL",
        help="column of ids, where one patient or user has several rows; or two columns, with "
        "both subjects of a pair",
    )
    _by(group)
    _directions(group)
    return group


def _streamable(parser: ArgumentParser) -> None:
    _scores(parser).add_argument(
        "--stream", action="store_true", help="summarise the rows as they are read, in fixed memory"
    )


def _evaluate(parser: ArgumentParser) -> None:
    _scores(parser)
    parser.set_defaults(direction=None)  # a saved rule may state it


def _demo(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [options]"
    parser.set_defaults(label="diagnosis", positive=["malignant"])
    _directions(parser)
    parser.add_argument(
        "--score",
        nargs="+",
        action="extend",
        metavar="COL",
        help="which of the 30 measurements to use (default: mean_radius)",
    )


def _points(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE --fpr COL --tpr COL [options]"
    group = parser.add_argument_group("columns")
    add = group.add_mutually_exclusive_group(required=True).add_argument
    add("--fpr", metavar="COL", help="column of false positive rates")
    add("--specificity", metavar="COL", help="or of specificities")
    add = group.add_mutually_exclusive_group(required=True).add_argument
    add("--tpr", "--sensitivity", metavar="COL", help="column of true positive rates")
    add("--fnr", metavar="COL", help="or of miss rates")
    add = group.add_argument
    add("--threshold", metavar="COL", help="column with each point's threshold")
    add(
        "--setting",
        nargs="+",
        metavar="COL",
        help="columns with each point's setting, where the detector has several parameters",
    )
    add("--percent", action="store_true", help="the rates run from 0 to 100, with no %% sign")
    for name in "negative", "positive":
        add(
            f"--n-{name}",
            type=_as_size,
            metavar="N",
            help=f"number of {name} cases behind the points, or a column with each point's own",
        )
    _by(group)


def _histogram(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE --left COL --right COL --negatives COL --positives COL [options]"
    group = parser.add_argument_group("columns")
    for side in "left", "right":
        group.add_argument(
            f"--{side}", required=True, metavar="COL", help=f"column with each bin's {side} edge"
        )
    for name in "negatives", "positives":
        group.add_argument(
            f"--{name}",
            required=True,
            metavar="COL",
            help=f"column with the number of {name} in each bin",
        )
    _by(group)
    _direction(group, "scores")


def _ratings(parser: ArgumentParser) -> None:
    parser.usage = (
        "%(prog)s FILE --rating COL --label COL [--count COL] [options]\n"
        "       %(prog)s FILE --rating COL --negatives COL --positives COL [options]\n"
        "       %(prog)s FILE --negatives COL COL ... --positives COL COL ... [options]"
    )
    group = parser.add_argument_group("columns")
    add = group.add_argument
    add("--rating", metavar="COL", help="column of ratings; without it, each row is a whole table")
    add(
        "--order",
        nargs="+",
        metavar="NAME",
        help="where ratings are words, all of them from lowest to highest",
    )
    _labels(group)
    for name in "negatives", "positives":
        add(
            f"--{name}",
            nargs="+",
            metavar="COL",
            help=f"column with the number of {name}, or one column for each rating",
        )
    _by(group)
    _direction(group, "ratings")


def _apply(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s RESULT FILE [--output FILE] [options]"
    add = parser.add_argument
    add("result", metavar="RESULT", help="file that holds the output of --json")
    add(
        "-o",
        "--output",
        metavar="FILE",
        help="where to write the table, in FILE's own format (default: standard output)",
    )
    add(
        "--column",
        type=_as_title,
        default="decision",
        metavar="NAME",
        help="the new column (default: decision)",
    )
    add("--rule", metavar="SCORE", help="whose rule to use, where the result has several scores")
    add("--score", metavar="COL", help="column of scores, if its name has changed")
    add("--by", metavar="COL", help="column of subgroups, if its name has changed")
    add("--pooled", action="store_true", help="use the rule for all rows, not each subgroup's own")


def _as_directions(text: str) -> list[str]:
    """``higher`` or ``lower``, or several of them with commas between."""
    if not {*(ways := text.lower().replace(" ", "").split(","))} <= {"higher", "lower"}:
        raise ArgumentTypeError(f"{text!r} is not a direction; write higher or lower")
    return ways


def _as_size(text: str) -> int | str:
    """A number of cases, or the name of a column."""
    return text if any(map(str.isalpha, text)) else values.whole(1)(text)


def _as_title(text: str) -> str:
    """A column's name, which a spreadsheet must not take for a formula."""
    if not text.isprintable() or text.strip()[:1] in ("", "=", "+", "-", "@"):
        raise ArgumentTypeError(f"{text!r} cannot head a column; begin it with a letter")
    return text


def _as_delimiter(text: str) -> str:
    """One character, or its name."""
    mark = _MARKS.get(text, text)
    if mark != "spaces" and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n'):
        raise ArgumentTypeError(f"{text!r} is not a delimiter; write one character, tab or space")
    return mark


def _as_decimal(text: str) -> str:
    """A point or a comma, or its name."""
    if (mark := _MARKS.get(text, text)) not in (".", ","):
        raise ArgumentTypeError(f"{text!r} is not a decimal mark; write point or comma")
    return mark


def _as_encoding(text: str) -> str:
    """The name of a text encoding."""
    try:
        "a".encode(text)
    except LookupError:
        raise ArgumentTypeError(f"{text!r} is unknown; try utf-8, utf-16 or cp1252") from None
    return text


_REQUIRED = {
    **dict.fromkeys(["analyze", "auc", "plan"], ("label", "score")),
    "evaluate": ("label",),
}
_COLUMNS = {
    "analyze": _streamable,
    "auc": _streamable,
    "evaluate": _evaluate,
    "plan": _scores,
    "apply": _apply,
    "points": _points,
    "histogram": _histogram,
    "ratings": _ratings,
    "demo": _demo,
}
