"""A city page's day and night periods. They can warn beyond the hourly rows, and never clear."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, time
from itertools import groupby
from math import inf
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import AliasPath, BaseModel, Field, ValidationError

from weatherwyze.domain.forecast import ELSEWHERE_IN_PERIOD, Series, Values
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.spans import DAY, HOUR, Span
from weatherwyze.feeds.chances import counted_chance
from weatherwyze.feeds.eccc.conditions import RISK, Mention, mentions
from weatherwyze.feeds.eccc.day_parts import DAYTIME, NIGHT, Hours, has_time, hours_of
from weatherwyze.feeds.eccc.leaves import Leaf, Quantity, Wording, Words, english
from weatherwyze.feeds.fields import OrNone, possible

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
# Outside their stated hours these get no reading. The other hazards are worth a Caution if mistimed.
_ONLY_WHEN_STATED = (Measure.PRECIPITATION, Measure.FALLING_SNOW)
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
    for period, day, whole in _dated(raw_periods, issued, zone):
        figures = ((measure, whole, low, high) for measure, low, high in _figures(period))
        for measure, hours, low, high in (*_hazards(period, whole), *figures):
            start, end = (_local(day, hour, zone) for hour in hours)
            if end > after:
                found[measure].append((Span(max(start, after), end), low, high))
    return Values({measure: Series.of(rows) for measure, rows in found.items()})


def _dated(
    raw_periods: Sequence[Any], issued: datetime, zone: ZoneInfo
) -> Iterator[tuple[_Period, date, Hours]]:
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
        yield period, day, NIGHT if night else DAYTIME


def _local(day: date, hour: int, zone: ZoneInfo) -> datetime:
    return (datetime.combine(day, time(), zone) + hour * HOUR).astimezone(UTC)


def _hazards(period: _Period, whole: Hours) -> Iterator[tuple[Measure, Hours, float, float]]:
    temperatures = (leaf.as_(Measure.TEMPERATURE) for leaf in period.temperatures or ())
    named = mentions(period.text or "", freezing=any(t is not None and t < 0 for t in temperatures))
    wet = [
        (mention, hours_of(mention.clause, mention.end, whole))
        for mention in named.get(Measure.PRECIPITATION, ())
        if mention.chance != RISK
    ]
    for measure, found in named.items():
        chances = dict.fromkeys(range(*whole), 0.0 if measure in _ONLY_WHEN_STATED else ELSEWHERE_IN_PERIOD)
        for mention in found:
            for hour, chance in _hourly_chances(mention, wet, whole):
                chances[hour] = max(chance, chances.get(hour, 0.0))
        for chance, run in groupby(sorted(chances), chances.__getitem__):
            if chance:
                hours = list(run)
                yield measure, (hours[0], hours[-1] + 1), chance, inf


def _hourly_chances(
    mention: Mention, wet: Sequence[tuple[Mention, Hours]], whole: Hours
) -> Iterator[tuple[int, float]]:
    """`wet` is the precipitation that the text forecasts, whose chance stands for its probability."""
    hours = range(*hours_of(mention.clause, mention.end, whole))
    if mention.clause.joint == "with" and not has_time(mention.clause):
        # In "showers near noon with risk of a thunderstorm", the storm comes with the showers.
        shared = {h for other, its in wet if other.clause.text == mention.clause.before for h in range(*its)}
        hours = range(min(shared), max(shared) + 1) if shared else hours
    for hour in hours:
        ranges = [other.chance for other, (start, end) in wet if mention.falls and start <= hour < end]
        likeliest = max(ranges, key=max, default=None)
        yield hour, counted_chance(mention.chance, likeliest[1] if likeliest else None, likeliest)


def _figures(period: _Period) -> Iterator[tuple[Measure, float, float]]:
    text = (period.text or "").lower()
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
