"""The nearest workable slots: windows of a job's length, within working hours, that are each a Go."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from uuid import UUID

from weatherwyze.bookings.queries import StoredBooking, bookings_by_id
from weatherwyze.checking.booking_checks import BookingChecks, question_of
from weatherwyze.checking.checker import Checker
from weatherwyze.checking.daylight import daylight
from weatherwyze.checking.openings import Opening, openings_for
from weatherwyze.checking.slot_walk import Walked, Walker, Wanted, hazards_against, next_step
from weatherwyze.checking.working_hours import WorkingHours
from weatherwyze.domain.question import HORIZON, YEARS, BadQuestion, Position, Question, window_of
from weatherwyze.domain.rulings import Rulings
from weatherwyze.domain.spans import MINUTE, Span
from weatherwyze.domain.verdict import Verdict
from weatherwyze.domain.words import Language
from weatherwyze.feeds.deadline import Deadline
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.text.quantities import Units
from weatherwyze.text.slots import Found, SlotsReport, slots_report

MOST_SLOTS = 3
NOTICE = 10 * MINUTE  # so that no slot has begun by the time that it is read
USUAL_HOURS = WorkingHours()

_CUT_SHORT = ("not_checked", "out_of_time")


@dataclass(frozen=True)
class SlotSearch(Found):
    @property
    def ruled_out(self) -> bool:
        """The whole search was made, and found that the weather allows no slot."""
        is_whole = self.ending == "forecast_ends" and not self.is_incomplete
        return (
            is_whole and not (self.slots or self.slots_before) and all(map(hazards_against, self.passed_over))
        )

    def as_one_list(self) -> "SlotSearch":
        """With the nearest of both sides in `slots`."""
        return replace(self, slots=(*self.slots_before, *self.slots)[:MOST_SLOTS], slots_before=())

    def report(self, language: Language = "en", units: Units | None = None) -> SlotsReport:
        return slots_report(self, language, units)


async def slots_for_booking(
    checks: BookingChecks,
    booking_id: UUID,
    hours: WorkingHours = USUAL_HOURS,
    not_before: datetime | None = None,
) -> SlotSearch | None:
    """None when there is no such booking."""
    deadline = Deadline()
    stored = (await checks.database.read(bookings_by_id, [booking_id])).get(booking_id)
    return await slots_for_stored(checks.checker, stored, hours, not_before, deadline) if stored else None


async def slots_for_stored(
    checker: Checker,
    stored: StoredBooking,
    hours: WorkingHours,
    not_before: datetime | None = None,
    deadline: Deadline | None = None,
) -> SlotSearch:
    question = question_of(stored.booking, stored.order, checker.policy, Rulings(stored.rulings.stops))
    return await find_slots(
        checker, question, hours, not_before, deadline, stored.stored_verdict.last_verdict()
    )


async def find_slots(
    checker: Checker,
    question: Question,
    hours: WorkingHours = USUAL_HOURS,
    not_before: datetime | None = None,
    deadline: Deadline | None = None,
    earlier: Verdict | None = None,
) -> SlotSearch:
    """Searches on from `not_before`, or else both ways from the start of the question's own window.

    `earlier` is a stored booking's last verdict, whose Stops apply to every slot.
    """
    deadline, now, zone = deadline or Deadline(), checker.clock(), question.site.time_zone
    if not_before and not_before.year not in YEARS:
        raise BadQuestion(f"the search must start in the years {YEARS[0]} to {YEARS[-1]}")
    if question.rulings.stops:
        return SlotSearch(zone, "stopped")
    asked = window_of(*question.window)
    openings = openings_for(asked, question.schedule, hours, zone_named(zone), now)
    if not openings:
        return SlotSearch(zone, "too_long")
    position = question.site.position if hours.keeps_to_daylight(question) else None
    week = Span(next_step(now + NOTICE), now + HORIZON)
    lit = [each for each in _in_daylight(openings, position) if each.first_window(*week)] if position else []
    walker = Walker(checker, question, lit or openings, week, deadline, earlier)
    start = (not_before or asked.start).astimezone(UTC)

    async def before(after: Walked, wanted: Wanted) -> Walked:
        if not_before or start <= week.start:
            return Walked("too_early")
        most = max(1, MOST_SLOTS - len(after.found))
        return await walker.walk(start, wanted, most, backwards=True)

    after = await walker.walk(start, "go", MOST_SLOTS)
    others = [await before(after, "go")]
    passed_over = (*others[0].passed_over, *after.passed_over)
    if passed_over and not (after.found or others[0].found or after.ending in _CUT_SHORT):
        later = await walker.walk(start, "caution", MOST_SLOTS)
        others += [await before(later, "caution"), later]
    return SlotSearch(
        zone,
        after.ending,
        after.found,
        slots_before=others[0].found,
        cautions=tuple(verdict for walked in others[1:] for verdict in walked.found)[:MOST_SLOTS],
        passed_over=passed_over,
        is_incomplete=any(walked.ending in _CUT_SHORT for walked in others),
        daylight=bool(lit) if position else None,
    )


def _in_daylight(openings: list[Opening], position: Position) -> list[Opening]:
    return [
        Opening(part, length)
        for span, length in openings
        for part in daylight(position, span)
        if part.end - part.start >= length
    ]
