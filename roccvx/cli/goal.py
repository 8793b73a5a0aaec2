"""The goal that the options ask for: a criterion, a grey zone, or limits that subgroups share."""

from argparse import Namespace
from collections.abc import Callable
from typing import Any

import roccvx
from roccvx.cli.formula import Formula
from roccvx.errors import InputError
from roccvx.summary.allocation import SharedLimits
from roccvx.summary.cutoff import OneThreshold
from roccvx.summary.decision import Goal
from roccvx.summary.zone import TwoThresholds

_STAKES = "cost_fp", "cost_fn", "gains"
_RULE_OUT, _RULE_IN = ("min_tpr", "min_npv"), ("max_fpr", "min_precision", "max_rate")
_LIMITS = *_RULE_IN, *_RULE_OUT
_SHARED = "budget", "parity", "tolerance"

_OPTIONS = {
    "youden": (),
    "equal-error": (),
    "bayes": (*_STAKES, "review_cost", *_SHARED),
    "maximin": (*_STAKES, "prior_range"),
    "target": (*_LIMITS, "guarantee"),
    "f-score": ("beta",),
    "matthews": (),
    "utility": ("utility",),
}
"""What each criterion takes. All take a prior, if only for the predictive values."""

_IMPLIED_BY = {
    "utility": ("utility",),
    "target": _OPTIONS["target"],
    "f-score": ("beta",),
    "maximin": ("prior_range",),
    "bayes": (*_OPTIONS["bayes"], "prior"),
}


def criterion_name(options: Namespace) -> str:
    """The criterion that was named, or else the first that an option implies."""
    implied = (name for name, keys in _IMPLIED_BY.items() if _given(options, *keys))
    return options.criterion or next(implied, "youden")


def read_criterion(options: Namespace) -> Any:
    """The one criterion that fits all the options; an option that it would ignore is refused."""
    name = criterion_name(options)
    others = (key for keys in _OPTIONS.values() for key in keys if key not in _OPTIONS[name])
    if unused := _given(options, *others):
        raise InputError(
            f"{_flag(next(iter(unused)))} plays no part in the {name} criterion; drop it, or "
            "choose another --criterion"
        )
    return _CRITERIA[name](options)


def read_goal(options: Namespace) -> Goal | SharedLimits:
    """What the rules are chosen for."""
    criterion, zoned = read_criterion(options), options.grey_zone or options.review_cost
    if shared := _given(options, *_SHARED):
        if not options.by or zoned:
            raise InputError(
                f"{_flag(next(iter(shared)))} sets one threshold for each subgroup; pass --by COL, "
                "and no grey zone"
            )
        if "tolerance" in shared and not options.parity:
            raise InputError("--tolerance eases --parity; pass that too, or drop it")
        return SharedLimits(criterion, options.budget, options.parity, options.tolerance or 0)
    if options.review_cost:
        return TwoThresholds(bayes=criterion, review_cost=options.review_cost)
    if not zoned:
        return OneThreshold(criterion, options.prior)
    if not (_given(options, *_RULE_OUT) and _given(options, *_RULE_IN)):
        raise InputError(
            "--grey-zone needs a limit for each end; pass --min-sensitivity (or --min-npv) and "
            "--min-specificity (or --min-precision or --max-rate), or else --review-cost"
        )
    rule_out, rule_in = (_target(options, keys) for keys in (_RULE_OUT, _RULE_IN))
    return TwoThresholds(rule_out=rule_out, rule_in=rule_in, prior=options.prior)


def _given(options: Namespace, *keys: str) -> dict[str, Any]:
    return {key: value for key in keys if (value := getattr(options, key, None)) is not None}


def _flag(key: str) -> str:
    return "--" + key.replace("_", "-")


def _prior(options: Namespace, what: str, otherwise: str = "") -> Any:
    if options.prior is None:
        raise InputError(
            f"{what} needs --prior, the share of positives where the rule will be used; pass a "
            f"fraction or 'sample'{otherwise}"
        )
    return options.prior


def _gains(options: Namespace) -> Any:
    if options.gains is None:
        fp, fn = (1 if cost is None else cost for cost in (options.cost_fp, options.cost_fn))
        return roccvx.Gains.from_costs(fp=fp, fn=fn)
    if _given(options, "cost_fp", "cost_fn"):
        raise InputError("--gains holds the costs already; drop --cost-fp and --cost-fn")
    return roccvx.Gains(**options.gains)


def _bayes(options: Namespace) -> Any:
    if special := _given(options, "review_cost", *_SHARED):
        return roccvx.Bayes(_prior(options, _flag(next(iter(special)))), _gains(options))
    otherwise = ", or --criterion maximin if it is unknown"
    return roccvx.Bayes(_prior(options, "the Bayes criterion", otherwise), _gains(options))


def _maximin(options: Namespace) -> Any:
    low, high = sorted(options.prior_range or (0, 1))
    return roccvx.Maximin(_gains(options), (low, high))


def _target(options: Namespace, keys: tuple[str, ...] = _LIMITS) -> Any:
    if not (limits := _given(options, *keys)):
        raise InputError(f"a target needs a limit; pass one of {', '.join(map(_flag, keys))}")
    for key in limits.keys() - {"max_fpr", "min_tpr"}:
        _prior(options, _flag(key))
    if options.guarantee and not limits.keys() & {"max_fpr", "min_tpr"}:
        raise InputError("--guarantee guards only --max-fpr and --min-tpr; pass one, or drop it")
    return roccvx.Target(**limits, prior=options.prior, confidence_level=options.guarantee)


def _utility(options: Namespace) -> Any:
    if options.utility is None:
        raise InputError("the utility criterion needs a formula; pass --utility 'tpr - 2 * fpr'")
    return roccvx.Utility(Formula(options.utility))


_CRITERIA: dict[str, Callable[[Namespace], Any]] = {
    "youden": lambda _: roccvx.Youden(),
    "equal-error": lambda _: roccvx.EqualError(),
    "bayes": _bayes,
    "maximin": _maximin,
    "target": _target,
    "f-score": lambda options: roccvx.FScore(_prior(options, "the F score"), options.beta or 1),
    "matthews": lambda options: roccvx.Matthews(_prior(options, "Matthews' correlation")),
    "utility": _utility,
}
