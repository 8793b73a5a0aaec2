"""``evaluate`` and ``--table`` give counts that anyone can check against the file."""

import csv
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binomtest

EVALUATE = "evaluate study.csv --label ill"
SAVE = "analyze study.csv --label ill --method hull --resamples 0 --json"


def counts(ill, called):
    ill = ill.astype(bool)
    cells = {"tp": ill & called, "fp": ~ill & called, "fn": ill & ~called, "tn": ~ill & ~called}
    return {name: cell.sum() for name, cell in cells.items()}


def table():
    with Path("cuts.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def test_each_threshold_gets_its_counts_and_exact_intervals(cli, study):
    line = f"{EVALUATE} --score crp --threshold -0.5 {study['crp'][3]} --prior sample"
    words, results = " ".join(cli(line).split()), cli.json(line)["results"]
    for result, threshold in zip(results, (-0.5, study["crp"][3]), strict=True):
        expected = counts(study["ill"], study["crp"] >= threshold)
        assert result["performance"]["observed"] == expected
        tp, low, high = expected["tp"], *binomtest(expected["tp"], 40).proportion_ci()
        assert f"Rule: positive if crp >= {threshold:g} " in words
        sensitivity = result["performance"]["sensitivity"]
        assert (sensitivity["low"], sensitivity["high"]) == pytest.approx((low, high))
        assert f"Sensitivity {tp}/40 {tp / 40:.3f}" in words
        assert f"Positive predictive value {tp}/{tp + expected['fp']} " in words
    assert "chosen" not in words and "new cases" not in words


def test_a_saved_rule_brings_its_score_direction_and_prior(cli, study):
    Path("rule.json").write_text(cli(f"{SAVE} --score iron --direction lower --prior 0.3"))
    saved, found = (
        cli.json(x)
        for x in (
            f"{SAVE} --score iron --direction lower --prior 0.3",
            f"{EVALUATE} --rule rule.json",
        )
    )
    assert found["performance"] == saved["performance"] and found["rule"] == saved["rule"]
    assert "drop --direction" in cli.refusal(f"{EVALUATE} --rule rule.json --direction higher")
    renamed = cli.json(f"{EVALUATE} --rule rule.json --score crp")["performance"]["observed"]
    assert renamed == counts(study["ill"], study["crp"] <= saved["operating_point"]["threshold"])


def test_subgroups_get_their_own_saved_rules_or_the_pooled_one(cli, study):
    saved = cli.json(f"{SAVE} --score crp --by site")["results"]
    Path("rule.json").write_text(cli(f"{SAVE} --score crp --by site"))
    found = cli.json(f"{EVALUATE} --rule rule.json --by site")["results"]
    assert [each["rule"] for each in found] == [each["rule"] for each in saved]
    other = cli.json(f"{EVALUATE} --rule rule.json --by n")["results"]
    assert {each["rule"] for each in other} == {saved[0]["rule"]}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--score crp", "--threshold --rule is required"),
        ("--threshold 1", "needs --score"),
        ("--score crp --threshold high", "is not a number"),
        ("--rule study.csv", "is not a saved result"),
        ("--score crp --threshold 1 --table study.csv", "is an input"),
    ],
)
def test_bad_options(cli, study, options, message):
    assert message in cli.refusal(f"{EVALUATE} {options}")


def test_a_threshold_must_suit_per_cent_signs_and_detection_limits(cli):
    Path("t.csv").write_text("y,share,level\n0,10%,<15\n0,30%,20\n1,20%,<15\n1,60%,40\n")
    line = "evaluate t.csv --label y --threshold"
    assert "write --threshold 20%" in cli.refusal(f"{line} 20 --score share")
    assert cli.json(f"{line} 20% --score share")["performance"]["observed"]["tp"] == 2
    assert "detection limit" in cli.refusal(f"{line} 10 --score level")
    cli(f"{line} 15 --score level --table cuts.csv")
    assert [row["threshold"] for row in table()] == ["-inf", "20", "40", "inf"]


def test_the_table_has_every_cutoff_of_every_score(cli, study):
    cli(f"{SAVE} --score crp iron --direction higher,lower --table cuts.csv")
    rows = table()
    assert len(rows) == sum(np.unique(study[name]).size + 1 for name in ("crp", "iron"))
    for row in rows:
        compare = {">=": np.greater_equal, "<=": np.less_equal}[row["positive_if"]]
        expected = counts(study["ill"], compare(study[row["score"]], float(row["threshold"])))
        assert {name: float(row[name]) for name in expected} == expected
        assert float(row["sensitivity"]) == pytest.approx(expected["tp"] / 40)
    assert "precision" not in rows[0]


def test_the_table_names_ratings_and_keeps_names_as_text(cli):
    Path("t.csv").write_text("=g,a,b\nno,8,1\n@maybe,3,3\nyes,1,9\n")
    line = "ratings t.csv --rating =g --negatives a --positives b --order no @maybe yes"
    cli(f"{line} --method hull --resamples 0 --prior 0.5 --table cuts.csv")
    rows = [(row["score"], row["threshold"], row["tp"]) for row in table()]
    assert rows == [
        ("'=g", "no", "13"),
        ("'=g", "'@maybe", "12"),
        ("'=g", "yes", "9"),
        ("'=g", "inf", "0"),
    ]
