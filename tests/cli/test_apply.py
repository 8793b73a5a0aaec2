"""``apply`` adds the saved rule's decisions, and leaves every other cell as it was."""

import csv
import json
import random
import shutil
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from roccvx.cli.files import text

QUICK = "--method empirical --resamples 0 --json"


@pytest.fixture
def rule(cli):
    """``rule.json`` as format 1 wrote it: positive if crp >= 6; at site north, if crp >= 2."""
    shutil.copy(Path(__file__).with_name("result_version_1.json"), "rule.json")


def save_rule(cli, table, line):
    Path("old.csv").write_text(table)
    Path("rule.json").write_text(cli(f"{line} {QUICK}"))


def decisions(cli, table, options=""):
    Path("new.csv").write_text(table)
    lines = cli(f"apply rule.json new.csv {options}").splitlines()
    return [line.rpartition(",")[2] for line in lines[1:]]


def test_a_version_1_result_opens(cli, rule):
    table = "site,crp\nnorth,1.9\nNorth ,2\nsouth,5.9\nsouth,6\n"
    assert decisions(cli, table) == ["negative", "positive", "negative", "positive"]
    assert decisions(cli, table, "--pooled") == ["negative", "negative", "negative", "positive"]
    assert cli.err == "roccvx: 1 positive, 3 negative\n"


