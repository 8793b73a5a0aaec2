"""The report says what the library found, in words that suit each input and criterion."""

import html
import re
from concurrent.futures import ThreadPoolExecutor

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure

import roccvx
from roccvx.report import Section, drawing, figures, render

RATINGS = {"negatives": [33, 6, 6, 11, 2], "positives": [3, 2, 2, 11, 33]}
COSTS = roccvx.Gains.from_costs(fp=1, fn=5)
RNG = np.random.default_rng(0)
SCORES = {"negatives": RNG.normal(0, 1, 80), "positives": RNG.normal(1.5, 1, 60)}


@pytest.fixture(scope="module")
def curve():
    return roccvx.fit_scores(**SCORES, method="empirical")


@pytest.fixture
def read(monkeypatch):
    """A section's page as one line of text, without the time that drawing takes."""
    monkeypatch.setattr(figures, "_picture", lambda title, *_: figures.Picture(title, "", None))

    def text(section):
        body = render([section]).partition("<body>")[2]
        words = html.unescape(re.sub("<[^>]*>", " ", body)).replace("\N{MINUS SIGN}", "-")
        return " ".join(words.split())

    return text


@pytest.fixture
def titles(read):
    return lambda s: {p.title for p in [*figures.main(s._finding), *figures.further(s._finding)]}


def numbers(text, question, title, count):
    row = text.partition(question)[2].partition(f" {title} ")[2]
    return [float(x) for x in re.findall(r"-?\d+\.\d+", row)[:count]]


def test_the_rule_and_its_counts_come_first_and_are_the_librarys(curve, read):
    criterion, boot = roccvx.Bayes(0.1, COSTS), curve.bootstrap(100, rng=0)
    text = read(Section("x", curve, criterion, boot, confidence_level=0.9))
    found, new = boot.operating_point(criterion, 0.9), boot.out_of_sample(criterion, 0.9)
    counted = curve.evaluate(found.point, confidence_level=0.9)
    for question, title, interval in [
        ("on these cases?", "Specificity", counted.specificity),
        ("on these cases?", "Positive predictive value", counted.precision),
        ("on these cases?", "Youden's index J", counted.youden),
        ("on new cases?", "Sensitivity", new.tpr),
    ]:
        expected = [interval.estimate, interval.low, interval.high]
        assert numbers(text, question, title, 3) == pytest.approx(expected, abs=0.0006)
    ends = numbers(text, "lie from it?", "Best threshold", 2)
    assert ends == pytest.approx([found.threshold.low, found.threshold.high], abs=0.006)
    _, fp, fn, _ = counted.observed
    cost = numbers(text, "on these cases?", "Expected cost per case", 1)
    assert cost == pytest.approx([0.9 * fp / 80 + 0.5 * fn / 60], abs=0.0006)
    places = [text.index(x) for x in ("Rule:", "on these cases?", "lie from it?", "on new cases?")]
    assert places == sorted(places)


def test_youdens_index_on_new_cases_is_j(curve, read):
    text = read(Section("x", curve, roccvx.Youden(), curve.bootstrap(100, rng=0)))
    names = "Sensitivity", "Specificity", "Youden's index J"
    (tpr,), (tnr,), (index,) = (numbers(text, "on new cases?", name, 1) for name in names)
    assert index == pytest.approx(tpr + tnr - 1, abs=0.002) and " gain " not in text


@pytest.mark.parametrize(("direction", "sign"), [("higher", 1), ("lower", -1)])
def test_the_printed_rule_gives_the_printed_counts(direction, sign, read):
    close = {name: sign * (1e6 + x / 1e3) for name, x in SCORES.items()}
    curve = roccvx.fit_scores(**close, direction=direction, method="binormal")
    text = read(Section("glucose", curve, roccvx.Youden()))
    threshold = float(re.search(f"positive if glucose {'≥' if sign > 0 else '≤'} (\\S+)", text)[1])
    fp, tp = ((sign * values >= sign * threshold).sum() for values in close.values())
    assert f"Called positive {tp} {fp} " in text and f"Sensitivity {tp}/60 {tp / 60:.3f}" in text


def test_a_corner_is_put_in_words_with_infinite_ends_and_its_warning(read):
    curve = roccvx.fit_scores(negatives=[1, 3, 5, 7], positives=[0, 2, 4], method="empirical")
    criterion, boot = roccvx.Bayes(0.001), curve.bootstrap(50, rng=0)
    text = read(Section("x", curve, criterion, boot, notes=["Mine."]))
    assert "Rule: call nothing positive" in text and "to ∞" in text
    assert all(note in text for note in [*boot.operating_point(criterion).notes, "Mine."])


def test_a_rating_rule_has_the_users_name_and_its_own_rates(read):
    curve, criterion = roccvx.fit_ratings(**RATINGS, method="binormal"), roccvx.EqualError()
    text = read(Section("x", curve, criterion, ratings=["no", "?", "maybe", "likely", "yes"]))
    assert "positive if x ≥ 'likely'" in text and "Sensitivity 44/51 0.863" in text
    assert "positive if x ≤ 2 " in read(Section("x", curve, criterion, ratings=[5, 4, 3, 2, 1]))
    text = read(Section("x", curve, criterion))
    assert "positive if x ≥ 3 " in text and "count from 0" in text


def test_a_grey_zone_has_its_table(curve, read):
    limits = {"rule_out": roccvx.Target(min_tpr=0.95), "rule_in": roccvx.Target(max_fpr=0.05)}
    negatives, positives = curve.grey_zone(**limits).observed.undecided
    text = read(Section("x", curve, **limits))
    assert f"Undecided {positives} {negatives} " in text
    assert f"Undecided {positives + negatives}/140 " in text


