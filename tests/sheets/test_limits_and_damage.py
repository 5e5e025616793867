import io
import zipfile
from contextlib import suppress
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.styles import Font

from weatherwyze.sheets import MAX_FILE_BYTES, MAX_ROWS, SheetError, limits

SHEET = "xl/worksheets/sheet1.xml"
HEADER = ["Name", "Start Time", "End Time", "Latitude", "Longitude"]
ROW = ["Roof", datetime.fromisoformat("2027-01-14 00:00"), "1/14/2027 2:30 PM", 42.33, -83.05]
EDITS = st.lists(st.tuples(st.integers(0, 10_000), st.integers(0, 3), st.binary(max_size=3)), max_size=4)
MARKUP_EDITS = st.lists(
    st.tuples(st.integers(0, 10_000), st.integers(0, 1), st.text("019-.eAZ", max_size=9).map(str.encode)),
    max_size=2,
)


@pytest.fixture(scope="module")
def workbook(xlsx):
    return xlsx(HEADER, ROW)


def rewritten(workbook, name, change):
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook)) as source, zipfile.ZipFile(packed, "w") as copy:
        for part in source.namelist():
            copy.writestr(part, change(source.read(part)) if part == name else source.read(part))
    return packed.getvalue()


def with_rows(workbook, rows):
    return rewritten(workbook, SHEET, lambda xml: xml.replace(b"</sheetData>", rows + b"</sheetData>"))


def damaged(data, edits):
    for position, removed, inserted in edits:
        at = position % len(data)
        data = data[:at] + inserted + data[at + removed :]
    return data


@pytest.mark.slow
def test_the_row_limit_is_exact(read):
    full = "Start,End\n\n" + "2027-01-14 08:00,2027-01-14 09:00\n" * MAX_ROWS
    assert len(read(full)) == 100_000
    with pytest.raises(SheetError, match="more than 100,000 rows"):
        read(full + "one,more")


def test_a_workbook_with_too_many_rows(read, workbook):
    with pytest.raises(SheetError, match="more than 100,000 rows"):
        read(with_rows(workbook, b"<row><c><v>1</v></c></row>" * (MAX_ROWS + 100)))


@pytest.mark.parametrize(
    ("unit", "count", "words"),
    [
        (b"x", MAX_FILE_BYTES + 1, "larger than 50 MB"),
        (b",", 100_001, "longer than 100,000 characters"),
        (b"\n", 2_000_000, "more than 100,000 rows"),
    ],
)
def test_oversized_text(read, unit, count, words):
    with pytest.raises(SheetError, match=words):
        read(unit * count)


def test_a_workbook_that_unpacks_too_large(read, workbook):
    packed = io.BytesIO(workbook)
    with (
        zipfile.ZipFile(packed, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/padding.xml", "w") as part,
    ):
        for _ in range(301):
            part.write(b" " * limits.MEGABYTE)
    with pytest.raises(SheetError, match="unpacks to more than 300 MB"):
        read(packed.getvalue())


@pytest.mark.parametrize(
    "rows",
    [
        b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>',
        b"<row><c t='inlineStr' r = 'xfd1048576'><is><t>x</t></is></c></row>",
        b'<row r="1048576">' + b"<c/>" * 16_000 + b"<c><v>1</v></c></row>",
    ],
    ids=["plain", "unusual markup", "no references"],
)
def test_a_far_value_is_refused_whatever_the_stated_dimensions(read, workbook, rows):
    with pytest.raises(SheetError, match="spans more than 6,000,000 cells"):
        read(with_rows(workbook, rows))


def test_far_formatting_is_harmless(read, xlsx):
    data = xlsx(HEADER, ROW, edit=lambda book: setattr(book.active["B2"], "font", Font(bold=True)))
    [row] = read(with_rows(data, b'<row r="1048576"><c r="XFD1048576" s="2"/></row>'))
    assert row.problem is None


@pytest.mark.parametrize("serial", [b"-1", b"1e20", b"2958465.9999999", b"1e400", b"0.5"])
def test_an_impossible_date_cell_spoils_only_its_own_row(read, workbook, serial):
    good, bad = read(with_rows(workbook, b'<row r="3"><c r="B3" s="1"><v>%s</v></c></row>' % serial))
    assert good.problem is None
    assert '"Start Time" holds' in bad.problem.text("en")


def test_a_cell_that_makes_the_reader_panic_is_reported_as_damage(read, workbook):
    with pytest.raises(SheetError, match="damaged"):
        read(with_rows(workbook, b'<row r="3"><c r="B3" s="1"><v>-1e20</v></c></row>'))


def test_unreadable_formats_spoil_only_the_rows_at_midnight(read, workbook):
    data = rewritten(workbook, "xl/styles.xml", lambda xml: xml.replace(b"gray125", b"tartan"))
    assert "a date with no time" in read(data)[0].problem.text("en")


def test_entities_are_never_expanded(read, workbook):
    with pytest.raises(SheetError, match="damaged"):
        read(rewritten(workbook, SHEET, lambda xml: b'<!DOCTYPE worksheet [<!ENTITY a "b">]>' + xml))


@given(EDITS)
def test_a_damaged_archive_gives_rows_or_a_refusal(read, workbook, edits):
    with suppress(SheetError):
        read(damaged(workbook, edits))


@given(st.sampled_from([SHEET, "xl/styles.xml", "xl/workbook.xml", "xl/sharedStrings.xml"]), MARKUP_EDITS)
def test_damaged_markup_gives_rows_or_a_refusal(read, workbook, part, edits):
    with suppress(SheetError):
        read(rewritten(workbook, part, lambda xml: damaged(xml, edits)))


@given(EDITS)
def test_damaged_text_gives_rows_or_a_refusal(read, edits):
    text = ",".join(HEADER) + '\n"Roof, north",2027-01-14T08:00-05:00,14 janv. 2027 14 h 30,42.33,-83.05\n'
    with suppress(SheetError):
        read(damaged(text.encode(), edits))


CELLS = st.text(st.characters(codec="utf-8", exclude_characters='"\r\n')) | st.from_regex(
    r"[0-9]{1,4}[-/][0-9]{1,2}[-/][0-9]{1,4} [0-9]{1,2}:[0-9]{2}( PM|[-+][0-9]{2})?", fullmatch=True
)


@given(st.lists(st.lists(CELLS, max_size=5), max_size=5))
@pytest.mark.slow
def test_no_row_vanishes_and_a_row_without_a_problem_is_usable(read, table):
    rows = read("\n".join(",".join(cells) for cells in [HEADER, *(["Job", *cells] for cells in table)]))
    assert [row.number for row in rows] == list(range(2, len(table) + 2))
    assert all(row.problem or row.start < row.end for row in rows)
