from datetime import UTC, datetime

import pytest

from weatherwyze.sheets import SheetError


def windows(*pairs):
    return "Start Time;End Time\n" + "\n".join(f"{start};{end}" for start, end in pairs)


def mornings(*days):
    return windows(*((f"{day} 08:00", f"{day} 09:00") for day in days))


@pytest.mark.parametrize(
    "written",
    [
        "2027-03-25 14:30",
        "2027/3/25 14:30:00.000",
        "2027-03-25T14:30:00",
        "20270325 14:30",
        "2027-03-25T18:30Z",
        "2027-03-25 18:30 UTC",
        "2027-03-25 11:30-07:00",
        "2027-03-26 00:00:00 +0530",
        "3/25/2027 2:30 PM",
        "3/25/27, 2:30\u202fpm",
        "25/03/2027 2:30\u00a0p.m.",
        "25.03.2027 14h30",
        "25-Mar-27 14:30",
        "Mar 25, 2027 2:30 PM",
        "Mar. 25 2027 2:30 PM",
        "Thursday, March 25th, 2027 at 2:30 PM",
        "jeudi 25 mars 2027 à 14 h 30",
        "46471.6041666667",
        "46471,6041666667",
    ],
)
def test_ways_to_write_one_time(read, written):
    [row] = read(windows((written, "2027-03-26 08:00")))
    assert (row.start, row.problem) == (datetime(2027, 3, 25, 18, 30, tzinfo=UTC), None)
    assert row.start.tzinfo is UTC


@pytest.mark.parametrize(
    ("written", "instant"),
    [
        ("2027-01-14 12:00 AM", "2027-01-14T05:00Z"),
        ("2027-01-14 12 PM", "2027-01-14T17:00Z"),
        ("1er août 2027 9 h", "2027-08-01T13:00Z"),
        ("mar. 2 févr. 2027 9 h 05", "2027-02-02T14:05Z"),
        ("4/4/2027 08:00", "2027-04-04T12:00Z"),
        ("2027-11-07 01:30-05:00", "2027-11-07T06:30Z"),
    ],
)
def test_known_instants(read, written, instant):
    assert read(windows((written, "")))[0].start == datetime.fromisoformat(instant)


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("", "is empty"),
        ("tomorrow", "cannot be read"),
        ("08:00", "cannot be read"),
        ("March 25 08:00", "cannot be read"),
        ("2027-02-30 08:00", "cannot be read"),
        ("2027-25-03 08:00", "cannot be read"),
        ("2027-03-25 14:30 PM", "cannot be read"),
        ("2027-03-25 14:30 PST", "cannot be read"),
        ("2027-03-25 08:00-17:00", "cannot be read"),
        ("0001-01-01 00:00+14:00", "cannot be read"),
        ("2027-03-25", "a date with no time"),
        ("March 25, 2027", "a date with no time"),
        ("46471", "a date with no time"),
        ("2027-03-14 02:30", "the clock change skips in America/Toronto"),
        ("2027-11-07 01:30", "2027-11-07 01:30-04:00 for the first or 2027-11-07 01:30-05:00 for the second"),
        ("03/04/2027 08:00", "could be day-month or month-day"),
    ],
)
def test_a_bad_time_names_its_column_and_value(read, written, words):
    [row] = read(windows((written, "2027-03-26 08:00")))
    assert (row.start, row.end) == (None, datetime(2027, 3, 26, 12, tzinfo=UTC))
    assert words in row.problem.text("en")
    for language in ("en", "fr"):
        assert "Start Time" in row.problem.text(language)
        assert written in row.problem.text(language)


def test_the_window_runs_forward_for_at_most_14_days(read):
    ends = ["2027-01-01 07:00", "2027-01-01 08:00", "2027-01-15 08:00", "2027-01-15 08:01"]
    backward, empty, longest, too_long = read(windows(*(("2027-01-01 08:00", end) for end in ends)))
    assert "not after the start" in backward.problem.text("en")
    assert "not after the start" in empty.problem.text("en")
    assert longest.problem is None
    assert "more than 14 days" in too_long.problem.text("en")


