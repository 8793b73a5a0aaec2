"""The groups of options that several commands share."""

from argparse import ArgumentParser

from roccvx.cli import values

CRITERIA = ("youden", "bayes", "maximin", "equal-error", "target", "utility")
METHODS = ("auto", "roc_spline", "density_spline", "ratio_spline", "binormal", "empirical", "hull")
PLOTS = (
    *("roc", "miss", "det", "precision_recall", "cost"),
    *("gain", "rates", "threshold", "densities", "selection"),
)

MOST_RESAMPLES = 100_000


def add_criterion(parser: ArgumentParser) -> None:
    """What makes one threshold better than another."""
    add = parser.add_argument_group(
        "choosing the threshold", "With none of these, it is Youden's point."
    ).add_argument
    add(
        "--prior",
        type=values.prior,
        metavar="P",
        help="share of positives where the rule will be used, or 'sample' for the file's own",
    )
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
    add(
        "--guarantee",
        type=values.probability,
        metavar="P",
        help="meet the limit on FPR or TPR in the population, with this probability",
    )
    add("--utility", metavar="FORMULA", help="maximise a formula, such as 'sqrt(tpr * (1 - fpr))'")


def add_fitting(parser: ArgumentParser) -> None:
    """The kind of curve, and its bootstrap."""
    add = parser.add_argument_group("the curve and its intervals").add_argument
    add(
        "--method",
        type=_underscored,
        choices=METHODS,
        default="auto",
        metavar="NAME",
        help=f"{', '.join(METHODS)} (default: auto)",
    )
    add(
        "--resamples",
        type=values.whole(0, MOST_RESAMPLES),
        default=2000,
        metavar="N",
        help="bootstrap resamples; 0 for none (default: 2000)",
    )
    add(
        "--seed",
        type=values.whole(0),
        default=0,
        metavar="N",
        help="seed of the resamples (default: 0)",
    )


def add_output(parser: ArgumentParser, *, figures: bool = True) -> None:
    """The forms that a result can take."""
    add = parser.add_argument_group("output").add_argument
    add(
        "--confidence",
        type=values.probability,
        default=0.95,
        metavar="P",
        help="level of the intervals (default: 0.95)",
    )
    add("--json", action="store_true", help="print one JSON object in place of words")
    if figures:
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


def _dashed(name: str) -> str:
    return name.lower().replace("_", "-")


def _underscored(name: str) -> str:
    return name.lower().replace("-", "_")
