"""The maximum of any function of the two rates."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from roccvx.arrays import Bools, Floats
from roccvx.errors import InputError
from roccvx.operating.criterion import Criterion, Prevalence


@dataclass(frozen=True)
class Utility(Criterion):
    """The greatest value of ``function(fpr, tpr)``, which is reported as the point's gain.

    Parameters
    ----------
    function : callable
        Takes two arrays of one shape and returns a third. Points where it is NaN are passed over.

    Raises
    ------
    InputError
        If the function cannot be called, or does not work on arrays.

    Notes
    -----
    On a smooth curve the highest peaks among at least 256 probes are refined. A narrower peak can
    be missed.

    Examples
    --------
    >>> import roccvx
    >>> nearest_to_perfect = Utility(lambda fpr, tpr: -(fpr**2 + (1 - tpr) ** 2))
    >>> curve = roccvx.fit([0, 0, 1, 1], [1, 3, 2, 4], method="empirical")
    >>> curve.operating_point(nearest_to_perfect).gain
    -0.25
    """

    function: Callable[[Floats, Floats], ArrayLike]

    name = "utility"
    rounding: ClassVar[float] = 0.0

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise InputError(f"function={self.function!r} cannot be called; pass f(fpr, tpr)")

    def value(self, fpr: Floats, tpr: Floats, prevalence: Prevalence) -> Floats:
        remedy = "pass a function of two arrays that returns one number for each pair"
        try:
            with np.errstate(all="ignore"):
                values = np.asarray(self.function(fpr.copy(), tpr.copy()), np.float64)
        except (TypeError, ValueError) as error:
            raise InputError(f"function failed on arrays ({error}); {remedy}") from error
        if values.shape != fpr.shape:
            raise InputError(f"function gave shape {values.shape} for {fpr.shape}; {remedy}")
        return np.where(np.isnan(values), -np.inf, values)

    def met(self, fpr: Floats, tpr: Floats, prevalence: Prevalence) -> Bools:
        return self.value(fpr, tpr, prevalence) > -np.inf

    def __str__(self) -> str:
        return "the greatest utility"
