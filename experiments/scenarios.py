"""Pairs of score distributions whose true error rates are known."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import stats
from scipy.special import expit, logit, ndtr, ndtri

Transform = Callable[[np.ndarray], np.ndarray]
Mixture = list[tuple[float, Any]]

_LEVELS = ndtr(np.linspace(-7, 7, 40_001))


@dataclass(frozen=True, eq=False)
class Scenario:
    """Two mixtures of latent values, and the rising map to scores with its inverse."""

    negatives: Mixture
    positives: Mixture
    forward: Transform = np.asarray
    backward: Transform = np.asarray

    def draw(self, rng: np.random.Generator, sizes: tuple[int, int]) -> list[np.ndarray]:
        """The negatives' scores and the positives'."""
        classes = []
        for mixture, size in zip((self.negatives, self.positives), sizes, strict=True):
            counts = rng.multinomial(size, [share for share, _ in mixture])
            parts = [
                law.rvs(n, random_state=rng) for (_, law), n in zip(mixture, counts, strict=True)
            ]
            classes.append(self.forward(np.concatenate(parts)))
        return classes

    def rates(self, thresholds: Any) -> np.ndarray:
        """The true FPR and TPR of the rule ``score >= threshold``."""
        with np.errstate(divide="ignore", invalid="ignore"):
            latent = self.backward(np.asarray(thresholds, float))
            mixtures = self.negatives, self.positives
            return np.array([sum(p * law.sf(latent) for p, law in laws) for laws in mixtures])

    def cost(self, thresholds: Any, slope: Any) -> np.ndarray:
        fpr, tpr = self.rates(thresholds)
        return (slope * fpr + 1 - tpr) / (1 + slope)

    @cached_property
    def curve(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A dense, ascending grid of thresholds, with its FPR and TPR."""
        laws = [law for _, law in self.negatives + self.positives]
        latent = [np.append(law.ppf(_LEVELS), law.support()) for law in laws]
        grid = np.unique(np.concatenate([self.forward(np.concatenate(latent)), [-np.inf, np.inf]]))
        return grid, *self.rates(grid)

    def best(self, slope: float) -> tuple[float, float, float, float]:
        """The threshold, FPR, TPR and gain of the population's best point."""
        grid, fpr, tpr = self.curve
        costs = (slope * fpr + 1 - tpr) / (1 + slope)
        best = min((-1, 0, costs.argmin()), key=lambda index: costs[index])
        return grid[best], fpr[best], tpr[best], -costs[best]


def _log(scores: np.ndarray) -> np.ndarray:
    return np.log(scores.clip(0))


def _logit(scores: np.ndarray) -> np.ndarray:
    return logit(scores.clip(0, 1))


def _censor(latent: np.ndarray) -> np.ndarray:
    return latent.clip(0)


def _uncensor(scores: np.ndarray) -> np.ndarray:
    return np.where(scores > 0, scores, -np.inf)


def _only(negatives: Any, positives: Any, *maps: Transform) -> Scenario:
    return Scenario([(1, negatives)], [(1, positives)], *maps)


N = stats.norm

SCENARIOS = {
    "normal": _only(N(), N(1.2)),
    "strong": _only(N(), N(2.5)),
    "unequal": _only(N(), N(1.8, 2)),
    "lognormal": _only(N(), N(1.5, 1.2), np.exp, _log),
    "gamma": _only(stats.gamma(2), stats.gamma(2, scale=2.8)),
    "bimodal": Scenario([(1, N())], [(0.4, N(0.3)), (0.6, N(3, 0.7))]),
    "hard negatives": Scenario([(0.8, N()), (0.2, N(2.5, 0.5))], [(1, N(2))]),
    "heavy tails": _only(stats.t(3), stats.t(3, 1.8)),
    "beta": _only(stats.beta(0.6, 3), stats.beta(2, 1)),
    "overconfident": _only(N(-3, 4), N(4.2, 4), expit, _logit),
}
"""The methods' constants were tuned on these, and on the next."""

