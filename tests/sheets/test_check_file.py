import json
from collections import Counter

import httpx
import openpyxl
import pytest

from tests.support.commands import Commands
from tests.support.harness import DAY, MINUTE, NOW
from weatherwyze.checking.checker import Checker
from weatherwyze.demo.weather import Box, Conditions, InventedAlert
from weatherwyze.settings import Settings
from weatherwyze.sheets.checks import Turns, check_rows

HEADER = "Name,Start Time,End Time,Latitude,Longitude,Postal Code,Work\n"
WHEN = "2027-03-02 10:00,2027-03-02 14:00"
FAIR = f"=Fair,{WHEN},42.36,-83.07,,roofing\n"
MIXED = (
    FAIR + f"Windy,{WHEN},41.88,-87.63,,roofing\n"
    "\n"
    "Bad,soon,2027-03-02 14:00,42.36,-83.07,,roofing\n"
    f"By code,{WHEN},,,H3B 2Y5,roofing\n"
    f"Nowhere,{WHEN},,,,roofing\n"
    f"Odd work,{WHEN},42.36,-83.07,,juggling\n"
)
ZONE = ("--time-zone", "America/Toronto")


@pytest.fixture
def commands(monkeypatch):
    commands = Commands(monkeypatch)
    commands.world.weather = lambda _, longitude, hour: Conditions(gust_kmh=90 if longitude < -87 else 18)
    return commands


