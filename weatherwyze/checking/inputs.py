"""The weather that a verdict is judged from, apart from its alerts, in forms that can be compared."""

import hashlib
from dataclasses import fields, is_dataclass
from operator import attrgetter

import orjson

from weatherwyze.domain.alerts import AlertAnswer
from weatherwyze.domain.forecast import Values
from weatherwyze.domain.judge import Weather
from weatherwyze.feeds.packing import pack

# Every field is compared but those named here, so one that is added later counts without a change here.
_of_weather = attrgetter(*(f.name for f in fields(Weather) if f.name not in ("alerts", "second_place")))
_of_answer = attrgetter(
    *(f.name for f in fields(AlertAnswer) if f.name not in ("alerts", "confirmed", "beginning"))
)


def places_of(weather: Weather) -> list[Weather]:
    return [weather, weather.second_place] if weather.second_place else [weather]


def inputs_of(weather: Weather) -> list[object]:
    return [(_of_weather(place), _of_answer(place.alerts)) for place in places_of(weather)]


def inputs_digest(weather: Weather) -> str:
    """The same in every process that has the same snapshots."""
    return _digest(orjson.dumps(inputs_of(weather), _plain, orjson.OPT_PASSTHROUGH_DATACLASS))


def _plain(value: object) -> object:
    if isinstance(value, Values):
        if "digest" not in value.memo:
            value.memo["digest"] = _digest(b"".join(pack(value, level=0)))
        return value.memo["digest"]
    if is_dataclass(value):
        return [getattr(value, field.name) for field in fields(value)]
    return list(value) if isinstance(value, tuple) else repr(value)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]