def test_the_decisions_are_those_that_were_counted(cli, study):
    line = "analyze study.csv --label ill --score crp iron --direction higher,lower"
    Path("rule.json").write_bytes(cli(f"{line} {QUICK}").encode("utf-16"))  # as PowerShell saves it
    assert "'crp', 'iron'; pick one with --rule" in cli.refusal("apply rule.json study.csv")
    cli("apply rule.json study.csv --rule iron -o out.csv")
    table = pd.read_csv("out.csv")
    point = json.loads(Path("rule.json").read_bytes())["results"][1]["operating_point"]
    assert (table.decision == "positive").equals(table.iron <= point["threshold"])
    assert (table.decision[table.ill == 1] == "positive").mean() == pytest.approx(point["tpr"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_is_copied_byte_for_byte(cli, rule, encoding):
    layout = (
        'Résumé\r\nid;CRP ;note{}\r\n007; 7,50;"décès;\r\n""à"""{}\r\n\r\n1e3;n/a;=A1{}\r\n2;-1;{}'
    )
    Path("new.csv").write_bytes(layout.format("", "", "", "").encode(encoding))
    assert "row 5, column 'CRP'" in cli.refusal("apply rule.json new.csv --pooled -o out.csv")
    assert not Path("out.csv").exists()
    cli("apply rule.json new.csv --pooled -o out.csv --drop-missing")
    expected = layout.format(";decision", ";positive", ";", ";negative")
    assert Path("out.csv").read_bytes() == expected.encode(encoding)


@pytest.mark.parametrize("seed", range(10))
def test_each_decision_lands_on_its_own_row(cli, rule, monkeypatch, seed):
    monkeypatch.setattr(text, "BLOCK", 200)
    pick = random.Random(seed).choice
    ends = ["\n", "\r\n", "\r", "\r\r\n", "\n\n", "\n,\n", "\n \n", "\n,,,\n", "\nfootnote\n"]
    notes = ["", "é", '5" tall', '"a,b"', '"two\nlines"', '"""\r\n\r\n"', "\u2028\x0c"]
    table = pick(["", "Title\n\n", '"A\r\ntitle",x\r']) + pick(["note", '"a\nnote"']) + ",crp"
    table += "".join(f"{pick(ends)}{pick(notes)},{pick(['1', '9', 'NA'])}" for _ in range(80))
    Path("new.csv").write_bytes(table.encode())
    cli("apply rule.json new.csv --pooled --drop-missing --encoding utf-8 -o out.csv")
    with Path("out.csv").open(newline="", encoding="utf-8") as file:
        pairs = {tuple(row[1:]) for row in csv.reader(file) if any(row[1:])}
    right = {("crp", "decision"), ("1", "negative"), ("9", "positive"), ("NA", "")}
    assert pairs - {("x",)} == right


@pytest.mark.parametrize(("cell", "delimiter"), [("6.5", ","), ("6,5", ";")])
def test_a_lone_column(cli, rule, cell, delimiter):
    Path("new.csv").write_text(f"x\n{cell}\n")
    table = cli("apply rule.json new.csv --pooled --score x")
    assert table == f"x{delimiter}decision\n{cell}{delimiter}positive\n"


def test_a_grey_zone_leaves_rows_undecided(cli):
    table = "y,s\n" + "".join(f"0,{s}\n1,{s + 10}\n" for s in range(20))
    limits = "--grey-zone --min-sensitivity 0.95 --min-specificity 0.95"
    save_rule(cli, table, f"analyze old.csv --label y --score s {limits}")
    assert decisions(cli, "s\n<3\n15\n>25\n") == ["negative", "undecided", "positive"]
    assert cli.err == "roccvx: 1 positive, 1 negative, 1 undecided\n"
    Path("new.csv").write_text("s\n15%\n")
    assert "has per cent signs" in cli.refusal("apply rule.json new.csv")


def test_an_allocation_keeps_its_budget_on_its_own_rows(cli, study):
    line = "analyze study.csv --label ill --score crp --by site --budget 0.2 --prior sample"
    Path("rule.json").write_text(cli(f"{line} {QUICK}"))
    cli("apply rule.json study.csv -o out.csv")
    assert 0.1 < (pd.read_csv("out.csv").decision == "positive").mean() <= 0.2
    assert "no rule for all rows" in cli.refusal("apply rule.json study.csv --pooled")


def test_a_row_of_totals_gets_no_decision(cli, rule):
    table = "id,crp\na,1.5\nb,7\nc,2\nd,3\ne,9\n"
    assert decisions(cli, table + "Total,22.5\n", "--pooled")[-2:] == ["positive", ""]
    assert "Row 7 is the total of the others" in cli.err
    assert decisions(cli, table + "f,22.6\n", "--pooled")[-1] == "positive"
    assert decisions(cli, "id,crp\na,3\nb,4\nc,7\n", "--pooled")[-1] == "positive"


def test_a_workbook_keeps_its_formulas_styles_and_other_sheets(cli, rule):
    book = openpyxl.Workbook()
    book.active["A1"] = "notes"
    sheet = book.create_sheet("data")
    for row in ["Title"], ["crp", "twice"], [7, "=2*A3"], [], [1, "=2*A5"]:
        sheet.append(row)
    sheet["A3"].number_format = "0.000"
    book.save("new.xlsx")
    cli("apply rule.json new.xlsx --pooled -o out.xlsx --column 'a <b> & c'")
    copy = openpyxl.load_workbook("out.xlsx")
    assert [cell.value for cell in copy["data"]["C"]] == [
        None,
        "a <b> & c",
        "positive",
        None,
        "negative",
    ]
    assert (copy["data"]["B3"].value, copy["data"]["A3"].number_format) == ("=2*A3", "0.000")
    assert copy["Sheet"]["A1"].value == "notes"
    assert "pass --output" in cli.refusal("apply rule.json new.xlsx --pooled")
    assert "end it in .xlsx" in cli.refusal("apply rule.json new.xlsx --pooled -o out.csv")


def test_parquet_keeps_its_types(cli, rule):
    table = pd.DataFrame({"crp": [7, None, 1], "id": ["01", "02", "03"]}).astype({"crp": "float32"})
    table.to_parquet("new.parquet")
    cli("apply rule.json new.parquet --pooled --drop-missing -o out.parquet")
    copy = pd.read_parquet("out.parquet")
    assert copy.pop("decision").fillna("").tolist() == ["positive", "", "negative"]
    assert copy.equals(table)


def test_a_rule_on_ratings_in_words(cli):
    line = "ratings old.csv --rating r --negatives a --positives b --order good fair bad"
    save_rule(cli, "r,a,b\nbad,9,1\nfair,1,4\ngood,0,5\n", f"{line} --direction lower")
    assert decisions(cli, "r\nGood\nfair\nbad\n") == ["positive", "positive", "negative"]


def test_percentages_are_not_confused_with_plain_numbers(cli):
    line = "analyze old.csv --label y --score s"
    save_rule(cli, "y,s\n0,10%\n0,20%\n1,40%\n1,50%\n", line)
    assert decisions(cli, "s\n25%\n35%\n") == decisions(cli, "s\n0.25\n0.35\n")
    Path("new.csv").write_text("s\n25\n35\n")
    assert "lacks per cent signs" in cli.refusal("apply rule.json new.csv")
    save_rule(cli, "y,s\n0,10\n0,20\n1,40\n1,50\n", line)
    Path("new.csv").write_text("s\n25%\n35%\n")
    assert "has per cent signs" in cli.refusal("apply rule.json new.csv")


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ("site,crp\neast,1\n", "", "row 2: the result has no rule for 'east'"),
        ("site,crp,Decision\nnorth,1,x\n", "", "name the new one with --column"),
        ("site,crp\nnorth,1\n", "--column =A1", "cannot head a column"),
        ("site,crp\nnorth,1\n", "--rule iron", "has rules for 'crp'"),
    ],
)
def test_what_cannot_be_decided_is_refused(cli, rule, table, options, message):
    Path("new.csv").write_text(table)
    assert message in cli.refusal(f"apply rule.json new.csv {options}")


def test_what_is_not_a_rule_is_refused(cli, rule, study):
    assert "study.csv is not a saved result" in cli.refusal("apply study.csv rule.json")
    Path("rule.json").write_text('{"format_version": 99}')
    assert "upgrade roccvx" in cli.refusal("apply rule.json study.csv")
    Path("rule.json").write_text(cli("auc study.csv --label ill --score crp --json"))
    assert "holds no threshold" in cli.refusal("apply rule.json study.csv")
