"""The manual's examples run, its links resolve, and its reference leaves nothing out.

A page's examples run in order, in one namespace and an empty folder. In a console block, commands
follow a `$`. Those that would install something or run a study are checked, but not run.
"""

import inspect
import io
import json
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib
from contextlib import redirect_stdout
from pathlib import Path

import pytest
from matplotlib import pyplot

import roccvx
from roccvx import cli
from roccvx.methods.method import Method
from roccvx.operating.criterion import Criterion

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def read(path):
    return (ROOT / path).read_text(encoding="utf-8")


def run_command(line):
    words = shlex.split(line, comments=True)
    if words[0] == "make":
        subprocess.run([*words, "--dry-run"], check=True, cwd=ROOT)
    elif words[:2] == ["pip", "install"]:
        extras = tomllib.loads(read("pyproject.toml"))["project"]["optional-dependencies"]
        assert set(re.findall(r"\w+", words[-1].removeprefix("."))) <= set(extras)
    elif words[:2] == ["python", "-m"] and words[2] != "roccvx":
        ask_for_help(words[2], options=[word for word in words if word.startswith("--")])
    elif words[0] == "roccvx" and not {"|", "<", "&&"} & set(words):
        run_in_process(words[1:])
    else:
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        command = ["bash", "-o", "pipefail", "-c", line]
        subprocess.run(command, check=True, env=os.environ | {"PATH": path})


def run_in_process(words):
    *arguments, _, target = words if ">" in words else [*words, ">", os.devnull]
    with Path(target).open("w", encoding="utf-8") as output, redirect_stdout(output):
        try:
            status = cli.main(arguments)
        except SystemExit as stop:
            status = stop.code
    assert status == 0, arguments


def ask_for_help(module, options):
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(io.StringIO()) as output:
        patch.setattr(sys, "argv", [module, "--help"])
        for name in module, f"{module}.__main__":
            patch.delitem(sys.modules, name, raising=False)
        with pytest.raises(SystemExit, match="0"):
            runpy.run_module(module, run_name="__main__")
    assert set(options) <= set(re.findall(r"--[\w-]+", output.getvalue()))


@each_page
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = "roccvx/data/example_files"  # as in a clone
    shutil.copytree(ROOT / examples, examples)
    text, namespace = read(page), {"__name__": "__main__"}
    try:
        for block in BLOCK.finditer(text):
            language, body = block.groups()
            if language == "python":
                offset = "\n" * text.count("\n", 0, block.start(2))
                exec(compile(offset + body, page, "exec"), namespace)
            elif language == "console":
                commands = re.findall(r"^\$ (.+)", body.replace("\\\n", ""), re.MULTILINE)
                assert commands, body
                for line in commands:
                    run_command(line)
            else:
                assert language in ("text", "json"), f"this block would go untested:\n{body}"
    finally:
        pyplot.close("all")


def links(page):
    for target in re.findall(r"\]\((?!https?:)(\S+?)\)", BLOCK.sub("", read(page))):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.+)", BLOCK.sub("", read(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@each_page
def test_links_resolve(page):
    broken = [
        (path, anchor)
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert not broken


def test_the_readme_links_to_every_page():
    assert set(PAGES[1:]) <= {path for path, _ in links(PAGES[0])}


def quoted(page):
    """The words that a page sets as code."""
    return set(re.findall(r"\w+", " ".join(re.findall(r"`(.+?)`", BLOCK.sub("", read(page))))))


@pytest.mark.parametrize("name", roccvx.__all__)
def test_the_reference_has_every_name_with_its_members(name):
    value, wanted = getattr(roccvx, name), {name}
    if inspect.isclass(value) and issubclass(value, Method | Criterion):
        wanted |= set(inspect.signature(value).parameters)  # their members are for subclasses
    elif inspect.isclass(value) and not issubclass(value, Exception):
        members = {*dir(value), *inspect.get_annotations(value)} - set(dir(tuple))
        wanted |= {member for member in members if not member.startswith("_")}
    assert wanted <= quoted("docs/api.md")


def test_signatures_in_the_reference_name_real_parameters():
    calls = re.findall(r"`(\w+)\(([^`]*)\)`", read("docs/api.md"))
    owners = roccvx, roccvx.Curve, roccvx.Bootstrap, roccvx.Density, roccvx.OperatingPoint
    for name, arguments in calls:
        functions = [getattr(o, name) for o in owners if callable(getattr(o, name, None))]
        shown = set(re.findall(r"(?:^|, )([a-z_]+)", arguments))
        assert not functions or any(
            shown <= set(inspect.signature(function).parameters) for function in functions
        ), name


def test_the_page_on_saved_results_has_every_key(capsys):
    assert cli.main(["demo", "--method", "empirical", "--resamples", "20", "--json"]) == 0
    record = json.loads(capsys.readouterr().out)
    curve = roccvx.fit([0, 1], [0, 1], method="empirical").to_dict()
    assert {*record, *record["input"], *record["results"][0], *curve} <= quoted("docs/json.md")
