"""The bootstrap test of two detectors, at an operating point or over a part of their curves."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from roccvx.api import fit_sample
from roccvx.arrays import Floats
from roccvx.curve import Curve
from roccvx.data import scores
from roccvx.data.cases import Cases, Direction, NanPolicy
from roccvx.data.designs import read_design
from roccvx.data.sample import Sample
from roccvx.errors import InputError
from roccvx.methods.method import Method, named
from roccvx.operating.criterion import Criterion
from roccvx.operating.search import search
from roccvx.paths.areas import Span, Strip
from roccvx.uncertainty.delong import estimate, few_units
from roccvx.uncertainty.influence import satterthwaite
from roccvx.uncertainty.interval import Alternative, Comparison
from roccvx.uncertainty.replicates import Batch, Replicates, Seed, batch_size, generator
from roccvx.uncertainty.schemes import scheme
from roccvx.uncertainty.significance import Hypothesis

Statistic: TypeAlias = Criterion | Span | Mapping[str, Any]

_RESAMPLES = {False: 2000, True: 400}
"""By whether the curve is smooth, and so dear to refit. 400 give a standard error to 3.5%."""


def compare_curves(
    y_true: ArrayLike,
    score_a: ArrayLike,
    score_b: ArrayLike,
    statistic: Statistic,
    *,
    y_true_b: ArrayLike | None = None,
    alternative: Alternative = "two-sided",
    method: Method | str = "auto",
    n_resamples: int | None = None,
    confidence_level: float = 0.95,
    rng: Seed = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
    pos_label: object = None,
    neg_label: object = None,
    direction: Direction = "higher",
    direction_b: Direction | None = None,
    counts: ArrayLike | None = None,
    counts_b: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    sample_weight_b: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    groups_b: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
) -> Comparison:
    """Test whether two detectors differ, each at its own best point or over a part of its curve.

    Both are refitted to plain resamples: the same ones if they scored the same cases. The
    difference over its bootstrap standard error is referred to the normal distribution or, with
    groups or weights, to Student's t.

    Parameters
    ----------
    y_true, score_a, score_b : arrays of shape (n,)
        Labels, and two detectors' scores. A row that lacks either score is missing.
    statistic : criterion, (low, high) or dict
        A criterion compares gains; a `Target`, the rate that it maximises (TPR or specificity).
        A range of FPR, or the arguments of `Curve.partial_auc`, compare partial AUCs.
    y_true_b : array, optional
        The labels of `score_b`, if it comes from an independent sample.
    alternative : {"two-sided", "greater", "less"}
        ``"greater"`` asks whether `score_a` is the better.
    method : method or str
        As in `fit`.
    n_resamples : int, optional
        By default 400, or 2,000 for the empirical curve and its hull.
    rng, n_jobs, progress
        As in `Curve.bootstrap`.
    confidence_level, pos_label, neg_label, direction, direction_b, nan_policy
        As in `compare_auc`.
    counts, counts_b, sample_weight, sample_weight_b, groups, groups_b : arrays, optional
        As in `compare_auc`.

    Returns
    -------
    Comparison

    Raises
    ------
    InputError
        If the detectors differ by the same amount in every resample.
    InfeasibleError
        If either detector cannot meet a `Target`.

    References
    ----------
    Robin et al. (2011), BMC Bioinformatics 12, 77.

    Examples
    --------
    >>> import roccvx
    >>> rng = np.random.default_rng(0)
    >>> y = np.repeat([0, 1], 100)
    >>> good, poor = 2 * y + rng.normal(size=200), rng.normal(size=200)
    >>> compare_curves(y, good, poor, roccvx.Youden(), n_resamples=200, rng=0).pvalue < 0.001
    True
    """
    hypothesis, chosen = Hypothesis(confidence_level, alternative), named(method)
    if score_b is None:
        raise InputError("score_b=None is no detector; pass its scores, or use compare_auc")
    design = read_design(
        (y_true, y_true_b),
        (score_a, score_b),
        (direction, direction_b),
        counts=(counts, counts_b),
        sample_weight=(sample_weight, sample_weight_b),
        groups=(groups, groups_b),
        pos_label=pos_label,
        neg_label=neg_label,
        nan_policy=nan_policy,
    )
    paired = y_true_b is None
    count = _RESAMPLES[chosen.smooth] if n_resamples is None else n_resamples
    curves = [
        fit_sample(scores.from_cases(cases, keep_rows=chosen.splits_rows, paired=paired), chosen)
        for cases in design.detectors
    ]
    seeds, size = generator(rng).integers(2**63, size=2), batch_size(*(c._cells for c in curves))

    def bootstrap(curve: Curve, seed: int) -> tuple[float, Floats]:
        if isinstance(statistic, Criterion):
            curve.operating_point(statistic)  # refuses a target that is out of reach
        figure, cells = _figure(statistic, curve._cells), curve._cells
        itself = Batch(curve._path, np.array([[cells.prevalence]]))
        # The default draws would add noise from their priors, which is not paired.
        drawing = scheme("percentile", chosen, curve._fitter, cells)
        replicates = Replicates(drawing, curve._chords, count, seed, n_jobs, batch=size)
        return figure(itself).item(), replicates.run(progress).map(figure)

    (a, drawn_a), (b, drawn_b) = map(bootstrap, curves, seeds[[0, 0]] if paired else seeds)
    variances = np.var([drawn_a - drawn_b] if paired else [drawn_a, drawn_b], axis=1, ddof=1)
    factors, dfs, notes = zip(*map(_allowance, design.detectors[: variances.size]), strict=True)
    variances *= factors
    df = satterthwaite(variances, np.array(dfs))
    result = hypothesis.test(a - b, float(variances.sum()), df, notes=sum(notes, ()))
    return replace(result, left_out=design.left_out)


def _allowance(cases: Cases) -> tuple[float, float, tuple[str, ...]]:
    """For few units: Bessel's factor for the variance, its degrees of freedom, and a note."""
    if cases.simple:
        return 1.0, math.inf, ()
    found = estimate(cases)[1]
    units = max(float(found.units.min()), 2)
    return units / (units - 1), found.df, few_units(cases, found)


def _figure(statistic: Statistic, cells: Sample) -> Callable[[Batch], Floats]:
    if isinstance(statistic, Criterion):
        criterion = statistic.on_counts(cells) or statistic

        def merit(batch: Batch) -> Floats:
            fpr, tpr = batch.path.rates(
                search(batch.path, cells.scale, criterion, batch.prevalence)
            )
            return criterion.merit(fpr, tpr, batch.prevalence)[:, 0]

        return merit
    options: Any = {"fpr": statistic} if isinstance(statistic, tuple | list) else statistic
    if not isinstance(options, Mapping) or not set(options) <= {"fpr", "tpr", "standardize"}:
        raise InputError(
            f"statistic={statistic!r} is unknown; pass a criterion such as roccvx.Youden(), a "
            "range of FPR such as (0, 0.1), or a dict of the arguments of Curve.partial_auc"
        )
    strip = Strip(**options)
    return lambda batch: np.asarray(strip.area(strip.share(batch.path)))
