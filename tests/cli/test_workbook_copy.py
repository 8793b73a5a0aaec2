"""``apply`` leaves a sound workbook, in which each decision is sorted along with its row."""

import shutil
from pathlib import Path
from zipfile import ZipFile

import openpyxl
import pytest
from openpyxl.worksheet.table import Table

APPLY = "apply rule.json new.xlsx --pooled -o out.xlsx"
DECISIONS = ["decision", "positive", "negative"]
SHEET = "xl/worksheets/sheet1.xml"


@pytest.fixture
def sheet(cli):
    shutil.copy(Path(__file__).with_name("result_version_1.json"), "rule.json")
    sheet = openpyxl.Workbook().active
    for row in ["id", "crp"], ["a", 7], ["b", 1]:
        sheet.append(row)
    return sheet


def applied(cli, sheet, edit=dict):
    """The sheet after `apply`; `edit` first changes the parts of its file, by name."""
    sheet.parent.save("new.xlsx")
    with ZipFile("new.xlsx") as archive:
        parts = edit({name: archive.read(name).decode() for name in archive.namelist()})
    with ZipFile("new.xlsx", "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    cli(APPLY)
    with ZipFile("out.xlsx") as copy, ZipFile("read.xlsx", "w") as plain:
        assert copy.namelist() == list(parts)
        for name in parts:  # openpyxl, unlike Excel, minds the letter case
            plain.writestr(name.replace("Sheet1", "sheet1"), copy.read(name))
    return openpyxl.load_workbook("read.xlsx").active


def column(sheet, letter):
    return [cell.value for cell in sheet[letter]]


def test_a_filter_takes_in_the_new_column(cli, sheet):
    sheet.auto_filter.ref = "A1:B3"
    sheet.auto_filter.add_sort_condition("B2:B3")
    copy = applied(cli, sheet)
    assert column(copy, "C") == DECISIONS
    assert copy.auto_filter.ref == copy.auto_filter.sortState.ref == "A1:C3"
    with ZipFile("out.xlsx") as archive:
        assert b"!$A$1:$C$3<" in archive.read("xl/workbook.xml")


def test_a_table_gains_the_column_and_its_totals_are_no_case(cli, sheet):
    sheet.append(["Total", 8])
    sheet.add_table(Table(displayName="cases", ref="A1:B4", totalsRowCount=1))
    copy = applied(cli, sheet)
    table = copy.tables["cases"]
    assert column(copy, "C") == [*DECISIONS, None]
    assert (table.ref, table.autoFilter.ref[:4]) == ("A1:C4", "A1:C")
    assert [(x.id, x.name) for x in table.tableColumns] == [(1, "id"), (2, "crp"), (3, "decision")]
    assert "Left out row 4 of new.xlsx, its table's totals" in cli.err


def test_empty_cells_with_a_style_leave_no_gap_and_formulas_are_kept(cli, sheet):
    sheet["C2"] = "=2*B2"
    sheet["D2"].number_format = sheet["F3"].number_format = "@"
    copy = applied(cli, sheet)
    assert (column(copy, "D"), copy["C2"].value) == (DECISIONS, "=2*B2")
    assert copy["D2"].number_format == copy["F3"].number_format == "@"


def test_a_table_with_no_room_beside_it_is_refused(cli, sheet):
    sheet.add_table(Table(displayName="cases", ref="A1:B3"))
    sheet["C2"] = "a note"
    sheet.parent.save("new.xlsx")
    assert "column C of new.xlsx, beside the table, is in use" in cli.refusal(APPLY)
    assert not Path("out.xlsx").exists()


def respelt(*pairs):
    def edit(parts):
        for old, new in pairs:
            assert old in parts[SHEET]
            parts[SHEET] = parts[SHEET].replace(old, new)
        return parts

    return edit


@pytest.mark.parametrize(
    "edit",
    [
        respelt(("</row>", "</row >")),
        respelt(("<sheetData>", '<sheetData><!-- <row r="2"></row> -->')),
        respelt(*((f' r="{place}"', "") for place in ("2", "3", "A2", "B2", "A3", "B3"))),
        respelt(("<", "<x:"), ("<x:/", "</x:"), ("xmlns=", "xmlns:x=")),
        lambda parts: {name.replace("sheet1", "Sheet1"): xml for name, xml in parts.items()},
    ],
    ids=["a space in a tag", "a comment", "no places", "a prefix", "another letter case"],
)
def test_xml_as_other_programs_write_it(cli, sheet, edit):
    assert column(applied(cli, sheet, edit), "C") == DECISIONS


def test_namespaces_that_only_excel_asks_for_are_kept(cli, sheet):
    declared = 'xmlns:mc="urn:mc" xmlns:x14ac="urn:x14ac" mc:Ignorable="x14ac"'
    applied(cli, sheet, respelt(("<worksheet ", f"<worksheet {declared} ")))
    with ZipFile("out.xlsx") as archive:
        assert declared in archive.read(SHEET).decode()
