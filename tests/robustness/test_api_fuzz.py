"""schemathesis over every operation of the API. WEATHERWYZE_TEST_EXAMPLES asks for a longer run."""

import asyncio
import json
import os
from collections import Counter
from pathlib import Path
from uuid import UUID

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from tests.support.harness import CHICAGO, DETROIT, HOUR, SOON, running
from tests.support.odata import BIND, BOOKINGS, ORDERS, hours, patch, zulu
from tests.support.pages import mixed_weather

EXAMPLES = int(os.environ.get("WEATHERWYZE_TEST_EXAMPLES", "8"))
HUNG_AFTER = 60  # seconds: it ends a hang, and measures no speed
CONTRACT = json.loads((Path(__file__).parents[2] / "contracts/openapi.json").read_text("utf-8"))
SCHEMA = schemathesis.openapi.from_dict(CONTRACT)
OPERATIONS = {result.ok().label: result.ok() for result in SCHEMA.get_all_operations()}
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]

ROW = str(UUID(int=1))  # of a booking and its work order, and the name of its crew
PLACE = {"latitude": DETROIT[0], "longitude": DETROIT[1]}
WINDOW = {"start": zulu(SOON), "end": zulu(SOON + 4 * HOUR)}
UNTIL = {"until": zulu(SOON + HOUR)}
BOOKING = {**hours(), "wwz_crew": ROW, BIND: f"/msdyn_workorders({ROW})"}
ORDER = {"msdyn_latitude": DETROIT[0], "msdyn_longitude": DETROIT[1], "wwz_work": "roofing"}
# Random values seldom name a row, a kind of work or a time to come, and would be refused at the door.
USABLE_BODIES = {
    "/api/v1/checks": {**PLACE, **WINDOW, "work": "roofing"},
    "/api/v1/slots": {**PLACE, **WINDOW, "work": "roofing"},
    "/api/v1/bookings/preview": {**PLACE, **WINDOW, "work": "roofing"},
    "/api/v1/bookings/checks": {"ids": [ROW]},
    "/api/v1/work-orders/{id}/confirm-coordinates": {"etag": "CURRENT"},
    "/api/v1/bookings/{id}/overrides": {"reason": "A line is down", "controls": "Tag lines", **UNTIL},
    "/api/v1/bookings/{id}/manual-checks": {"note": "Calm on site", **UNTIL},
    "/api/v1/bookings/{id}/told-by-phone": {"call": 1},
    BOOKINGS: BOOKING,
    ORDERS: ORDER,
}
# These are refused for a job that is a Go.
STOPPED = ORDER | {"msdyn_latitude": CHICAGO[0], "msdyn_longitude": CHICAGO[1]}
ORDER_NEEDED = {"overrides": STOPPED, "told-by-phone": STOPPED, "manual-checks": ORDER | {"wwz_work": "odd"}}


@pytest.fixture
def send():
    """Sends a request to a service that holds one booking, and then puts that booking back."""
    with asyncio.Runner() as runner:
        opened = running()
        harness = runner.run(opened.__aenter__())
        harness.world.weather, client = mixed_weather, harness.client()

        async def exchange(method, url, headers, content):
            await client.put(f"/api/v1/crews/{ROW}", json={})
            await patch(client, ORDERS, ROW, ORDER_NEEDED.get(url.rpartition("/")[2], ORDER))
            await patch(client, BOOKINGS, ROW, BOOKING)
            if url.endswith(f"/stops/{ROW}"):
                stop = await client.post(f"/api/v1/bookings/{ROW}/stops", json={"reason": "Ice"})
                url = url.removesuffix(ROW) + stop.json()["id"]
            if isinstance(content, bytes) and b'"CURRENT"' in content:
                etag = (await client.get(f"{ORDERS}({ROW})")).json()["@odata.etag"]
                content = content.replace(b'"CURRENT"', json.dumps(etag).encode())
                headers.pop("Content-Length")
            async with asyncio.timeout(HUNG_AFTER):
                reply = await client.request(method, url, headers=headers, content=content)
                # What was stored must also be one that can be checked.
                assert (await client.get(f"{BOOKINGS}({ROW})")).status_code in (200, 404)
            return reply

        def send(case):
            arguments = case.as_transport_kwargs(base_url="http://127.0.0.1")
            prepared = requests.Request(**arguments).prepare()
            headers = {
                name: value.encode("latin-1")
                for name, value in prepared.headers.items()
                if name.lower() != "authorization"
            }
            return runner.run(exchange(prepared.method, prepared.url, headers, prepared.body))

        yield send
        runner.run(opened.__aexit__(None, None, None))


@st.composite
def cases(draw, operation):
    """As generated, or a usable request with some generated values in it. The simplest has none."""
    case = draw(st.one_of(operation.as_strategy(generation_mode=mode) for mode in GenerationMode))
    if draw(st.booleans()):
        return case

    def some(values):
        return {name: value for name, value in (values or {}).items() if draw(st.integers(0, 3)) == 3}

    case.path_parameters = {
        name: "bookableresourcebooking" if name == "table" else ROW for name in case.path_parameters or ()
    }
    case.query, case.headers = some(case.query), some(case.headers)
    if (usable := USABLE_BODIES.get(operation.path.removesuffix("({id})"))) and isinstance(case.body, dict):
        case.body = usable | some(case.body)
    return case


@pytest.mark.parametrize("label", OPERATIONS)
def test_every_reply_is_one_that_the_contract_lists(send, label):
    statuses = Counter()

    @settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck))
    @given(cases(OPERATIONS[label]))
    def fuzz(case):
        reply = send(case)
        statuses[reply.status_code] += 1
        # No watch runs here, and /readyz says so with a 503.
        case.validate_response(reply, checks=CHECKS[1:] if label == "GET /readyz" else CHECKS)

    fuzz()
    print(f"{label}: {dict(statuses)}")
    assert min(statuses) < 300 or label == "GET /readyz", "every request was refused"
