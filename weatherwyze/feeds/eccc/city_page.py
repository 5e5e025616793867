"""One city's page: hourly rows, day and night periods, and warnings, each judged on its own."""

from collections.abc import Iterator
from datetime import datetime
from typing import Annotated, Any, NamedTuple
from zoneinfo import ZoneInfo

import orjson
from pydantic import AliasPath, BaseModel, Field

from weatherwyze.domain.alerts import Alert
from weatherwyze.domain.body import Body
from weatherwyze.domain.forecast import Series, Values
from weatherwyze.domain.spans import DAY, HOUR, Span
from weatherwyze.feeds.eccc.alerts import page_alerts
from weatherwyze.feeds.eccc.hourly import hourly_values
from weatherwyze.feeds.eccc.leaves import english
from weatherwyze.feeds.eccc.outlook import outlook_values
from weatherwyze.feeds.errors import reading
from weatherwyze.feeds.fetch import Reply
from weatherwyze.feeds.fields import MOST_ENTRIES, Moment, OrNone

Time = Annotated[Moment | None, OrNone]
Items = Annotated[list[Any] | None, Field(max_length=MOST_ENTRIES), OrNone]


class _Properties(BaseModel):
    identifier: str
    updated: Time = Field(None, alias="lastUpdated")
    issued: Time = english("forecastGroup", "timestamp")
    periods: Items = Field(None, validation_alias=AliasPath("forecastGroup", "forecasts"))
    rows: Items = Field(None, validation_alias=AliasPath("hourlyForecastGroup", "hourlyForecasts"))
    warnings: Items = None


class _Feature(BaseModel):
    properties: _Properties


class Rows(NamedTuple):
    values: Values
    issued: datetime
    confirmed: datetime
    body: Body


class CityPage(NamedTuple):
    current: Rows | None  # None: the page holds no dated forecast
    earlier: tuple[Rows, ...]  # from older pages: the rows begin at the next hour
    outlook: Values
    warnings: list[Alert] | None  # None: that section is unreadable
    body: Body


def parse_page(reply: Reply, city_id: str, zone: ZoneInfo, now: datetime, held: CityPage | None) -> CityPage:
    with reading(f"the page of {city_id}"):
        page = _Feature.model_validate(orjson.loads(reply.content)).properties
        if page.identifier != city_id:
            raise ValueError(f"it is the page of {page.identifier!r}")
    body = reply.body()
    warnings = None if page.warnings is None else page_alerts(city_id, page.warnings)
    # Updates merge into the stored record, so a page updated a minute ago can hold an old forecast.
    issued = min(page.issued, page.updated) if page.issued and page.updated else None
    if issued is None or issued > now + HOUR:
        return CityPage(None, tuple(_kept(held, Span(now - DAY, now + 2 * DAY))), Values({}), warnings, body)
    values = hourly_values(page.rows or ())
    first, last = (values.reach[0].start, values.reach[-1].end) if values.reach else (now + 2 * DAY, now)
    # Rows that a short page lacks are kept too, or a model could clear the forecaster's gale.
    later = _kept(held, Span(last, now + 2 * DAY)) if values.reach else ()
    return CityPage(
        Rows(values, issued, now - reply.age, body),
        (*_kept(held, Span(now - DAY, first)), *later),
        outlook_values(page.periods or (), issued, zone, after=last),
        warnings,
        body,
    )


def _kept(held: CityPage | None, span: Span) -> Iterator[Rows]:
    """The held rows inside `span`. They keep their own age, so they expire as they would have."""
    for rows in (*held.earlier, held.current) if held else ():
        if rows is None or not any(map(span.overlaps, rows.values.reach)):
            continue
        series = {measure: Series.of(one.touching(span)) for measure, one in rows.values.series.items()}
        yield rows._replace(values=Values(series))
