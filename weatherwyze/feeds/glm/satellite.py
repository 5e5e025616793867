"""One satellite: when its bucket is listed, what is kept of its files, and why flashes may be missing."""

import asyncio
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np

from weatherwyze.domain.causes import Cause
from weatherwyze.domain.limits import LONGEST_WAIT
from weatherwyze.domain.question import Position
from weatherwyze.domain.spans import MINUTE, Span
from weatherwyze.feeds.deadline import Deadline, Progress
from weatherwyze.feeds.fetch import MEGABYTE, Fetcher
from weatherwyze.feeds.glm.bucket import FileName, list_files
from weatherwyze.feeds.glm.coverage import LATE_AFTER, Coverage
from weatherwyze.feeds.glm.downloads import RETRY_AFTER, Downloads
from weatherwyze.feeds.glm.files import GROUP, Contents, Groups
from weatherwyze.feeds.glm.flashes import Flashes

HALF_HOUR = 30 * MINUTE
WATCH_LISTS_EVERY = timedelta(seconds=5)
CHECKS_LIST_EVERY = timedelta(seconds=15)  # longer, so that they add no request while the watch is listing
SECONDS_FOR_A_LISTING = 10.0
LISTED_AGAIN = 3 * MINUTE  # a file that is issued again in this time is read again
CLOCK_ERROR = 5 * MINUTE  # a file from further ahead says nothing of now
_MARGIN_DEGREES = 1.0  # more than the widest ring
_FILES = "files"  # the part of its health that is down while the bucket answers and has nothing new


class View(NamedTuple):
    """The sites that a satellite speaks for."""

    south: float
    west: float
    north: float
    east: float

    def holds(self, position: Position) -> bool:
        return self.south <= position.latitude <= self.north and self.west <= position.longitude < self.east

    def near_its_sites(self, groups: Groups) -> Groups:
        south, west = self.south - _MARGIN_DEGREES, self.west - _MARGIN_DEGREES
        latitude, longitude = groups["latitude"], groups["longitude"]
        return groups[(latitude >= south) & (longitude >= west) & (longitude <= self.east + _MARGIN_DEGREES)]


