"""Renews a verdict without judging it again, when nothing that it was judged from has changed.

For most bookings, a glance shows that their snapshots and the alerts for their hours are the same. For the
rest, the inputs are read afresh and compared. An index from each alert and forecast to its bookings would
be quicker still, but each way in which one can reach a site would need a rule of its own here.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from weatherwyze.bookings.verdicts import StoredVerdict
from weatherwyze.checking.booking_checks import BookingChecks, worded_until
from weatherwyze.checking.checker import Gathered
from weatherwyze.checking.inputs import inputs_of, places_of
from weatherwyze.domain import standing
from weatherwyze.domain.alerts import Alert, AlertAnswer, level_of
from weatherwyze.domain.judge import Weather
from weatherwyze.domain.question import Country, Question
from weatherwyze.domain.verdict import Verdict
from weatherwyze.domain.words import folded
from weatherwyze.feeds.registry import Sources
from weatherwyze.feeds.source import Need


class _Glanced(NamedTuple):
    """What a glance showed when the weather was last read in full."""

    country: Country
    need: Need
    inputs: object


class Renewable:
    """A saved verdict, with what it was judged from.

    Its question outlives a change of policy only where the signature found the job's limits to be the same.
    """

    __slots__ = (
        *("checked_at", "question", "status"),
        *("_alerts", "_fixed", "_events", "_glanced", "_inputs", "_until", "_window"),
    )

    def __init__(self, verdict: Verdict, question: Question, weather: Weather) -> None:
        self.status, self.question = verdict.status, question
        self.checked_at = verdict.checked_at  # or when it was last renewed
        self._window, self._fixed = verdict.window, standing.FixedTimes.of(verdict)
        events = [each.event for each in verdict.alerts]
        events += [each.alert.event for hazards in verdict.hazards for each in hazards.alerts]
        self._events = tuple({folded(event.en) for event in events})
        places = places_of(weather)
        self._inputs = inputs_of(weather)
        self._alerts = [self._alerts_that_count(place.alerts.alerts) for place in places]
        forecasts = [part for place in places for part in place.forecasts.parts]
        alerts = [alert for at_place in self._alerts for alert in at_place]
        self._until = min(standing.steady_until(verdict, forecasts, alerts), worded_until(verdict))
        self._glanced: _Glanced | None = None

    @classmethod
    def resumed(
        cls, stored: StoredVerdict, question: Question, weather: Weather, checks: BookingChecks
    ) -> "Renewable | None":
        """A verdict that was judged elsewhere, or before a restart, if that was from this same weather.

        Its stored text vouches for all of the weather but the alerts, so no alert may bear on it.
        """
        verdict = checks.judged_from(weather, stored)
        if not verdict or verdict.fingerprint != question.fingerprint:
            return None
        found = cls(verdict, question, weather)
        return None if found._events or any(found._alerts) else found

    def is_steady_at(self, now: datetime) -> bool:
        """Whether the clock has changed nothing, and no glance has shown other alerts."""
        return self.checked_at <= now < self._until

    def renew_at_a_glance(
        self, sources: Sources, confirmed: datetime | None, now: datetime
    ) -> standing.Stamps | None:
        """None when its weather must be read. `confirmed` is when Dynamics last confirmed the booking."""
        if not (self._glanced and self.is_steady_at(now)):
            return None
        country, need, inputs = self._glanced
        # An alert that ends before the job matters only if the verdict has one of its name.
        since = None if self._events else self._window.start
        if not (glance := sources.glance(country, need, since)) or glance.inputs != inputs:
            return None
        if self._alerts_that_count(glance.alerts) != self._alerts[0]:
            self._until = now  # reading its weather would only show the same change
            return None
        return self._stamp([_list_confirmed_at(glance.alerts_confirmed)], confirmed, now)

    def renew(
        self, sources: Sources, gathered: Gathered, confirmed: datetime | None, now: datetime
    ) -> standing.Stamps | None:
        """None when it must be judged again. Nothing may have waited since the weather was gathered."""
        places = places_of(weather := gathered.weather)
        if not self.is_steady_at(now) or inputs_of(weather) != self._inputs:
            return None
        if [self._alerts_that_count(place.alerts.alerts) for place in places] != self._alerts:
            return None
        self._glanced = self._glance(sources, gathered)
        return self._stamp([place.alerts for place in places], confirmed, now)

    def _glance(self, sources: Sources, gathered: Gathered) -> _Glanced | None:
        """Not with a second place, or with daily hours, whose needs move with the clock."""
        if self.question.site.second_place or self.question.schedule:
            return None
        for country, need in gathered.needs:
            if glance := sources.glance(country, need, self._window.start):
                return _Glanced(country, need, glance.inputs)
        return None

    def _stamp(
        self, answers: Sequence[AlertAnswer], confirmed: datetime | None, now: datetime
    ) -> standing.Stamps | None:
        if confirmed != self.question.confirmed:
            self.question = replace(self.question, confirmed=confirmed)
        stamps = standing.renewed(self._fixed, self.question, answers, now)
        if stamps:
            self.checked_at = stamps.checked_at
        return stamps

    def _alerts_that_count(self, alerts: Sequence[Alert]) -> tuple[Alert, ...]:
        """Most of the alerts over a place are for other hours, or are hidden.

        Those of one name count together, since one for other hours can lengthen the hazard.
        """
        if not alerts:
            return ()
        events = self._events
        for alert in alerts:
            if alert.is_apart_from(self._window) or (event := folded(alert.event.en)) in events:
                continue
            if level_of(alert, self.question.work, self.question.policy) != "hide":
                events += (event,)
        return tuple([alert for alert in alerts if folded(alert.event.en) in events]) if events else ()


@lru_cache(maxsize=1)
def _list_confirmed_at(confirmed: datetime) -> AlertAnswer:
    return AlertAnswer((), confirmed)
