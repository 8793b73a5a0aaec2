"""The fitted ROC curve: one object that answers every question about a detector."""

from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike

from roccvx import records
from roccvx.arrays import Bools, each
from roccvx.data import checks
from roccvx.data.cases import Direction, LeftOut
from roccvx.data.sample import Sample
from roccvx.density import Density
from roccvx.display import Tabular, stacked
from roccvx.errors import InputError
from roccvx.methods.method import Method, named
from roccvx.operating import counts
from roccvx.operating.criterion import Criterion, Prior, check_prior, resolve
from roccvx.operating.expected_gain import Bayes
from roccvx.operating.grey_zone import GreyZone, grey_zone
from roccvx.operating.net_benefit import DecisionCurve, decision_curve
from roccvx.operating.point import OperatingPoint
from roccvx.operating.reading import Reader
from roccvx.operating.triage import check_triage
from roccvx.paths import areas
from roccvx.paths.areas import Span
from roccvx.paths.path import FPR, Path
from roccvx.selection.band import miss_notes
from roccvx.selection.constrained import opened
from roccvx.selection.fitter import Component, Fitter
from roccvx.selection.goodness import GoodnessOfFit, goodness_of_fit

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from roccvx.methods.binormal import BinormalParameters
    from roccvx.models.model import Model
    from roccvx.plotting.scene import Limits, Points
    from roccvx.uncertainty.bootstrap import Bootstrap
    from roccvx.uncertainty.performance import Performance
    from roccvx.uncertainty.replicates import Seed
    from roccvx.uncertainty.zone_performance import ZonePerformance


class Densities(NamedTuple):
    """The two classes' distributions."""

    negatives: Density
    positives: Density


