"""Is it alive? One banner for each thing that is failing, and the last good fetch from each country."""

from collections.abc import Iterator
from datetime import datetime
from itertools import product
from typing import NamedTuple

from weatherwyze.board.listing import BoardRow
from weatherwyze.domain.causes import SOURCE_FAILURES, Cause
from weatherwyze.feeds.registry import SOURCES
from weatherwyze.text.catalogue import Translatable
from weatherwyze.watching.readiness import Readiness
from weatherwyze.web.visit import Visit

_STALLED = Translatable("Bookings are not being rechecked.")
_STARTING = Translatable("The first pass over the bookings has not finished.")
_HEARTBEAT_DETAIL = Translatable(
    "The watch has stopped or cannot save its verdicts, so every Go and Caution shows as "
    "Not checked. Known Stops stay. Open a booking to check it now."
)
_WATCH_DETAIL = Translatable("Open a booking to check it now.")
_SYNC_FAILING = Translatable("The link with Dynamics 365 is failing.")
_GREYS = Translatable(
    "Its bookings turn Not checked as their data expires, and known Stops stay. It is retried automatically."
)


class Banner(NamedTuple):
    headline: str
    detail: str
    since: datetime | None


def banners_of(visit: Visit, ready: Readiness) -> Iterator[Banner]:
    if not ready.loop_alive:
        last_pass = None if ready.loop_age is None else visit.service.clock() - ready.loop_age
        headline = _STALLED if last_pass else _STARTING
        detail = _HEARTBEAT_DETAIL if ready.heartbeat_stopped else _WATCH_DETAIL
        yield Banner(visit.say(headline), visit.say(detail), last_pass)
    for source in SOURCES:
        if failing := [feed for feed in source.feeds if feed.name in ready.failing]:
            words = ", ".join(feed.word.say(visit.language) for feed in failing)
            since = min(ready.failing[feed.name] for feed in failing)
            details = dict.fromkeys(visit.say(feed.consequence or _GREYS) for feed in failing)
            yield Banner(visit.say(source.failing, feeds=words), " ".join(details), since)
    if ready.sync and ready.sync.failing_since:
        yield Banner(
            visit.say(_SYNC_FAILING),
            visit.gettext("Bookings here, or tiles there, may be out of date. Known Stops stay."),
            ready.sync.failing_since,
        )


def outages_behind(visit: Visit, ready: Readiness, entry: BoardRow) -> list[str]:
    """Why a row is grey, if it is for one of the banners' reasons. A long board scrolls them out of sight."""
    if entry.standing != "unknown":
        return []
    verdict = entry.verdict
    causes = {gap.cause for gap in verdict.gaps if gap.blocking} if verdict else set()
    outages = []
    if not (verdict or ready.loop_alive):
        outages.append(visit.say(_STARTING if ready.loop_age is None else _STALLED))
    if not verdict or causes & SOURCE_FAILURES:
        for source in SOURCES:
            failing = [feed for feed in source.feeds if feed.name in ready.failing and not feed.consequence]
            if failing and entry.site.country in source.countries:
                words = ", ".join(visit.say(feed.word) for feed in failing)
                outages.append(visit.say(source.failing, feeds=words))
    is_unconfirmed = Cause.BOOKING_UNCONFIRMED in causes if verdict else entry.stored.booking.synced
    if is_unconfirmed and ready.sync and ready.sync.failing_since:
        outages.append(visit.say(_SYNC_FAILING))
    return outages


def fetches_of(ready: Readiness) -> dict[str, dict[Translatable, datetime]]:
    """Of the feeds that a Go rests on. One that has never been needed is left out."""
    fetches: dict[str, dict[Translatable, datetime]] = {}
    for source in SOURCES:
        for country, feed in product(source.countries, source.feeds):
            if not feed.consequence and (at := ready.feeds[feed.name].last_success):
                fetches.setdefault(country, {})[feed.word] = at
    return fetches
