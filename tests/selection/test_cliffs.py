"""Histograms against smooth densities, as the intervals' sign that the ratio may step."""

import itertools

import numpy as np
import pytest
from scipy.special import gammaln

import roccvx
from roccvx.selection import cliffs, log_densities
from tests.samples import close


def plateaus(rng, sizes):
    shares = [0.6, 0.3, 0.1], [0.05, 0.35, 0.6]
    return [rng.choice(3, n, p=p) + rng.random(n) for p, n in zip(shares, sizes, strict=True)]


def fitted(classes):
    return roccvx.fit_scores(negatives=classes[0], positives=classes[1])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("sign", [1, -1e6])
def test_plateaus_have_cliffs_and_gaussians_have_none(seed, sign):
    rng = np.random.default_rng(seed)
    assert cliffs.are_likely(fitted([sign * c for c in plateaus(rng, (600, 100))])._cells)
    assert not cliffs.are_likely(fitted(sign * rng.normal([[0], [1.5]], 1, (2, 300)))._cells)


def test_the_recursion_agrees_with_a_sum_over_every_set_of_bins():
    counts = np.array([[9.0, 8, 2, 3, 1], [1, 2, 7, 9, 8]])
    cells = roccvx.fit_histograms(negatives=counts[0], positives=counts[1], edges=range(6))._cells
    widths = log_densities.cell_widths(np.linspace(0, 1, 11))
    terms = []
    for chosen in itertools.product([False, True], repeat=4):
        inner = np.flatnonzero(chosen) + 1
        cases, width = (np.add.reduceat(x, [0, *inner], axis=-1) for x in (counts, widths))
        bins = gammaln(cases + 1) - (cases + 1) * np.log1p(counts.sum(1)[:, None] * width)
        prior = cliffs.BIN_EDGES * (cells.u[inner + 1] - cells.u[inner - 1]) / 2
        terms.append(bins.sum() + np.log(prior).sum())
    scale = counts.sum(0) @ np.log(widths / log_densities.BACKGROUND)
    assert cliffs._log_evidence(cells) == close(np.logaddexp.reduce(terms) + scale)


def test_intervals_reach_the_edge_of_a_plateau_whose_ratio_is_near_the_slope():
    """The middle plateau's ratio is 7/6, so the best threshold is its lower edge."""
    held = 0
    for seed in range(20):
        boot = fitted(plateaus(np.random.default_rng(seed), (300, 100))).bootstrap(199, rng=0)
        found = boot.operating_point(roccvx.Youden()).threshold
        held += found.low <= 1 <= found.high
    assert held >= 18
