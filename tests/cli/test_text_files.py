"""Delimited text as people save it gives the clean file's numbers, or a message with the cause."""

import gzip
import io
from pathlib import Path

import pytest

from roccvx.cli.files import source, text
from roccvx.cli.files.cells import NumberReader
from roccvx.cli.files.source import LIMITS, Source
from roccvx.cli.files.table import Table

CLEAN = """\
name,état,score
Zoë,guéri,0.1
b,guéri,0.45
c,guéri,-2
d,décès,0.3
e,décès,1.5
f,décès,7
"""
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
AUC = "auc table.csv --label état --positive décès --score score"

SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " "),
    "decimal commas": SEMICOLONS,
    "quoted decimal commas": '"' + SEMICOLONS.replace(";", '","').replace("\n", '"\n"')[:-1],
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "titles": "Study of état, score, and more\nsep=;\n\n" + SEMICOLONS,
    "blank rows": CLEAN.replace("\n", "\n\n,,\n  \n"),
    "stray spaces": CLEAN.replace(",", " ,\u00a0"),
    "capitals": CLEAN.replace("état,score", "ÉTAT,Score").replace("d,décès", "d,DÉCÈS"),
    "separate accents": CLEAN.replace("é", "e\u0301"),
    "a line break in a cell": CLEAN.replace("Zoë", '"Zoë,\n""Z"""'),
    "a NUL in a cell": CLEAN.replace("Zoë", "Zo\0ë"),
    "trailing delimiters": CLEAN.replace("\n", ",,\n"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    **{name: SEMICOLONS.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252")},
}


def save(content):
    Path("table.csv").write_bytes(content if isinstance(content, bytes) else content.encode())


def numbers(cells, delimiter, decimal=None):
    save(f"x{delimiter}y\n" + "".join(f'"{cell}"{delimiter}0\n' for cell in cells))
    file = Source("table.csv", Path("table.csv"), decimal=decimal)
    return Table([file], {"x": NumberReader("x")}).read()["x"].tolist()


@pytest.mark.parametrize("manner", SAVED)
def test_a_file_as_saved_gives_the_clean_result(cli, manner):
    save(SAVED[manner])
    result = cli.json(AUC)
    assert (result["auc"], result["input"]["rows"]) == (pytest.approx(8 / 9), 6)


def test_a_cyrillic_code_page(cli):
    save(
        CLEAN.replace("ë", "")
        .replace("état", "исход")
        .replace("guéri", "здоров")
        .replace("décès", "болен")
        .encode("cp1251")
    )
    result = cli.json("auc table.csv --label исход --positive болен --score score")
    assert result["auc"] == pytest.approx(8 / 9)


def test_standard_input(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(SEMICOLONS.encode("utf-16"))))
    assert cli.json(AUC.replace("table.csv", "-"))["auc"] == pytest.approx(8 / 9)


@pytest.mark.parametrize(
    ("cells", "delimiter", "decimal", "values"),
    [
        (["1.234", "5"], ",", None, [1.234, 5]),
        (["1,234", "0,5"], ";", None, [1.234, 0.5]),
        (["1,234", "0.5"], ",", None, [1234, 0.5]),
        (["1.234,5", "2.000"], ";", None, [1234.5, 2000]),
        (["1,234", "5"], ";", ",", [1.234, 5]),
        (["1,234", "5"], ";", ".", [1234, 5]),
        (["1 234,5", "1'000"], ";", None, [1234.5, 1000]),
        (["12.5%", "7 %", "0"], ",", None, [0.125, 0.07, 0]),
        (["\u22121,5E-3", "+2", "-Inf"], ";", None, [-0.0015, 2, float("-inf")]),
        ([2**53, 2**53 + 1], ",", None, [2**53, 2**53 + 1]),
    ],
)
def test_numbers_as_people_write_them(cli, cells, delimiter, decimal, values):
    assert numbers(cells, delimiter, decimal) == values


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("0.45", ""), "row 3, column 'score': the cell is empty"),
        ("title\n\n" + CLEAN.replace("\nc", "\n\nc").replace("-2", "NA"), "row 7, column 'score'"),
        (CLEAN.replace("1.5", "5 mg"), "row 6, column 'score': '5 mg' is not a number"),
        (CLEAN.replace("1.5", "0x1F"), "'0x1F' is not a number"),
        ("état,score\nguéri,1\ndécès,0x1F\n", "'0x1F' is not a number"),
        (CLEAN.replace("1.5", "15%"), "row 6, column 'score': '15%' is in a column that mixes"),
        (SEMICOLONS.replace("1,5", "1.5"), "'1.5' does not fit the column's decimal mark ','"),
        ("état;score\nguéri;1.234\ndécès;56\n", "pass --decimal point or --decimal comma"),
        (CLEAN.replace(".", ","), "row 2: the header has 3 cells, but this row has 4"),
        (CLEAN + "Source: a clinic\n", "row 8: the header has 3 cells, but this row has 1"),
        (CLEAN.replace("\nb", '\n"b').replace("\ne", '\n"e'), "row 3: a quote is opened"),
        (CLEAN + "g,total,9\n", "row 8, column 'état': 'total' is a third label, after 'guéri'"),
        (CLEAN.replace("score", "scores"), "no column 'score'; the nearest names are 'scores'"),
        (CLEAN.replace("score", "x"), "its header seems to be 'name', 'état', 'x'"),
        (CLEAN.replace("name", "score"), "at the head of both columns 1 and 3"),
        (CLEAN.replace("décès", "mort"), "pass one of its labels, 'guéri', 'mort'"),
        (CLEAN.replace("guéri", "décès"), "every row has the label 'décès'"),
        ("état,score\n", "has a header but no rows"),
        ("", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x01\xff", "table.csv"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "damaged gzip"),
    ],
)
def test_what_cannot_be_read_is_named(cli, content, message):
    save(content)
    assert message in cli.refusal(AUC)


