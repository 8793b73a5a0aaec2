"""The tables of a planned study."""

from typing import TYPE_CHECKING

import numpy as np

from roccvx.operating.criterion import Criterion
from roccvx.summary.blocks import Block, percent
from roccvx.summary.criteria import wording

if TYPE_CHECKING:
    from roccvx import Plan, SampleSize


def size_block(size: "SampleSize") -> Block:
    """The cases that a test of the AUC needs."""
    return Block.of(
        f"How many cases tell an AUC of {size.auc:.3g} from chance?",
        ["Positives", "Negatives"],
        {"Needed": [f"{size.n_positive:,}", f"{size.n_negative:,}"]},
        f"By Obuchowski's formula, for {percent(size.power)} power in a two-sided test at the "
        f"{percent(size.alpha)} level.",
    )


def plan_block(plan: "Plan", criterion: Criterion, score: str) -> Block:
    """A row for each planned size."""
    words = wording(criterion)
    columns = {
        "Threshold": plan.threshold_width,
        "Sensitivity": plan.tpr_width,
        "Specificity": plan.fpr_width,
        "Regret": abs(words.factor) * plan.regret,
    }
    cells = [[_figure(value) for value in column] for column in columns.values()]
    sizes = (
        f"{p:,} positive, {n:,} negative"
        for p, n in zip(plan.n_positive, plan.n_negative, strict=True)
    )
    lost = "in the rate that it maximises" if np.isnan(plan.gain_width).all() else words.figure
    return Block.of(
        f"How sure would a study be of the best threshold for {score}?",
        [*columns],
        dict(zip(sizes, zip(*cells, strict=True), strict=True)),
        f"The median widths of the {percent(plan.confidence_level)} intervals in {plan.n_studies} "
        "studies of each size, simulated from the pilot's fitted curve. Regret is how far a "
        f"study's rule falls short of the best, on average ({lost}).",
    )


def _figure(value: float) -> str:
    """Empty where a figure does not apply, or a target holds it still."""
    return f"{value:#.2g}".rstrip(".") if 1e-9 < value < 99 else f"{value:,.0f}" * bool(value >= 99)
