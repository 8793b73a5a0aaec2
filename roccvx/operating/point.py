"""An operating point: a rule, its rates, and what they mean in the clinic."""

import re
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from roccvx import records
from roccvx.arrays import Floats
from roccvx.data import checks
from roccvx.display import Tabular
from roccvx.errors import InputError
from roccvx.operating.gains import Gains
from roccvx.operating.rule import EXACT_DIGITS, Rule

_NUMBERS = "threshold", "fpr", "tpr", "slope", "gain", "prior", "lr_positive", "lr_negative"


class Observed(NamedTuple):
    """The data's four counts under a rule.

    Attributes
    ----------
    tp, fp, fn, tn : int or float
        True and false positives, false and true negatives. Under weights, each class's two counts
        are scaled to add up to its number of cases.
    """

    tp: float
    fp: float
    fn: float
    tn: float

    @property
    def rates(self) -> tuple[float, float]:
        """The counted FPR and TPR."""
        return self.fp / (self.fp + self.tn), self.tp / (self.tp + self.fn)


def figures(fpr: Any, tpr: Any, prevalence: Any) -> dict[str, Floats]:
    """What follows from the two rates, by name: NaN where it is undefined or needs a prior."""
    fpr, tpr = np.asarray(fpr, np.float64), np.asarray(tpr, np.float64)
    positive = np.nan if prevalence is None else prevalence
    hits, rejections = positive * tpr, (1 - positive) * (1 - fpr)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        return {
            "fpr": fpr,
            "tpr": tpr,
            "fnr": 1 - tpr,
            "sensitivity": tpr,
            "specificity": 1 - fpr,
            "precision": hits / (hits + (1 - positive) * fpr),
            "npv": rejections / (rejections + positive * (1 - tpr)),
            "lr_positive": tpr / fpr,
            "lr_negative": (1 - tpr) / (1 - fpr),
        }


def defined_figures(fpr: Any, tpr: Any, prevalence: float | None) -> dict[str, Any]:
    """The `figures` of one rule as floats, with None for NaN."""
    found = figures(fpr, tpr, prevalence)
    return {name: None if np.isnan(x).item() else x.item() for name, x in found.items()}


