"""The one use case that every other builds on: a question goes in, and a verdict comes out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from difflib import get_close_matches

from weatherwyze.domain.alerts import VANISHED_HOLD, Alert, AlertAnswer, level_of
from weatherwyze.domain.body import Body
from weatherwyze.domain.checked import Checked
from weatherwyze.domain.judge import Weather, judge
from weatherwyze.domain.policy import Policy, Work
from weatherwyze.domain.question import HORIZON, BadQuestion, Question, Site, window_of
from weatherwyze.domain.spans import Clock, Span
from weatherwyze.domain.verdict import Verdict
from weatherwyze.feeds.alert_list import AlertList
from weatherwyze.feeds.connect import Sources
from weatherwyze.feeds.deadline import Deadline
from weatherwyze.feeds.source import Need
from weatherwyze.geo.time_zones import zone_named


@dataclass(frozen=True)
class Checker:
    policy: Policy
    sources: Sources
    clock: Clock
    invented: bool = False

    def question(self, site: Site, start: datetime, end: datetime, work: str) -> Question:
        return Question(site, window_of(start, end), self.work_named(work), self.policy)

    def work_named(self, name: str) -> Work:
        if self.policy.find(name):
            return self.policy.work_for(name)
        close = get_close_matches(name.lower(), self.policy.works, n=1)
        hint = f"did you mean {close[0]}? " if close else ""
        raise BadQuestion(
            f"unknown kind of work {name!r}: {hint}the policy has {', '.join(self.policy.works)}"
        )

    async def check(
        self, question: Question, deadline: Deadline | None = None, earlier: Verdict | None = None
    ) -> Checked:
        """With `Deadline(0)` it judges from what is already held, and makes no request."""
        weather, bodies = await self._gather(question, deadline or Deadline(), earlier)
        # The time is read again: data can expire while a source is awaited.
        return Checked(judge(question, weather, self.clock(), earlier), question, weather, earlier, bodies)

    async def weather(self, question: Question, deadline: Deadline) -> Weather:
        return (await self._gather(question, deadline, None))[0]

    async def _gather(
        self, question: Question, deadline: Deadline, earlier: Verdict | None
    ) -> tuple[Weather, tuple[Body, ...]]:
        site, now = question.site, self.clock()
        window = question.to_come(now)
        if not (window and site.position and site.country):
            return Weather(invented=self.invented), ()
        reachable = Span(window.start, min(window.end, now + HORIZON))
        need = Need(site.position, site.reach_km, zone_named(site.time_zone), reachable, question.limits)
        source = self.sources.by_country[site.country]
        forecasts, alerts, bodies = await source.weather_at(need, deadline)
        if earlier and earlier.alerts and (listed := await source.alert_list(Deadline(0))):
            missed = _missed(question, earlier, alerts, listed, now)
            alerts = replace(alerts, alerts=(*alerts.alerts, *missed))
        return Weather(forecasts, alerts, self.invented), bodies


def _missed(
    question: Question, earlier: Verdict, answer: AlertAnswer, listed: AlertList, now: datetime
) -> Iterator[Alert]:
    """A stopping alert that vanishes during a restart is held like any other that vanishes."""
    if earlier.fingerprint != question.fingerprint or now >= earlier.checked_at + VANISHED_HOLD:
        return
    present = {alert.id for alert in answer.alerts}
    for old in earlier.alerts:
        if old.level == "stop" and old.id not in present and (since := listed.missed_at(old.id)):
            start, end = old.hazard
            stated = None if old.open_ended else end
            alert = Alert(
                old.id, old.agency, old.event, old.text, "other", start, stated, end, vanished=since
            )
            # If its name does not stop this work, its colour did.
            yield alert._replace(red=level_of(alert, question.work, question.policy) != "stop")
