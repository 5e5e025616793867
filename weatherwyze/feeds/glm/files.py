"""Reads the groups of one lightning file.

A group is one pulse of a flash. The flashes' own positions would be fewer, but one can lie 70 km from its
pulses. Groups that the file flags are kept: the flags mark long or busy flashes, and not false ones.
"""

import zlib
from datetime import UTC, datetime
from io import BytesIO
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from weatherwyze.domain.causes import Cause
from weatherwyze.feeds.errors import SourceError
from weatherwyze.feeds.glm.bucket import FileName

GROUP = np.dtype([("latitude", "<f4"), ("longitude", "<f4"), ("second", "<u4")])  # seconds since 1970
Groups = NDArray[np.void]

MOST_GROUPS = 200_000  # in one file, which usually has a few thousand
MOST_CHUNKS = 2000
STRAY_SECONDS = 60  # a group may lie a little outside its file's own time
_SECONDS_IN = {"seconds": 1.0, "milliseconds": 0.001}
_DEFLATE, _SHUFFLE, _CHECKSUM = 1, 2, 3  # HDF5's numbers for its filters


class Contents(NamedTuple):
    groups: Groups
    is_sound: bool  # if not, its groups still stop work, and its time counts as unseen


def read_groups(content: bytes, name: FileName) -> Contents:
    import h5py  # slow to import, and many commands read no file

    try:
        with h5py.File(BytesIO(content)) as file, np.errstate(all="ignore"):
            variables = ("group_lat", "group_lon", "group_time_offset")
            # Any other kind of link could lead to a file on this machine.
            if not all(isinstance(file.get(each, getlink=True), h5py.HardLink) for each in variables):
                raise ValueError("it lacks the groups' positions or times")
            latitudes, longitudes, times = (file[each] for each in variables)
            columns = np.array([_unpacked(latitudes), _unpacked(longitudes), _seconds(times)])
    except Exception as error:  # h5py reports damage with a dozen kinds of error
        raise SourceError(Cause.UNREADABLE, f"{name.key} is unreadable: {str(error)[:200]}") from error
    start, end = (moment.timestamp() for moment in name.span)
    latitude, longitude, second = columns
    possible = (
        (abs(latitude) <= 90) & (abs(longitude) <= 180) & (second > 0) & (second <= end + STRAY_SECONDS)
    )
    groups = np.empty(possible.sum(), GROUP)
    groups["latitude"], groups["longitude"], groups["second"] = columns[:, possible]
    return Contents(groups, bool((possible & (second >= start - STRAY_SECONDS)).all()))


def _seconds(variable: Any) -> NDArray[np.float64]:
    unit, _, since = _text(variable.attrs["units"]).partition(" since ")
    origin = datetime.fromisoformat(since)
    return _unpacked(variable) * _SECONDS_IN[unit] + origin.replace(tzinfo=origin.tzinfo or UTC).timestamp()


def _unpacked(variable: Any) -> NDArray[np.float64]:
    """h5py applies none of NetCDF's attributes."""
    _check_size(variable)
    raw, attributes = variable[()], variable.attrs
    if raw.dtype.kind == "i" and _text(attributes.get("_Unsigned", "")).lower() == "true":
        raw = raw.view(raw.dtype.str.replace("i", "u"))
    scale, offset = attributes.get("scale_factor", 1), attributes.get("add_offset", 0)
    values: NDArray[np.float64] = raw.astype(float) * np.asarray(scale).item() + np.asarray(offset).item()
    return values


def _check_size(variable: Any) -> None:
    """A small file can declare a huge array, or hold one packed, and HDF5 would build it whole."""
    if variable.ndim != 1 or variable.dtype.kind not in "iuf" or variable.is_virtual or variable.external:
        raise ValueError(f"{variable.name} is not a plain list of numbers")
    (count,), (chunk,) = variable.shape, variable.chunks or variable.shape
    if max(count, chunk) > MOST_GROUPS or count > chunk * MOST_CHUNKS:
        raise ValueError(f"{variable.name} is over {MOST_GROUPS} groups or {MOST_CHUNKS} chunks")
    # What was never written reads as zeros, which would pass for a quiet sky.
    if variable.chunks:
        is_whole = variable.id.get_num_chunks() == ceil(count / chunk)
    else:
        is_whole = variable.id.get_storage_size() >= variable.nbytes
    if not is_whole:
        raise ValueError(f"part of {variable.name} is missing")
    settings = variable.id.get_create_plist()
    filters = [settings.get_filter(place)[0] for place in range(settings.get_nfilters())]
    if filters != [each for each in (_SHUFFLE, _DEFLATE, _CHECKSUM) if each in filters]:
        raise ValueError(f"{variable.name} is packed in an unknown way")
    for first in range(0, count, chunk) if _DEFLATE in filters else ():
        skipped, packed = variable.id.read_direct_chunk((first,))
        size = chunk * variable.dtype.itemsize
        is_packed = not skipped >> filters.index(_DEFLATE) & 1
        if is_packed and len(zlib.decompressobj().decompress(packed, size + 1)) != size:
            raise ValueError(f"{variable.name} unpacks to another size than it declares")


def _text(attribute: object) -> str:
    return attribute.decode() if isinstance(attribute, bytes) else str(attribute)
