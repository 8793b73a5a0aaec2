"""The paper's argument: raw ROC data is too noisy to differentiate, and is not Gaussian.

The error is the mean absolute error in the log slope, at FPRs from 0.02 to 0.8, and at most 3 at
any one of them.
"""

import numpy as np
from matplotlib.figure import Figure

import roccvx
from experiments.scenarios import EVERY, SETS, Scenario
from experiments.study import seeded, study

SIZES = 500, 500
FPR = np.geomspace(0.02, 0.8, 60)
METHODS = "binormal", "roc_spline", "auto"
SHOWN = "bimodal", "hard negatives", "heavy tails"

POINTS = 88
"""As many measured points as the paper's example has."""

_WORST = 3


def true_slopes(scenario: Scenario) -> np.ndarray:
    _, fpr, tpr = scenario.curve
    ahead, behind = (np.interp(FPR * step, fpr[::-1], tpr[::-1]) for step in (1.01, 0.99))
    return (ahead - behind) / (0.02 * FPR)


def slopes(negatives: np.ndarray, positives: np.ndarray) -> dict[str, np.ndarray]:
    """dTPR / dFPR by each route."""
    thresholds = np.quantile(np.concatenate([negatives, positives]), np.linspace(1, 0, POINTS))
    fpr, tpr = ((scores >= thresholds[:, None]).mean(1) for scores in (negatives, positives))
    segment = fpr.searchsorted(FPR).clip(1, POINTS - 1)
    found = {"raw differences": (tpr[segment] - tpr[segment - 1]) / np.diff(fpr)[segment - 1]}
    for method in METHODS:
        curve = roccvx.fit_scores(negatives=negatives, positives=positives, method=method)
        found[method] = curve.slope_at(FPR)
    return found


def cell(group: str, name: str, samples: int) -> list[dict]:
    scenario, rng = EVERY[name], seeded("slopes", name)
    truth, rows = np.log(true_slopes(scenario).clip(1e-9)), []
    for _ in range(samples):
        found = slopes(*scenario.draw(rng, SIZES))
        errors = {m: abs(np.log(s.clip(1e-9)) - truth).clip(0, _WORST) for m, s in found.items()}
        rows.append({"set": group, "scenario": name} | {m: e.mean() for m, e in errors.items()})
    return rows


def figure() -> Figure:
    """The first sample of three scenarios."""
    drawing = Figure(figsize=(10, 3.5), layout="constrained")
    for ax, name in zip(drawing.subplots(1, len(SHOWN), sharey=True), SHOWN, strict=True):
        found = slopes(*EVERY[name].draw(seeded("slopes", name), SIZES))
        ax.plot(FPR, found.pop("raw differences"), ".", color="0.6", label="raw differences")
        ax.plot(FPR, true_slopes(EVERY[name]), color="black", linewidth=2.5, label="truth")
        for (method, values), colour in zip(
            found.items(), ("#D55E00", "#009E73", "#0072B2"), strict=True
        ):
            ax.plot(FPR, values, color=colour, label=method)
        ax.set(title=name, xlabel="FPR", xscale="log", yscale="log", ylim=(0.02, 30))
        ax.set_xticks([0.02, 0.1, 0.5], ["0.02", "0.1", "0.5"])
        ax.set_xticks([], minor=True)
    drawing.axes[0].set_ylabel("slope, dTPR / dFPR")
    drawing.axes[-1].legend(fontsize=8)
    return drawing


def main(argv: list[str] | None = None) -> None:
    run = study("slopes", __doc__, 30, argv)
    cells = [(group, name) for group, scenarios in SETS.items() for name in scenarios]
    rows = run.run(cell, cells[:1] if run.quick else cells)
    by_scenario = rows.groupby(["set", "scenario"], sort=False).mean()
    run.write(
        {"Mean error": by_scenario.groupby("set").mean(), "By scenario": by_scenario}, figure()
    )


if __name__ == "__main__":
    main()
