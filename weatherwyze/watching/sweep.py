"""One pass over the watched bookings: it judges those whose inputs have changed, and renews the rest."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from time import monotonic
from typing import NamedTuple, TypeVar
from uuid import UUID

import structlog

from weatherwyze.bookings.queries import StoredBooking, bookings_by_id
from weatherwyze.bookings.verdicts import Renewal, renew_verdicts
from weatherwyze.checking.booking_checks import question_of
from weatherwyze.domain.booking import UNDER_WAY, Booking
from weatherwyze.domain.observations import COMING_HOUR
from weatherwyze.domain.question import Country
from weatherwyze.domain.standing import Stamps
from weatherwyze.geo.sites import site_of_booking
from weatherwyze.service import Service
from weatherwyze.watching.lane import FetchLane
from weatherwyze.watching.renewal import Renewable
from weatherwyze.watching.shielded import try_to_check, try_to_keep
from weatherwyze.watching.watched import WatchedRow, by_urgency, watched_page

PAGE = 500
PAGE_OF_CREWS = 50  # a crew's message leaves once its page is saved
MOST_TO_JUDGE = 300  # in one batch of later jobs, whose verdicts and evidence wait in memory
# Pages are saved together, since each transaction writes most of an index again.
MOST_RENEWALS = 10_000
_LONGEST_WAIT = 3.0  # seconds; after a hand-over, the soonest jobs cannot wait for a slow first sweep
NOWHERE: Country = ""
_LONGEST_TURN = 0.001  # seconds for which a sweep keeps the event loop from a dispatcher's check

Item = TypeVar("Item")
Gaps = dict[Country, Counter[str]]  # bookings with a blocking gap, by cause

log = structlog.get_logger()


class _Known(NamedTuple):
    """What is remembered of a booking until it is edited."""

    question_version: int
    country: Country
    renewable: Renewable | None = None

    def renewable_for(self, row: WatchedRow) -> Renewable | None:
        """None if another verdict has been saved since, or the last renewal was not."""
        last = self.renewable
        is_stored = last and last.checked_at == row.checked_at and last.status == row.status
        return last if is_stored and self.question_version == row.question_version else None


@dataclass
class _Pending:
    """What the pages so far have left to do."""

    renewals: list[Renewal] = field(default_factory=list)
    to_judge: list[UUID] = field(default_factory=list)
    since: float = field(default_factory=lambda: monotonic())  # looked up late: the simulation replaces it

    @property
    def is_due(self) -> bool:
        return len(self.renewals) >= MOST_RENEWALS or monotonic() >= self.since + _LONGEST_WAIT


class Sweeper:
    """Its memory only saves work: a new one takes up the stored verdicts, or judges them again."""

    def __init__(self, service: Service, lanes: Mapping[Country, FetchLane]) -> None:
        self._service, self._lanes = service, lanes
        self._known: dict[int, _Known] = {}  # by id, as an integer, which is several times quicker to find
        self._refreshes: list[tuple[Country, Booking | WatchedRow]] = []
        self.booked: set[Country] = set()  # where the watched bookings are
        self.gaps: Gaps = {}

    async def sweep(self, countries: Collection[Country]) -> None:
        """Brings the bookings in `countries` up to date with no request, and queues those due a fetch."""
        began, judged, pending = monotonic(), 0, _Pending()
        watched: set[int] = set()
        gaps = {country: Counter[str]() for country in countries}
        try:
            async for page in self._pages():
                watched.update([row.id.int for row in page])
                judged += await self._update(page, gaps, pending)
                if pending.is_due:
                    await self._finish(pending, gaps)
                    pending = _Pending()
                await self._service.heartbeat.beat()
            await self._finish(pending, gaps)
        finally:
            # Their forecasts are still good. Fetched sooner, they would slow the sweep.
            for country, row in self._refreshes:
                self._lanes[country].add(row)
            self._refreshes.clear()
        for key in self._known.keys() - watched:
            del self._known[key]
        self.booked = {known.country for known in self._known.values()}
        self.gaps = {
            country: tally for country, tally in (self.gaps | gaps).items() if country in self.booked
        }
        swept = sorted(self.booked.intersection(countries))
        log.info("swept", countries=swept, judged=judged, seconds=round(monotonic() - began, 3))

    async def look_ahead(self) -> None:
        """Finds the countries of the soonest bookings, so that their alert lists need wait for no sweep."""
        async for page in self._pages():
            for stored in (await self._load([row.id for row in page])).values():
                self._locate(stored)
            if len(self._known) >= PAGE:
                return

    async def judge(self, ids: Sequence[UUID]) -> None:
        """At once, whether or not a sweep is running."""
        for first in range(0, len(ids), PAGE_OF_CREWS):
            await self._judge((await self._load(ids[first : first + PAGE_OF_CREWS])).values(), {})

    async def _pages(self) -> AsyncIterator[list[WatchedRow]]:
        read, (out, *others) = self._service.database.read, by_urgency(self._service.clock())
        for which, size in ((out, PAGE_OF_CREWS), *((each, PAGE) for each in others)):
            after = None
            while page := await read(watched_page, which, after=after, size=size):
                yield page
                after = page[-1]

    async def _update(self, page: Sequence[WatchedRow], gaps: Gaps, pending: _Pending) -> int:
        """Judges the page's urgent bookings, and leaves the rest to `pending`. It counts those to judge.

        It passes over the countries that `gaps` does not name.
        """
        known = [(row, self._known.get(row.id.int)) for row in page]
        loaded = await self._load([row.id for row, last in known if _is_news(last, row, gaps)])
        # One time for the page, so that its renewals are written together.
        now, digest, urgent, later = self._service.clock(), self._service.policy.digest, [], []
        async for row, last in _politely(known):
            if stored := loaded.get(row.id) if loaded else None:
                last = self._locate(stored)
            if not last or last.country not in gaps:
                continue
            is_settled = row.policy_digest == digest and not (row.review_at and row.review_at <= now)
            if row.status and is_settled and (renewal := await self._renewal(row, last, stored, now)):
                pending.renewals.append(renewal)
            elif stored or row.progress in UNDER_WAY or row.start <= now + COMING_HOUR:
                urgent.append(row.id)  # one that is already loaded would only have to be read again later
            else:
                later.append(row.id)
        pending.to_judge += later
        loaded |= await self._load([key for key in urgent if key not in loaded])
        await self._judge([loaded[key] for key in urgent if key in loaded], gaps)
        return len(urgent) + len(later)

    async def _finish(self, pending: _Pending, gaps: Gaps) -> None:
        """The database writes the renewals while the others are judged."""
        work = self._save(pending.renewals), self._judge_later_jobs(pending.to_judge, gaps)
        for failure in await asyncio.gather(*work, return_exceptions=True):
            if failure:
                raise failure

    async def _judge_later_jobs(self, ids: Sequence[UUID], gaps: Gaps) -> None:
        for first in range(0, len(ids), MOST_TO_JUDGE):
            await self._judge((await self._load(ids[first : first + MOST_TO_JUDGE])).values(), gaps)
            await self._service.heartbeat.beat()

    def _locate(self, stored: StoredBooking) -> _Known:
        known = self._known[stored.booking.id.int] = _Known(stored.question_version, country_of(stored))
        self.booked.add(known.country)
        return known

    async def _renewal(
        self, row: WatchedRow, known: _Known, stored: StoredBooking | None, now: datetime
    ) -> Renewal | None:
        """`stored` is given for a verdict that this sweeper has not seen."""
        service, sources, last = self._service, self._service.checker.sources, known.renewable_for(row)
        try:
            if stored:
                question = question_of(stored.booking, stored.order, service.policy, stored.rulings)
                gathered = await service.checker.read(question)
                resumed = Renewable.resumed(
                    stored.stored_verdict, question, gathered.weather, service.bookings
                )
                known = self._known[row.id.int] = known._replace(renewable=resumed)
                last = known.renewable_for(row)
            elif last and (stamps := last.renew_at_a_glance(sources, row.confirmed, now)):
                return _renewal_of(row, stamps)
            elif last and last.is_steady_at(now):
                gathered = await service.checker.read(last.question)
            else:
                return None
            if not (last and (stamps := last.renew(sources, gathered, row.confirmed, now))):
                return None
        except Exception:  # its check fails in the same way, and logs why
            return None
        if gathered.due:
            self._refreshes.append((known.country, row))
        return _renewal_of(row, stamps)

    async def _judge(self, bookings: Iterable[StoredBooking], gaps: Gaps) -> None:
        checks, digest, outcomes = self._service.bookings, self._service.policy.digest, []
        async for stored in _politely(bookings):
            country = self._locate(stored).country
            if not (outcome := await try_to_check(checks, stored, deadline=None)):
                continue
            verdict = outcome.checked.verdict
            blocking = {gap.cause for gap in verdict.gaps if gap.blocking}
            if outcome.checked.due and not blocking:
                self._refreshes.append((country, stored.booking))
            elif outcome.checked.due:
                self._lanes[country].add(stored.booking)
                # It already reads Not checked. Saving that would keep a request for it from fetching first.
                if verdict.status == "unknown" and not stored.stored_verdict.is_shown(
                    digest, verdict.checked_at
                ):
                    continue
            outcomes.append(outcome)
            if country in gaps:
                gaps[country].update(blocking)
        saved = await try_to_keep(checks, outcomes)
        async for stored, checked, _ in _politely(outcomes):
            if (key := stored.booking.id) in saved:
                renewable = Renewable(checked.verdict, checked.question, checked.weather)
                self._known[key.int] = _Known(
                    stored.question_version, checked.question.site.country, renewable
                )

    async def _save(self, renewals: Sequence[Renewal]) -> None:
        if renewals:
            await self._service.database.write(renew_verdicts, renewals)

    async def _load(self, ids: Sequence[UUID]) -> dict[UUID, StoredBooking]:
        return await self._service.database.read(bookings_by_id, ids) if ids else {}


def _renewal_of(row: WatchedRow, stamps: Stamps) -> Renewal:
    assert row.status and row.policy_digest and row.checked_at
    return Renewal(row.id, row.question_version, row.status, row.policy_digest, row.checked_at, stamps)


def _is_news(known: _Known | None, row: WatchedRow, countries: Collection[Country]) -> bool:
    """Whether the booking must be read whole: to find its country, or the verdict that it now has."""
    if not known or known.question_version != row.question_version:
        return True
    return known.country in countries and not known.renewable_for(row)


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
