"""Filling in the page's template, which escapes everything that it is given."""

from collections.abc import Iterable

import jinja2

from roccvx.errors import InputError
from roccvx.plotting.style import Pen
from roccvx.report import figures, tables, words
from roccvx.report.section import Section
from roccvx.report.tables import Compared


def render(
    sections: Iterable[Section],
    *,
    title: str = "Operating points",
    comparisons: Iterable[Compared] = (),
) -> str:
    """The report as HTML, to be saved as UTF-8. It has no scripts and loads nothing.

    Parameters
    ----------
    sections : iterable of Section
    title : str
    comparisons : iterable of (str, str, Comparison)
        Two names, and what `compare_auc` returned for them.

    Examples
    --------
    >>> import roccvx
    >>> curve = roccvx.fit_points(fpr=[0.1, 0.4], tpr=[0.6, 0.8], method="hull")
    >>> page = render([Section("<b>", curve, roccvx.Youden())])
    >>> "&lt;b&gt;" in page, "Operate at a false positive rate of 0.100" in page
    (True, True)
    """
    listed, compared = list(sections) if isinstance(sections, Iterable) else [], list(comparisons)
    if not listed or not all(isinstance(section, Section) for section in listed):
        raise InputError("sections is not a list of one or more Section; pass [Section(...)]")
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("roccvx.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("page.html").render(
        title=title,
        sections=listed,
        compared=compared,
        pen=Pen.number,
        words=words,
        tables=tables,
        figures=figures,
    )
