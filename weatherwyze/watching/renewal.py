"""Renews a verdict without judging it again, when nothing that it was judged from has changed.

The inputs are read afresh and compared. Working out which bookings a changed alert touches would be
quicker, but each way in which an alert or a forecast can reach a site would need a rule of its own here.
"""

from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from weatherwyze.checking.booking_checks import day_at_the_site
from weatherwyze.domain import standing
from weatherwyze.domain.alerts import AlertAnswer, judge_alerts
from weatherwyze.domain.checked import Checked
from weatherwyze.domain.judge import Weather
from weatherwyze.domain.question import Question
from weatherwyze.domain.verdict import Verdict


class Renewable(NamedTuple):
    """A saved verdict, with what it was judged from."""

    verdict: Verdict
    question: Question
    inputs: list[Weather]  # at each of the site's places
    until: datetime  # from then on, the clock alone may change the verdict

    def renewed(self, weather: Weather, confirmed: datetime | None, now: datetime) -> "Renewable | None":
        """None when it must be judged again. `confirmed` is when Dynamics last confirmed the booking."""
        last, question, inputs, until = self
        if not last.checked_at <= now < until or _inputs(weather, question, last, now) != inputs:
            return None
        if confirmed != question.confirmed:
            question = replace(question, confirmed=confirmed)
        verdict = standing.renewed(last, question, [each.alerts for each in _places(weather)], now)
        if verdict is None or day_at_the_site(verdict) != day_at_the_site(last):
            return None
        return Renewable(verdict, question, inputs, until)


def renewable(checked: Checked) -> Renewable | None:
    verdict, question = checked.verdict, checked.question
    inputs = _inputs(checked.weather, question, verdict, verdict.checked_at)
    forecasts = [part for each in inputs for part in each.forecasts.parts]
    until = standing.steady_until(verdict, forecasts, [a for each in inputs for a in each.alerts.alerts])
    return Renewable(verdict, question, inputs, until) if until > verdict.checked_at else None


def _places(weather: Weather) -> list[Weather]:
    return [weather, weather.second_place] if weather.second_place else [weather]


def _inputs(weather: Weather, question: Question, verdict: Verdict, now: datetime) -> list[Weather]:
    """The weather without the time at which its alert list was read, and without alerts that do not count."""
    inputs = []
    for place in _places(weather):
        answer = place.alerts
        alerts = answer.alerts if answer.alerts and _alerts_count(answer, question, verdict, now) else ()
        inputs.append(
            replace(place, alerts=replace(answer, alerts=alerts, confirmed=None), second_place=None)
        )
    return inputs


def _alerts_count(answer: AlertAnswer, question: Question, verdict: Verdict, now: datetime) -> bool:
    """Most of the alerts over a site are for other hours than the job's, or are hidden."""
    if verdict.alerts or any(each.alerts for each in verdict.hazards):
        return True
    asked = (question.work, question.policy, verdict.window, now)
    return judge_alerts(answer, *asked) != judge_alerts(replace(answer, alerts=()), *asked)
