"""A city page's day and night periods. They can warn beyond the hourly rows, and never clear."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, time
from math import inf
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import AliasPath, BaseModel, Field, ValidationError

from weatherwyze.domain.forecast import Series, Values
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.spans import DAY, Span
from weatherwyze.feeds.eccc.conditions import HAZARDS, stated_chance
from weatherwyze.feeds.eccc.leaves import Leaf, Quantity, Wording, Words, english
from weatherwyze.feeds.fields import OrNone, possible

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MORNING, _EVENING = time(6), time(18)
_WIND_CHILLS = re.compile(r"wind chill[^.]*")
_MINUS = re.compile(r"minus (\d{1,3})")
_HUMIDEX = re.compile(r"humidex (\d{2})")
_AMOUNTS = {"rain": Measure.RAIN, "snow": Measure.SNOW}


class _Wind(BaseModel):
    speed: Leaf = None
    gust: Leaf = None


class _Period(BaseModel):
    name: Words = english("period", "value")
    text: Wording = english("textSummary")
    winds: Annotated[list[_Wind] | None, OrNone] = Field(None, validation_alias=AliasPath("winds", "periods"))
    temperatures: Annotated[list[Quantity] | None, OrNone] = Field(
        None, validation_alias=AliasPath("temperatures", "temperature")
    )
    falling: Words = english("precipitation", "accumulation", "name")
    amount: Leaf = Field(None, validation_alias=AliasPath("precipitation", "accumulation", "amount"))


def outlook_values(raw_periods: Sequence[Any], issued: datetime, zone: ZoneInfo, after: datetime) -> Values:
    found: dict[Measure, list[tuple[Span, float, float]]] = defaultdict(list)
    for period, whole in _dated(raw_periods, issued, zone):
        if whole.end > after:
            span = Span(max(whole.start, after), whole.end)
            for measure, low, high in _warnings(period):
                found[measure].append((span, low, high))
    return Values({measure: Series.of(rows) for measure, rows in found.items()})


def _dated(raw_periods: Sequence[Any], issued: datetime, zone: ZoneInfo) -> Iterator[tuple[_Period, Span]]:
    """Periods name only a weekday. It is anchored to the issue, since "tonight" outlasts midnight."""
    day, seen = issued.astimezone(zone).date() - DAY, set()
    for raw in raw_periods:
        try:
            period = _Period.model_validate(raw)
        except ValidationError:
            continue
        weekday, _, night = (period.name or "").lower().partition(" ")
        if weekday not in _WEEKDAYS or (weekday, night) in seen:  # the list has come twice
            continue
        seen.add((weekday, night))
        day += (_WEEKDAYS.index(weekday) - day.weekday()) % 7 * DAY
        morning, evening, next_morning = (
            _local(day, _MORNING, zone),
            _local(day, _EVENING, zone),
            _local(day + DAY, _MORNING, zone),
        )
        yield period, Span(evening, next_morning) if night else Span(morning, evening)


def _local(day: date, hour: time, zone: ZoneInfo) -> datetime:
    return datetime.combine(day, hour, zone).astimezone(UTC)


def _warnings(period: _Period) -> Iterator[tuple[Measure, float, float]]:
    text = (period.text or "").lower()
    for measure in HAZARDS:
        if (chance := stated_chance(measure, text)) is not None:
            yield measure, chance, inf
    for wind in period.winds or ():
        for measure, leaf in ((Measure.WIND_SPEED, wind.speed), (Measure.WIND_GUST, wind.gust)):
            if leaf and (speed := leaf.as_(measure)):
                yield measure, speed, inf
    for leaf in period.temperatures or ():
        if (temperature := leaf.as_(Measure.TEMPERATURE)) is not None:
            yield Measure.TEMPERATURE, temperature, temperature
    # The structured wind chill is only the period's first; the worst is in the words.
    for degrees in _MINUS.findall(" ".join(_WIND_CHILLS.findall(text))):
        if (chill := possible(-int(degrees), Measure.WIND_CHILL)) is not None:
            yield Measure.WIND_CHILL, -inf, chill
    for degrees in _HUMIDEX.findall(text):
        yield Measure.HUMIDEX, float(degrees), inf
    falling = _AMOUNTS.get(period.falling or "")
    if falling and period.amount and (amount := period.amount.as_(falling)):
        yield falling, amount, inf
