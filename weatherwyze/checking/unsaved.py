"""Shows a caller the verdicts that were just judged for them, when the database would not take them."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from weatherwyze.bookings.queries import StoredBooking
from weatherwyze.bookings.verdicts import Result, as_stored, supersedes


def with_unsaved(
    found: dict[UUID, StoredBooking], results: Sequence[Result], now: datetime
) -> dict[UUID, StoredBooking]:
    """As a save would have left them: a result still loses to an edit, or to a newer check."""
    return found | {
        result.booking_id: stored._replace(stored_verdict=as_stored(result), unsaved=True)
        for result in results
        if (stored := found.get(result.booking_id))
        and stored.question_version == result.question_version
        and supersedes(result, stored.stored_verdict, now)
    }
