"""What holds for every kind of figure: files, labels, several curves, odd data and bad input."""

import io
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

import roccvx
from roccvx.plotting.kinds import KINDS

SIGNATURES = {"png": b"\x89PNG", "pdf": b"%PDF", "svg": b"<?xml"}
SPREAD = np.arange(12.0)
ODD_SCORES = {
    "separated": ([1, 2], [3, 4]),
    "all tied": ([1, 1], [1, 1]),
    "infinite": ([-np.inf, 1, 3], [2, np.inf]),
    "near the largest float": (SPREAD * 1e307, (SPREAD + 4.5) * 1e307),
    "integers beyond floats": (np.arange(12) + 2**62, np.arange(5, 17) + 2**62),
}


def saved(ax, extension):
    image = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(image, format=extension, dpi=40)
    return image.getvalue()


def texts(ax):
    return [element.text for element in ElementTree.fromstring(saved(ax, "svg")).iter()]


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_is_drawn_and_its_label_stays_text(kind, curve, boot, bayes, ax):
    label = r"_a $\b^$ <&>"
    curve.plot(kind, points=[boot.operating_point(bayes)], band=boot.band(), ax=ax, label=label)
    assert label + ", sensitivity" * (kind == "rates") in texts(ax)


@pytest.mark.parametrize("extension", SIGNATURES)
def test_a_new_figure_saves_in_each_format(extension, curve):
    ax = curve.plot()
    try:
        assert saved(ax, extension).startswith(SIGNATURES[extension])
    finally:
        pyplot.close(ax.figure)


def test_control_characters_and_long_labels_do_not_break_the_file(curve, ax):
    curve.plot(ax=ax, label="a\x00b\x1b")
    curve.plot(ax=ax, label="word " * 200)
    found = [text for text in texts(ax) if text]
    assert "a b" in found
    assert sum(text.startswith("word") for text in found) == 3


def test_curves_on_one_axes_differ_and_share_their_keys(curve, ax):
    ax.plot([0, 1], [0, 0.5], label="the user's own")
    for name in "abc":
        curve.plot(ax=ax, label=name, criterion=roccvx.Youden(), guides=False)
    lines = [line for line in ax.lines if line.get_label() in ("a", "b", "c")]
    assert len({line.get_color() for line in lines}) == 3
    listed = [text.get_text() for text in ax.get_legend().get_texts()]
    assert listed == ["a", "b", "c", "Youden", "Observed", "the user's own"]


def test_plotting_leaves_matplotlibs_settings_and_figures_alone(curve, ax):
    before = dict(matplotlib.rcParams), pyplot.get_fignums()
    curve.plot(ax=ax, color="black", label="fit")
    assert (dict(matplotlib.rcParams), pyplot.get_fignums()) == before
    assert ax.get_legend().legend_handles[0].get_color() == "black"


@pytest.mark.parametrize("case", ODD_SCORES)
def test_odd_scores_give_finite_axes(case):
    negatives, positives = ODD_SCORES[case]
    curve = roccvx.fit_scores(negatives=negatives, positives=positives, method="empirical")
    point = curve.bootstrap(20, rng=0).operating_point(roccvx.Youden())
    for kind in "det", "gain", "threshold", "densities":
        ax = curve.plot(kind, points=point, ax=Figure().add_subplot())
        assert np.isfinite([*ax.axis(), *ax.get_xticks(), *ax.get_yticks()]).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "pr"}, "kind='pr'.*precision_recall"),
        ({"kind": "det", "log_fpr": True}, "log_fpr"),
        ({"points": [0.5]}, "points holds 0.5"),
        ({"points": roccvx.Youden()}, "operating_point"),
        ({"band": True}, "band=True"),
        ({"criterion": "youden"}, "not a criterion"),
        ({"prior": 2}, "prior"),
        ({"color": "bleu"}, "not a colour"),
        ({"ax": [1, 2]}, "one Matplotlib Axes"),
        ({"kind": "gain", "criterion": roccvx.Target(max_fpr=0.1)}, "kind='rates'"),
    ],
)
def test_bad_options_are_named(options, message, curve, ax):
    with pytest.raises(roccvx.InputError, match=message):
        curve.plot(**{"ax": ax} | options)


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        ("gain", "pass thresholds"),
        ("threshold", "pass thresholds"),
        ("densities", "scores or histograms"),
        ("precision_recall", "pass prior"),
    ],
)
def test_bare_points_say_what_they_lack(kind, message, ax):
    with pytest.raises(roccvx.InputError, match=message):
        roccvx.fit_points(fpr=[0.2], tpr=[0.7], method="hull").plot(kind, ax=ax)
