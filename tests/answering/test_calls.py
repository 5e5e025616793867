"""What a crew is told, and when it is asked again."""

from dataclasses import replace

import httpx
import pytest

from tests.answering.given import NOON, RELEASED, SHELTER, answered, cancelled
from tests.support.harness import CHICAGO, DAY, DETROIT, HOUR, MINUTE, MONTREAL, NOW, SOON
from tests.support.pages import text_of
from tests.support.phones import CREW, PUBLIC, SUPERVISOR, link_in
from weatherwyze.bookings.queries import bookings_by_id
from weatherwyze.demo.weather import Conditions, InventedFlash, InventedReport

pytestmark = pytest.mark.anyio


@pytest.mark.slow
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
        f"{SHELTER} Tornado Warning. Roof 17. "
        f"Stop until 12 pm at least; wait for our message. Answer: {PUBLIC}{link}",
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


async def test_a_crew_in_wind_and_thunder_is_told_to_shelter(field):
    field.on_site()
    field.world.weather = lambda *_: Conditions(gust_kmh=70, thunder_percent=80)
    ((_, text),) = await field.weather()
    assert text.startswith("Stop work and take shelter. Chance of thunder 80 %. Roof 17.")


async def test_a_lesser_hazard_under_a_tornado_warning_asks_nothing(field):
    field.on_site()
    field.world.alerts = [field.alert("a", "Tornado Warning")]
    await answered(field, await field.weather())
    field.world.alerts.append(field.alert("b", "Wind Advisory", end=NOON))
    field.world.flashes.append(InventedFlash(field.clock(), 42.40, -83.07))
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


async def test_the_time_to_stop_is_that_of_the_first_hazard_though_a_graver_one_is_named(field):
    field.on_site()
    field.world.alerts = [
        field.alert("a", "High Wind Warning", start=SOON),
        field.alert("b", "Tornado Warning", start=SOON + 15 * MINUTE),
    ]
    assert (await field.weather())[0][1].startswith("Do not work from 10 am. Tornado Warning")


async def test_a_stop_that_was_announced_asks_again_when_it_interrupts_the_work(field):
    field.on_site()
    field.world.alerts = [field.alert("a", "High Wind Warning", start=SOON, end=NOON)]
    await answered(field, await field.weather())
    assert await field.weather(93 * MINUTE) == []
    arrived = await field.weather()  # 9:45 am
    assert (arrived[0][1].startswith("Come down, lower booms"), await field.silent()) == (True, ["Alder"])
    await answered(field, arrived)
    field.world.alerts = [replace(field.world.alerts[0], end=NOON + HOUR)]
    assert await field.weather(2 * HOUR) + await field.weather(20 * MINUTE) == []


async def test_a_stop_that_moves_later_is_told_before_the_crew_would_wait_for_it(field):
    field.on_site(booking={"start": SOON, "progress": "scheduled"})
    field.world.alerts = [field.alert("a", "High Wind Warning", start=SOON, end=SOON + 4 * HOUR)]
    await answered(field, await field.weather())
    field.world.alerts = [replace(field.world.alerts[0], start=NOON)]
    assert await field.weather() == []
    assert (await field.weather(94 * MINUTE))[0][1].startswith("Do not work from 12 pm.")


async def test_a_shifts_end_drops_no_stop_and_is_no_all_clear(field):
    job = {"start": NOW - HOUR, "hours": 60, "progress": "scheduled", "daily_hours": "07:00-08:14"}
    field.on_site(booking=job)
    field.world.alerts = [field.alert("a", "Tornado Warning", end=NOW + 40 * MINUTE)]
    assert (await field.weather())[0][1].startswith(SHELTER)
    assert await field.weather(4 * MINUTE) == []
    assert SUPERVISOR in dict(await field.weather())
    assert await field.weather(5 * MINUTE) + await field.weather(20 * MINUTE) == []
    assert await field.weather(10 * MINUTE) == [(CREW, RELEASED)]


@pytest.mark.parametrize("event", ["Tornado Warning", "High Wind Warning"])
async def test_a_crew_that_comes_back_before_its_release_hears_of_the_new_stop(field, event):
    booking = field.on_site()
    field.world.alerts = [field.alert("a", event, end=NOW + 10 * MINUTE)]
    await answered(field, await field.weather())
    field.on_site(place=CHICAGO, booking={"name": "Roof 18", "hours": 8})  # its Stop holds the release back
    field.world.alerts.append(field.alert("b", "Tornado Warning", CHICAGO, end=NOW + 8 * HOUR))
    await answered(field, await field.weather())
    field.edit(booking, progress="scheduled", start=SOON, end=NOON)
    assert await field.weather() + await field.weather(HOUR) == []
    field.world.alerts.append(field.alert("c", event, end=NOON))
    field.edit(booking, progress="on_site")
    ((number, text),) = await field.weather()
    assert (number, f"{event}. Roof 17." in text, await field.silent()) == (CREW, True, ["Alder"])


