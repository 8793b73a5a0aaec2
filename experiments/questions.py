"""The criteria whose intervals are measured, and their true answers in a scenario."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import roccvx

FIGURES = "threshold", "fpr", "tpr", "gain"


class Question(NamedTuple):
    """A criterion, what it maximises written out, and the figures that it leaves open."""

    criterion: roccvx.Criterion
    merit: Callable[[np.ndarray, np.ndarray], np.ndarray]
    figures: tuple[str, ...] = FIGURES

    def truth(self, thresholds: np.ndarray, fpr: np.ndarray, tpr: np.ndarray) -> dict:
        """Each figure's least and greatest value among the best rules, which a gap makes many."""
        merit = self.merit(fpr, tpr)
        best = merit >= merit.max() - 1e-9
        values = dict(zip(FIGURES, (thresholds, fpr, tpr, merit), strict=True))
        return {name: (values[name][best].min(), values[name][best].max()) for name in self.figures}

    def held(self, found: "roccvx.PointInterval", truth: dict) -> dict[str, bool]:
        """Whether each interval holds a true value, to within the grid that it was read from."""
        return {
            name: interval.low <= high + 1e-9 and low - 1e-9 <= interval.high
            for name, (low, high) in truth.items()
            if (interval := getattr(found, name))
        }


def bayes(slope: float) -> Question:
    return Question(roccvx.Bayes(1 / (1 + slope)), lambda f, t: (t - 1 - slope * f) / (1 + slope))


def nearness(fpr: np.ndarray, tpr: np.ndarray) -> np.ndarray:
    return -np.hypot(fpr, 1 - tpr)


QUESTIONS = {
    "Bayes, slope 1": bayes(1),
    "Bayes, slope 4": bayes(4),
    "maximin": Question(
        roccvx.Maximin(roccvx.Gains.from_costs(fp=1, fn=2)), lambda f, t: -np.maximum(f, 2 - 2 * t)
    ),
    "FPR 5%": Question(
        roccvx.Target(max_fpr=0.05),
        lambda f, t: t - 1e-4 * f - 2 * (f > 0.05),
        ("threshold", "tpr"),
    ),
    "TPR 90%": Question(
        roccvx.Target(min_tpr=0.9), lambda f, t: 1e-4 * t - f - 2 * (t < 0.9), ("threshold", "fpr")
    ),
    "utility": Question(roccvx.Utility(nearness), nearness),
}
"""A target's merit has a slight second term, which breaks its ties as `Target` does."""
