"""Is it alive? One banner for each thing that is failing, and the last good fetch from each country."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from weatherwyze.feeds.health import Feed
from weatherwyze.watching.readiness import Readiness
from weatherwyze.web.visit import Visit

_FEEDS = {
    "US": {"feed.alerts": Feed.NWS_ALERTS, "feed.forecasts": Feed.NWS_FORECASTS},
    "CA": {
        "feed.alerts": Feed.ECCC_ALERTS,
        "feed.forecasts": Feed.ECCC_CITIES,
        "feed.models": Feed.ECCC_MODELS,
    },
}


class Banner(NamedTuple):
    headline: str
    detail: str
    since: datetime | None


def banners_of(visit: Visit, ready: Readiness) -> Iterator[Banner]:
    if not ready.loop_alive:
        last_pass = None if ready.loop_age is None else visit.service.clock() - ready.loop_age
        headline = "banner.stalled" if last_pass else "banner.starting"
        detail = "banner.heartbeat_detail" if ready.heartbeat_stopped else "banner.watch_detail"
        yield Banner(visit.say(headline), visit.say(detail), last_pass)
    for country, feeds in _FEEDS.items():
        if failing := {word: ready.failing[feed] for word, feed in feeds.items() if feed in ready.failing}:
            headline = visit.say(f"banner.{country}", feeds=", ".join(map(visit.say, failing)))
            yield Banner(headline, visit.say("banner.source_detail"), min(failing.values()))
    if ready.sync and ready.sync.failing_since:
        yield Banner(visit.say("banner.sync"), visit.say("banner.sync_detail"), ready.sync.failing_since)


def fetches_of(ready: Readiness) -> dict[str, dict[str, datetime]]:
    """A feed that has never been needed is left out."""
    fetches = {
        country: {word: at for word, feed in feeds.items() if (at := ready.feeds[feed].last_success)}
        for country, feeds in _FEEDS.items()
    }
    return {country: times for country, times in fetches.items() if times}