async def test_a_crew_that_never_heard_of_its_jobs_new_start_is_asked_when_it_comes(field):
    booking = field.on_site(booking={"start": NOW + 30 * MINUTE, "progress": "scheduled"})
    field.world.weather = lambda *_: Conditions(gust_kmh=70)
    await answered(field, await field.weather())
    field.on_site(place=CHICAGO, booking={"name": "Roof 18", "hours": 8})  # its Stop holds the news back
    await answered(field, await field.weather())
    field.edit(booking, start=SOON, end=NOON)
    assert await field.weather() == []
    ((_, text),) = await field.weather(SOON - field.clock())
    assert (text.startswith("Stop work"), "Roof 17." in text, await field.silent()) == (True, True, ["Alder"])


async def test_neither_the_next_job_nor_a_lost_site_ends_a_stop(field):
    first = field.on_site(booking={"start": NOW - 4 * HOUR + 3 * MINUTE, "progress": "scheduled"})
    field.on_site(place=CHICAGO, booking={"start": first.end, "progress": "scheduled"})
    field.world.alerts = [field.alert("a", "Tornado Warning")]
    await field.weather()
    assert (await field.weather(3 * MINUTE), await field.silent()) == ([], ["Alder"])
    field.edit(first, work_order_id=None, progress="on_site")
    arrived = await field.weather() + await field.weather(20 * MINUTE)
    assert not [text for _, text in arrived if "eased" in text]


async def test_a_watch_that_came_during_a_stop_follows_its_easing(field):
    field.on_site()
    field.world.alerts = [field.alert("a", "Severe Thunderstorm Warning", end=NOW + 3 * MINUTE)]
    await answered(field, await field.weather())
    field.world.alerts.append(field.alert("b", "Tornado Watch"))
    assert await field.weather(3 * MINUTE) == []
    (_, eased), (_, watch) = await field.weather(15 * MINUTE) + await field.weather()
    assert ("has eased" in eased, "Tornado Watch" in watch) == (True, True)


async def test_a_persons_stop_on_a_later_job_does_not_say_now(field):
    booking = field.on_site(booking={"start": SOON, "progress": "scheduled"})
    async with field.harness.client() as api:
        await api.post(f"/api/v1/bookings/{booking.id}/stops", json={"reason": "No permit"})
    assert (await field.texts())[0][1].startswith("Do not work from 10 am. No permit")


async def test_a_crew_that_is_stopped_is_never_told_of_a_later_start(field):
    booking = field.on_site()
    async with field.harness.client() as api:
        await api.post(f"/api/v1/bookings/{booking.id}/stops", json={"reason": "The scaffold is loose"})
    await answered(field, await field.texts())
    field.world.alerts = [field.alert("a", "High Wind Warning", start=SOON)]
    assert await field.weather() == []


@pytest.mark.parametrize(("event", "minutes"), [("Tornado Warning", 3), ("Severe Thunderstorm Warning", 16)])
async def test_a_second_storm_asks_again_though_the_stop_never_ended(field, event, minutes):
    field.on_site()
    field.world.weather = lambda *_: Conditions(gust_kmh=70)
    field.world.alerts = [field.alert("a", "Tornado Warning", end=NOW + 4 * MINUTE)]
    await answered(field, await field.weather())
    assert await field.weather(4 * MINUTE) + await field.weather(minutes * MINUTE) == []
    field.world.alerts = [field.alert("b", event)]
    ((_, text),) = await field.weather()
    assert (event in text, await field.silent()) == (True, ["Alder"])


async def test_a_later_stop_waits_for_the_easing_and_the_crews_confirmation(field):
    field.on_site()
    later = field.alert("b", "High Wind Warning", start=SOON, end=NOON)
    field.world.alerts = [field.alert("a", "Severe Thunderstorm Warning", end=NOW + 4 * MINUTE), later]
    link = await answered(field, await field.weather())
    assert await field.weather(4 * MINUTE) == []
    assert "Stay stopped" in text_of(await field.phone("GET", link))
    ((_, text),) = await field.weather(15 * MINUTE)
    assert text.startswith("Not an all-clear.") and "Work stops again at 10 am." in text
    assert await field.weather() == []
    assert (await field.phone("POST", link, conditions="confirmed")).status_code == 303
    assert (await field.weather())[0][1].startswith("Do not work from 10 am.")