@pytest.mark.parametrize(
    ("criterion", "phrase"),
    [
        (roccvx.Youden(), "Youden's index"),
        (roccvx.Bayes("sample", COSTS), "as common as in these data, a false positive costs 1"),
        (roccvx.Maximin(roccvx.Gains(tp=2), (0.1, 0.3)), "when a true positive gains 2"),
        (roccvx.Target(min_tpr=0.9), "highest specificity with a sensitivity of at least 0.9"),
        (roccvx.Target(max_fpr=0.2, confidence_level=0.9), "in the population with 90% confidence"),
        (roccvx.FScore(0.2, beta=2), "F2 score"),
        (roccvx.Utility(lambda fpr, tpr: tpr - fpr**2), "the greatest utility"),
    ],
)
def test_each_criterion_is_explained(criterion, phrase, curve, titles, read):
    section = Section("x", curve, criterion)
    assert phrase in read(section).partition(" Methods ")[2]
    assert "resampl" not in read(section).partition(" Methods ")[2]
    assert ("Criterion against threshold" in titles(section)) != isinstance(
        criterion, roccvx.Target
    )


@pytest.mark.parametrize(
    ("method", "phrase"),
    [
        ("hull", "convex hull"),
        ("binormal", "maximum likelihood"),
        ("ratio_spline", "weighted by their evidence"),
        ("auto", "log densities"),
        (roccvx.RocSpline(degree=2, knots=3), "corners, of degree 2 with 3 interior knots."),
        (roccvx.DensitySpline(degree=2, knots=3), "the two classes' densities"),
        (roccvx.Select(["binormal", "hull"], rule="best"), "best of 2 candidates by cross-val"),
    ],
)
def test_each_method_is_described(method, phrase, titles, read):
    curve = roccvx.fit_scores(**SCORES, method=method)
    section = Section("x", curve, roccvx.Youden())
    assert phrase in read(section).partition(" Methods ")[2]
    assert "60 positive and 80 negative cases" in read(section).partition(" Methods ")[2]
    assert ("Model selection" in titles(section)) == (len(curve.components) > 1)


def test_the_methods_say_how_each_interval_was_made_and_which_rows_were_left_out(read):
    labels, scores = np.repeat([0, 1, 1], [80, 60, 2]), np.r_[*SCORES.values(), np.nan, np.nan]
    curve = roccvx.fit(labels, scores, groups=np.arange(142) // 2, nan_policy="omit", method="hull")
    boot = curve.bootstrap(30, rng=0, method="percentile")
    text = read(Section("x", curve, roccvx.Youden(), boot)).partition(" Methods ")[2]
    for phrase in (
        "left out 2 rows",
        "Clopper-Pearson",
        "effective counts",
        boot.description,
        "out-of-bag",
    ):
        assert phrase in text


def test_each_input_gets_the_figures_that_it_allows(titles):
    by_threshold = {
        "Criterion against threshold",
        "Rates against threshold",
        "Other prevalences and costs",
    }
    for curve, expected in [
        (roccvx.fit_points(fpr=[0.2], tpr=[0.7], method="hull"), {"Cost curve"}),
        (roccvx.fit_ratings(**RATINGS, method="hull"), by_threshold),
        (
            roccvx.fit_histograms(**RATINGS, edges=range(6), method="hull"),
            {"Distributions", *by_threshold},
        ),
    ]:
        assert titles(Section("x", curve, roccvx.Youden())) == {"ROC curve", *expected}


def test_a_rare_event_gets_a_log_axis_and_its_precision(titles):
    curve = roccvx.fit_ratings(negatives=[9000, 990, 10], positives=[1, 4, 5], method="hull")
    found = titles(Section("x", curve, roccvx.Bayes(0.01)))
    assert {"Rare false positives", "Decision curve", "Precision and recall"} <= found


def test_threads_get_the_same_page_and_never_touch_rcparams(monkeypatch):
    section = Section("x", roccvx.fit_points(fpr=[0.2], tpr=[0.7], method="hull"), roccvx.Youden())
    seen, savefig = [], Figure.savefig

    def watched(*args, **keywords):
        seen.append(dict(dict.items(matplotlib.rcParams)))
        return savefig(*args, **keywords)

    monkeypatch.setattr(Figure, "savefig", watched)
    with matplotlib.rc_context({"lines.linewidth": 7}), ThreadPoolExecutor(3) as pool:
        mine = dict(dict.items(matplotlib.rcParams))
        pages = set(pool.map(render, [[section]] * 3))
        seen.append(dict(dict.items(matplotlib.rcParams)))
    assert len(pages) == 1 and len(seen) > 3 and all(params == mine for params in seen)


def test_several_markers_are_drawn_as_observed_over_a_legend_of_their_areas():
    curve = roccvx.fit_scores(**SCORES, method="binormal")
    area = (SCORES["positives"][:, None] > SCORES["negatives"]).mean()
    figure = Figure((4.9, 4), layout="constrained")
    ax = figure.add_subplot()
    findings = [Section(name, curve, roccvx.Youden())._finding for name in ("crp", "血糖")]
    drawing.draw_all(ax, findings, "roc")
    drawing.legends_below(figure)
    figure.draw_without_rendering()
    legend = ax.get_legend()
    texts = [text.get_text() for text in legend.get_texts()]
    assert texts[:2] == [f"crp: AUC {area:.4f}", f"Detector 2: AUC {area:.4f}"]
    fpr, tpr = next(line for line in ax.lines if line.get_label() == texts[0]).get_xydata().T
    assert -np.trapezoid(tpr, fpr) == pytest.approx(area)
    box = legend.get_window_extent()
    assert 0 <= box.y0 < box.y1 < ax.xaxis.label.get_window_extent().y0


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
