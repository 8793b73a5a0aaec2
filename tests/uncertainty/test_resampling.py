"""The resamplers' moments, against the multinomial's and the Dirichlet's."""

import numpy as np
import pytest

from roccvx.data import scores
from roccvx.data.cases import read_cases
from roccvx.data.effective import effective_counts
from roccvx.uncertainty.resampling import resampler

Y = np.repeat([0, 1], 40)
SCORES = Y + np.random.default_rng(0).normal(size=80)


def sample_of(y=Y, score=SCORES, paired=False, **options):
    return scores.from_cases(read_cases(y, score, **options), paired=paired)


def draws(sample, how, size=4000):
    return getattr(resampler(sample, None), how)(np.random.default_rng(1), size)


@pytest.mark.parametrize(("how", "divisor"), [("resample", 40), ("reweight", 41)])
@pytest.mark.parametrize("copies", [1, 3])
def test_rates_vary_as_those_of_the_independent_units_do(how, divisor, copies):
    groups = {"groups": np.tile(np.arange(80), copies)} if copies > 1 else {}
    sample = sample_of(np.tile(Y, copies), np.tile(SCORES, copies), **groups)
    batch, middle = draws(sample, how), sample.scale.size // 2
    p = sample.rates[:, 0, middle]
    assert batch.above[..., 0] == pytest.approx(np.full((2, 4000), 40 * copies))
    assert batch.rates[..., middle].mean(1) == pytest.approx(p, abs=0.005)
    assert batch.rates[..., middle].var(1) == pytest.approx(p * (1 - p) / divisor, rel=0.08)


def test_left_out_cases_are_those_that_the_same_draws_missed():
    sample = sample_of(np.tile([0, 1], 20), np.arange(40))
    drawn, left = (-np.diff(draws(sample, how, 50).above) for how in ("resample", "left_out"))
    assert ((left > 0.5) == ((drawn == 0) & (np.diff(sample.above) < 0))).all()


@pytest.mark.parametrize("how", ["reweight", "resample", "left_out"])
def test_paired_samples_draw_alike(how):
    a, b = (draws(sample_of(score=s, paired=True), how, 20).rates for s in (SCORES, -SCORES))
    assert a == pytest.approx(1 - b[..., ::-1])


def test_effective_counts_are_the_counts_of_plain_cases_and_those_of_groups_of_copies():
    plain = sample_of()
    position = plain.scale.locate(np.array([0.5])).item()
    called = np.count_nonzero(SCORES >= 0.5)
    assert effective_counts(plain, position, 0.95) == (40, 40, called, 80 - called)
    copied = sample_of(np.tile(Y, 5), np.tile(SCORES, 5), groups=np.tile(np.arange(80), 5))
    position = copied.scale.locate(np.array([0.5])).item()
    found = effective_counts(copied, position, 0.95)
    assert found == pytest.approx((40, 40, called, 80 - called), rel=0.1)
    assert effective_counts(copied, 0, 0.95) == pytest.approx((40, 40, 73, 0), rel=0.1)


def test_two_heavy_cases_on_one_side_of_the_threshold_count_as_about_two():
    weights = np.where(np.sort(SCORES)[-2] <= SCORES, 1000, 1)
    sample = sample_of(sample_weight=weights)
    found = effective_counts(sample, sample.scale.size // 2, 0.95)
    assert found.positives < 2.2
    assert found.called_positive < 3
    assert effective_counts(sample, sample.scale.size, 0.95).called_positive == 0
