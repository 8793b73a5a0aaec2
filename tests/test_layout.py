"""Imports run down the table of layers in the manual, and heavy libraries load on first use."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import roccvx

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "roccvx"
HEAVY = {"cvxpy", "dask", "matplotlib", "numba", "pandas", "pyarrow", "scipy", "sklearn"}


def depths():
    """Each top-level module's row in the table of layers."""
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (`.+?) \|", page.split("\n## ")[1], re.MULTILINE)
    return {name: row for row, names in enumerate(rows) for name in re.findall(r"`(\w+)`", names)}


def used(source):
    """The top-level modules that code reaches, anywhere in it and through `roccvx.name` too."""
    for node in ast.walk(ast.parse(source)):
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "imports are absolute"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Attribute):
            names = [ast.unparse(node)]
        for name in names:
            if found := re.match(r"roccvx\.([a-zA-Z]\w*)", name):
                yield roccvx._HOME.get(found[1], found[1]).split(".")[0]


def test_the_table_lists_every_module_and_no_other():
    modules = {path.relative_to(PACKAGE).parts[0] for path in PACKAGE.rglob("*.py")}
    assert {name.removesuffix(".py") for name in modules} - {"__init__"} == set(depths())


def test_imports_are_found_wherever_they_hide():
    source = "import roccvx.cli\ndef f():\n  from roccvx import data, Curve\n  return roccvx.fit"
    assert set(used(source)) == {"cli", "data", "curve", "api"}


@pytest.mark.parametrize(("layer", "depth"), depths().items())
def test_imports_run_downward(layer, depth):
    allowed = {layer} | {name for name, row in depths().items() if row > depth}
    upward = [
        f"{path.relative_to(ROOT)} imports {name}"
        for path in [*PACKAGE.glob(f"{layer}.py"), *PACKAGE.glob(f"{layer}/**/*.py")]
        for name in set(used(path.read_text(encoding="utf-8"))) - allowed
    ]
    assert not upward


@pytest.mark.parametrize(
    ("code", "allowed"),
    [
        ("import roccvx", set()),
        ("import roccvx.cli; roccvx.cli.parser.parse(['demo'])", set()),
        ("import roccvx; roccvx.auc([0, 1], [0, 1])", set()),
    ],
)
def test_heavy_libraries_wait_until_they_are_needed(code, allowed):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    loaded = subprocess.run(command, capture_output=True, check=True, cwd=ROOT, text=True).stdout
    assert HEAVY & set(loaded.split()) <= allowed
