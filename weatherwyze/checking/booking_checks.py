"""Checks stored bookings, and keeps the verdicts."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, time
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import Connection

from weatherwyze import __version__
from weatherwyze.bookings.queries import StoredBooking, bookings_by_id
from weatherwyze.bookings.verdicts import Result, StoredVerdict, save_verdicts, verdict_text
from weatherwyze.checking.changes import Saved, note_changes
from weatherwyze.checking.checker import Checker
from weatherwyze.checking.inputs import inputs_digest
from weatherwyze.checking.unsaved import with_unsaved
from weatherwyze.db.database import Database
from weatherwyze.domain.booking import UNDER_WAY, Booking, WorkOrder
from weatherwyze.domain.checked import Checked
from weatherwyze.domain.daily_hours import daily_hours_of
from weatherwyze.domain.judge import Weather
from weatherwyze.domain.policy import Policy
from weatherwyze.domain.question import Question
from weatherwyze.domain.rulings import Rulings
from weatherwyze.domain.spans import DAY, Span
from weatherwyze.domain.verdict import Verdict
from weatherwyze.domain.words import Language
from weatherwyze.feeds.deadline import Deadline
from weatherwyze.geo.sites import site_of_booking
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.settings import Settings
from weatherwyze.text import phrases
from weatherwyze.text.speaker import speaker_for
from weatherwyze.text.summary import summary

MOST_AT_ONCE = 500


class Outcome(NamedTuple):
    stored: StoredBooking  # as it was when the check began
    checked: Checked
    result: Result


def question_of(
    booking: Booking, order: WorkOrder | None, policy: Policy, rulings: Rulings = Rulings()
) -> Question:
    if order is None:
        work = policy.work_for()
    else:
        names = (order.work, order.incident_type, order.work_order_type)
        work = policy.work_for(
            *names,
            height=order.height,
            equipment=order.equipment,
            customer=order.customer,
            asset=order.asset_name,
            account=order.account_name,
        )
    site, window = site_of_booking(booking, order), Span(booking.start, booking.end)
    return Question(
        site,
        window,
        work,
        policy,
        booking.progress in UNDER_WAY,
        booking.confirmed,
        rulings,
        daily_hours_of(booking.daily_hours).at(zone_named(site.time_zone)) if booking.daily_hours else None,
        may_overrun=booking.progress == "scheduled",
    )


def worded_until(verdict: Verdict) -> datetime:
    """The site's next midnight. A summary leaves today unnamed, so it must be worded again then."""
    zone = zone_named(verdict.site.time_zone)
    return datetime.combine(verdict.checked_at.astimezone(zone).date() + DAY, time(), zone).astimezone(UTC)


def unshown_summary(stored: StoredBooking, language: Language) -> str:
    """What to say in place of a verdict that is missing, void or expired."""
    return (phrases.LAPSED if stored.stored_verdict.status else phrases.NOT_YET).say(language)


