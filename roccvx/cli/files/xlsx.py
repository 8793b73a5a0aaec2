"""One more column in an xlsx workbook (ECMA-376, part 1, sections 18.3 and 18.5).

Libraries that load and save a workbook drop its charts and its formulas' values. So every part is
copied as it is, but for one sheet and the ranges by which its rows are sorted and filtered.
"""

import posixpath
import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, BinaryIO, NamedTuple
from urllib.parse import unquote
from xml import sax
from xml.dom import minidom
from xml.parsers.expat import ExpatError
from xml.sax.saxutils import XMLGenerator
from zipfile import BadZipFile, ZipFile

from roccvx.cli.files.header import Header
from roccvx.cli.files.source import Source
from roccvx.errors import InputError

_LAST_COLUMN = 16384
_NOT_XLSX = (KeyError, BadZipFile, ExpatError, sax.SAXException)


class _Range(NamedTuple):
    """Columns and rows, counted from 1, with both ends included."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def of(cls, reference: str) -> "_Range":
        corners = [corner.strip("$") for corner in reference.rpartition("!")[2].split(":")]
        rows = [int(re.sub(r"\D", "", corner) or 0) for corner in corners]
        return cls(_column(corners[0]), rows[0], _column(corners[-1]), rows[-1] or 2**20)

    def holds(self, header: Header) -> bool:
        """Whether the range takes in the top of the first named column."""
        across = self.left <= header.positions[0] + 1 <= self.right
        return across and self.top <= header.row + 1 <= self.bottom

    def widened(self, column: int, mark: str = "") -> str:
        corners = (self.left, max(self.top, 1)), (max(self.right, column), self.bottom)
        return ":".join(f"{mark}{_letters(x)}{mark}{y}" for x, y in corners)


class _Package:
    """The parts that bear on one sheet. Their names match in any letter case."""

    def __init__(self, archive: ZipFile, title: str, header: Header) -> None:
        self.archive = archive
        self.names = {unquote(name).lower(): name for name in archive.namelist()}
        self.book_name = [*self._links("", "officeDocument").values(), ""][0]
        self.book = self._parsed(self.book_name)
        sheets = _elements(self.book, "sheet")
        self.index = {sheet.getAttribute("name"): n for n, sheet in enumerate(sheets)}[title]
        link = {key.rpartition(":")[2]: x for key, x in sheets[self.index].attributes.items()}["id"]
        self.sheet_name = self._links(self.book_name, "worksheet")[link]
        self.table_name = ""
        self.table: Any = None
        for name in self._links(self.sheet_name, "table").values():
            if _Range.of((table := self._parsed(name)).getAttribute("ref")).holds(header):
                self.table_name, self.table = name, table

    def _parsed(self, name: str) -> Any:
        return minidom.parseString(self.archive.read(name)).documentElement

    def _links(self, part: str, kind: str) -> dict[str, str]:
        """The parts of some kind to which `part` refers, by the id of the relationship."""
        folder, file = posixpath.split(f"/{part}")
        listing = self.names.get(posixpath.join(folder, "_rels", f"{file}.rels")[1:].lower())
        found = {}
        for link in _elements(self._parsed(listing), "Relationship") if listing else ():
            if link.getAttribute("Type").endswith(f"/{kind}"):
                target = posixpath.normpath(posixpath.join(folder, link.getAttribute("Target")))
                found[link.getAttribute("Id")] = self.names[unquote(target[1:]).lower()]
        return found


def totals_rows(path: Path, title: str, header: Header) -> range:
    """The rows in which the sheet's table, if it has one, shows its totals."""
    with suppress(*_NOT_XLSX), ZipFile(path) as archive:
        if table := _Package(archive, title, header).table:
            end = _Range.of(table.getAttribute("ref")).bottom + 1
            return range(end - int(table.getAttribute("totalsRowCount") or 0), end)
    return range(0)


def add_column(
    source: Source, title: str, header: Header, cells: Mapping[int, str], out: BinaryIO
) -> None:
    """Copy the workbook, with `cells` (by row) in the first free column beside the header."""
    try:
        with ZipFile(source.path) as old, ZipFile(out, "w") as new:
            package = _Package(old, title, header)
            column = _free_column(source, package, header, max(cells))
            edited = _widened(package, header, column, cells[header.row])
            for entry in old.infolist():
                zip64 = entry.file_size > 2**30  # the part may grow past what plain ZIP holds
                with old.open(entry) as part, new.open(entry, "w", force_zip64=zip64) as copy:
                    if entry.filename == package.sheet_name:
                        sax.parse(part, _Lengthener(copy, header, column, cells))
                    elif entry.filename in edited:
                        copy.write(edited[entry.filename].ownerDocument.toxml("utf-8"))
                    else:
                        shutil.copyfileobj(part, copy)
    except _NOT_XLSX:
        raise InputError(f"{source.name} is not an xlsx workbook; save it as one") from None