AWKWARD = {
    "radar": _only(stats.rayleigh(), stats.rice(2.2)),
    "narrow positives": _only(N(), N(1.4, 0.55)),
    "laplace": _only(stats.laplace(), stats.laplace(2.2, 1.3)),
    "left skew": _only(stats.gumbel_l(), stats.gumbel_l(1.5, 0.8)),
    "pareto": _only(stats.lomax(4), stats.lomax(2, scale=3)),
    "three modes": Scenario(
        [(0.7, N()), (0.3, N(-3, 0.8))], [(0.3, N(0.8, 0.9)), (0.5, N(2.2, 0.6)), (0.2, N(6))]
    ),
    "outliers": Scenario([(0.97, N()), (0.03, N(0, 8))], [(0.95, N(2)), (0.05, N(2, 8))]),
    "bounded": _only(stats.triang(0.2), stats.triang(0.75, 0.1, 1.1)),
    "weak": _only(stats.logistic(), stats.logistic(0.9, 1.1)),
    "detection limit": _only(N(), N(1.3, 1.4), _censor, _uncensor),
}

UNSEEN = {
    "lifetimes": _only(stats.weibull_min(1.4), stats.weibull_min(2.3, scale=2.2)),
    "energy": _only(stats.chi2(4), stats.ncx2(4, 7)),
    "variance ratio": _only(stats.f(5, 12), stats.ncf(5, 12, 11)),
    "opposite skews": _only(stats.skewnorm(4), stats.skewnorm(-3, 3.1, 1.5)),
    "secant": _only(stats.hypsecant(), stats.hypsecant(2.6, 1.2)),
    "label noise": Scenario([(0.93, N()), (0.07, N(2.4))], [(0.1, N()), (0.9, N(2.4))]),
    "two stages": Scenario([(1, N())], [(0.55, N(1.1, 0.8)), (0.45, N(3.6, 1.3))]),
    "best match": _only(stats.gumbel_r(), N(4, 1.6)),
    "probabilities": _only(stats.logistic(-1.8, 0.8), stats.t(6, 1.1, 1.7), expit, _logit),
    "similarity": _only(stats.beta(5, 6), stats.beta(8, 2.5)),
}
"""These only confirm, as do the next."""

FRESH = {
    "log-logistic": _only(stats.fisk(4), stats.fisk(3, scale=2)),
    "waiting times": _only(stats.invgauss(0.5), stats.invgauss(0.4, scale=3)),
    "speeds": _only(stats.maxwell(), stats.maxwell(0.4, 1.5)),
    "tailed": _only(stats.exponnorm(1.5), stats.exponnorm(2.5, 2.2)),
    "flat tops": _only(stats.gennorm(3), stats.gennorm(1.5, 1.3, 1.2)),
    "two controls": Scenario([(0.6, N(-1, 0.7)), (0.4, N(0.8, 0.8))], [(1, N(1.9, 1.1))]),
    "fading": _only(stats.nakagami(1.5), stats.nakagami(3, scale=1.7)),
    "silent cases": Scenario([(1, stats.logistic())], [(0.2, N(0.5, 2)), (0.8, N(4, 1.5))]),
}


def _swapped(low: Any, high: Any, wrong: float) -> Scenario:
    """Classes in which a share of the labels is wrong."""
    return Scenario([(1 - wrong, low), (wrong, high)], [(wrong, low), (1 - wrong, high)])


def _plateaus(negatives: list[float], positives: list[float]) -> Scenario:
    """Each class's probability of [0, 1], [1, 2] and so on, within which it is uniform."""
    classes = negatives, positives
    return Scenario(*([(share, U(at)) for at, share in enumerate(c)] for c in classes))


U = stats.uniform

ROUGH = {
    "wrong labels": _swapped(U(-1), U(), 0.06),
    "shifted uniform": _only(U(), U(0.4, 1.3)),
    "late onset": _only(stats.expon(), stats.expon(0.7, 1.5)),
    "plateaus": _plateaus([0.55, 0.3, 0.12, 0.03], [0.03, 0.17, 0.3, 0.5]),
    "spike": Scenario([(1, N())], [(0.7, N(1.5)), (0.3, N(0.2, 0.02))]),
    "far clusters": Scenario([(0.85, N()), (0.15, N(100))], [(0.3, N(1)), (0.7, N(101.5))]),
    "cauchy": _only(stats.cauchy(), stats.cauchy(3)),
    "ceiling": _only(stats.truncnorm(-9, 1), N(1.3)),
    "swapped halves": _swapped(stats.truncnorm(-9, 0), stats.expon(), 0.1),
    "nested": _only(U(0, 3), stats.triang(0.5, 1.5, 2)),
    "floor": _only(N(), stats.truncnorm(-0.8, 9, 1.2)),
    "terraces": _plateaus([0.4, 0.33, 0.2, 0.06, 0.01], [0.02, 0.08, 0.3, 0.2, 0.4]),
    "decoy": Scenario([(0.85, N()), (0.15, N(1.4, 0.03))], [(1, N(2))]),
    "islands": Scenario(
        [(0.7, N(-40, 2)), (0.27, N()), (0.03, N(300, 9))],
        [(0.05, N(-39, 2)), (0.55, N(1.5)), (0.4, N(305, 9))],
    ),
    "wild tails": _only(stats.t(1.2), stats.t(1.2, 2.5, 1.5)),
    "gated": _swapped(stats.beta(2, 1), stats.lomax(3, 1), 0.03),
}
"""The likelihood ratio jumps, or the scores clump. The steps' constants were tuned on these."""