@dataclass(frozen=True)
class BookingChecks:
    checker: Checker
    database: Database
    settings: Settings

    async def current(self, ids: Sequence[UUID], *, again: bool = False) -> dict[UUID, StoredBooking]:
        """Up to MOST_AT_ONCE bookings, each checked first if it holds no valid verdict, or if `again`.

        Unknown ids are left out. Read each verdict through `stored_verdict.is_shown`: a booking that is
        edited throughout comes back with none.
        """
        deadline, found = Deadline(), await self.database.read(self._read, ids)
        for attempt in range(2):  # an edit during the first check discards its verdict
            now, digest = self.checker.clock(), self.checker.policy.digest
            due = [
                s
                for s in found.values()
                if (again and not attempt) or not s.stored_verdict.is_valid(digest, now)
            ]
            if not due:
                break
            due.sort(key=lambda stored: stored.booking.start)
            outcomes = await asyncio.gather(*(self.check(stored, deadline) for stored in due))
            found = await self.keep_and_read(outcomes, ids)
        return found

    def _read(self, connection: Connection, ids: Sequence[UUID]) -> dict[UUID, StoredBooking]:
        self.checker.policy_in_force(connection)  # another replica may just have signed a revision
        return bookings_by_id(connection, ids)

    async def keep_and_read(
        self, outcomes: Sequence[Outcome], ids: Sequence[UUID]
    ) -> dict[UUID, StoredBooking]:
        """Read back, since an edit or a newer check may have won. What cannot be saved is still shown."""
        saved = await self.keep_unless_busy(outcomes)
        found = await self.database.read(bookings_by_id, ids)
        return (
            found if saved else with_unsaved(found, [each.result for each in outcomes], self.checker.clock())
        )

    async def keep_unless_busy(self, outcomes: Sequence[Outcome]) -> bool:
        return await self.database.write_unless_busy(lambda connection: self._keep(connection, outcomes))

    async def check(self, stored: StoredBooking, deadline: Deadline) -> Outcome:
        """Fetches what is due, and then judges. It saves nothing; see `keep`."""
        question = question_of(stored.booking, stored.order, self.checker.policy, stored.rulings)
        return self._outcome(
            stored, await self.checker.check(question, deadline, stored.stored_verdict.last_verdict())
        )

    async def judge(self, stored: StoredBooking) -> Outcome:
        """From the snapshots alone, with no request."""
        question = question_of(stored.booking, stored.order, self.checker.policy, stored.rulings)
        return self._outcome(stored, await self.checker.judge(question, stored.stored_verdict.last_verdict()))

    def _outcome(self, stored: StoredBooking, checked: Checked) -> Outcome:
        verdict, last, policy = checked.verdict, stored.stored_verdict, checked.question.policy
        text = verdict_text(verdict, self._wording(verdict), inputs_digest(checked.weather))
        words = last.summary if last.summary and text == last.verdict else self.summary(verdict)
        result = Result(stored.booking.id, stored.question_version, policy.digest, verdict, words, text)
        return Outcome(stored, checked, result)

    def judged_from(self, weather: Weather, stored: StoredVerdict) -> Verdict | None:
        """The stored verdict, if it rests on this weather (alerts aside) and would be worded the same."""
        verdict, wording, inputs = stored.opened()
        return verdict if (wording, inputs) == (self._wording(verdict), inputs_digest(weather)) else None

    def _wording(self, verdict: Verdict) -> str:
        """Everything besides the verdict that decides the words of its summary."""
        language, units = self.settings.language, self.settings.units or "local"
        return f"{__version__} {language} {units} {worded_until(verdict)}"

    def summary(self, verdict: Verdict) -> str:
        return summary(speaker_for(verdict, self.settings.language, self.settings.units))

    async def keep(self, outcomes: Sequence[Outcome]) -> set[UUID]:
        """Saves up to MOST_AT_ONCE verdicts in one transaction, with their history and notices.

        Returns the bookings for which it did: an edit or a later check turns a verdict away.
        """
        return await self.database.write(self._keep, outcomes)

    def _keep(self, connection: Connection, outcomes: Sequence[Outcome]) -> set[UUID]:
        # A verdict that was judged under a policy which has since been replaced is dropped.
        digest = self.checker.policy_in_force(connection).digest
        outcomes = [outcome for outcome in outcomes if outcome.result.policy_digest == digest]
        by_time = sorted(outcomes, key=lambda outcome: outcome.result.verdict.checked_at)
        newest = {outcome.result.booking_id: outcome for outcome in by_time}
        results = [outcome.result for outcome in newest.values()]
        replaced = save_verdicts(connection, results, self.checker.clock())
        saved = [
            Saved(stored, checked, result, replaced[key])
            for key, (stored, checked, result) in newest.items()
            if key in replaced
        ]
        note_changes(connection, saved, self.checker, self.settings)
        return set(replaced)
