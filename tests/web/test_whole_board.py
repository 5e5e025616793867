"""What the board says beyond its page and beyond the forecast."""

import html
import json
import re
from dataclasses import replace

import pytest
from sqlalchemy import update

from tests.support.harness import CHICAGO, DAY, DETROIT, HOUR, MINUTE, MONTREAL, NOW, SOON
from tests.support.pages import counts_of, mixed_weather, rows_of, signed_in, submit, text_of
from weatherwyze.bookings.descriptions import describe_older_bookings
from weatherwyze.bookings.edits import delete_work_orders, put_bookings, put_work_orders
from weatherwyze.bookings.tables import bookings
from weatherwyze.demo.weather import Box, Conditions, InventedAlert, InventedFlash
from weatherwyze.domain.booking import WorkOrder
from weatherwyze.watching import Watcher

pytestmark = pytest.mark.anyio


def other_sites(response):
    return json.loads(html.unescape(re.search(r'data-other-sites="([^"]*)"', response.text)[1]))


async def change_every_booking(harness, **values):
    await harness.service.database.write(lambda connection: connection.execute(update(bookings), values))


async def test_crews_that_are_out_come_first_and_the_map_covers_every_page(
    harness_on_each_database, monkeypatch
):
    monkeypatch.setattr("weatherwyze.board.listing.PAGE_SIZE", 3)
    monkeypatch.setattr("weatherwyze.board.listing.MOST_OTHER_PINS", 1)
    harness = harness_on_each_database
    harness.world.weather = mixed_weather
    harness.world.alerts = [InventedAlert("t", "US", "Tornado Warning", Box.around(*DETROIT), NOW, NOW + DAY)]
    harness.book(CHICAGO, name="Gusty, soon")
    harness.book(CHICAGO, start=NOW - HOUR, name="Gusty, out")
    later = harness.book(start=SOON + MINUTE, name="Tornado, later")
    harness.book(start=SOON + HOUR, name="Mast", crew="Crew 7", progress="travelling")
    harness.book(MONTREAL, name="Fair")
    await Watcher(harness.service).cycle()
    async with signed_in(harness) as client:
        board, second, only_go = [await client.get(f"/?{query}") for query in ("", "page=2", "status=go")]
    assert [name for name, _ in rows_of(board)] == ["Mast", "Gusty, out", "Gusty, soon"]
    assert rows_of(second) == [("Tornado, later", "stop"), ("Fair", "go")]
    for page in (board, second, only_go):
        assert "Tornado Warning Crew 7 · roofing Travelling Not yet out: 1" in text_of(page)
    pin, *dots = other_sites(board)
    until = (NOW + DAY).timestamp()  # the warning's own end
    assert pin == ["42.360,-83.070", "stop", until, str(later.id), "Tornado, later"]
    assert sum(len(positions.split()) for positions, *_ in dots) == 5
    assert ["45.509,-73.554", "go", (NOW + 10 * MINUTE).timestamp()] in dots
    assert other_sites(only_go) == []


async def test_a_long_list_under_an_alert_says_how_many_it_leaves_out(harness, monkeypatch):
    monkeypatch.setattr("weatherwyze.board.under_alerts.MOST_NOT_OUT", 1)
    harness.world.alerts = [InventedAlert("t", "US", "Tornado Warning", Box.around(*DETROIT), NOW, NOW + DAY)]
    for number, progress in enumerate(["on_site", "on_site", "scheduled", "scheduled", "scheduled"]):
        harness.book(start=SOON + number * MINUTE, crew=f"Crew {number}", progress=progress)
    await Watcher(harness.service).cycle()
    async with signed_in(harness) as client:
        text = text_of(await client.get("/"))
    assert (
        "Crew 0 · roofing On site Crew 1 · roofing On site Not yet out: 3 Crew 2 · roofing And 2 more" in text
    )


async def test_a_stopped_job_that_may_overrun_past_midnight_is_todays(harness_on_each_database):
    harness = harness_on_each_database
    harness.clock.now = midnight = NOW.replace(hour=0, minute=0) + DAY
    area = Box.around(*DETROIT)
    harness.world.alerts = [InventedAlert("t", "US", "Tornado Warning", area, midnight, midnight + HOUR)]
    harness.book(start=midnight - 4 * HOUR - MINUTE, name="Unreported")
    await Watcher(harness.service).cycle()
    async with signed_in(harness) as client:
        assert rows_of(await client.get("/?day=today")) == [("Unreported", "stop")]
        assert not rows_of(await client.get("/?day=tomorrow"))
        await change_every_booking(harness, policy_digest="of an earlier policy")
        assert sum(counts_of(await client.get("/")).values()) == 0


@pytest.mark.parametrize(
    "change", [{"status": None}, {"policy_digest": "of an earlier policy"}, {"shown_until": NOW}], ids=str
)
async def test_a_void_or_expired_go_is_never_counted_or_found_as_one(harness_on_each_database, change):
    harness = harness_on_each_database
    harness.book()
    await Watcher(harness.service).cycle()
    await change_every_booking(harness, **change)
    async with signed_in(harness) as client:
        only_go = await client.get("/?status=go")
    assert counts_of(only_go) == {"stop": 0, "unknown": 1, "caution": 0, "go": 0, "early": 0}
    assert not rows_of(only_go)


async def test_search_follows_every_edit_and_finds_what_an_earlier_release_stored(harness_on_each_database):
    harness = harness_on_each_database
    booking, write = harness.book(), harness.service.database.write
    async with signed_in(harness) as client:

        async def finds(words):
            return bool(rows_of(await client.get("/", params={"q": words})))

        assert "near Detroit, MI" in text_of(await client.get("/"))
        await write(put_bookings, [replace(booking, crew="Alpha")], NOW)
        assert await finds("detroit alpha")
        await write(put_work_orders, [WorkOrder(booking.work_order_id, city="Flint")], NOW)
        assert await finds("flint") and not await finds("detroit")
        await change_every_booking(harness, words=None)
        describe_older_bookings(harness.service.database)
        assert await finds("flint")
        await write(delete_work_orders, [booking.work_order_id], NOW)
        assert await finds("alpha") and not await finds("flint")


