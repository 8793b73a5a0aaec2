"""How much an allocation's thresholds lose, beside the same program on the empirical hulls.

Three groups have 200 negatives and 100 positives each. A rule that breaks a limit can gain more
than the population's optimum, so regret is that of the Lagrangian at the population's prices.
"""

import itertools
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import optimize
from scipy.linalg import block_diag
from sklearn.base import BaseEstimator

import roccvx
from experiments.scenarios import EVERY
from experiments.study import geometric_mean, seeded, study

SIZES = 200, 100

POPULATIONS = [
    ("normal", "strong", "unequal"),
    ("lognormal", "gamma", "beta"),
    ("bimodal", "hard negatives", "heavy tails"),
    ("lifetimes", "energy", "secant"),
    ("two stages", "probabilities", "opposite skews"),
]


@dataclass(frozen=True)
class Question:
    """The defaults are the sample's own mix at unit costs, which is what fairlearn optimises."""

    budget: float | None = None
    parity: str | None = None
    priors: tuple[float, ...] = (1 / 3,) * 3
    shares: tuple[float, ...] = (1 / 3,) * 3
    miss: float = 1

    def figures(self, group: int, fpr: np.ndarray, tpr: np.ndarray) -> np.ndarray:
        """A group's part of the gain and of the budget, and its quantity under parity."""
        prior, share = self.priors[group], self.shares[group]
        rate = (1 - prior) * fpr + prior * tpr
        gain = -(1 - prior) * fpr - prior * self.miss * (1 - tpr)
        return np.array(
            [share * gain, share * rate, {"tpr": tpr, "fpr": fpr}.get(self.parity, rate)]
        )


_SITES = {"priors": (0.05, 0.1, 0.2), "shares": (0.5, 0.3, 0.2), "miss": 10}

QUESTIONS = {
    "budget 5%": Question(budget=0.05, **_SITES),
    "budget 15%": Question(budget=0.15, **_SITES),
    "equal TPR": Question(parity="tpr"),
    "equal FPR": Question(parity="fpr"),
    "equal rate": Question(parity="rate"),
}

FAIRLEARN = {
    "tpr": "true_positive_rate_parity",
    "fpr": "false_positive_rate_parity",
    "rate": "demographic_parity",
}

Mixture = tuple[np.ndarray, np.ndarray]
"""One group's thresholds, and the probability of using each."""


def program(question: Question, curves: list[np.ndarray]) -> tuple[list[np.ndarray], np.ndarray]:
    """The linear program over each group's points (FPR, TPR), written apart from the library's.

    It returns each group's weights, and its multipliers of the three `figures` in the Lagrangian.
    """
    figures = [question.figures(group, *rates) for group, rates in enumerate(curves)]
    gain, spent, _ = np.hstack(figures)
    sums, levels = (
        block_diag(*rows) for rows in zip(*((f[0] ** 0, f[2]) for f in figures), strict=True)
    )
    contrasts = np.diff(np.eye(len(curves)), axis=0) * (question.parity is not None)
    solved = optimize.linprog(
        -gain,
        A_ub=[spent],
        b_ub=[question.budget or 1],
        A_eq=np.vstack([sums, contrasts @ levels]),
        b_eq=np.append(np.ones(len(sums)), np.zeros(len(contrasts))),
    )
    parity = solved.eqlin.marginals[len(sums) :] @ contrasts
    multipliers = np.array([(1, solved.ineqlin.marginals[0], price) for price in parity])
    return [solved.x[row > 0] for row in sums], multipliers


def default(question: Question, curves: dict[int, roccvx.Curve]) -> list[Mixture]:
    allocation = roccvx.allocate(
        curves,
        priors=dict(enumerate(question.priors)),
        shares=dict(enumerate(question.shares)),
        gains=roccvx.Gains.from_costs(fn=question.miss),
        budget=question.budget,
        parity=question.parity,
    )
    return [(np.array([point.threshold]), np.ones(1)) for point in allocation.points.values()]


def hulls(question: Question, drawn: list[list[np.ndarray]]) -> list[Mixture]:
    """The program on the observed points, with midpoint thresholds between which it draws lots."""
    thresholds, curves = [], []
    for classes in drawn:
        scores = np.unique(np.concatenate(classes))
        thresholds.append(np.r_[-np.inf, (scores[1:] + scores[:-1]) / 2, np.inf])
        curves.append(np.array([(c >= thresholds[-1][:, None]).mean(1) for c in classes]))
    return list(zip(thresholds, program(question, curves)[0], strict=True))


class Score(BaseEstimator):
    """A fitted estimator whose prediction is its one feature."""

    def fit(self, features: np.ndarray, labels: np.ndarray) -> "Score":
        return self

    def predict(self, features: np.ndarray) -> np.ndarray:
        return np.asarray(features)[:, 0]

    def __sklearn_is_fitted__(self) -> bool:
        return True


