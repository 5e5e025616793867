"""The station adapter: one file for every site, and the reports near each."""

import asyncio
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from weatherwyze.domain.causes import Cause
from weatherwyze.domain.measures import SURFACES
from weatherwyze.domain.observations import STATION_REACH_KM, Observations, StationReport
from weatherwyze.domain.question import Position
from weatherwyze.domain.spans import DAY, MINUTE
from weatherwyze.feeds.connect import Connections
from weatherwyze.feeds.deadline import PATIENCE, Deadline, Progress
from weatherwyze.feeds.errors import SourceError
from weatherwyze.feeds.metar.cache_file import CacheFileReader
from weatherwyze.feeds.metar.past_reports import PastReports
from weatherwyze.feeds.metar.recent_reports import RecentReports, reports_in
from weatherwyze.feeds.metar.reports import Report, moment_of
from weatherwyze.feeds.source import SOON, Feed, Need, Observer
from weatherwyze.feeds.squares import squares_around
from weatherwyze.text import phrases
from weatherwyze.text.catalogue import Translatable

REFRESH = MINUTE  # the service blocks those who ask more often, so a failure waits as long
# With no job in the coming hour the file is still read, or tonight's ice would be unknown tomorrow.
IDLE_REFRESH = 4 * MINUTE
UNCONFIRMED_AFTER = 5 * MINUTE  # one failed fetch is no gap
LATE_AFTER = 30 * MINUTE  # of its newest report; some station in the world reports every minute
SECONDS_FOR_THE_FILE = 30.0
MOST_SITES_REMEMBERED = 20_000
_CONTENTS = "contents"  # the part of its health that is down while the file arrives and is old

REPORTS = Feed(
    "metar",
    Translatable("Station reports"),
    Translatable("station reports"),
    consequence=Translatable(
        "Weather that was not forecast may go unnoticed. Forecasts and alerts are still checked."
    ),
)


class _Near(NamedTuple):
    """A site's reports, and the squares that they were read from."""

    past: list[tuple[Report, ...]]
    recent: list[str]
    reports: tuple[StationReport, ...]


