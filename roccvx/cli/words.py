"""A result, laid out for the terminal."""

import re
import textwrap
from collections.abc import Iterable, Iterator

from roccvx.summary.blocks import Block
from roccvx.summary.finding import Finding

_WIDTH = 88
_CONTROLS = re.compile(r"[\0-\t\v-\x1f\x7f-\x9f]")


def as_words(opening: Iterable[str], findings: Iterable[Finding], blocks: Iterable[Block]) -> str:
    """The `opening` sentences, each detector's finding, and the tables about several."""
    explained: set[str] = set()
    parts = [[line for sentence in opening for line in _wrapped(sentence, 0)]]
    parts += [[*_finding(finding, explained)] for finding in findings]
    parts += [[*_block(block, 0, explained)] for block in blocks]
    # A name from the file must not reach the terminal as a control code.
    return _CONTROLS.sub("\ufffd", "\n\n".join("\n".join(part) for part in parts if part))


def _finding(finding: Finding, explained: set[str]) -> Iterator[str]:
    yield finding.heading
    for note in finding.notes:
        yield from _wrapped(f"Note: {note}", 2)
    for decision in finding.decisions:
        yield from ["", f"  Rule: {decision.text}"]
        for note in decision.notes:
            yield from _wrapped(f"Note: {note}", 2)
        for block in decision.blocks():
            yield from ["", *_block(block, 2, explained)]
    for block in finding.blocks():
        yield from [""] * bool(finding.decisions) + [*_block(block, 2, explained)]


def _block(block: Block, indent: int, explained: set[str]) -> Iterator[str]:
    """A table under its question. A legend is printed only the first time."""
    yield " " * indent + block.question
    table = [block.head, *block.rows] if block.rows else []
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for title, *cells in table:
        figures = (cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True))
        yield "   ".join([" " * (indent + 2) + title.ljust(widths[0]), *figures]).rstrip()
    if block.legend not in explained:
        explained.add(block.legend)
        yield from _wrapped(block.legend, indent + 2)
    for note in block.notes:
        yield from _wrapped(f"Note: {note}", indent + 2)


def _wrapped(text: str, indent: int) -> list[str]:
    lines = textwrap.wrap(text, _WIDTH - indent, break_long_words=False, break_on_hyphens=False)
    return [" " * indent + line for line in lines]
