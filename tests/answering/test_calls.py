"""What a crew is told, and when it is asked again."""

from dataclasses import replace

import httpx
import pytest

from tests.support.harness import CHICAGO, DAY, HOUR, MINUTE, MONTREAL, NOW, SOON
from tests.support.pages import text_of
from tests.support.phones import CREW, PUBLIC, SUPERVISOR, link_in
from weatherwyze.demo.weather import Conditions, InventedFlash

pytestmark = pytest.mark.anyio

NOON = SOON + 2 * HOUR
SHELTER = "Shelter in a sturdy building now, on the lowest floor and away from windows."


def cancelled(field, alert):
    return field.alert(
        f"end of {alert.id}", alert.event, references=(alert.id,), message_type="Cancel", vtec_action="CAN"
    )


async def answered(field, arrived):
    ((_, text),) = arrived
    assert (await field.phone("POST", link_in(text))).status_code == 303
    return link_in(text)


async def test_a_storm_through_its_life(field_on_each_database):
    field = field_on_each_database
    booking, world = field.on_site(), field.world
    assert await field.weather() == []

    world.alerts = [field.alert("watch", "Tornado Watch", end=NOON)]
    ((_, text),) = await field.weather()
    assert "Tornado Watch. Roof 17. Until 12 pm. Details: " in text
    assert await field.silent() == []

    warning = field.alert("warning", "Severe Thunderstorm Warning", end=NOON)
    world.alerts = [warning]
    first = await answered(field, await field.weather())
    world.alerts = [replace(warning, id="again", references=("warning",), message_type="Update")]
    assert await field.weather() == []

    tornado = field.alert("tornado", "Tornado Warning", end=NOON, text="Move to a basement.")
    world.alerts = [cancelled(field, world.alerts[0]), tornado]
    ((number, text),) = await field.weather()
    link = link_in(text)
    assert (number, text) == (
        CREW,
        f"{SHELTER} Tornado Warning. Roof 17. Stop until 12 pm. Answer: {PUBLIC}{link}",
    )
    assert (await field.phone("POST", first)).status_code == 410
    assert "Move to a basement." in text_of(await field.phone("GET", link))
    assert await field.silent() == ["Alder"]
    await field.phone("POST", link)

    world.alerts = [cancelled(field, tornado)]
    assert await field.weather() == []
    assert "Stay stopped" in text_of(await field.phone("GET", link))
    assert (await field.phone("POST", link, conditions="confirmed")).status_code == 409
    ((_, text),) = await field.weather(15 * MINUTE)
    assert text == (
        "Not an all-clear. The Stop has eased: confirm conditions before you work. "
        f"Roof 17. Confirm: {PUBLIC}{link}"
    )
    assert "Before you resume" in text_of(await field.phone("GET", link))
    await field.phone("POST", link, conditions="confirmed")
    assert await field.weather(10 * MINUTE) == []
    acts = await field.acts(booking)
    assert [act.kind for act in acts] == [
        "sent",
        *["asked", "sent", "acknowledged"] * 2,
        "sent",
        "conditions_confirmed",
    ]
    assert (acts[-1].by, link.removeprefix("/c/") in str(acts)) == ("Alder", False)


async def test_each_crew_reads_its_own_language_and_units(field):
    field.on_site(place=MONTREAL, language="fr")
    field.on_site("Birch", place=MONTREAL, phone="+13135550102", units="us")
    field.world.weather = lambda *_: Conditions(gust_kmh=70)
    french, english = (text for _, text in sorted(await field.weather()))
    assert ("Rafales de 70 km/h" in french, "Gusts of 43 mph" in english) == (True, True)
    assert "Bien reçu" in text_of(await field.phone("GET", link_in(french)))


async def test_a_lesser_hazard_under_a_tornado_warning_asks_nothing(field):
    field.on_site()
    field.world.alerts = [field.alert("a", "Tornado Warning")]
    await answered(field, await field.weather())
    field.world.alerts.append(field.alert("b", "Wind Advisory", end=NOON))
    assert await field.weather() == []


async def test_a_stop_that_now_begins_at_once_asks_again_however_slight(field):
    field.on_site()
    field.world.alerts = [field.alert("a", "High Wind Warning", start=SOON)]
    arrived = await field.weather()
    assert arrived[0][1].startswith("Do not work from 10 am. High Wind Warning.")
    await answered(field, arrived)
    field.world.weather = lambda *_: Conditions(gust_kmh=70)
    ((_, text),) = await field.weather(31 * MINUTE)
    assert text.startswith("Stop work and get out of the wind.")
    assert await field.silent() == ["Alder"]


