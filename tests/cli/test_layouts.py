"""Text that is not a plain CSV: stray quotes, aligned columns, row names, and no header."""

import bz2
import gzip
from pathlib import Path

import pytest

from roccvx.cli.files import layout, source, text

AUC = "auc t.txt --label y --score s"
ROWS = [(0, "0.1"), (0, "0.45"), (0, "-2"), (1, "0.3"), (1, "1.5"), (1, "17")]


def save(content, name="t.txt"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def table(header, row):
    return (
        header + "\n" + "".join(row.format(n=n, y=y, s=s) + "\n" for n, (y, s) in enumerate(ROWS))
    )


def with_notes(*notes, row="{y},{s},{note}", header="y,s,note"):
    lines = [row.format(y=y, s=s, note=note) for (y, s), note in zip(ROWS, notes, strict=True)]
    return "\n".join([header, *lines, ""])


@pytest.mark.parametrize(
    "content",
    [
        table('"y" "s" "note"', '"{n}" {y} {s} "a b"'),
        table('"y","s"', '"{n}",{y},{s}'),
        table("y\ts", "gene{n}\t{y}\t{s}"),
        table("  y     s", "{n} {y} {s:>5}"),
        table("Title of y and s\n\n id   y  s", "{n:3} {y:3}  {s:<6}").replace("\n", "\r\n"),
        table("id\t\ty\ts", "long name\t{y}\t{s}").replace("long name", "longname"),
        table("y note s", "{y}  {s}"),
        with_notes('5" tall', "", '12"', "", "", '6"'),
        with_notes('"two\nlines, or, three"', "", '""', '""""', "", ""),
    ],
    ids=[
        *("write.table", "with commas", "unquoted", "a printed frame", "aligned", "tab stops"),
        *("single spaces and empty cells", "inch marks", "true line breaks"),
    ],
)
def test_layouts_give_the_clean_result(cli, content):
    save(content)
    result = cli.json(AUC)
    assert (result["auc"], result["input"]["rows"]) == (pytest.approx(8 / 9), 6)


def test_row_names_get_a_remark_and_decimal_commas_are_not_taken_for_them(cli):
    save(table("y s", "r{n} {y} {s}"))
    assert "each row begins with its name" in " ".join(cli(AUC).split())
    save("id,y,s\n1,0,0,5\n2,1,1,5\n3,0,1,2\n")
    assert "the header has 3 cells, but this row has 4" in cli.refusal(AUC)


@pytest.mark.parametrize("options", ["", "--drop-missing"])
@pytest.mark.parametrize(
    "content",
    [
        with_notes("a", '"', "b", "c", '"', "d"),
        with_notes("a", '"', "b", "c", '12"', "d"),
        with_notes("a", '"quoted', "b", "c", 'at last"', "d"),
        with_notes("a", '"', "b", "c", '"', "d", row="{note};{y};{s}", header="note;y;s"),
        with_notes("a", '"', "b", "c", '"', "d", row="{y}  {s:5} {note}", header="y s note"),
        'note,y,s,more\na,0,1,a\n",0,2,a\nb,1,3,b\nc,1,0,c\nd,0,1,"\n',
    ],
)
def test_two_stray_quotes_swallow_no_rows(cli, content, options):
    save(content)
    assert "rows 3 and 6: each has a stray quote" in cli.refusal(f"{AUC} {options}")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ('0,1,"Lee, Ann","\n1,2,Bo,"\n', "rows 2 and 3: each has a stray quote"),
        ('0,1,Al,"\n1,2,"Lee, Ann",\n1,3,Bo,"\n', "row 2: a quote is opened"),
    ],
)
def test_stray_quotes_beside_true_ones(cli, rows, message):
    save(f"y,s,name,note\n{rows}0,0,Cy,\n1,5,Di,\n")
    assert message in cli.refusal(AUC)


@pytest.mark.parametrize("delimiter", [" ", "   ", "\t", ",", ", ", ";"])
def test_no_header(cli, delimiter):
    save("# trials\n" + "-1 0.9\n-1 0.1\n-1 0.2\n1 0.5\n1 0.7\n".replace(" ", delimiter))
    assert cli.json("auc t.txt --no-header --label 1 --score 2")["auc"] == pytest.approx(2 / 3)
    assert "from 1 to 2" in cli.refusal("auc t.txt --no-header --label 1 --score 3")


