"""GeoMet's WMS requests and replies: a layer's run and valid times, and one value of it."""

import re
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError

import orjson
from defusedxml.ElementTree import fromstring
from pydantic import AliasPath, BaseModel, Field, FiniteFloat, TypeAdapter

from weatherwyze.domain.causes import Cause
from weatherwyze.domain.question import Position
from weatherwyze.domain.spans import DAY, HOUR
from weatherwyze.feeds.errors import SourceError, reading
from weatherwyze.feeds.fetch import Reply
from weatherwyze.feeds.fields import Moment, moment

MOST_TIMES = 2000
_SERVICE = {"SERVICE": "WMS", "VERSION": "1.3.0"}
_EXCEPTION = re.compile(rb'ServiceException\s[^>]*code="(\w+)"')
_BRACKETS = re.compile(r"\[([^\]]*)\]")
_UNIT_IN_TITLE = {"degC": "°C"}
_STEP = TypeAdapter(timedelta)


class Run(NamedTuple):
    """A layer's newest model run."""

    started: datetime
    times: tuple[datetime, ...]
    confirmed: datetime
    earlier: tuple[datetime, ...] = ()  # the starts of the older runs that are still served
    previous: tuple[datetime, datetime] | None = None  # the run that it replaced: started, last confirmed

    def offers(self) -> dict[datetime, datetime]:
        """For each valid time, the start of the newest run that has it. Older runs have the hours before."""
        leads = [time - self.started for time in self.times]
        before = {old + lead: old for old in self.earlier for lead in leads if old + lead <= self.started}
        return before | dict.fromkeys(self.times, self.started)


class Ask(NamedTuple):
    layer: str
    unit: str
    cell: Position
    reach_km: float
    run: datetime
    time: datetime


class _Feature(BaseModel):
    value: FiniteFloat = Field(validation_alias=AliasPath("properties", "value"), strict=True)
    title: str = Field(validation_alias=AliasPath("properties", "title_en"))
    time: Moment = Field(validation_alias=AliasPath("properties", "time"))
    run: Moment = Field(validation_alias=AliasPath("properties", "dim_reference_time"))
    longitude: FiniteFloat = Field(validation_alias=AliasPath("geometry", "coordinates", 0))
    latitude: FiniteFloat = Field(validation_alias=AliasPath("geometry", "coordinates", 1))


class _Collection(BaseModel):
    features: list[_Feature]


def _stamp(time: datetime) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ")


def capabilities_query(layer: str) -> dict[str, Any]:
    return {**_SERVICE, "REQUEST": "GetCapabilities", "LAYER": layer}


def value_query(ask: Ask) -> dict[str, Any]:
    latitude, longitude = ask.cell
    corners = (
        latitude - 0.01,
        longitude - 0.01,
        latitude + 0.01,
        longitude + 0.01,
    )  # latitude first in 1.3.0
    return {
        **_SERVICE,
        "REQUEST": "GetFeatureInfo",
        "LAYERS": ask.layer,
        "QUERY_LAYERS": ask.layer,
        "CRS": "EPSG:4326",
        "BBOX": ",".join(f"{degrees:.4f}" for degrees in corners),
        "WIDTH": 101,
        "HEIGHT": 101,
        "I": 50,
        "J": 50,
        "INFO_FORMAT": "application/json",
        "TIME": _stamp(ask.time),
        "DIM_REFERENCE_TIME": _stamp(ask.run),
    }


def _refuse_exception(reply: Reply, layer: str) -> None:
    """GeoMet sends its errors as XML with status 200."""
    if b"ServiceExceptionReport" in reply.content[:1000]:
        code = _EXCEPTION.search(reply.content)
        raise SourceError(Cause.UNAVAILABLE, f"{layer}: {code[1].decode() if code else 'service exception'}")


def parse_run(reply: Reply, layer: str, now: datetime) -> Run:
    _refuse_exception(reply, layer)
    with reading(f"the capabilities of {layer}"):
        try:
            root = fromstring(reply.content)
        except ParseError as error:
            raise ValueError(error) from error
        dimensions = {
            dimension.get("name"): dimension
            for node in root.iterfind(".//{*}Layer")
            if node.findtext("{*}Name") == layer
            for dimension in node.iterfind("{*}Dimension")
        }
        if not dimensions.keys() >= {"time", "reference_time"}:
            raise ValueError("the layer, or its time or run, is not listed")
        runs = dimensions["reference_time"]
        started = moment(runs.get("default")) if runs.get("default") else _times(runs.text)[-1]
        if started > now + HOUR:
            raise ValueError("its run lies in the future")
        listed = _times(runs.text) if (runs.text or "").strip() else ()
        earlier = tuple(old for old in listed if started - 2 * DAY <= old < started)
        return Run(started, _times(dimensions["time"].text), now - reply.age, earlier)


def _times(text: str | None) -> tuple[datetime, ...]:
    """A comma-separated list, in which each item is a time or start/end/step."""
    times: set[datetime] = set()
    for item in (text or "").split(","):
        first, *rest = item.strip().split("/")
        start = moment(first)
        end_text, step_text = rest or (first, "PT1H")
        end, step = moment(end_text), _STEP.validate_python(step_text)
        if step <= timedelta() or end < start or len(times) + (end - start) // step > MOST_TIMES:
            raise ValueError(f"{item.strip()!r} is not a usable range of times")
        times.update(start + index * step for index in range((end - start) // step + 1))
    return tuple(sorted(times))


def parse_value(reply: Reply, ask: Ask) -> float | None:
    """In `ask.unit`. None for an empty answer, which means either nil or off the grid."""
    _refuse_exception(reply, ask.layer)
    with reading(f"a value of {ask.layer}"):
        body = orjson.loads(reply.content)
        features = [] if body == {} else _Collection.model_validate(body).features
        if not features:
            return None
        feature = features[0]
        if (feature.time, feature.run) != (ask.time, ask.run):
            raise ValueError(f"it is for {_stamp(feature.time)} of the run of {_stamp(feature.run)}")
        if ask.unit and _UNIT_IN_TITLE.get(ask.unit, ask.unit) not in _BRACKETS.findall(feature.title):
            raise ValueError(f"{feature.title!r} is not in {ask.unit}")
        if (distance := Position(feature.latitude, feature.longitude).km_to(ask.cell)) > ask.reach_km:
            raise ValueError(f"its cell lies {distance:.0f} km away")
    return feature.value
