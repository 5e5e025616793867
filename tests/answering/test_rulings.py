"""People can make a verdict worse, and take responsibility for one. They never make a Go."""

import io
import json
from zipfile import ZipFile

import httpx
import pytest

from tests.support.harness import HOUR, MINUTE, MONTREAL, NOW, SOON
from tests.support.pages import signed_in, submit, text_of
from tests.support.phones import CREW, link_in
from weatherwyze.demo.weather import Conditions

pytestmark = pytest.mark.anyio

OVERRIDE = {
    "reason": "A hospital has no power",
    "controls": "Ground work only",
    "until": (NOW + 2 * HOUR).isoformat(),
}


@pytest.fixture
async def api(field):
    async with field.harness.client() as client:
        yield client


def at(booking, path):
    return f"/api/v1/bookings/{booking.id}/{path}"


def key_of(field, name, role):
    return {"Authorization": f"Bearer {field.service.keys.add(name, role)}"}


async def verdict(api, booking):
    return (await api.get(at(booking, "verdict"))).json()


def gusts(kmh):
    return lambda *_: Conditions(gust_kmh=kmh)


async def test_a_persons_stop_holds_through_edits_and_outages_until_it_is_lifted(field, api):
    booking = field.on_site()
    stop = (await api.post(at(booking, "stops"), json={"reason": " Ice on\nthe deck "})).json()
    ((_, text),) = await field.texts()
    assert text.startswith(
        "Stop work now. Ice on the deck (environment). Roof 17. Stop until further notice."
    )
    await field.phone("POST", link_in(text))
    field.edit(booking, end=booking.end + HOUR)
    field.harness.upstream.tamper = lambda *_: httpx.Response(503)
    await field.weather(3 * HOUR)
    assert (await verdict(api, booking))["summary"].startswith(
        "Stop, called by environment at 8:10 am: Ice on"
    )
    field.harness.upstream.tamper = None
    await field.weather(2 * MINUTE)
    assert (await api.get(at(booking, "stops"))).json() == [stop]
    assert (await api.delete(at(booking, f"stops/{stop['id']}"))).status_code == 204
    assert (await verdict(api, booking))["status"] == "go"
    assert (await field.texts())[0][1].startswith("Not an all-clear.")
    assert (await api.delete(at(booking, f"stops/{stop['id']}"))).status_code == 404


async def test_who_may_do_what(field, api):
    booking = field.on_site()
    field.world.weather = gusts(70)
    reader, first, second, supervisor = (
        key_of(field, *each)
        for each in (("r", "reader"), ("a", "dispatcher"), ("b", "dispatcher"), ("s", "supervisor"))
    )
    assert (await api.post(at(booking, "stops"), json={"reason": "x"}, headers=reader)).status_code == 403
    assert (await api.post(at(booking, "overrides"), json=OVERRIDE, headers=first)).status_code == 403
    for lifter, answer in ((first, 204), (supervisor, 204), (second, 403)):
        stop = (await api.post(at(booking, "stops"), json={"reason": "x"}, headers=first)).json()
        assert (await api.delete(at(booking, f"stops/{stop['id']}"), headers=lifter)).status_code == answer
    assert (await api.post(at(booking, "overrides"), json=OVERRIDE, headers=supervisor)).status_code == 409
    await field.texts()
    assert CREW not in (await api.get(at(booking, "history"), headers=reader)).text
    evidence = ZipFile(io.BytesIO((await api.get(at(booking, "evidence"), headers=reader)).content))
    assert CREW.encode() not in evidence.read("evidence.json")


async def test_deleting_a_booking_and_making_it_again_lifts_no_stop(field, api):
    booking = field.book()
    await api.post(at(booking, "stops"), json={"reason": "x"})
    await api.delete(f"/api/data/v9.2/bookableresourcebookings({booking.id})")
    field.edit(booking)
    assert (await verdict(api, booking))["status"] == "stop"


async def test_a_crews_stop_counts_from_a_link_that_has_just_been_replaced(field, api):
    booking = field.on_site()
    field.world.alerts = [field.alert("a", "Tornado Watch")]
    link = link_in((await field.weather())[0][1])
    field.world.alerts = [field.alert("b", "Tornado Warning")]
    await field.weather()
    await field.phone("POST", link + "/stop", reason="Line down")
    assert [stop["reason"] for stop in (await api.get(at(booking, "stops"))).json()] == ["Line down"]
    assert "not recorded" in text_of(await field.phone("POST", link[:-1] + "/stop", reason="Line down"))


async def test_a_slow_check_cannot_bring_back_an_override_that_has_lapsed(field, api):
    booking, checks = field.on_site(), field.service.bookings
    field.world.weather = gusts(70)
    await api.post(at(booking, "overrides"), json=OVERRIDE)
    stored = (await checks.current([booking.id]))[booking.id]
    field.clock.advance(2 * MINUTE)
    slow = await checks.judge(stored)
    field.world.alerts = [field.alert("a", "Tornado Warning")]
    await checks.current([booking.id], again=True)
    assert await checks.keep([slow]) == set()


async def test_an_override_ends_when_a_warning_turns_orange(field, api):
    booking = field.on_site(place=MONTREAL)
    field.world.alerts = [field.alert("a", "freezing rain warning", MONTREAL, "CA", colour="yellow")]
    await api.post(at(booking, "overrides"), json=OVERRIDE)
    field.world.alerts = [field.alert("b", "freezing rain warning", MONTREAL, "CA", colour="orange")]
    await field.watch()
    assert not (await verdict(api, booking))["overridden"]


