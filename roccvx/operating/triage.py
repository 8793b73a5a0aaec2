"""The two criteria that bound a grey zone: the user's own, or those of Chow's reject rule."""

from dataclasses import dataclass, replace

from roccvx.arrays import Floats
from roccvx.data import checks
from roccvx.errors import InputError
from roccvx.operating.criterion import Criterion, Prevalence, Prior, check_prior
from roccvx.operating.expected_gain import Bayes
from roccvx.operating.gains import Gains
from roccvx.paths.smooth import Smooth


@dataclass(frozen=True)
class Triage:
    """What a grey zone is asked to do.

    Attributes
    ----------
    rule_out, rule_in : Criterion
    prior : float, "sample" or None
        Behind the share undecided and the predictive values.
    gains, review_cost : optional
        The stakes, if the zone follows from the cost of a review.
    """

    rule_out: Criterion
    rule_in: Criterion
    prior: Prior | None
    gains: Gains | None = None
    review_cost: float | None = None

    def gain(self, rates: Floats, prior: float) -> float | None:
        """The expected gain, where a review ends in the right decision.

        rates : shape (2, 2), the FPR and TPR of the rule-out point and then of the rule-in point
        """
        if self.gains is None or self.review_cost is None:
            return None
        (out_fpr, out_tpr), (in_fpr, in_tpr) = rates
        reviewed = (1 - prior) * (out_fpr - in_fpr) + prior * (out_tpr - in_tpr)
        return float(self.gains.expected(in_fpr, out_tpr, prior) - self.review_cost * reviewed)


@dataclass(frozen=True)
class ReviewEdge(Criterion):
    """Bayes' choice between a review and one of the two decisions.

    It reports no gain, as it leaves out the other decision.
    """

    choice: Bayes
    words: str

    name = "Chow"

    def value(self, fpr: Floats, tpr: Floats, prevalence: Prevalence) -> Floats:
        return self.choice.value(fpr, tpr, prevalence)

    def proposals(self, path: Smooth, prevalence: Prevalence) -> Floats:
        return self.choice.proposals(path, prevalence)

    def gain(self, fpr: Floats, tpr: Floats, prevalence: Prevalence) -> None:
        return None

    def stated_prior(self) -> Prior | None:
        return self.choice.prior

    def __str__(self) -> str:
        return self.words


def check_triage(
    bayes: object, review_cost: object, rule_out: object, rule_in: object, prior: object
) -> Triage:
    """The triage that the arguments of `Curve.grey_zone` ask for."""
    arguments = {
        "bayes": bayes,
        "review_cost": review_cost,
        "rule_out": rule_out,
        "rule_in": rule_in,
    }
    given = [name for name, value in arguments.items() if value is not None]
    if given == ["rule_out", "rule_in"]:
        return _between(_criterion("rule_out", rule_out), _criterion("rule_in", rule_in), prior)
    if given != ["bayes", "review_cost"]:
        found = ", ".join(f"{name}={arguments[name]!r}" for name in given) or "no argument"
        raise InputError(
            f"grey_zone got {found}; pass the two criteria rule_out= and rule_in=, or a Bayes "
            "criterion and review_cost="
        )
    if not isinstance(bayes, Bayes):
        raise InputError(
            f"bayes={bayes!r} does not say what errors cost at a known prior; pass one such as "
            "roccvx.Bayes(0.1, roccvx.Gains.from_costs(fp=5, fn=50))"
        )
    if prior is not None:
        raise InputError(f"{prior=} would compete with the prior of {bayes!r}; drop it")
    if (cost := checks.finite("review_cost", review_cost)) <= 0:
        raise InputError(
            f"{review_cost=} would send every case to review; pass a positive cost, in the units "
            "of the gains"
        )
    return Triage(*_chow(bayes, cost), bayes.prior, bayes.gains, cost)


def _criterion(name: str, value: object) -> Criterion:
    if not isinstance(value, Criterion):
        limit = "min_tpr=0.95" if name == "rule_out" else "max_fpr=0.05"
        raise InputError(
            f"{name}={value!r} is not a criterion; pass one such as roccvx.Target({limit})"
        )
    return value


def _between(rule_out: Criterion, rule_in: Criterion, prior: object) -> Triage:
    if prior is not None:
        return Triage(rule_out, rule_in, check_prior(prior))
    first, second = rule_out.stated_prior(), rule_in.stated_prior()
    if first and second and first != second:
        raise InputError(
            f"rule_out has prior={first!r} and rule_in has prior={second!r}; give them one prior, "
            "or pass the prior= at which to count the share undecided"
        )
    return Triage(rule_out, rule_in, first or second)


def _chow(bayes: Bayes, cost: float) -> tuple[Criterion, Criterion]:
    """A review earns the right decision's gain, less its cost.

    So it beats a negative call where ``P(positive | score) > cost / (tp - fn)``, and a positive
    call where ``P(negative | score) > cost / (tn - fp)``. If no score can do both, Bayes decides.
    """
    gains = bayes.gains
    miss, false_alarm = gains.tp - gains.fn, gains.tn - gains.fp
    if min(miss, false_alarm) <= cost or cost / miss + cost / false_alarm >= 1:
        return bayes, bayes
    positive, negative = gains.tp - cost, gains.tn - cost
    review_or_dismiss = Bayes(bayes.prior, replace(gains, tp=positive, fp=negative))
    accept_or_review = Bayes(bayes.prior, replace(gains, fn=positive, tn=negative))
    words = f"Chow's rule, where {gains}, and a review costs {cost:g}"
    return ReviewEdge(review_or_dismiss, words), ReviewEdge(accept_or_review, words)
