"""Dispatch's list: its order, its parts, and which channel gets it."""

import json
from dataclasses import replace

import pytest

from tests.support.dispatch import Dispatch, receiving
from tests.support.harness import CHICAGO, DAY, MINUTE, NOW, SOON
from tests.support.pages import rows_of, signed_in, text_of
from tests.support.phones import CREW, PUBLIC, in_the_field
from weatherwyze.notifying import load_channels
from weatherwyze.settings import SettingsError

pytestmark = pytest.mark.anyio


@pytest.fixture
async def field(receiver):
    async with in_the_field(receiver) as started:
        yield started


async def test_threats_to_life_lead_then_crews_aloft_then_others_that_are_out(field):
    field.on_site("Days ago", place=CHICAGO, booking={"start": NOW - 3 * DAY})
    field.on_site("Waiting", booking={"start": SOON, "progress": "scheduled"})
    field.on_site("Ground", booking={"work": "excavation", "start": NOW - 30 * MINUTE})
    field.on_site("Aloft")
    field.on_site("Tornado", place=CHICAGO, booking={"work": "indoor"})
    field.world.alerts = [
        field.alert("a", "Severe Thunderstorm Warning"),
        field.alert("b", "Tornado Warning", CHICAGO),
    ]
    ((title, text),) = await field.minutes()
    *lines, board = text.splitlines()
    assert (title, board) == ("Stop: 4 bookings", PUBLIC + "/")
    assert [line.split(",")[0] for line in lines] == ["Tornado", "Aloft", "Ground", "Waiting"]
    assert all(CREW in line and "Shelter" in line for line in lines)
    async with signed_in(field.harness) as client:
        assert text_of(await client.get("/")).count("Probably finished") == 1


async def test_no_crew_that_is_out_is_cut_off(field):
    field.channels[0].room = 400
    for number in range(8):
        field.on_site(f"Out {number}")
        field.book(crew=f"Waiting {number}")
    field.world.alerts = [field.alert("a", "Tornado Warning")]
    parts = [f"{title}\n{text}" for title, text in await field.minutes()]
    assert all(len(part) <= 400 and "Shelter" in part and part.endswith(PUBLIC + "/") for part in parts)
    assert ["".join(parts).count(f"Out {number},") for number in range(8)] == [1] * 8
    assert "Waiting 7" not in "".join(parts) or "Waiting 0" not in "".join(parts)
    assert await field.minutes() == []


async def test_a_stop_passes_a_waiting_caution_which_then_leaves_out_its_booking(field):
    stopped = field.book(name="Here")
    field.book(CHICAGO, name="There")
    field.receiver.down = True
    field.world.alerts = [field.alert("a", "Tornado Watch"), field.alert("b", "Tornado Watch", CHICAGO)]
    await field.minutes()
    field.world.alerts.append(field.alert("c", "Tornado Warning"))
    await field.watch()
    field.receiver.down = False
    (stop, _), (caution, text) = await field.deliver()
    assert (stop, caution, "Here" in text) == ("Stop: 1 booking", "Caution: 1 booking", False)
    assert [[told.named for told in entry.told] for entry in await field.history(stopped)] == [
        [False],
        [True],
    ]


async def test_a_territory_has_its_own_channel_and_its_own_board(field, monkeypatch):
    field.on_site("Alder", territory="North", booking={"name": "Northern"})
    field.on_site("Birch", territory="South", booking={"name": "Southern"})
    field.world.alerts = [field.alert("a", "Tornado Warning")]
    with receiving() as north:
        monkeypatch.setenv("WEATHERWYZE_TERRITORY_URLS", json.dumps({"NORTH": north.url}))
        field.courier = replace(field.courier, channels=Dispatch(field.harness).channels)
        assert [title for title, _ in await field.minutes()] == ["Stop: 2 bookings"]
        assert [(title, text[:5]) for title, text in north.take()] == [("Stop: 1 booking", "Alder")]
    async with signed_in(field.harness) as client:
        board = await client.get("/?territory=north")
    assert (rows_of(board), "Birch" in text_of(board)) == ([("Northern", "stop")], False)


@pytest.mark.parametrize(
    "setting", ["slack://s3cret", '{"North": "nonsense://s3cret"}', '{"North": ""}', '["s3cret"]']
)
def test_a_bad_territory_setting_is_refused_without_being_quoted(monkeypatch, setting):
    monkeypatch.setenv("WEATHERWYZE_TERRITORY_URLS", setting)
    with pytest.raises(SettingsError, match="WEATHERWYZE_TERRITORY_URLS") as refusal:
        load_channels()
    assert "s3cret" not in str(refusal.value)