@pytest.mark.parametrize(
    ("days", "order", "month"),
    [
        (["03/04/2027"], "dmy", 4),
        (["03/04/2027"], "mdy", 3),
        (["03/04/2027", "25/04/2027"], None, 4),
        (["03/04/2027", "03/25/2027"], None, 3),
        (["03/04/2027", "03/25/2027"], "mdy", 3),
    ],
)
def test_the_order_is_settled_by_choice_or_by_another_date(read, days, order, month):
    rows = read(mornings(*days), date_order=order)
    assert rows[0].start.month == month
    assert not any(row.problem for row in rows)


@pytest.mark.parametrize("other", ["2027-03-25", "25 March 2027", "04/04/2027", "31/02/2027"])
def test_dates_that_prove_no_order(read, other):
    assert "day-month or month-day" in read(mornings("03/04/2027", other))[0].problem.text("en")


def test_a_file_with_both_orders_settles_nothing(read):
    unsure, day_first, month_first = read(mornings("03/04/2027", "25/03/2027", "03/25/2027"))
    assert "day-month (as in row 3) or month-day (as in row 4)" in unsure.problem.text("en")
    assert day_first.start == month_first.start == datetime(2027, 3, 25, 12, tzinfo=UTC)


def test_a_chosen_order_that_the_file_disproves_is_not_used(read):
    for row in read(mornings("03/04/2027", "25/03/2027"), date_order="mdy"):
        assert row.start is None
        assert "row 3 contradicts the chosen order" in row.problem.text("en")


def test_only_times_without_an_offset_need_a_zone(read):
    with_offsets = ("2027-03-25T08:00-04:00", "2027-03-25T16:00Z")
    assert read(windows(with_offsets, ("soon", "")), time_zone=None)[0].problem is None
    with pytest.raises(SheetError, match='"2027-03-25 08:00" in row 3 has no time zone'):
        read(windows(with_offsets, ("2027-03-25 08:00", "")), time_zone=None)


def test_a_rows_own_time_zone_outranks_the_files(read):
    zones = ["america/los angeles", "", "EST"]
    rows = (f"2027-07-01 08:00,2027-07-01 09:00,{zone}\n" for zone in zones)
    own, blank, unknown = read("Start,End,Time Zone\n" + "".join(rows))
    assert (own.start.hour, blank.start.hour, unknown.start) == (15, 12, None)
    assert '"Time Zone" holds "EST", which is not a known time zone' in unknown.problem.text("en")


@pytest.mark.parametrize(
    ("day", "start", "end", "hours"),
    [
        ("2027-03-03", "22:00", "02:00", 4),
        ("2027-03-03", "18:00", "24:00", 6),
        ("2027-03-03", "6 PM", "12 AM", 6),
        ("2027-03-03", "24:00", "2:00", 2),
        ("2027-03-13", "22 h", "6 h", 7),  # the clocks go forward
        ("2027-03-03", "8:00", "5:00", None),
        ("2027-03-03", "8:00", "8:00", None),
        ("2027-03-03", "18:00", "24:30", None),
    ],
)
def test_one_date_column_allows_a_night_shift(read, day, start, end, hours):
    [row] = read(f"Date,Start,End\n{day},{start},{end}\n")
    assert (None if row.problem else (row.end - row.start).total_seconds() / 3600) == hours


@pytest.mark.parametrize("number_format", ["h:mm", "[h]:mm:ss"])
def test_excels_24_00_ends_the_day(read, xlsx, number_format):
    def edit(workbook):
        workbook.active["C2"].number_format = number_format

    [row] = read(xlsx(["Date", "Start", "End"], ["2027-03-03", "18:00", 1], edit=edit))
    assert (row.end.isoformat(), row.problem) == ("2027-03-04T05:00:00+00:00", None)


def test_an_end_date_of_its_own_is_never_moved(read):
    [row] = read("Start Date,Start,End Date,End\n2027-03-03,22:00,2027-03-03,02:00\n")
    assert "not after the start" in row.problem.text("en")
