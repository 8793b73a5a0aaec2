"""The ways in: each kind of input becomes a sample, and a method makes that a curve."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from roccvx.arrays import Numbers
from roccvx.curve import Curve
from roccvx.data import checks, scores, tables
from roccvx.data.cases import Direction, LeftOut, NanPolicy, read_cases
from roccvx.data.point_tables import read_points
from roccvx.data.sample import Sample
from roccvx.data.tally import Tally
from roccvx.density import Density
from roccvx.errors import InputError
from roccvx.methods.frontier import ConvexFrontier, Frontier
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
    y_true, y_score : array of shape (n,)
        Each case's label and score. An ordered categorical score is used in its own order.
    method : Method or str
        "auto", "roc_spline", "density_spline", "ratio_spline", "binormal", "empirical" or "hull";
        or a `RocSpline`, `DensitySpline`, `RatioSpline` or `Select` with its options.
    pos_label : label or list of labels, optional
        The positive class; needed unless the labels are booleans, {0, 1} or {-1, 1}.
    neg_label : label, list of labels or "rest", optional
        The negative class, if there are more than two labels. Rows of any other are left out.
    direction : {"higher", "lower"}
        Positive if ``score >= threshold``, or if ``score <= threshold``. It is never guessed.
    counts : array of shape (n,), optional
        How many cases each row stands for.
    sample_weight : array of shape (n,), optional
        Survey or importance weights. Their scale means nothing, and does not enlarge the sample.
    groups : array of shape (n,) or (n, 2), optional
        The patient, user or image of each row, which folds and resamples keep together. Two
        columns name both subjects of a comparison; a genuine one has the same subject twice.
    nan_policy : {"raise", "omit"}
        Whether a row with a missing value is refused or left out.

    Returns
    -------
    Curve
        The fitted curve.

    Raises
    ------
    InputError
        If an argument is malformed, a value is missing, or a class has no cases.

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
    """Fit a ROC curve to each class's scores, given apart.

    Parameters
    ----------
    negatives, positives : array
        The scores of each class.
    method, direction, nan_policy
        As for `fit`.

    Returns
    -------
    Curve
        The fitted curve.

    Raises
    ------
    InputError
        If a class has no scores, or a score is missing or not a number.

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
    negatives, positives : array of shape (bins,)
        Counts. Shares or densities do too, but leave the class sizes unknown.
    edges : array of shape (bins + 1,)
        Ascending, even or not. The outer ones may be infinite.
    method, direction
        As for `fit`.

    Returns
    -------
    Curve
        The fitted curve.

    Raises
    ------
    InputError
        If the lengths disagree, a count is negative, or the edges do not rise.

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
    """Fit a ROC curve to counts of ordered categories.

    An operating point's threshold is the index, from 0, of the first category to call positive.
    Its `latent_fpr` and `latent_tpr` give the best point if a category could be split.

    Parameters
    ----------
    negatives, positives : array of shape (categories,)
        Each class's counts, the least suspicious category first.
    method : Method or str
        As for `fit`, but not "density_spline".

    Returns
    -------
    Curve
        The fitted curve.

    Raises
    ------
    InputError
        If the lengths disagree, a count is negative, or a class has no cases.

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
    n_negative: ArrayLike | None = None,
    n_positive: ArrayLike | None = None,
    settings: Iterable[Any] | None = None,
    method: Method | str = "auto",
) -> Curve:
    """Fit a ROC curve to published or measured points, in any order.

    Parameters
    ----------
    fpr, tpr : array of shape (n,)
        Each point's rates.
    thresholds : array of shape (n,), optional
        Each point's threshold. Their trend shows the direction.
    n_negative, n_positive : int or array of shape (n,), optional
        The class sizes, or each point's own numbers of trials.
    settings : sequence of n labels, optional
        Each point's setting of a detector with several parameters: a name, a number, or a tuple
        of those. Points may share a label if their thresholds differ.
    method : Method or str
        As for `fit`, but not "density_spline". Settings take "auto", "empirical" or "hull".

    Returns
    -------
    Curve
        The fitted curve.

    Raises
    ------
    InputError
        If an argument is malformed, or points without `settings` plainly lie on no one curve.

    Notes
    -----
    Monotone points with one size a class are thresholds on the same cases. They are fitted as that
    table of counts, and every rule is one of their rows.

    Other points are separate experiments on one curve, which a monotone spline follows through
    their noise [1]_. The bootstrap draws each point's binomials or, without sizes, its residual.

    With `settings` the curve is the points' upper frontier, and an operating point's `setting`
    says which to use.

    References
    ----------
    .. [1] Kanungo and Haralick (1995), "Receiver operating characteristic curves and optimal
       Bayesian operating points", International Conference on Image Processing.

    Examples
    --------
    >>> round(fit_points(fpr=[0.4, 0.1], tpr=[0.8, 0.5], method="empirical").auc(), 9)
    0.76
    """
    chosen = named(method)
    table = read_points(fpr, tpr, thresholds, n_negative, n_positive, settings)
    if settings is not None and chosen.name not in ("auto", "empirical", "hull"):
        raise InputError(
            f"method={chosen.name!r} would average over settings; use 'auto' for their frontier"
        )
    sample = table.sample(smooth=chosen.smooth)
    if chosen.name == "hull" and not sample.counted:
        chosen = ConvexFrontier()
    elif settings is not None:
        chosen = Frontier()
    return fit_sample(sample, chosen)


def fit_density(counts: ArrayLike, edges: ArrayLike, *, method: Method | str = "auto") -> Density:
    """Smooth one histogram into a nonnegative spline with integral one.

    Parameters
    ----------
    counts : array of shape (bins,)
        The count, share or height of each bin.
    edges : array of shape (bins + 1,)
        Ascending, even or not.
    method : "auto", DensitySpline or Select
        The spline's options, or several to choose among.

    Returns
    -------
    Density
        The fitted distribution.

    Raises
    ------
    InputError
        If the histogram is malformed, or the method fits no density.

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
    return Curve._fit(sample, method)
