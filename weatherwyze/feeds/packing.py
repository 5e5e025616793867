"""Turns what a feed has read into JSON and back, so that a feed needs no storage code of its own.

Pickle would be shorter, but would run whatever the database holds. Here fields are stored by name,
and only the package's own records are rebuilt. Pydantic would give each grid its own copy of
every span, which costs hundreds of megabytes.
"""

import json
import sys
import zlib
from dataclasses import fields, is_dataclass
from datetime import UTC, datetime, timedelta
from enum import Enum
from functools import lru_cache
from itertools import starmap
from typing import Any

import shapely

from weatherwyze.domain.forecast import Series, column
from weatherwyze.domain.spans import Span

_PACKAGES = ("weatherwyze.domain.", "weatherwyze.feeds.")


def pack(value: object) -> tuple[bytes, bytes]:
    """The readings, and apart from them the bytes of the replies, which change less often."""
    replies = bytearray()
    return zlib.compress(json.dumps(_plain(value, replies)).encode(), 1), bytes(replies)


def unpack(readings: bytes, replies: bytes) -> Any:
    return json.loads(zlib.decompress(readings), object_hook=lambda tagged: _rebuilt(tagged, replies))


def _plain(value: Any, replies: bytearray) -> object:
    kind = type(value)
    if value is None or kind in (str, int, float, bool):
        return value
    if kind is Series:
        highs = () if value.highs == value.lows else value.highs
        return {"series": [list(map(_seconds, value.spans)), value.lows, highs]}
    if kind is bytes:
        replies += value
        return {"bytes": [len(replies) - len(value), len(replies)]}
    if isinstance(value, datetime):
        return {"time": value.isoformat()}
    if kind is timedelta:
        return {"seconds": value.total_seconds()}
    if isinstance(value, shapely.Geometry):
        return {"area": shapely.to_wkb(value, hex=True)}
    if kind is list:
        return [_plain(item, replies) for item in value]
    if kind in (tuple, frozenset, set):
        return {kind.__name__: [_plain(item, replies) for item in value]}
    if isinstance(value, dict):
        return {"dict": [[_plain(part, replies) for part in pair] for pair in value.items()]}
    if isinstance(value, Enum):
        names = ["value"]
    else:
        names = [field.name for field in fields(value) if field.init] if is_dataclass(value) else kind._fields
    parts = [[name, _plain(getattr(value, name), replies)] for name in names]
    return {f"{kind.__module__}:{kind.__name__}": parts}


def _rebuilt(tagged: dict[str, Any], replies: bytes) -> object:
    ((tag, content),) = tagged.items()
    if tag == "bytes":
        return replies[slice(*content)]
    return _BUILDERS[tag](content) if tag in _BUILDERS else _record_named(tag)(**dict(content))


@lru_cache
def _record_named(tag: str) -> Any:
    module, _, name = tag.partition(":")
    kind = getattr(sys.modules[module], name) if module.startswith(_PACKAGES) else None
    if (
        isinstance(kind, type)
        and kind.__module__ == module
        and (issubclass(kind, Enum | tuple) or is_dataclass(kind))
    ):
        return kind
    raise ValueError(f"{tag} is not a record")


@lru_cache(maxsize=20_000)  # layers and cells share a few thousand spans
def _seconds(span: Span) -> tuple[float, float]:
    return span.start.timestamp(), span.end.timestamp()


@lru_cache(maxsize=20_000)
def _span(start: float, end: float) -> Span:
    return Span(datetime.fromtimestamp(start, UTC), datetime.fromtimestamp(end, UTC))


def _series(columns: list[Any]) -> Series:
    lows, highs = map(column, columns[1:])
    return Series(tuple(starmap(_span, columns[0])), lows, highs or lows)


def _area(wkb: str) -> shapely.Geometry:
    area = shapely.from_wkb(wkb)
    shapely.prepare(area)
    return area


_BUILDERS: dict[str, Any] = {
    "series": _series,
    "time": datetime.fromisoformat,
    "seconds": lambda seconds: timedelta(seconds=seconds),
    "area": _area,
    "tuple": tuple,
    "frozenset": frozenset,
    "set": set,
    "dict": dict,
}