ROUGH_UNSEEN = {
    "clerical errors": _swapped(stats.triang(1, -2, 2), stats.halfnorm(), 0.04),
    "minimum dose": _only(stats.gamma(2), stats.pareto(1.5, scale=1.6)),
    "saturation": _only(stats.beta(2, 1, 0, 2), stats.gamma(5, scale=0.5)),
    "grades": _plateaus([0.62, 0.28, 0.1], [0.05, 0.35, 0.6]),
    "echo": Scenario([(1, stats.logistic(0, 0.7))], [(0.8, N(2.5, 1.5)), (0.2, U(0.3, 0.08))]),
    "two sites": Scenario([(0.6, N()), (0.4, N(60, 3))], [(0.45, N(1.6)), (0.55, N(66, 3))]),
    "quotients": _only(stats.cauchy(0, 0.7), stats.cauchy(2, 1.4)),
    "window": _only(N(0, 1.5), U(0.5, 3)),
}
"""These confirm the fits. The intervals were tuned on four of them."""


def _cut_normal(cuts: list[float], risks: list[float]) -> Scenario:
    """Gaussian pooled scores, in which only the probability of a positive steps."""
    edges = np.array([-9, *cuts, 9])
    parts = [stats.truncnorm(*ends) for ends in itertools.pairwise(edges)]
    masses = np.diff(ndtr(edges)) * [np.subtract(1, risks), risks]
    return Scenario(*(list(zip(row / row.sum(), parts, strict=True)) for row in masses))


ROUGH_FRESH = {
    "mislabelled": _swapped(stats.beta(3, 1.5, -1), stats.gamma(1.5, scale=0.5), 0.08),
    "dead time": _only(stats.weibull_min(1.2), stats.gamma(1.2, 0.9)),
    "clipped controls": _only(stats.truncexpon(2), stats.lognorm(0.6, scale=1.8)),
    "tiers": _plateaus([0.5, 0.25, 0.15, 0.1], [0.08, 0.17, 0.25, 0.5]),
    "risk bands": _cut_normal([-0.7, 0.1, 0.9], [0.05, 0.35, 0.7, 0.92]),
    "duplicates": Scenario([(0.9, N()), (0.1, N(0.7, 0.015))], [(1, stats.logistic(1.9, 0.7))]),
    "three scanners": Scenario(
        [(0.5, N(-25)), (0.35, N()), (0.15, N(30))], [(0.1, N(-24)), (0.4, N(1.7)), (0.5, N(32))]
    ),
    "ratios": _only(stats.t(1.5), stats.cauchy(2.8, 0.8)),
}
"""These only confirm the intervals."""

EXTREME = {
    "all but separated": _only(N(), N(5)),
    "p-values": _only(N(), N(4, 2.5), lambda z: -ndtr(-z), lambda s: -ndtri(-s.clip(-1, 0))),
    "whole numbers": _only(N(30, 20), N(60, 25), np.round, lambda s: np.ceil(s) - 0.5),
}
"""For the ablation, since some of the estimators' parts act on no other scenario."""

SETS = {"tuning": SCENARIOS, "awkward": AWKWARD, "unseen": UNSEEN, "fresh": FRESH}
ROUGH_SETS = {"rough": ROUGH, "rough unseen": ROUGH_UNSEEN}
EVERY = {
    name: found
    for group in (*SETS.values(), *ROUGH_SETS.values(), ROUGH_FRESH)
    for name, found in group.items()
}
