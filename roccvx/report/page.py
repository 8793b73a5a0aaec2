"""Filling in the page's template, which escapes everything that it is given."""

import re
from collections.abc import Iterable

import jinja2

from roccvx.errors import InputError
from roccvx.report import figures
from roccvx.report.section import Section
from roccvx.summary.methods import methods
from roccvx.summary.result import Pair, Result
from roccvx.uncertainty.interval import Comparison


def render(
    sections: Iterable[Section],
    *,
    title: str = "Operating points",
    comparisons: Iterable[tuple[str, str, Comparison]] = (),
) -> str:
    """Write the report as one HTML page, which has no scripts and loads nothing.

    Parameters
    ----------
    sections : iterable of Section
        One for each detector.
    title : str
        The page's heading.
    comparisons : iterable of (str, str, Comparison)
        Two names, and what `compare_auc` returned for them. Several get Holm's adjustment.

    Returns
    -------
    str
        The page, to be saved as UTF-8.

    Raises
    ------
    InputError
        If there are no sections.

    Examples
    --------
    >>> import roccvx
    >>> curve = roccvx.fit([0, 0, 1, 1], [90, 110, 130, 160], method="empirical")
    >>> "positive if glucose ≥ 120" in render([Section("glucose", curve, roccvx.Youden())])
    True
    """
    listed = list(sections) if isinstance(sections, Iterable) else []
    if not listed or not all(isinstance(section, Section) for section in listed):
        raise InputError("sections is not a list of one or more Section; pass [Section(...)]")
    pairs = [Pair(str(first), str(second), test) for first, second, test in comparisons]
    return as_page(Result(title=title, findings=[s._finding for s in listed], pairs=pairs))


def as_page(result: Result) -> str:
    """The page of a whole result."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("roccvx.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"signs": _signs, "numbers": _numbers}
    template = environment.get_template("page.html")
    return template.render(result=result, methods=methods, figures=figures)


def _signs(rule: str) -> str:
    return rule.replace(">= ", "≥ ").replace("<= ", "≤ ")


def _numbers(cell: str) -> str:
    """A cell of figures, typeset."""
    return _signs(re.sub(r"(?<![\w'])-(?=[\d∞])", "\N{MINUS SIGN}", re.sub(r"\binf\b", "∞", cell)))
