"""One pass over the watched bookings: it judges those whose inputs have changed, and renews the rest."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Collection, Iterable, Mapping, Sequence
from datetime import datetime
from time import monotonic
from typing import NamedTuple, TypeVar
from uuid import UUID

import structlog

from weatherwyze.bookings.queries import StoredBooking, bookings_by_id
from weatherwyze.bookings.verdicts import Renewal, renew_verdicts
from weatherwyze.domain.question import Country
from weatherwyze.geo.sites import site_of_booking
from weatherwyze.service import Service
from weatherwyze.watching.lane import FetchLane
from weatherwyze.watching.renewal import Renewable
from weatherwyze.watching.shielded import try_to_check, try_to_keep
from weatherwyze.watching.watched import WatchedRow, watched_page

PAGE = 500
NOWHERE: Country = ""
_LONGEST_TURN = 0.001  # seconds for which a sweep keeps the event loop from a dispatcher's check

Item = TypeVar("Item")

log = structlog.get_logger()


class _Known(NamedTuple):
    """What is remembered of a booking until it is edited."""

    question_version: int
    country: Country
    renewable: Renewable | None = None


class Sweeper:
    """Its memory only saves work: a new one judges every booking."""

    def __init__(self, service: Service, lanes: Mapping[Country, FetchLane]) -> None:
        self._service, self._lanes = service, lanes
        self._known: dict[UUID, _Known] = {}
        self.booked: set[Country] = set()  # where the watched bookings are
        self.gaps: dict[Country, Counter[str]] = {}  # bookings with a blocking gap, by cause

    async def sweep(self, countries: Collection[Country]) -> None:
        """Brings the bookings in `countries` up to date with no request, and queues those due a fetch."""
        began, judged = monotonic(), 0
        watched: set[UUID] = set()
        gaps = {country: Counter[str]() for country in countries}
        async for page in self._pages():
            watched.update(row.id for row in page)
            loaded = await self._locate(page)
            rows = [row for row in page if (known := self._known.get(row.id)) and known.country in countries]
            now = self._service.clock()  # one time for the page, so that its renewals are written together
            renewals = {r.id: found async for r in _politely(rows) if (found := await self._renewal(r, now))}
            changed = [row.id for row in rows if row.id not in renewals]
            loaded |= await self._load([key for key in changed if key not in loaded])
            await self._judge([loaded[key] for key in changed if key in loaded], gaps)
            if renewals:
                digest = self._service.policy.digest
                await self._service.database.write(renew_verdicts, list(renewals.values()), digest)
            judged += len(changed)
            await self._service.heartbeat.beat()
        self._known = {key: known for key, known in self._known.items() if key in watched}
        self.booked = {known.country for known in self._known.values()}
        self.gaps = {
            country: tally for country, tally in (self.gaps | gaps).items() if country in self.booked
        }
        swept = sorted(self.booked.intersection(countries))
        log.info("swept", countries=swept, judged=judged, seconds=round(monotonic() - began, 3))

    async def _pages(self) -> AsyncIterator[list[WatchedRow]]:
        read, now = self._service.database.read, self._service.clock()
        for under_way in (True, False):
            after = None
            while page := await read(watched_page, now, under_way=under_way, after=after, size=PAGE):
                yield page
                after = page[-1]

    async def _locate(self, page: Sequence[WatchedRow]) -> dict[UUID, StoredBooking]:
        """Finds the country of each booking that is new or edited, and returns those bookings."""
        unknown = [
            row.id
            for row in page
            if not (known := self._known.get(row.id)) or known.question_version != row.question_version
        ]
        loaded = await self._load(unknown)
        async for stored in _politely(loaded.values()):
            self._known[stored.booking.id] = _Known(stored.question_version, country := country_of(stored))
            self.booked.add(country)
        return loaded

    async def _renewal(self, row: WatchedRow, now: datetime) -> Renewal | None:
        version, country, last = self._known[row.id]
        if not (last and last.is_steady_at(now)) or (row.review_at and row.review_at <= now):
            return None
        status, checked_at = last.verdict.status, last.checked_at
        if (row.status, row.checked_at) != (status, checked_at):
            return None  # another verdict has been saved since, or the last renewal was not
        try:
            weather, _, due = await self._service.checker.read(last.question)
        except Exception:  # its check fails in the same way, and logs why
            return None
        if due:
            self._lanes[country].add(row)
        stamps = last.renew(weather, row.confirmed, now)
        return Renewal(row.id, version, status, checked_at, stamps) if stamps else None

    async def _judge(self, bookings: Sequence[StoredBooking], gaps: dict[Country, Counter[str]]) -> None:
        checks, digest, outcomes = self._service.bookings, self._service.policy.digest, []
        async for stored in _politely(bookings):
            country = country_of(stored)
            self._known[stored.booking.id] = _Known(stored.question_version, country)
            if not (outcome := await try_to_check(checks, stored, deadline=None)):
                continue
            verdict = outcome.checked.verdict
            if (await checks.checker.read(outcome.checked.question)).due:
                self._lanes[country].add(stored.booking)
                # It already reads Not checked. Saving that would keep a request for it from fetching first.
                if verdict.status == "unknown" and not stored.stored_verdict.is_shown(
                    digest, verdict.checked_at
                ):
                    continue
            outcomes.append(outcome)
            gaps.get(country, Counter()).update({gap.cause for gap in verdict.gaps if gap.blocking})
        saved = await try_to_keep(checks, outcomes)
        async for stored, checked, _ in _politely(outcomes):
            if (key := stored.booking.id) in saved:
                self._known[key] = self._known[key]._replace(renewable=Renewable(checked))

    async def _load(self, ids: Sequence[UUID]) -> dict[UUID, StoredBooking]:
        return await self._service.database.read(bookings_by_id, ids) if ids else {}


def country_of(stored: StoredBooking) -> Country:
    try:
        return site_of_booking(stored.booking, stored.order).country
    except Exception:  # its check fails in the same way, and logs why
        return NOWHERE


async def _politely(items: Iterable[Item]) -> AsyncIterator[Item]:
    """Lets the event loop run between items, once it has waited long enough."""
    turn_ends = monotonic() + _LONGEST_TURN
    for item in items:
        yield item
        if monotonic() > turn_ends:
            await asyncio.sleep(0)
            turn_ends = monotonic() + _LONGEST_TURN
