"""The configured Dynamics 365 tenant answers as the sync expects. Nothing is written to it."""

from contextlib import aclosing

import pytest

from weatherwyze.dataverse.client import Dataverse
from weatherwyze.dataverse.diagnosis import Diagnosis
from weatherwyze.dataverse.queries import BOOKINGS, bookings_in, bookings_with
from weatherwyze.dataverse.rows import readings
from weatherwyze.dataverse.settings import required_tenant
from weatherwyze.dataverse.sync import rolling_week
from weatherwyze.domain.spans import system_clock
from weatherwyze.policy.load import load_policy
from weatherwyze.settings import Settings

pytestmark = pytest.mark.anyio


@pytest.fixture
async def dataverse():
    async with aclosing(Dataverse(required_tenant().credentials, system_clock)) as opened:
        yield opened


async def read(dataverse, query):
    return [row async for rows in dataverse.pages(BOOKINGS, query) for row in readings(rows, system_clock())]


async def test_the_tenant_is_set_up(dataverse, saw):
    policy = load_policy(Settings.load().policy)
    tenant = required_tenant()
    diagnosis = Diagnosis(dataverse, policy, system_clock(), tenant.write_back, tenant.heartbeat)
    findings = [finding async for finding in diagnosis.findings()]
    saw("; ".join(f"{finding.step}: {finding.outcome}" for finding in findings))
    assert findings[-1].outcome != "failed", findings[-1].detail


async def test_the_tenants_bookings_are_readable_in_a_list_and_by_id(dataverse, saw):
    listed = await read(dataverse, bookings_in(rolling_week(system_clock()), tiles=False))
    if not listed:
        pytest.skip("the tenant has no booking in the coming week")
    saw(f"{len(listed)} bookings")
    assert not {reading.problem for reading in listed if reading.problem}
    ids = {reading.id for reading in listed[:100]}
    assert {reading.id for reading in await read(dataverse, bookings_with(ids, tiles=False))} == ids