async def test_a_stop_that_an_earlier_release_stored_is_listed_under_its_alert(harness):
    harness.world.alerts = [InventedAlert("t", "US", "Tornado Warning", Box.around(*DETROIT), NOW, NOW + DAY)]
    harness.book(crew="Crew 7", progress="on_site")
    await Watcher(harness.service).cycle()
    await change_every_booking(harness, words=None, alert_names=None, danger=0)
    describe_older_bookings(harness.service.database)
    async with signed_in(harness) as client:
        assert "Tornado Warning Crew 7 · roofing On site" in text_of(await client.get("/"))


async def test_the_controls_name_a_filter_that_is_not_among_their_choices(harness):
    async with signed_in(harness) as client:
        board = await client.get("/?day=2027-06-01&work=juggling&crew=Nobody&territory=North")
    chosen = set(re.findall(r" selected>([^<]*)<", board.text))
    assert chosen == {"Tue Jun 1", "Juggling", "Nobody", "North"}


async def test_search_ignores_case_and_accents(harness_on_each_database):
    harness_on_each_database.book(name="Toiture de l’ÉCOLE")
    harness_on_each_database.book(name="Garage")
    async with signed_in(harness_on_each_database) as client:
        for typed in ("école", "ecole", "l'École"):
            assert len(rows_of(await client.get("/", params={"q": typed}))) == 1, typed


async def test_only_a_far_job_that_lacks_nothing_but_time_is_too_early(harness_on_each_database):
    harness = harness_on_each_database
    harness.book(MONTREAL, start=SOON + 6 * DAY, name="Past the models")
    harness.book(start=SOON + 164 * HOUR, name="Straddling")
    harness.book(start=SOON + DAY, hours=200, name="Long, from tomorrow")
    harness.book(start=SOON + 164 * HOUR, work="juggling", name="Unmapped")
    harness.book(name="Fair")
    await Watcher(harness.service).cycle()
    async with signed_in(harness) as client:
        board = await client.get("/")
        assert len(rows_of(await client.get("/?status=early"))) == counts_of(board)["early"] == 2
        quick = await client.get("/check?place=48226&work=roofing&start=2027-03-09T06:00")
    assert rows_of(board) == [
        ("Long, from tomorrow", "unknown"),
        ("Unmapped", "unknown"),
        ("Fair", "go"),
        ("Past the models", "early"),
        ("Straddling", "early"),
    ]
    assert "Too early to forecast. Expect a full check by Wed 2 pm." in text_of(board)
    assert 'class="card verdict" data-status="early"' in quick.text


async def test_the_strip_shows_no_go_while_ice_may_still_lie(harness):
    harness.world.weather = lambda _, __, hour: Conditions(freezing_rain_percent=80 if hour == SOON else 0)
    harness.book(hours=6)
    await Watcher(harness.service).cycle()
    each_alone = [(await harness.verdict(start=SOON + n * HOUR, hours=1)).status for n in range(6)]
    assert each_alone[:3] == ["stop", "stop", "caution"] and each_alone[-1] == "go"
    async with signed_in(harness) as client:
        assert re.findall(r'<span data-status="(\w+)">\d', (await client.get("/")).text) == each_alone


async def test_newfoundlands_strip_is_cut_at_its_own_hours(harness):
    harness.book((47.56, -52.71), start=SOON + 30 * MINUTE, hours=3)  # noon in St. John's
    await Watcher(harness.service).cycle()
    async with signed_in(harness) as client:
        board = await client.get("/")
    assert re.findall(r'<span data-status="\w+">(\d\w+)', board.text) == ["12p", "1p", "2p"]


async def test_a_printed_board_says_when_it_was_true(harness):
    async with signed_in(harness) as client:
        client.cookies.set("wwz_zone", "America/Detroit")
        assert "As of Tue Mar 2 2027, 8:10 am EST. Each Go and Caution" in text_of(await client.get("/"))


async def test_a_booking_saved_by_mistake_can_be_removed_unless_it_is_synced(harness):
    mistake, synced = harness.book(name="Wrong zone"), harness.book(name="Synced", confirmed=NOW)
    async with signed_in(harness) as client:
        assert 'id="remove"' not in (await client.get(f"/bookings/{synced.id}")).text
        assert (await submit(client, f"/bookings/{synced.id}/remove")).status_code == 409
        await submit(client, f"/bookings/{mistake.id}/remove")
        board = await client.get("/")
    assert [name for name, _ in rows_of(board)] == ["Synced"]


async def test_a_tornado_warning_stands_above_lightning_and_above_its_own_thunderstorm(harness):
    harness.world.flashes.append(InventedFlash(NOW - MINUTE, 42.40, -83.07))
    harness.world.alerts = [
        InventedAlert(event, "US", event, Box.around(*CHICAGO), NOW, NOW + HOUR)
        for event in ("Severe Thunderstorm Warning", "Tornado Warning")
    ]
    harness.book(start=NOW - HOUR, name="Lightning", progress="on_site")
    harness.book(CHICAGO, start=NOW - MINUTE, name="Tornado", progress="on_site")
    await Watcher(harness.service).cycle()
    async with signed_in(harness) as client:
        board = await client.get("/")
    assert rows_of(board) == [("Tornado", "stop"), ("Lightning", "stop")]
    assert "Crews under an alert Tornado Warning Tornado · roofing On site Severe" in text_of(board)
