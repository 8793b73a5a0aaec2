"""The commands, their own options and their help."""

import argparse
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from roccvx import __version__
from roccvx.cli.inputs import arguments
from roccvx.cli.options import (
    add_area,
    add_criterion,
    add_curve,
    add_decisions,
    add_files,
    add_given_rule,
    add_output,
    add_planning,
    add_resampling,
)
from roccvx.errors import InputError

_COMMANDS = {
    "analyze": (
        "the AUC and the best threshold of labelled scores, with intervals",
        "analyze study.csv --label outcome --positive Poor --score s100b",
        "analyze study.csv --label ill --score crp --prior 0.1 --cost-fn 5 --plot roc.png",
        "analyze study.xlsx --label ill --score crp pct --by sex --report report.html",
        "analyze clicks/ --label fraud --score risk --max-fpr 0.001 --stream --json",
    ),
    "evaluate": (
        "how given cut-offs, or a saved rule, perform on labelled scores",
        "evaluate study.csv --label ill --score crp --threshold 5 10 --prior 0.1",
        "evaluate cohort.csv --label ill --rule rule.json --report validation.html",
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
    "plan": (
        "how many cases an AUC needs, and from a pilot how many a sure threshold needs",
        "plan --auc 0.75 --power 0.9 --ratio 3",
        "plan pilot.csv --label ill --score crp --min-sensitivity 0.9 --n-positive 100 200 400",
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


_CHOOSING = add_criterion, add_decisions, add_curve, add_resampling, add_area, add_output, add_files
_OPTIONS: dict[str, Sequence[Callable[[ArgumentParser], None]]] = {
    "evaluate": (add_given_rule, add_area, add_output, add_files),
    "auc": (add_area, add_output),
    "plan": (add_planning, add_criterion, add_curve, add_output),
    "apply": (),
}
"""The groups of options of the commands that do not choose a rule."""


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
        arguments.add_inputs(command, name)
        for add in _OPTIONS.get(name, _CHOOSING):
            add(command)
    parser.set_defaults(**dict.fromkeys(arguments.OF_SOME_COMMANDS))
    parser.set_defaults(
        **dict.fromkeys(["table", "plot", "log_fpr", "report"]), arguments=list(argv)
    )
    options = parser.parse_args(argv or ["--help"])
    arguments.complete(options, commands.choices[options.command])
    return options


def _manner(examples: Sequence[str]) -> dict[str, Any]:
    return {
        "epilog": "examples:" + "".join(f"\n  roccvx {example}" for example in examples),
        "formatter_class": argparse.RawDescriptionHelpFormatter,
        "allow_abbrev": False,
    }
