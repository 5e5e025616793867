"""Records that a sweep has ended and how the sources are answering, and announces any that is lost."""

import asyncio
from collections.abc import Collection, Mapping
from datetime import datetime

from sqlalchemy import Connection

from weatherwyze.domain.alerts import LIST_LIFE
from weatherwyze.domain.question import Country
from weatherwyze.feeds.health import Health
from weatherwyze.feeds.registry import FEEDS, Sources
from weatherwyze.notifying import note_outages
from weatherwyze.watching.readiness import brought_up_to_date, is_idle, read_readiness
from weatherwyze.watching.watch_state import FeedRecord, WatchState, load_watch_state, save_watch_state


async def probe_forecasts(sources: Sources, booked: Collection[Country]) -> None:
    feeds = {feed.name for country in booked for source in sources.covering(country) for feed in source.feeds}
    await asyncio.gather(*(probe() for feed in feeds for probe in sources.health[feed].probes))


def feed_health(sources: Sources, booked: Collection[Country], now: datetime) -> dict[str, Health]:
    """Part of an alert list, or an old copy, is a success to its cache and a failure here: it earns no Go."""
    health = sources.health
    for source, feed in ((s, feed.name) for s in sources.all for feed in s.feeds if feed.is_alert_list):
        listed, read = source.alerts and source.alerts.snapshot(None).value, health[feed].last_success
        if listed and (
            listed.failure or (read and listed.confirmed and read >= listed.confirmed + LIST_LIFE)
        ):
            health[feed] = Health(last_success=listed.confirmed)
            if any(country in booked for country in source.countries):
                health[feed].found_down(feed, now)
    return health


def report_sweep(
    connection: Connection,
    health: Mapping[str, Health],
    gaps: Mapping[str, int],
    waiting: int,
    now: datetime,
) -> None:
    known = load_watch_state(connection).feeds
    feeds = {feed: brought_up_to_date(known.get(feed, FeedRecord()), health[feed]) for feed in FEEDS}
    save_watch_state(connection, WatchState(swept=now, feeds=feeds, gaps=dict(gaps), waiting=waiting))
    # A source that was failing when it was last needed has not returned; nothing is said of it.
    unknown = {name for name, record in feeds.items() if record.first_failure and is_idle(record, now)}
    sources = read_readiness(connection, now).sources
    note_outages(connection, {name: sources[name].failing_since for name in sources.keys() - unknown}, now)
