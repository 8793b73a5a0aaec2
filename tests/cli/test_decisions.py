"""Grey zones, shared limits, tests between results, and planning, on the command line."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

import roccvx

CRP = "analyze study.csv --label ill --score crp"
QUICK = f"{CRP} --method hull --resamples 0"
ZONE = "--grey-zone --min-sensitivity 0.95 --min-specificity 0.95"


def applied(cli, line):
    Path("rule.json").write_text(cli(f"{line} --json"))
    lines = cli("apply rule.json study.csv").splitlines()[1:]
    return np.array([line.rpartition(",")[2] for line in lines])


@pytest.mark.parametrize("options", [ZONE, "--review-cost 0.2 --prior 0.3 --cost-fn 2"])
def test_a_printed_zone_gives_its_printed_table_as_apply_and_evaluate_do(cli, study, options):
    line, ill, crp = f"{CRP} --resamples 50 {options}", study["ill"] == 1, study["crp"]
    words = " ".join(cli(line).split())
    low, high = map(float, re.search(r"if crp < (\S+), positive if crp >= (\S+),", words).groups())
    expected = np.select([crp < low, crp >= high], ["negative", "positive"], "undecided")
    for title in "Called negative", "Undecided", "Called positive":
        called = expected == title.split()[-1].lower()
        assert f"{title} {(called & ill).sum()} {(called & ~ill).sum()} " in words
    assert "Best rule-out threshold" in words and "undecided" in expected
    assert (applied(cli, line) == expected).all()
    again = cli.json("evaluate study.csv --label ill --rule rule.json")["performance"]
    assert again["observed"] == json.loads(Path("rule.json").read_text())["grey_zone"]["observed"]


def test_an_empty_zone_says_so(cli, study):
    words = cli(f"{QUICK} --grey-zone --min-sensitivity 0.3 --min-specificity 0.3")
    assert "The zone is empty" in words and "otherwise undecided" not in words


def test_a_budget_is_kept_by_the_rules_that_apply_uses(cli, study):
    line = f"{QUICK} --by site --budget 0.2 --prior sample --cost-fn 9"
    called = applied(cli, line) == "positive"
    (saved,) = json.loads(Path("rule.json").read_text())["allocations"]
    allocation = roccvx.Allocation.from_dict(saved)
    assert 0.1 < called.mean() == pytest.approx(allocation.observed_rate) and called.mean() <= 0.2
    assert (allocation.predict(study["crp"], study["site"]) == called).all()
    assert f"Share called positive {called.mean():.3f}" in " ".join(cli(line).split())
    results = cli.json("evaluate study.csv --label ill --rule rule.json")["results"]
    assert [result["rule"] is None for result in results] == [True, False, False]


def test_parity_reaches_the_library(cli, study):
    line = f"{CRP} --by site --parity tpr --tolerance 0.01 --prior 0.2 --method binormal"
    _, north, south = (result["operating_point"] for result in cli.json(line)["results"])
    assert abs(north["tpr"] - south["tpr"]) <= 0.01 + 1e-6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--grey-zone --min-sensitivity 0.9", "a limit for each end"),
        ("--review-cost 1", "--review-cost needs --prior"),
        (f"{ZONE} --review-cost 1", "--review-cost plays no part"),
        ("--budget 0.1 --prior 0.1", "pass --by"),
        ("--budget 0.1 --by site", "--budget needs --prior"),
        ("--budget 0.1 --by site --prior 0.1 --tolerance 0.1", "eases --parity"),
        ("--budget 0.1 --by ill --prior 0.1", "cover every subgroup"),
        ("--criterion matthews", "needs --prior"),
        ("--max-rate 0.1", "--max-rate needs --prior"),
        ("--stream --against-chance", "need the cases themselves"),
    ],
)
def test_options_that_ask_for_no_one_thing(cli, study, options, message):
    assert message in cli.refusal(f"{QUICK} {options}")


def test_many_pairs_get_holms_adjustment_and_one_side(cli, study):
    line = "auc study.csv --label ill --score crp w n --alternative greater"
    result = cli.json(line)
    raw = [pair["pvalue"] for pair in result["comparisons"]]
    assert [pair["adjusted_pvalue"] for pair in result["comparisons"]] == roccvx.holm(raw).tolist()
    for found, other in (
        (raw[0], study["w"]),
        (result["results"][0]["against_chance"]["pvalue"], None),
    ):
        assert (
            found
            == roccvx.compare_auc(study["ill"], study["crp"], other, alternative="greater").pvalue
        )
    assert "Holm's p" in cli(line) and "one-sided" in cli(line)


def test_a_pair_without_variance_says_so(cli):
    Path("t.csv").write_text("y,a,b\n" + "".join(f"{int(i > 3)},{i},7\n" for i in range(1, 7)))
    words = " ".join(cli("auc t.csv --label y --score a b").split())
    assert "a - b has no test" in words and "separat" in words
    assert cli.json("auc t.csv --label y --score a b")["comparisons"][0]["pvalue"] is None


def test_subgroups_that_differ_in_threshold_alone(cli):
    rng = np.random.default_rng(0)
    ill, site = np.tile([0, 1], 200), np.repeat([0, 1], 200)
    score = np.tile(rng.normal(2 * ill[:200]), 2) + 5 * site
    rows = zip(ill, score, site, np.arange(400) % 200, strict=True)
    Path("t.csv").write_text(
        "y,s,site,id\n" + "".join("{},{},{},{}\n".format(*row) for row in rows)
    )
    line = "analyze t.csv --label y --score s --by site --method hull --resamples 100"
    area, threshold = cli.json(line)["subgroup_tests"]
    assert (area["figure"], area["pvalue"]) == ("AUC", pytest.approx(1))
    assert threshold["figure"] == "best threshold" and threshold["pvalue"] < 1e-4
    assert (
        "lie in several subgroups" in cli.json(f"{line} --group id")["subgroup_tests"][0]["error"]
    )


def test_a_sample_size_needs_no_file(cli):
    size = roccvx.sample_size(0.75, power=0.9, ratio=3)
    line = "plan --auc 0.75 --power 0.9 --ratio 3"
    assert cli.json(line)["sample_size"] == size.to_dict()
    assert f"Needed {size.n_positive} {size.n_negative}" in " ".join(cli(line).split())
    assert "pass --auc" in cli.refusal("plan") and "pilot" in cli.refusal(f"{line} --max-fpr 0.1")


def test_a_pilot_gives_both_plans(cli, study):
    result = cli.json("plan study.csv --label ill --score crp --method binormal --n-positive 30")
    curve = roccvx.fit(study["ill"], study["crp"], method="binormal")
    assert result["plan"] == curve.plan(roccvx.Youden(), 60, 30, rng=0).to_dict()
    assert result["sample_size"]["auc"] == pytest.approx(roccvx.auc(study["ill"], study["crp"]))


def test_the_worked_rule_out_report(cli, shared_data):
    line = f"analyze {shlex.quote(str(shared_data / 'etzioni_psa.csv'))} --label cancer"
    words = cli(f"{line} --score neg_log_ratio --min-sensitivity 0.9 --resamples 50")
    assert "Sensitivity 52/56 0.929 0.827 to 0.980" in " ".join(words.split())
    assert "0.900 to 0.900" not in words
