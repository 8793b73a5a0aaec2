"""Detection limits, names that look like numbers, classes to pick, pairs and settings."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import roccvx
from roccvx.cli.files import text

AUC = "auc t.csv --label y --score s"
QUICK = "--method empirical --resamples 0"


def save(**columns):
    pd.DataFrame(columns).to_csv("t.csv", index=False)


def test_a_detection_limit_on_real_data(cli, shared_data):
    table = pd.read_csv(shared_data / "wieand_pancreas.csv")
    save(y=table.status, s=table.ca125.astype(str).where(table.ca125 >= 15, "<15"))
    result = cli.json("analyze t.csv --label y --score s --drop-missing --resamples 50")
    assert (result["auc"], result["input"]["rows"]) == (pytest.approx(0.680, abs=5e-4), 141)
    assert result["operating_point"]["threshold"] >= 15
    assert result["intervals"]["threshold"]["low"] >= 15


@pytest.mark.parametrize(
    ("negatives", "positives", "area"),
    [
        (["<15", "< 15"], ["<15", "15"], 3 / 4),
        (["=<15", "≤15"], ["15", "16"], 3 / 4),
        (["1000", ">1000"], [">1000", "> 1000"], 3 / 4),
        (["<5", "12"], ["<15", "20"], 3 / 4),
        (["<0,5", "0,7"], ["0,6", ">1.000,5"], 3 / 4),
        (["<1%", "3%"], ["2%", "4%"], 3 / 4),
    ],
)
def test_values_past_a_limit_are_one_tied_block(cli, negatives, positives, area):
    save(y=[0, 0, 1, 1], s=negatives + positives)
    assert cli.json(AUC)["auc"] == area


def test_a_wider_limit_late_in_a_stream_pools_the_rows_before_it(cli, monkeypatch):
    monkeypatch.setattr(text, "BLOCK", 256)
    save(y=[0, 1] * 101, s=["<5", "9"] * 100 + ["<15", "20"])
    assert cli.json(f"{AUC} --stream")["auc"] == cli.json(AUC)["auc"] == pytest.approx(51 / 101)
    assert "limit '<15' count as one tied score, pooled with the narrower '<5'" in cli.err


@pytest.mark.parametrize(
    ("cell", "message"),
    [("<LOD", "row 5, column 's': '<LOD' is a detection limit"), (">10", "'<15' and '>10'")],
)
def test_a_limit_is_never_dropped(cli, cell, message):
    save(y=[0, 0, 1, 1], s=["<15", "<NA>", "20", cell])
    assert message in cli.refusal(f"{AUC} --drop-missing")


def test_evaluate_counts_limits_and_refuses_a_threshold_among_them(cli):
    save(y=[0, 0, 1, 1], s=["<15", "15", "<5", ">90"])
    line = "evaluate t.csv --label y --score s --threshold"
    assert cli.json(f"{line} 15")["performance"]["observed"] == dict.fromkeys(
        ["tp", "fp", "fn", "tn"], 1
    )
    for threshold, limit in (10, 15), (95, 90):
        assert f"past the detection limit {limit}" in cli.refusal(f"{line} {threshold}")


def test_apply_decides_a_limit_only_if_all_its_values_agree(cli):
    save(y=[0, 0, 1, 1], s=["<15", "<15", "15", ">90"])
    Path("rule.json").write_text(cli(f"analyze t.csv --label y --score s {QUICK} --json"))
    Path("new.csv").write_text("s\n<15\n15\n<5\n>90\n<20\n")
    assert "row 6, column 's': the value lies past" in cli.refusal("apply rule.json new.csv")
    lines = cli("apply rule.json new.csv --drop-missing").splitlines()
    assert lines[1:] == ["<15,negative", "15,positive", "<5,negative", ">90,positive", "<20,"]


@pytest.mark.parametrize("doses", [["1", "10", "1,000", "10,000"], ["1", "10", "1.000", "10.000"]])
def test_a_thousand_is_not_one(cli, doses):
    save(y=[0, 1] * 4, s=range(8), dose=np.repeat(doses, 2))
    results = cli.json(f"{AUC} --by dose")["results"]
    assert {result["subgroup"] for result in results} == {None, *doses}


def test_merged_spellings_get_a_remark(cli):
    save(y=["0.000", "1.000"] * 3, s=range(6), site=["2", "2.0", "a", "A", "b", " b"])
    assert len(cli.json(f"{AUC} --by site")["results"]) == 4
    assert "'2' and '2.0' were read as one name, and likewise 1 more" in cli.err


@pytest.mark.parametrize("error", ["#SPILL!", "#CALC!", "#GETTING_DATA", "#WERT!", "Err:502"])
def test_a_spreadsheets_error_is_no_group(cli, error):
    save(y=[0, 0, 1, 1], s=range(4), id=["#1", "#A", "#no", error])
    assert f"row 5, column 'id': {error!r} is a missing" in cli.refusal(f"{AUC} --group id")


def test_subgroups_by_a_measurement_are_refused(cli):
    save(y=[0, 1] * 50, s=range(100), age=np.random.default_rng(0).integers(20, 90, 100))
    assert "put a measurement such as age in a few bands" in cli.refusal(f"{AUC} --by age")


@pytest.mark.parametrize(
    ("classes", "area", "left_out"),
    [
        ("--positive b c --negative a", 3 / 4, 3),
        ("--positive c --negative a b --stream", 1, 3),
        ("--positive b --negative a", 1 / 2, 4),
        ("--positive b --negative rest --drop-missing", 2 / 5, 0),
    ],
)
def test_classes_are_picked_and_pooled(cli, classes, area, left_out):
    save(y=[*"aabcddd"], s=[1, 3, 2, 4, 0, 9, None])
    result = cli.json(f"auc --label y --score s {classes} t.csv")
    assert (result["auc"], result["input"]["rows_of_other_classes"]) == (area, left_out)
    assert (f"Left out {left_out} rows of other classes" in cli.err) == bool(left_out)


def test_a_label_called_rest_is_that_label(cli):
    save(y=["task", "sleep", "rest"], s=[2, 3, 1])
    assert cli.json(f"{AUC} --positive task --negative rest")["auc"] == 1


@pytest.mark.parametrize(
    ("classes", "message"),
    [
        ("--positive a", "name the classes with --positive and --negative"),
        ("--positive a b", "'d' is one label too many"),
        ("--positive a x --negative b", "--positive 'x' does not occur"),
        ("--positive a --negative x", "--negative 'x' does not occur"),
        ("--positive a --negative A", "put it in one class"),
        ("--negative a", "name the positive one"),
    ],
)
def test_classes_that_make_no_sense(cli, classes, message):
    save(y=[*"abcd"], s=range(4))
    assert message in cli.refusal(f"{AUC} {classes}")


def test_two_group_columns_are_the_subjects_of_a_pair(cli):
    rng = np.random.default_rng(0)
    pairs = rng.integers(12, size=(400, 2))
    same = pairs[:, 0] == pairs[:, 1]
    scores = rng.normal(2 * same + rng.normal(size=12)[pairs].sum(axis=1))
    save(y=same, s=scores, probe=pairs[:, 0], gallery=pairs[:, 1])
    found = cli.json(f"{AUC} --group probe gallery")["auc_interval"]
    assert found["low"] == pytest.approx(roccvx.auc_interval(same, scores, groups=pairs).low)


@pytest.mark.parametrize(
    ("options", "setting"),
    [("--setting size", "5"), ("--setting blur size --n-negative n --n-positive 50", "blur = 2, ")],
)
def test_the_best_setting_is_named(cli, options, setting):
    rates = {"fpr": [0.1, 0.3, 0.1, 0.4], "tpr": [0.4, 0.6, 0.9, 0.8]}
    save(**rates, blur=[1, 1, 2, 2], size=[3, 4, 5, 6], n=[10, 20, 30, 40])
    result = json.loads(cli(f"points t.csv --fpr fpr --tpr tpr {options} --resamples 0 --json"))
    assert result["operating_point"]["setting"].startswith(setting)