async def test_a_stop_that_outlasts_its_end_is_told_again_and_needs_no_answer(field):
    field.on_site()
    warning = field.alert("a", "High Wind Warning", end=SOON)
    field.world.alerts = [warning]
    link = await answered(field, await field.weather())
    field.world.alerts = [replace(warning, end=NOON)]
    assert await field.weather() == []
    ((_, text),) = await field.weather(94 * MINUTE)
    assert text == f"Stay stopped. High Wind Warning. Roof 17. Stop until 12 pm. Details: {PUBLIC}{link}"
    assert await field.weather() + await field.silent() == []


async def test_one_storm_of_lightning_is_one_message_and_its_end_asks_to_confirm(field):
    field.on_site()
    arrived = []
    for _ in range(3):
        field.world.flashes.append(InventedFlash(field.clock(), 42.40, -83.07))
        arrived += await field.weather()
        await field.phone("POST", link_in(arrived[0][1]))
        arrived += await field.weather(19 * MINUTE)
    ((_, text),) = arrived
    assert "at least; wait for our message." in text
    ((_, text),) = await field.weather(12 * MINUTE)
    assert text.startswith("Not an all-clear.")


async def test_a_job_moved_to_another_site_under_the_same_warning_asks_again(field):
    booking = field.on_site()
    field.world.alerts = [field.alert("a", "Tornado Warning"), field.alert("b", "Tornado Warning", CHICAGO)]
    await answered(field, await field.weather())
    field.edit(booking, work_order_id=field.book(CHICAGO, start=NOW + 3 * DAY).work_order_id)
    assert len(await field.weather()) == 1
    assert await field.silent() == ["Alder"]


async def test_a_new_crew_is_asked_and_the_old_link_dies(field):
    booking = field.on_site()
    field.world.alerts = [field.alert("a", "Tornado Warning")]
    link = await answered(field, await field.weather())
    field.crew("Birch", phone="+13135550102")
    field.edit(booking, crew="Birch")
    assert (await field.phone("GET", link)).status_code == 404
    assert [number for number, _ in await field.texts()] == ["+13135550102"]
    assert await field.silent() == ["Birch"]


@pytest.mark.parametrize(
    ("progress", "ended", "paged"),
    [
        ("scheduled", HOUR, True),
        ("scheduled", 5 * HOUR, False),
        ("on_site", 20 * HOUR, True),
        ("on_site", 25 * HOUR, False),
        ("completed", HOUR, False),
    ],
)
async def test_who_counts_after_the_jobs_end(field, progress, ended, paged):
    field.on_site(booking={"start": NOW - ended - 4 * HOUR, "progress": progress})
    field.world.alerts = [field.alert("a", "Tornado Warning")]
    assert (bool(await field.weather()), bool(await field.deliver())) == (paged, paged)


async def test_a_watch_pages_only_crews_that_are_out(field):
    field.on_site()
    field.on_site("Birch", phone="+13135550102", booking={"start": SOON, "progress": "scheduled"})
    field.world.alerts = [field.alert("a", "Tornado Watch")]
    assert [number for number, _ in await field.weather()] == [CREW]
    ((title, text),) = await field.deliver()
    assert (title, text.splitlines()[0]) == (
        "Caution: 2 bookings",
        "Tornado Watch: 2 bookings, 1 with a crew out.",
    )
    assert [number for number, _ in await field.weather(110 * MINUTE)] == ["+13135550102"]


async def test_a_failed_cell_that_greys_a_crew_that_is_out_is_a_message(field):
    field.on_site()
    field.book(CHICAGO)
    field.harness.upstream.tamper = lambda request, reply: (
        httpx.Response(500) if "/gridpoints/" in request.url.path else reply
    )
    ((number, text),) = await field.weather()
    assert (number, text.startswith("Watch the sky: your weather is not being checked.")) == (CREW, True)
    assert [title for title, _ in await field.deliver()] == ["Not checked: 1 booking"]
    assert SUPERVISOR not in dict(await field.weather(6 * MINUTE))


async def test_a_link_is_private_and_expires(field):
    field.on_site(booking={"hours": 100})
    field.on_site("Birch", phone="+13135550102")
    field.world.alerts = [field.alert("a", "Tornado Warning", end=NOW + 5 * DAY)]
    link = link_in(dict(await field.weather())[CREW])
    page = await field.phone("GET", link)
    assert (page.headers["referrer-policy"], page.headers["cache-control"]) == ("no-referrer", "no-store")
    assert "<script" not in page.text and "Birch" not in page.text
    for wrong in (link[:-1], link.upper().replace("/C/", "/c/"), "/c/%00"):
        assert (await field.phone("POST", wrong)).status_code == 404
    assert len(await field.silent()) == 2
    field.clock.advance(2 * DAY)
    assert (await field.phone("POST", link)).status_code == 404
    assert link_in(dict(await field.texts())[CREW]) != link
