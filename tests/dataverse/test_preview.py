from dataclasses import replace

import pytest

from tests.support.harness import DETROIT, HOUR, MONTREAL, NOW, SOON
from weatherwyze.bookings.queries import fetch_bookings, select_bookings
from weatherwyze.demo.weather import Conditions
from weatherwyze.domain.words import Phrase
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.text.tile import tile

pytestmark = pytest.mark.anyio

TIMES = {"start": SOON.isoformat(), "end": (SOON + 4 * HOUR).isoformat()}


def at(place, owner=""):
    return {f"{owner}latitude": place[0], f"{owner}longitude": place[1]}


async def preview(harness, **fields):
    async with harness.client() as client:
        return await client.post("/api/v1/bookings/preview", json=TIMES | fields)


@pytest.mark.parametrize(
    ("fields", "status", "located_by"),
    [
        (at(DETROIT), "go", "work_order"),
        (at((0, 0)) | at(DETROIT, "location_"), "go", "functional_location"),
        (at(DETROIT, "account_"), "go", "service_account"),
        ({"postal_code": "48202", "country": None}, "go", "postal_code"),
        (at(DETROIT, "booking_"), "unknown", "booking"),
        ({}, "unknown", "nothing"),
        (at(DETROIT) | {"incident_type": "Kite flying"}, "unknown", "work_order"),
    ],
)
async def test_it_finds_the_site_and_work_as_for_a_stored_booking(harness, fields, status, located_by):
    reply = (await preview(harness, **{"incident_type": "roof REPAIR", **fields})).json()
    assert (reply["status"], reply["located_by"]) == (status, located_by)
    assert await harness.service.database.read(fetch_bookings, select_bookings()) == []


async def test_a_crew_under_way_is_judged_from_now(harness):
    reply = await preview(harness, **at(DETROIT), work="roofing", under_way=True)
    assert reply.json()["start"] == "2027-03-02T08:10:00-05:00"


@pytest.mark.parametrize(
    ("fields", "cause"), [({"lat": 1}, "lat: "), ({"end": NOW.isoformat()}, "end must be after start")]
)
async def test_a_malformed_request_is_refused(harness, fields, cause):
    reply = await preview(harness, **fields)
    assert reply.status_code == 422
    assert reply.json()["detail"].startswith(cause)


async def test_a_go_or_a_caution_gives_its_expiry_after_its_status(harness):
    harness.world.weather = lambda latitude, *_: Conditions(wind_kmh=30 if latitude < 43 else 10, gust_kmh=32)
    caution = await preview(harness, **at(DETROIT), work="roofing")
    go = await preview(harness, **at(MONTREAL), work="roofing", language="fr")
    assert caution.json()["tile"].startswith(
        "Caution (expires Tue Mar 2, 8:20 am EST), Tue Mar 2 10 am to Tue Mar 9 4 pm or later: "
    )
    assert go.json()["tile"].startswith(
        "Feu vert (expire mar. 2 mars, 8 h 20 HNE), mar. 2 mars 10 h à 14 h : "
    )


async def test_a_long_tile_is_cut_at_a_word_to_fit_the_column(harness):
    verdict = replace(await harness.verdict(), work_label=Phrase("🏠 1234 " * 100))
    text = tile(verdict, zone_named("America/Detroit"))
    assert 390 < len(text.encode("utf-16-le")) / 2 <= 400
    assert text.endswith(("1234…", "🏠…"))