async def test_a_crew_stops_work_from_its_link(field, api):
    booking = field.on_site()
    field.world.alerts = [field.alert("a", "Tornado Watch")]
    link = link_in((await field.weather())[0][1])
    await field.deliver()
    assert (await field.phone("POST", link + "/stop", reason=" ")).status_code == 422
    assert (await field.phone("POST", link + "/stop", reason="<b>Green sky</b>")).status_code == 303
    shown = await verdict(api, booking)
    assert (shown["status"], shown["acknowledged"], await field.texts()) == ("stop", True, [])
    assert "&lt;b&gt;Green sky" in (await field.phone("GET", link)).text
    assert "Stop, called by Alder" in (await field.deliver())[0][1]


async def test_an_override_is_told_recorded_and_ends_with_a_new_stop_for_the_crew(field, api):
    booking = field.on_site(booking={"start": SOON, "progress": "scheduled"})
    field.world.weather = gusts(70)
    await field.weather()
    await field.deliver()
    asked = OVERRIDE | {"until": (SOON + HOUR).isoformat()}
    assert (await api.post(at(booking, "overrides"), json=asked)).status_code == 201
    assert (await field.texts())[0][1].startswith(
        "Stop, overridden by environment until 11 am. Work only with"
    )
    field.edit(booking, progress="on_site")
    shown = await verdict(api, booking)
    assert (shown["status"], shown["overridden"]) == ("stop", True)
    assert shown["summary"].startswith(
        "Stop, overridden by environment until 11 am: A hospital has no power."
    )
    ((_, text),) = await field.weather(3 * HOUR)
    assert text.startswith("Stop work and get out of the wind.")
    assert (await field.silent(), (await field.deliver())[0][0]) == (["Alder"], "Stop: 1 booking")
    evidence = ZipFile(io.BytesIO((await api.get(at(booking, "evidence"))).content)).read("evidence.json")
    acts = json.loads(evidence)["acts"]
    assert [act["kind"] for act in acts if act["kind"] != "sent"] == [
        "asked",
        "overridden",
        "override_lapsed",
        "asked",
    ]
    assert link_in(text)[3:].encode() not in evidence


@pytest.mark.parametrize("change", ["times", "crew", "stronger gusts", "a new alert", "a person's Stop"])
async def test_an_override_lapses_and_does_not_come_back(field, api, change):
    booking = field.on_site()
    field.world.weather = gusts(70)
    assert (await api.post(at(booking, "overrides"), json=OVERRIDE)).status_code == 201
    if change in ("times", "crew"):
        field.edit(booking, **{"end": booking.end + HOUR} if change == "times" else {"crew": "Birch"})
        field.edit(booking)
    elif change == "a person's Stop":
        stop = (await api.post(at(booking, "stops"), json={"reason": "x"})).json()
        await api.delete(at(booking, f"stops/{stop['id']}"))
    else:
        field.world.weather = gusts(75 if change == "stronger gusts" else 70)
        field.world.alerts = [field.alert("a", "Blizzard Warning", end=NOW + 40 * MINUTE)] * (
            change == "a new alert"
        )
        await field.watch(31 * MINUTE)
        field.world.weather = gusts(70)
    await field.watch(31 * MINUTE)
    shown = await verdict(api, booking)
    assert (shown["status"], shown["overridden"], shown["acknowledged"]) == ("stop", False, False)


@pytest.mark.parametrize(
    ("event", "country", "colour", "answer"),
    [
        ("Tornado Warning", "US", None, 409),
        ("Evacuation Immediate", "US", None, 409),
        ("Hazardous Materials Warning", "US", None, 409),
        ("freezing rain warning", "CA", "red", 409),
        ("freezing rain warning", "CA", "orange", 201),
        ("Tornado Watch", "US", None, 409),  # no Stop to override
    ],
)
async def test_which_alerts_can_be_overridden(field, api, event, country, colour, answer):
    place, more = (MONTREAL, {"colour": colour}) if country == "CA" else ((42.36, -83.07), {})
    booking = field.on_site(place=place)
    field.world.alerts = [field.alert("a", event, place, country, **more)]
    assert (await api.post(at(booking, "overrides"), json=OVERRIDE)).status_code == answer


async def test_a_bad_override_names_its_fault(field, api):
    booking = field.on_site()
    field.world.weather = gusts(70)
    for changed, cause in (
        ({"until": (NOW + 13 * HOUR).isoformat()}, "12 hours"),
        ({"until": NOW.isoformat()}, "12 hours"),
        ({"controls": " "}, "controls"),
        ({"reason": "x" * 501}, "reason"),
    ):
        reply = await api.post(at(booking, "overrides"), json=OVERRIDE | changed)
        assert (reply.status_code, cause in reply.json()["detail"]) == (422, True)


async def test_a_page_cannot_override_a_hazard_that_it_did_not_show(field):
    booking = field.on_site()
    field.world.weather = gusts(70)
    async with signed_in(field.harness) as client:
        page = await client.get(f"/bookings/{booking.id}")
        assert "Override the Stop" in text_of(page)
        form = {"reason": "No power", "controls": "Ground work", "hours": 12}
        reply = await submit(client, f"/bookings/{booking.id}/override", hazards="older", **form)
    assert (reply.status_code, "has changed" in text_of(reply)) == (409, True)


async def test_a_manual_check_is_never_a_go_and_expires(field, api):
    fair, lost = field.book(), field.book((0, 0))
    check = {"note": "Radar is clear", "until": (NOW + HOUR).isoformat()}
    assert (await api.post(at(fair, "manual-checks"), json=check)).status_code == 409
    assert (await api.post(at(lost, "manual-checks"), json=check)).status_code == 201
    shown = await verdict(api, lost)
    assert (shown["status"], shown["manually_checked"]) == ("unknown", True)
    assert "manual check by environment" in shown["summary"]
    field.clock.advance(HOUR)
    assert not (await verdict(api, lost))["manually_checked"]
