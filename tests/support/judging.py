"""Verdicts straight from the domain, with no source."""

from functools import lru_cache

from tests.support.harness import HOUR, NOW, SOON
from weatherwyze.domain.alerts import Alert, AlertAnswer
from weatherwyze.domain.forecast import Forecast, Forecasts, Origin, Series, Values
from weatherwyze.domain.judge import Weather, judge
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.question import Position, Question, Site
from weatherwyze.domain.spans import Span
from weatherwyze.domain.words import Phrase
from weatherwyze.policy.load import parse_policy

_parsed = lru_cache(parse_policy)  # reading a policy takes longer than most tests that judge by it

SITE = Site(Position(42.36, -83.07), "US", "America/Detroit", "coordinates")
GUST_LIMIT = 'wind_gust = { caution_above = "40 km/h", stop_above = "50 km/h" }'


def hours(first, last):
    """Counted from the start of the usual window."""
    return Span(SOON + first * HOUR, SOON + last * HOUR)


def series(values, first=0):
    """One value an hour: a number, a (low, high) pair, or None for a hole."""
    return Series.of(
        (hours(hour, hour + 1), *(value if isinstance(value, tuple) else (value, value)))
        for hour, value in enumerate(values, first)
        if value is not None
    )


def forecast(kind="forecaster", issued=NOW - HOUR, confirmed=NOW, first=0, **measures):
    values = {
        Measure(name): one if isinstance(one, Series) else series(one, first)
        for name, one in measures.items()
    }
    return Forecast(Origin("NWS", kind, "Detroit, MI", issued, confirmed), Values(values))


def alert(event, start=NOW, end=SOON + 12 * HOUR, **fields):
    kind = "warning" if event.endswith("Warning") else "watch" if event.endswith("Watch") else "other"
    return Alert(event, "NWS", Phrase(event), Phrase("Invented."), kind, start, end, **fields)


def question(limits=GUST_LIMIT, window=None, exposure="aloft", more="", site=SITE, **fields):
    policy = _parsed(f'[work.roofing]\nexposure = "{exposure}"\n[work.roofing.limits]\n{limits}\n{more}')
    return Question(site, window or hours(0, 4), policy.work_for("roofing"), policy, **fields)


def verdict(*forecasts, asked=None, alerts=(), answer=None, shortfalls=(), now=NOW, earlier=None, **asking):
    weather = Weather(Forecasts(forecasts, shortfalls), answer or AlertAnswer(tuple(alerts), now))
    return judge(asked or question(**asking), weather, now, earlier)


CALM = forecast(first=-8, wind_gust=[10] * 200)
