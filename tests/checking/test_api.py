from uuid import uuid4

import pytest

from tests.support.harness import DAY, NOW, SOON

pytestmark = pytest.mark.anyio

PLACE = {
    "latitude": 41.88,
    "longitude": -87.63,
    "start": "2027-03-02T15:00:00Z",
    "end": "2027-03-02T17:00:00Z",
    "work": "roofing",
}


async def post(harness, body):
    async with harness.client() as client:
        return await client.post("/api/v1/slots", json=body)


def starts(response):
    return [slot["start"] for slot in response.json()["slots"]]


async def test_working_hours_are_set_per_request_on_the_sites_clocks(harness):
    response = await post(harness, PLACE | {"day_start": "06:15", "day_end": "09:00", "days": ["thu", "sat"]})
    assert starts(response) == ["2027-03-04T06:15:00-06:00", "2027-03-06T06:15:00-06:00"]
    assert (response.json()["ending"], response.json()["time_zone"]) == ("forecast_ends", "America/Chicago")


async def test_a_booking_is_searched_from_its_start_unless_told_and_does_not_move(harness):
    booking = harness.book(start=SOON + DAY)
    before = await harness.service.bookings.current([booking.id])
    asked = {"booking_id": str(booking.id)}
    assert starts(await post(harness, asked))[0] == "2027-03-03T10:00:00-05:00"
    assert (
        starts(await post(harness, asked | {"not_before": NOW.isoformat()}))[0] == "2027-03-02T08:30:00-05:00"
    )
    assert await harness.service.bookings.current([booking.id]) == before


async def test_unmapped_work_gets_no_slot_and_the_reason(harness):
    reply = (await post(harness, {"booking_id": str(harness.book(work="Juggling").id)})).json()
    assert (reply["slots"], reply["ending"]) == ([], "not_checked")
    assert "kind of work (Juggling)" in reply["summary"]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({}, 422, "give booking_id, or"),
        ({"booking_id": str(uuid4())}, 404, "no booking"),
        ({"booking_id": str(uuid4()), "work": "roofing"}, 422, "not both"),
        (PLACE | {"day_start": "7am"}, 422, "day_start"),
        (PLACE | {"days": []}, 422, "days"),
        (PLACE | {"not_before": "0001-01-01T00:00:00+05:00"}, 422, "years"),
        (PLACE | {"work": "rofing"}, 422, "did you mean roofing"),
    ],
)
async def test_a_bad_request_names_its_cause(harness, body, status, cause):
    response = await post(harness, body)
    assert response.status_code == status
    assert cause in response.json()["detail"]
