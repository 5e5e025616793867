"""Files that could lose a row, or give it another time or place, with nothing said."""

from datetime import UTC, date, datetime, time

import pytest

HEADER = "Name,Start,End,Postal Code,Notes\n"
WINDOW = "2027-01-14 08:00,2027-01-14 12:00"
EIGHT = datetime(2027, 1, 14, 13, tzinfo=UTC)


def cell(month, day, hour=0):
    return datetime.combine(date(2027, month, day), time(hour))


def test_ditto_marks_swallow_no_row(read):
    rows = read(f'{HEADER}A,{WINDOW},48226,"\nB,{WINDOW},60601,\nC,{WINDOW},44113,"\nD,{WINDOW},02134,')
    assert [(row.number, row.name, row.postal_code) for row in rows] == [
        (2, "A", "48226"),
        (3, "B", "60601"),
        (4, "C", "44113"),
        (5, "D", "02134"),
    ]


def test_a_stray_quote_that_an_inch_mark_closes_gives_no_job_anothers_place(read):
    first, second = read(f'{HEADER}"Roof,{WINDOW},48226,\nPipe 3",{WINDOW},60601,')
    assert first.problem
    assert (second.name, second.postal_code) == ('Pipe 3"', "60601")


def test_a_note_of_several_lines_is_still_one_row(read):
    [row] = read(f'{HEADER}A,{WINDOW},48226,"Bring:\ntar, nails, felt, rope, a ladder\nCall at, 8:00"')
    assert row.problem is None


def test_rows_that_a_sort_put_above_the_header_are_read(read):
    rows = read(f"Week of,2027-01-11,2027-01-17\nAttic,{WINDOW},48226,\n{HEADER}Roof,{WINDOW},60601,")
    assert [(row.number, row.name, row.start) for row in rows] == [(2, "Attic", EIGHT), (4, "Roof", EIGHT)]


def test_a_pasted_list_is_read_by_its_own_header(read):
    rows = read(
        f"Start,End,ZIP,Work Order\n{WINDOW},48226,60601\nStart,End,Work Order,ZIP\n{WINDOW},44113,02134"
    )
    assert [(row.number, row.postal_code) for row in rows] == [(2, "48226"), (4, "02134")]


@pytest.mark.parametrize("hours", ["8:00-9:00", "08:00-10:00", "11:00-1:00"])
def test_a_range_of_hours_is_not_a_time_with_an_offset(read, hours):
    [row] = read(f"Date,Start,End\n2027-01-14,{hours},16:00")
    assert f'"Start" holds "2027-01-14 {hours}", which could be a range' in row.problem.text("en")


def test_one_offset_that_settles_a_repeated_time_is_read(read):
    [row] = read("Start,End\n2027-11-07 01:30-05:00,2027-11-07 04:00")
    assert (row.problem, row.start) == (None, datetime(2027, 11, 7, 6, 30, tzinfo=UTC))


def test_a_time_cell_that_hides_another_day_than_the_date_column_gets_a_message(read, xlsx):
    """A cell shown as 8:00 keeps the day of the row that it was copied from."""
    times = [cell(1, 14, 8), cell(1, 14, 12)]
    same, other = read(xlsx(["Date", "Start", "End"], [cell(1, 14), *times], [cell(1, 15), *times]))
    assert (same.problem, same.start) == (None, EIGHT)
    assert 'but "Date" holds "2027-01-15"' in other.problem.text("en")


@pytest.mark.parametrize(("other_day", "doubted"), [(5, True), (26, False)])
def test_dates_that_excel_may_have_turned_round_get_a_message(read, xlsx, other_day, doubted):
    """An American Excel makes 02/03/2027 the third of February, and leaves 25/02/2027 as text."""
    turned, text, _ = read(
        xlsx(
            ["Start", "End"],
            [cell(2, 3, 8), cell(2, 3, 12)],
            ["25/02/2027 08:00", "25/02/2027 12:00"],
            [cell(2, other_day, 8), cell(2, other_day, 12)],
        )
    )
    assert text.problem is None
    assert ("Excel may have swapped" in (turned.problem.text("en") if turned.problem else "")) == doubted


@pytest.mark.parametrize("header", ["TZ", "Fuseau", "Site Time Zone"])
def test_a_rows_own_zone_is_not_passed_over(read, header):
    [row] = read(f"Start,End,{header}\n{WINDOW},America/Los_Angeles")
    assert row.start == datetime(2027, 1, 14, 16, tzinfo=UTC)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("name", ["Toiture de l’école", "Ñ", "Peña", "Œil-de-bœuf à 3° – ½ €"])
def test_each_of_excels_encodings_is_read(read, encoding, name):
    text = f"Nom\tDébut\tFin\tÉquipe\r\n{name}\t14 févr. 2027 8 h\t14 févr. 2027 12 h\tÉlan\r\n"
    [row] = read(("\ufeff" * (encoding == "utf-16-be") + text).encode(encoding))
    assert (row.name, row.crew, row.start) == (name, "Élan", EIGHT.replace(month=2))
