"""Results as pandas tables and as HTML."""

import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import roccvx

MARKUP = "<script>alert(1)</script> & co"
LABELS = np.repeat(["other", MARKUP], 40)
SCORES = np.random.default_rng(0).normal(LABELS == MARKUP)
CURVE = roccvx.fit(LABELS, SCORES, pos_label=MARKUP, method="empirical")


@pytest.fixture(scope="module")
def boot():
    return CURVE.bootstrap(50, rng=0)


def page(result):
    return ElementTree.fromstring(f"<div>{result._repr_html_()}</div>")


def cells(result):
    return [[cell.text for cell in row] for row in page(result).iter("tr")]


def test_points_stack_into_one_table():
    points = [CURVE.operating_point(c) for c in (roccvx.Youden(), roccvx.Target(max_fpr=0.1))]
    table = pd.concat(point.to_frame() for point in points)
    assert table["threshold"].tolist() == [point.threshold for point in points]
    assert table["gain"].dtype == table["precision"].dtype == float
    assert table["observed_tp"].tolist() == [point.observed.tp for point in points]


def test_a_curve_is_a_row_for_each_point_and_its_components_make_a_table_too():
    curve = roccvx.fit([0, 0, 1, 1], [1, 3, 2, 4], method="empirical")
    scratch = curve.to_frame()
    scratch.loc[:, "fpr"] = 0.0
    assert curve.to_frame().to_dict("list") == {
        "threshold": [-np.inf, 1.5, 2.5, 3.5, np.inf],
        "fpr": [1, 0.5, 0.5, 0, 0],
        "tpr": [1, 1, 0.5, 0.5, 0],
    }
    assert pd.DataFrame(curve.components)["weight"].tolist() == [1]


def test_points_without_thresholds_leave_that_column_empty():
    table = roccvx.fit_points(fpr=[0.1], tpr=[0.5], method="empirical").to_frame()
    assert table["threshold"].isna().tolist() == [True] * 3


def test_a_points_intervals_are_a_row_for_each_defined_figure(boot):
    found = boot.operating_point(roccvx.Youden())
    table = found.to_frame().set_index("figure")
    assert table.loc["tpr"].to_dict() == found.tpr.to_dict()
    assert "precision" not in table.index


def test_a_band_is_a_row_for_each_rate_and_a_notebook_shows_a_few(boot):
    band = boot.band()
    np.testing.assert_array_equal(band.to_frame()[["fpr", "low"]].T, [band.fpr, band.low])
    assert [row[0] for row in cells(band)][:: len(cells(band)) - 1] == ["fpr", "1"]
    assert f"of {band.fpr.size} rows" in band._repr_html_()


def test_a_comparison_is_one_row():
    test = roccvx.compare_auc(LABELS == MARKUP, SCORES, SCORES.round())
    (row,) = test.to_frame().itertuples()
    assert (row.difference_low, row.pvalue) == (test.difference.low, test.pvalue)


def test_a_notebook_shows_the_rule_and_the_notes_and_keeps_text_as_text(boot):
    found = replace(boot.operating_point(roccvx.Youden()), notes=(MARKUP,))
    assert [p.text for p in page(found).iter("p")] == [repr(found.point), MARKUP]
    assert page(found.point).find("p").text == repr(found.point)
    assert MARKUP in page(CURVE).find("p").text


def test_close_ends_are_shown_apart():
    shown = dict(cells(roccvx.Interval(1e6 + 0.25, 1e6 + 0.21, 1e6 + 0.29, 0.02, 0.95)))
    assert (shown["low"], shown["high"]) == ("1000000.21", "1000000.29")


def test_without_pandas_only_frames_are_refused(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    assert cells(CURVE)[0] == ["component", "empirical"]
    with pytest.raises(ImportError, match="pip install pandas"):
        CURVE.to_frame()