@dataclass(frozen=True, eq=False, repr=False)
class Curve(Tabular):
    """A fitted ROC curve, from `fit` or one of its siblings.

    Examples
    --------
    >>> import roccvx
    >>> curve = roccvx.fit([0, 0, 1, 1], [1, 3, 2, 4], method="empirical")
    >>> curve
    Curve(empirical, 2 negatives, 2 positives labelled 1, AUC 0.7500)
    >>> curve.tpr_at([0, 0.5])
    array([0.5, 1. ])
    """

    _method: Method
    _fitter: Fitter
    _cells: Sample
    _data: Sample

    @property
    def method(self) -> str:
        """The method's name."""
        return self._method.name

    @property
    def direction(self) -> Direction:
        """Which scores point to the positive class."""
        return self._data.scale.direction

    @property
    def pos_label(self) -> Any:
        """The positive label, if the input had labels."""
        return records.plain(self._data.pos_label)

    @property
    def neg_label(self) -> Any:
        """The negative label, if the input had labels."""
        return records.plain(self._data.neg_label)

    @property
    def left_out(self) -> LeftOut:
        """How many rows were not used: as `missing`, or as being of an `other_class`."""
        return self._data.left_out

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader of any result of this curve must know, in whole sentences."""
        misses = miss_notes(self._path, self._cells) if self._method.smooth else ()
        return *counts.separation_notes(self._data), *counts.few_cases_notes(self._data), *misses

    @property
    def n_negative(self) -> int | None:
        """The number of negative cases, if it is known."""
        return None if self._data.sizes is None else round(self._data.sizes.cases[0])

    @property
    def n_positive(self) -> int | None:
        """The number of positive cases, if it is known."""
        return None if self._data.sizes is None else round(self._data.sizes.cases[1])

    @property
    def components(self) -> list[Component]:
        """Each candidate's degree, knots, coefficients, held-out loss and weight."""
        return deepcopy(self._fitter.components)

    @cached_property
    def densities(self) -> Densities:
        """The two densities. Other methods fit density splines for them, unless constrained."""
        fitter, cells = self._fitter, self._cells
        if cells.kind not in ("scores", "histograms"):
            raise InputError(f"{cells.kind} give no densities; fit scores or histograms")
        if not (self._method.fits_densities or fitter.binds_densities):
            cells = self._data.binned()
            fitter = named("density_spline").prepare(cells)
        return Densities(Density(fitter, cells, 0), Density(fitter, cells, 1))

    @property
    def parameters(self) -> "BinormalParameters":
        """A binormal curve's `a`, `b`, `d_a` and `criteria`."""
        from roccvx.methods.binormal import BinormalFitter

        if not isinstance(self._fitter, BinormalFitter):
            raise AttributeError(f"only method='binormal' has parameters, not {self.method!r}")
        return self._fitter.parameters

    def auc(self) -> float:
        """The area under this curve. `roccvx.auc` gives that under the observed one."""
        return min(float(self._path.area()[0]), 1.0)

    def partial_auc(
        self, *, fpr: Span | None = None, tpr: Span | None = None, standardize: bool = False
    ) -> float:
        """The area over a range of FPR or of TPR; standardised, chance is 1/2 and perfection 1."""
        strip = areas.Strip(fpr=fpr, tpr=tpr, standardize=standardize)
        return float(strip.area(strip.share(self._path).item()))

    def average_precision(self, prior: Prior | None = None) -> float:
        """The area under the precision-recall curve, by default at the data's own prior."""
        stated = resolve("sample" if prior is None else check_prior(prior), self._data.prevalence)
        return areas.average_precision(self._path, stated).item()

    def equal_error_rate(self) -> float:
        """The FPR at which the curve crosses FPR = FNR, even if no threshold lies there."""
        return float(self._path.rates(self._path.reach((1.0, 1.0), np.ones(1)))[0, 0, 0])

    def goodness_of_fit(self) -> GoodnessOfFit:
        """The likelihood-ratio test of the fit to a table of ratings or histograms."""
        return goodness_of_fit(self._fitter, self._cells)

    def tpr_at(self, fpr: ArrayLike) -> Any:
        """The highest TPR at each FPR."""
        return each(self._path.tpr_at, checks.floats("fpr", fpr, 0, 1))

    def fpr_at(self, tpr: ArrayLike) -> Any:
        """The lowest FPR at each TPR."""
        return each(self._path.fpr_at, checks.floats("tpr", tpr, 0, 1))

    def slope_at(self, fpr: ArrayLike) -> Any:
        """dTPR / dFPR at each FPR. It is infinite where the curve is vertical."""
        path = self._path
        return each(lambda x: path.slopes(path.reach(FPR, x)), checks.floats("fpr", fpr, 0, 1))

    def rates_at(self, threshold: ArrayLike) -> tuple[Any, Any]:
        """The FPR and the TPR of the rule that has each threshold."""
        values = checks.reals("threshold", threshold)
        checks.floats("threshold", values)
        rates = self._path.rates(self._cells.scale.locate(values.ravel()))[:, 0]
        fpr, tpr = rates.reshape(2, *values.shape)
        return (fpr, tpr) if values.ndim else (float(fpr), float(tpr))

    def likelihood_ratio(self, score: ArrayLike) -> Any:
        """The positives' density over the negatives' at each score: the curve's slope there.

        Beyond the data it stays at its last value.
        """
        if not self._path.has_slopes:
            raise InputError(f"method={self.method!r} has no smooth slope; use 'auto' or a spline")
        centre = self._cells.scale.centre
        return each(lambda x: self._path.slopes(centre(x)), checks.floats("score", score))

    def posterior(self, score: ArrayLike, prior: Prior) -> Any:
        """P(positive | score), where P(positive) is `prior`."""
        stated = resolve(check_prior(prior), self._data.prevalence)
        odds = np.minimum(self.likelihood_ratio(score), 1e290) * stated / (1 - stated)
        return each(lambda x: x / (1 + x), np.asarray(odds))

    def operating_point(self, criterion: Criterion, prior: Prior | None = None) -> OperatingPoint:
        """The rule that a criterion prefers.

        Parameters
        ----------
        criterion : Bayes, Maximin, Youden, EqualError, Target or Utility
        prior : float or "sample", optional
            The prior behind the point's precision and NPV, in place of the criterion's own. It does
            not move the point.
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

        return evaluate_any(self._data, threshold, prior, confidence_level)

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
        return counts.cutoffs(self._data, check_prior(prior))

    def tangent_points(self, criterion: Criterion) -> list[OperatingPoint]:
        """Every solution of the paper's equation (6), the best first, each with its `kind`."""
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

    def bootstrap(
        self,
        n_resamples: int = 2000,
        rng: "Seed" = None,
        n_jobs: int | None = None,
        progress: bool | None = None,
        *,
        method: str = "auto",
    ) -> "Bootstrap":
        """Refit the curve to stratified resamples, choosing the model again in each.

        Parameters
        ----------
        n_resamples : int
        rng : int or numpy.random.Generator, optional
            A seed gives the same numbers for any `n_jobs`.
        n_jobs : int, optional
            How many threads to use; -1 for one a core.
        progress : bool, optional
            Whether to show a bar. By default a long run does, in a terminal or a notebook.
        """
        from roccvx.uncertainty.bootstrap import Bootstrap
        from roccvx.uncertainty.replicates import Replicates
        from roccvx.uncertainty.schemes import scheme

        chosen = scheme(method, self._method, self._fitter, self._cells)
        replicates = Replicates(chosen, self._chords, n_resamples, rng, n_jobs)
        return Bootstrap(self._reader, replicates.run(progress))

    def model(self, component: int | None = None) -> "Model":
        """A fresh, solved CVXPY model whose `curve` is this one.

        Parameters
        ----------
        component : int, optional
            The index of one of the `components`, for its model alone.

        Returns
        -------
        Model
            With its dual values. That of a blend finds the nearest curve to the blend.

        Raises
        ------
        InputError
            If the curve is not a spline.
        """
        return opened(self._fitter, self._cells, component, curve=partial(replace, self))

    def plot(
        self,
        kind: str = "roc",
        *,
        points: "Points" = None,
        band: "Limits | None" = None,
        criterion: Criterion | None = None,
        prior: Prior | None = None,
        ax: "Axes | None" = None,
        label: str | None = None,
        color: Any = None,
        observed: bool = True,
        guides: bool = True,
        log_fpr: bool = False,
    ) -> "Axes":
        """Draw the curve and return the axes. Further curves on them take the next colours.

        Parameters
        ----------
        kind : str
            "roc", "miss", "det", "precision_recall", "cost", "densities" or "selection"; "gain" or
            "rates" against the threshold; or the "threshold" against the prior and the costs.
        points, band : optional
            From `operating_point`, here or on the bootstrap, and from the bootstrap's `band`.
        criterion, prior : optional
            Whose gain to draw, and the prior behind precision; by default those of the points.
        observed, guides : bool
            Whether to draw the data, and each point's rule with its tangent or maximin line.
        log_fpr : bool
            A logarithmic FPR, for "roc" and "miss".
        """
        from roccvx.plotting.kinds import draw
        from roccvx.plotting.scene import Scene

        scene = Scene.checked(self._reader, points, band, criterion, prior, observed, guides)
        fit = lambda: self.densities, lambda: self.components
        return draw(kind, scene, *fit, ax=ax, label=label, color=color, log_fpr=log_fpr)

    def to_dict(self) -> dict[str, Any]:
        """The fit as strict, versioned JSON data, with the curve at each of its breaks."""
        names = "method", "direction", "pos_label", "neg_label", "n_negative", "n_positive"
        record = {name: getattr(self, name) for name in (*names, "left_out", "components", "notes")}
        thresholds, fpr, tpr = self._columns().values()
        record |= {"auc": self.auc(), "thresholds": thresholds, "fpr": fpr, "tpr": tpr}
        return records.versioned(record)

    def _columns(self) -> dict[str, Any]:
        scale, (fpr, tpr) = self._cells.scale, self._path.vertices[:, 0]
        thresholds = scale.threshold(self._path.breaks) if scale.has_thresholds else None
        return {"threshold": thresholds, "fpr": fpr, "tpr": tpr}

    def _shown(self) -> dict[str, Any]:
        parts = sorted(self.components, key=lambda part: -part.weight)[:5]
        return stacked({"component": c.label, "loss": c.loss, "weight": c.weight} for c in parts)

    @cached_property
    def _chords(self) -> Bools:
        straight = self._method.smooth and not self._method.through_ties
        return self._cells.scale.chords if straight else np.zeros(0, np.bool_)

    @cached_property
    def _path(self) -> Path:
        return self._fitter.path.with_chords(self._chords)

    @property
    def _reader(self) -> Reader:
        return Reader(self._path, self._cells.scale, self._data)

    def __repr__(self) -> str:
        sizes = f"{self.n_negative} negatives, {self.n_positive} positives"
        sizes = "class sizes unknown" if self.n_negative is None else sizes
        label = "" if self.pos_label is None else f" labelled {self.pos_label!r}"
        left_out = f", {sum(self.left_out)} rows left out" * any(self.left_out)
        text = f"Curve({self.method}, {sizes}{label}{left_out}, AUC {self.auc():.4f})"
        return "\n".join([text, *self.notes])
