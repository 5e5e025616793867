"""Records that a sweep has ended and how the sources are answering, and announces any that is lost."""

from collections.abc import Collection, Mapping
from datetime import datetime

from sqlalchemy import Connection

from weatherwyze.app.notify import note_outages
from weatherwyze.app.readiness import ALERT_FEEDS, brought_up_to_date, is_idle, read_readiness
from weatherwyze.domain.question import Country
from weatherwyze.sources.connect import Sources
from weatherwyze.sources.deadline import Deadline
from weatherwyze.sources.health import Feed, Health
from weatherwyze.store.watch_state import FeedRecord, WatchState, load_watch_state, save_watch_state


async def feed_health(sources: Sources, booked: Collection[Country], now: datetime) -> dict[Feed, Health]:
    """Part of an alert list is a success to its cache, and a failure here: it can earn no Go."""
    health = sources.health
    for country, feed in ALERT_FEEDS.items():
        listed = await sources.by_country[country].alert_list(Deadline(0))
        if listed and listed.failure:
            failed = now if country in booked else None
            health[feed] = Health(last_success=listed.confirmed, failing_since=failed, last_failure=failed)
    return health


def report_sweep(
    connection: Connection,
    health: Mapping[Feed, Health],
    gaps: Mapping[str, int],
    waiting: int,
    now: datetime,
) -> None:
    known = load_watch_state(connection).feeds
    feeds = {feed.value: brought_up_to_date(known.get(feed, FeedRecord()), health[feed]) for feed in Feed}
    save_watch_state(connection, WatchState(swept=now, feeds=feeds, gaps=dict(gaps), waiting=waiting))
    # A source that was failing when it was last needed has not returned; nothing is said of it.
    unknown = {name for name, record in feeds.items() if record.first_failure and is_idle(record, now)}
    sources = read_readiness(connection, now).sources
    note_outages(connection, {name: sources[name].failing_since for name in sources.keys() - unknown}, now)
