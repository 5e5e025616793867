import json
import subprocess
import sys
from datetime import UTC, datetime

import pytest
import time_machine
from typer.testing import CliRunner

from tests.support.faults import always, at_hours, us_alert
from tests.support.harness import HOUR, NOW, SOON, SettableClock
from tests.support.loopback import loopback
from weatherwyze.cli.main import app
from weatherwyze.demo.services import InventedServices, urls_under
from weatherwyze.demo.weather import World
from weatherwyze.domain.question import BadQuestion
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.text.typed_times import read_time

DETROIT = ["--lat", "42.36", "--lon", "-83.07", "--work", "roofing"]


@pytest.fixture
def world(monkeypatch):
    world = World(SettableClock())
    with loopback(InventedServices(world).handle) as server, time_machine.travel(NOW, tick=False):
        for name, url in urls_under(server.url).items():
            monkeypatch.setenv(f"WEATHERWYZE_{name.upper()}", url)
        yield world


def check(*words):
    return CliRunner().invoke(app, ["check", *words], env={"COLUMNS": "200"})


@pytest.mark.parametrize(("gust", "code"), [(18, 0), (45, 10), (90, 11), (None, 12)])
def test_the_exit_code_is_the_status(world, gust, code):
    world.weather = always(gust_kmh=gust)
    assert check(*DETROIT).exit_code == code


def test_the_screen_shows_the_sentence_the_strip_and_the_notice(world):
    world.weather = at_hours({SOON + HOUR: {"gust_kmh": 66}})
    world.alerts = [us_alert("Tornado Watch", NOW, SOON + HOUR, text="[red]Invented\x1b[2J")]
    screen = check(*DETROIT, "--start", "10:00", "--hours", "3").stdout
    assert "Stop, 11 am-12 pm: gusts of 41 mph, above the 35 mph roofing limit." in screen
    assert "Tue Mar 2     10 11 12 \n               !  X  o " in screen
    assert screen.count("lightning all-clear") == 1 and "[red]Invented[2J" in screen


def test_json_is_the_apis_reply(world):
    result = check(
        "--postal-code", "48226", "--work", "tower", "--start", "tomorrow 8am", "--end", "14:30", "--json"
    )
    reply = json.loads(result.stdout)
    assert (reply["start"], reply["end"]) == ("2027-03-03T08:00:00-05:00", "2027-03-03T14:30:00-05:00")
    assert (reply["status"], reply["located_by"]) == ("go", "postal_code")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--lat", "91"], "latitude 91.0 is not between"),
        (["--lon", "nan"], "longitude nan is not between"),
        (["--work", "juggling"], "unknown kind of work"),
        (["--start", "14:00", "--end", "13:00"], "end must be after start"),
        (["--hours", "337"], "14 days"),
        (["--hours", "2", "--end", "13:00"], "not both"),
        (["--start", "03/04/2027 8:00"], "cannot read the time"),
    ],
)
def test_bad_input_gets_a_message(world, words, cause):
    result = check(*DETROIT, *words)
    assert (result.exit_code, cause in result.stderr, result.stdout) == (2, True, "")


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("POLICY", "no-such.toml", "no-such.toml"),
        ("API_KEY", "hunter2", "WEATHERWYZE_API_KEY"),
        ("NWS_URL", "hunter2", "NWS_URL"),
    ],
)
def test_a_bad_setting_is_named_and_its_secret_is_not(world, monkeypatch, name, value, cause):
    monkeypatch.setenv(f"WEATHERWYZE_{name}", value)
    result = check(*DETROIT)
    assert (result.exit_code, cause in result.stderr, "hunter2" in result.stderr) == (2, True, False)


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("14:00", "2027-03-02T19:00"),
        ("2 PM", "2027-03-02T19:00"),
        ("14 h 30", "2027-03-02T19:30"),
        ("tomorrow 12am", "2027-03-03T05:00"),
        ("2027-07-05 08:00", "2027-07-05T12:00"),
        ("2027-01-05T08:00Z", "2027-01-05T08:00"),
        ("2027-11-07T01:30:00-05:00", "2027-11-07T06:30"),
    ],
)
def test_friendly_times_are_read_in_the_sites_zone(text, utc):
    assert read_time(text, zone_named("America/Detroit"), NOW) == datetime.fromisoformat(utc).replace(
        tzinfo=UTC
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2027-03-14 02:30", "does not exist"),
        ("2027-11-07 01:30", "happens twice"),
        ("2027-03-14", "cannot read"),
        ("8", "cannot read"),
        ("13pm", "cannot read"),
    ],
)
def test_a_doubtful_time_is_never_guessed(text, cause):
    with pytest.raises(BadQuestion, match=cause):
        read_time(text, zone_named("America/Detroit"), NOW)


def test_help_imports_nothing_heavy():
    script = (
        "import sys; from weatherwyze.cli.main import app; app(['--help'], standalone_mode=False);"
        "heavy = {'geopandas', 'fastapi', 'starlette', 'uvicorn', 'jinja2', 'sqlalchemy', 'pint'};"
        "print(sorted(heavy & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.endswith(
        "[]\n"
    )
