"""The last half hour's lightning, thinned to dots for the map."""

import asyncio
from collections.abc import Sequence
from datetime import datetime

import orjson

from weatherwyze.feeds.glm.satellite import HALF_HOUR, Satellite
from weatherwyze.feeds.glm.source import GlmSource
from weatherwyze.service import Service


async def recent_flashes(service: Service) -> bytes:
    """As GeoJSON. It makes no request, so a satellite with no job under it adds nothing."""
    sources = service.checker.sources
    await sources.snapshots.catch_up()
    glm = next(each for each in sources.observers if isinstance(each, GlmSource))
    return await asyncio.to_thread(_collection, (glm.east, glm.west), service.clock())


def _collection(satellites: Sequence[Satellite], now: datetime) -> bytes:
    dots = [dot for satellite in satellites for dot in satellite.flashes.dots(now - HALF_HOUR)]
    features = [
        {
            "type": "Feature",
            "properties": {"minutes": max(0, int(now.timestamp() - second) // 60)},
            "geometry": {"type": "Point", "coordinates": [round(longitude, 2), round(latitude, 2)]},
        }
        for latitude, longitude, second in sorted(dots, key=lambda dot: dot[2])  # the latest on top
    ]
    return orjson.dumps({"type": "FeatureCollection", "features": features})