def _free_column(source: Source, package: _Package, header: Header, last_row: int) -> int:
    """Rows sort together only if no empty column parts the new one from the others."""
    table = package.table and _Range.of(package.table.getAttribute("ref"))
    survey = _Survey(range(header.row, max(last_row, table.bottom if table else 0) + 1))
    with package.archive.open(package.sheet_name) as part:
        sax.parse(part, survey)
    column = table.right if table else max(n + 1 for n, x in enumerate(header.cells) if x.strip())
    while (column := column + 1) in survey.used:
        if table:
            raise InputError(
                f"column {_letters(column)} of {source.name}, beside the table, is in use; "
                "insert an empty column there"
            )
    if table and package.table.getAttribute("tableType") not in ("", "worksheet"):
        raise InputError(
            f"the table in {source.name} is filled by a query, whose refresh would part the rows "
            "from their decisions; unlink it, or convert it to a range"
        )
    if column > _LAST_COLUMN:
        raise InputError("the sheet's last column is in use; clear the columns beside the table")
    return int(column)


def _widened(package: _Package, header: Header, column: int, title: str) -> dict[str, Any]:
    """The workbook's and the table's parts, by name, with ranges that reach the new column."""
    edited = {}
    for name in _elements(package.book, "definedName"):
        key = name.getAttribute("name"), name.getAttribute("localSheetId")
        if key == ("_xlnm._FilterDatabase", str(package.index)) and "#REF" not in name.toxml():
            sheet, mark, reference = name.firstChild.data.rpartition("!")
            if (filtered := _Range.of(reference)).holds(header):
                name.firstChild.data = sheet + mark + filtered.widened(column, "$")
                edited[package.book_name] = package.book
    if table := package.table:
        for each in table, *_elements(table, "autoFilter"), *_elements(table, "sortState"):
            each.setAttribute("ref", _Range.of(each.getAttribute("ref")).widened(column))
        columns = _elements(table, "tableColumn")
        added = table.ownerDocument.createElement(columns[0].tagName)
        added.setAttribute("id", str(1 + max(int(each.getAttribute("id")) for each in columns)))
        added.setAttribute("name", title)
        columns[0].parentNode.appendChild(added)
        columns[0].parentNode.setAttribute("count", str(len(columns) + 1))
        edited[package.table_name] = table
    return edited


class _Cursor(sax.ContentHandler):
    """Follows a sheet's rows and cells, which need not state their places."""

    row = column = 0

    def advance(self, name: str, attributes: Any) -> str:
        """Move to an element, and return its name without a prefix."""
        if (tag := name.rpartition(":")[2]) == "row":
            self.row, self.column = int(attributes.get("r", self.row + 1)), 0
        elif tag == "c":
            self.column = _column(attributes.get("r", "")) or self.column + 1
        return tag


class _Survey(_Cursor):
    """Finds the columns that hold a value, a formula or a merged cell within some rows."""

    def __init__(self, rows: range) -> None:
        self.rows = rows
        self.used: set[int] = set()

    def startElement(self, name: str, attrs: Any) -> None:
        tag = self.advance(name, attrs)
        if tag in ("v", "f", "is") and self.row in self.rows:
            self.used.add(self.column)
        elif tag == "mergeCell":
            merged = _Range.of(attrs["ref"])
            if merged.top < self.rows.stop and merged.bottom >= self.rows.start:
                self.used.update(range(merged.left, merged.right + 1))


class _Lengthener(_Cursor, XMLGenerator):
    """Copies a sheet, with new cells in one column. An empty cell there lends its style."""

    def __init__(self, out: IO[bytes], header: Header, new: int, cells: Mapping[int, str]) -> None:
        XMLGenerator.__init__(self, out, "utf-8", short_empty_elements=True)
        self.header, self.new, self.cells = header, new, cells
        self.pending: str | None = None
        self.style: str | None = None
        self.replaced = False

    def startElement(self, name: str, attrs: Any) -> None:
        tag, attributes = self.advance(name, attrs), dict(attrs)
        if tag == "row":
            self.pending, self.style = self.cells.get(self.row), None
            attributes.pop("spans", None)
        elif tag == "c" and self.pending:
            self.replaced = self.column == self.new
            if self.replaced or (self.row == self.header.row and self.column < self.new):
                self.style = attributes.get("s")
            if self.column >= self.new:
                self._write_pending(name.removesuffix(tag))
        elif tag in ("dimension", "autoFilter", "sortState"):
            covered = _Range.of(attributes.get("ref", ""))
            if covered.holds(self.header):
                attributes["ref"] = covered.widened(self.new)
        if not self.replaced:
            XMLGenerator.startElement(self, name, attributes)  # type: ignore[arg-type]

    def endElement(self, name: str) -> None:
        if self.pending and name.rpartition(":")[2] == "row":
            self._write_pending(name.removesuffix("row"))
        if not self.replaced:
            XMLGenerator.endElement(self, name)
        self.replaced = False

    def _write_pending(self, prefix: str) -> None:
        cell = {"r": f"{_letters(self.new)}{self.row}", "t": "inlineStr", "s": self.style or "0"}
        elements: Any = {"c": cell, "is": {}, "t": {"xml:space": "preserve"}}
        for tag, attributes in elements.items():
            XMLGenerator.startElement(self, prefix + tag, attributes)
        self.characters(self.pending or "")
        for tag in reversed(elements):
            XMLGenerator.endElement(self, prefix + tag)
        self.pending = None


def _elements(root: Any, tag: str) -> list[Any]:
    return list(root.getElementsByTagNameNS("*", tag))


def _column(reference: str) -> int:
    letters = reference.rstrip("$0123456789").upper()
    return sum((ord(letter) - ord("@")) * 26**place for place, letter in enumerate(letters[::-1]))


def _letters(column: int) -> str:
    higher, last = divmod(column - 1, 26)
    return _letters(higher) + chr(ord("A") + last) if column else ""
