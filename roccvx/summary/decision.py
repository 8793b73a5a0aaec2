"""The two interfaces of a summary: what is asked of a detector, and the rule that answers it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from roccvx.operating.criterion import Criterion
from roccvx.summary.blocks import Block
from roccvx.summary.naming import Naming

if TYPE_CHECKING:
    from roccvx.curve import Curve
    from roccvx.uncertainty.bootstrap import Bootstrap
    from roccvx.uncertainty.interval import Interval
    from roccvx.uncertainty.performance import Performance

ON_THESE_CASES = "How does this rule do on these cases?"
OPTIMISM = "The rule was chosen on the same cases, which tends to flatter it."


@dataclass(frozen=True, kw_only=True)
class Decision(ABC):
    """A rule for one detector, with all that is known of it."""

    naming: Naming
    level: float

    @property
    @abstractmethod
    def text(self) -> str:
        """The rule in words."""

    @property
    @abstractmethod
    def notes(self) -> tuple[str, ...]:
        """What the reader must know about the rule itself."""

    @property
    @abstractmethod
    def counted(self) -> "Performance | None":
        """One of its tables of counts, to tell how the intervals were made."""

    @property
    @abstractmethod
    def mark(self) -> Any:
        """What a figure marks, among the `points` of `Curve.plot`."""

    @property
    @abstractmethod
    def best_thresholds(self) -> "dict[str, Interval]":
        """Where the population's best threshold lies, or each of several, by name."""

    @property
    def method(self) -> str:
        """How its figures were made, beyond the counts and the bootstrap's intervals."""
        return ""

    @abstractmethod
    def blocks(self) -> Iterator[Block]:
        """The rule's own counted figures first, and then those that come from the fit."""

    @abstractmethod
    def headline(self) -> dict[str, str]:
        """The few counted figures by which detectors are set side by side."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Its keys of a saved result."""


class Goal(ABC):
    """What a rule is chosen for."""

    @property
    @abstractmethod
    def aim(self) -> str:
        """The goal in words, to follow "chosen for"."""

    @property
    def plotted(self) -> Criterion | None:
        """The criterion whose gain a figure can show."""
        return None

    @abstractmethod
    def decide(
        self, curve: "Curve", naming: Naming, bootstrap: "Bootstrap | None", level: float
    ) -> Decision:
        """The best rule on a curve, with intervals if there is a bootstrap."""
