"""Verdicts under a steady sky, each of which is also replayed from its evidence."""

from dataclasses import replace
from uuid import uuid4

from tests.support.harness import HOUR, MINUTE, NOW
from tests.support.judging import GUST_LIMIT, forecast, question
from weatherwyze.domain.alerts import AlertAnswer
from weatherwyze.domain.booking import Booking
from weatherwyze.domain.checked import Checked
from weatherwyze.domain.forecast import Forecasts, Series
from weatherwyze.domain.judge import Weather, judge
from weatherwyze.domain.spans import DAY, Span
from weatherwyze.evidence.record import Record, new_entry
from weatherwyze.text.report import report
from weatherwyze.text.speaker import speaker_for

ICE_LIMIT = f'{GUST_LIMIT}\nicy_surface = {{ stop_above = "54 %", optional = true }}'


def steady(since=NOW - 2 * HOUR, elevation=200.0, **values):
    week = Span(since, NOW + 7 * DAY)
    values = {"wind_gust": 10, "freezing_rain": 0, "temperature": -5} | values
    made = forecast(**{name: Series.of([(week, value, value)]) for name, value in values.items()})
    return made._replace(values=replace(made.values, elevation=elevation))


FAIR = steady()


def job(start=0, hours=2, **asking):
    return question(window=Span(NOW + start * MINUTE, NOW + start * MINUTE + hours * HOUR), **asking)


def judged(observations, asked=None, later=0, earlier=None, sky=FAIR, alerts=(), shortfalls=()):
    asked, now = asked or job(), NOW + later * MINUTE
    parts = (sky._replace(origin=sky.origin._replace(confirmed=now)),) if sky else ()
    weather = Weather(Forecasts(parts, shortfalls), AlertAnswer(alerts, now), observations=observations)
    found = judge(asked, weather, now, earlier)
    entry = new_entry(Booking(uuid4(), *asked.window), Checked(found, asked, weather, earlier, ()), "")
    assert Record.unpack(entry[3]).judged_again(asked.policy) == found
    return found


def said(verdict):
    return report(speaker_for(verdict))
