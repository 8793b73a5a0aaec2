"""The criterion that the options ask for, and its meaning in words."""

import re
from argparse import Namespace
from dataclasses import dataclass
from typing import Any

import roccvx
from roccvx.cli.formula import Formula
from roccvx.errors import InputError

_STAKES = ("cost_fp", "cost_fn", "gains")
_LIMITS = ("max_fpr", "min_tpr", "min_precision")
_FLAGS = {
    "confidence_level": "--guarantee",
    "n_negative": "--n-negative",
    "n_positive": "--n-positive",
    "n_resamples": "--resamples",
}

_OPTIONS = {
    "youden": (),
    "equal-error": (),
    "bayes": _STAKES,
    "maximin": (*_STAKES, "prior_range"),
    "target": (*_LIMITS, "guarantee"),
    "utility": ("utility",),
}
"""What each criterion takes. All take a prior, if only for the predictive values."""


@dataclass(frozen=True, slots=True)
class Goal:
    """What the threshold is chosen for."""

    name: str
    criterion: Any
    prior: Any
    """A prior for the predictive values alone, where the criterion carries none."""
    words: str


def read_goal(options: Namespace) -> Goal:
    """The one criterion that fits all the options; an option that it would ignore is refused."""
    known = dict.fromkeys(key for keys in _OPTIONS.values() for key in keys)
    given = [key for key in known if getattr(options, key) is not None]
    name = options.criterion or _implied(given, options.prior)
    if unused := [key for key in given if key not in _OPTIONS[name]]:
        raise InputError(
            f"{flag(unused[0])} plays no part in the {name} criterion; drop it, or choose "
            "another --criterion"
        )
    criterion, words = _CRITERIA[name](options)
    return Goal(name, criterion, None if name in ("bayes", "target") else options.prior, words)


def in_options(error: Exception) -> str:
    """A message of the library's, with its keywords spelt as the options that set them."""
    message = re.sub(r"\b(method|prior)='(\w+)'", r"--\1 \2", str(error))
    return re.sub(r"\b(?:{})\b".format("|".join(_FLAGS)), lambda key: _FLAGS[key[0]], message)


def flag(key: str) -> str:
    """An option as it is typed."""
    return "--" + key.replace("_", "-")


def _implied(given: list[str], prior: object) -> str:
    for name in "utility", "target":
        if {*given} & {*_OPTIONS[name]}:
            return name
    if "prior_range" in given:
        return "maximin"
    return "bayes" if given or prior is not None else "youden"


def _youden(options: Namespace) -> tuple[Any, str]:
    words = "Youden's point, the greatest sensitivity + specificity"
    if options.criterion is None:
        words += ", since no prior or costs were given (see --prior, --cost-fp and --cost-fn)"
    return roccvx.Youden(), words


def _equal_error(options: Namespace) -> tuple[Any, str]:
    return roccvx.EqualError(), "equal error, where the worse of the two error rates is least"


def _bayes(options: Namespace) -> tuple[Any, str]:
    if options.prior is None:
        raise InputError(
            "the Bayes criterion needs --prior, the share of positives where the rule will be "
            "used; pass a fraction or 'sample', or --criterion maximin if it is unknown"
        )
    gains, best, stakes = _stakes(options)
    words = f"Bayes, the {best} when {_prevalence(options.prior)} and {stakes}"
    return roccvx.Bayes(options.prior, gains=gains), words


def _maximin(options: Namespace) -> tuple[Any, str]:
    low, high = sorted(options.prior_range or (0, 1))
    gains, best, stakes = _stakes(options)
    words = f"maximin, the {best} at the worst prior from {low:g} to {high:g}, when {stakes}"
    return roccvx.Maximin(gains=gains, prior_range=(low, high)), words


def _target(options: Namespace) -> tuple[Any, str]:
    limits = {key: value for key in _LIMITS if (value := getattr(options, key)) is not None}
    if not limits:
        raise InputError("a target needs a limit; pass --max-fpr, --min-tpr or --min-precision")
    if "min_precision" in limits and options.prior is None:
        raise InputError("--min-precision depends on how common positives are; pass --prior")
    if options.guarantee and [*limits] == ["min_precision"]:
        raise InputError("--guarantee guards only --max-fpr and --min-tpr; pass one, or drop it")
    phrases = {
        "max_fpr": "a false positive rate of at most",
        "min_tpr": "a sensitivity of at least",
        "min_precision": "a precision of at least",
    }
    best = "highest specificity" if [*limits] == ["min_tpr"] else "highest sensitivity"
    words = f"the {best} with " + " and ".join(f"{phrases[k]} {v:g}" for k, v in limits.items())
    if "min_precision" in limits:
        words += f", when {_prevalence(options.prior)}"
    if options.guarantee:
        words += f", in the population with probability {options.guarantee:g}"
    return roccvx.Target(**limits, prior=options.prior, confidence_level=options.guarantee), words


def _utility(options: Namespace) -> tuple[Any, str]:
    if options.utility is None:
        raise InputError("the utility criterion needs a formula; pass --utility 'tpr - 2 * fpr'")
    return roccvx.Utility(Formula(options.utility)), f"the greatest value of {options.utility}"


def _stakes(options: Namespace) -> tuple[Any, str, str]:
    """The gains, what is best under them, and their description."""
    if options.gains is None:
        fp, fn = (1 if cost is None else cost for cost in (options.cost_fp, options.cost_fn))
        stakes = f"a false alarm costs {fp:g} and a miss {fn:g}"
        return roccvx.Gains.from_costs(fp=fp, fn=fn), "least expected cost", stakes
    if options.cost_fp is not None or options.cost_fn is not None:
        raise InputError("--gains holds the costs already; drop --cost-fp and --cost-fn")
    stakes = (
        "a hit gains {tp:g}, a false alarm {fp:g}, a miss {fn:g} and a correct rejection {tn:g}"
    )
    return roccvx.Gains(**options.gains), "greatest expected gain", stakes.format(**options.gains)


def _prevalence(prior: float | str) -> str:
    if isinstance(prior, str):
        return "positives are as common as in the file"
    return f"{100 * prior:g}% of cases are positive"


_CRITERIA = {
    "youden": _youden,
    "equal-error": _equal_error,
    "bayes": _bayes,
    "maximin": _maximin,
    "target": _target,
    "utility": _utility,
}
