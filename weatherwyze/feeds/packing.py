"""Turns what a feed has read into JSON and back, so that a feed needs no storage code of its own.

Pickle would be shorter, but would run whatever the database holds. Here fields are stored by name,
and only the package's own records are rebuilt. Pydantic would give each grid its own copy of
every span, which costs hundreds of megabytes.
"""

import json
import sys
from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from datetime import datetime, timedelta
from enum import Enum
from functools import lru_cache, partial
from typing import Any

import shapely
from isal import isal_zlib

from weatherwyze.domain.alerts import Alert
from weatherwyze.domain.forecast import Values
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.words import Phrase
from weatherwyze.feeds.packed_series import PackedSeries, series_of, series_texts

_PACKAGES = ("weatherwyze.domain.", "weatherwyze.feeds.")
_SCALARS = frozenset({type(None), str, int, float, bool})


def pack(value: object) -> tuple[bytes, bytes]:
    """The readings, and apart from them the bytes of the replies, which change less often."""
    replies = bytearray()
    text = json.dumps(_plain(value, replies), check_circular=False, separators=(",", ":"))
    return isal_zlib.compress(text.encode()), bytes(replies)


def unpack(readings: bytes, replies: bytes) -> Any:
    return json.loads(isal_zlib.decompress(readings), object_hook=partial(_rebuilt, replies))


def _plain(value: Any, replies: bytearray) -> object:
    kind: type = type(value)
    if kind in _SCALARS:
        return value
    if kind in _TAGGERS:
        return _TAGGERS[kind](value)
    if kind is bytes:
        replies += value
        return {"bytes": [len(replies) - len(value), len(replies)]}
    if kind in (list, tuple, frozenset, set):
        items = [item if type(item) in _SCALARS else _plain(item, replies) for item in value]
        return items if kind is list else {kind.__name__: items}
    if record := _record_of(kind):
        return _plain_record(value, *record, replies)
    if isinstance(value, shapely.Geometry):
        return {"area": shapely.to_wkb(value).hex()}
    if isinstance(value, datetime):
        return _TAGGERS[datetime](value)
    return {"dict": [[_plain(part, replies) for part in pair] for pair in value.items()]}


def _plain_record(value: Any, tag: str, names: Sequence[str], replies: bytearray) -> object:
    parts = ((name, getattr(value, name)) for name in names)
    return {tag: [(name, part if type(part) in _SCALARS else _plain(part, replies)) for name, part in parts]}


@lru_cache(maxsize=2000)  # nearly all of a list was in the one before it
def _plain_alert(alert: Alert) -> object:
    return _plain_record(alert, f"{Alert.__module__}:Alert", Alert._fields, bytearray())


@lru_cache
def _record_of(kind: Any) -> tuple[str, Sequence[str]] | None:
    """Its tag, and the names of its fields."""
    tag = f"{kind.__module__}:{kind.__name__}"
    if is_dataclass(kind):
        return tag, [field.name for field in fields(kind) if field.init]
    if issubclass(kind, Enum):
        return tag, ["value"]
    return (tag, kind._fields) if issubclass(kind, tuple) else None


def _rebuilt(replies: bytes, tagged: dict[str, Any]) -> object:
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


def _values(parts: list[Any]) -> Values:
    texts, damaged, elevation = parts
    return Values(PackedSeries(texts), frozenset(map(Measure, damaged)), elevation)


def _area(wkb: str) -> shapely.Geometry:
    area = shapely.from_wkb(wkb)
    shapely.prepare(area)
    return area


_TAGGERS: dict[type, Any] = {
    Values: lambda values: {"values": [series_texts(values), sorted(values.damaged), values.elevation]},
    Alert: _plain_alert,
    datetime: lambda time: {"time": time.isoformat()},
    timedelta: lambda length: {"seconds": length.total_seconds()},
}
_BUILDERS: dict[str, Any] = {
    "values": _values,
    "series": lambda columns: series_of(*columns),  # as 0.2.0 stored them
    "weatherwyze.domain.policy:Phrase": lambda parts: Phrase(**dict(parts)),  # the same
    "time": datetime.fromisoformat,
    "seconds": lambda seconds: timedelta(seconds=seconds),
    "area": _area,
    "tuple": tuple,
    "frozenset": frozenset,
    "set": set,
    "dict": dict,
}
