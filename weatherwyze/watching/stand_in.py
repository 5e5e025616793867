"""Looks for Stops while the watch cannot, and finds those that people must hear of directly."""

import asyncio
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

import structlog
from sqlalchemy import Connection, or_, select
from sqlalchemy.exc import OperationalError

from weatherwyze.bookings.queries import StoredBooking, fetch_bookings, is_watched, select_bookings
from weatherwyze.bookings.tables import bookings
from weatherwyze.checking.booking_checks import MOST_AT_ONCE, Outcome
from weatherwyze.db.batches import batches
from weatherwyze.domain.booking import UNDER_WAY
from weatherwyze.domain.presence import is_out, is_over
from weatherwyze.evidence.tables import history
from weatherwyze.feeds.deadline import Deadline
from weatherwyze.notifying.announced import announced_for
from weatherwyze.notifying.outbox import still_owed
from weatherwyze.notifying.rules import HAZARDS_JSON, NEAR, Hazard, decide
from weatherwyze.people.crews import Crew, crews_named
from weatherwyze.service import Service
from weatherwyze.text.notices import BookingNotice, booking_notice
from weatherwyze.watching.shielded import try_to_check
from weatherwyze.watching.sweep import country_of

_CHECKS_AT_ONCE = 20

log = structlog.get_logger()


class _Near(NamedTuple):
    bookings: list[StoredBooking]  # near enough that a Stop is sent
    told: dict[UUID, str]  # what the outbox has delivered of each, as JSON
    crews: dict[str, Crew]


class StandIn:
    """It shares none of the watch's sweep, which may be the very thing that has stopped."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._near = _Near([], {}, {})
        # Kept out of the database even once it is back, so such a Stop is sent again when it is saved.
        # Sparing people that copy would leave the history with no record that anyone was told.
        self._told_directly: dict[UUID, list[Hazard]] = {}

    async def read_bookings(self) -> None:
        """While the database cannot be read, the last list serves."""
        try:
            self._near = await self._service.database.read(_near, self._service.clock())
        except OperationalError:
            log.warning("using_remembered_bookings", bookings=len(self._near.bookings))

    def crew_of(self, notice: BookingNotice) -> Crew | None:
        return self._near.crews.get(notice.crew or "")

    def forget(self) -> None:
        self._told_directly.clear()

    async def unsaved_stops(self) -> list[BookingNotice]:
        """The new ones. A Stop that can be saved is, and the outbox tells of it."""
        stops, notices = await self._stops(), []
        can_save = True
        for first in range(0, len(stops), MOST_AT_ONCE):
            batch = stops[first : first + MOST_AT_ONCE]
            can_save = can_save and await self._save(batch)
            if not can_save:
                notices += await asyncio.to_thread(self._notices, batch)
        return notices

    async def _stops(self) -> list[Outcome]:
        checks, near, deadline = self._service.bookings, self._near.bookings, Deadline()
        # One of each country leads, so that slow forecasts leave no alert list unfetched.
        leading = await asyncio.to_thread(lambda: {country_of(stored): stored for stored in near})
        await asyncio.gather(*(try_to_check(checks, stored, deadline) for stored in leading.values()))
        stops = []
        for first in range(0, len(near), _CHECKS_AT_ONCE):
            some = near[first : first + _CHECKS_AT_ONCE]
            outcomes = await asyncio.gather(*(try_to_check(checks, stored, deadline) for stored in some))
            stops += [each for each in outcomes if each and each.checked.verdict.status == "stop"]
        return stops

    async def _save(self, stops: list[Outcome]) -> bool:
        try:
            return await self._service.bookings.keep_unless_busy(stops)
        except Exception:
            log.exception("stops_not_kept")
            return False

    def _notices(self, stops: list[Outcome]) -> list[BookingNotice]:
        notices, now = [], self._service.clock()
        for stored, checked, _ in (each for each in stops if not is_over(each.stored.booking, now)):
            key = stored.booking.id
            told = self._told_directly.get(key) or HAZARDS_JSON.validate_json(self._near.told.get(key, "[]"))
            # An override that has ended stays in `earlier`, since nothing can be saved. It is news only once.
            seen = checked._replace(earlier=None) if key in self._told_directly else checked
            decision = decide(told, seen, out=is_out(stored.booking, now))
            if (news := decision.news) and news.status == "stop" and not news.eased:
                self._told_directly[key] = decision.told
                notice = booking_notice(stored.booking, stored.order, checked, "stop", news.finding)
                notices.append(
                    replace(notice, phone=crew.phone) if (crew := self.crew_of(notice)) else notice
                )
        return notices


def _near(connection: Connection, now: datetime) -> _Near:
    soon = or_(bookings.c.start < now + NEAR["stop"], bookings.c.progress.in_(UNDER_WAY))
    found = fetch_bookings(
        connection, select_bookings().where(is_watched(now), soon).order_by(bookings.c.start)
    )
    # A notice that was saved just before the writes failed cannot leave the outbox.
    stuck = set(connection.scalars(select(history.c.booking_id).where(history.c.id.in_(still_owed()))))
    ids = [stored.booking.id for stored in found if stored.booking.id not in stuck]
    states = (state for batch in batches(ids) for state in announced_for(connection, batch).items())
    crews = crews_named(connection, [stored.booking.crew for stored in found])
    return _Near(found, {key: state.hazards for key, state in states}, crews)
