"""What each ingredient of the default intervals buys, on the scenarios that they were tuned on."""

import itertools
from collections.abc import Callable

import pandas as pd
from matplotlib.figure import Figure

from experiments import coverage, input_coverage
from experiments.questions import QUESTIONS
from experiments.study import Study, geometric_mean, replaced, study
from experiments.variants import INTERVALS, INTERVALS_BY_INPUT

TUNED_ON = {
    "smooth": ["strong", "bimodal", "hard negatives", "heavy tails", "bounded"],
    "rough": ["wrong labels", "late onset", "plateaus", "spike", "cauchy"],
}
SIZES = (60, 60), (900, 100), (3000, 3000)


def cell(measure: Callable, variant: str, changes: dict, *key: object) -> list[dict]:
    with replaced(changes):
        return [row | {"variant": variant} for row in measure(*key)]


def other_inputs(run: Study) -> pd.DataFrame:
    """The mean and the worst cell, without the ingredients that only some inputs have."""
    sets = {name: group for group, names in TUNED_ON.items() for name in names}
    cells = [
        (input_coverage.cell, *variant, kind, name)
        for kind, variants in INTERVALS_BY_INPUT.items()
        for variant in ({"as it is": {}} | variants).items()
        for name in (["strong"] if run.quick else sets)
    ]
    keys = ["input", "variant", "scenario", "criterion", "figure"]
    rows = run.run(cell, cells).groupby(keys, sort=False, as_index=False).held.mean()
    return coverage.spread(rows.assign(coverage=rows.held, set=rows.scenario.map(sets)), keys[:2])


def main(argv: list[str] | None = None, variants: dict = INTERVALS) -> None:
    run = study("interval_ablation", __doc__, 100, argv)
    named = [(group, name) for group, names in TUNED_ON.items() for name in names]
    places = [(*key, sizes) for key, sizes in itertools.product(named, SIZES)]
    changed = ({"as it is": {}} | variants).items()
    cells = itertools.product(changed, places[:1] if run.quick else places)
    rows = run.run(cell, [(coverage.cell, *variant, *place) for variant, place in cells])
    ours = rows[rows.question.isin(QUESTIONS)]
    widths = rows.pivot_table("TPR width ratio", "variant", "set", geometric_mean, sort=False)
    tables = {
        "Coverage (%) of the points' figures": coverage.spread(ours, "variant"),
        "Coverage (%) of the band": coverage.spread(rows[rows.question == "band"], "variant"),
        "TPR width ratio": widths,
        "Coverage (%) for other inputs": other_inputs(run),
    }
    drawing = Figure(figsize=(8, 3.5), layout="constrained")
    ax = drawing.add_subplot(xlabel="coverage of each cell and figure (%)")
    ax.plot(ours.coverage, pd.Series(ours.variant), "|", alpha=0.3)
    ax.axvline(95, color="black", linewidth=0.8)
    ax.invert_yaxis()
    run.write(tables, drawing)


if __name__ == "__main__":
    main()
