"""The preview of a draft, and the form that signs it."""

from math import ceil
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Form, Query, Response

from weatherwyze.domain.spans import Span
from weatherwyze.people.callers import Caller
from weatherwyze.policy.comparison import differences
from weatherwyze.policy.values import as_text
from weatherwyze.revising.preview import SHIFTS, Change
from weatherwyze.revising.signing import OutOfDate, Seen, review, sign
from weatherwyze.text.catalogue import Translatable
from weatherwyze.text.summary import day_summary
from weatherwyze.web.policy_frame import DRAFT, Editor, policy_page
from weatherwyze.web.rows import When, name_of, sentence_of, when_of
from weatherwyze.web.visit import Visit, Visiting, see

Text = Annotated[str, Form()]

PAGE = 100
_NOT_SIGNED = {
    "reason": Translatable("Nothing was signed. Say why the policy is changing, in up to 2,000 characters."),
    "policy": Translatable(
        "Nothing was signed: someone else has just signed a revision. Your draft now includes theirs. "
        "Read this new preview, and sign again."
    ),
    "draft": Translatable(
        "Nothing was signed: your draft has changed since the preview. Read this new preview, and sign again."
    ),
    "bookings": Translatable(
        "Nothing was signed: a booking gets looser that your preview did not show. "
        "Read this new preview, and sign again."
    ),
}

router = APIRouter(prefix="/preview")


class Listed(NamedTuple):
    change: Change
    name: str
    when: When
    sentence: str


@router.get("")
async def show(visit: Visiting, editor: Editor, page: Annotated[int, Query(ge=1)] = 1) -> Response:
    return await _page(visit, editor, page)


@router.post("")
async def sign_draft(
    visit: Visiting, editor: Editor, in_force: Text, drafted: Text, loosened: Text = "", reason: Text = ""
) -> Response:
    try:
        why = as_text(reason)
    except ValueError:
        why = ""
    if not why:
        return await _page(visit, editor, reason=reason, not_signed="reason")
    try:
        await sign(visit.service, editor, why, Seen(in_force, drafted, set(loosened.split())))
    except OutOfDate as error:
        # A second click on the button finds its own revision already in force.
        if visit.service.policy.digest != drafted:
            return await _page(visit, editor, reason=reason, not_signed=error.what)
    return see("/policy?signed=1")


async def _page(
    visit: Visit, editor: Caller, page: int = 1, reason: str = "", not_signed: str = ""
) -> Response:
    found = await review(visit.service, editor)
    draft, effects = found.draft, found.effects
    if effects is None:
        return see(f"{DRAFT}?unsigned=1" if not_signed else DRAFT)
    pages = max(1, ceil(len(effects.changes) / PAGE))
    page = min(page, pages)
    return policy_page(
        visit,
        "preview",
        draft.values,
        draft.base,
        200 if not not_signed else 400 if not_signed == "reason" else 409,
        differences=differences(draft.base, draft.values),
        affected=effects.affected,
        counts={shift: effects.count(shift) for shift in SHIFTS},
        listed=[_listed(visit, change) for change in effects.changes[(page - 1) * PAGE : page * PAGE]],
        page=page,
        pages=pages,
        seen=found.seen,
        reason=reason,
        not_signed=visit.say(_NOT_SIGNED[not_signed]) if not_signed else "",
    )


def _listed(visit: Visit, change: Change) -> Listed:
    booking, verdict, day = change.stored.booking, change.after, change.day
    when = when_of(visit, day.span if day else Span(booking.start, booking.end), verdict.site)
    sentence = day_summary(visit.speaker(verdict), day) if day else sentence_of(visit, verdict)
    return Listed(change, name_of(visit, booking, change.stored.order), when, sentence)