@pytest.mark.parametrize("columns", ["--label 1 --score 2", "--label y --score s"])
def test_a_row_of_data_is_not_taken_for_the_header(cli, columns):
    save("0 5\n0 3\n1 2\n0 1\n1 7\n")
    assert "pass --no-header" in cli.refusal(f"auc t.txt {columns}")


@pytest.mark.parametrize(
    ("layout", "options"),
    [
        ("{}\n{}\n", ""),
        ("{} {}", ""),
        ("{},0\r\n{},0\r\n", "--decimal comma"),
        ("ann.wav bob.wav {}\nann.wav  cy.wav {}\n", ""),
        ("7 8 {}\n7 9 {}\n", "--score 3"),
        ("id,match\n7,{}\n8,{}\n", "--score match --stream"),
    ],
)
def test_a_file_for_each_class(cli, layout, options):
    save(layout.format(2, 4), "genuine.txt")
    save(layout.format(1, 3), "impostor.txt")
    result = cli.json(f"auc --positives genuine.txt --negatives impostor.txt {options}")
    assert (result["auc"], result["input"]["rows"]) == (0.75, 4)


@pytest.mark.parametrize(
    ("positives", "options", "message"),
    [
        ("0,2\n0,4\n", "--negatives n", "p has numbers in the columns 1, 2"),
        ("a 2\nb 4\n", "--negatives n", "in column 1 of n but in column 2 of p"),
        ("match\n2\n4\n", "--negatives n", "--score NAME if it is a header"),
        ("", "--negatives n", "p is empty"),
        ("2\n", "--negatives ./p", "one file a class"),
        ("2\n", "", "go together"),
        ("2\n", "--negatives n --label y", "in place of FILE and --label"),
    ],
)
def test_lists_that_cannot_be_read(cli, positives, options, message):
    save(positives, "p")
    save("1\n3\n", "n")
    assert message in cli.refusal(f"auc --positives p {options}")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"y": 0, "s": 1}\n{"y": 1, "s": 2}\n', "is JSON or JSON lines"),
        (gzip.compress(b"X\n\0\0\0\x03\0\x04\x02\x02", mtime=0), "is an R data file"),
        (gzip.compress(b"RDX3\nX\n", mtime=0), "is an R data file"),
        (b"$FL2@(#) IBM SPSS STATISTICS", "is an SPSS file"),
        (b"<stata_dta><header>", "is a Stata file"),
        ("<html>\n<table>", "is HTML or XML"),
        (bz2.compress(b"y,s\n0,1\n"), "compressed with bzip2"),
    ],
)
def test_other_formats_are_named(cli, content, message):
    save(content)
    assert message in cli.refusal(AUC)


@pytest.mark.parametrize("row", [1, 3, 90])
def test_an_overlong_row_is_named(cli, monkeypatch, row):
    for module in layout, source, text:
        monkeypatch.setattr(module, "BLOCK", 256)
    lines = ["y,s,note", *["0,1,a", "1,2,b"] * 50]
    lines[row - 1] += "x" * 900
    save("\n".join(lines))
    assert f"row {row}: the row is past the limit" in cli.refusal(AUC)


def test_utf_16_without_a_mark(cli):
    save(table("y,s", "{y},{s}").encode("utf-16-le"))
    assert "pass --encoding utf-16-le or utf-16-be" in cli.refusal(f"{AUC} --encoding utf-16")
    assert "t.txt was read as utf-16-le" in cli(AUC)


@pytest.mark.parametrize("encoding", ["cp932", "gb18030", "cp949", "big5"])
def test_a_label_that_is_not_found_points_to_the_encoding(cli, encoding):
    save("y,s\n陰性,1\n陰性,3\n陽性,2\n陽性,4\n".encode(encoding))
    assert "--encoding names another" in cli.refusal(f"{AUC} --positive ill")
    assert cli.json(f"{AUC} --positive 陽性 --encoding {encoding}")["auc"] == 0.75
