"""The policy as everyone reads it: what is in force, its revisions, and how any two differ."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from weatherwyze.domain.policy import Policy
from weatherwyze.policy.comparison import differences
from weatherwyze.policy.export import export_policy, policy_values
from weatherwyze.policy.revisions import (
    Revision,
    all_revisions,
    newest_revision,
    policy_under,
    shipped_policy,
)
from weatherwyze.revising.missing import missing_names
from weatherwyze.web import policy_draft, policy_editing, policy_signing
from weatherwyze.web.policy_frame import LAST_NUMBER, numbered, policy_page
from weatherwyze.web.visit import Visit, Visiting

Number = Annotated[int, Query(ge=0, le=LAST_NUMBER)]
NumberOrInForce = Annotated[int | None, Query(ge=0, le=LAST_NUMBER)]

router = APIRouter(prefix="/policy")
for pages in (policy_draft, policy_editing, policy_signing):
    router.include_router(pages.router, prefix="/draft")


@router.get("")
async def in_force(visit: Visiting) -> Response:
    policy, revision = await _chosen(visit, None)
    document, shipped = policy_values(policy), policy_values(shipped_policy())
    return policy_page(
        visit,
        "in_force",
        document,
        shipped,
        revision=revision,
        missing=await visit.service.database.read(missing_names, policy, visit.service.clock()),
        looser=[each for each in differences(shipped, document) if each.tendency == "looser"],
    )


@router.get("/revisions")
async def history(visit: Visiting) -> Response:
    return policy_page(visit, "revisions", {}, revisions=await visit.service.database.read(all_revisions))


@router.get("/compare")
async def compare(visit: Visiting, old: Number, new: Number) -> Response:
    before, after = [policy_values((await _chosen(visit, number))[0]) for number in (old, new)]
    return policy_page(
        visit,
        "compare",
        after,
        before,
        old=old,
        new=new,
        revisions=await visit.service.database.read(all_revisions),
        differences=differences(before, after),
    )


@router.get("/binder")
async def binder(visit: Visiting, revision: NumberOrInForce = None) -> Response:
    policy, signed = await _chosen(visit, revision)
    return policy_page(
        visit,
        "binder",
        policy_values(policy),
        revision=signed,
        number=revision,
        digest=policy.digest,
        is_in_force=policy.digest == visit.service.policy.digest,
    )


@router.get("/export")
async def export(visit: Visiting, revision: NumberOrInForce = None) -> Response:
    policy, signed = await _chosen(visit, revision)
    name = f"policy-{signed.number}.toml" if signed else "policy.toml"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(export_policy(policy), media_type="application/toml", headers=headers)


async def _chosen(visit: Visit, number: int | None) -> tuple[Policy, Revision | None]:
    """With no number, the one in force."""
    service = visit.service
    if number is not None:
        return await service.database.read(numbered, number)
    if not service.checker.follows_revisions:
        return service.policy, None
    newest = await service.database.read(newest_revision)
    return await service.database.read(policy_under, newest), newest
