"""One history entry as it is stored: a verdict, and all that `judge` made it from.

Whatever a release stored must open in every later one. The JSON mirrors the domain's types, so a
change to one of them that the tests of fixtures/stored refuse needs a new `format`, and a
reader for the old.
"""

import zlib
from datetime import datetime, timedelta
from typing import Literal, NamedTuple
from uuid import UUID

from pydantic import BaseModel, ConfigDict, TypeAdapter

from weatherwyze import __version__
from weatherwyze.domain.alerts import AlertAnswer
from weatherwyze.domain.booking import Booking, Progress
from weatherwyze.domain.checked import Checked
from weatherwyze.domain.forecast import Forecast, Forecasts, Origin, Series, Shortfall, Values
from weatherwyze.domain.judge import Weather, judge
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.policy import Policy
from weatherwyze.domain.question import Question
from weatherwyze.domain.spans import Span
from weatherwyze.domain.verdict import Verdict
from weatherwyze.evidence.queries import NewEntry

POLICY_JSON = TypeAdapter(Policy)


class _Stored(BaseModel):
    # JSON has no infinity, and pydantic's default would write "at least 60" with a null.
    model_config = ConfigDict(frozen=True, ser_json_inf_nan="strings")


class Source(NamedTuple):
    url: str
    digest: str


class StoredForecast(_Stored):
    origin: Origin
    readings: dict[Measure, list[tuple[datetime, datetime, float, float]]]  # start, end, low, high
    damaged: list[Measure]

    @classmethod
    def of(cls, forecast: Forecast, hours: Span) -> "StoredForecast":
        readings = {
            measure: [(*span, low, high) for span, low, high in series.touching(hours)]
            for measure, series in forecast.values.series.items()
        }
        damaged = sorted(forecast.values.damaged)
        return cls.model_construct(origin=forecast.origin, readings=readings, damaged=damaged)

    def forecast(self) -> Forecast:
        series = {
            measure: Series.of((Span(start, end), low, high) for start, end, low, high in rows)
            for measure, rows in self.readings.items()
        }
        return Forecast(self.origin, Values(series, frozenset(self.damaged)))


class Record(_Stored):
    format: Literal[1]
    product_version: str
    booking_id: UUID
    name: str | None
    crew: str | None
    progress: Progress
    summary: str
    verdict: Verdict  # it also holds the site, the kind of work and the time
    policy_digest: str
    booked: Span
    under_way: bool
    confirmed: datetime | None
    forecasts: list[StoredForecast]
    shortfalls: tuple[Shortfall, ...]
    alerts: AlertAnswer
    earlier: Verdict | None
    sources: list[Source]

    @classmethod
    def unpack(cls, packed: bytes) -> "Record":
        return cls.model_validate_json(zlib.decompress(packed))

    def judged_again(self, policy: Policy) -> Verdict:
        verdict = self.verdict
        work = policy.work_for(verdict.work)
        question = Question(verdict.site, self.booked, work, policy, self.under_way, self.confirmed)
        forecasts = Forecasts(tuple(stored.forecast() for stored in self.forecasts), self.shortfalls)
        weather = Weather(forecasts, self.alerts, verdict.invented)
        return judge(question, weather, verdict.checked_at, self.earlier)


def new_entry(booking: Booking, checked: Checked, summary: str) -> NewEntry:
    verdict, question, weather, earlier, bodies = checked
    lookback = max((limit.lookback for limit in question.work.limits), default=timedelta())
    hours = Span(verdict.window.start - lookback, verdict.window.end)
    record = Record.model_construct(
        format=1,
        product_version=__version__,
        booking_id=booking.id,
        name=booking.name,
        crew=booking.crew,
        progress=booking.progress,
        summary=summary,
        verdict=verdict,
        policy_digest=question.policy.digest,
        booked=question.window,
        under_way=question.under_way,
        confirmed=question.confirmed,
        forecasts=[StoredForecast.of(forecast, hours) for forecast in weather.forecasts.parts],
        shortfalls=weather.forecasts.shortfalls,
        alerts=weather.alerts,
        earlier=earlier,
        sources=[Source(body.url, body.digest) for body in bodies],
    )
    packed = zlib.compress(record.model_dump_json().encode())
    by_digest = {body.digest: body.packed for body in bodies}
    return NewEntry(booking.id, verdict.checked_at, question.policy.digest, packed, by_digest)


def packed_policy(policy: Policy) -> bytes:
    # Not its TOML: a later loader would lay that over its own alert table, or might refuse it.
    return zlib.compress(POLICY_JSON.dump_json(policy))


def unpack_policy(packed: bytes) -> Policy:
    return POLICY_JSON.validate_json(zlib.decompress(packed))