async def test_a_crew_that_is_still_working_hears_of_a_watch(field):
    field.on_site()
    field.world.alerts = [field.alert("a", "High Wind Warning", start=SOON)]
    await field.weather()
    field.world.alerts.append(field.alert("b", "Tornado Watch"))
    assert "Tornado Watch" in (await field.weather())[0][1]
    assert "High Wind Warning" in dict(await field.texts(5 * MINUTE))[SUPERVISOR]


async def test_a_warning_that_turns_orange_asks_again(field):
    field.on_site(place=MONTREAL)
    yellow, asked = field.alert("ice", "freezing rain warning", MONTREAL, "CA"), []
    for number, colour in enumerate(["yellow", "orange", "red", "orange"]):
        field.world.alerts = [replace(yellow, colour=colour, text=f"Bulletin {number}")]
        asked.append(len(await field.weather()))
    assert asked == [1, 1, 1, 0]


async def test_a_crew_with_three_jobs_under_one_warning_gets_one_message(field):
    for start in (NOW - 5 * HOUR, SOON):
        field.on_site(booking={"start": start, "progress": "scheduled"})
    field.on_site(booking={"name": "Present job"})
    field.world.alerts = [field.alert("a", "Tornado Warning")]
    ((_, text),) = await field.weather()
    assert text.startswith(SHELTER) and "Present job" in text


async def test_a_crew_at_home_is_not_woken(field):
    field.clock.advance(18 * HOUR)  # 2:10 am
    field.on_site(booking={"start": SOON + DAY, "progress": "scheduled"})
    field.world.weather = lambda *_: Conditions(gust_kmh=70)
    assert await field.weather() + await field.weather(168 * MINUTE) == []
    assert len(await field.deliver()) == 1
    assert (await field.weather())[0][1].startswith("Do not work from 10 am.")


async def test_a_new_site_is_not_called_unchecked_before_its_first_fetch(field):
    booking = field.on_site()
    checks, found = field.service.bookings, await field.service.database.read(bookings_by_id, [booking.id])
    await checks.keep([await checks.judge(found[booking.id])])
    assert await field.texts() + await field.deliver() == []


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
    arrived = dict(await field.texts())
    assert [text.startswith(SHELTER) for text in arrived.values()] == [True, True]
    assert arrived[CREW].endswith("We no longer check the weather for you at this site. Call dispatch.")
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


async def test_a_second_storm_asks_again_though_an_outage_kept_the_first_from_easing(field):
    field.on_site()
    field.harness.upstream.tamper = lambda request, reply: (
        httpx.Response(500) if "/gridpoints/" in request.url.path else reply
    )
    field.world.alerts = [field.alert("a", "Tornado Warning", end=NOW + 4 * MINUTE)]
    await answered(field, await field.weather())
    assert await field.weather(4 * MINUTE) + await field.weather(HOUR) == []
    field.world.alerts = [field.alert("b", "Tornado Warning")]
    ((_, text),) = await field.weather()
    assert (text.startswith(SHELTER), await field.silent()) == (True, ["Alder"])


@pytest.mark.parametrize(("minutes", "told"), [(10, [CREW]), (300, [])])
async def test_a_storm_after_two_unchecked_hours_is_new_unless_the_last_was_to_outlast_them(
    field, minutes, told
):
    field.on_site()
    field.world.alerts = [field.alert("a", "Tornado Warning", end=NOW + minutes * MINUTE)]
    await answered(field, await field.weather())
    field.clock.advance(2 * HOUR)
    field.world.alerts.append(field.alert("b", "Tornado Warning", end=NOW + 3 * HOUR))
    assert [number for number, _ in await field.weather()] == told


@pytest.mark.parametrize("kept_by", ["an outage", "a distant Stop"])
async def test_dispatch_hears_of_a_second_storm_though_the_first_never_eased(field, kept_by):
    field.on_site(booking={"hours": 60})
    if kept_by == "an outage":
        field.harness.upstream.tamper = lambda request, reply: (
            httpx.Response(500) if "/gridpoints/" in request.url.path else reply
        )
    else:
        field.world.alerts = [
            field.alert("a", "High Wind Warning", start=NOW + 40 * HOUR, end=NOW + 44 * HOUR)
        ]
    for _ in range(2):
        field.world.flashes.append(InventedFlash(field.clock(), 42.40, -83.07))
        arrived = await field.weather()
        assert any("Stop" in title and "lightning" in text for title, text in await field.deliver())
        await answered(field, arrived)
        await field.weather(35 * MINUTE)
        await field.weather(20 * MINUTE)
        await field.deliver()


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


