"""The ways in: each kind of input becomes a sample, and a method makes that a curve."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from roccvx.arrays import Numbers
from roccvx.curve import Curve
from roccvx.data import checks, scores, tables
from roccvx.data.cases import Direction, LeftOut, NanPolicy, read_cases
from roccvx.data.sample import Sample
from roccvx.data.tally import Tally
from roccvx.density import Density
from roccvx.errors import InputError
from roccvx.methods.method import Method, named


def fit(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    method: Method | str = "auto",
    pos_label: object = None,
    neg_label: object = None,
    direction: Direction = "higher",
    counts: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
) -> Curve:
    """Fit a ROC curve to labelled scores.

    Parameters
    ----------
    y_true, y_score : arrays of shape (n,)
    method : method or str
        "auto", "roc_spline", "density_spline", "ratio_spline", "binormal", "empirical" or "hull";
        or a `RocSpline`, `DensitySpline`, `RatioSpline` or `Select` with its options.
    pos_label : optional
        The positive label; needed unless the labels are booleans, {0, 1} or {-1, 1}.
    direction : {"higher", "lower"}
        Positive if ``score >= threshold``, or if ``score <= threshold``. It is never guessed.
    counts : array of shape (n,), optional
        How many cases each row stands for.
    sample_weight : array of shape (n,), optional
        Survey or importance weights. Their scale means nothing, and does not enlarge the sample.
    groups : array of shape (n,), optional
        The patient, user or image of each row. Folds and resamples keep a group together.
    nan_policy : {"raise", "omit"}

    Examples
    --------
    >>> import roccvx
    >>> curve = fit([0, 0, 1, 1], [1, 2, 10, 11])
    >>> curve.operating_point(roccvx.Youden()).rule()
    'positive if score >= 6'
    """
    chosen = named(method)
    cases = read_cases(
        y_true,
        y_score,
        pos_label=pos_label,
        neg_label=neg_label,
        direction=direction,
        counts=counts,
        sample_weight=sample_weight,
        groups=groups,
        nan_policy=nan_policy,
    )
    return fit_sample(scores.from_cases(cases, keep_rows=chosen.splits_rows), chosen)


def fit_scores(
    *,
    negatives: ArrayLike,
    positives: ArrayLike,
    method: Method | str = "auto",
    direction: Direction = "higher",
    nan_policy: NanPolicy = "raise",
) -> Curve:
    """Like `fit`, for each class's scores on their own.

    Examples
    --------
    >>> fit_scores(negatives=[1, 3], positives=[2, 4], method="hull").auc()
    0.875
    """
    classes = {"negatives": negatives, "positives": positives}
    columns = [checks.reals(name, checks.column(name, given)) for name, given in classes.items()]
    for name, values in zip(classes, columns, strict=True):
        missing = checks.absent(values)
        if missing.all():
            raise InputError(f"{name} holds no scores; pass at least one for each class")
        if missing.any() and nan_policy == "raise":
            raise InputError(
                f"{name} has {missing.sum()} missing (NaN) values, the first at index "
                f"{missing.argmax()}; fill them in, or pass nan_policy='omit' to drop them"
            )
    # NumPy would round large integers to join them with floats, or with unsigned ones.
    exact = all(np.can_cast(c.dtype, np.result_type(*columns), "equiv") for c in columns)
    exact |= all(c.dtype.kind == "f" or abs(c.astype(float)).max() < 2**53 for c in columns)
    joined = np.concatenate(columns, dtype=None if exact else object)
    labels = np.repeat([False, True], [column.size for column in columns])
    return fit(labels, joined, method=method, direction=direction, nan_policy=nan_policy)


def fit_histograms(
    *,
    negatives: ArrayLike,
    positives: ArrayLike,
    edges: ArrayLike,
    method: Method | str = "auto",
    direction: Direction = "higher",
) -> Curve:
    """Fit a ROC curve to two histograms on shared bins.

    Parameters
    ----------
    negatives, positives : arrays of shape (bins,)
        Counts. Shares or densities do too, but leave the class sizes unknown.
    edges : array of shape (bins + 1,)
        Ascending, even or not. The outer ones may be infinite.
    method, direction
        As for `fit`.

    Examples
    --------
    >>> fit_histograms(negatives=[3, 1], positives=[1, 3], edges=[0, 1, 2], method="hull").auc()
    0.75
    """
    counts = {"negatives": negatives, "positives": positives}
    return fit_sample(tables.from_histograms(counts, edges, direction), named(method))


def fit_ratings(
    *, negatives: ArrayLike, positives: ArrayLike, method: Method | str = "auto"
) -> Curve:
    """Fit a ROC curve to counts of ordered categories, the least suspicious first.

    An operating point lies on the latent curve. Its threshold is the index, from 0, of the best
    category to call positive from.

    Examples
    --------
    >>> counts = {"negatives": [33, 6, 6, 11, 2], "positives": [3, 2, 2, 11, 33]}
    >>> round(fit_ratings(**counts, method="binormal").auc(), 3)
    0.911
    """
    return fit_sample(tables.from_ratings(negatives, positives), named(method))


def fit_points(
    *,
    fpr: ArrayLike,
    tpr: ArrayLike,
    thresholds: ArrayLike | None = None,
    n_negative: int | None = None,
    n_positive: int | None = None,
    method: Method | str = "auto",
) -> Curve:
    """Fit a ROC curve to published or measured points, in any order and not always monotone.

    Parameters
    ----------
    fpr, tpr : arrays of shape (n,)
    thresholds : array of shape (n,), optional
        Each point's threshold. Their order shows the direction.
    n_negative, n_positive : int, optional
        The class sizes. With them, monotone points count as cases and can be bootstrapped.
    method
        As for `fit`.

    Examples
    --------
    >>> round(fit_points(fpr=[0.4, 0.1], tpr=[0.8, 0.5], method="empirical").auc(), 9)
    0.76
    """
    chosen = named(method)
    sample = tables.from_points(fpr, tpr, thresholds, n_negative, n_positive, average=chosen.smooth)
    return fit_sample(sample, chosen)


def fit_density(counts: ArrayLike, edges: ArrayLike, *, method: Method | str = "auto") -> Density:
    """Smooth one histogram into a nonnegative spline with integral one.

    Parameters
    ----------
    counts : array of shape (bins,)
    edges : array of shape (bins + 1,)
    method : "auto", a `DensitySpline`, or a `Select` of those

    Examples
    --------
    >>> round(fit_density([10, 40, 40, 10], [0, 1, 2, 3, 4]).quantile(0.5), 1)
    2.0
    """
    chosen = named("density_spline" if method == "auto" else method)
    if not chosen.fits_densities:
        raise InputError(f"method={chosen.name!r} fits no density; use 'density_spline'")
    cells = tables.from_histograms({"counts": counts}, edges).binned()
    return Density(chosen.prepare(cells), cells, 0)


def fit_tally(
    tally: Tally,
    *,
    direction: Direction,
    pos_label: Any,
    neg_label: Any = None,
    left_out: LeftOut = LeftOut(),  # noqa: B008
    method: Method | str = "auto",
    edges: tuple[Numbers, Numbers] | None = None,
) -> Curve:
    """Fit scores that are already counted. With `edges`, each step spans a range of them."""
    sample = scores.from_tally(tally, direction, pos_label, edges)
    return fit_sample(replace(sample, neg_label=neg_label, left_out=left_out), named(method))


def fit_sample(sample: Sample, method: Method) -> Curve:
    """Fit any sample."""
    cells = sample.binned() if method.smooth else sample
    return Curve(method, method.prepare(cells), cells, sample)
