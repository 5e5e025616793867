"""Invented buckets of satellite lightning: S3's listing, and a NetCDF4 file for every 20 seconds."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from io import BytesIO
from itertools import pairwise

import httpx
import numpy as np

from weatherwyze.demo.weather import HOUR, InventedFlash, World, zulu

PATHS = {"glm_east": "/glm-east", "glm_west": "/glm-west"}
FILE_SPAN = timedelta(seconds=20)
FOLDER = "GLM-L2-LCFA/%Y/%j/%H/"
STAMP = "%Y%j%H%M%S0"
SCALE, OFFSET = 0.00038148, -5.0  # of a packed time, in seconds
SEEN_FROM = {"G19": (-135, -15), "G18": (-180, -77)}  # longitudes; both see the middle of the continent
TYPICAL_SIZE = 300_000


def answer(world: World, request: httpx.Request) -> httpx.Response:
    satellite = "G18" if re.search("goes18|glm-west", f"{request.url.host}{request.url.path}") else "G19"
    west, east = SEEN_FROM[satellite]
    flashes = [flash for flash in world.flashes if west <= flash.longitude <= east]
    if not request.url.path.endswith(".nc"):
        return _listing(world, satellite, flashes, request.url.params)
    if not (named := re.search(rf"_{satellite}_s(\d+)_e(\d+)_", request.url.path)):
        return httpx.Response(404, text="<Error><Code>NoSuchKey</Code></Error>")
    start, end = (datetime.strptime(stamp, STAMP).replace(tzinfo=UTC) for stamp in named.groups())
    return httpx.Response(200, content=lightning_file(start, end, flashes))


def key_of(start: datetime, end: datetime, satellite: str = "G19") -> str:
    return f"{start:{FOLDER}}OR_GLM-L2-LCFA_{satellite}_s{start:{STAMP}}_e{end:{STAMP}}_c{end:{STAMP}}.nc"


def lightning_file(start: datetime, end: datetime, flashes: Sequence[InventedFlash]) -> bytes:
    """Those of the flashes that lie in its time, as one group each."""
    own = tuple(flash for flash in flashes if start <= flash.time < end)
    # Every quiet file is the same one, since writing a file takes milliseconds.
    return _written(start if own else datetime(2000, 1, 1, tzinfo=UTC), own)


@lru_cache(maxsize=200)
def _written(start: datetime, flashes: tuple[InventedFlash, ...]) -> bytes:
    import h5py  # slow to import, and most runs ask for no file

    offsets = [((flash.time - start).total_seconds() - OFFSET) / SCALE for flash in flashes]
    with h5py.File(content := BytesIO(), "w") as file:
        file["group_lat"] = np.array([flash.latitude for flash in flashes], "f4")
        file["group_lon"] = np.array([flash.longitude for flash in flashes], "f4")
        file["group_time_offset"] = np.ceil(offsets).astype("u2").view("i2")
        file["group_time_offset"].attrs.update(
            _Unsigned=np.bytes_("true"),
            scale_factor=np.array([SCALE], "f4"),
            add_offset=np.array([OFFSET], "f4"),
            units=np.bytes_(f"seconds since {start.astimezone(UTC):%Y-%m-%d %H:%M:%S}.000"),
        )
    return content.getvalue()


def _listing(
    world: World, satellite: str, flashes: Sequence[InventedFlash], query: httpx.QueryParams
) -> httpx.Response:
    hour = datetime.strptime(query["prefix"], FOLDER).replace(tzinfo=UTC)
    after = query.get("continuation-token") or query.get("start-after", "")
    listed = [
        (key, end)
        for start, end in _spans(world, hour, flashes)
        if (key := key_of(start, end, satellite)) > after
    ]
    page = listed[: min(1000, world.page_cap)]
    more = f"<NextContinuationToken>{page[-1][0]}</NextContinuationToken>" if page != listed else ""
    contents = "".join(
        f"<Contents><Key>{key}</Key><LastModified>{zulu(end)}</LastModified>"
        f"<Size>{TYPICAL_SIZE}</Size></Contents>"
        for key, end in page
    )
    body = (
        '<?xml version="1.0" encoding="UTF-8"?>'
        '<ListBucketResult xmlns="http://s3.amazonaws.com/doc/2006-03-01/">'
        f"<KeyCount>{len(page)}</KeyCount><IsTruncated>{str(bool(more)).lower()}</IsTruncated>"
        f"{more}{contents}</ListBucketResult>"
    )
    return httpx.Response(200, content=body, headers={"Content-Type": "application/xml"})


def _spans(
    world: World, hour: datetime, flashes: Sequence[InventedFlash]
) -> Iterator[tuple[datetime, datetime]]:
    """The hour's files that have ended."""
    ended = max(0, min(world.clock() - hour, HOUR) // FILE_SPAN)
    stormy = {(flash.time - hour) // FILE_SPAN for flash in flashes}
    alone = stormy if world.merges_quiet_files else range(ended)
    edges = sorted({0, ended, *(edge for slot in alone if 0 <= slot < ended for edge in (slot, slot + 1))})
    return pairwise(hour + edge * FILE_SPAN for edge in edges)
