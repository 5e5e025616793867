"""Has each source fetch and read the weather at a few sites, as a check does. No snapshot is used or kept."""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import AsyncExitStack
from dataclasses import fields
from typing import NoReturn

import httpx

from weatherwyze.doctor.environment import invalid, variable
from weatherwyze.doctor.examination import Examination, Finding, Outcome
from weatherwyze.domain import coverage
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.limits import LightningRule, Limit, Threshold
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.question import Country, Position
from weatherwyze.domain.spans import HOUR, MINUTE, Span, system_clock
from weatherwyze.feeds.connect import Connections
from weatherwyze.feeds.deadline import SILENCE, Deadline
from weatherwyze.feeds.errors import SourceError
from weatherwyze.feeds.fetch import Fetcher
from weatherwyze.feeds.registry import SOURCES
from weatherwyze.feeds.source import NOTHING_SEEN, Feed, Need, Observer, Publisher, Source
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.settings import Settings

# East and west, town and wilderness: between them they need every feed. Each has its time zone.
_SITES: list[tuple[Country, Position, str]] = [
    ("US", Position(42.33, -83.05), "America/Detroit"),
    ("US", Position(47.61, -122.33), "America/Los_Angeles"),
    ("CA", Position(43.65, -79.38), "America/Toronto"),
    ("CA", Position(51.50, -87.50), "America/Toronto"),
]
_FROST = Limit(Measure.TEMPERATURE, (Threshold("stop", "below", 0.0, 0.0, "degC"),))
_LOOK_SECONDS = 0.1
_STILL_COMING = (Cause.NOT_FETCHED, Cause.TIMED_OUT, Cause.INCOMPLETE)
_FAULTS = {
    Cause.TIMED_OUT: "no answer in time",
    Cause.NOT_FETCHED: "no answer in time",
    Cause.UNREADABLE: "its reply cannot be read",
    Cause.INCOMPLETE: "its reply is incomplete",
    Cause.STALE: "its reply is out of date, or this machine's clock is wrong",
    Cause.NOT_FORECAST: "its reply has no temperature for the coming hour",
}

Faults = dict[Feed, Cause | None]  # of the feeds that were asked


def examine_feeds(settings: Settings) -> list[Examination]:
    advice, unusable = "Check this machine's way to the internet.", invalid(Settings)
    return [
        Examination(
            f"Feed {', '.join(feed.name for feed in kind.feeds)}", _findings(kind, settings, unusable), advice
        )
        for kind in SOURCES
    ]


async def _findings(
    kind: type[Publisher], settings: Settings, unusable: Collection[str]
) -> AsyncIterator[Finding]:
    async with AsyncExitStack() as closing:
        connections = Connections(settings, system_clock)
        closing.push_async_callback(connections.aclose)
        source, fetchers = kind(connections), connections.fetchers
        if isinstance(source, Observer):
            closing.push_async_callback(source.aclose)
        for fetcher in fetchers.values():
            if _address_field(fetcher) in unusable:  # the default must not be asked in place of a proxy
                fetcher.client.event_hooks["request"].append(_refuse)
        faults: Faults = {}
        for country, position, zone in _SITES:
            if country in source.countries and (left := [feed for feed in kind.feeds if feed not in faults]):
                for feed, fault in (await _try(source, _need(position, zone))).items():
                    if feed in left and (fetchers[feed.name].health.requests or fault is Cause.SWITCHED_OFF):
                        faults[feed] = fault
        for feed in kind.feeds:
            fetcher = fetchers[feed.name]
            judged = _asked(fetcher, faults[feed]) if feed in faults else await _unasked(fetcher)
            yield Finding(f"Feed {feed.name}", *judged)


def _need(position: Position, zone: str) -> Need:
    now = system_clock()
    hour = Span(now, now).whole_hours().start + HOUR
    # The newest minute of lightning proves the feed, where a job waits for half an hour of files.
    lightning = LightningRule(wait=MINUTE)
    return Need(position, 0.0, zone_named(zone), Span(hour, hour + HOUR), (_FROST,), lightning)


async def _try(source: Publisher, need: Need) -> Faults:
    """What a verdict at the site would lack, put down to each feed that could have given it."""
    if isinstance(source, Observer):
        return dict.fromkeys(source.feeds, await _observe(source, need))
    assert isinstance(source, Source)
    deadline = Deadline()
    lists = [source.alerts.get(None, deadline)] if source.alerts else []
    await asyncio.gather(source.fetch(need, deadline), *lists)
    weather, now = await source.read(need), system_clock()
    fresh = coverage.clearing(weather.forecasts.parts, now)
    gaps = coverage.gaps(weather.forecasts, fresh, need.limits, need.window, now)
    of_forecasts, of_alerts = gaps[0].cause if gaps else None, None
    if alerts := weather.alerts:
        of_alerts = alerts.failure or (Cause.STALE if alerts.expires(now) <= now else None)
    return {feed: of_alerts if feed.is_alert_list else of_forecasts for feed in source.feeds}


async def _observe(observer: Observer, need: Need) -> Cause | None:
    """A check soon gives up on an observer. The watch comes back for the answer, and so does this."""
    deadline = Deadline()
    while True:
        await observer.fetch(need, Deadline(_LOOK_SECONDS))
        seen = observer.read(need, NOTHING_SEEN)
        values = (getattr(seen, field.name) for field in fields(seen))
        gap = next((value for value in values if isinstance(value, Cause)), None)
        if gap not in _STILL_COMING or not deadline.left:
            return gap
        await asyncio.sleep(_LOOK_SECONDS)


def _asked(fetcher: Fetcher, fault: Cause | None) -> tuple[Outcome, str, str]:
    if fault is Cause.SWITCHED_OFF:
        return "not set up", "it is switched off in the settings", ""
    if fault:
        return "failed", fetcher.health.last_error or _FAULTS.get(fault, fault.value), _advice(fetcher)
    if fetcher.health.failures:
        return "warning", f"read in part: {fetcher.health.last_error}", _advice(fetcher)
    return "ok", f"fetched from {fetcher.root.host} just now, and read", ""


async def _unasked(fetcher: Fetcher) -> tuple[Outcome, str, str]:
    """A source leaves some feeds alone while another is failing. Their hosts can still be tried."""
    try:
        await asyncio.wait_for(fetcher.get(""), SILENCE)
    except TimeoutError:
        return "failed", _FAULTS[Cause.TIMED_OUT], _advice(fetcher)
    except SourceError as error:
        if error.cause is Cause.BUDGET_SPENT:
            return "failed", "its daily budget allows no request", "Raise WEATHERWYZE_ECCC_REQUESTS_PER_DAY."
        if error.status is None:
            return "failed", str(error), _advice(fetcher)
    detail = "its host answers, but no trial check came to read it"
    return "warning", detail, "Mend its source's other feeds, and run this again."


async def _refuse(_: httpx.Request) -> NoReturn:
    raise SourceError(Cause.UNAVAILABLE, "not tried, since its address is not valid")


def _address_field(fetcher: Fetcher) -> str:
    return f"{fetcher.pause.host}_url"


def _advice(fetcher: Fetcher) -> str:
    field = _address_field(fetcher)
    setting = variable(field) if field in Settings.model_fields else "its address"
    return f"Check {setting}, and that this machine can reach {fetcher.root.host}. It may also be down."
