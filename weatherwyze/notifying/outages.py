"""Losing a source or the sync is one message, and so is its return."""

from collections.abc import Mapping
from datetime import datetime

from sqlalchemy import Connection

from weatherwyze.domain.spans import MINUTE
from weatherwyze.notifying.announced import announced_outages, put_outages
from weatherwyze.notifying.outbox import NewNotice, add_notices
from weatherwyze.text.notices import OutageNotice

LOST_AFTER = 10 * MINUTE
# A watcher that has just started has seen no failure yet, which is not a return.
BACK_AFTER = 2 * MINUTE


def note_outages(
    connection: Connection, failing_since_by_name: Mapping[str, datetime | None], now: datetime
) -> None:
    """Call it in a write transaction. A name that is left out keeps its state."""
    before = announced_outages(connection)
    after, notices = dict(before), []
    for name, failing_since in failing_since_by_name.items():
        if name not in before:
            if failing_since and now >= failing_since + LOST_AFTER:
                after[name] = None
                notices.append(OutageNotice(str(name), lost=True, since=failing_since))
        elif failing_since:
            after[name] = None
        else:
            answering_since = after[name] = before[name] or now
            if now >= answering_since + BACK_AFTER:
                del after[name]
                notices.append(OutageNotice(str(name), lost=False, since=answering_since))
    if after != before:
        put_outages(connection, after)
    add_notices(connection, [NewNotice(notice) for notice in notices], now)