@dataclass(frozen=True, kw_only=True, repr=False)
class OperatingPoint(Rule, Tabular):
    """The rule that a criterion picked. A figure that is undefined there is None.

    Attributes
    ----------
    threshold : float, int or None
        Infinite at the corners, and None for points that came without thresholds.
    direction : {"higher", "lower"}
        The side of the threshold that is called positive, the threshold included.
    constant : bool or None
        What every case is called, if the point is a corner.
    setting : label or None
        The detector's setting to use, if `fit_points` was given `settings`.
    categories : tuple or None
        The ordered categories whose indices the scores are, if they were such.
    digits : int
        Significant digits that suffice for the threshold to sort the data as it does unrounded.
    decimals : int or None
        The decimals to which the scores were recorded. `rule` prints the threshold at those.
    detection_limit : float or None
        Set if only the readings beyond a limit, such as ">1000", are called positive.
    fpr, tpr, fnr, sensitivity, specificity : float
        The rule's rates on the fitted curve. Where a `Target` follows the counts past what the
        curve allows, they are the counted rates, and a note says so.
    slope : float or None
        dTPR / dFPR, on a smooth curve.
    gain : float or None
        The expected gain, the worst-case gain, or the criterion's own score.
    prior : float or None
        The prior behind the gain; for maximin, the least favourable one.
    prevalence : float or None
        The stated prior, behind `precision` and `npv`.
    precision, npv, lr_positive, lr_negative : float or None
    observed : Observed or None
        The data's counts under the rule. `Curve.evaluate` gives their intervals.
    criterion, criterion_name : str
        What picked the point, in full and in a word or two.
    gains : Gains or None
    kind : {"maximum", "minimum"}
        Only `Curve.tangent_points` returns minima.
    latent_fpr, latent_tpr : float or None
        On a smooth curve through ratings, the best point if a category could be split.
    latent : bool
        Whether that point lies inside a category, and so differs from the rule's.
    notes : tuple of str
        What else a reader must know, in whole sentences.

    Examples
    --------
    >>> import roccvx
    >>> curve = roccvx.fit([0, 0, 0, 1, 1], [90, 110, 140, 125, 160], method="empirical")
    >>> point = curve.operating_point(roccvx.Youden())
    >>> point.threshold, point.rule("glucose"), point.observed
    (117.5, 'positive if glucose >= 118', Observed(tp=2, fp=1, fn=0, tn=2))
    """

    fpr: float
    tpr: float
    fnr: float
    sensitivity: float
    specificity: float
    slope: float | None
    gain: float | None
    prior: float | None
    prevalence: float | None
    precision: float | None
    npv: float | None
    lr_positive: float | None
    lr_negative: float | None
    observed: Observed | None
    criterion: str
    criterion_name: str
    gains: Gains | None
    kind: Literal["maximum", "minimum"] = "maximum"
    latent_fpr: float | None = None
    latent_tpr: float | None = None
    latent: bool = False
    notes: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """Convert the point to strict, versioned JSON data.

        Returns
        -------
        dict
            The attributes by name. Infinities are the strings "inf" and "-inf".
        """
        return records.versioned(self)

    @classmethod
    def from_dict(cls, record: dict[str, Any]) -> "OperatingPoint":
        """Open a saved point, of this or any earlier format.

        Parameters
        ----------
        record : dict
            What `to_dict` returned.

        Returns
        -------
        OperatingPoint
            A point that decides as the saved one did.

        Raises
        ------
        InputError
            If the record is damaged, or comes from a later release.

        Examples
        --------
        >>> import roccvx
        >>> point = roccvx.fit([0, 1], [3, 8], method="hull").operating_point(roccvx.Youden())
        >>> OperatingPoint.from_dict(point.to_dict()) == point
        True
        """
        records.check_version(record)
        try:
            values = _checked({f.name: record[f.name] for f in fields(cls) if f.name in record})
            return _from_format_1(values) if record["format_version"] == 1 else cls(**values)
        except (KeyError, TypeError, ValueError, ZeroDivisionError) as error:
            raise InputError(
                f"the record is not a whole operating point ({error}); pass what to_dict() returned"
            ) from error

    def _shown(self) -> dict[str, Any]:
        hidden = *self.rule_fields(), "criterion", "criterion_name", "kind", "latent", "notes"
        columns = self._columns().items()
        return {name: v for name, v in columns if name not in hidden and "gains" not in name}

    def __repr__(self) -> str:
        text = f"{self.rule()} (FPR {self.fpr:.4g}, TPR {self.tpr:.4g}"
        text += "" if self.gain is None else f", gain {self.gain:.4g}"
        text += "" if self.prior is None else f" at prior {self.prior:.4g}"
        if self.observed and not np.allclose(self.observed.rates, (self.fpr, self.tpr), atol=0):
            tp, fp, fn, tn = self.observed
            text += f" by the fit; counted FPR {round(fp, 1)}/{fp + tn:.0f}"
            text += f", TPR {round(tp, 1)}/{tp + fn:.0f}"
        text += f"; {self.criterion}{'; a minimum' * (self.kind == 'minimum')})"
        return "\n".join([text, *self.notes])


def _checked(values: dict[str, Any]) -> dict[str, Any]:
    """A record's fields in their own types. Those that the rule depends on are validated."""
    for name in _NUMBERS:
        values[name] = records.number(name, values[name])
    for name, kind in ("observed", Observed), ("gains", Gains):
        values[name] = values[name] and kind(**values[name])
    for name in "notes", "categories", "setting":
        if isinstance(values.get(name), list):
            values[name] = tuple(values[name])
    checks.choice("direction", values["direction"], ("higher", "lower"))
    checks.whole("digits", values.get("digits", EXACT_DIGITS), 1, EXACT_DIGITS)
    if values.get("decimals") is not None:
        checks.whole("decimals", values["decimals"], 0, EXACT_DIGITS)
    if not isinstance(values["constant"], bool | None):
        raise ValueError(f"constant={values['constant']!r} is not true, false or null")
    return values


def _from_format_1(values: dict[str, Any]) -> OperatingPoint:
    """Format 1 gave a rating rule the latent point's rates. Its own are found in its counts."""
    named = re.search("Bayes|Youden|maximin|equal error|target|utility", values["criterion"])
    point = OperatingPoint(**values, criterion_name=named[0] if named else values["criterion"])
    if not point.latent:
        return point
    point = replace(point, latent_fpr=point.fpr, latent_tpr=point.tpr)
    if point.observed is None:
        note = "This point was saved without counts, so its rates are still the latent point's."
        return replace(point, notes=(note,))
    fpr, tpr = point.observed.rates
    note = "This point was saved with the latent point's rates; its own are taken from its counts."
    note += "" if point.gain is None else f" The latent point's gain was {point.gain:.6g}."
    # The record of a maximin point lacks its range of priors, and that of a utility its function.
    bayes = point.gains if point.criterion_name in ("Bayes", "Youden") else None
    gain = bayes.expected(fpr, tpr, point.prior) if bayes else None
    return replace(point, **defined_figures(fpr, tpr, point.prevalence), gain=gain, notes=(note,))
