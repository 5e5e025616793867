from datetime import UTC, date, datetime, time
from urllib.parse import quote, urlencode
from uuid import UUID

import pytest

from weatherwyze.sheets import SheetError, SheetRow

BOOKING = UUID("0b0c1d2e-0000-4000-8000-000000000001")
START, END = datetime.fromisoformat("2027-01-14 08:00"), datetime.fromisoformat("2027-01-14 12:00")
MIDNIGHT = datetime.fromisoformat("2027-01-14 00:00")
PLAIN = ["Name", "Start Time", "End Time", "Latitude", "Longitude", "Postal Code"]

# Logical name, English header, French header, value.
EXPORT = [
    (
        "bookableresourcebookingid",
        "(Do Not Modify) Bookable Resource Booking",
        "(Ne pas modifier) Réservation de ressource pouvant être réservée",
        str(BOOKING),
    ),
    ("checksumLogicalName", "(Do Not Modify) Row Checksum", "(Ne pas modifier) Somme de contrôle", "AAAA=="),
    ("modifiedon", "(Do Not Modify) Modified On", "(Ne pas modifier) Modifié le", MIDNIGHT),
    ("name", "Name", "Nom", "Roof"),
    ("starttime", "Start Time", "Heure de début", START),
    ("endtime", "End Time", "Heure de fin", END),
    ("resource", "Resource", "Ressource", "Crew 4"),
    ("msdyn_workorder", "Work Order", "Ordre de travail", "00420"),
    ("b_52.msdyn_latitude", "Latitude (Resource) (Bookable Resource)", "Latitude (Ressource) (Ressource)", 9),
    ("msdyn_latitude", "Latitude", "Latitude", 41.5),
    ("msdyn_longitude", "Longitude", "Longitude", -81.7),
] + [
    (f"a_7c.{name}", f"{en} (Work Order) (Work Order)", f"{fr} (Ordre de travail) (Ordre de travail)", value)
    for name, en, fr, value in [
        ("msdyn_latitude", "Latitude", "Latitude", 42.35),
        ("msdyn_longitude", "Longitude", "Longitude", -71.13),
        ("msdyn_postalcode", "Postal Code", "Code postal", 2134),
        ("msdyn_workordertype", "Work Order Type", "Type d'ordre de travail", "Repair"),
        ("msdyn_primaryincidenttype", "Primary Incident Type", "Type d'incident principal", "Roof repair"),
    ]
]
NAMES, ENGLISH, FRENCH, VALUES = map(list, zip(*EXPORT, strict=True))
EXPORTED_ROW = SheetRow(
    number=2,
    booking_id=BOOKING,
    name="Roof",
    work_order="00420",
    crew="Crew 4",
    start=datetime(2027, 1, 14, 13, tzinfo=UTC),
    end=datetime(2027, 1, 14, 17, tzinfo=UTC),
    latitude=42.35,
    longitude=-71.13,
    booking_latitude=41.5,
    booking_longitude=-81.7,
    postal_code="02134",
    country="",
    reference="",
    work="",
    incident_type="Roof repair",
    work_order_type="Repair",
    problem=None,
)


def as_export(headers):
    def edit(workbook):
        for letter in "ABC":
            workbook.active.column_dimensions[letter].hidden = True
        hidden = workbook.create_sheet("hiddenSheet")
        hidden.sheet_state = "veryHidden"
        pairs = [("createdon", "Removed column"), *zip(NAMES, headers, strict=True)]
        hidden["A1"] = "bookableresourcebooking:Ab+c/d==:" + urlencode(pairs, quote_via=quote)

    return edit


def changed(changes):
    return [changes.get(name, value) for name, value in zip(NAMES, VALUES, strict=True)]


@pytest.mark.parametrize("headers", [ENGLISH, FRENCH])
def test_an_export_reads_alike_with_its_hidden_sheet_without_it_and_as_csv(read, xlsx, headers):
    assert read(xlsx(headers, VALUES, edit=as_export(headers))) == [EXPORTED_ROW]
    assert read(xlsx(headers, VALUES)) == [EXPORTED_ROW]
    assert read(f"{';'.join(headers)}\n{';'.join(map(str, VALUES))}") == [EXPORTED_ROW]