class MetarSource(Observer):
    countries = ("US", "CA")
    feeds = (REPORTS,)
    failing = Translatable("The Aviation Weather Center is failing ({feeds}).")
    credit = phrases.CREDIT["METAR"]

    def __init__(self, connections: Connections) -> None:
        super().__init__(connections)
        fetcher = connections.fetcher(REPORTS.name, "metar", connections.settings.metar_url, accept="*/*")
        self._fetcher = replace(fetcher, attempts=1)
        self._file = fetcher.cache("metar_recent", self._load, REFRESH, 1, DAY)
        self._reader, self._past, self._progress = (
            CacheFileReader(),
            PastReports(fetcher.snapshots),
            Progress(),
        )
        self._noted: set[Report] = set()
        self._near: dict[tuple[Position, bool], _Near] = {}  # by site, and whether its job is soon
        self._told: tuple[RecentReports | None, Cause | None] = (None, Cause.NOT_FETCHED)  # to the watch

    def read(self, need: Need, seen: Observations) -> Observations:
        is_soon = need.window.start - (now := self._clock()) <= SOON
        reports, gap = self._reports_near(need.position, is_soon=is_soon), self._gap(now) if is_soon else None
        return replace(seen, reports=reports, reports_gap=gap) if reports or gap else seen

    def is_due(self, need: Need) -> bool:
        if need.window.start - self._clock() <= SOON:
            return self._is_due(REFRESH)
        # Twice the watch's own pace, so that checks add no request to it.
        return self._is_due(2 * IDLE_REFRESH) and any(limit.measure in SURFACES for limit in need.limits)

    async def fetch(self, need: Need, deadline: Deadline) -> None:
        if self.is_due(need):
            await self._fetch(deadline)

    async def observe(self, needs: Sequence[Need]) -> Collection[int]:
        self._file.expire(None, REFRESH)
        if self._is_due(REFRESH if needs else IDLE_REFRESH):
            await self._fetch(Deadline())
        now, health = self._clock(), self._fetcher.health
        latest, gap = self._file.snapshot(None).value, self._gap(now)
        if latest and now - latest.newest > LATE_AFTER and gap is Cause.STALE:
            health.found_down(_CONTENTS, now)
        elif gap is None and _CONTENTS in health.down_since:
            health.succeeded(_CONTENTS, now)
        told, self._told = self._told, (latest, gap)
        return () if told == self._told else range(len(needs))

    def _is_due(self, every: timedelta) -> bool:
        snapshot, now = self._file.snapshot(None), self._clock()
        if snapshot.loading:  # worth waiting for, unless the last file will do
            return self._progress.is_expected and self._gap(now) is not None
        is_recent = snapshot.attempted and snapshot.attempted <= now < snapshot.attempted + every
        return not is_recent and self._file.is_due(None)

    async def _fetch(self, deadline: Deadline) -> None:
        was_loading = self._file.snapshot(None).loading
        if (snapshot := self._file.start(None, deadline)).loading and not was_loading:
            snapshot.loading.add_done_callback(self._progress.step_done)
            # A host that was silent has had its wait. One that refused is quick to answer again.
            if snapshot.failure is not Cause.TIMED_OUT:
                self._progress.expect()
        await self._progress.wait_while(lambda: snapshot.loading, deadline)
        snapshot.overdue = snapshot.loading is not None

    def _gap(self, now: datetime) -> Cause | None:
        snapshot = self._file.snapshot(None)
        if not (snapshot.value and snapshot.fetched) or now - snapshot.fetched > UNCONFIRMED_AFTER:
            return snapshot.failure
        return Cause.STALE if now - snapshot.value.newest > LATE_AFTER else None

    def _reports_near(self, position: Position, *, is_soon: bool) -> tuple[StationReport, ...]:
        file = self._file.snapshot(None).value if is_soon else None
        remembered, listed = self._past.by_square, file.by_square if file else {}
        if not (remembered or listed):
            return ()
        squares = squares_around(position, STATION_REACH_KM)
        past = [remembered[square] for square in squares if square in remembered]
        recent = [listed[square] for square in squares if square in listed]
        if not (past or recent):
            return ()
        known = self._near.get((position, is_soon))
        if not (known and known.past == past and known.recent == recent):
            if len(self._near) >= MOST_SITES_REMEMBERED:
                self._near.clear()
            reports = _around(position, [*past, *map(reports_in, recent)])
            known = self._near[position, is_soon] = _Near(past, recent, reports)
        return known.reports

    async def _load(self, _: None, earlier: RecentReports | None) -> RecentReports:
        async with asyncio.timeout(SECONDS_FOR_THE_FILE):
            reply = await self._fetcher.get("")
        self._progress.expect(PATIENCE)  # the rest is our own work
        reports, dropped = await asyncio.to_thread(self._reader.read, reply.content, self._clock())
        self._fetcher.health.dropped += dropped
        if not (reports := list(filter(_is_in_our_part_of_the_world, reports))):
            raise SourceError(Cause.INCOMPLETE, "the file of station reports has none")
        noted, self._noted = self._noted, set(reports)
        self._past.note(self._noted - noted)
        return await asyncio.to_thread(RecentReports.following, earlier, reports, self._clock())


def _is_in_our_part_of_the_world(report: Report) -> bool:
    """Both countries, with their islands from Puerto Rico to Samoa and Guam. The file is worldwide."""
    return report.latitude > -15 and not -50 < report.longitude < 140


def _around(site: Position, squares: Iterable[tuple[Report, ...]]) -> tuple[StationReport, ...]:
    """Oldest first. Where a report is given twice, the later copy counts."""
    reports = {(report.made, report.station): report for square in squares for report in square}
    distances = {place: site.km_to(place) for place in {report.position for report in reports.values()}}
    return tuple(
        StationReport(report.station, km, report.elevation, moment_of(made), report.observed())
        for (made, _), report in sorted(reports.items())
        if (km := distances[report.position]) <= STATION_REACH_KM
    )
