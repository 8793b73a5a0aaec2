"""The report says what the library found, in words that suit each input and criterion."""

import re

import numpy as np
import pytest

import roccvx
from roccvx.report import Section, figures, render, tables, words

RATINGS = {"negatives": [33, 6, 6, 11, 2], "positives": [3, 2, 2, 11, 33]}
COSTS = roccvx.Gains.from_costs(fp=1, fn=5)
RNG = np.random.default_rng(0)
SCORES = {"negatives": RNG.normal(0, 1, 80), "positives": RNG.normal(1.5, 1, 60)}


@pytest.fixture(scope="module")
def curve():
    return roccvx.fit_scores(**SCORES, method="empirical")


@pytest.fixture
def titles(monkeypatch):
    """The titles of a section's figures, without the time that drawing them takes."""
    monkeypatch.setattr(figures, "_picture", lambda title, *_: figures.Picture(title, "", None))
    return lambda section: {picture.title for picture in figures.of_section(section)}


def cells(section):
    return {(t.caption, row[0]): row[1:] for t in tables.of_section(section) for row in t.rows}


def numbers(row):
    return [float(x) for x in " to ".join(row).replace("\N{MINUS SIGN}", "-").split(" to ")]


def test_the_tables_hold_the_librarys_figures(curve):
    criterion, boot = roccvx.Bayes(0.1, COSTS), curve.bootstrap(100, rng=0)
    table = cells(Section("x", curve, criterion, boot, confidence_level=0.9))
    found, new = boot.operating_point(criterion, 0.9), boot.out_of_sample(criterion, 0.9)
    for key, interval in {
        ("Operating point", "Threshold"): found.threshold,
        ("Operating point", "Specificity"): found.specificity,
        ("Operating point", "Precision (PPV)"): found.precision,
        ("Operating point", "Expected gain per case"): found.gain,
        ("Whole curve", "AUC, observed"): boot.auc(0.9),
        ("On new cases", "Sensitivity"): new.tpr,
    }.items():
        expected = [interval.estimate, interval.low, interval.high]
        assert numbers(table[key]) == pytest.approx(expected, rel=0.005, abs=0.0005)


@pytest.mark.parametrize(("direction", "sign"), [("higher", 1), ("lower", -1)])
def test_the_printed_rule_gives_the_printed_counts(direction, sign):
    close = {name: sign * (1e6 + x / 1e3) for name, x in SCORES.items()}
    curve = roccvx.fit_scores(**close, direction=direction, method="empirical")
    section = Section("x", curve, roccvx.Youden())
    text = re.fullmatch(
        f"Call a case positive if its score is (.*) or {direction}.", words.rule(section)
    )
    (threshold,) = numbers([text[1]])
    for name, values in close.items():
        called = (sign * values >= sign * threshold).sum()
        assert numbers(cells(section)["The rule on these data", name.title()])[0] == called


def test_a_corner_is_put_in_words_with_infinite_ends_and_its_warning():
    curve = roccvx.fit_scores(negatives=[1, 3, 5, 7], positives=[0, 2, 4], method="empirical")
    section = Section("x", curve, roccvx.Bayes(0.001), curve.bootstrap(50, rng=0), notes=["Mine."])
    assert words.rule(section) == "Call no case positive, whatever its score."
    estimate, ends = cells(section)["Operating point", "Threshold"]
    assert (estimate, ends[-4:]) == ("∞", "to ∞")
    assert list(words.remarks(section)) == [*section.intervals.notes, "Mine."]


def test_a_rating_rule_has_the_users_name_and_its_own_rates():
    curve = roccvx.fit_ratings(**RATINGS, method="binormal")
    section = Section(
        "x", curve, roccvx.EqualError(), ratings=["no", "?", "maybe", "likely", "yes"]
    )
    assert "its rating is likely, or any that is more suspicious" in words.rule(section)
    fpr, tpr = curve.rates_at(3)
    assert f"sensitivity is {tpr:.3f} and its specificity {1 - fpr:.3f}" in words.outcome(section)
    assert "between two ratings" in next(words.remarks(section))
    assert "3 (counting from 0)" in words.rule(Section("x", curve, roccvx.EqualError()))