def threshold_optimizer(parity: str, labels: np.ndarray, scores: np.ndarray, groups: np.ndarray):
    """fairlearn's optimiser, fitted."""
    from fairlearn.postprocessing import ThresholdOptimizer

    optimizer = ThresholdOptimizer(
        estimator=Score(), constraints=FAIRLEARN[parity], prefit=True, predict_method="predict"
    )
    return optimizer.fit(scores[:, None], labels, sensitive_features=groups)


def fairlearn(question: Question, drawn: list[list[np.ndarray]]) -> list[Mixture]:
    labels = np.tile(np.repeat([0, 1], SIZES), len(drawn))
    scores = np.concatenate([scores for classes in drawn for scores in classes])
    groups = np.repeat(np.arange(len(drawn)), sum(SIZES))
    fitted = threshold_optimizer(question.parity, labels, scores, groups)
    return [
        (np.array([r.operation0.threshold, r.operation1.threshold]), np.array([r.p0, r.p1]))
        for _, r in sorted(fitted.interpolated_thresholder_.interpolation_dict.items())
    ]


@cache
def lagrangian(names: tuple[str, ...], question: Question) -> tuple[np.ndarray, float]:
    """The population's multipliers, and the greatest value of its Lagrangian."""
    curves = [np.array(EVERY[name].curve[1:]) for name in names]
    multipliers = program(question, [np.c_[rates[:, ::40], rates[:, -1]] for rates in curves])[1]
    best = (multipliers[g] @ question.figures(g, *rates) for g, rates in enumerate(curves))
    return multipliers, sum(values.max() for values in best)


def outcome(names: tuple[str, ...], question: Question, rules: list[Mixture]) -> tuple:
    """In the population: the regret, the miss of the budget or parity, and the overspending."""
    multipliers, best = lagrangian(names, question)
    figures = np.array(
        [
            question.figures(group, *EVERY[name].rates(thresholds) @ weights)
            for group, (name, (thresholds, weights)) in enumerate(zip(names, rules, strict=True))
        ]
    )
    excess = np.ptp(figures[:, 2]) if question.parity else figures[:, 1].sum() - question.budget
    return best - (multipliers * figures).sum(), abs(excess), max(excess, 0)


def cell(names: tuple[str, ...], samples: int) -> list[dict]:
    rng, rows = seeded("allocation", names), []
    for _ in range(samples):
        drawn = [EVERY[name].draw(rng, SIZES) for name in names]
        curves = {g: roccvx.fit_scores(negatives=n, positives=p) for g, (n, p) in enumerate(drawn)}
        for title, question in QUESTIONS.items():
            found = {"empirical hulls": hulls(question, drawn), "roccvx": default(question, curves)}
            if question.parity and find_spec("fairlearn"):
                found["fairlearn"] = fairlearn(question, drawn)
            for method, rules in found.items():
                figures = zip(
                    ("regret", "miss", "excess"), outcome(names, question, rules), strict=True
                )
                rows.append(
                    {"groups": ", ".join(names), "limit": title, "method": method} | dict(figures)
                )
    return rows


def figure(ratios: pd.DataFrame) -> Figure:
    """Every cell's ratio of regrets, a row for each limit."""
    drawing = Figure(figsize=(7, 3), layout="constrained")
    ax = drawing.subplots()
    for method, color in zip(ratios, itertools.cycle(["#0072B2", "#D55E00"])):
        limits = ratios.index.get_level_values("limit")
        ax.plot(ratios[method], limits, "o", color=color, alpha=0.6, label=method)
    ax.set(xlim=(0, None), xlabel="regret over that on the empirical hulls")
    ax.invert_yaxis()
    drawing.legend(loc="outside upper center", ncols=2)
    return drawing


def main(argv: list[str] | None = None) -> None:
    run = study("allocation", __doc__, 50, argv)
    rows = run.run(cell, [(names,) for names in POPULATIONS[: 1 if run.quick else None]])
    regret = rows.pivot_table("regret", ["limit", "groups"], "method", sort=False)
    ratios = regret.div(regret.pop("empirical hulls"), axis=0)
    by_limit = ratios.groupby("limit", sort=False).agg(geometric_mean)
    by_limit.loc["all"] = [geometric_mean(ratios[method].dropna()) for method in ratios]
    budgets = rows[rows.limit.str.startswith("budget")]
    tables = {
        "Regret over that on the empirical hulls: geometric means": by_limit,
        "Mean distance from the budget, or disparity, in the population": rows.pivot_table(
            "miss", "limit", "method", sort=False
        ),
        "Mean overspending in the population": budgets.pivot_table(
            "excess", "limit", "method", sort=False
        ),
        "Regret ratio in each cell": ratios,
    }
    run.write(tables, figure(ratios))


if __name__ == "__main__":
    from experiments import allocation  # workers cannot unpickle a cached function of __main__

    allocation.main()