@pytest.fixture
def check_file(commands, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def check_file(rows, *options, header=HEADER):
        (tmp_path / "in.xlsx").write_text(header + rows)  # the content decides how it is read
        return commands.run("check-file", "in.xlsx", *options)

    return check_file


def test_json_has_one_verdict_for_each_row_in_order(check_file):
    result = check_file(MIXED, *ZONE, "--json")
    replies = json.loads(result.stdout)
    assert [(reply["row"], reply["name"], reply["status"]) for reply in replies] == [
        (2, "=Fair", "go"),
        (3, "Windy", "stop"),
        (5, "Bad", "unknown"),
        (6, "By code", "go"),
        (7, "Nowhere", "unknown"),
        (8, "Odd work", "unknown"),
    ]
    fair, _, bad, _, nowhere, odd = replies
    assert bad.keys() == fair.keys()
    assert bad["summary"].startswith('Row 5: "Start Time" holds "soon"')
    assert [gap["blocking"] for gap in bad["gaps"]] == [True]
    assert (nowhere["gaps"][0]["cause"], odd["gaps"][0]["cause"]) == ("no_location", "unmapped_work")
    assert result.exit_code == 11
    assert result.stderr.endswith("6/6\n")


def test_the_table_ends_with_counts_that_add_up(check_file):
    assert "1 Stop, 3 Not checked, 0 Caution, 2 Go" in check_file(MIXED, *ZONE).stdout
    assert "Ligne 5 : " in check_file(MIXED, *ZONE, "--language", "fr").stdout


def test_a_closed_row_is_listed_as_such_and_leaves_the_exit_code_alone(check_file):
    header = "Booking Status,Notes," + HEADER
    rows = f"Scheduled,,{FAIR}Canceled,,Windy,{WHEN},41.88,-87.63,,roofing\nTerminée,,Done,soon,,,,,\n"
    result = check_file(rows, *ZONE, "--out", "out.xlsx", header=header)
    assert result.exit_code == 0
    assert "0 Stop, 0 Not checked, 0 Caution, 1 Go, 1 Completed, 1 Cancelled" in result.stdout
    assert "Columns ignored: Notes." in result.stderr
    cells = list(openpyxl.load_workbook("out.xlsx").active.values)
    assert [line[1] for line in cells[1:]] == ["Go", "Cancelled", "Completed"]


def test_a_row_with_a_message_keeps_its_sites_time(check_file):
    row = "Backward,2027-03-03 12:00,2027-03-03 09:00,41.88,-87.63,,roofing\n"
    [reply] = json.loads(check_file(row, *ZONE, "--json").stdout)
    assert (reply["start"], reply["time_zone"]) == ("2027-03-03T11:00:00-06:00", "America/Chicago")


def test_only_a_file_of_gos_exits_0(check_file):
    assert check_file(FAIR, *ZONE).exit_code == 0
    empty = check_file("", *ZONE, "--json")
    assert (empty.exit_code, json.loads(empty.stdout)) == (12, [])


def test_a_bookings_own_coordinates_give_no_go(check_file):
    header = "Start Time,End Time,Latitude,Longitude,Latitude (Work Order) (Work Order),Work\n"
    [reply] = json.loads(check_file(f"{WHEN},42.36,-83.07,,roofing", *ZONE, "--json", header=header).stdout)
    assert (reply["status"], reply["gaps"][0]["cause"]) == ("unknown", "booking_position")


def test_the_date_order_can_be_chosen(check_file):
    row = "A,02/03/2027 10:00,02/03/2027 14:00,42.36,-83.07,,roofing"
    assert "day-month or month-day" in check_file(row, *ZONE, "--json").stdout
    assert check_file(row, *ZONE, "--date-order", "dmy").exit_code == 0


@pytest.fixture
def long_run(check_file, commands, monkeypatch):
    """Checks a fair site, then takes 15 minutes over the next. Gives the first's status and expiry."""

    def long_run(meanwhile=lambda: None, alerts_fail=False):
        def slow(request, response):
            if "/points/42.36" in request.url.path:
                commands.clock.advance(15 * MINUTE)
                meanwhile()
            late = commands.clock() > NOW and "alerts" in request.url.path
            return httpx.Response(503) if alerts_fail and late else response

        commands.upstream.tamper = slow
        monkeypatch.setattr("weatherwyze.sheets.checks.MOST_AT_ONCE", 1)
        result = check_file(
            f"=South,{WHEN},39.96,-83.0,,roofing\n{FAIR}", *ZONE, "--json", "--out", "out.xlsx"
        )
        header, south, _ = openpyxl.load_workbook("out.xlsx").active.iter_rows(max_col=4, values_only=True)
        assert (header, south[3]) == (("Row", "Status", "Valid until", "Name"), "=South")
        return json.loads(result.stdout)[0]["status"], *south[1:3]

    return long_run


def test_the_first_go_of_a_long_run_is_renewed(long_run):
    assert long_run() == ("go", "Go", "2027-03-02 08:35-05:00")


def test_a_warning_issued_during_a_long_run_stops_the_first_row_too(long_run, commands):
    warning = InventedAlert("new", "US", "Tornado Warning", Box.around(39.96, -83.0), NOW, NOW + DAY)
    assert long_run(lambda: commands.world.alerts.append(warning))[:2] == ("stop", "Stop")


def test_a_go_that_lapses_and_cannot_be_renewed_is_not_checked(long_run):
    assert long_run(alerts_fail=True) == ("unknown", "Not checked", None)


def test_another_countrys_postal_code_is_not_a_zip_code(check_file):
    rows = f"{WHEN},48226,Mexico,roofing\n{WHEN},48226,USA,roofing\n"
    result = check_file(rows, *ZONE, "--json", header="Start,End,Postal Code,Country,Work\n")
    assert [reply["status"] for reply in json.loads(result.stdout)] == ["unknown", "go"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ((), "--time-zone"),
        (("--time-zone", "EST"), "not a known time zone"),
        ((*ZONE, "--out", "./in.xlsx"), "would overwrite"),
        ((*ZONE, "--out", "link.xlsx"), "would overwrite"),
        ((*ZONE, "--out", "results.csv"), ".xlsx"),
        ((*ZONE, "--out", "missing/out.xlsx"), "does not exist"),
    ],
)
def test_bad_options_are_refused_before_any_work(check_file, commands, tmp_path, options, cause):
    (tmp_path / "link.xlsx").symlink_to("in.xlsx")
    result = check_file(FAIR, *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
    assert not commands.upstream.requests
    assert (tmp_path / "in.xlsx").read_text() == HEADER + FAIR


def test_a_missing_file_is_named(commands):
    result = commands.run("check-file", "absent.csv")
    assert result.exit_code == 2
    assert "cannot read absent.csv" in result.stderr


@pytest.mark.anyio
async def test_few_enough_rows_are_in_flight_for_the_polite_rate(harness, read, monkeypatch):
    """A fetch that waits over 8 s for its turn fails, and a Canadian row can queue 5 s of requests."""
    check, in_flight, most = Checker.check, Counter(), Counter()

    async def counted(self, question, *rest):
        kind = question.site.country if question.work.limits else "town page"
        in_flight[kind] += 1
        most[kind] = max(most[kind], in_flight[kind])
        checked = await check(self, question, *rest)
        in_flight[kind] -= 1
        return checked

    monkeypatch.setattr(Checker, "check", counted)
    places = [(38 + step / 20, -84.5) for step in range(40)] + [(52 + step / 10, -73) for step in range(3)]
    rows = read(HEADER + "".join(f"Site,{WHEN},{north},{east},,roofing\n" for north, east in places))
    checked = await check_rows(harness.service.checker, Turns(Settings()), rows)
    assert [each.status for each in checked] == ["go"] * 43
    assert (most["US"], most["CA"]) == (30, 1)
