"""What a curve says of decisions: which rule to use, and how a rule performs."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, overload

from numpy.typing import ArrayLike

from roccvx.operating import counts
from roccvx.operating.criterion import Criterion, Prior, check_prior
from roccvx.operating.expected_gain import Bayes
from roccvx.operating.grey_zone import GreyZone, grey_zone
from roccvx.operating.net_benefit import DecisionCurve, decision_curve
from roccvx.operating.point import OperatingPoint
from roccvx.operating.reading import Reader
from roccvx.operating.triage import check_triage

if TYPE_CHECKING:
    from roccvx.uncertainty.performance import Performance
    from roccvx.uncertainty.zone_performance import ZonePerformance


class DecisionQueries(ABC):
    """The methods of `Curve` that choose or judge a rule."""

    @property
    @abstractmethod
    def _reader(self) -> Reader: ...

    def operating_point(self, criterion: Criterion, prior: Prior | None = None) -> OperatingPoint:
        """Find the rule that a criterion prefers.

        Parameters
        ----------
        criterion : Criterion
            Such as `Youden`, `Bayes`, `Maximin`, `Target` or `FScore`.
        prior : float or "sample", optional
            The prior behind the point's precision and NPV, in place of the criterion's own. It does
            not move the point.

        Returns
        -------
        OperatingPoint

        Raises
        ------
        InfeasibleError
            If no threshold meets the criterion's limits.

        Examples
        --------
        >>> import roccvx
        >>> curve = roccvx.fit([0, 0, 0, 1, 1], [1, 2, 6, 4, 7], method="empirical")
        >>> curve.operating_point(roccvx.Target(min_tpr=0.9)).rule()
        'positive if score >= 3'
        """
        return self._reader.best(criterion, prior)

    @overload
    def evaluate(
        self, threshold: GreyZone, prior: Prior | None = ..., confidence_level: float = ...
    ) -> "ZonePerformance": ...
    @overload
    def evaluate(
        self,
        threshold: float | str | OperatingPoint,
        prior: Prior | None = ...,
        confidence_level: float = ...,
    ) -> "Performance": ...
    def evaluate(
        self,
        threshold: float | str | OperatingPoint | GreyZone,
        prior: Prior | None = None,
        confidence_level: float = 0.95,
    ) -> "Performance | ZonePerformance":
        """Count how a rule performs on this curve's own data, as `roccvx.evaluate` does.

        Parameters
        ----------
        threshold : float, category, OperatingPoint or GreyZone
            The rule. On ratings, a number is the index of the first category called positive.
        prior : float or "sample", optional
            The prevalence behind precision and NPV; by default the point's.
        confidence_level : float
            Of each interval.

        Returns
        -------
        Performance or ZonePerformance
            The counts and their intervals. The fit plays no part in them.
        """
        from roccvx.uncertainty.evaluation import evaluate_any

        return evaluate_any(self._reader.data, threshold, prior, confidence_level)

    def cutoffs(self, prior: Prior = "sample") -> counts.Cutoffs:
        """Tabulate every rule that the data can tell apart, with its counts and rates.

        Parameters
        ----------
        prior : float or "sample"
            The prevalence behind precision and NPV.

        Returns
        -------
        Cutoffs
            A row for each distinct score, bin or category. The fit plays no part in it.
        """
        return counts.cutoffs(self._reader.data, check_prior(prior))

    def tangent_points(self, criterion: Criterion) -> list[OperatingPoint]:
        """Find every point at which the expected gain turns.

        They solve Kanungo and Haralick's equation (6), which sets the curve's slope.

        Parameters
        ----------
        criterion : Bayes or Maximin
            A maximin criterion's slope is that of its least favourable prior.

        Returns
        -------
        list of OperatingPoint
            The best first, each with its `kind`.

        Raises
        ------
        InputError
            If the criterion is not one of expected gain.
        """
        return self._reader.tangents(criterion)

    def grey_zone(
        self,
        bayes: Bayes | None = None,
        *,
        review_cost: float | None = None,
        rule_out: Criterion | None = None,
        rule_in: Criterion | None = None,
        prior: Prior | None = None,
    ) -> GreyZone:
        """Two thresholds, between which cases stay undecided.

        Parameters
        ----------
        bayes : Bayes, optional
            The prior and the gains, for a zone set by `review_cost`.
        review_cost : float, optional
            The cost, in the units of the gains, of a review that ends in the right decision.
        rule_out, rule_in : Criterion, optional
            In place of those two, the criterion of each threshold.
        prior : float or "sample", optional
            With two criteria, the prior behind the share undecided and the predictive values.

        Returns
        -------
        GreyZone

        Raises
        ------
        InputError
            Unless exactly one of the two pairs of arguments is given.
        InfeasibleError
            If no threshold meets one of the criteria.

        References
        ----------
        Chow (1970). On optimum recognition error and reject tradeoff. IEEE Transactions on
        Information Theory 16, 41-46.

        Examples
        --------
        >>> import roccvx
        >>> curve = roccvx.fit([0, 0, 1, 0, 1, 1], [1, 2, 3, 4, 5, 6], method="empirical")
        >>> curve.grey_zone(roccvx.Bayes(0.5), review_cost=0.1).predict([1, 3, 6]).tolist()
        [0, -1, 1]
        """
        return grey_zone(self._reader, check_triage(bayes, review_cost, rule_out, rule_in, prior))

    def net_benefit(self, risk: ArrayLike, prior: Prior) -> DecisionCurve:
        """The decision curve: the net benefit of the best rule at each risk threshold.

        Parameters
        ----------
        risk : float or array of shape (n,)
            Probabilities under 1. At each, a false alarm costs ``risk / (1 - risk)`` hits.
        prior : float or "sample"
            P(positive) where the rule will be used.

        Returns
        -------
        DecisionCurve

        Raises
        ------
        InputError
            If a risk or the prior is out of range.

        References
        ----------
        Vickers and Elkin (2006). Decision curve analysis: a novel method for evaluating prediction
        models. Medical Decision Making 26, 565-574.

        Examples
        --------
        >>> import roccvx
        >>> roccvx.fit([0, 0, 1, 1], [1, 3, 2, 4], method="empirical").net_benefit(0.2, prior=0.5)
        DecisionCurve(0.4375 at risk 0.2, prior 0.5)
        """
        return decision_curve(self._reader, risk, prior)
