"""A decision rule: how it calls new scores, and how it is printed."""

import math
from dataclasses import dataclass, fields, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from roccvx.arrays import Bools
from roccvx.data import checks
from roccvx.data.cases import Direction
from roccvx.data.scales import Scale
from roccvx.errors import InputError

LEAST_DIGITS, EXACT_DIGITS = 3, 17
"""The range of significant digits with which a threshold is printed."""

_RECORDED_DIGITS = 6
"""Scores that take more significant digits than this were computed, not read off an instrument."""

_FLOAT_NOISE = 1e-14
"""The relative error of a recorded value after some arithmetic, as in 0.1 + 0.2."""


@dataclass(frozen=True, kw_only=True)
class Rule:
    """The fields and methods that `OperatingPoint` and `Performance` share, and document."""

    threshold: Any
    direction: Direction
    constant: bool | None = None
    setting: Any = None
    categories: tuple[Any, ...] | None = None
    digits: int = EXACT_DIGITS
    decimals: int | None = None
    detection_limit: float | None = None

    def predict(self, scores: ArrayLike) -> Bools:
        """Apply the rule to scores.

        Parameters
        ----------
        scores : array
            Numbers, or the names of categories if the rule was made on ordered categories.

        Returns
        -------
        array of bool
            Whether each score is called positive.

        Raises
        ------
        InputError
            If a score is missing, or the rule has no threshold.

        Examples
        --------
        >>> Rule(threshold=2, direction="lower").predict([1, 2, 3]).tolist()
        [True, True, False]
        """
        if self.threshold is None:
            raise InputError("this point has no threshold; pass thresholds to fit_points")
        values = checks.scores("scores", scores, self.categories)
        if (missing := checks.absent(values)).any():
            raise InputError(f"scores has {missing.sum()} missing (NaN) values; drop or fill them")
        if self.constant is not None:
            return np.full(values.shape, self.constant)
        # The limit is moved into the scores' type without admitting any further value.
        higher, threshold = self.direction == "higher", self.threshold
        if values.dtype.kind != "f" and abs(threshold) < np.inf:
            limit: Any = math.ceil(threshold) if higher else math.floor(threshold)
        else:
            limit = np.float64(threshold)
            if float(limit) < threshold if higher else float(limit) > threshold:
                limit = np.nextafter(limit, np.inf if higher else -np.inf)
        return np.asarray(values >= limit if higher else values <= limit)

    def rule(self, name: str = "score") -> str:
        """State the rule in words.

        Parameters
        ----------
        name : str
            What to call the score.

        Returns
        -------
        str
            The rule, whose `sign` and `printed_threshold` sort the data as `threshold` does.

        Examples
        --------
        >>> Rule(threshold=127.302, direction="higher", decimals=0).rule("glucose")
        'positive if glucose >= 128'
        """
        if self.constant is not None:
            return f"call {'everything' if self.constant else 'nothing'} positive"
        parts = [] if self.setting is None else [f"use setting {self.setting}"]
        if self.threshold is not None:
            parts.append(f"positive if {name} {self.sign} {self.printed_threshold}")
        return ", ".join(parts) or "no threshold is known"

    @property
    def sign(self) -> str:
        """The printed comparison: ">=" or "<=", and ">" or "<" at a detection limit."""
        return (">" if self.direction == "higher" else "<") + "=" * (self.detection_limit is None)

    @property
    def printed_threshold(self) -> str | None:
        """The threshold as `rule` prints it, or None if there is none."""
        if self.threshold is None:
            return None
        if self.categories is not None and self.constant is None:
            return repr(self.categories[int(self._rounded)])
        value = self._rounded if self.detection_limit is None else self.detection_limit
        return str(value or 0).removesuffix(".0")

    def _rounded_for(self, scale: Scale) -> Self:
        """The same rule, with the fewest digits that sort the cases on a scale as it does."""
        if not isinstance(self.threshold, float) or not math.isfinite(self.threshold):
            return self
        counts = range(LEAST_DIGITS, EXACT_DIGITS + 1)
        printed = np.array([float(f"{self.threshold:.{count}g}") for count in counts])
        digits = counts[int(scale.interchangeable(printed, self.threshold).argmax())]
        rule = replace(self, digits=digits, detection_limit=self._detection_limit(scale))
        on_grid = replace(rule, decimals=self._resolution(scale))
        return on_grid if on_grid._prints_truly(scale) else replace(rule, decimals=None)

    def _prints_truly(self, scale: Scale) -> bool:
        """Whether the printed threshold sorts the cases on a scale as the exact one does."""
        return scale.bracket(self._rounded) == scale.bracket(self.threshold)

    def rule_fields(self) -> dict[str, Any]:
        """Give the rule alone, without its figures.

        Returns
        -------
        dict
            The threshold, the direction and the other fields that decide or print, by name.
        """
        return {field.name: getattr(self, field.name) for field in fields(Rule)}

    def _resolution(self, scale: Scale) -> int | None:
        """The number of decimals to which the scores around the threshold were recorded."""
        scores = scale.scores_near(self.threshold)
        if not scores.size or (size := abs(self.threshold)) >= 2**53:
            return None
        whole_digits = math.floor(math.log10(size)) + 1 if size > 1e-9 else 0
        decimals = np.arange(max(_RECORDED_DIGITS - whole_digits, 0) + 1)
        units = scores.clip(-(2**53), 2**53) * 10.0 ** decimals[:, None]
        on_grid = (abs(units - units.round()) <= _FLOAT_NOISE * abs(units)).all(1)
        return int(on_grid.argmax()) if on_grid.any() else None

    def _detection_limit(self, scale: Scale) -> float | None:
        """The limit, if the rule calls only the readings beyond one positive.

        A reading such as ">1000" is held as the float next to 1000, which is no cut-off to print.
        """
        inward = -math.inf if self.direction == "higher" else math.inf
        limit = math.nextafter(self.threshold, inward)
        is_round = [float(f"{x:.12g}") == x for x in (self.threshold, limit)]
        last_of_several = 1 < scale.bracket(self.threshold)[0] == scale.size - 1
        return limit if last_of_several and is_round == [False, True] else None

    @property
    def _rounded(self) -> Any:
        """The first value at the data's resolution that is called positive, or `digits` digits."""
        if isinstance(self.threshold, int) or not math.isfinite(self.threshold):
            return self.threshold
        if self.decimals is None:
            return float(f"{self.threshold:.{self.digits}g}")
        inward = ROUND_CEILING if self.direction == "higher" else ROUND_FLOOR
        scaled = Decimal(str(self.threshold)).scaleb(self.decimals).to_integral_value(inward)
        return float(scaled.scaleb(-self.decimals))
