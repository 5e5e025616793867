"""One history entry as it is stored: a verdict, and all that `judge` made it from.

Whatever a release stored must open in every later one. The JSON mirrors the domain's types, so a
change to one of them that the tests of fixtures/stored refuse needs a new `format`, and a
reader for the old.
"""

import zlib
from collections.abc import Collection
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, Literal, NamedTuple
from uuid import UUID

from isal import isal_zlib
from pydantic import BaseModel, ConfigDict, TypeAdapter

from weatherwyze import __version__
from weatherwyze.domain.alerts import AlertAnswer
from weatherwyze.domain.booking import Booking, Progress
from weatherwyze.domain.checked import Checked
from weatherwyze.domain.coverage import SIGNS_OF_ICE
from weatherwyze.domain.daily_hours import daily_hours_of
from weatherwyze.domain.derived import sources_of
from weatherwyze.domain.forecast import Forecast, Forecasts, Origin, Series, Shortfall, Values
from weatherwyze.domain.judge import Weather, judge
from weatherwyze.domain.measures import SURFACE_INPUTS, SURFACES, Measure
from weatherwyze.domain.memory import hazards_of
from weatherwyze.domain.observations import Observations, telling
from weatherwyze.domain.policy import Policy
from weatherwyze.domain.question import Question
from weatherwyze.domain.rulings import Rulings
from weatherwyze.domain.spans import Span
from weatherwyze.domain.surface import SURFACE_LOOKBACK
from weatherwyze.domain.verdict import Verdict
from weatherwyze.evidence.queries import NewEntry
from weatherwyze.geo.time_zones import zone_named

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
    elevation: float | None = None

    @classmethod
    def of(cls, forecast: Forecast, hours: Span, whole: Collection[Measure]) -> "StoredForecast":
        """The readings in `hours`, what fell in the day before, and all of the measures in `whole`."""
        with_the_day_before = Span(hours.start - SURFACE_LOOKBACK, hours.end)
        readings = {
            measure: [
                (*span, low, high)
                for span, low, high in (
                    series.rows()
                    if measure in whole
                    else series.touching(with_the_day_before if measure in SURFACE_INPUTS else hours)
                )
            ]
            for measure, series in forecast.values.series.items()
        }
        damaged = sorted(forecast.values.damaged)
        return cls.model_construct(
            origin=forecast.origin, readings=readings, damaged=damaged, elevation=forecast.values.elevation
        )

    def forecast(self) -> Forecast:
        series = {
            measure: Series.of((Span(start, end), low, high) for start, end, low, high in rows)
            for measure, rows in self.readings.items()
        }
        return Forecast(self.origin, Values(series, frozenset(self.damaged), self.elevation))


class StoredWeather(_Stored):
    forecasts: list[StoredForecast]
    shortfalls: tuple[Shortfall, ...]
    alerts: AlertAnswer
    observations: Observations = Observations()

    def weather(self, invented: bool) -> Weather:
        parts = tuple(stored.forecast() for stored in self.forecasts)
        return Weather(Forecasts(parts, self.shortfalls), self.alerts, invented, None, self.observations)


class Record(StoredWeather):
    format: Literal[1, 2, 3]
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
    height: float = 0.0
    equipment: str = ""
    customer: str = ""
    asset: str = ""
    account: str = ""
    daily_hours: str = ""
    may_overrun: bool = False
    rulings: Rulings = Rulings()  # all that were made; the verdict has those in force

    @classmethod
    def unpack(cls, packed: bytes) -> "Record":
        return cls.model_validate_json(zlib.decompress(packed))

    def judged_again(self, policy: Policy) -> Verdict:
        verdict = self.verdict
        work = policy.work_for(
            *verdict.kinds or [verdict.work],
            height=self.height,
            equipment=self.equipment,
            customer=self.customer,
            asset=self.asset,
            account=self.account,
        )
        zone = zone_named(verdict.site.time_zone)
        schedule = daily_hours_of(self.daily_hours).at(zone) if self.daily_hours else None
        question = Question(
            verdict.site,
            self.booked,
            work,
            policy,
            self.under_way,
            self.confirmed,
            self.rulings,
            schedule,
            self.may_overrun,
        )
        second_place = self.second_place.weather(verdict.invented) if self.second_place else None
        weather = replace(self.weather(verdict.invented), second_place=second_place)
        return judge(question, weather, verdict.checked_at, self.earlier)


def new_entry(booking: Booking, checked: Checked, summary: str) -> NewEntry:
    verdict, question, weather, earlier, bodies, _ = checked
    lookback = max((limit.lookback for limit in question.work.limits), default=timedelta())
    hours, whole = Span(verdict.window.start - lookback, verdict.window.end), _needed_whole(checked)

    def stored(at_place: Weather) -> dict[str, Any]:
        forecasts = [StoredForecast.of(forecast, hours, whole) for forecast in at_place.forecasts.parts]
        return {
            "forecasts": forecasts,
            "shortfalls": at_place.forecasts.shortfalls,
            "alerts": at_place.alerts,
            "observations": replace(at_place.observations, flashes=telling(at_place.observations.flashes)),
        }

    second = weather.second_place
    record = Record.model_construct(
        format=3,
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
        height=question.work.height,
        equipment=question.work.equipment or question.work.unknown_equipment,
        customer=question.work.customer,
        asset=question.work.asset,
        account=question.work.account,
        daily_hours=str(question.schedule.hours) if question.schedule else "",
        may_overrun=question.may_overrun,
        rulings=question.rulings,
        sources=[Source(body.url, body.digest) for body in bodies],
    )
    # Python's own zlib would save a fifth of the space, and take fifteen times as long while crews wait.
    packed = isal_zlib.compress(record.model_dump_json().encode())
    by_digest = {body.digest: body.packed for body in bodies}
    return NewEntry(booking.id, verdict.checked_at, question.policy.digest, packed, by_digest)


def _needed_whole(checked: Checked) -> set[Measure]:
    """A hazard's end, and what left a surface icy, lie outside the window."""
    verdict, weather, earlier = checked.verdict, checked.weather, checked.earlier
    measures = {breach.measure for breach in (*verdict.breaches, *verdict.off_hours)}
    places = [place for place in (weather, weather.second_place) if place]
    has_reports = any(place.observations.reports for place in places)
    # Whether a failed request for an earlier day blocks depends on what another model gave for it.
    has_unread_ice = any(each.measure in SIGNS_OF_ICE for p in places for each in p.forecasts.shortfalls)
    remembered = (*hazards_of(earlier), *verdict.hazards)
    measures |= {reading.measure for hazards in remembered for reading in hazards.readings}
    if measures.intersection(SURFACES) or hazards_of(earlier) or has_reports or has_unread_ice:
        measures.update(SURFACE_INPUTS)
    return {source for measure in measures for source in sources_of(measure)}


def packed_policy(policy: Policy) -> bytes:
    # Not its TOML: a later loader would lay that over its own alert table, or might refuse it.
    return zlib.compress(POLICY_JSON.dump_json(policy))


def unpack_policy(packed: bytes) -> Policy:
    return POLICY_JSON.validate_json(zlib.decompress(packed))
