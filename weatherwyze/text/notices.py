"""What a notice stores while it waits to be sent, and the order in which notices are told."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import TypeAdapter

from weatherwyze.domain.booking import UNDER_WAY, Booking, Progress, WorkOrder
from weatherwyze.domain.checked import Checked
from weatherwyze.domain.findings import AlertFinding, Breach, Gap
from weatherwyze.domain.presence import is_out
from weatherwyze.domain.rulings import has_an_alert_that_threatens_life, threats_to_life
from weatherwyze.domain.verdict import WORST_FIRST, Status, Verdict
from weatherwyze.domain.words import Phrase

Finding = Breach | AlertFinding | Gap
# How a job ended for a crew that was out under its Stop.
CallOff = Literal["cancelled", "removed", "reassigned", "put_off", "hours_over"]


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
    format: Literal[2, 3] = 3
    out: bool = False  # the crew is
    aloft: bool = False
    threat_to_life: bool = False
    phone: str | None = None  # the crew's
    place: str = ""
    until: datetime | None = None  # the end of the unbroken Stop, when it has one
    unanswered_since: datetime | None = None  # set when it tells dispatch of the crew's silence
    threat_is_an_alert: bool = False  # as a tornado warning is, which ranks above lightning
    # What has happened since a silent crew was asked. The other facts are still those of its Stop.
    since_asked: CallOff | Literal["eased"] | None = None


@dataclass(frozen=True)
class WordedNotice(_AboutBooking):
    """Release 0.1.0 stored its notices in words."""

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
BOOKING_NOTICE_JSON = TypeAdapter(BookingNotice)


def booking_notice(
    booking: Booking, order: WorkOrder | None, checked: Checked, status: Status, first: Finding | None
) -> BookingNotice:
    """Leaves out the bulk of a verdict, which no message says: alerts' full text and remembered hazards."""
    verdict, work, schedule = checked.verdict, checked.question.work, checked.question.schedule
    alerts = tuple(alert._replace(text=Phrase()) for alert in verdict.alerts)
    return BookingNotice(
        booking.id,
        status,
        False,
        booking.progress,
        booking.start,
        verdict.site.time_zone,
        booking.name or (order.name if order else None),
        booking.crew,
        replace(verdict, alerts=alerts, hazards=()),
        first._replace(text=Phrase()) if isinstance(first, AlertFinding) else first,
        out=is_out(booking, verdict.checked_at, schedule.zone if schedule else None),
        aloft=any(kind.exposure == "aloft" for kind in work.kinds or [work]),
        threat_to_life=bool(threats_to_life(verdict)),
        place=", ".join(filter(None, (order.address1, order.city))) if order else "",
        threat_is_an_alert=has_an_alert_that_threatens_life(verdict),
    )


def in_order(notices: Mapping[int, Notice]) -> list[int]:
    """The keys of the newest notice on each subject, the most urgent first."""
    newest = {_subject(notice): key for key, notice in sorted(notices.items())}
    return sorted(newest.values(), key=lambda key: _urgency(notices[key]))


def is_a_stop(notice: Notice) -> bool:
    return not isinstance(notice, OutageNotice) and notice.status == "stop" and not notice.eased


def has_a_crew_out(notice: BookingNotice | WordedNotice) -> bool:
    return notice.progress in UNDER_WAY or (isinstance(notice, BookingNotice) and notice.out)


def exposure_order(notice: BookingNotice | WordedNotice) -> tuple[bool, ...]:
    """Threats to life, with alerts before lightning, then crews aloft, then other crews that are out."""
    out = has_a_crew_out(notice)
    threat = alerted = aloft = False
    if isinstance(notice, BookingNotice):
        threat, alerted, aloft = notice.threat_to_life, notice.threat_is_an_alert, notice.aloft
    driving = notice.progress == "travelling"
    return not (threat and out), not out, not threat, not alerted, not aloft or driving, driving


def _subject(notice: Notice) -> object:
    if isinstance(notice, OutageNotice):
        return notice.source
    if isinstance(notice, BookingNotice) and notice.unanswered_since:
        return notice.booking_id, notice.crew  # a job that changes hands can have two silent crews
    return notice.booking_id


def _urgency(notice: Notice) -> tuple[float, ...]:
    if isinstance(notice, OutageNotice):
        return (not notice.lost,)
    return (notice.eased, WORST_FIRST.index(notice.status), *exposure_order(notice), notice.start.timestamp())
