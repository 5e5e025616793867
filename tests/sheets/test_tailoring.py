"""A row's height, machine, customer and daily hours."""

import io

import openpyxl
import pytest

from tests.sheets.test_import import kinds, planned, saved, stored
from weatherwyze.sheets import SheetError
from weatherwyze.sheets.checks import Turns, check_rows, results_workbook

pytestmark = pytest.mark.anyio

JOB = "Mast;2027-03-02 10:00;2027-03-02 14:00;42.36;-83.07;roofing"
ALL_FOUR = "Hauteur (pi);Équipement;Client;Heures quotidiennes", "200;Small  lift;Harbour Works;7 h à 18 h"


def sheet(headers, *rows):
    return "\n".join([f"Name;Start;End;Latitude;Longitude;Work;{headers}", *(f"{JOB};{row}" for row in rows)])


@pytest.mark.parametrize(
    ("header", "cell", "metres"),
    [
        ("Height", "200 ft", 60.96),
        ("Height", "200'", 60.96),
        ("Height (ft)", "200", 60.96),
        ("work_height_ft", "200", 60.96),
        ("Working height in metres", "60", 60),
        ("Height (ft)", "60 m", 60),
        ("Height [m] (Work Order) (Work Order)", "60", 60),
        ("Hauteur en pieds", "200", 60.96),
        ("HAUTEUR DE TRAVAIL (M)", "12,5", 12.5),
        ("Hauteur", "12,5\u00a0mètres", 12.5),
        ("Height", "N/A", None),
        ("Height restriction", "yes", None),
    ],
)
def test_a_height_takes_its_unit_from_the_cell_or_the_header(read, header, cell, metres):
    [row] = read(sheet(header, cell))
    assert (row.tailoring.height, row.problem) == (metres, None)


@pytest.mark.parametrize(
    ("cell", "hours"),
    [("7:00 – 18:00", "07:00-18:00"), ("7 AM to 6:30 p.m.", "07:00-18:30"), ("de 22h à 6h", "22:00-06:00")],
)
def test_daily_hours_are_read_as_people_write_them(read, cell, hours):
    assert read(sheet("Daily Hours", cell))[0].tailoring.stored_hours == hours


@pytest.mark.parametrize(
    ("header", "cell", "cause"),
    [
        ("Height", "200", "with no unit"),
        ("Height (storeys)", "6", "with no unit"),
        ("Height (ft or m)", "60", "with no unit"),
        ("Height (ft)", "1,200", "no thousands separator"),
        ("Height (ft)", "1.250", "no thousands separator"),
        ("Height (m)", "20-30", "one height"),
        ("Height (m)", "-60", "one height"),
        ("Machine", "#N/A", "the error #N/A"),
        ("Customer", "x" * 251, "250 characters"),
        ("Daily Hours", "8", "07:00-18:00"),
    ],
)
def test_a_doubtful_value_keeps_its_row_from_being_checked(read, header, cell, cause):
    doubtful, plain = read(sheet(header, cell, ""))
    assert cause in doubtful.problem.text("en") and plain.problem is None


def test_a_lifts_height_counts_where_no_better_column_is_there(read):
    assert read(sheet("Lift height (m)", "12"))[0].tailoring.height == 12
    assert read(sheet("Lift height (m);Height (m)", "12;30"))[0].tailoring.height == 30


def test_two_columns_of_heights_are_refused(read):
    with pytest.raises(SheetError, match="Two columns"):
        read(sheet("Height (ft);Height (m)", ";60"))


async def test_a_file_tightens_the_booking_that_it_made_and_an_older_file_loosens_nothing(harness, read):
    service, older = harness.service, read(sheet("Height", ""))
    saved(harness, older)
    assert kinds(saved(harness, read(sheet(*ALL_FOUR)))) == ["changed"]
    assert kinds(saved(harness, older)) == ["unchanged"]
    assert (stored(harness)[0].order.height, stored(harness)[0].booking.daily_hours) == (60.96, "07:00-18:00")

    known = {2: stored(harness)[0]}
    checked = await check_rows(service.checker, Turns(service.settings), older, stored=known)
    assert "Small lift" in checked[0].report()["summary"]
    headers, cells = openpyxl.load_workbook(io.BytesIO(results_workbook(checked))).active.values
    assert list(zip(headers, cells, strict=True))[-4:] == [
        ("Height", "200 ft"),
        ("Machine", "Small lift"),
        ("Customer", "Harbour Works"),
        ("Daily hours", "07:00-18:00"),
    ]


async def test_a_row_that_differs_only_in_height_is_not_called_a_repeat(harness, read):
    plan = planned(harness, read(sheet("Height (m)", "5", "60")))
    assert "the job of row 2, with another height" in plan.changes[1].note.text("en")