@pytest.mark.parametrize(
    ("language", "said"),
    [
        (
            "en",
            f"{SHELTER} Tornado Warning, until 9 am at least. Roof 17. "
            "Work stays stopped until 12 pm at least; wait for our message. Answer: ",
        ),
        (
            "fr",
            "et loin des fenêtres. Avertissement de tornade, au moins jusqu'à 9 h. Roof 17. "
            "Travail arrêté au moins jusqu'à 12 h; attendez notre message.",
        ),
    ],
)
async def test_a_short_warning_within_a_longer_stop_has_its_own_end(field, language, said):
    field.on_site(language=language)
    field.world.alerts = [
        field.alert("a", "Tornado Warning", end=SOON - HOUR),
        field.alert("b", "High Wind Warning", end=NOON),
    ]
    ((_, text),) = await field.weather()
    assert said in text and len(text) <= 320


async def test_a_silent_crew_under_a_tornado_warning_is_called_before_one_under_lightning(field):
    field.on_site("Alder")
    field.world.flashes.append(InventedFlash(field.clock(), 42.40, -83.07))
    await field.weather()
    field.on_site("Birch", place=CHICAGO, phone="+13135550102")
    field.world.alerts = [field.alert("a", "Tornado Warning", CHICAGO)]
    await field.weather()
    assert await field.silent() == ["Birch", "Alder"]


async def test_the_end_of_lightning_past_the_jobs_hours_sends_nobody_into_a_gale(field):
    field.on_site(booking={"start": NOW - 4 * HOUR + 10 * MINUTE, "progress": "scheduled"})
    field.world.weather = lambda _lat, _lon, when: Conditions(
        gust_kmh=90 if when >= NOW + 40 * MINUTE else 10
    )
    field.world.flashes.append(InventedFlash(field.clock(), 42.40, -83.07))
    await answered(field, await field.weather())
    assert [text for _ in range(4) for text in await field.weather(10 * MINUTE)] == [(CREW, RELEASED)]


async def test_a_warning_that_has_just_ended_hides_no_new_limit(field):
    field.on_site()
    field.world.alerts = [field.alert("a", "High Wind Warning", end=NOW + 5 * MINUTE)]
    await answered(field, await field.weather())
    assert await field.weather(5 * MINUTE) == []
    field.world.reports = [InventedReport("KINV", *DETROIT, field.clock(), gust_kt=50)]
    ((_, text),) = await field.weather(5 * MINUTE)
    assert "gusts of" in text.lower() and "Answer:" in text


async def test_dispatch_hears_of_forecast_wind_once_the_reported_wind_is_over(field):
    field.on_site(booking={"hours": 8})
    field.world.weather = lambda _lat, _lon, when: Conditions(gust_kmh=90 if when >= NOW + 5 * HOUR else 10)
    field.world.reports = [InventedReport("KINV", *DETROIT, field.clock(), gust_kt=50)]
    await answered(field, await field.weather())
    assert len(await field.deliver()) == 1
    await field.weather(95 * MINUTE)
    assert await field.deliver() == []
    await field.weather(15 * MINUTE)
    ((_, text),) = await field.deliver()
    assert "Stop, " in text and "2 pm" in text
    await field.weather(20 * MINUTE)
    assert await field.deliver() == []
    field.world.reports = [InventedReport("KINV", *DETROIT, field.clock(), gust_kt=50)]
    await field.weather(5 * MINUTE)
    assert any("Stop, " in text and "KINV" in text for _, text in await field.deliver())


async def test_a_warning_that_is_cancelled_past_the_jobs_hours_leaves_no_crew_waiting(field):
    field.on_site(booking={"start": NOW - 4 * HOUR + 10 * MINUTE, "progress": "scheduled"})
    field.world.alerts = [warning := field.alert("a", "High Wind Warning", end=NOW + 8 * HOUR)]
    await answered(field, await field.weather())
    assert await field.weather(12 * MINUTE) == []
    field.world.alerts = [cancelled(field, warning)]
    assert await field.weather() + await field.weather(14 * MINUTE) == []
    assert await field.weather() == [(CREW, RELEASED)]


@pytest.mark.parametrize("first", ["lightning", "both"])
async def test_a_funnel_cloud_leads_lightning_in_every_message(field, first):
    field.on_site()
    field.world.flashes.append(InventedFlash(field.clock(), 42.40, -83.07))
    if first == "lightning":
        await answered(field, await field.weather())
        await field.deliver()
    field.clock.advance(5 * MINUTE)
    field.world.reports = [InventedReport("KINV", *DETROIT, field.clock(), weather="+FC")]
    ((_, asked),) = await field.weather()
    ((_, for_dispatch),) = await field.deliver()
    field.world.flashes.append(InventedFlash(field.clock(), 42.40, -83.07))
    assert await field.weather(2 * MINUTE) == []
    later = dict(await field.weather(4 * MINUTE))
    assert all("funnel cloud" in text for text in (asked, for_dispatch, later[CREW], later[SUPERVISOR]))
    assert "lowest floor" in later[CREW]
