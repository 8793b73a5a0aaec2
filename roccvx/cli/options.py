"""The groups of options that several commands share."""

from argparse import ArgumentParser
from collections.abc import Callable

from roccvx.cli import values

CRITERIA = "youden", "bayes", "maximin", "equal-error", "target", "f-score", "matthews", "utility"
METHODS = ("auto", "roc_spline", "density_spline", "ratio_spline", "binormal", "empirical", "hull")
PLOTS = (
    *("roc", "miss", "det", "precision_recall", "cost", "decision"),
    *("gain", "rates", "threshold", "densities", "selection"),
)

MOST_RESAMPLES = 100_000


def add_criterion(parser: ArgumentParser) -> None:
    """What makes one threshold better than another."""
    add = parser.add_argument_group(
        "choosing the threshold", "With none of these, it is Youden's point."
    ).add_argument
    _prior(add)
    add("--cost-fp", type=values.cost, metavar="C", help="cost of a false alarm (default: 1)")
    add("--cost-fn", type=values.cost, metavar="C", help="cost of a miss (default: 1)")
    add(
        "--gains",
        type=values.gains,
        metavar="MATRIX",
        help="in place of costs, all four gains: tp=10,fp=-1,fn=-5,tn=0",
    )
    add(
        "--criterion",
        type=_dashed,
        choices=CRITERIA,
        metavar="NAME",
        help=f"{', '.join(CRITERIA)} (default: what the other options imply)",
    )
    add(
        "--prior-range",
        type=values.fraction,
        nargs=2,
        metavar=("LOW", "HIGH"),
        help="maximin over the priors in this range",
    )
    add("--max-fpr", type=values.fraction, metavar="P", help="allow no higher false positive rate")
    add(
        "--min-specificity",
        type=values.complement,
        metavar="P",
        dest="max_fpr",
        help="the same as --max-fpr 1-P",
    )
    add(
        "--min-tpr",
        "--min-sensitivity",
        type=values.fraction,
        metavar="P",
        help="allow no lower true positive rate",
    )
    add(
        "--min-precision",
        type=values.fraction,
        metavar="P",
        help="allow no lower precision (PPV) at --prior",
    )
    add("--min-npv", type=values.fraction, metavar="P", help="allow no lower NPV at --prior")
    add(
        "--max-rate",
        type=values.fraction,
        metavar="P",
        help="call no greater share of cases positive, at --prior",
    )
    add(
        "--guarantee",
        type=values.probability,
        metavar="P",
        help="meet the limit on FPR or TPR in the population, with this probability",
    )
    add("--utility", metavar="FORMULA", help="maximise a formula, such as 'sqrt(tpr * (1 - fpr))'")
    add(
        "--beta",
        type=values.positive,
        metavar="B",
        help="for the F score, how many times recall outweighs precision (default: 1)",
    )


def add_decisions(parser: ArgumentParser) -> None:
    """Rules with more than one threshold."""
    add = parser.add_argument_group("a grey zone").add_argument
    add(
        "--grey-zone",
        action="store_true",
        help="rule out by --min-sensitivity or --min-npv, rule in by --min-specificity, "
        "--min-precision or --max-rate, and leave the cases between undecided",
    )
    add(
        "--review-cost",
        type=values.positive,
        metavar="C",
        help="leave a case undecided where a review at this cost beats either call",
    )
    add = parser.add_argument_group(
        "limits that the subgroups of --by share", "They take --prior, and costs or gains."
    ).add_argument
    add("--budget", type=values.fraction, metavar="P", help="share of all cases to call positive")
    add(
        "--parity",
        choices=("tpr", "fpr", "rate"),
        help="what must be equal in all subgroups; rate is the share called positive",
    )
    add(
        "--tolerance",
        type=values.fraction,
        metavar="P",
        help="by how much subgroups may differ under --parity (default: 0)",
    )


def add_given_rule(parser: ArgumentParser) -> None:
    """The rules that ``evaluate`` counts."""
    group = parser.add_argument_group("the rule")
    add = group.add_mutually_exclusive_group(required=True).add_argument
    add(
        "--threshold",
        type=values.number,
        nargs="+",
        action="extend",
        metavar="X",
        help="cut-offs; a score equal to one is called positive",
    )
    add("--rule", metavar="RESULT", help="file that holds the output of --json")
    _prior(group.add_argument)


