import io
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from weatherwyze.sheets import write_results


def opened(data):
    return openpyxl.load_workbook(io.BytesIO(data)).active


def test_layout_and_colours():
    statuses = ["go", "caution", "stop", "unknown"]
    rows = ([number, status.title(), "word " * 40] for number, status in enumerate(statuses, start=2))
    sheet = opened(write_results(["Row", "Status", "Summary"], rows, iter(statuses), status_column=1))
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:C5")
    assert all(cell.font.bold for cell in sheet[1])
    assert [cell.value for cell in sheet["A"]] == ["Row", 2, 3, 4, 5]
    assert [cell.fill.start_color.rgb[2:] for cell in sheet["B"][1:]] == [
        "C6EFCE",
        "FFEB9C",
        "FFC7CE",
        "D9D9D9",
    ]
    assert [sheet.column_dimensions[letter].width for letter in "ABC"] == [10, 11, 90]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "#N/A", "00420", "_x0041_", "a\nb"])
def test_text_stays_text(text):
    data = write_results([text], [[text]], ["go"])
    assert [cell.data_type for cell in opened(data)["A"]] == ["s", "s"]
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(data)).read("xl/worksheets/sheet1.xml")
    sheet = CalamineWorkbook.from_filelike(io.BytesIO(data)).get_sheet_by_index(0, load_merged_cells=False)
    assert sheet.to_python() == [[text], [text]]


def test_values_that_a_workbook_cannot_hold():
    sheet = opened(write_results(list("abcd"), [["a\x00\x1b\ud800\uffffb", float("nan"), None, 1.5]], ["go"]))
    assert [cell.value for cell in sheet[2]] == ["a    b", None, None, 1.5]


def test_no_rows():
    assert list(opened(write_results(["Status"], [], [])).values) == [("Status",)]


@settings(max_examples=25)
@given(st.lists(st.text(st.characters()), min_size=1, max_size=5))
def test_any_text_gives_a_workbook_that_opens(texts):
    sheet = opened(write_results(texts, [texts], ["stop"]))
    assert all(cell.data_type != "f" for row in sheet for cell in row)
