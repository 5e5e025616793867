"""What a notice stores while it waits to be sent, and the order in which notices are told."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import TypeAdapter

from weatherwyze.domain.booking import Booking, Progress
from weatherwyze.domain.findings import AlertFinding, Breach, Gap
from weatherwyze.domain.policy import Phrase
from weatherwyze.domain.verdict import WORST_FIRST, Status, Verdict

Finding = Breach | AlertFinding | Gap


@dataclass(frozen=True)
class _AboutBooking:
    booking_id: UUID
    status: Status  # the one that it worsened to, or eased from
    eased: bool
    progress: Progress
    start: datetime
    time_zone: str


@dataclass(frozen=True)
class BookingNotice(_AboutBooking):
    """Facts alone, so that each reader can have it in their own language and units."""

    name: str | None
    crew: str | None
    # Referring to a history entry would be smaller. But an easing need not make an entry,
    # and a Stop must still be sent when the database cannot be written.
    verdict: Verdict
    first: Finding | None  # the one to name where there is room for only one
    format: Literal[2] = 2


@dataclass(frozen=True)
class WordedNotice(_AboutBooking):
    """A booking's notice in one reader's words. Release 0.1.0 stored its notices in this form."""

    brief: str
    full: str
    format: Literal[1] = 1


@dataclass(frozen=True)
class OutageNotice:
    source: str
    lost: bool
    since: datetime
    format: Literal[1] = 1


Notice = BookingNotice | WordedNotice | OutageNotice
NOTICE_JSON: TypeAdapter[Notice] = TypeAdapter(Notice)


def booking_notice(
    booking: Booking, verdict: Verdict, status: Status, *, eased: bool, first: Finding | None
) -> BookingNotice:
    """Leaves out the bulk of a verdict, which no message says: alerts' full text and remembered hazards."""
    alerts = tuple(alert._replace(text=Phrase()) for alert in verdict.alerts)
    return BookingNotice(
        booking.id,
        status,
        eased,
        booking.progress,
        booking.start,
        verdict.site.time_zone,
        booking.name,
        booking.crew,
        replace(verdict, alerts=alerts, hazards=()),
        first._replace(text=Phrase()) if isinstance(first, AlertFinding) else first,
    )


def in_order(notices: Mapping[int, Notice]) -> list[int]:
    """The keys of the newest notice on each subject: the worst first, and then crews on site."""
    newest = {
        notice.source if isinstance(notice, OutageNotice) else notice.booking_id: key
        for key, notice in sorted(notices.items())
    }
    return sorted(newest.values(), key=lambda key: _urgency(notices[key]))


def _urgency(notice: Notice) -> tuple[float, ...]:
    if isinstance(notice, OutageNotice):
        return (not notice.lost,)
    exposed = (notice.progress != "on_site", notice.progress != "travelling")
    return (notice.eased, WORST_FIRST.index(notice.status), *exposed, notice.start.timestamp())
