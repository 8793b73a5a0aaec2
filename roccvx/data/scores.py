"""The sample behind labelled scores."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from roccvx.arrays import Floats, Ints, Numbers
from roccvx.data.cases import CLASSES, Cases, Direction
from roccvx.data.sample import Counts, Sample, Sizes
from roccvx.data.score_scales import ScoreCells, Steps
from roccvx.data.tally import Tally, steps, tally
from roccvx.errors import InputError

if TYPE_CHECKING:
    from roccvx.data.units import Units


def from_tally(
    counted: Tally,
    direction: Direction,
    pos_label: Any,
    edges: tuple[Numbers, Numbers] | None = None,
) -> Sample:
    """The sample of independent, unweighted cases. With `edges`, each step spans a range."""
    lows, highs = edges or (counted.scores, counted.scores)
    scale = Steps(lows.size, direction, lows, highs, counted.tied)
    sizes = Sizes.plain(counted.above[:, 0])
    return Sample(
        kind="scores", above=counted.above[:, None], scale=scale, sizes=sizes, pos_label=pos_label
    )


def from_cases(cases: Cases, *, keep_rows: bool = False, paired: bool = False) -> Sample:
    """The sample of any cases. `paired` samples of the same rows resample alike from one seed."""
    if cases.groups is None and cases.weights is None and not paired:
        counted, units, sizes = tally(cases), None, None
    else:
        counted, step = steps(cases)
        units = _units(cases, step, counted.scores.size, by_row=paired)
        units, sizes = units.bundled(), _sizes(cases, units, counted.above)
    plain = from_tally(counted, cases.direction, cases.pos_label)
    return replace(
        plain,
        sizes=sizes or plain.sizes,
        neg_label=cases.neg_label,
        left_out=cases.left_out,
        categories=cases.categories,
        units=units,
        cases=cases if keep_rows else None,
    )


def split(sample: Sample, splitter: Any) -> tuple[Counts, Counts]:
    """Like `Sample.folds`, by a scikit-learn splitter over the rows."""
    cases, scale = sample.cases, sample.scale
    if cases is None or not isinstance(scale, ScoreCells):
        raise InputError(f"folds={splitter!r} splits rows, and this input has none; pass a number")
    if cases.groups is not None and cases.groups.ndim > 1:
        raise InputError(f"folds={splitter!r} cannot keep pairs of subjects apart; pass a number")
    cell = scale.cuts.searchsorted(steps(cases)[1], "right") - 1 + scale.size * cases.positive
    masses = np.ones(cell.size) if cases.masses is None else cases.masses
    try:
        folds = [
            [np.bincount(cell[rows], masses[rows], 2 * scale.size) for rows in pair]
            for pair in splitter.split(cases.scores[:, None], cases.positive, cases.groups)
        ]
    except (ValueError, IndexError) as error:
        raise InputError(f"folds={splitter!r} cannot split these rows: {error}") from error
    train, held = np.reshape(folds, (-1, 2, 2, scale.size)).transpose(1, 2, 0, 3)
    for name, totals in zip(CLASSES, train.sum(2), strict=True):
        if not totals.all():
            raise InputError(f"folds={splitter!r} leaves no {name} cases to fit on; stratify it")
    return sample.holding(train), sample.holding(held)


def _units(cases: Cases, step: Ints, n_steps: int, *, by_row: bool) -> "Units":
    from roccvx.data.pairs import pairs_of
    from roccvx.data.units import clusters_of

    column = step + n_steps * cases.positive
    if cases.groups is not None and cases.groups.ndim == 2:
        return pairs_of(cases, column, 2 * n_steps)
    return clusters_of(cases, column, 2 * n_steps, by_row=by_row)


def _sizes(cases: Cases, units: "Units", above: Numbers) -> Sizes:
    """Effective sizes, from how much the mean rank within a class varies over the units."""
    counts = np.ones(cases.positive.size) if cases.counts is None else cases.counts
    weights = np.ones(counts.size) if cases.weights is None else cases.weights
    totals: Floats = above[:, 0].astype(np.float64)
    shares = (weights / totals[cases.positive.view(np.uint8)]) ** 2
    most = 1 / np.bincount(cases.positive, counts * shares, 2)

    def variances(values: Floats) -> Floats:
        """Those of each class's mean of `values[class, cell]`."""
        return np.array([units.variance(values * only[:, None]) for only in np.diag(1 / totals)])

    ones = np.ones((2, above.shape[1] - 1))
    least = np.minimum(1 / variances(ones), most)
    rates = above / totals[:, None]
    ranks = (rates[:, :-1] + rates[:, 1:] - 1) / 2
    spread = (ranks**2 * -np.diff(rates)).sum(1)
    effective = np.clip(spread / np.maximum(variances(ranks), 1e-300), least, most)
    log_odds_variance = units.variance(ones * ([-1, 1] / totals)[:, None])
    pooled = totals.sum() ** 2 / totals.prod() / max(log_odds_variance, 1e-12)
    cases_in = np.bincount(cases.positive, counts, 2).astype(np.float64)
    return Sizes(cases_in, effective, least, most, min(pooled, 1e12))
