"""One city's page: hourly rows, day and night periods, and warnings, each judged on its own."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from math import inf
from typing import Annotated, Any, NamedTuple
from zoneinfo import ZoneInfo

import orjson
from pydantic import AliasPath, BaseModel, Field

from weatherwyze.domain.alerts import Alert
from weatherwyze.domain.body import Body
from weatherwyze.domain.forecast import MEMORY, Series, Values
from weatherwyze.domain.measures import SURFACE_INPUTS, Measure
from weatherwyze.domain.spans import DAY, HOUR, MINUTE, Span
from weatherwyze.feeds.eccc.alerts import page_alerts
from weatherwyze.feeds.eccc.conditions import stated_chances
from weatherwyze.feeds.eccc.hourly import hourly_values
from weatherwyze.feeds.eccc.leaves import Wording, english
from weatherwyze.feeds.eccc.outlook import outlook_values
from weatherwyze.feeds.errors import reading
from weatherwyze.feeds.fetch import Reply
from weatherwyze.feeds.fields import MOST_ENTRIES, Moment, OrNone
from weatherwyze.feeds.past_hours import Row, joined

OBSERVATION_LIFE = 90 * MINUTE  # stations report each hour, and the page follows some minutes later
_NOT_HERE_AND_NOW = ("recent", "distant", "vicinity")

Time = Annotated[Moment | None, OrNone]
Items = Annotated[list[Any] | None, Field(max_length=MOST_ENTRIES), OrNone]


class _Properties(BaseModel):
    identifier: str
    updated: Time = Field(None, alias="lastUpdated")
    issued: Time = english("forecastGroup", "timestamp")
    periods: Items = Field(None, validation_alias=AliasPath("forecastGroup", "forecasts"))
    rows: Items = Field(None, validation_alias=AliasPath("hourlyForecastGroup", "hourlyForecasts"))
    warnings: Items = None
    observed: Time = english("currentConditions", "timestamp")
    condition: Wording = english("currentConditions", "condition")


class _Feature(BaseModel):
    properties: _Properties


class Rows(NamedTuple):
    values: Values
    issued: datetime
    confirmed: datetime
    body: Body


class CityPage(NamedTuple):
    current: Rows | None  # None: the page holds no dated forecast
    earlier: tuple[Rows, ...]  # from older pages, since the rows begin at the next hour; the past comes first
    outlook: Values
    warnings: list[Alert] | None  # None: that section is unreadable
    body: Body
    falling_now: Values = Values({})  # from the town's station; it can warn, and never clears
    observed_ice: Values = Values({})  # the freezing rain and sleet that the station has reported


def parse_page(
    reply: Reply, city_id: str, zone: ZoneInfo, now: datetime, previous: CityPage | None
) -> CityPage:
    with reading(f"the page of {city_id}"):
        page = _Feature.model_validate(orjson.loads(reply.content)).properties
        if page.identifier != city_id:
            raise ValueError(f"it is the page of {page.identifier!r}")
    body = reply.body()
    warnings = None if page.warnings is None else page_alerts(city_id, page.warnings)
    # Updates merge into the stored record, so a page updated a minute ago can hold an old forecast.
    issued = min(page.issued, page.updated) if page.issued and page.updated else None
    hour, falling_now = Span(now, now).whole_hours().start, _falling_now(page, now)
    observed_ice = _observed_ice(falling_now, previous, now)
    if issued is None or issued > now + HOUR:
        newest = (previous.current or next(iter(previous.earlier), None)) if previous else None
        kept = (*_past(previous, hour, newest), *_kept(previous, Span(hour, now + 2 * DAY))) if newest else ()
        return CityPage(None, kept, Values({}), warnings, body, falling_now, observed_ice)
    values = hourly_values(page.rows or ())
    current = Rows(values, issued, now - reply.age, body)
    first, last = (values.reach[0].start, values.reach[-1].end) if values.reach else (now + 2 * DAY, now)
    # Rows that a short page lacks are kept too, or a model could clear the forecaster's gale.
    later = _kept(previous, Span(last, now + 2 * DAY)) if values.reach else ()
    until_first = _kept(previous, Span(hour, first)) if hour < first else ()
    return CityPage(
        current,
        (*_past(previous, min(hour, first), current), *until_first, *later),
        outlook_values(page.periods or (), issued, zone, after=last),
        warnings,
        body,
        falling_now,
        observed_ice,
    )


def _falling_now(page: _Properties, now: datetime) -> Values:
    condition = (page.condition or "").lower()
    if not page.observed or any(word in condition for word in _NOT_HERE_AND_NOW):
        return Values({})
    stated = stated_chances(condition)
    # Stations report hourly, and the forecaster's next hour is the better word on a passing flurry.
    # Holding it longer would flag sunny hours. Anything worse must last until the next report has arrived.
    is_plain = stated.keys() <= {Measure.PRECIPITATION, Measure.FALLING_SNOW}
    span = Span(page.observed, page.observed + (HOUR if is_plain else OBSERVATION_LIFE))
    if not span.start <= now < span.end:
        return Values({})
    return Values({measure: Series.of([(span, chance, inf)]) for measure, chance in stated.items()})


def _observed_ice(falling_now: Values, previous: CityPage | None, now: datetime) -> Values:
    series = {}
    for measure in (Measure.FREEZING_RAIN, Measure.SLEET):
        earlier = previous.observed_ice[measure].touching(Span(now - MEMORY, now + DAY)) if previous else []
        if rows := {*earlier, *falling_now[measure].rows()}:
            series[measure] = Series.of(rows)
    return Values(series)


def _past(previous: CityPage | None, until: datetime, newest: Rows) -> Iterator[Rows]:
    """All the earlier rows before `until`, as one. They clear no job, so they take the age of `newest`."""
    found: dict[Measure, list[Row]] = defaultdict(list)
    for rows in filter(None, (*previous.earlier, previous.current) if previous else ()):
        for measure, series in rows.values.series.items():
            hours = Span(until - (MEMORY if measure in SURFACE_INPUTS else DAY), until)
            found[measure] += [
                (part, low, high) for span, low, high in series.rows() if (part := span.within(hours))
            ]
    if any(found.values()):
        yield newest._replace(values=Values({m: Series.of(joined(rows)) for m, rows in found.items()}))


def _kept(previous: CityPage | None, span: Span) -> Iterator[Rows]:
    """The previous rows inside `span`. They keep their own age, so they expire as they would have."""
    for rows in (*previous.earlier, previous.current) if previous else ():
        if rows is None or not any(map(span.overlaps, rows.values.reach)):
            continue
        series = {measure: Series.of(one.touching(span)) for measure, one in rows.values.series.items()}
        yield rows._replace(values=Values(series))
