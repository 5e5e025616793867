"""A person stops work, lifts their Stop, overrides the weather's, or checks a job by hand."""

from collections.abc import Callable
from datetime import datetime
from typing import Annotated
from uuid import UUID, uuid4

from pydantic import AfterValidator, StringConstraints
from sqlalchemy import Connection

from weatherwyze.bookings.acts import add_acts
from weatherwyze.bookings.edits import void_after_ruling
from weatherwyze.bookings.local_edits import NoSuchRow
from weatherwyze.bookings.queries import StoredBooking, bookings_by_id
from weatherwyze.bookings.rulings import put_rulings
from weatherwyze.checking.booking_checks import BookingChecks
from weatherwyze.domain.acts import Act
from weatherwyze.domain.rulings import (
    LONGEST_RULING,
    ManualCheck,
    Override,
    Rulings,
    WorkStop,
    threats_to_life,
    to_be_covered,
)
from weatherwyze.domain.verdict import Verdict
from weatherwyze.people.callers import Caller
from weatherwyze.text.catalogue import Translatable

LONGEST_REASON = 500
MOST_STOPS = 20  # in force on one booking

Decide = Callable[[StoredBooking, datetime], tuple[Rulings, Act]]


def _one_line(text: str) -> str:
    line = " ".join("".join(each if each.isprintable() else " " for each in text).split())
    if not line:
        raise ValueError("it is empty")
    return line


Reason = Annotated[str, StringConstraints(max_length=LONGEST_REASON), AfterValidator(_one_line)]


class Refused(Exception):
    """The booking's present state does not allow it."""

    def __init__(self, reason: Translatable) -> None:
        super().__init__(reason.english)
        self.reason = reason


class BadEnd(Refused):
    pass


async def stop_work(checks: BookingChecks, booking_id: UUID, by: Caller, reason: str) -> WorkStop:
    by.require("dispatcher")
    stop = WorkStop(uuid4(), by.name, by.digest, reason, checks.checker.clock())

    def decide(stored: StoredBooking, now: datetime) -> tuple[Rulings, Act]:
        if len(stored.rulings.stops) >= MOST_STOPS:
            raise Refused(Translatable("This work has been stopped too many times. It stays stopped."))
        rulings = stored.rulings._replace(stops=(*stored.rulings.stops, stop))
        return rulings, Act(time=now, kind="stopped", by=by.name, text=reason)

    await _rule(checks, booking_id, decide)
    return stop


async def lift_stop(checks: BookingChecks, booking_id: UUID, by: Caller, stop_id: UUID) -> None:
    by.require("dispatcher")

    def decide(stored: StoredBooking, now: datetime) -> tuple[Rulings, Act]:
        stop = next((each for each in stored.rulings.stops if each.id == stop_id), None)
        if stop is None:
            raise NoSuchRow("stop", stop_id)
        if stop.by_id != by.digest:
            by.require("supervisor")
        rulings = stored.rulings._replace(stops=tuple(each for each in stored.rulings.stops if each != stop))
        return rulings, Act(time=now, kind="stop_lifted", by=by.name, text=stop.reason)

    await _rule(checks, booking_id, decide)


async def override_stop(
    checks: BookingChecks,
    booking_id: UUID,
    by: Caller,
    reason: str,
    controls: str,
    until: datetime,
    hazards_seen: str | None = None,
) -> None:
    """`hazards_seen` is the `hazards_mark` of the verdict that the person was looking at."""
    by.require("supervisor")
    _check_end(until, checks.checker.clock())
    await checks.current([booking_id])

    def decide(stored: StoredBooking, now: datetime) -> tuple[Rulings, Act]:
        verdict = _shown(checks, stored, now)
        if why_not := why_no_override(verdict):
            raise Refused(why_not)
        if hazards_seen not in (None, hazards_mark(verdict)):
            raise Refused(
                Translatable("The job or its weather has changed since the page was shown. Look again.")
            )
        covers = to_be_covered(verdict, until)
        if not covers:
            raise BadEnd(Translatable("The override would end before the Stop begins."))
        override = Override(by.name, reason, controls, now, until, covers)
        act = Act(time=now, kind="overridden", by=by.name, text=reason, controls=controls, until=until)
        return stored.rulings._replace(override=override), act

    await _rule(checks, booking_id, decide)


async def check_manually(
    checks: BookingChecks, booking_id: UUID, by: Caller, note: str, until: datetime
) -> None:
    by.require("dispatcher")
    _check_end(until, checks.checker.clock())
    await checks.current([booking_id])

    def decide(stored: StoredBooking, now: datetime) -> tuple[Rulings, Act]:
        if _shown(checks, stored, now).status != "unknown":
            raise Refused(Translatable("A manual check is only for a job that is Not checked."))
        act = Act(time=now, kind="manually_checked", by=by.name, text=note, until=until)
        return stored.rulings._replace(manual_check=ManualCheck(by.name, note, now, until)), act

    await _rule(checks, booking_id, decide)


def why_no_override(verdict: Verdict) -> Translatable | None:
    if verdict.status != "stop":
        return Translatable("There is no Stop to override.")
    if threats_to_life(verdict):
        return Translatable("Nobody can override a threat to life.")
    if verdict.rulings.stops:
        return Translatable("A person has stopped this work. Their Stop must be lifted first.")
    return None


def hazards_mark(verdict: Verdict) -> str:
    """Differs when the job, or what an override of it would answer for, does."""
    return f"{verdict.fingerprint} {to_be_covered(verdict, verdict.window.end)}"


def _check_end(until: datetime, now: datetime) -> None:
    if not now < until <= now + LONGEST_RULING:
        raise BadEnd(Translatable("The end must lie within the next 12 hours."))


def _shown(checks: BookingChecks, stored: StoredBooking, now: datetime) -> Verdict:
    last = stored.stored_verdict
    if not (last.is_shown(checks.checker.policy.digest, now) and (verdict := last.last_verdict())):
        raise Refused(
            Translatable("The job or its weather has changed since the page was shown. Look again.")
        )
    return verdict


async def _rule(checks: BookingChecks, booking_id: UUID, decide: Decide) -> None:
    def save(connection: Connection) -> StoredBooking:
        stored = bookings_by_id(connection, [booking_id]).get(booking_id)
        if stored is None:
            raise NoSuchRow("booking", booking_id)
        rulings, act = decide(stored, checks.checker.clock())
        put_rulings(connection, booking_id, rulings)
        add_acts(connection, [(booking_id, act)])
        void_after_ruling(connection, booking_id)
        return bookings_by_id(connection, [booking_id])[booking_id]

    stored = await checks.database.write(save)
    if stored.rulings.stops:  # no fetch can change the status, so none may delay the crew's message
        await checks.keep([await checks.judge(stored)])
    else:
        await checks.current([booking_id])
