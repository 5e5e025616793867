"""Steps of the watch that outlive their own faults. A booking that is skipped has its Go lapse."""

from collections.abc import Sequence
from uuid import UUID

import structlog
from sqlalchemy.exc import OperationalError

from weatherwyze.bookings.queries import StoredBooking
from weatherwyze.bookings.verdicts import withdraw_go
from weatherwyze.checking.booking_checks import BookingChecks, Outcome
from weatherwyze.feeds.deadline import Deadline
from weatherwyze.loops import Step, repeat

TICK = 1.0  # seconds
_TICKS_AFTER_A_FAULT = 5

log = structlog.get_logger()


async def each_tick(name: str, step: Step, ticks: int = 1) -> None:
    """The watch's pace, until it is cancelled."""
    await repeat(name, step, ticks * TICK, pause_after_failure=_TICKS_AFTER_A_FAULT * TICK)


async def try_to_check(
    checks: BookingChecks, stored: StoredBooking, deadline: Deadline | None
) -> Outcome | None:
    """With no deadline, it makes no request."""
    try:
        return await (checks.check(stored, deadline) if deadline else checks.judge(stored))
    except Exception:
        log.exception("booking_not_checked", booking=str(stored.booking.id))
        return None


async def try_to_keep(checks: BookingChecks, outcomes: Sequence[Outcome]) -> set[UUID]:
    """The bookings whose verdicts were saved. A batch that fails is halved until the bad one is alone."""
    try:
        return await checks.keep(outcomes) if outcomes else set()
    except OperationalError:
        raise  # the database's fault, and no booking's
    except Exception:
        if half := len(outcomes) // 2:
            return await try_to_keep(checks, outcomes[:half]) | await try_to_keep(checks, outcomes[half:])
        log.exception("verdict_not_kept", booking=str(outcomes[0].stored.booking.id))
        await checks.database.write(withdraw_go, outcomes[0].stored.booking.id)
        return set()
