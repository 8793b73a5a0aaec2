"""One self-contained HTML page: each detector's rule, tables, figures and methods paragraph."""

from roccvx.report.page import render
from roccvx.report.section import Section

__all__ = ["Section", "render"]
