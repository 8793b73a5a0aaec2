"""The commands, their own options and their help."""

import argparse
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import Any, NoReturn

from roccvx import __version__
from roccvx.cli import values
from roccvx.cli.options import add_criterion, add_file, add_fitting, add_output
from roccvx.errors import InputError

_COMMANDS = {
    "analyze": (
        "the AUC and the best threshold of labelled scores, with intervals",
        "analyze study.csv --label outcome --positive Poor --score s100b",
        "analyze study.csv --label ill --score crp --prior 0.1 --cost-fn 5 --plot roc.png",
        "analyze study.xlsx --label ill --score crp pct --by sex --report report.html",
        "analyze clicks/ --label fraud --score risk --max-fpr 0.001 --stream --json",
    ),
    "auc": (
        "the area under the curve alone, and its comparison between scores",
        "auc study.csv --label outcome --positive Poor --score s100b ndka",
    ),
    "apply": (
        "add a decision column to a table, by the rule in a saved --json result",
        "analyze study.csv --label ill --score crp --json > rule.json",
        "apply rule.json new.xlsx --output decided.xlsx",
    ),
    "points": (
        "the best operating point on a curve through published or measured ROC points",
        "points roc.csv --fpr fpr --tpr tpr --prior 0.2",
        "points roc.csv --specificity spec --sensitivity sens --threshold cutoff --percent",
    ),
    "histogram": (
        "the best threshold from two histograms on shared bins",
        "histogram bins.csv --left from --right to --negatives noise --positives signal",
    ),
    "ratings": (
        "the best cut of a rating scale, from cases, counts or one table a row",
        "ratings reads.csv --label abnormal --rating rating --count count",
        "ratings table.csv --rating grade --negatives normal --positives abnormal",
        "ratings people.csv --negatives new1 new2 new3 --positives old1 old2 old3 --by name",
    ),
    "demo": (
        "analyze the Wisconsin breast cancer data that comes with roccvx",
        "demo --plot roc.png",
        "demo --score mean_radius worst_area --prior 0.05 --cost-fn 20 --report report.html",
    ),
}


_OF_SOME_COMMANDS = (
    *("file", "label", "positive", "count", "weight", "group", "by", "order"),
    *("stream", "plot", "log_fpr", "report"),
)
"""Options that shared code asks after, and so are None in the commands without them."""


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message.removeprefix('argument ')} (see {self.prog} --help)")


def parse(argv: Sequence[str]) -> Namespace:
    """The options of one command; the help is printed if there is none."""
    parser = _Parser(
        prog="roccvx",
        description="Where should a detector's threshold go, and how sure is it?",
        **_manner(
            ["demo", *(_COMMANDS[name][1] for name in ("analyze", "apply")), "analyze --help"]
        ),
    )
    parser.add_argument("--version", action="version", version=f"roccvx {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, (purpose, *examples) in _COMMANDS.items():
        command = commands.add_parser(
            name,
            help=purpose,
            description=f"{purpose[0].upper()}{purpose[1:]}.",
            **_manner(examples),
        )
        _OWN_OPTIONS[name](command)
        if name != "demo":
            add_file(command)
        if name not in ("apply", "auc"):
            add_criterion(command)
            add_fitting(command)
        if name != "apply":
            add_output(command, figures=name != "auc")
    parser.set_defaults(**dict.fromkeys(_OF_SOME_COMMANDS), arguments=list(argv))
    options = parser.parse_args(argv or ["--help"])
    if options.file is None and options.command != "demo":
        # In "--score a b FILE", the list of scores takes the file's name too.
        if len(getattr(options, "score", None) or ()) < 2 or options.command == "apply":
            commands.choices[options.command].error("the table to read is missing; name a FILE")
        options.file = options.score.pop()
    return options


def _manner(examples: Sequence[str]) -> dict[str, Any]:
    return {
        "epilog": "examples:" + "".join(f"\n  roccvx {example}" for example in examples),
        "formatter_class": argparse.RawDescriptionHelpFormatter,
        "allow_abbrev": False,
    }


def _labels(group: Any, *, required: bool) -> None:
    add = group.add_argument
    add("--label", required=required, metavar="COL", help="column with each case's true class")
    add("--positive", metavar="VALUE", help="the positive label, unless it is 1 or true")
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
        type=values.directions,
        default=["higher"],
        metavar="WAY",
        help="which scores point to the positive class: higher (default) or lower, or one for "
        "each score, as in higher,lower",
    )


def _by(group: Any) -> None:
    group.add_argument("--by", metavar="COL", help="column whose subgroups each get a result")


def _scores(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE --label COL --score COL [COL ...] [options]"
    group = parser.add_argument_group("columns")
    add = group.add_argument
    add(
        "--score",
        required=True,
        nargs="+",
        action="extend",
        metavar="COL",
        help="column of scores; several are compared in pairs",
    )
    _labels(group, required=True)
    add("--weight", metavar="COL", help="column of survey or importance weights")
    add("--group", metavar="COL", help="column of ids, where one patient or user has several rows")
    _by(group)
    _directions(group)
    add(
        "--stream", action="store_true", help="summarise the rows as they are read, in fixed memory"
    )


def _demo(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [options]"
    parser.set_defaults(label="diagnosis", positive="malignant")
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
    add("--percent", action="store_true", help="the rates run from 0 to 100, with no %% sign")
    for name in "negative", "positive":
        add(
            f"--n-{name}",
            type=values.whole(1),
            metavar="N",
            help=f"number of {name} cases behind the points, for intervals",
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
    _labels(group, required=False)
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
        type=values.title,
        default="decision",
        metavar="NAME",
        help="the new column (default: decision)",
    )
    add("--rule", metavar="SCORE", help="whose rule to use, where the result has several scores")
    add("--score", metavar="COL", help="column of scores, if its name has changed")
    add("--by", metavar="COL", help="column of subgroups, if its name has changed")
    add("--pooled", action="store_true", help="use the rule for all rows, not each subgroup's own")


_OWN_OPTIONS = {
    "analyze": _scores,
    "auc": _scores,
    "apply": _apply,
    "points": _points,
    "histogram": _histogram,
    "ratings": _ratings,
    "demo": _demo,
}
