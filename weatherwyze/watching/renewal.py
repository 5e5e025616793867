"""Renews a verdict without judging it again, when nothing that it was judged from has changed.

The inputs are read afresh and compared. Working out which bookings a changed alert touches would be
quicker, but each way in which an alert or a forecast can reach a site would need a rule of its own here.
"""

from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from weatherwyze.checking.booking_checks import day_at_the_site
from weatherwyze.domain import standing
from weatherwyze.domain.checked import Checked
from weatherwyze.domain.judge import Weather
from weatherwyze.domain.question import Question
from weatherwyze.domain.verdict import Verdict


class Renewable(NamedTuple):
    """A saved verdict, with what it was judged from."""

    verdict: Verdict
    question: Question
    weather: Weather  # without the times at which its alert lists were read
    until: datetime  # from then on, the clock alone may change the verdict

    def renewed(self, weather: Weather, confirmed: datetime | None, now: datetime) -> "Renewable | None":
        """None when it must be judged again. `confirmed` is when Dynamics last confirmed the booking."""
        if not self.verdict.checked_at <= now < self.until or _undated(weather) != self.weather:
            return None
        question = self.question
        if confirmed != question.confirmed:
            question = replace(question, confirmed=confirmed)
        verdict = standing.renewed(self.verdict, question, [each.alerts for each in _places(weather)], now)
        if verdict is None or day_at_the_site(verdict) != day_at_the_site(self.verdict):
            return None
        return Renewable(verdict, question, self.weather, self.until)


def renewable(checked: Checked) -> Renewable | None:
    verdict, places = checked.verdict, _places(checked.weather)
    forecasts = [part for each in places for part in each.forecasts.parts]
    alerts = [alert for each in places for alert in each.alerts.alerts]
    until = standing.steady_until(verdict, forecasts, alerts)
    if until <= verdict.checked_at:
        return None
    return Renewable(verdict, checked.question, _undated(checked.weather), until)


def _places(weather: Weather) -> list[Weather]:
    return [weather, weather.second_place] if weather.second_place else [weather]


def _undated(weather: Weather) -> Weather:
    second = weather.second_place and _undated(weather.second_place)
    return replace(weather, alerts=replace(weather.alerts, confirmed=None), second_place=second)
