"""Each criterion in a reader's words: what its rule is best at, and the figure that measures it.

A user's own criterion gets the default wording, from its ``str``.
"""

from functools import singledispatch
from typing import NamedTuple

from roccvx.operating.classification import FScore, Matthews
from roccvx.operating.criterion import Criterion, Prior
from roccvx.operating.expected_gain import Bayes, EqualError, Maximin, Youden
from roccvx.operating.gains import Gains
from roccvx.operating.target import Target
from roccvx.operating.utility import Utility
from roccvx.summary.blocks import percent

YOUDEN = "Youden's index J"

_LIMITS = {
    "max_fpr": "a false positive rate of at most",
    "min_tpr": "a sensitivity of at least",
    "min_precision": "a positive predictive value of at least",
    "min_npv": "a negative predictive value of at least",
    "max_rate": "a share called positive of at most",
}


class Wording(NamedTuple):
    """What a criterion aims at, and its gain as readers know it: ``offset + factor * gain``.

    `pinned` names a rate that the criterion holds at a limit, and so needs no interval.
    """

    aim: str
    figure: str = "Utility"
    factor: float = 1
    offset: float = 0
    pinned: str = ""

    def of(self, gain: float) -> float:
        """The figure for a gain."""
        return self.offset + self.factor * gain


@singledispatch
def wording(criterion: Criterion) -> Wording:
    """How a criterion is described.

    >>> wording(Target(min_tpr=0.9)).aim
    'the highest specificity with a sensitivity of at least 0.9'
    """
    return Wording(f'the criterion "{criterion}"')


@wording.register
def _(criterion: Youden) -> Wording:
    return Wording("the greatest Youden's index J, sensitivity + specificity - 1", YOUDEN, 2, 1)


@wording.register
def _(criterion: EqualError) -> Wording:
    aim = "equal error, where the worse of the two error rates is least"
    return Wording(aim, "Worse error rate", -1)


@wording.register
def _(criterion: Bayes) -> Wording:
    best, noun, factor = _best(criterion.gains)
    aim = f"the {best} expected {noun} (Bayes) when {prevalence(criterion.prior)}"
    return Wording(f"{aim}, {_stakes(criterion.gains)}", f"Expected {noun} per case", factor)


@wording.register
def _(criterion: Maximin) -> Wording:
    best, noun, factor = _best(criterion.gains)
    low, high = map(percent, criterion.prior_range)
    aim = f"the {best} expected {noun} at the worst prevalence from {low} to {high} (maximin)"
    return Wording(f"{aim}, when {_stakes(criterion.gains)}", f"Worst-case {noun} per case", factor)


@wording.register
def _(criterion: Target) -> Wording:
    limits, best = criterion.limits, "sensitivity" if criterion.seeks_tpr else "specificity"
    aim = f"the highest {best} with "
    aim += " and ".join(f"{_LIMITS[key]} {limit:g}" for key, limit in limits.items())
    if criterion.confidence_level:
        aim += f", in the population with {percent(criterion.confidence_level)} confidence"
    if criterion.prior and limits.keys() - {"min_tpr", "max_fpr"}:
        aim += f", when {prevalence(criterion.prior)}"
    key, rate = ("max_fpr", "specificity") if criterion.seeks_tpr else ("min_tpr", "sensitivity")
    return Wording(aim, pinned=rate * (limits.keys() == {key}))


@wording.register
def _(criterion: FScore) -> Wording:
    return Wording(
        f"the greatest {criterion.name} when {prevalence(criterion.prior)}", criterion.name
    )


@wording.register
def _(criterion: Matthews) -> Wording:
    figure = "Matthews correlation"
    return Wording(f"the greatest {figure} when {prevalence(criterion.prior)}", figure)


@wording.register
def _(criterion: Utility) -> Wording:
    function = criterion.function
    formula = getattr(function, "__name__", str(function)).replace("<lambda>", "a given function")
    return Wording(f"the greatest utility, as measured by {formula}")


def prevalence(prior: Prior) -> str:
    """A prior, as a clause."""
    if prior == "sample":
        return "positives are as common as in these data"
    return f"{percent(prior)} of cases are positive"


def _best(gains: Gains) -> tuple[str, str, int]:
    return ("greatest", "gain", 1) if gains.tp or gains.tn else ("least", "cost", -1)


def _stakes(gains: Gains) -> str:
    if not (gains.tp or gains.tn):
        return f"a false positive costs {0 - gains.fp:g} and a false negative {0 - gains.fn:g}"
    return (
        f"a true positive gains {gains.tp:g}, a false positive {gains.fp:g}, "
        f"a false negative {gains.fn:g} and a true negative {gains.tn:g}"
    )
