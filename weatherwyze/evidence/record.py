"""One history entry as it is stored: a verdict, and all that `judge` made it from.

Whatever a release stored must open in every later one. The JSON mirrors the domain's types, so a
change to one of them that the tests of fixtures/stored refuse needs a new `format`, and a
reader for the old.
"""

import zlib
from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from typing import Any, Literal, NamedTuple
from uuid import UUID

from pydantic import BaseModel, ConfigDict, TypeAdapter

from weatherwyze import __version__
from weatherwyze.domain.alerts import AlertAnswer
from weatherwyze.domain.booking import Booking, Progress
from weatherwyze.domain.checked import Checked
from weatherwyze.domain.derived import sources_of
from weatherwyze.domain.forecast import Forecast, Forecasts, Origin, Series, Shortfall, Values
from weatherwyze.domain.judge import Weather, judge
from weatherwyze.domain.measures import SURFACE_INPUTS, SURFACES, Measure
from weatherwyze.domain.policy import Policy
from weatherwyze.domain.question import Question
from weatherwyze.domain.spans import Span
from weatherwyze.domain.standing import hazards_of
from weatherwyze.domain.surface import SURFACE_LOOKBACK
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
    def of(cls, forecast: Forecast, hours: Span, whole: Collection[Measure]) -> "StoredForecast":
        """The readings in `hours`, and all of those of the measures in `whole`."""
        readings = {
            measure: [
                (*span, low, high)
                for span, low, high in (series.rows() if measure in whole else series.touching(hours))
            ]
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


class StoredWeather(_Stored):
    forecasts: list[StoredForecast]
    shortfalls: tuple[Shortfall, ...]
    alerts: AlertAnswer

    def weather(self, invented: bool) -> Weather:
        parts = tuple(stored.forecast() for stored in self.forecasts)
        return Weather(Forecasts(parts, self.shortfalls), self.alerts, invented)


class Record(StoredWeather):
    format: Literal[1, 2]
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
    earlier: Verdict | None
    sources: list[Source]
    second_place: StoredWeather | None = None

    @classmethod
    def unpack(cls, packed: bytes) -> "Record":
        return cls.model_validate_json(zlib.decompress(packed))

    def judged_again(self, policy: Policy) -> Verdict:
        verdict = self.verdict
        work = policy.work_for(*verdict.kinds or [verdict.work])
        question = Question(
            verdict.site, self.booked, work, policy, self.under_way, self.confirmed, verdict.rulings
        )
        second_place = self.second_place.weather(verdict.invented) if self.second_place else None
        weather = replace(self.weather(verdict.invented), second_place=second_place)
        return judge(question, weather, verdict.checked_at, self.earlier)


def new_entry(booking: Booking, checked: Checked, summary: str) -> NewEntry:
    verdict, question, weather, earlier, bodies = checked
    lookback = max([SURFACE_LOOKBACK, *(limit.lookback for limit in question.work.limits)])
    hours, whole = Span(verdict.window.start - lookback, verdict.window.end), _needed_whole(verdict, earlier)

    def stored(at_place: Weather) -> dict[str, Any]:
        forecasts = [StoredForecast.of(forecast, hours, whole) for forecast in at_place.forecasts.parts]
        return {
            "forecasts": forecasts,
            "shortfalls": at_place.forecasts.shortfalls,
            "alerts": at_place.alerts,
        }

    second = weather.second_place
    record = Record.model_construct(
        format=2,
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
        **stored(weather),
        second_place=StoredWeather.model_construct(**stored(second)) if second else None,
        earlier=earlier,
        sources=[Source(body.url, body.digest) for body in bodies],
    )
    packed = zlib.compress(record.model_dump_json().encode())
    by_digest = {body.digest: body.packed for body in bodies}
    return NewEntry(booking.id, verdict.checked_at, question.policy.digest, packed, by_digest)


def _needed_whole(verdict: Verdict, earlier: Verdict | None) -> set[Measure]:
    """A hazard's end, and what left a surface icy, lie outside the window."""
    measures = {breach.measure for breach in verdict.breaches}
    measures |= {reading.measure for hazards in hazards_of(earlier) for reading in hazards.readings}
    if measures.intersection(SURFACES) or hazards_of(earlier):
        measures.update(SURFACE_INPUTS)
    return {source for measure in measures for source in sources_of(measure)}


def packed_policy(policy: Policy) -> bytes:
    # Not its TOML: a later loader would lay that over its own alert table, or might refuse it.
    return zlib.compress(POLICY_JSON.dump_json(policy))


def unpack_policy(packed: bytes) -> Policy:
    return POLICY_JSON.validate_json(zlib.decompress(packed))
