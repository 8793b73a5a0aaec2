"""Workbooks, Parquet files and folders of them, read whole or streamed."""

from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import roccvx
from roccvx.cli.files import workbook
from roccvx.cli.files.source import LIMITS

ROWS = [["Ill", "crp"], [0, 0.1], [0, 0.45], [0, -2], [1, 0.3], [1, 1.5], [1, 7]]
COLUMNS = "--label ill --score crp"


def save_workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save("book.xlsx")


@pytest.mark.parametrize(
    "rows",
    [
        ROWS,
        [["A study"], [], *([None, *row] for row in ROWS[:3]), [], *([None, *r] for r in ROWS[3:])],
        [ROWS[0], *([bool(ill), crp] for ill, crp in ROWS[1:])],
        [*ROWS[:4], ["1", " 0,3"], [1, 1.5], [1.0, "7"]],
    ],
    ids=["clean", "titles and gaps", "booleans", "numbers kept as text"],
)
def test_a_workbook_is_searched_for_the_columns(cli, rows):
    save_workbook(notes=[["Read me"]], data=rows)
    assert cli.json(f"auc book.xlsx {COLUMNS}")["auc"] == pytest.approx(8 / 9)


def test_two_sheets_with_the_columns_need_a_choice(cli):
    save_workbook(first=ROWS, second=[*ROWS, [1, -9]])
    assert "'first', 'second'; pick one with --sheet" in cli.refusal(f"auc book.xlsx {COLUMNS}")
    assert cli.json(f"auc book.xlsx {COLUMNS} --sheet Second")["auc"] == pytest.approx(8 / 12)
    assert "no sheet 'third'" in cli.refusal(f"auc book.xlsx {COLUMNS} --sheet third")


@pytest.mark.parametrize("cell", ["#DIV/0!", None, pd.Timestamp("2024-05-01")])
def test_a_workbook_cell_without_a_number_is_placed(cli, cell):
    save_workbook(data=[["Title"], *ROWS, [1, cell]])
    assert "book.xlsx, row 9, column 'crp'" in cli.refusal(f"auc book.xlsx {COLUMNS}")


@pytest.mark.parametrize("start", [b"PK\x03\x04", b"PAR1"])
def test_a_damaged_file_is_refused(cli, start):
    Path("broken").write_bytes(start + b"and no more")
    assert "broken cannot be read" in cli.refusal(f"auc broken {COLUMNS}")


def test_files_past_the_limits_are_refused(cli, study, monkeypatch):
    save_workbook(data=ROWS)
    pd.DataFrame(study).to_parquet("study.parquet")
    monkeypatch.setattr(workbook, "MOST_BYTES", 100)
    monkeypatch.setitem(LIMITS, "rows", 100)
    assert "past the limit" in cli.refusal(f"auc book.xlsx {COLUMNS}")
    for name in "study.parquet", "study.csv":
        assert "past the limit of 100 rows" in cli.refusal(f"auc {name} {COLUMNS}")
    assert cli.json(f"auc study.parquet {COLUMNS} --stream")["input"]["rows"] == 120


@pytest.mark.parametrize("label", [bool, float, "category", str])
@pytest.mark.parametrize("score", ["float32", str])
def test_parquet_columns_of_any_type(cli, study, label, score):
    pd.DataFrame(study).astype({"ill": label, "crp": score}).to_parquet("study.parquet")
    area = cli.json(f"auc study.parquet {COLUMNS}")["auc"]
    assert area == pytest.approx(roccvx.auc(study["ill"], study["crp"]))


def test_a_null_in_parquet_is_placed(cli):
    pd.DataFrame({"ill": [0, 1, 1], "crp": [1, np.nan, 2]}).to_parquet("study.parquet")
    assert "row 2, column 'crp'" in cli.refusal(f"auc study.parquet {COLUMNS}")


@pytest.mark.parametrize("source", ["parts", "study.csv"])
def test_streaming_bounds_the_exact_areas(cli, study, source):
    pd.DataFrame(study).to_parquet("parts", partition_cols=["ill", "site"])
    Path("parts/_SUCCESS").touch()
    options = "--label ill --score crp iron --direction higher,lower --count n --by site"
    whole = cli.json(f"auc study.csv {options}")["results"]
    streamed = cli.json(f"auc {source} {options} --stream")["results"]
    assert "not compared under --stream" in cli.err
    for exact, sketched in zip(whole, streamed, strict=True):
        low, high = sketched["auc_bounds"]
        assert low - 1e-12 <= exact["auc"] <= high + 1e-12 < low + 1e-4
        for key in "score", "subgroup", "n_negative", "n_positive":
            assert sketched[key] == exact[key]


def test_a_streamed_run_finds_the_same_rule(cli, study):
    line = f"analyze study.csv {COLUMNS} --method empirical --resamples 100"
    whole, streamed = cli.json(line), cli.json(f"{line} --stream")
    for key in "threshold", "fpr", "tpr":
        assert streamed["operating_point"][key] == pytest.approx(whole["operating_point"][key])
    assert streamed["intervals"]["tpr"]["low"] < streamed["operating_point"]["tpr"]


@pytest.mark.parametrize("option", ["--group patient", "--weight w"])
def test_streaming_refuses_what_it_would_ignore(cli, study, option):
    assert "drop --stream" in cli.refusal(f"auc study.csv {COLUMNS} --stream {option}")
