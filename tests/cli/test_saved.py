"""Results that release 0.1.0 saved (format 1) open whole, and decide as they did."""

import json
import shutil
from pathlib import Path

import pytest

from roccvx.cli.saved import read_rules

HERE = Path(__file__).parent
IRON = "ill,iron\n0,31%\n0,19%\n0,23.45%\n1,23.44%\n1,9%\n1,27%\n"


def opened(name):
    shutil.copy(HERE / f"{name}_version_1.json", "rule.json")
    return json.loads(Path("rule.json").read_text())


def decisions(cli, table):
    Path("new.csv").write_text(table)
    return [line.endswith("positive") for line in cli("apply rule.json new.csv").splitlines()[1:]]


@pytest.mark.parametrize("name", ["result", "ratings", "percent"])
def test_every_saved_figure_is_kept(cli, name):
    record, rules = opened(name), read_rules("rule.json")
    for result in record["results"]:
        saved = result["operating_point"]
        point = rules.of(result["score"], result["subgroup"]).to_dict()
        if saved.get("latent"):
            assert (point["latent_fpr"], point["latent_tpr"]) == (saved["fpr"], saved["tpr"])
            assert (point["fpr"], point["tpr"]) == pytest.approx((2 / 58, 33 / 51))
            saved = {key: saved[key] for key in ("threshold", "direction", "observed", "criterion")}
        assert saved | {"format_version": 2} == {
            key: point[key] for key in [*saved, "format_version"]
        }


def test_ratings_in_words_decide_as_they_did(cli):
    opened("ratings")
    assert decisions(cli, "grade\nclear\nlikely\ncertain\n") == [False, False, True]
    assert "ratings in words" in cli.refusal("evaluate new.csv --label ill --rule rule.json")


def test_percentages_and_direction_decide_as_they_did(cli):
    opened("percent")
    assert decisions(cli, IRON) == [False, True, False, True, True, False]
    observed = cli.json("evaluate new.csv --label ill --rule rule.json")["performance"]["observed"]
    assert observed == {"tp": 2, "fp": 1, "fn": 1, "tn": 2}
    Path("new.csv").write_text(IRON.replace("%", ""))
    assert "lacks per cent signs" in cli.refusal("evaluate new.csv --label ill --rule rule.json")


def test_todays_result_has_every_key_of_format_1(cli, study):
    old = opened("result")
    new = cli.json("analyze study.csv --label ill --score crp --method hull --resamples 50")
    assert old.keys() <= new.keys() and old["results"][0].keys() <= new["results"][0].keys()
    for key in "operating_point", "intervals", "rule_intervals", "input", "auc_interval":
        assert old[key].keys() <= new[key].keys()
