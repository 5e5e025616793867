"""Is it alive? One banner for each thing that is failing, and the last good fetch from each country."""

from collections.abc import Iterator
from datetime import datetime
from itertools import product
from typing import NamedTuple

from weatherwyze.domain.policy import Phrase
from weatherwyze.feeds.registry import SOURCES
from weatherwyze.watching.readiness import Readiness
from weatherwyze.web.visit import Visit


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
    for source in SOURCES:
        if failing := [feed for feed in source.feeds if feed.name in ready.failing]:
            words = ", ".join(feed.word.say(visit.language) for feed in failing)
            headline = source.failing.say(visit.language).format(feeds=words)
            since = min(ready.failing[feed.name] for feed in failing)
            yield Banner(headline, visit.say("banner.source_detail"), since)
    if ready.sync and ready.sync.failing_since:
        yield Banner(visit.say("banner.sync"), visit.say("banner.sync_detail"), ready.sync.failing_since)


def fetches_of(ready: Readiness) -> dict[str, dict[Phrase, datetime]]:
    """A feed that has never been needed is left out."""
    fetches: dict[str, dict[Phrase, datetime]] = {}
    for source in SOURCES:
        for country, feed in product(source.countries, source.feeds):
            if at := ready.feeds[feed.name].last_success:
                fetches.setdefault(country, {})[feed.word] = at
    return fetches
