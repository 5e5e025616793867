"""The weather that a verdict is judged from, apart from its alerts, in forms that can be compared."""

import hashlib
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cache
from operator import attrgetter
from typing import Any

import orjson

from weatherwyze.domain.alerts import AlertAnswer
from weatherwyze.domain.forecast import Values
from weatherwyze.domain.judge import Weather
from weatherwyze.feeds.packed_series import series_texts


@cache
def _fields_of(kind: Any, *left_out: str) -> Callable[[object], object]:
    return attrgetter(*(field.name for field in fields(kind) if field.name not in left_out))


# Every field is compared but those named here, so one that is added later counts without a change here.
_of_weather = _fields_of(Weather, "alerts", "second_place")
_of_values = _fields_of(Values, "series")
_of_answer = _fields_of(AlertAnswer, "alerts", "confirmed", "beginning")


def places_of(weather: Weather) -> list[Weather]:
    return [weather, weather.second_place] if weather.second_place else [weather]


def inputs_of(weather: Weather) -> list[object]:
    return [(_of_weather(place), _of_answer(place.alerts)) for place in places_of(weather)]


def inputs_digest(weather: Weather) -> str:
    """The same in every process that has the same snapshots."""
    return _digest_of(inputs_of(weather))


def _digest_of(value: object) -> str:
    options = orjson.OPT_PASSTHROUGH_DATACLASS | orjson.OPT_NON_STR_KEYS
    return hashlib.sha256(orjson.dumps(value, _plain, options)).hexdigest()[:24]


def _plain(value: object) -> object:
    if isinstance(value, tuple):
        return list(value)
    if isinstance(value, Values):
        if "digest" not in value.memo:
            value.memo["digest"] = _digest_of([series_texts(value), _of_values(value)])
        return value.memo["digest"]
    kind: type = type(value)
    return _fields_of(kind)(value) if is_dataclass(value) else repr(value)
