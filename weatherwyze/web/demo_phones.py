"""The demo's stand-in for the crews' phones. Only the demo has it, since it shows their links."""

from collections import defaultdict
from datetime import datetime

from fastapi import APIRouter, Response
from sqlalchemy import Connection

from weatherwyze.answering.calls import calls_where
from weatherwyze.answering.sender import CREW_PAGE
from weatherwyze.bookings.acts import acts_since
from weatherwyze.domain.acts import Act
from weatherwyze.domain.spans import DAY
from weatherwyze.web.visit import Visiting

router = APIRouter()

_MOST_MESSAGES = 200


@router.get("/phones")
async def phones(visit: Visiting) -> Response:
    found = await visit.service.database.read(_by_phone, visit.service.clock())
    return visit.page("phones.html", phones=found)


def _by_phone(connection: Connection, now: datetime) -> dict[tuple[str, str], list[tuple[Act, str]]]:
    """Newest first, each with its link."""
    calls, by_phone = {call.id: call for call in calls_where(connection)}, defaultdict(list)
    for booking_id, act in acts_since(connection, now - DAY, ["sent"], _MOST_MESSAGES):
        call = calls[act.call or 0]
        link = CREW_PAGE + call.token if act.address == call.phone else f"/bookings/{booking_id}"
        by_phone[act.to, act.address].append((act, link))
    return by_phone
