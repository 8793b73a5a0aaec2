"""Held-out cost and time against scikit-learn's tuner: ``python -m experiments.classifier``.

Both tuners see the same folds and end with the same model, so they differ in the threshold alone.
The untuned rule cuts the model's own probability at 1 / (1 + the cost of a miss).

A second table asks whether the rates that the classifier states are those that it delivers, also
for models with few scores. "Unmapped" takes the threshold from the folds' scores as they are.
"""

import functools
import itertools
import time

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.datasets import load_digits, make_classification
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import make_scorer
from sklearn.model_selection import TunedThresholdClassifierCV, cross_val_predict, train_test_split
from sklearn.tree import DecisionTreeClassifier

import roccvx
from experiments.study import geometric_mean, seeded, study
from roccvx.sklearn import OperatingPointClassifier

MODELS = {
    "logistic": LogisticRegression(),
    "forest": RandomForestClassifier(10, min_samples_leaf=5, random_state=0),
}
COARSE_MODELS = {
    "tree of depth 2": DecisionTreeClassifier(max_depth=2, random_state=0),
    "tree of depth 4": DecisionTreeClassifier(max_depth=4, random_state=0),
    "five boosted stumps": GradientBoostingClassifier(n_estimators=5, max_depth=1, random_state=0),
}
CRITERIA = roccvx.Youden(), roccvx.Target(max_fpr=0.1), roccvx.Target(min_tpr=0.9)
SIZES = 200, 800
MISS_COSTS = 1, 10
"""What a miss costs, where a false alarm costs 1."""

OURS, THEIRS, UNTUNED = "roccvx", "scikit-learn", "untuned"
KEYS = ["problem", "model", "rows", "miss costs"]


@functools.cache
def problems() -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Two simulated populations, and the handwritten eights that ship with scikit-learn."""
    shape = {"n_samples": 20_000, "n_features": 10, "n_informative": 5, "random_state": 0}
    pixels, digit = load_digits(return_X_y=True)
    return {
        "balanced": make_classification(**shape),
        "one in ten": make_classification(**shape, weights=[0.9]),
        "eights": (pixels / 16, (digit == 8).astype(int)),
    }


def cost(y_true: np.ndarray, called: np.ndarray, miss: float) -> float:
    return float(np.mean((called > y_true) + miss * (called < y_true)))


def drawn(problem: str, size: int, index: int) -> list[np.ndarray]:
    """The rows that are drawn and the others, and then the labels of each."""
    (X, y), seed = problems()[problem], seeded(problem, size, index).integers(2**32)
    return train_test_split(X, y, train_size=size, stratify=y, random_state=seed)


def trial(problem: str, model: str, size: int, miss: int, index: int) -> dict[str, float]:
    """Each rule's cost on the rows that were not drawn, and each tuner's processor time."""
    seen, unseen, y_seen, y_unseen = drawn(problem, size, index)
    criterion = roccvx.Bayes("sample", roccvx.Gains.from_costs(fn=miss))
    scorer = make_scorer(cost, greater_is_better=False, miss=miss)
    tuners = {
        OURS: OperatingPointClassifier(MODELS[model], criterion),
        THEIRS: TunedThresholdClassifierCV(MODELS[model], scoring=scorer),
    }
    found = {}
    for name, tuner in tuners.items():
        start = time.process_time()
        tuner.fit(seen, y_seen)
        found[f"{name} ms"] = 1000 * (time.process_time() - start)
        found[name] = cost(y_unseen, tuner.predict(unseen), miss)
    chance = tuners[OURS].estimator_.predict_proba(unseen)[:, 1]
    return found | {UNTUNED: cost(y_unseen, chance >= 1 / (1 + miss), miss)}


def cell(problem: str, model: str, size: int, miss: int, samples: int) -> list[dict]:
    """Mean costs, their paired difference with its standard error, and median times."""
    key = problem, model, size, miss
    trials = pd.DataFrame(trial(*key, index) for index in range(samples))
    gap = trials[OURS] - trials[THEIRS]
    row = dict(zip(KEYS, key, strict=True)) | dict(trials[[OURS, THEIRS, UNTUNED]].mean())
    row |= {f"{OURS} less {THEIRS}": gap.mean(), "standard error": gap.sem()}
    return [row | dict(trials.filter(like=" ms").median())]


def stated_rates(problem: str, model: str, size: int, samples: int) -> list[dict]:
    """For each rule, the larger of the gaps between its stated and its delivered FPR and TPR."""
    estimator, rows = (MODELS | COARSE_MODELS)[model], []
    for index in range(samples):
        seen, unseen, y_seen, y_unseen = drawn(problem, size, index)
        tuner = OperatingPointClassifier(estimator, CRITERIA[0], response_method="predict_proba")
        scores = tuner.fit(seen, y_seen).estimator_.predict_proba(unseen)[:, 1]
        held_out = cross_val_predict(estimator, seen, y_seen, method="predict_proba")[:, 1]
        curves = {OURS: tuner.curve_, "unmapped": roccvx.fit(y_seen, held_out)}
        for (name, curve), criterion in itertools.product(curves.items(), CRITERIA):
            point = curve.operating_point(criterion)
            fpr, tpr = (point.predict(scores[y_unseen == label]).mean() for label in (0, 1))
            gap = max(abs(fpr - point.fpr), abs(tpr - point.tpr))
            rows.append({"model": model, "scores": name, "gap": gap})
    return rows


def summary(cells: pd.DataFrame) -> pd.DataFrame:
    ratios = {
        f"cost over {THEIRS}'s": cells[OURS] / cells[THEIRS],
        f"cost over the {UNTUNED} rule's": cells[OURS] / cells[UNTUNED],
        f"time over {THEIRS}'s": cells[f"{OURS} ms"] / cells[f"{THEIRS} ms"],
    }
    rows = {
        name: {"geometric mean": geometric_mean(r), "best cell": r.min(), "worst cell": r.max()}
        for name, r in ratios.items()
    }
    return pd.DataFrame(rows).T.rename_axis(OURS)


def draw(cells: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(6, 6), layout="constrained")
    ax, names = figure.subplots(), [", ".join(map(str, key)) for key in cells.index]
    errors = cells["standard error"] / cells[THEIRS]
    ax.errorbar(cells[OURS] / cells[THEIRS], names, xerr=2 * errors, fmt="o", color="#0072B2")
    ax.axvline(1, color="black", linewidth=0.8)
    ax.set(xlabel=f"held-out cost over {THEIRS}'s, ± 2 standard errors", ylabel=", ".join(KEYS))
    return figure


def main(argv: list[str] | None = None) -> None:
    run = study("classifier", __doc__, 24, argv)
    grid = list(itertools.product(problems(), MODELS, SIZES, MISS_COSTS))
    cells = run.run(cell, grid[:2] if run.quick else grid).set_index(KEYS)
    tables = {"Ratios": summary(cells), "Mean cost a case, and median time to fit": cells}
    grid = list(itertools.product(problems(), MODELS | COARSE_MODELS, SIZES))
    gaps = run.run(stated_rates, grid[4:5] if run.quick else grid)
    tables["Gap between a stated rate and the delivered one"] = gaps.pivot_table(
        "gap", "model", "scores", ["mean", "max"]
    )
    run.write(tables, draw(cells))


if __name__ == "__main__":
    from experiments import classifier  # workers cannot unpickle a cached function of __main__

    classifier.main()
