import asyncio
import json

import pytest

from tests.support.faults import always, answering, us_alert
from tests.support.harness import DETROIT, KEY, SOON
from weatherwyze.feeds.deadline import Deadline

pytestmark = pytest.mark.anyio
URL = "/api/v1/checks"
BODY = {"latitude": DETROIT[0], "longitude": DETROIT[1], "work": "Roof Repair"} | {
    "start": "2027-03-02T10:00-05:00",
    "end": "2027-03-02T19:00Z",
}
NO_COORDINATES = {"latitude": None, "longitude": None}


@pytest.fixture
async def client(harness):
    async with harness.client() as client:
        yield client


async def test_the_reply_is_flat_with_no_nulls(harness, client):
    harness.world.weather, harness.world.alerts = (
        always(gust_kmh=72, temperature_c=None),
        [us_alert("Tornado Watch")],
    )
    reply = (await client.post(URL, json=BODY)).json()
    assert (reply["status"], reply["country"], reply["work"]) == ("stop", "US", "roofing")
    assert (reply["start"], reply["valid_until"]) == (
        "2027-03-02T10:00:00-05:00",
        "2027-03-02T08:20:00-05:00",
    )
    rows = [row for value in reply.values() if isinstance(value, list) for row in value]
    leaves = [
        *(v for v in reply.values() if not isinstance(v, list)),
        *(v for row in rows for v in row.values()),
    ]
    assert all(reply[name] for name in ("breaches", "alerts", "gaps", "sources"))
    assert all(isinstance(leaf, str | float | int) for leaf in leaves)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"latitude": 91}, "latitude"),
        ({"latitude": float("nan")}, "latitude"),
        ({"latitude": True}, "latitude"),
        ({"longitude": None}, "both latitude and longitude"),
        (NO_COORDINATES, "postal code"),
        ({"end": "2027-03-02T09:00-05:00"}, "end must be after start"),
        ({"end": "2027-03-17T00:00Z"}, "14 days"),
        ({"start": "2027-03-02T10:00"}, "start: Input should have timezone"),
        ({"start": "0001-01-01T00:00+14:00"}, "years"),
        ({"start": 1803999600}, "start"),
        ({"work": "rofing"}, "did you mean roofing"),
        ({"language": "de"}, "language"),
        ({"lat": 1}, "lat: Extra"),
    ],
)
async def test_bad_input_names_its_cause(client, change, cause):
    reply = await client.post(URL, content=json.dumps(BODY | change))
    assert (reply.status_code, cause in reply.json()["detail"]) == (422, True), reply.text


@pytest.mark.parametrize("body", [b"", b"{", b"\xff", b"[" * 100_000, b'{"work": "\\ud800"}'], ids=range(5))
async def test_a_body_that_is_not_json_is_a_422(client, body):
    assert (await client.post(URL, content=body)).status_code == 422


async def test_a_body_over_1_mb_is_refused_declared_or_not(client):
    async def chunks():
        for _ in range(11):
            yield b" " * 100_000

    for content in (b" " * 1_000_001, chunks()):
        reply = await client.post(URL, content=content)
        assert (reply.status_code, "1 MB" in reply.json()["detail"]) == (413, True)


@pytest.mark.parametrize(
    ("place", "status", "country"),
    [
        (NO_COORDINATES | {"postal_code": "n9a1a5"}, "go", "CA"),
        ({"latitude": 0, "longitude": 0, "postal_code": "48226-1234"}, "go", "US"),
        (NO_COORDINATES | {"postal_code": "N9A"}, "unknown", "CA"),
        (NO_COORDINATES | {"postal_code": "10115", "country": "Germany"}, "unknown", ""),
        (NO_COORDINATES | {"postal_code": "nonsense"}, "unknown", ""),
        ({"latitude": 42.3195, "longitude": -83.041, "country": "US"}, "go", "CA"),
        ({"longitude": 83.07, "country": "US"}, "unknown", ""),
    ],
)
async def test_coordinates_beat_the_country_and_a_postal_code_stands_in(client, place, status, country):
    reply = (await client.post(URL, json=BODY | place)).json()
    assert (reply["status"], reply["country"]) == (status, country)


async def test_a_failed_source_is_a_200(harness, client):
    harness.upstream.tamper = answering("nws", "alerts")
    reply = await client.post(URL, json=BODY)
    assert (reply.status_code, reply.json()["status"]) == (200, "unknown")


async def test_a_source_that_hangs_costs_only_the_deadline_and_hides_nothing(harness):
    async def hang_on_grids(request):
        if "gridpoints" in request.url.path:
            await asyncio.Event().wait()
        return harness.upstream.handle(request)

    harness.world.alerts, harness.upstream.transport.handler = [us_alert("Tornado Warning")], hang_on_grids
    await harness.verdict(work="indoor", start=SOON.replace(year=2028))  # fetches the point and the alerts
    verdict = (await harness.service.checker.check(harness.question(), Deadline(0.05))).verdict
    assert (verdict.status, {gap.cause for gap in verdict.gaps}) == ("stop", {"source_timed_out"})


async def test_the_docs_need_no_cdn_and_take_the_key_as_a_password(harness):
    async with harness.client(key=None) as browser:
        assert (await browser.get("/docs")).headers["WWW-Authenticate"].startswith("Basic")
        page = await browser.get("/docs", auth=("", KEY))
        assert page.status_code == 200 and "://" not in page.text
        assert (await browser.get("/docs-assets/swagger-ui-bundle.js")).status_code == 200
        assert (await browser.post(URL, json=BODY, auth=("", KEY))).status_code == 401
