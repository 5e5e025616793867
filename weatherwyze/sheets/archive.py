"""Measures a workbook before it is loaded.

calamine allocates the whole rectangle between a sheet's outermost values, and aborts the process
when it cannot. A workbook's stated dimensions may be wrong, so the cells themselves are measured.
"""

import io
import zipfile
from xml.parsers import expat

from openpyxl.utils import column_index_from_string

from weatherwyze.sheets import limits, messages
from weatherwyze.sheets.messages import SheetError

_CHUNK_BYTES = 1 << 20
_DIGITS = "0123456789"


def measured_copy(data: bytes) -> bytes:
    """The workbook's XML parts, packed again, so that what gets loaded is exactly what was measured."""
    packed = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(data)) as source,
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy,
    ):
        cells_left = limits.MAX_CELLS
        for part in _xml_parts(source):
            extent = _Extent(cells_left)
            parser = expat.ParserCreate()
            parser.StartElementHandler = extent.visit
            parser.StartDoctypeDeclHandler = _refuse_doctype
            with source.open(part) as reader, copy.open(part.filename, "w") as writer:
                while chunk := reader.read(_CHUNK_BYTES):
                    parser.Parse(chunk)
                    writer.write(chunk)
            cells_left -= extent.cells
    return packed.getvalue()


def _xml_parts(source: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    parts = {part.filename: part for part in source.infolist()}
    if sum(part.file_size for part in parts.values()) > limits.MAX_UNPACKED_BYTES:
        raise SheetError(messages.UNPACKS_TOO_LARGE)
    if len(parts) > limits.MAX_WORKBOOK_PARTS:
        raise SheetError(messages.TOO_MANY_PARTS)
    methods = {part.compress_type for part in parts.values()}
    if "xl/workbook.xml" not in parts or methods - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise SheetError(messages.DAMAGED_WORKBOOK)
    return [
        part
        for name, part in parts.items()
        if name.endswith((".xml", ".rels")) and name.startswith(("xl/", "_rels/", "[Content_Types]"))
    ]


def _refuse_doctype(*_declaration: object) -> None:
    raise SheetError(messages.DAMAGED_WORKBOOK)


class _Extent:
    """Follows one XML part, and refuses as soon as its values reach too far."""

    def __init__(self, most_cells: int) -> None:
        self._most_cells = most_cells
        self._in_sheet = False
        self._row = self._cell_row = self._column = 0
        self._height = self._width = self._filled_rows = 0

    @property
    def cells(self) -> int:
        return self._height * self._width

    def visit(self, tag: str, attributes: dict[str, str]) -> None:
        if ":" in tag:
            tag = tag.partition(":")[2]
        if not self._in_sheet:
            self._in_sheet = tag == "sheetData"
            if tag == "sst" and int(attributes.get("uniqueCount", 0)) > limits.MAX_CELLS:
                raise SheetError(messages.TOO_MANY_CELLS)
        elif tag == "c":
            self._enter_cell(attributes.get("r"))
        elif tag in ("v", "is"):
            # Only values count: formatting often runs to the edge of a sheet, and is never loaded.
            if self._cell_row > self._height or self._column > self._width:
                self._grow()
        elif tag == "row":
            self._row = int(attributes.get("r", self._row + 1))
            self._column = 0

    def _enter_cell(self, reference: str | None) -> None:
        if reference is None:
            self._cell_row = self._row
            self._column += 1
        else:
            letters = reference.rstrip(_DIGITS)
            self._cell_row = int(reference[len(letters) :])
            self._column = column_index_from_string(letters)

    def _grow(self) -> None:
        self._filled_rows += self._cell_row > self._height
        self._height = max(self._height, self._cell_row)
        self._width = max(self._width, self._column)
        if self._filled_rows > limits.MAX_ROWS + limits.HEADER_SEARCH_ROWS:
            raise SheetError(messages.TOO_MANY_ROWS)
        if self.cells > self._most_cells:
            raise SheetError(messages.TOO_MANY_CELLS)
