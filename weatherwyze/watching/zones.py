"""Carries the NWS zones of the watched sites from one leader to the next.

Most US warnings name zones and have no polygon. Looking every site up again would take minutes.
"""

from collections.abc import Iterable
from datetime import datetime
from typing import cast

from weatherwyze.domain.body import Body
from weatherwyze.domain.question import Position
from weatherwyze.feeds.nws.points import Point, rounded
from weatherwyze.feeds.nws.source import NwsSource
from weatherwyze.service import Service
from weatherwyze.watching.points import StoredPoint, load_points, save_points


class ZoneKeeper:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._points = cast(NwsSource, service.checker.sources.by_country["US"]).points
        self._restored = False
        self._saved: dict[Position, datetime] = {}  # when each stored one was fetched

    async def restore_once(self) -> None:
        if self._restored:
            return
        for row in await self._service.database.read(load_points):
            body = Body(row.url, row.digest, row.packed)
            point = Point(row.cell, tuple(row.zones.split()), row.place, row.fetched, body)
            self._points.restore(row.position, point, row.fetched)
            self._saved[row.position] = row.fetched
        self._restored = True

    async def save(self, sites: Iterable[Position]) -> None:
        held = {site: point for site in map(rounded, sites) if (point := self._points.held(site).value)}
        new = [_row(site, point) for site, point in held.items() if self._saved.get(site) != point.fetched]
        if new:
            await self._service.database.write(save_points, new, self._service.clock())
        self._saved = {site: point.fetched for site, point in held.items()}


def _row(site: Position, point: Point) -> StoredPoint:
    cell, zones, place, fetched, (url, digest, packed) = point
    return StoredPoint(*site, cell, " ".join(zones), place, fetched, url, digest, packed)
