import asyncio
from contextlib import aclosing

import httpx
import pytest

from tests.support.harness import DETROIT, SOON
from weatherwyze.dataverse.jobs import FAILURE_PAUSE, keep_in_step, tenant_jobs
from weatherwyze.dataverse.settings import required_tenant
from weatherwyze.demo.service import open_demo
from weatherwyze.settings import SettingsError

pytestmark = pytest.mark.anyio


async def test_no_tenant_is_no_job(harness):
    assert tenant_jobs(harness.service) == []


async def test_the_demo_reaches_no_tenant(tenant, harness, tmp_path):
    assert tenant_jobs(harness.service)
    async with aclosing(open_demo(tmp_path)) as demo:
        assert tenant_jobs(demo) == []


@pytest.mark.parametrize(
    ("name", "value"),
    [("CLIENT_SECRET", ""), ("URL", ""), ("URL", "http://127.0.0.1"), ("TENANT_ID", "ours")],
)
async def test_a_missing_or_bad_setting_is_named(tenant, harness, monkeypatch, name, value):
    monkeypatch.setenv(f"WEATHERWYZE_DATAVERSE_{name}", value)
    with pytest.raises(SettingsError, match=f"WEATHERWYZE_DATAVERSE_{name}"):
        tenant_jobs(harness.service)


def test_a_pasted_address_loses_its_path(tenant, monkeypatch):
    monkeypatch.setenv("WEATHERWYZE_DATAVERSE_URL", f"{tenant.url}/main.aspx?appid=1")
    assert required_tenant().credentials.environment == tenant.url


@pytest.mark.parametrize("write_back", [True, False])
async def test_the_loops_survive_a_failure_and_write_only_if_asked(link, tenant, write_back, monkeypatch):
    key, pauses, failures = tenant.book(DETROIT, SOON), [], [httpx.Response(500)]
    tenant.intercept = lambda request: failures.pop() if failures and "$expand" in str(request.url) else None

    async def briefly(seconds):
        pauses.append(seconds)
        await asyncio.sleep(0.02)

    async def until(condition):
        async with asyncio.timeout(60):
            while not condition():  # noqa: ASYNC110
                await asyncio.sleep(0.02)

    monkeypatch.setattr("weatherwyze.loops.sleep", briefly)
    configured = required_tenant()._replace(write_back=write_back)
    job = asyncio.create_task(keep_in_step(link.harness.service, configured))
    try:
        await until(lambda: link.stored(key))
        await link.check(key)
        seen = len(tenant.requests)
        await until(lambda: tenant.writes if write_back else len(tenant.requests) > seen + 3)
    finally:
        job.cancel()
        await asyncio.wait([job])
    assert job.cancelled()
    assert FAILURE_PAUSE in pauses
    assert bool(tenant.tile(key)[0]) == write_back
    assert any("wwz_" in str(request.url) for request in tenant.requests) == write_back
