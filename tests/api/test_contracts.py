import json
from pathlib import Path

import pytest
from jsonschema import Draft4Validator

from tests.support.captures import CAPTURES
from tests.support.odata import gale, hours
from weatherwyze.api.connector import ACTIONS
from weatherwyze.api.contracts import contract_files

pytestmark = pytest.mark.anyio
PROJECT = Path(__file__).parents[2]
MICROSOFTS_SCHEMA = CAPTURES / "dynamics/apiDefinition.swagger.schema.json"


@pytest.fixture(scope="module")
async def files():
    return await contract_files()


@pytest.fixture
def connector(files):
    return json.loads(files["connector.swagger.json"])


@pytest.mark.parametrize("name", ["openapi.json", "connector.swagger.json"])
async def test_the_committed_file_is_current(files, name):
    current = (PROJECT / "contracts" / name).read_text(encoding="utf-8") == files[name]
    assert current, "run `make contracts`"


@pytest.mark.skipif(not MICROSOFTS_SCHEMA.exists(), reason="Microsoft's connector schema is not at hand")
async def test_the_connector_passes_microsofts_schema(connector):
    validator = Draft4Validator(json.loads(MICROSOFTS_SCHEMA.read_bytes()))
    assert [error.message[:200] for error in validator.iter_errors(connector)] == []


async def test_the_connector_is_flat_and_has_every_action(files, connector):
    text = files["connector.swagger.json"]
    assert len(connector["paths"]) == len(ACTIONS)
    assert [word for word in ("$ref", "anyOf", "allOf", "oneOf", '"null"') if word in text] == []
    assert len(text.encode()) < 1_000_000


async def test_real_calls_fit_the_connector(harness, connector):
    harness.world.weather, client, booking = gale, harness.client(), str(harness.book().id)
    start, end = hours().values()
    for path, body in {
        "/api/v1/checks": {"postal_code": "48226", "start": start, "end": end, "work": "roofing"},
        "/api/v1/slots": {"booking_id": booking},
        "/api/v1/bookings/checks": {"ids": [booking]},
        "/api/v1/bookings/{id}/verdict": None,
    }.items():
        ((method, action),) = connector["paths"][path].items()
        if body:
            Draft4Validator(action["parameters"][0]["schema"]).validate(body)
        reply = await client.request(method, path.format(id=booking), json=body)
        Draft4Validator(action["responses"]["200"]["schema"]).validate(reply.json())
