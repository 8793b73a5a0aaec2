"""A whole analysis: each detector's finding, and the tables that set them side by side."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from roccvx.rounding import cases
from roccvx.summary.blocks import Block, percent, pvalue, show
from roccvx.summary.finding import ALTERNATIVES, Finding
from roccvx.uncertainty.interval import Comparison

if TYPE_CHECKING:
    from roccvx.summary.allocation import Allotment
    from roccvx.uncertainty.multiplicity import Homogeneity


@dataclass(frozen=True)
class Pair:
    """The test of two detectors' AUCs, or in `error` why there is none."""

    first: str
    second: str
    comparison: Comparison | None
    subgroup: str | None = None
    error: str | None = None


@dataclass(frozen=True)
class Spread:
    """The test of whether a score's subgroups differ in one figure, or why there is none."""

    score: str
    figure: str
    test: "Homogeneity | None"
    error: str | None = None


@dataclass(frozen=True, kw_only=True)
class Result:
    """All that the terminal, the JSON and the report show.

    Attributes
    ----------
    title : str
    findings : sequence of Finding
    source : sequence of str
        Sentences on what was read, and on the rows left out.
    area_method : str or None
        The `method` of `auc_interval`, if it is known.
    by : str or None
        The column that names the subgroups.
    pairs : sequence of Pair
    spreads : sequence of Spread
    allotments : sequence of Allotment
    """

    title: str
    findings: Sequence[Finding]
    source: Sequence[str] = ()
    area_method: str | None = None
    by: str | None = None
    pairs: Sequence[Pair] = ()
    spreads: Sequence[Spread] = ()
    allotments: "Sequence[Allotment]" = ()

    def blocks(self) -> Iterator[Block]:
        """The tables about several detectors."""
        if any(finding.decisions for finding in self.findings[1:]):
            yield self._overview()
        yield from (allotment.block() for allotment in self.allotments)
        if self.pairs:
            yield self._pairs()
        if self.spreads:
            yield self._spreads()

    def to_dict(self) -> dict[str, Any]:
        """The saved form of the tests and the allocations."""
        comparisons = [
            {"first": pair.first, "second": pair.second, "subgroup": pair.subgroup}
            | (pair.comparison.to_dict() if pair.comparison else {"pvalue": None})
            | {"adjusted_pvalue": adjusted, "error": pair.error}
            for pair, adjusted in zip(self.pairs, self._adjusted(), strict=True)
        ]
        spreads = [
            {"score": spread.score, "figure": spread.figure}
            | (spread.test.to_dict() if spread.test else {"pvalue": None})
            | {"error": spread.error}
            for spread in self.spreads
        ]
        allocations = [allotment.to_dict() for allotment in self.allotments]
        return {"comparisons": comparisons, "subgroup_tests": spreads, "allocations": allocations}

    def pair_method(self) -> str:
        """The sentence on how AUCs were compared."""
        tests = [pair.comparison for pair in self.pairs if pair.comparison]
        if not tests:
            return ""
        sides = " or ".join(dict.fromkeys(ALTERNATIVES[test.alternative] for test in tests))
        text = f"AUCs were compared by DeLong's test, {sides}"
        if any(test.df < math.inf for test in tests):
            text += ", with a Student's t reference"
        if len(tests) > 1:
            text += f"; Holm's method adjusts the {len(tests)} p-values, but not the intervals"
        return f"{text}."

    def spread_method(self) -> str:
        """The sentence on how subgroups were compared."""
        if not any(spread.test for spread in self.spreads):
            return ""
        return (
            "Subgroups were taken as independent and compared by Cochran's Q, with standard errors "
            "recovered from their intervals."
        )

    def _adjusted(self) -> list[float | None]:
        """Holm's p-values. The family is every pair that has a test."""
        from roccvx.uncertainty.multiplicity import holm

        tested = [pair.comparison.pvalue for pair in self.pairs if pair.comparison]
        adjusted = iter(holm(tested).tolist() if tested else ())
        return [next(adjusted) if pair.comparison else None for pair in self.pairs]

    def _overview(self) -> Block:
        lines = [
            (finding.name, {"AUC": str(finding.area.shown) if finding.area else ""} | headline)
            for finding in self.findings
            for headline in [decision.headline() for decision in finding.decisions] or [{}]
        ]
        head = [*dict.fromkeys(title for _, cells in lines for title in cells)]
        rows = [[name, *(cells.get(title, "") for title in head)] for name, cells in lines]
        level = percent(next(d.level for finding in self.findings for d in finding.decisions))
        legend = f"Any figures in brackets are {level} intervals."
        return Block("How do the rules compare?", ["", *head], rows, legend)

    def _pairs(self) -> Block:
        rows, notes, levels = [], [], set()
        for pair, adjusted in zip(self.pairs, self._adjusted(), strict=True):
            name = f"{pair.first} - {pair.second}"
            name += "" if pair.subgroup is None else f", {self.by} = {pair.subgroup}"
            if (test := pair.comparison) and adjusted is not None:
                rows.append([name, *show(test.difference), pvalue(test.pvalue), pvalue(adjusted)])
                notes += [f"{name}: {note}" for note in test.notes]
                levels.add(percent(test.difference.confidence_level))
            else:
                notes.append(f"{name} has no test: {pair.error}.")
        width = 5 if len(rows) > 1 else 4
        head = ["", "Difference", f"{' or '.join(sorted(levels))} interval", "p", "Holm's p"]
        body = [row[:width] for row in rows]
        return Block("Do the AUCs differ?", head[:width], body, self.pair_method(), notes)

    def _spreads(self) -> Block:
        rows, notes = {}, []
        for spread in self.spreads:
            name = f"{spread.score}, {spread.figure}"
            if test := spread.test:
                rows[name] = [f"{test.statistic:.2f}", cases(test.df), pvalue(test.pvalue)]
                notes += [f"{name}: {note}" for note in test.notes]
            else:
                notes.append(f"{name} has no test: {spread.error}.")
        question = f"Do the subgroups by {self.by} differ?"
        return Block.of(question, ["Q", "df", "p"], rows, self.spread_method(), notes)
