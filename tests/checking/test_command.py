import json

import pytest

from tests.support.commands import Commands
from weatherwyze.demo.weather import Conditions

SLOTS = ("slots", "--lat", 42.36, "--lon", -83.07, "--work", "roofing")


@pytest.fixture
def commands(monkeypatch):
    return Commands(monkeypatch)


def test_it_prints_each_slot_with_its_expiry(commands):
    result = commands.run(*SLOTS, "--hours", 2, "--days", "wed-thu", "--day-start", "9:00")
    assert result.exit_code == 0
    assert "Wed 9-11 am (America/Detroit), valid until 8:20 am" in result.stdout
    assert "Crew availability is not checked" in result.stdout


def test_the_exit_code_tells_bad_weather_from_no_answer(commands):
    commands.world.weather = lambda *_: Conditions(gust_kmh=90)
    windy = commands.run(*SLOTS, "--json")
    assert (windy.exit_code, json.loads(windy.stdout)["slots"]) == (11, [])
    commands.world.weather = lambda *_: Conditions(gust_kmh=None)
    assert commands.run(*SLOTS).exit_code == 12


@pytest.mark.parametrize("option", ["--days", "--day-start", "--day-end"])
def test_unreadable_working_hours_are_refused(commands, option):
    result = commands.run(*SLOTS, option, "whenever")
    assert result.exit_code == 2
    assert "'whenever'" in result.stderr
