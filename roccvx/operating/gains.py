"""The gain matrix, and the expected gain of a rule."""

from dataclasses import dataclass
from typing import Any

from roccvx.data import checks
from roccvx.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Gains:
    """What each outcome is worth. A cost is a negative gain; the default is unit costs.

    Parameters
    ----------
    tp, fp, fn, tn : float
        The gains of a hit, a false alarm, a miss and a correct rejection: Kanungo and Haralick's
        C(S|S), C(S|N), C(N|S) and C(N|N).

    Examples
    --------
    >>> Gains.from_costs(fp=1, fn=30)
    Gains(tp=0.0, fp=-1.0, fn=-30.0, tn=0.0)
    """

    tp: float = 0.0
    fp: float = -1.0
    fn: float = -1.0
    tn: float = 0.0

    def __post_init__(self) -> None:
        for name in "tp", "fp", "fn", "tn":
            object.__setattr__(self, name, checks.finite(name, getattr(self, name)) + 0.0)
        if self.tp <= self.fn and self.tn <= self.fp:
            raise InputError(
                f"{self!r} rewards no right answer over a wrong one; make tp > fn or tn > fp, "
                "or pass costs to Gains.from_costs"
            )

    @classmethod
    def from_costs(
        cls, *, fp: float = 1.0, fn: float = 1.0, tp: float = 0.0, tn: float = 0.0
    ) -> "Gains":
        """Make the gains that are minus these costs.

        Parameters
        ----------
        fp, fn, tp, tn : float
            The costs of a false alarm, a miss, a hit and a correct rejection.

        Returns
        -------
        Gains

        Raises
        ------
        InputError
            If no error costs more than the right answer.
        """
        costs = {"tp": tp, "fp": fp, "fn": fn, "tn": tn}
        gains = {name: -checks.finite(name, cost) for name, cost in costs.items()}
        if tp >= fn and tn >= fp:
            raise InputError(
                f"the costs fp={fp!r} and fn={fn!r} make no error worse than the right answer; "
                "pass costs as positive numbers"
            )
        return cls(**gains)

    def expected(self, fpr: Any, tpr: Any, prior: Any) -> Any:
        """Compute a rule's expected gain: Kanungo and Haralick's equation (5).

        Parameters
        ----------
        fpr, tpr : float or array
            The rule's rates.
        prior : float or array
            P(positive).

        Returns
        -------
        float or array

        Examples
        --------
        >>> Gains.from_costs(fp=1, fn=4).expected(fpr=0.5, tpr=0.75, prior=0.5)
        -0.75
        """
        on_positives = self.tp * tpr + self.fn * (1 - tpr)
        on_negatives = self.fp * fpr + self.tn * (1 - fpr)
        return prior * on_positives + (1 - prior) * on_negatives

    def gradient(self, prior: Any) -> tuple[Any, Any]:
        """Differentiate the expected gain.

        Parameters
        ----------
        prior : float or array
            P(positive).

        Returns
        -------
        by_fpr, by_tpr : float or array
            How fast it grows with each rate.
        """
        return (1 - prior) * (self.fp - self.tn), prior * (self.tp - self.fn)

    def __str__(self) -> str:
        if self.tp == self.tn == 0:
            return f"a false alarm costs {0 - self.fp:g} and a miss {0 - self.fn:g}"
        return f"gains tp={self.tp:g}, fp={self.fp:g}, fn={self.fn:g}, tn={self.tn:g}"


def check_gains(gains: object) -> None:
    """Refuse a bare matrix, whose layout could only be guessed."""
    if not isinstance(gains, Gains):
        raise InputError(f"gains={gains!r} is not a Gains; pass Gains(tp=, fp=, fn=, tn=)")