def test_dropped_rows_are_counted(cli):
    save(CLEAN + "g,décès,n/a\nh,,3\ni,guéri,high\nSource: a clinic\n")
    result = cli.json(f"{AUC} --drop-missing")
    assert (result["auc"], result["input"]["dropped_rows"]) == (pytest.approx(8 / 9), 4)
    assert "Dropped 4 rows" in cli.err
    assert "Dropped 4 rows; the first is table.csv, row 8" in cli(f"{AUC} --drop-missing")


@pytest.mark.parametrize("labels", [("0", "1"), ("-1", "+1"), ("0.0", "1.00"), ("FALSE", "True")])
def test_labels_that_show_which_is_positive(cli, labels):
    save(CLEAN.replace("guéri", labels[0]).replace("décès", labels[1]))
    assert cli.json("auc table.csv --label état --score score")["auc"] == pytest.approx(8 / 9)


@pytest.mark.parametrize("labels", [("1", "2"), ("well", "ill"), ("0", "2")])
def test_the_positive_label_is_never_guessed(cli, labels):
    save(CLEAN.replace("guéri", labels[0]).replace("décès", labels[1]))
    message = cli.refusal("auc table.csv --label état --score score")
    assert "labels {!r}, {!r}; name the positive one with --positive".format(*labels) in message


def test_later_blocks_keep_their_fractions_and_row_numbers(cli, monkeypatch):
    monkeypatch.setattr(text, "BLOCK", 256)
    start = "état;score\n" + "guéri;1\n\n" * 200
    save(start + "guéri;1,7\ndécès;1,6\ndécès;2\n")
    assert cli.json(AUC)["auc"] == pytest.approx(401 / 402)
    save(start + "décès;x\n")
    assert "row 402, column 'score'" in cli.refusal(AUC)


def test_accents_after_a_plain_first_block_are_not_garbled(cli, monkeypatch):
    monkeypatch.setattr(source, "BLOCK", 256)
    content = "y,s,site\n" + "0,1,Lyon\n1,2,Lyon\n" * 50 + "0,1,Nîmes\n1,2,Nîmes\n"
    line = "auc table.csv --label y --score s --by site"
    save(content)
    assert "site = Nîmes" in cli(line)
    save(content.encode("cp1252"))
    assert "name its encoding with --encoding" in cli.refusal(line)
    assert "site = Nîmes" in cli(f"{line} --encoding cp1252")


def test_a_file_past_the_limit_is_refused_unread(cli):
    with Path("table.csv").open("wb") as sparse:
        sparse.truncate(LIMITS["bytes"] + 1)
    assert "past the limit of 20,000,000,000 bytes; pass --stream" in cli.refusal(AUC)


def test_unpacking_stops_at_the_limit(cli, monkeypatch):
    monkeypatch.setitem(LIMITS, "bytes", 10**4)
    save(gzip.compress(bytes(2**23), mtime=0)[:-8])  # the damage at its end is never reached
    assert "past the limit of 10,000 bytes" in cli.refusal(AUC)
