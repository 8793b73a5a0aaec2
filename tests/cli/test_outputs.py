"""Files are written whole or not at all, and never over an input."""

from contextlib import redirect_stdout
from pathlib import Path

import pytest

from roccvx.cli.options import PLOTS
from roccvx.cli.outputs import whole_file
from roccvx.plotting.kinds import KINDS

CRP = "analyze study.csv --label ill --score crp"
QUICK = f"{CRP} --method empirical --resamples 0"


@pytest.mark.parametrize(("name", "start"), [("roc.PNG", b"\x89PNG"), ("roc.pdf", b"%PDF")])
def test_a_plot_is_written_in_the_format_of_its_name(cli, study, name, start):
    cli(f"{CRP} --method empirical --resamples 100 --plot {name}")
    assert Path(name).read_bytes().startswith(start)


def test_the_kinds_of_plot_are_the_librarys():
    assert set(PLOTS) == set(KINDS)


@pytest.mark.parametrize("kind", ["det", "cost", "gain"])
def test_a_plot_takes_several_curves(cli, study, kind):
    cli(f"{QUICK} --score w --plot roc.svg --plot-kind {kind}")
    assert "<svg" in Path("roc.svg").read_text()


def test_a_report_keeps_the_users_text_as_text(cli, study):
    Path("study.csv").write_text(Path("study.csv").read_text().replace("crp", "<i>$\\crp$"))
    with Path("study.csv").open("a") as file:
        file.write("A footnote\n")
    options = "--method empirical --resamples 100 --drop-missing --report page.html"
    cli(f"analyze study.csv --label ill --score '<i>$\\crp$' {options}")
    page = Path("page.html").read_text(encoding="utf-8")
    assert "&lt;i&gt;$\\crp$" in page and "<i>$" not in page
    assert "Dropped 1 row" in page


def test_too_many_curves_for_a_plot(cli, study):
    assert "this run has 20" in cli.refusal(f"{QUICK} --score iron w n ill --by n --plot roc.png")


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_an_input_is_never_written_over(cli, study, link):
    before = Path("study.csv").read_bytes()
    link(Path("roc.png"), "study.csv")
    assert "is an input" in cli.refusal(f"{QUICK} --plot roc.png")
    Path("rule.json").write_text(cli(f"{QUICK} --json"))
    for name in "./study.csv", "rule.json":
        assert "is an input" in cli.refusal(f"apply rule.json study.csv -o {name}")
    with Path("study.csv").open("a") as appended, redirect_stdout(appended):
        assert "goes to an input" in cli.refusal("apply rule.json study.csv")
    assert Path("study.csv").read_bytes() == before


def test_a_missing_folder_is_refused_before_the_file_is_read(cli):
    assert "folder that does not exist" in cli.refusal(f"{QUICK} --plot figures/roc.png")


def test_an_interrupted_write_leaves_the_old_file_and_no_other(cli):
    Path("out.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt), whole_file("out.csv") as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"out.csv": "old"}


def test_a_replaced_file_stays_private(cli):
    Path("out.csv").touch(0o600)
    with whole_file("out.csv") as file:
        file.write(b"new")
    assert (Path("out.csv").read_text(), Path("out.csv").stat().st_mode & 0o777) == ("new", 0o600)