def add_area(parser: ArgumentParser) -> None:
    """The AUC's interval and tests."""
    add = parser.add_argument_group("the AUC").add_argument
    add(
        "--auc-interval",
        choices=("auto", "delong"),
        default="auto",
        help="delong is the textbook interval; auto (the default) also covers in small samples",
    )
    add("--against-chance", action="store_true", help="test each AUC against 0.5")
    add(
        "--alternative",
        choices=("two-sided", "greater", "less"),
        help="of the tests against chance, which it turns on, and of each score against later ones",
    )


def add_planning(parser: ArgumentParser) -> None:
    """The study that is planned."""
    add = parser.add_argument_group("the planned study").add_argument
    add("--auc", type=values.probability, metavar="A", help="the true AUC (default: the pilot's)")
    add("--power", type=values.probability, default=0.8, metavar="P", help="default: 0.8")
    add("--alpha", type=values.probability, default=0.05, metavar="P", help="default: 0.05")
    add(
        "--ratio",
        type=values.positive,
        metavar="R",
        help="negatives for each positive (default: the pilot's, or 1)",
    )
    add(
        "--n-positive",
        type=values.whole(2),
        nargs="+",
        metavar="N",
        help="numbers of positives to simulate (default: 1, 2, 4 and 8 times the pilot's)",
    )


def add_curve(parser: ArgumentParser) -> None:
    """The kind of curve, and the seed of whatever is drawn from it."""
    add = parser.add_argument_group("the curve").add_argument
    add(
        "--method",
        type=_underscored,
        choices=METHODS,
        default="auto",
        metavar="NAME",
        help=f"{', '.join(METHODS)} (default: auto)",
    )
    add("--seed", type=values.whole(0), default=0, metavar="N", help="of the draws (default: 0)")


def add_resampling(parser: ArgumentParser) -> None:
    """The bootstrap."""
    add = parser.add_argument_group("the best threshold's interval").add_argument
    add(
        "--resamples",
        type=values.whole(0, MOST_RESAMPLES),
        default=2000,
        metavar="N",
        help="bootstrap resamples; 0 for none (default: 2000)",
    )
    add(
        "--bootstrap",
        choices=("auto", "percentile"),
        default="auto",
        help="percentile is Efron's plain bootstrap, which covers less well (default: auto)",
    )


def add_output(parser: ArgumentParser) -> None:
    """What is printed."""
    add = parser.add_argument_group("output").add_argument
    add(
        "--confidence",
        type=values.probability,
        default=0.95,
        metavar="P",
        help="level of the intervals (default: 0.95)",
    )
    add("--json", action="store_true", help="print one JSON object in place of words")


def add_files(parser: ArgumentParser) -> None:
    """What is written besides."""
    add = parser.add_argument_group("files to write").add_argument
    add(
        "--table",
        type=values.ending_in(".csv"),
        metavar="FILE",
        help="write every cut-off, with its counts and rates, in a .csv",
    )
    add(
        "--plot",
        type=values.ending_in(".png", ".svg", ".pdf"),
        metavar="FILE",
        help="draw the curve and its point in a .png, .svg or .pdf",
    )
    add(
        "--plot-kind",
        type=_underscored,
        choices=PLOTS,
        default="roc",
        metavar="KIND",
        help=f"{', '.join(PLOTS)} (default: roc)",
    )
    add("--log-fpr", action="store_true", help="a logarithmic FPR in the roc and miss plots")
    add(
        "--report",
        type=values.ending_in(".html", ".htm"),
        metavar="FILE",
        help="write a self-contained .html report",
    )


def _prior(add: Callable[..., object]) -> None:
    add(
        "--prior",
        type=values.prior,
        metavar="P",
        help="share of positives where the rule will be used, or 'sample' for the file's own",
    )


def _dashed(name: str) -> str:
    return name.lower().replace("_", "-")


def _underscored(name: str) -> str:
    return name.lower().replace("-", "_")