@pytest.mark.parametrize(
    ("criterion", "phrase"),
    [
        (roccvx.Youden(), "Youden's index"),
        (roccvx.Bayes("sample", COSTS), "0.428571 (the data's own), where a false alarm costs 1"),
        (roccvx.Maximin(roccvx.Gains(tp=2), (0.1, 0.3)), "where a hit gains 2"),
        (roccvx.Target(min_tpr=0.9), "maximises the specificity under a target of TPR ≥ 0.9"),
        (roccvx.Target(max_fpr=0.2, confidence_level=0.9), "FPR ≤ 0.2, with 90% confidence"),
        (roccvx.Utility(lambda fpr, tpr: tpr - fpr**2), "utility function"),
    ],
)
def test_each_criterion_is_explained(criterion, phrase, curve, titles):
    section = Section("x", curve, criterion)
    assert phrase in words.methods(section)
    assert "bootstrap" not in words.methods(section)
    assert all("interval" not in str(table.head) for table in tables.of_section(section))
    assert ("Gain against threshold" in titles(section)) != isinstance(criterion, roccvx.Target)


@pytest.mark.parametrize(
    ("method", "phrase"),
    [
        ("hull", "convex hull"),
        ("binormal", "maximum likelihood"),
        ("ratio_spline", "weighted by their Laplace evidence."),
        ("auto", "log densities, as an average of 40 candidates"),
        (roccvx.RocSpline(degree=2, knots=3), "corners, of degree 2 with 3 interior knots."),
        (roccvx.DensitySpline(degree=2, knots=3), "the two classes' densities"),
        (roccvx.Select(["binormal", "hull"], rule="best"), "best of 2 candidates by cross-val"),
    ],
)
def test_each_method_is_described(method, phrase, titles):
    curve = roccvx.fit_scores(**SCORES, method=method)
    section = Section("x", curve, roccvx.Youden())
    assert phrase in words.methods(section)
    assert "60 positive and 80 negative cases" in words.methods(section)
    assert ("Model selection" in titles(section)) == (len(curve.components) > 1)


def test_each_input_gets_the_figures_that_it_allows(titles):
    by_threshold = {"Gain against threshold", "Rates against threshold", "Other priors and costs"}
    for curve, expected in [
        (roccvx.fit_points(fpr=[0.2], tpr=[0.7], method="hull"), {"Cost curve"}),
        (roccvx.fit_ratings(**RATINGS, method="hull"), by_threshold),
        (
            roccvx.fit_histograms(**RATINGS, edges=range(6), method="hull"),
            {"Densities", *by_threshold},
        ),
    ]:
        assert titles(Section("x", curve, roccvx.Youden())) == {"ROC curve", *expected}


def test_a_rare_event_gets_a_log_axis_and_its_precision(titles):
    curve = roccvx.fit_ratings(negatives=[9000, 990, 10], positives=[1, 4, 5], method="hull")
    found = titles(Section("x", curve, roccvx.Bayes(0.01)))
    assert {"Rare false alarms", "Precision and recall"} <= found


def test_the_same_results_give_the_same_page():
    section = Section("x", roccvx.fit_points(fpr=[0.2], tpr=[0.7], method="hull"), roccvx.Youden())
    assert render([section]) == render([section])


def test_bad_sections_are_refused(curve):
    other = roccvx.fit_scores(negatives=[1, 2], positives=[2, 3], method="hull")
    for options, message in [
        ({"bootstrap": other.bootstrap(20, rng=0)}, "bootstrap is not that of"),
        ({"auc": 0.8}, "auc=0.8"),
        ({"ratings": [1, 2]}, "2 names for 0 categories"),
        ({"confidence_level": 95}, "confidence_level"),
    ]:
        with pytest.raises(roccvx.InputError, match=message):
            Section("x", curve, roccvx.Youden(), **options)
    for sections in [], [curve], Section("x", curve, roccvx.Youden()):
        with pytest.raises(roccvx.InputError, match="sections"):
            render(sections)