def test_the_hidden_sheet_outranks_the_headers(read, xlsx):
    renamed = [f"Spalte {position}" for position in range(len(NAMES))]
    renamed[4:6] = ["End Time", "Start Time"]
    renamed[8] = "Breitengrad (Ressource) (Buchbare Ressource)"
    renamed[11] = "Breitengrad (Spalte 7) (Arbeitsauftrag)"
    assert read(xlsx(renamed, VALUES, edit=as_export(renamed))) == [EXPORTED_ROW]


def test_the_bookings_own_pair_is_never_the_site(read, xlsx):
    [ungeocoded] = read(xlsx(ENGLISH, changed({"a_7c.msdyn_latitude": 0, "a_7c.msdyn_longitude": 0})))
    [without_site_columns] = read(xlsx(ENGLISH[:11], VALUES[:11]))
    for row in (ungeocoded, without_site_columns):
        assert (row.latitude, row.longitude, row.booking_latitude, row.problem) == (None, None, 41.5, None)


def test_a_fault_in_the_bookings_own_pair_counts_only_without_a_site(read, xlsx):
    values = changed({"msdyn_longitude": None})
    assert read(xlsx(ENGLISH, values))[0].problem is None
    assert "other coordinate is missing" in read(xlsx(ENGLISH[:11], values[:11]))[0].problem.text("en")


def test_a_row_added_to_an_export_has_no_id(read, xlsx):
    [row] = read(xlsx(ENGLISH, changed({"bookableresourcebookingid": None})))
    assert (row.booking_id, row.problem) == (None, None)


def test_midnight_is_told_from_a_date_with_no_time(read, xlsx):
    midnight, bare = read(xlsx(PLAIN, ["A", MIDNIGHT, END], ["B", date(2027, 1, 14), END]))
    [exported] = read(xlsx(ENGLISH, changed({"starttime": date(2027, 1, 14)})))
    assert midnight.start == exported.start == datetime(2027, 1, 14, 5, tzinfo=UTC)
    assert "a date with no time" in bare.problem.text("en")


def test_rows_keep_excels_numbers_wherever_the_table_sits(read, xlsx):
    [row] = read(xlsx([], [], [None, "Week 2"], [None, None, *PLAIN], [], [None, None, 17, MIDNIGHT, END]))
    assert (row.number, row.name, row.problem) == (6, "17", None)


@pytest.mark.parametrize(
    ("headers", "values"),
    [
        (["Start", "End"], [46401 + 1 / 3, 46401.5]),
        (["Start", "End"], [datetime.fromisoformat("2027-01-14 07:59:59.997"), END]),
        (["Date", "Start", "End"], [date(2027, 1, 14), time(8), time(12)]),
    ],
)
def test_excels_own_kinds_of_time(read, xlsx, headers, values):
    [row] = read(xlsx(headers, values))
    assert (row.start, row.end) == (EXPORTED_ROW.start, EXPORTED_ROW.end)


def test_an_error_cell_is_reported(read, xlsx):
    [row] = read(xlsx(PLAIN, [None, "#REF!"]))
    assert '"Start Time" holds "#REF!"' in row.problem.text("en")


def another_sheet(state, *rows):
    def edit(workbook):
        sheet = workbook.create_sheet("Other", 0)
        sheet.sheet_state = state
        for row in rows:
            sheet.append(row)
        workbook.active = 1

    return edit


@pytest.mark.parametrize(
    "edit",
    [
        another_sheet("visible"),
        another_sheet("visible", ["Notes"]),
        another_sheet("visible", PLAIN),
        another_sheet("hidden", PLAIN, ["Old", START, END]),
    ],
)
def test_the_sheet_with_the_bookings_is_found(read, xlsx, edit):
    assert [row.name for row in read(xlsx(PLAIN, ["Roof", START, END], edit=edit))] == ["Roof"]


def test_bookings_on_a_second_sheet_are_not_dropped_unseen(read, xlsx):
    with pytest.raises(SheetError, match='"Other" and "Sheet" both hold bookings'):
        read(xlsx(PLAIN, ["Roof", START, END], edit=another_sheet("visible", PLAIN, ["More", START, END])))