class Satellite:
    def __init__(self, name: str, view: View, fetcher: Fetcher) -> None:
        self.view, self.flashes = view, Flashes()
        self._health, self._snapshots, self._clock = (
            fetcher.health,
            fetcher.snapshots,
            fetcher.snapshots.clock,
        )
        self._lister = replace(fetcher, urgent=True, size_cap=MEGABYTE)  # it does not queue behind old files
        self._coverage, self._progress = Coverage(), Progress()
        self._downloads = Downloads(fetcher, self._progress, self._keep)
        self._wait = HALF_HOUR  # the longest that has been asked for
        self._tidied = self._clock()
        # A listing's value is how far back it looked. Sharing that tells other replicas that they need none.
        self._listing = fetcher.cache(f"{name}_listing", self._list, CHECKS_LIST_EVERY, 1, LONGEST_WAIT)
        self._kind = f"{name}_flashes"
        self._snapshots.register(self._kind, self._adopt, LONGEST_WAIT)

    def gap(self, wait: timedelta, now: datetime) -> Cause | None:
        """Why some of the last `wait` has not been seen."""
        coverage, failed = self._coverage, self._downloads.failed
        is_late = coverage.is_late(now)
        if not (is_late or failed) and coverage.is_unbroken_since(now - wait):
            return None
        listing = self._listing.snapshot(None)
        if is_late and (listing.error or not self._has_listed(now)):
            return listing.failure
        if unseen := [name for name in failed if name.span.end > now - wait and self._is_unseen(name)]:
            return failed[max(unseen)].cause
        if is_late:
            return Cause.NOT_FETCHED if self._downloads.untried else Cause.STALE
        return None if coverage.is_unbroken_since(now - wait) else Cause.INCOMPLETE

    def is_due(self, wait: timedelta) -> bool:
        is_catching_up = self._is_busy() and self._progress.is_expected and self.gap(wait, self._clock())
        return bool(is_catching_up) or wait > self._wait or self._should_list()

    async def fetch(self, wait: timedelta, deadline: Deadline) -> None:
        """Reads what is missing of the last `wait`. What the deadline cuts short carries on."""
        if not self.is_due(wait):
            return
        if wait > self._wait:
            self._wait = wait
            self._listing.expire(None, timedelta())
        if self._should_list() and (loading := (listing := self._listing.start(None, deadline)).loading):
            loading.add_done_callback(self._progress.step_done)
            if not (listing.error or self._downloads.untried):  # else it has already kept a check waiting
                self._progress.expect()
        await self._progress.wait_while(self._is_busy, deadline)
        listing = self._listing.snapshot(None)
        listing.overdue = listing.loading is not None

    async def poll(self, wait: timedelta, deadline: Deadline) -> None:
        """For the watch, which lists more often than checks do, and reports a bucket that has run dry."""
        self._listing.expire(None, RETRY_AFTER if self._listing.snapshot(None).error else WATCH_LISTS_EVERY)
        await self.fetch(wait, deadline)
        await self._progress.wait_while(self._downloads.is_running, deadline)  # second tries too
        if not self._coverage.is_late(now := self._clock()):
            if _FILES in self._health.down_since:
                self._health.succeeded(_FILES, now)
        elif not (self._is_busy() and self._progress.is_expected):
            self._health.found_down(_FILES, now)

    def take(self, name: FileName, contents: Contents) -> None:
        self.flashes.add(contents.groups)
        if contents.is_sound:
            self._coverage.add(name)

    async def aclose(self) -> None:
        await self._listing.close()
        await self._downloads.aclose()

    def _should_list(self) -> bool:
        return self._listing.is_due(None) and not self._listing.snapshot(None).loading

    def _has_listed(self, now: datetime) -> bool:
        listed = self._listing.snapshot(None).fetched
        return listed is not None and now - listed < LATE_AFTER

    def _is_busy(self) -> bool:
        return bool(self._listing.snapshot(None).loading or self._downloads.untried)

    def _is_unseen(self, name: FileName) -> bool:
        return bool(self._coverage.holes(name.span))

    async def _list(self, _: None, __: timedelta | None) -> timedelta:
        self._tidy(now := self._clock())
        # From the first hole, and not from the last file, since files can arrive out of order.
        holes = self._coverage.holes(Span(now - self._wait, now))
        since = min([now - LISTED_AGAIN, *(hole.start for hole in holes)])
        async with asyncio.timeout(SECONDS_FOR_A_LISTING):
            listed = await list_files(self._lister, Span(since, now), self._coverage.files)
        unread = set(listed) - self._coverage.files
        self._downloads.want(name for name in unread if name.span.end < now + CLOCK_ERROR)
        return self._wait

    def _keep(self, name: FileName, contents: Contents) -> None:
        groups = self.view.near_its_sites(contents.groups)
        self.take(name, contents._replace(groups=groups))
        self._snapshots.put(self._kind, name.key, (groups.tobytes(), contents.is_sound), self._clock())

    def _adopt(self, key: str, stored: tuple[bytes, bool], _: datetime) -> None:
        self._wait = max(self._wait, self._listing.snapshot(None).value or HALF_HOUR)
        self._tidy(now := self._clock())
        name, (groups, is_sound) = FileName.of(key), stored
        if name and name not in self._coverage.files and name.span.overlaps(self._kept_span(now)):
            self.take(name, Contents(np.frombuffer(groups, GROUP), is_sound))

    def _tidy(self, now: datetime) -> None:
        if abs(now - self._tidied) >= MINUTE:
            self._tidied, kept = now, self._kept_span(now)
            self.flashes.forget_before(kept.start)
            self._downloads.forget_before(kept.start)
            self._coverage.keep_only(kept)

    def _kept_span(self, now: datetime) -> Span:
        return Span(now - self._wait - MINUTE, now + CLOCK_ERROR)  # a wait runs from the next whole minute
