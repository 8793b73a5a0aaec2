"""The interval of the exact AUC, from DeLong's variance."""

import math
from dataclasses import asdict
from typing import Literal

from numpy.typing import ArrayLike

from roccvx.data import checks
from roccvx.data.cases import CLASSES, Cases, Direction, NanPolicy, read_cases
from roccvx.uncertainty.area import area_interval
from roccvx.uncertainty.influence import Variance, placements, variance
from roccvx.uncertainty.interval import AucInterval, Interval
from roccvx.uncertainty.significance import ROUNDING, Hypothesis

_FEW = 10
"""With fewer effective units in a class, a result says so."""


def auc_interval(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    confidence_level: float = 0.95,
    method: Literal["auto", "delong"] = "auto",
    pos_label: object = None,
    neg_label: object = None,
    direction: Direction = "higher",
    counts: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
) -> AucInterval:
    """The exact AUC with a confidence interval, in the time of one sort.

    Parameters
    ----------
    y_true, y_score, pos_label, neg_label, direction, counts, sample_weight, nan_policy
        As in `auc`, for one marker.
    confidence_level : float
        Strictly between 0 and 1.
    method : {"auto", "delong"}
        ``"delong"`` is the textbook ``AUC +- z SE``, clipped to [0, 1]. It covers too seldom in
        small samples and near 1. The default covers there too, and agrees with it in large ones.
    groups : array of shape (n,) or (n, 2), optional
        The patient, user or image of each row, or both subjects of a pair. Rows that have one in
        common may be dependent.

    Returns
    -------
    AucInterval
        An `Interval` whose ``standard_error`` is DeLong's under either method.

    Raises
    ------
    InputError
        If a class has only one case or group.

    References
    ----------
    DeLong, DeLong and Clarke-Pearson (1988), Biometrics 44, 837-845. For groups, Obuchowski
    (1997), Biometrics 53, 567-578.

    Examples
    --------
    >>> auc_interval([0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 5, 4, 6, 7, 8])
    Interval(0.9375, 95% CI 0.4865 to 0.9983)
    """
    level = checks.probability("confidence_level", confidence_level)
    checks.choice("method", method, ("auto", "delong"))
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
    area, found = estimate(cases)
    if method == "delong":
        interval = Hypothesis(level).interval(area, found.value, math.inf, limits=(0.0, 1.0))
    else:
        interval = default_interval(area, found, level)
    notes = remarks(cases, area, found)
    if method == "delong" and interval.standard_error < ROUNDING:
        notes += ("DeLong's interval has no width here, which is not certainty; use the default.",)
    return AucInterval(**asdict(interval), left_out=cases.left_out, notes=notes)


def estimate(cases: Cases) -> tuple[float, Variance]:
    """The exact AUC and its variance."""
    area, centred = placements(cases)
    return area, variance(cases, centred)


def default_interval(area: float, found: Variance, level: float) -> Interval:
    """`area_interval`. Its prior allows for few cases, but not for fewer groups than cases."""
    allowed = float((found.units / found.sizes).min())
    df = 1 / (allowed / (found.total_units - 1 or 1) + (1 - allowed) / found.df)
    n_negative, n_positive = found.sizes.tolist()
    return area_interval(area, found.value, n_negative, n_positive, level, units=df + 1)


def remarks(cases: Cases, area: float, found: Variance) -> tuple[str, ...]:
    """Sentences on whatever makes one detector's sample degenerate."""
    notes = few_units(cases, found)
    if area in (0, 1):
        way = "" if area else ", against the stated direction"
        return f"The scores separate the classes perfectly in this sample{way}.", *notes
    if found.value < ROUNDING**2 and cases.scores.min() == cases.scores.max():
        return "Every case has the same score.", *notes
    return notes


def few_units(cases: Cases, found: Variance) -> tuple[str, ...]:
    """A sentence, if groups or weights leave a class few independent units."""
    if cases.simple or found.units.min() >= _FEW:
        return ()
    count, name = found.units.min(), CLASSES[found.units.argmin()]
    units = "cases" if cases.groups is None else "groups"
    return (
        f"The {name}s' effective number of {units} is only {count:.2g}, so the standard "
        "error is rough.",
    )
