"""The jobs that time allocations and plans."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import roccvx
from experiments.speed.peers import version
from experiments.speed.timing import Row, labelled, power, race

LINEAR = 1.5
"""Time counts as linear if ten times the groups take at most this many times as long for each."""


def allocate(most: int) -> Iterator[Row]:
    """From raw scores, fits included; and how the time grows with the groups."""
    if version("fairlearn"):
        from experiments.allocation import threshold_optimizer

        rows = min(10**5, most)
        data = *labelled(rows), np.arange(rows) % 3
        peer = partial(threshold_optimizer, "tpr", *data)
        times = race({"roccvx": partial(_from_scores, *data), "peer": peer})
        job = f"three fits and `allocate` with equal TPR, {power(rows)} rows"
        yield Row(job, times["roccvx"], "fairlearn's `ThresholdOptimizer`", times["peer"], 2)

    many = 1000 if most >= 10**5 else 20
    labels, scores = labelled(300 * many)
    curves = [roccvx.fit(labels[group::many], scores[group::many]) for group in range(many)]
    limits = {"budget": 0.2, "parity": "tpr", "tolerance": 0.05}
    few = many // 10
    times = race({str(n): partial(_allocate, curves[:n], **limits) for n in (few, many)})
    job = f"`allocate` with a budget and parity, for each of {many:,} groups"
    yield Row(job, times[str(many)] / many, f"for each of {few}", times[str(few)] / few, 1 / LINEAR)


def plan(most: int) -> Iterator[Row]:
    """One planned size, against the bootstrap of a study of that size."""
    pilot, criterion = roccvx.fit(*labelled(300)), roccvx.Youden()
    for rows in 10**3, 10**4:
        if rows <= most // 10:
            study = roccvx.fit(*labelled(rows))
            times = race(
                {
                    "plan": partial(pilot.plan, criterion, rows // 2, rows // 2, rng=0),
                    "boot": lambda study=study: study.bootstrap(rng=0).operating_point(criterion),
                }
            )
            job = f"`plan` for {power(rows)} rows"
            yield Row(job, times["plan"], "ten bootstraps", 10 * times["boot"], 1)


def _from_scores(labels: np.ndarray, scores: np.ndarray, groups: np.ndarray) -> object:
    curves = [roccvx.fit(labels[groups == g], scores[groups == g]) for g in np.unique(groups)]
    return _allocate(curves, parity="tpr")


def _allocate(curves: list[roccvx.Curve], **limits: object) -> object:
    named = dict(enumerate(curves))
    sizes = {group: curve.n_negative + curve.n_positive for group, curve in named.items()}
    return roccvx.allocate(named, priors=dict.fromkeys(named, "sample"), shares=sizes, **limits)
