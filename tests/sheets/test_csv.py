from datetime import UTC, datetime
from pathlib import Path

import pytest

from weatherwyze.sheets import SheetError, SheetRow

HEADER = "Name,Start Time,End Time,Latitude,Longitude,Postal Code,Work"
WINDOW = "2027-01-14 08:00,2027-01-14 12:00"
ROW = f"Roof,{WINDOW},42.33,-83.05,48226,roofing"
FRENCH_ROW = ROW.replace(",", ";").replace(".", ",")


def expected(number):
    return SheetRow(
        number=number,
        booking_id=None,
        name="Roof",
        work_order="",
        crew="",
        start=datetime(2027, 1, 14, 13, tzinfo=UTC),
        end=datetime(2027, 1, 14, 17, tzinfo=UTC),
        latitude=42.33,
        longitude=-83.05,
        booking_latitude=None,
        booking_longitude=None,
        postal_code="48226",
        country="",
        reference="",
        work="roofing",
        incident_type="",
        work_order_type="",
        problem=None,
    )


@pytest.mark.parametrize(
    ("text", "number"),
    [
        (f"{HEADER}\n{ROW}", 2),
        (f"\ufeff{HEADER}\r\n{ROW}\r\n", 2),
        (f"{HEADER}\r{ROW}\r", 2),
        (f"{HEADER}\n{ROW}".replace(",", "\t"), 2),
        (f"{HEADER}\n{ROW}".replace(",", " , "), 2),
        (f"sep=;\n{HEADER.replace(',', ';')}\n{FRENCH_ROW}", 2),
        (f"NOM;heure de debut;Heure  de\u00a0fin;LATITUDE;Longitude;Code postal;Travail\n{FRENCH_ROW}", 2),
        (f"name,start_time,EndTime,lat,lng,ZIP,work\n{ROW}", 2),
        (f"Week 2; east, west\n\n{HEADER}\n,,,,,,\n  \n{ROW},,\n\n", 6),
        (f"{HEADER}\n{HEADER}\n{ROW}", 3),
        (f'{HEADER}\n"Roof",{WINDOW},"42,33","\u221283,05",48226.0,roofing', 2),
        (f"{HEADER}\nRoof,{WINDOW},42.33° N,83.05° W,48226,roofing", 2),
        (f'{HEADER}\nRoof,{WINDOW},42.33,(83.05),"48,226.00",roofing', 2),
        (f"{HEADER}\nRoof,{WINDOW},42.33,83.05-,48\u00a0226,roofing", 2),
        (f"Date,{HEADER}\n2027-01-14,Roof,8:00 AM,12:00,42.33,-83.05,48226,roofing", 2),
        (f"{HEADER.replace('Time', 'Date')}\n{ROW}", 2),
    ],
)
def test_the_way_a_file_was_saved_changes_nothing(read, text, number):
    assert read(text) == [expected(number)]


def test_the_sample_file_has_no_problem(read):
    rows = read((Path(__file__).parents[2] / "fixtures/sheets/bookings.csv").read_bytes())
    assert [row.problem for row in rows] == [None] * 5
    assert (rows[3].postal_code, rows[3].latitude, rows[3].crew) == ("02134", None, "Crew 3")


def test_a_cell_with_line_breaks_is_one_row(read):
    rows = read(f'{HEADER}\n"Roof\nand gutter",{WINDOW}\n{ROW}')
    assert (rows[0].name, rows[1]) == ("Roof\nand gutter", expected(3))


def test_a_stray_quote_spoils_only_its_own_row(read):
    rows = read(f'{HEADER}\n"{ROW}\n{ROW}\n"Roof",{WINDOW},42.33,-83.05,48226,roofing')
    assert rows[0].problem
    assert rows[1:] == [expected(3), expected(4)]


def test_unquoted_decimal_commas_are_not_read_as_another_place(read):
    [row] = read(f"{HEADER}\nRoof,{WINDOW},42,33,-83,05,48226,roofing")
    assert '"48226" lies beyond the last column' in row.problem.text("en")


@pytest.mark.parametrize(
    ("pair", "words"),
    [
        ("142.3,-83", '"Latitude" holds "142.3". Enter decimal degrees between -90 and 90'),
        ("42,-183", '"Longitude" holds "-183". Enter decimal degrees between -180 and 180'),
        ("nan,-83", '"Latitude" holds "nan"'),
        ("42 W,-83", '"Latitude" holds "42 W"'),
        ("42,-83 W", '"Longitude" holds "-83 W"'),
        ("42.33,", '"Latitude" holds "42.33", and the other coordinate is missing'),
        (",-83.05", '"Longitude" holds "-83.05", and the other coordinate is missing'),
    ],
)
def test_a_row_with_bad_coordinates_keeps_the_rest(read, pair, words):
    bad, good = read(f"{HEADER}\nRoof,{WINDOW},{pair},48226,roofing\n{ROW}")
    assert bad.problem.text("en").startswith(f"Row 2: {words}")
    assert bad.problem.text("fr").startswith("Ligne 2 : « L")
    assert (bad.latitude, bad.longitude, bad.start, bad.name) == (None, None, good.start, "Roof")
    assert good == expected(3)


@pytest.mark.parametrize("pair", ["0,0", "0.0,0.000", ",", "N/A,NULL"])
def test_missing_coordinates_leave_the_postal_code(read, pair):
    [row] = read(f"{HEADER}\nRoof,{WINDOW},{pair},48226,roofing")
    assert (row.latitude, row.longitude, row.postal_code, row.problem) == (None, None, "48226", None)


@pytest.mark.parametrize(
    ("written", "code"),
    [("2134", "02134"), ("601", "00601"), ("21341234", "02134-1234"), ("H3B 2Y5", "H3B 2Y5"), ("", None)],
)
def test_postal_codes(read, written, code):
    assert read(f"Start,End,Postal Code\n{WINDOW},{written}")[0].postal_code == code


def test_every_problem_of_a_row_is_named_and_long_values_are_cut(read):
    [row] = read(f"{HEADER}\nRoof,{{0}}\x1b{'x' * 500},,91,0")
    text = row.problem.text("en")
    assert '"Start Time" holds "{0} xxx' in text
    assert '"End Time" is empty' in text
    assert '"Latitude" holds "91"' in text
    assert len(text) < 400


def test_a_header_alone_gives_no_rows(read):
    assert read(HEADER) == []


@pytest.mark.parametrize(
    ("data", "english", "french"),
    [
        (b"", "is empty", "est vide"),
        (b"Name,Start Time\nRoof,2027-01-14 08:00", "No header", "Aucun en-tête"),
        (b"\x81\x8d\x8f", "CSV UTF-8", "CSV UTF-8"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "no password", "sans mot de passe"),
        (b"PK\x03\x04 and no more", "damaged", "endommagé"),
        (f"{HEADER},latitude\n{ROW},45".encode(), 'named "latitude"', "« latitude »"),
    ],
)
def test_an_unusable_file_is_refused_in_both_languages(read, data, english, french):
    with pytest.raises(SheetError) as refusal:
        read(data)
    assert english in refusal.value.text("en")
    assert french in refusal.value.text("fr")
