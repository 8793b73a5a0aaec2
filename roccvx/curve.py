"""The fitted ROC curve: one object that answers every question about a detector."""

from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from roccvx import records
from roccvx.arrays import Bools
from roccvx.data.cases import Direction, LeftOut
from roccvx.data.sample import Sample
from roccvx.density import Density
from roccvx.display import Tabular, stacked
from roccvx.errors import InputError
from roccvx.methods.method import Method, named
from roccvx.operating import counts
from roccvx.operating.criterion import Criterion, Prior
from roccvx.operating.reading import Reader
from roccvx.paths.path import Path
from roccvx.queries.decisions import DecisionQueries
from roccvx.queries.rates import RateQueries
from roccvx.selection.band import miss_notes
from roccvx.selection.constrained import opened
from roccvx.selection.fitter import Component, Fitter
from roccvx.selection.goodness import GoodnessOfFit, goodness_of_fit

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from roccvx.methods.binormal import BinormalParameters
    from roccvx.models.model import Model
    from roccvx.operating.net_benefit import DecisionCurve
    from roccvx.plotting.scene import Limits
    from roccvx.plotting.spots import Points
    from roccvx.uncertainty.bootstrap import Bootstrap
    from roccvx.uncertainty.planning import Plan
    from roccvx.uncertainty.replicates import Seed


class Densities(NamedTuple):
    """The two classes' distributions.

    Attributes
    ----------
    negatives, positives : Density
    """

    negatives: Density
    positives: Density


@dataclass(frozen=True, eq=False, repr=False)
class Curve(RateQueries, DecisionQueries, Tabular):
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
        found: BinormalParameters | None = getattr(self._fitter, "parameters", None)
        if found is None:
            raise AttributeError(f"only method='binormal' has parameters, not {self.method!r}")
        return found

    def goodness_of_fit(self) -> GoodnessOfFit:
        """Test the fit to a table of ratings or histograms by its likelihood ratio.

        Returns
        -------
        GoodnessOfFit
            G-squared as `statistic`, its `df` and its `pvalue`.

        Raises
        ------
        InputError
            If the data are no table of counts.
        """
        return goodness_of_fit(self._fitter, self._cells)

    def bootstrap(
        self,
        n_resamples: int = 2000,
        rng: "Seed" = None,
        n_jobs: int | None = None,
        progress: bool | None = None,
        *,
        method: str = "auto",
    ) -> "Bootstrap":
        """Draw replicates of the curve, from which intervals for any figure are read.

        Parameters
        ----------
        n_resamples : int
            How many replicates to draw.
        rng : int or numpy.random.Generator, optional
            A seed gives the same numbers for any `n_jobs`.
        n_jobs : int, optional
            How many threads to use; -1 for one a core.
        progress : bool, optional
            Whether to show a bar. By default a long run does, in a terminal or a notebook.
        method : {"auto", "percentile"}
            The scheme that suits the curve, which for a smooth one is the weighted Bayesian
            bootstrap; or Efron's plain percentile bootstrap.

        Returns
        -------
        Bootstrap
            Its `description` states the scheme, with references.

        Raises
        ------
        InputError
            If the data cannot be resampled, or the curve came from `Model.curve`.
        """
        from roccvx.uncertainty.bootstrap import Bootstrap
        from roccvx.uncertainty.replicates import Replicates
        from roccvx.uncertainty.schemes import scheme

        chosen = scheme(method, self._method, self._fitter, self._cells)
        replicates = Replicates(chosen, self._chords, n_resamples, rng, n_jobs)
        return Bootstrap(self._reader, replicates.run(progress))

    def plan(
        self,
        criterion: Criterion,
        n_negative: ArrayLike,
        n_positive: ArrayLike,
        rng: "Seed" = None,
        *,
        confidence_level: float = 0.95,
        n_studies: int = 10,
    ) -> "Plan":
        """Foresee how good and how sure the threshold of a larger study will be.

        Studies are simulated from this curve, and fitted by its method.

        Parameters
        ----------
        criterion : Criterion
            What will choose the threshold.
        n_negative, n_positive : int or array of shape (n_sizes,)
            The planned numbers of cases, from 2 to 1,000,000. One number serves for every size.
        rng : int or numpy.random.Generator, optional
            The seed of the simulation.
        confidence_level : float
            That of the planned intervals.
        n_studies : int
            How many studies of each size get intervals. Ten times as many give the regret.

        Returns
        -------
        Plan
            For each size, the expected regret and the widths of the intervals.

        Raises
        ------
        InputError
            If a size is out of range, or this is a stepped curve of scores or a curve of points.

        Examples
        --------
        >>> import roccvx
        >>> pilot = roccvx.fit_ratings(negatives=[30, 15, 5], positives=[5, 15, 30], method="hull")
        >>> plan = pilot.plan(roccvx.Youden(), [50, 5000], [50, 5000], rng=0)
        >>> (plan.gain_width < 0.05).tolist()
        [False, True]
        """
        from roccvx.uncertainty.planning import check_sizes, plan

        fit, sizes = partial(Curve._fit, method=self._method), check_sizes(n_negative, n_positive)
        return plan(self._reader, fit, criterion, sizes, rng, confidence_level, n_studies)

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
        band: "Limits | DecisionCurve | None" = None,
        criterion: Criterion | None = None,
        prior: Prior | None = None,
        ax: "Axes | None" = None,
        label: str | None = None,
        color: Any = None,
        observed: bool = True,
        guides: bool = True,
        log_fpr: bool = False,
    ) -> "Axes":
        """Draw the curve. Further curves on the same axes take the next colours.

        Parameters
        ----------
        kind : str
            "roc", "miss", "det", "precision_recall", "cost", "decision", "densities" or
            "selection"; "gain" or "rates" against the threshold; or the "threshold" against the
            prior and the costs.
        points, band : optional
            From `operating_point`, `grey_zone` or `evaluate`, here or on the bootstrap; and from
            the bootstrap's `band`, or for "decision" its `net_benefit`.
        criterion, prior : optional
            Whose gain to draw, and the prior behind precision and net benefit; by default the
            points'.
        ax : matplotlib.axes.Axes, optional
            Where to draw; by default on new axes.
        label, color : optional
            The curve's name in the legend, and its colour.
        observed, guides : bool
            Whether to draw the data, and each point's rule with its tangent or maximin line.
        log_fpr : bool
            A logarithmic FPR, for "roc" and "miss".

        Returns
        -------
        matplotlib.axes.Axes
        """
        from roccvx.plotting.kinds import draw
        from roccvx.plotting.scene import Scene

        scene = Scene.checked(self._reader, points, band, criterion, prior, observed, guides)
        fit = lambda: self.densities, lambda: self.components
        return draw(kind, scene, *fit, ax=ax, label=label, color=color, log_fpr=log_fpr)

    def to_dict(self) -> dict[str, Any]:
        """Convert the fit to strict, versioned JSON data.

        Returns
        -------
        dict
            The attributes, the area, and the curve at each of its breaks.
        """
        names = "method", "direction", "pos_label", "neg_label", "n_negative", "n_positive"
        record = {name: getattr(self, name) for name in (*names, "left_out", "components", "notes")}
        thresholds, fpr, tpr = self._columns().values()
        record |= {"auc": self.auc(), "thresholds": thresholds, "fpr": fpr, "tpr": tpr}
        return records.versioned(record)

    @classmethod
    def _fit(cls, sample: Sample, method: Method) -> "Curve":
        cells = sample.binned() if method.smooth else sample
        return cls(method, method.prepare(cells), cells, sample)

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
