"""Holm's adjustment, the test of homogeneity, and the sample size."""

import json

import numpy as np
import pytest
from scipy import stats

from roccvx import InputError, Interval, auc_interval, compare_auc, holm, homogeneity, sample_size

Z = stats.norm.ppf(0.975)


def interval(estimate, below, above):
    return Interval(estimate, estimate - Z * below, estimate + Z * above, np.nan, 0.95)


def test_holm_rejects_what_the_step_down_procedure_does():
    pvalues = np.random.default_rng(0).beta(0.2, 3, 12).round(3)
    for level in 0.0105, 0.0505, 0.5005:
        ascending = np.sort(pvalues)
        stop = np.argmax(np.append(ascending > level / np.arange(12, 0, -1), True))
        assert sorted(pvalues[holm(pvalues) <= level]) == ascending[:stop].tolist()
    assert holm([0.9, 0.8]).tolist() == [1, 1]
    assert holm([]).size == 0


def test_even_intervals_give_cochrans_q():
    estimates, errors = np.array([[1.0, 2.5, 1.7, 1.7], [0.3, 0.9, 0.2, 0.5]])
    q = (((estimates - np.average(estimates, weights=errors**-2)) / errors) ** 2).sum()
    found = homogeneity(map(interval, estimates, errors, errors))
    assert (found.statistic, found.df, found.pvalue) == pytest.approx((q, 3, stats.chi2(3).sf(q)))


def test_only_the_facing_ends_count():
    assert homogeneity([interval(0, 9, 3), interval(10, 4, np.inf)]).statistic == pytest.approx(4)
    assert homogeneity([interval(0, 1, np.inf), interval(10, 1, 1)]).pvalue == pytest.approx(1)
    assert homogeneity([interval(1, 0.1, 0), interval(1, 0.2, 0)]).pvalue == 1


def test_a_threshold_at_a_corner_is_left_out():
    corner, others = Interval(np.inf, 3, np.inf, np.inf, 0.95), [interval(k, 1, 1) for k in (0, 2)]
    found = homogeneity([corner, *others])
    assert (found.pvalue, found.df) == (homogeneity(others).pvalue, 1)
    assert "1 of 3" in found.notes[0]
    with pytest.raises(InputError, match="1 finite estimates among 2"):
        homogeneity([corner, others[0]])


def test_equal_areas_are_seldom_called_different():
    rng, labels = np.random.default_rng(0), np.repeat([0, 1], 30)
    pvalues = [
        homogeneity(auc_interval(labels, row) for row in subgroups).pvalue
        for subgroups in rng.normal(2 * labels, size=(300, 4, 60))
    ]
    assert 0 < np.mean(np.less(pvalues, 0.05)) <= 0.06


def test_sample_sizes_are_those_of_proc(shared_data):
    rows = json.loads((shared_data / "reference_rules.json").read_text())
    rows = [row for row in rows if row["quantity"] == "sample_size"]
    assert rows
    for row in rows:
        found, expected = sample_size(**row["args"]), row["value"]
        exact = [expected["n_negative"], expected["n_positive"]]
        assert [found.unrounded_negative, found.unrounded_positive] == pytest.approx(exact, 1e-9)
        assert [found.n_negative, found.n_positive] == np.ceil(exact).tolist()


def test_a_study_of_the_planned_size_has_its_power():
    size, rng = sample_size(0.7, power=0.8, ratio=2), np.random.default_rng(0)
    labels = np.repeat([0, 1], [size.n_negative, size.n_positive])
    studies = rng.normal(2**0.5 * stats.norm.ppf(0.7) * labels, size=(600, labels.size))
    assert 0.76 <= np.mean([compare_auc(labels, s).pvalue < 0.05 for s in studies]) <= 0.87


def test_results_convert():
    perfect = auc_interval([0, 0, 1, 1], [1, 2, 3, 4])
    corner = Interval(np.inf, 3, np.inf, np.inf, 0.95)
    results = sample_size(0.7, power=0.8), homogeneity([perfect, perfect, corner]), perfect
    for result in *results, compare_auc([0, 0, 1, 1], [1, 2, 3, 4]):
        assert len(result.to_frame()) == 1
        assert json.loads(json.dumps(result.to_dict(), allow_nan=False)) == result.to_dict()
        assert "<table>" in result._repr_html_()
