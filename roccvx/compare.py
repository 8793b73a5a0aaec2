"""The paired bootstrap of two detectors that scored the same cases."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from statistics import NormalDist
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from roccvx.api import fit_sample
from roccvx.arrays import Floats
from roccvx.data import checks, scores
from roccvx.data.cases import Direction, NanPolicy, read_paired
from roccvx.data.sample import Sample
from roccvx.errors import InputError
from roccvx.methods.method import Method, named
from roccvx.operating.criterion import Criterion
from roccvx.operating.search import search
from roccvx.paths.areas import Span, Strip
from roccvx.paths.polyline import Polyline
from roccvx.uncertainty.interval import Comparison, Interval
from roccvx.uncertainty.replicates import Batch, Replicates, Seed, batch_size, generator

Statistic: TypeAlias = Criterion | Span | Mapping[str, Any]


def compare_curves(
    y_true: ArrayLike,
    score_a: ArrayLike,
    score_b: ArrayLike,
    statistic: Statistic,
    *,
    method: Method | str = "auto",
    n_resamples: int = 2000,
    confidence_level: float = 0.95,
    rng: Seed = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
    pos_label: object = None,
    neg_label: object = None,
    direction: Direction = "higher",
    direction_b: Direction | None = None,
    counts: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
) -> Comparison:
    """Test whether two detectors differ, each at its own best point or over a part of its curve.

    Both are refitted to the same resamples. The interval and the p-value take the difference over
    its bootstrap standard error as normal.

    Parameters
    ----------
    y_true, score_a, score_b : arrays of shape (n,)
    statistic : criterion, (low, high) or dict
        A criterion compares gains; a `Target`, the rate that it maximises (TPR or specificity).
        A range of FPR, or the arguments of `Curve.partial_auc`, compare partial AUCs.
    direction_b : {"higher", "lower"}, optional
        The second detector's direction, if it differs.

    The rest are as for `fit` and `Curve.bootstrap`. A row that lacks either score is missing.

    Examples
    --------
    >>> import roccvx
    >>> rng = np.random.default_rng(0)
    >>> y = np.repeat([0, 1], 100)
    >>> good, poor = 2 * y + rng.normal(size=200), rng.normal(size=200)
    >>> compare_curves(y, good, poor, roccvx.Youden(), n_resamples=200, rng=0).pvalue < 0.001
    True
    """
    level, chosen = checks.probability("confidence_level", confidence_level), named(method)
    checks.choice("nan_policy", nan_policy, ("raise", "omit"))
    checks.choice("direction", way_b := direction_b or direction, ("higher", "lower"))
    a, b = read_paired(
        y_true,
        {"score_a": score_a, "score_b": score_b},
        pos_label=pos_label,
        neg_label=neg_label,
        direction=direction,
        counts=counts,
        sample_weight=sample_weight,
        groups=groups,
        nan_policy=nan_policy,
    )

    curves = []
    for cases in a, replace(b, direction=way_b):
        sample = scores.from_cases(cases, keep_rows=chosen.splits_rows, paired=True)
        curves.append(fit_sample(sample, chosen))
    seed, size = int(generator(rng).integers(2**63)), batch_size(*(c._cells for c in curves))
    estimates, drawn = [], []
    for curve in curves:
        if isinstance(statistic, Criterion):
            curve.operating_point(statistic)  # refuses a target that is out of reach
        figure, cells = _figure(statistic, curve._cells), curve._cells
        itself = Batch(0, curve._path, Polyline(cells.above), np.array([[cells.prevalence]]))
        estimates.append(figure(itself).item())
        replicates = Replicates(
            curve._fitter, cells, curve._chords, n_resamples, seed, n_jobs, batch=size
        )
        drawn.append(replicates.run(progress).map(figure))

    estimate, error = estimates[0] - estimates[1], float(np.std(drawn[0] - drawn[1], ddof=1))
    z, margin = estimate / max(error, 1e-15), NormalDist().inv_cdf((1 + level) / 2) * error
    difference = Interval(estimate, estimate - margin, estimate + margin, error, level)
    return Comparison(difference, z, math.erfc(abs(z) / math.sqrt(2)))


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
