"""The replicates of a fit, and every interval that can be read off them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from roccvx.arrays import Floats
from roccvx.data import checks
from roccvx.data.sample import Counts
from roccvx.errors import InputError
from roccvx.operating.criterion import Criterion, Prior, check_criterion
from roccvx.operating.expected_gain import Bayes
from roccvx.operating.grey_zone import grey_zone
from roccvx.operating.net_benefit import DecisionCurve, decision_curve
from roccvx.operating.reading import Reader
from roccvx.operating.triage import check_triage
from roccvx.paths.areas import Span, Strip
from roccvx.paths.path import Path
from roccvx.paths.polyline import Polyline
from roccvx.uncertainty import bands, limits, points
from roccvx.uncertainty.area import area_interval
from roccvx.uncertainty.bands import Band
from roccvx.uncertainty.decisions import GreyZoneInterval, with_band, zone_interval
from roccvx.uncertainty.evaluation import evaluate_sample
from roccvx.uncertainty.interval import Interval
from roccvx.uncertainty.points import PointInterval
from roccvx.uncertainty.proportions import clopper_pearson
from roccvx.uncertainty.replicates import Batch, Replicates


class Rates(NamedTuple):
    """The two rates of one fixed rule.

    Attributes
    ----------
    fpr, tpr : Interval
    """

    fpr: Interval
    tpr: Interval


class OutOfSample(NamedTuple):
    """What a rule that was chosen on one sample delivers on new cases.

    Attributes
    ----------
    fpr, tpr : Interval
    gain : Interval or None
    """

    fpr: Interval
    tpr: Interval
    gain: Interval | None


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap:
    """From `Curve.bootstrap`. A new criterion or level needs no new resampling.

    Examples
    --------
    >>> import roccvx
    >>> curve = roccvx.fit_scores(negatives=range(72), positives=range(60, 100), method="empirical")
    >>> curve.bootstrap(200, rng=0).rates_at(80).fpr
    Interval(0, 95% CI 0 to 0.04994)
    """

    _reader: Reader
    _replicates: Replicates

    @property
    def n_resamples(self) -> int:
        """The number of replicates."""
        return self._replicates.count

    @property
    def description(self) -> str:
        """How the intervals were made, in sentences for a methods paragraph."""
        return self._replicates.scheme.described(self.n_resamples)

    def operating_point(
        self, criterion: Criterion, confidence_level: float = 0.95, *, prior: Prior | None = None
    ) -> PointInterval:
        """An interval for each figure of the point that is best in the population.

        Parameters
        ----------
        criterion, prior
            As for `Curve.operating_point`.
        confidence_level : float
            The share of studies in which an interval should hold the truth.

        Returns
        -------
        PointInterval
            The percentiles of each figure of the replicates' best points.
        """
        level, point = _level(confidence_level), self._reader.best(criterion, prior)
        stated = criterion.stated_prior() if prior is None else prior
        return points.point_interval(
            point, self._reader.data, self._replicates, self._applied(criterion), stated, level
        )

    def grey_zone(
        self,
        bayes: Bayes | None = None,
        *,
        review_cost: float | None = None,
        rule_out: Criterion | None = None,
        rule_in: Criterion | None = None,
        prior: Prior | None = None,
        confidence_level: float = 0.95,
    ) -> GreyZoneInterval:
        """Intervals for both ends of the population's best grey zone, and for the share in it.

        Parameters
        ----------
        bayes, review_cost, rule_out, rule_in, prior
            As for `Curve.grey_zone`.
        confidence_level : float
            The share of studies in which an interval should hold the truth.

        Returns
        -------
        GreyZoneInterval

        Raises
        ------
        InputError, InfeasibleError
            As `Curve.grey_zone` does.

        Examples
        --------
        >>> import roccvx
        >>> boot = roccvx.fit_scores(negatives=range(60), positives=range(30, 90)).bootstrap(rng=0)
        >>> share = boot.grey_zone(roccvx.Bayes(0.5), review_cost=0.1).undecided
        >>> share.low < 0.5 < share.high
        True
        """
        triage = check_triage(bayes, review_cost, rule_out, rule_in, prior)
        rule_out_end, rule_in_end = (
            self.operating_point(end, confidence_level, prior=triage.prior)
            for end in (triage.rule_out, triage.rule_in)
        )
        zone = grey_zone(self._reader, triage)
        return zone_interval(zone, rule_out_end, rule_in_end, self._replicates, triage.prior)

    def net_benefit(
        self, risk: ArrayLike, prior: Prior, confidence_level: float = 0.95
    ) -> DecisionCurve:
        """The decision curve, with a pointwise band as its `low` and `high`.

        Parameters
        ----------
        risk, prior
            As for `Curve.net_benefit`. With ``prior="sample"`` the band allows for its error too.
        confidence_level : float
            The share of studies in which an interval should hold the truth.

        Returns
        -------
        DecisionCurve

        Raises
        ------
        InputError
            If a risk, the prior or the level is out of range.

        Examples
        --------
        >>> import roccvx
        >>> boot = roccvx.fit_scores(negatives=range(60), positives=range(30, 90)).bootstrap(rng=0)
        >>> boot.net_benefit([0.1, 0.2, 0.3], prior=0.2)
        DecisionCurve(3 risks from 0.1 to 0.3, prior 0.2, 95% band)
        """
        curve = decision_curve(self._reader, risk, prior)
        return with_band(curve, self._replicates, prior, _level(confidence_level))

    def rates_at(self, threshold: float, confidence_level: float = 0.95) -> Rates:
        """Intervals for the FPR and TPR of one fixed rule.

        They are Clopper and Pearson's, on the observed counts. With groups or weights the number of
        cases is the effective one at this threshold, after Korn and Graubard. Points that were
        measured apart get the percentiles of their replicates.

        Parameters
        ----------
        threshold : float
            The rule.
        confidence_level : float
            The share of studies in which an interval should hold the truth.

        Returns
        -------
        Rates
            An interval each for the `fpr` and the `tpr`.
        """
        level, reader = _level(confidence_level), self._reader
        if checks.floats("threshold", threshold).ndim:
            raise InputError(f"threshold={threshold!r} is not one number; pass them one at a time")
        if reader.data.counted:
            counted = evaluate_sample(reader.data, threshold, None, level)
            return Rates(counted.fpr, counted.tpr)
        position = reader.scale.locate(checks.reals("threshold", [threshold]))
        (drawn,) = self._replicates.rates_at(position)
        pairs = zip(reader.path.rates(position).ravel().tolist(), drawn, strict=True)
        return Rates(*(limits.percentile(*pair, level) for pair in pairs))

    def out_of_sample(self, criterion: Criterion, confidence_level: float = 0.95) -> OutOfSample:
        """What a rule that is chosen this way delivers on new cases.

        Each of at most 500 plain resamples chooses a rule, and tries it on the cases left out.

        Parameters
        ----------
        criterion : Criterion
            What chooses the rule.
        confidence_level : float
            The share of studies in which an interval should hold the truth.

        Returns
        -------
        OutOfSample
            The mean and the percentiles of the `fpr`, the `tpr` and the `gain`.
        """
        level, applied = _level(confidence_level), self._applied(criterion)

        def table(batch: Batch, left_out: Counts) -> Floats:
            position, _ = batch.best(self._reader.scale, applied)
            return np.hstack([*Polyline(left_out.above).rates(position), batch.prevalence])

        fpr, tpr, prevalence = self._replicates.out_of_bag(table).T
        gain, sizes = applied.gain(fpr, tpr, prevalence), self._replicates.sizes.effective
        fpr_interval, tpr_interval = (
            limits.spanning(
                limits.percentile(mean := float(drawn.mean()), drawn, level),
                clopper_pearson(mean, size, level),
            )
            for drawn, size in zip((fpr, tpr), sizes.tolist(), strict=True)
        )
        gained = None if gain is None else limits.percentile(float(gain.mean()), gain, level)
        return OutOfSample(fpr_interval, tpr_interval, gained)

    def equal_error_rate(self, confidence_level: float = 0.95) -> Interval:
        """An interval for `Curve.equal_error_rate`.

        Parameters
        ----------
        confidence_level : float
            The share of studies in which an interval should hold the truth.

        Returns
        -------
        Interval
            For the rate at which the population's FPR equals its FNR.
        """

        def rate(path: Path) -> Floats:
            return np.asarray(path.rates(path.reach((1.0, 1.0), np.ones(1)))[0, :, 0])

        drawn = self._replicates.map(lambda batch: rate(batch.path))
        return limits.percentile(rate(self._reader.path).item(), drawn, _level(confidence_level))

    def auc(self, confidence_level: float = 0.95) -> Interval:
        """An interval for the area under the curve.

        Parameters
        ----------
        confidence_level : float
            The share of studies in which an interval should hold the truth.

        Returns
        -------
        Interval
            That of `auc_interval`, with the replicates' variance.
        """
        return self._area(lambda path: path.area(), _level(confidence_level))

    def partial_auc(
        self,
        *,
        fpr: Span | None = None,
        tpr: Span | None = None,
        standardize: bool = False,
        confidence_level: float = 0.95,
    ) -> Interval:
        """An interval for `Curve.partial_auc`.

        Parameters
        ----------
        fpr, tpr, standardize
            As for `Curve.partial_auc`.
        confidence_level : float
            The share of studies in which an interval should hold the truth.

        Returns
        -------
        Interval
            As for `auc`, of the share of the strip that lies under the curve.
        """
        strip = Strip(fpr=fpr, tpr=tpr, standardize=standardize)
        share = self._area(strip.share, _level(confidence_level))
        ends = {name: strip.area(getattr(share, name)) for name in ("estimate", "low", "high")}
        return replace(
            share, **ends, standard_error=strip.area(share.standard_error) - strip.area(0)
        )

    def tpr_at(self, fpr: ArrayLike, confidence_level: float = 0.95) -> Any:
        """An interval for the population's TPR at an FPR.

        Parameters
        ----------
        fpr : float or array
            From 0 to 1.
        confidence_level : float
            The share of studies in which an interval should hold the truth.

        Returns
        -------
        Interval or list of Interval
            One for each `fpr`.
        """
        level, wanted = _level(confidence_level), checks.floats("fpr", fpr, 0, 1)
        drawn = self._replicates.map(lambda batch: batch.path.tpr_at(wanted.ravel()))
        fitted = self._reader.path.tpr_at(wanted.ravel())[0].tolist()
        found = [limits.percentile(*pair, level) for pair in zip(fitted, drawn.T, strict=True)]
        return found if wanted.ndim else found[0]

    def band(
        self,
        simultaneous: bool = True,
        confidence_level: float = 0.95,
        *,
        fpr: ArrayLike | None = None,
    ) -> Band:
        """A confidence band about the curve.

        Parameters
        ----------
        simultaneous : bool
            Whether it should hold the whole true curve, or its TPR at each `fpr` alone.
        confidence_level : float
            The share of studies in which an interval should hold the truth.
        fpr : array, optional
            Where to give its limits. By default the places crowd towards 0 and 1.

        Returns
        -------
        Band
            The least and the greatest TPR at each `fpr`.
        """
        level = _level(confidence_level)
        grid = checks.floats("fpr", bands.GRID if fpr is None else checks.column("fpr", fpr), 0, 1)
        if simultaneous:
            return bands.simultaneous(self._reader.path, self._replicates, level, grid)
        low, high = np.array([(i.low, i.high) for i in self.tpr_at(grid, level)]).reshape(-1, 2).T
        return Band(grid, np.where(grid == 1, 1.0, low), high, level, simultaneous=False)

    def _applied(self, criterion: Criterion) -> Criterion:
        return check_criterion(criterion).on_counts(self._reader.data) or criterion

    def _area(self, area: Callable[[Path], Floats], level: float) -> Interval:
        """An area's interval has its own allowance for unseen errors, so it takes only a variance.

        Smoothing draws an area towards chance. On scores, the interval allows for that too.
        """
        variance = self._replicates.variance(lambda batch: area(batch.path))
        data, (negatives, positives) = self._reader.data, self._replicates.sizes.effective
        paths = [self._reader.path] + [Polyline(data.above)] * (data.kind == "scores")
        found = [
            area_interval(area(p).item(), variance, negatives, positives, level) for p in paths
        ]
        return limits.spanning(found[0], found[-1])

    def __repr__(self) -> str:
        return f"Bootstrap({self.n_resamples} resamples)"


def _level(confidence_level: float) -> float:
    return checks.probability("confidence_level", confidence_level)
