"""The studies run, and their truths and baselines are right."""

from importlib import import_module

import numpy as np
import pytest
from scipy import stats

from experiments import baselines
from experiments.scenarios import EVERY, SCENARIOS

STUDIES = {
    "regret": "| auto |",
    "real_regret": "| kernel |",
    "error_rates": "equal error",
    "coverage": "TPR width ratio",
    "input_coverage": "pairs of 60 subjects",
    "ablation": "no steps",
    "interval_ablation": "no unseen case",
    "rule_coverage": "lr_positive",
    "slopes": "raw differences",
    "histograms": "over kernel",
}


@pytest.mark.parametrize("name", STUDIES)
def test_a_quick_study_writes_its_table_and_figure(name, tmp_path):
    options = ["--quick", "--samples", "1", "--jobs", "1", "--out", str(tmp_path)]
    import_module(f"experiments.{name}").main(options)
    assert STUDIES[name] in (tmp_path / f"{name}.md").read_text()
    assert (tmp_path / f"{name}.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("name", EVERY)
def test_draws_follow_the_true_rates(name):
    classes = EVERY[name].draw(np.random.default_rng(0), (20_000, 20_000))
    thresholds = np.quantile(np.concatenate(classes), [0, 0.1, 0.5, 0.9], method="lower")
    observed = [(scores >= thresholds[:, None]).mean(1) for scores in classes]
    assert EVERY[name].rates(thresholds) == pytest.approx(np.array(observed), abs=0.015)


def test_the_best_point_matches_the_closed_form():
    threshold = 0.6 + np.log(4) / 1.2
    expected = threshold, stats.norm.sf(threshold), stats.norm.sf(threshold - 1.2)
    assert SCENARIOS["normal"].best(4)[:3] == pytest.approx(expected, abs=3e-4)


def test_the_empirical_baseline_is_the_library_s_empirical_optimum():
    classes = SCENARIOS["bimodal"].draw(np.random.default_rng(0), (90, 60))
    assert baselines.empirical(*classes) == pytest.approx(baselines.library("empirical", *classes))


@pytest.mark.parametrize("name", ["kernel", "normal", "Box-Cox normal", "Platt"])
def test_smooth_baselines_find_the_gaussian_threshold(name):
    classes = SCENARIOS["normal"].draw(np.random.default_rng(0), (20_000, 20_000))
    assert baselines.ESTIMATORS[name](*classes)[1] == pytest.approx(0.6, abs=0.07)
