"""Renews a verdict without judging it again, when nothing that it was judged from has changed.

The inputs are read afresh and compared. Working out which bookings a changed alert touches would be
quicker, but each way in which an alert or a forecast can reach a site would need a rule of its own here.
"""

from collections.abc import Sequence
from dataclasses import fields, replace
from datetime import datetime
from operator import attrgetter
from typing import NamedTuple

from weatherwyze.checking.booking_checks import worded_until
from weatherwyze.domain import standing
from weatherwyze.domain.alerts import Alert, AlertAnswer, judge_alerts
from weatherwyze.domain.checked import Checked
from weatherwyze.domain.judge import Weather
from weatherwyze.domain.spans import Span

# Every field is compared but those named here, so one that is added later counts without a change here.
_of_weather = attrgetter(*(f.name for f in fields(Weather) if f.name not in ("alerts", "second_place")))
_of_answer = attrgetter(
    *(f.name for f in fields(AlertAnswer) if f.name not in ("alerts", "confirmed", "beginning"))
)


class _Inputs(NamedTuple):
    """What is compared of the weather at one place."""

    weather: object
    answer: object
    alerts: tuple[Alert, ...]


class Renewable:
    """A saved verdict, with what it was judged from."""

    __slots__ = ("_inputs", "_until", "checked_at", "question", "verdict")

    def __init__(self, checked: Checked) -> None:
        self.verdict, self.question = checked.verdict, checked.question
        self.checked_at = self.verdict.checked_at  # or when it was last renewed
        self._inputs = self._inputs_of(places := _places(checked.weather), self.checked_at)
        forecasts = [part for place in places for part in place.forecasts.parts]
        alerts = [alert for each in self._inputs for alert in each.alerts]
        self._until = min(standing.steady_until(self.verdict, forecasts, alerts), worded_until(self.verdict))

    def is_steady_at(self, now: datetime) -> bool:
        """Whether the clock alone has changed nothing."""
        return self.checked_at <= now < self._until

    def renew(self, weather: Weather, confirmed: datetime | None, now: datetime) -> standing.Stamps | None:
        """None when it must be judged again. `confirmed` is when Dynamics last confirmed the booking."""
        places = _places(weather)
        if not self.is_steady_at(now) or self._inputs_of(places, now) != self._inputs:
            return None
        if confirmed != self.question.confirmed:
            self.question = replace(self.question, confirmed=confirmed)
        stamps = standing.renewed(self.verdict, self.question, [place.alerts for place in places], now)
        if stamps:
            self.checked_at = stamps.checked_at
        return stamps

    def _inputs_of(self, places: Sequence[Weather], now: datetime) -> list[_Inputs]:
        return [
            _Inputs(_of_weather(place), _of_answer(place.alerts), self._alerts_that_count(place.alerts, now))
            for place in places
        ]

    def _alerts_that_count(self, answer: AlertAnswer, now: datetime) -> tuple[Alert, ...]:
        """All of them or none. Most of the alerts over a site are for other hours, or are hidden."""
        verdict = self.verdict
        if not answer.alerts or verdict.alerts or any(each.alerts for each in verdict.hazards):
            return answer.alerts
        if all(
            a.start and a.end and not Span(a.start, a.end).overlaps(verdict.window) for a in answer.alerts
        ):
            return ()  # the usual case, and quicker to see
        found, gaps = judge_alerts(answer, self.question.work, self.question.policy, verdict.window, now)
        return answer.alerts if found or any(gap.blocking for gap in gaps) else ()


def _places(weather: Weather) -> list[Weather]:
    return [weather, weather.second_place] if weather.second_place else [weather]
