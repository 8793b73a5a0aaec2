"""An operating point: a rule, its rates, and what they mean in the clinic."""

from dataclasses import dataclass, fields
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from roccvx import records
from roccvx.arrays import Bools, Floats
from roccvx.data import checks
from roccvx.data.cases import Direction
from roccvx.display import Tabular
from roccvx.errors import InputError
from roccvx.operating.gains import Gains

_NUMBERS = "threshold", "fpr", "tpr", "slope", "gain", "prior", "lr_positive", "lr_negative"


class Observed(NamedTuple):
    """The data's four counts under a rule. Weighted counts are scaled to the number of cases."""

    tp: float
    fp: float
    fn: float
    tn: float


def figures(fpr: Floats, tpr: Floats, prevalence: Any) -> dict[str, Floats]:
    """What follows from the two rates, by name: NaN where it is undefined or needs a prior."""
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


@dataclass(frozen=True, kw_only=True, repr=False)
class OperatingPoint(Tabular):
    """The rule that a criterion picked. A figure that is undefined there is None.

    Attributes
    ----------
    threshold : float, int or None
        Infinite at the corners, and None for points that came without thresholds.
    direction : {"higher", "lower"}
        The side of the threshold that is called positive, the threshold included.
    constant : bool or None
        What every case is called, if the point is a corner.
    fpr, tpr, fnr, sensitivity, specificity : float
    slope : float or None
        dTPR / dFPR, on a smooth curve.
    gain : float or None
        The expected gain, the worst-case gain or the utility.
    prior : float or None
        The prior behind the gain; for maximin, the least favourable one.
    prevalence : float or None
        The stated prior, behind `precision` and `npv`.
    precision, npv, lr_positive, lr_negative : float or None
    observed : Observed or None
    criterion : str
    gains : Gains or None
    kind : {"maximum", "minimum"}
        Only `Curve.tangent_points` returns minima.
    digits : int
        Significant digits that suffice for the printed rule to sort the data as this one does.
    latent : bool
        Whether the rates are those of a point within a rating category, which the rule cannot cut.
    """

    threshold: Any
    direction: Direction
    constant: bool | None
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
    gains: Gains | None
    kind: Literal["maximum", "minimum"] = "maximum"
    digits: int = 17
    latent: bool = False

    def predict(self, scores: ArrayLike) -> Bools:
        """Whether the rule calls each score positive."""
        if self.threshold is None:
            raise InputError("this point has no threshold; pass thresholds to fit_points")
        values = checks.reals("scores", scores)
        if (missing := checks.absent(values)).any():
            raise InputError(f"scores has {missing.sum()} missing (NaN) values; drop or fill them")
        if self.constant is not None:
            return np.full(values.shape, self.constant)
        higher, threshold = self.direction == "higher", self.threshold
        if values.dtype.kind != "f" and abs(threshold) < np.inf:
            limit: Any = int(-(-threshold // 1) if higher else threshold // 1)
        else:
            limit = np.float64(threshold)
            if float(limit) < threshold if higher else float(limit) > threshold:
                limit = np.nextafter(limit, np.inf if higher else -np.inf)
        return np.asarray(values >= limit if higher else values <= limit)

    def rule(self, name: str = "score") -> str:
        """The rule in words, with `name` for the score."""
        if self.constant is not None:
            return f"call {'everything' if self.constant else 'nothing'} positive"
        if self.threshold is None:
            return "no threshold is known"
        value = self.threshold
        text = str(value) if isinstance(value, int) else f"{value:.{self.digits}g}"
        return f"positive if {name} {'>=' if self.direction == 'higher' else '<='} {text}"

    def to_dict(self) -> dict[str, Any]:
        """The point as strict, versioned JSON data. Infinities are the strings "inf" and "-inf"."""
        return {"format_version": records.FORMAT_VERSION, **records.plain(self)}

    @classmethod
    def from_dict(cls, record: dict[str, Any]) -> "OperatingPoint":
        """The point that `to_dict` saved."""
        records.check_version(record)
        try:
            values = {f.name: record[f.name] for f in fields(cls) if f.name in record}
            for name in _NUMBERS:
                values[name] = records.number(name, values[name])
            for name, kind in ("observed", Observed), ("gains", Gains):
                values[name] = values[name] and kind(**values[name])
            checks.choice("direction", values["direction"], ("higher", "lower"))
            checks.whole("digits", values.get("digits", 17), 1, 17)
            if not isinstance(values["constant"], bool | None):
                raise ValueError(f"constant={values['constant']!r} is not true, false or null")
            return cls(**values)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"the record is not a whole operating point ({error}); pass what to_dict() returned"
            ) from error

    def _shown(self) -> dict[str, Any]:
        in_repr = "threshold", "direction", "constant", "criterion", "gains", "kind", "digits"
        hidden = *in_repr, "latent"
        return {name: v for name, v in self._columns().items() if not name.startswith(hidden)}

    def __repr__(self) -> str:
        text = f"{self.rule()} (FPR {self.fpr:.4g}, TPR {self.tpr:.4g}"
        text += " on the latent curve" * self.latent
        text += "" if self.gain is None else f", gain {self.gain:.4g}"
        text += "" if self.prior is None else f" at prior {self.prior:.4g}"
        return f"{text}; {self.criterion}{'; a minimum' * (self.kind == 'minimum')})"
