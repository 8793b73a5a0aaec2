"""``points``, ``histogram`` and ``ratings``: tables that summarise cases."""

from pathlib import Path

import pytest

import roccvx
from roccvx import Youden

NEGATIVES, POSITIVES = [33, 6, 6, 11, 2], [3, 2, 2, 11, 33]
WORDS = ["clear", "unlikely", "unsure", "likely", "certain"]
QUICK = "--method empirical --resamples 0"


def save(*rows):
    Path("t.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))


def long_rows(ratings):
    classes = enumerate([NEGATIVES, POSITIVES])
    return [(y, r, n) for y, counts in classes for r, n in zip(ratings, counts, strict=True)]


@pytest.mark.parametrize(
    ("rows", "options", "cut"),
    [
        ([("y", "r", "n"), *long_rows(range(1, 6))], "--rating r --label y --count n", 4),
        (
            [("y", "r"), *((y, r) for y, r, n in long_rows(range(0, 50, 10)) for _ in range(n))],
            "--rating r --label y",
            30,
        ),
        (
            [("y", "r", "n"), *long_rows(range(5, 0, -1))],
            "--rating r --label y --count n --direction lower",
            2,
        ),
        (
            [("r", "a", "b"), *sorted(zip(WORDS, NEGATIVES, POSITIVES, strict=True))],
            f"--rating r --negatives a --positives b --order {' '.join(WORDS)}",
            4,
        ),
        (["abcdevwxyz", NEGATIVES + POSITIVES], "--negatives a b c d e --positives v w x y z", 4),
    ],
    ids=["counts", "cases", "lower", "words", "a table a row"],
)
def test_every_layout_of_one_rating_table(cli, rows, options, cut):
    save(*rows)
    result = cli.json(f"ratings t.csv {options} --method binormal --resamples 50")
    curve = roccvx.fit_ratings(negatives=NEGATIVES, positives=POSITIVES, method="binormal")
    assert round(result["auc"], 3) == 0.893
    assert result["operating_point"]["tpr"] == pytest.approx(curve.operating_point(Youden()).tpr)
    interval = result["intervals"]["threshold"]
    assert interval["low"] <= result["operating_point"]["threshold"] == cut <= interval["high"]


def test_a_rule_on_words_is_given_in_those_words(cli):
    save(("y", "r", "n"), *long_rows(WORDS))
    line = f"ratings t.csv --rating r --label y --count n {QUICK}"
    assert "positive if r >= 'likely'" in cli(f"{line} --order {' '.join(WORDS)}")
    assert "pass --order" in cli.refusal(line)
    assert "row 6, column 'r': 'certain' is not among" in cli.refusal(
        f"{line} --order {' '.join(WORDS[:4])}"
    )


def test_tables_that_share_a_name_are_not_pooled(cli):
    save(("who", *"abxy"), ("p", 3, 1, 1, 3), ("q", 1, 0, 0, 1), ("p", 1, 1, 1, 1))
    results = cli.json(f"ratings t.csv --negatives a b --positives x y --by who {QUICK}")["results"]
    areas = {result["subgroup"]: result["auc"] for result in results}
    assert areas == {"p #1": 0.75, "q": 1, "p #2": 0.5}


@pytest.mark.parametrize(
    "options", ["--rating r", "--negatives a b --positives x", "--rating r --label y --negatives a"]
)
def test_options_that_describe_no_rating_table(cli, options):
    save("r")
    assert "describe no rating table" in cli.refusal(f"ratings t.csv {options}")


HISTOGRAM = "histogram t.csv --left from --right to --negatives a --positives b"
EDGES = [0, 1, 2, 4, 8, 9]
BINS = list(zip(EDGES, EDGES[1:], NEGATIVES, POSITIVES, strict=False))


def test_a_histogram_in_any_row_order_and_direction(cli):
    curve = roccvx.fit_histograms(negatives=NEGATIVES, positives=POSITIVES, edges=EDGES)
    threshold = curve.operating_point(Youden()).threshold
    save(("from", "to", "a", "b"), *BINS[::-1])
    result = cli.json(f"{HISTOGRAM} --resamples 0")
    assert (round(result["auc"], 3), result["operating_point"]["threshold"]) == (0.893, threshold)
    save(("from", "to", "a", "b"), *((-right, -left, a, b) for left, right, a, b in BINS))
    mirrored = cli.json(f"{HISTOGRAM} --resamples 0 --direction lower")
    assert mirrored["auc"] == pytest.approx(result["auc"])
    assert mirrored["operating_point"]["threshold"] == pytest.approx(-threshold)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ((10, 11, 1, 1), "row 7: the bin starts at 10, but the one before ends at 9"),
        ((9, 9, 1, 1), "row 7: the bin from 9 to 9 has no width"),
        ((9, 10, 0.5, 1), "row 7, column 'a': 0.5 is not a whole number"),
    ],
)
def test_bins_that_are_no_histogram(cli, row, message):
    save(("from", "to", "a", "b"), *BINS, row)
    assert message in cli.refusal(HISTOGRAM)


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        ([(0.4, 0.8), (0.1, 0.5)], "--fpr x --tpr y"),
        ([(0.6, 0.2), (0.9, 0.5)], "--specificity x --fnr y"),
        ([(40, 80), (10, 50)], "--fpr x --tpr y --percent"),
        ([("40%", "80%"), ("10%", "50%")], "--fpr x --tpr y"),
        ([("40%", "80%"), ("10%", "50%")], "--fpr x --tpr y --percent"),
    ],
)
def test_points_however_their_rates_are_written(cli, rows, options):
    save("xy", *rows)
    result = cli.json(f"points t.csv {options} {QUICK}")
    assert (result["auc"], result["operating_point"]["threshold"]) == (pytest.approx(0.76), None)


def test_rates_on_the_wrong_scale_are_refused(cli):
    save("xy", (40, 80), (10, 50))
    assert "pass --percent" in cli.refusal("points t.csv --fpr x --tpr y")
    save("xy", (0.4, 0.8), (0.1, 0.5))
    assert "drop --percent" in cli.refusal("points t.csv --fpr x --tpr y --percent")


def test_points_have_intervals_given_the_class_sizes(cli):
    save("xyt", (0.05, 0.4, 9), (0.2, 0.8, 5), (0.5, 0.9, 3), (0.8, 0.98, 1))
    line = "points t.csv --fpr x --tpr y --threshold t --method empirical --resamples 100"
    assert "positive if t >= 5" in cli(line) and "pass --n-negative and --n-positive" in cli(line)
    interval = cli.json(f"{line} --n-negative 100 --n-positive 50")["intervals"]["tpr"]
    assert interval["low"] < 0.8 < interval["high"]
