"""Tells the other replicas that a sweep has ended, and how the sources are answering."""

from collections.abc import Mapping
from datetime import datetime

from sqlalchemy import Connection

from weatherwyze.app.readiness import brought_up_to_date
from weatherwyze.sources.health import Feed, Health
from weatherwyze.store.watch_state import FeedRecord, WatchState, load_watch_state, save_watch_state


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
