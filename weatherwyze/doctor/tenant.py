"""The steps of `weatherwyze dataverse test`, which write nothing."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing

from weatherwyze.dataverse.client import Dataverse
from weatherwyze.dataverse.diagnosis import Diagnosis
from weatherwyze.dataverse.settings import Tenant, configured_tenant
from weatherwyze.doctor.examination import Examination, Finding
from weatherwyze.domain.policy import Policy
from weatherwyze.domain.spans import system_clock
from weatherwyze.policy.load import PolicyError
from weatherwyze.policy.revisions import configured_policy, shipped_policy
from weatherwyze.settings import Settings

_POLICY_SECONDS = 6


def examine_tenant(settings: Settings) -> Examination:
    return Examination("Tenant", _findings(settings), "Run `weatherwyze dataverse test`, which waits longer.")


async def tenant_findings(tenant: Tenant, policy: Policy) -> AsyncIterator[Finding]:
    async with aclosing(Dataverse(tenant.credentials, system_clock)) as dataverse:
        diagnosis = Diagnosis(dataverse, policy, system_clock(), tenant.write_back, tenant.heartbeat)
        async for finding in diagnosis.findings():
            yield Finding(*finding)


async def _findings(settings: Settings) -> AsyncIterator[Finding]:
    if not (tenant := configured_tenant()):
        yield Finding("Tenant", "not set up", "WEATHERWYZE_DATAVERSE_URL is not set")
        return
    try:
        policy, _ = await asyncio.wait_for(asyncio.to_thread(configured_policy, settings), _POLICY_SECONDS)
    except (PolicyError, TimeoutError):
        policy = shipped_policy()
        yield Finding(
            "Tenant", "warning", "its names are held against the shipped policy", "Mend the policy."
        )
    async for finding in tenant_findings(tenant, policy):
        yield finding._replace(subject=f"Tenant, {finding.subject.lower()}")
    if not tenant.write_back:
        advice = "Set WEATHERWYZE_DATAVERSE_WRITE_BACK=true."
        yield Finding("Tenant, write-back", "not set up", "no tile will change", advice)
    elif not tenant.heartbeat:
        advice = "Install the current tile template, then set WEATHERWYZE_DATAVERSE_HEARTBEAT=true."
        yield Finding("Tenant, heartbeat", "not set up", "every Go is written as an outlook", advice)
