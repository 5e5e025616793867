"""The next workable slots: windows of a job's length, within working hours, that are each a Go."""

import asyncio
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from uuid import UUID

from weatherwyze.bookings.queries import bookings_by_id
from weatherwyze.checking.booking_checks import BookingChecks, question_of
from weatherwyze.checking.checker import Checker
from weatherwyze.checking.openings import openings_for
from weatherwyze.checking.working_hours import WorkingHours
from weatherwyze.domain.causes import SOURCE_FAILURES, Cause
from weatherwyze.domain.findings import Gap
from weatherwyze.domain.measures import TOTALS
from weatherwyze.domain.policy import Language
from weatherwyze.domain.question import HORIZON, YEARS, BadQuestion, Question, window_of
from weatherwyze.domain.rulings import Rulings
from weatherwyze.domain.spans import MINUTE
from weatherwyze.domain.verdict import Verdict
from weatherwyze.feeds.deadline import Deadline
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.text.quantities import Units
from weatherwyze.text.slots import Ending, SlotsReport, slots_report
from weatherwyze.text.speaker import speaker_for

MOST_SLOTS = 3
STEP = 30 * MINUTE
NOTICE = 10 * MINUTE  # so that no slot has begun by the time that it is read
USUAL_HOURS = WorkingHours()

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_NO_ANSWER = (Cause.UNAVAILABLE, Cause.TIMED_OUT, Cause.NOT_FETCHED, Cause.BUDGET_SPENT)


@dataclass(frozen=True)
class SlotSearch:
    question: Question
    ending: Ending
    slots: tuple[Verdict, ...] = ()  # each a Go, soonest first
    passed_over: tuple[Verdict, ...] = ()

    @property
    def ruled_out(self) -> bool:
        """The whole search was made, and found that the weather allows no slot."""
        return self.ending == "forecast_ends" and not self.slots and all(map(_has_hazard, self.passed_over))

    def report(self, language: Language = "en", units: Units | None = None) -> SlotsReport:
        return slots_report(
            self.ending,
            [speaker_for(verdict, language, units) for verdict in self.slots],
            [speaker_for(verdict, language, units) for verdict in self.passed_over],
            self.question.site.time_zone,
            language,
        )


async def slots_for_booking(
    checks: BookingChecks,
    booking_id: UUID,
    hours: WorkingHours = USUAL_HOURS,
    not_before: datetime | None = None,
) -> SlotSearch | None:
    """None when there is no such booking."""
    deadline = Deadline()
    stored = (await checks.database.read(bookings_by_id, [booking_id])).get(booking_id)
    if stored is None:
        return None
    question = question_of(stored.booking, stored.order, checks.checker.policy, Rulings(stored.rulings.stops))
    return await find_slots(
        checks.checker, question, hours, not_before, deadline, stored.stored_verdict.last_verdict()
    )


async def find_slots(
    checker: Checker,
    question: Question,
    hours: WorkingHours = USUAL_HOURS,
    not_before: datetime | None = None,
    deadline: Deadline | None = None,
    earlier: Verdict | None = None,
) -> SlotSearch:
    """Searches from `not_before`, or else from the start of the question's own window.

    `earlier` is a stored booking's last verdict, whose Stops apply to every slot.
    """
    deadline, now = deadline or Deadline(), checker.clock()
    if not_before and not_before.year not in YEARS:
        raise BadQuestion(f"the search must start in the years {YEARS[0]} to {YEARS[-1]}")
    if question.rulings.stops:
        return SlotSearch(question, "stopped")
    asked = window_of(*question.window)
    earliest = max((not_before or asked.start).astimezone(UTC), _next_step(now + NOTICE))
    openings = openings_for(asked, question.schedule, hours, zone_named(question.site.time_zone), now)
    if not openings:
        return SlotSearch(question, "too_long")

    slots: list[Verdict] = []
    passed_over: list[Verdict] = []

    def ended(ending: Ending) -> SlotSearch:
        return SlotSearch(question, ending, tuple(slots), tuple(passed_over))

    # One window at a time: asking for the week at once would be quicker to write, and would spend
    # hundreds of Canadian model requests on days that the first three slots make needless.
    for opening in openings:
        while window := opening.first_window(earliest, now + HORIZON):
            if not deadline.left:
                return ended("out_of_time")
            candidate = replace(question, window=window, under_way=False)
            verdict = await _try(checker, candidate, earlier, deadline, refreshed=bool(slots or passed_over))
            if verdict.status == "go":
                slots.append(verdict)
                earliest = candidate.window.end
                if len(slots) == MOST_SLOTS:
                    return ended("found")
            else:
                passed_over.append(verdict)
                earliest = _next_step(_clear_of(verdict))
                if _would_recur(verdict):
                    return ended("not_checked" if deadline.left else "out_of_time")
    return ended("forecast_ends" if slots or passed_over else "too_early")


async def _try(
    checker: Checker, question: Question, earlier: Verdict | None, deadline: Deadline, *, refreshed: bool
) -> Verdict:
    """Makes no request for a window that the data already fetched rules out."""
    await asyncio.sleep(0)  # a check from snapshots never yields, and a search can make hundreds
    if refreshed:
        known = (await checker.judge(question, earlier)).verdict
        if _has_hazard(known):
            # Its gaps are only what was not asked for, and must not be reported as failures.
            return replace(known, gaps=())
    return (await checker.check(question, deadline, earlier)).verdict


def _has_hazard(verdict: Verdict) -> bool:
    return bool(verdict.breaches) or any(alert.level != "note" for alert in verdict.alerts)


def _clear_of(verdict: Verdict) -> datetime:
    """The soonest start that need not fail as this window did."""
    return max(
        [
            verdict.window.start + MINUTE,
            # A total may pass once a window holds only part of the fall. Ice lasts until it melts.
            *(breach.hazard.end for breach in verdict.breaches if breach.measure not in TOTALS),
            *(alert.hazard.end for alert in verdict.alerts if alert.level != "note"),
            *(gap.span.end for gap in verdict.gaps if gap.blocking),
        ]
    )


def _would_recur(verdict: Verdict) -> bool:
    return any(gap.blocking and _is_lasting(gap) for gap in verdict.gaps)


def _is_lasting(gap: Gap) -> bool:
    if gap.subject == "alerts":
        return gap.cause in SOURCE_FAILURES
    return gap.subject in ("location", "work", "booking") or gap.cause in _NO_ANSWER


def _next_step(moment: datetime) -> datetime:
    return moment + (_EPOCH - moment) % STEP
