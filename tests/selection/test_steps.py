"""The default follows jumps in the likelihood ratio, and its recursions sum what they should."""

import itertools

import numpy as np
import pytest
from scipy.special import betaln

import roccvx
from roccvx import Bayes
from roccvx.selection import steps
from tests.samples import close, quantiles


def uniform(size):
    return (np.arange(size) + 0.5) / size


def test_wrong_labels_leave_a_sharp_corner():
    positives = np.r_[uniform(2850), -uniform(150)]
    curve = roccvx.fit_scores(negatives=-positives, positives=positives)
    assert curve.equal_error_rate() == close(0.05, 0.003)
    assert curve.likelihood_ratio([-0.5, -0.02, 0.02, 0.5]) == pytest.approx(
        [1 / 19, 1 / 19, 19, 19], rel=0.1
    )
    interval = curve.bootstrap(400, rng=0).equal_error_rate()
    assert 0.04 < interval.low < 0.05 < interval.high < 0.06


def test_the_threshold_stands_at_the_edge_of_a_support():
    curve = roccvx.fit_scores(negatives=uniform(1000), positives=0.4 + 1.3 * uniform(1000))
    found = [curve.operating_point(Bayes(1 / (1 + slope))).threshold for slope in (0.1, 4, 20)]
    assert found == close([0.4, 1, 1], 0.01)


@pytest.mark.parametrize("method", ["auto", "ratio_spline", "roc_spline", "density_spline"])
def test_an_infinite_floor_acts_as_any_other(method):
    classes = quantiles(100), quantiles(100) + 1
    negatives, positives = (np.where(scores < 0.3, -np.inf, scores) for scores in classes)
    curve = roccvx.fit_scores(negatives=negatives, positives=positives, method=method)
    assert curve.auc() == close(0.736, 0.005)


def placements(cells, first=0):
    """Every set of blocks that do not overlap, each as its two edges."""
    yield []
    for start, end in itertools.combinations(range(first, cells + 1), 2):
        yield from ([(start, end), *rest] for rest in placements(cells, end))


def test_the_recursions_agree_with_a_sum_over_every_placement():
    counts = np.array([[9.0, 8, 2, 3, 1], [1, 2, 7, 9, 8]])
    cells = roccvx.fit_histograms(negatives=counts[0], positives=counts[1], edges=range(6))._cells
    smooth = np.linspace(0.2, 0.8, 5)
    probabilities = np.stack([1 - smooth, smooth])
    blocks = steps.Blocks.against(cells, counts, probabilities, np.zeros(5), 0.0, 0.5)

    total, expected = 0.0, np.zeros((2, 5))
    for placed in placements(5):
        if any(end - start == 1 for start, end in placed):
            continue
        log_weight = blocks.log_change[list(set(itertools.chain(*placed)))].sum()
        log_weight += steps.ANY_BLOCKS * bool(placed)
        means = np.zeros((2, 5))
        for start, end in placed:
            cases = counts[:, start:end].sum(1) + 1
            log_weight += betaln(*cases)
            log_weight -= (counts * np.log(probabilities))[:, start:end].sum()
            means[:, start:end] = (cases / cases.sum())[:, None]
        total, expected = total + np.exp(log_weight), expected + np.exp(log_weight) * means
    assert blocks.mean()[0] == close(expected / total)

    above = cells.above.astype(float).repeat(20_000, axis=1)
    _, cell, _ = blocks.draw(np.random.default_rng(0), above)
    assert np.bincount(cell) / 20_000 == close(expected.sum(0) / total, 0.015)
