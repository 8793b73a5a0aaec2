"""What every kind of input is reduced to, before any curve is fitted."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

import roccvx
from roccvx.arrays import Bools, Numbers
from roccvx.cli.files.table import Table
from roccvx.data.cases import Direction
from roccvx.errors import InputError

if TYPE_CHECKING:
    from roccvx import Curve, Sketch


@dataclass(frozen=True, slots=True)
class Rows:
    """Labelled scores, with the library's keywords for what else the rows hold."""

    positive: Bools
    scores: Numbers
    keywords: dict[str, Any] = field(default_factory=dict)

    @property
    def sizes(self) -> tuple[int, int]:
        """The numbers of negative and of positive cases."""
        if (counts := self.keywords.get("counts")) is not None:
            return int(counts[~self.positive].sum()), int(counts[self.positive].sum())
        n_positive = int(np.count_nonzero(self.positive))
        return self.positive.size - n_positive, n_positive


@dataclass(frozen=True, slots=True)
class Detector:
    """One score in one subgroup."""

    score: str
    subgroup: str | None
    """None stands for all rows."""
    fit: Callable[..., "Curve"]
    """Takes the method, by keyword."""
    direction: Direction = "higher"
    sizes: tuple[int, int] | None = None
    rows: Rows | None = None
    """What the exact AUC is counted on, unless only points or a sketch are known."""
    sketch: "Sketch | None" = None
    categories: Numbers | None = None
    """The ratings from the least suspicious to the most."""
    percent: bool = False
    """Whether the scores were written with per cent signs."""
    limits: tuple[float, float] = (-np.inf, np.inf)
    """The scores that stand for all values past the lower and the upper detection limit."""

    def check_threshold(self, threshold: float) -> None:
        """Refuse a threshold that would part the values past a detection limit."""
        low, high = self.limits
        rising = self.direction == "higher"
        if np.isfinite(threshold) and not (
            low < threshold <= high if rising else low <= threshold < high
        ):
            limit = low if threshold <= low else high
            raise InputError(
                f"the threshold {threshold:g} lies past the detection limit {limit:g} of "
                f"{self.score!r}, where some cases could be on either side of it; pass one in "
                "the measured range"
            )


@dataclass(frozen=True, slots=True)
class Study:
    """The detectors in a file, and how the file was read."""

    table: Table
    detectors: list[Detector]
    positive: str | None = None
    """The positive label, where the rows have labels."""

    @property
    def name(self) -> str:
        """What was read, as the user named it."""
        return self.table.name

    @property
    def n_rows(self) -> int:
        """The number of rows that were used."""
        return self.table.n_rows

    @property
    def remarks(self) -> list[str]:
        """Sentences on the rows left out, and on how the others were read."""
        return self.table.remarks

    def to_dict(self) -> dict[str, Any]:
        """The ``input`` of the JSON result. Several files are hashed one after another."""
        digest = hashlib.sha256()
        for path in (path for source in self.table.sources for path in source.parts):
            with path.open("rb") as file:
                hashlib.file_digest(file, lambda: digest)
        return {
            "name": self.name,
            "sha256": digest.hexdigest(),
            "rows": self.n_rows,
            "dropped_rows": self.table.n_dropped,
            "rows_of_other_classes": self.table.unwanted.total(),
            "positive_label": self.positive,
        }


def scored(score: str, subgroup: str | None, rows: Rows, direction: Direction) -> Detector:
    """The detector of labelled scores."""

    def fit(method: str) -> "Curve":
        return roccvx.fit(
            rows.positive, rows.scores, direction=direction, method=method, **rows.keywords
        )

    return Detector(score, subgroup, fit, direction, rows.sizes, rows)


def tabulated(values: Numbers, negatives: Numbers, positives: Numbers) -> Rows:
    """Two classes' counts of each value, as labelled rows."""
    positive = np.repeat([False, True], len(values))
    return Rows(positive, np.tile(values, 2), {"counts": np.concatenate([negatives, positives])})
