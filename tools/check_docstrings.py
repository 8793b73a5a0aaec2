"""Check the docstring of every public call: ``python -m tools.check_docstrings [PATH ...]``.

``numpydoc lint`` goes by underscores, and cannot tell an export from a helper. This runs the same
validator, with the checks of pyproject.toml, on the exports and their public methods.
"""

import inspect
import sys
import tomllib
from collections.abc import Iterator
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

from numpydoc.docscrape import get_doc_object
from numpydoc.validate import Validator, get_validation_checks, validate

ROOT = Path(__file__).resolve().parents[1]
MODULES = "roccvx", "roccvx.sklearn", "roccvx.report", "roccvx.distributed"


class FieldValidator(Validator):
    """The fields of a result may stand under Attributes, since users only read them."""

    @property
    def parameter_mismatches(self) -> list[tuple[str, str]]:
        if not inspect.isclass(self.obj) or self.doc_all_parameters:
            return super().parameter_mismatches
        documented = self._doc_parameters(["Attributes"])
        missing = [p for p in self.signature_parameters if p[0] != "_" and p not in documented]
        return [("PR01", f"Attributes {missing} not documented")] if missing else []


def public_calls() -> Iterator[Any]:
    """The exports, and the methods and properties that this package gives their classes."""
    for module in map(import_module, MODULES):
        defined = [n for n, x in vars(module).items() if _home(x) == module.__name__]
        for name in getattr(module, "__all__", defined):
            if name[0] != "_":
                yield (export := getattr(module, name))
                yield from _members(export) if inspect.isclass(export) else ()


def _members(cls: type) -> Iterator[Any]:
    for name, member in inspect.getmembers(cls):
        if name[0] != "_" and _home(_function(member)).startswith("roccvx"):
            yield member.__func__ if inspect.ismethod(member) else member


def _function(member: Any) -> Any:
    return member.func if isinstance(member, cached_property) else getattr(member, "fget", member)


def _home(thing: Any) -> str:
    is_call = inspect.isroutine(thing) or inspect.isclass(thing)
    return getattr(thing, "__module__", None) or "" if is_call else ""


def faults(call: Any, checks: set[str]) -> list[str]:
    """One line for each check that a function, class or property fails."""
    function = inspect.unwrap(_function(call))
    if not _home(function).startswith("roccvx"):
        return []
    validator = FieldValidator(get_doc_object(call))
    if not validator.raw_doc and validator.clean_doc:  # an override, with its base's docstring
        return []
    errors = validate(call, validator_cls=lambda obj_name: validator)["errors"]
    file = Path(inspect.getfile(function)).relative_to(ROOT)
    place = f"{file}:{validator.source_file_def_line}: {function.__qualname__}"
    return [f"{place}: {code} {text}" for code, text in errors if code in checks]


def main(paths: list[str]) -> int:
    """Print the faults, in these files and folders or else in all."""
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    checks = get_validation_checks(set(settings["tool"]["numpydoc_validation"]["checks"]))
    found = {fault for call in public_calls() for fault in faults(call, checks)}
    shown = sorted(fault for fault in found if fault.startswith(tuple(paths) or ""))
    print(*shown, f"{len(shown)} docstring faults", sep="\n")
    return bool(shown)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
