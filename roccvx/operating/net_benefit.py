"""Decision curves: the net benefit of the best rule at each risk threshold."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from roccvx import records
from roccvx.arrays import Floats
from roccvx.data import checks
from roccvx.display import Tabular
from roccvx.errors import InputError
from roccvx.operating import loading
from roccvx.operating.criterion import Prior, check_prior, resolve
from roccvx.operating.expected_gain import Bayes
from roccvx.operating.gains import Gains
from roccvx.operating.point import OperatingPoint
from roccvx.operating.reading import Reader


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class DecisionCurve(Tabular):
    """Net benefit, in true positives a case, from `Curve.net_benefit` or `Bootstrap.net_benefit`.

    Each array has one entry for each risk threshold.

    Attributes
    ----------
    risk : array
        The probability of being positive at which treating and not treating are equally good.
    net_benefit : array
        ``prior TPR - (1 - prior) FPR risk / (1 - risk)`` at the curve's best point.
    treat_all, treat_none : arrays
        The same if every case is treated, and if none is.
    threshold, fpr, tpr : arrays
        The best rule, and its rates on the curve. The threshold is NaN if none is known.
    observed : array
        That rule's net benefit in the data's own counts; NaN if there are none.
    prior : float
    low, high : arrays or None
        The bootstrap's band about `net_benefit`. Its level holds at each risk alone.
    confidence_level : float or None

    Examples
    --------
    >>> import roccvx
    >>> curve = roccvx.fit([0, 0, 1, 1], [1, 3, 2, 4], method="empirical")
    >>> curve.net_benefit([0.2, 0.6], prior="sample").net_benefit
    array([0.4375, 0.25  ])
    """

    risk: Floats
    net_benefit: Floats
    treat_all: Floats
    treat_none: Floats
    threshold: Floats
    fpr: Floats
    tpr: Floats
    observed: Floats
    prior: float
    low: Floats | None = None
    high: Floats | None = None
    confidence_level: float | None = None

    def to_dict(self) -> dict[str, Any]:
        """The decision curve as strict, versioned JSON data.

        Returns
        -------
        dict
            The attributes. Infinite thresholds are the strings "inf" and "-inf".
        """
        return records.versioned(self)

    @classmethod
    def from_dict(cls, record: dict[str, Any]) -> "DecisionCurve":
        """Load a saved decision curve.

        Parameters
        ----------
        record : dict
            What `to_dict` returned.

        Returns
        -------
        DecisionCurve

        Raises
        ------
        InputError
            If the record is incomplete, or comes from a later release.
        """
        with loading.reading(record, "decision curve"):
            return cls(**loading.arrays(record))

    def __repr__(self) -> str:
        band = "" if self.confidence_level is None else f", {100 * self.confidence_level:g}% band"
        if self.risk.size == 1:
            where = f"{self.net_benefit[0]:.4g} at risk {self.risk[0]:g}"
        else:
            where = f"{self.risk.size} risks from {self.risk.min():g} to {self.risk.max():g}"
        return f"DecisionCurve({where}, prior {self.prior:.4g}{band})"


def treatment(risk: float, prior: Prior) -> Bayes:
    """The criterion whose gain is the net benefit: a false alarm costs the odds of the risk."""
    return Bayes(prior, Gains(tp=1, fp=-risk / (1 - risk), fn=0, tn=0))


def decision_curve(reader: Reader, risk: ArrayLike, prior: Prior) -> DecisionCurve:
    """The best point of one curve at each risk threshold."""
    risks = checks.column("risk", np.atleast_1d(checks.floats("risk", risk, 0, 1)))
    if not risks.size or risks.max() == 1:
        raise InputError(
            f"risk {'holds 1, whose odds are infinite' if risks.size else 'is empty'}; pass "
            "probabilities under 1, such as numpy.arange(0.01, 0.5, 0.01)"
        )
    prevalence = resolve(check_prior(prior), reader.data.prevalence)
    points = [reader.best(treatment(value, prior)) for value in risks]
    threshold, fpr, tpr = np.array([(p.threshold, p.fpr, p.tpr) for p in points], np.float64).T

    def benefit(fpr: Any, tpr: Any) -> Floats:
        return np.asarray(prevalence * tpr - (1 - prevalence) * fpr * risks / (1 - risks))

    return DecisionCurve(
        risk=risks,
        net_benefit=benefit(fpr, tpr),
        treat_all=benefit(1, 1),
        treat_none=benefit(0, 0),
        threshold=threshold,
        fpr=fpr,
        tpr=tpr,
        observed=benefit(*np.transpose([counted_rates(point) for point in points])),
        prior=prevalence,
    )


def counted_rates(point: OperatingPoint) -> tuple[float, float]:
    """The FPR and TPR of a rule in the data; NaN if the data has no counts."""
    return point.observed.rates if point.observed else (np.nan, np.nan)
