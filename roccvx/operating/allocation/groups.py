"""What an allocation is asked: its groups and their shared limits, checked."""

import reprlib
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeAlias

import numpy as np

from roccvx.arrays import Floats
from roccvx.data import checks
from roccvx.errors import InputError
from roccvx.operating.criterion import Prior, check_prior, resolve
from roccvx.operating.gains import Gains, check_gains
from roccvx.operating.reading import Reader

if TYPE_CHECKING:
    from roccvx.operating.allocation.model import AllocationModel

Quantity: TypeAlias = Literal["tpr", "fpr", "rate"]
"""A figure of one group's rule. Its rate is the share of the group that it calls positive."""

Constraints: TypeAlias = Callable[["AllocationModel"], Iterable[Any]]

NAMES: dict[Quantity, str] = {"tpr": "TPR", "fpr": "FPR", "rate": "share called positive"}


class Fitted(Protocol):
    """A `Curve`, as this layer sees it."""

    @property
    def _reader(self) -> Reader: ...


@dataclass(frozen=True, eq=False)
class Groups:
    """The groups' names, and what is at stake in each.

    Attributes
    ----------
    priors, shares : arrays of shape (n_groups,)
        Each group's share of positives, and its share of all cases.
    """

    names: tuple[Hashable, ...]
    priors: Floats
    shares: Floats
    gains: tuple[Gains, ...]

    def mix(self, quantity: Quantity) -> Floats:
        """The weights of FPR and TPR in a quantity, with shape (2, n_groups)."""
        weight = self.priors if quantity == "rate" else np.full_like(self.priors, quantity == "tpr")
        return np.stack([1 - weight, weight])

    @cached_property
    def gain_terms(self) -> Floats:
        """Each group's part of the overall gain is ``a FPR + b TPR + c``; shape (3, n_groups)."""
        pairs = zip(self.gains, self.priors, strict=True)
        terms = [(*gains.gradient(prior), gains.expected(0, 0, prior)) for gains, prior in pairs]
        return np.asarray(np.transpose(terms) * self.shares)

    @property
    def stakes(self) -> float:
        """The natural unit of gain: what perfect detectors would add to the best constant rules."""
        errors = abs(self.gain_terms[:2])
        return float(errors.min(0).sum() or errors.sum())


@dataclass(frozen=True)
class Limits:
    """What the groups must keep together."""

    budget: float | None
    parity: Quantity | None
    tolerance: float
    constraints: Constraints | None = None

    def __str__(self) -> str:
        parts = [] if self.budget is None else [f"a budget of {self.budget:g}"]
        if self.parity is not None:
            within = f" to within {self.tolerance:g}" if self.tolerance else ""
            parts.append(f"equal {NAMES[self.parity]}{within}")
        if self.constraints is not None:
            parts.append("the given constraints")
        return " and ".join(parts) or "no shared limit"


def check_limits(budget: Any, parity: Any, tolerance: Any, constraints: Any) -> Limits:
    """The limits that the arguments of `allocate` set."""
    if budget is not None:
        budget = checks.probability("budget", budget, ends=True)
    tolerance = checks.probability("tolerance", tolerance, ends=True)
    if parity is not None:
        checks.choice("parity", parity, NAMES)
    elif tolerance:
        raise InputError(f"{tolerance=} loosens parity, and there is none; pass parity, or drop it")
    if constraints is not None and not callable(constraints):
        raise InputError(
            f"constraints={reprlib.repr(constraints)} is not a function; pass one such as "
            "lambda model: [model.tpr() >= 0.5]"
        )
    return Limits(budget, parity, tolerance, constraints)


def check_groups(
    curves: Mapping[Any, Fitted],
    priors: Mapping[Any, Prior],
    shares: Mapping[Any, float],
    gains: Gains | Mapping[Any, Gains],
) -> tuple[Groups, list[Reader]]:
    """The groups that the arguments of `allocate` describe, and each one's curve."""
    curves = _mapping("curves", curves)
    if not curves:
        raise InputError("curves is empty; pass a fitted curve for each group")

    def each(argument: str, given: object, check: Callable[[Any], Any]) -> list[Any]:
        return _checked(argument, _mapping(argument, given), curves, check)

    readers = each("curves", curves, _reader)
    stated = zip(each("priors", priors, check_prior), readers, strict=True)
    prevalences = np.array([resolve(prior, reader.data.prevalence) for prior, reader in stated])
    sizes = np.array(each("shares", shares, _share))
    if not isinstance(gains, Mapping):
        check_gains(gains)
        gains = dict.fromkeys(curves, gains)
    each("gains", gains, check_gains)
    own_gains = tuple(gains[name] for name in curves)
    return Groups(tuple(curves), prevalences, sizes / sizes.sum(), own_gains), readers


def _mapping(argument: str, given: Any) -> dict[Any, Any]:
    if not hasattr(given, "keys"):  # a pandas Series has them, though it is no Mapping
        raise InputError(
            f"{argument}={reprlib.repr(given)} does not name its groups; pass a mapping such as "
            "{'north': ..., 'south': ...}"
        )
    return dict(given)


def _checked(
    argument: str, given: dict[Any, Any], curves: Mapping[Any, Any], check: Callable[[Any], Any]
) -> list[Any]:
    """One checked value for each curve, in the curves' order."""
    for name in [*curves, *given]:
        if name not in given or name not in curves:
            fault = "lacks the" if name in curves else "has, but curves lacks, the"
            raise InputError(f"{argument} {fault} group {name!r}; give both the same groups")
    values = []
    for name in curves:
        try:
            values.append(check(given[name]))
        except InputError as error:
            raise InputError(f"{argument}[{name!r}]: {error}") from None
    return values


def _reader(curve: Any) -> Reader:
    if not isinstance(reader := getattr(curve, "_reader", None), Reader):
        raise InputError(f"{reprlib.repr(curve)} is not a curve; pass what roccvx.fit returns")
    return reader


def _share(value: object) -> float:
    if (share := checks.finite("share", value)) <= 0:
        raise InputError(f"share={value!r} is not positive; pass the group's share of all cases")
    return share
