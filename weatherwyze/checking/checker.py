"""The one use case that every other builds on: a question goes in, and a verdict comes out."""

import asyncio
import threading
from dataclasses import dataclass, replace
from datetime import datetime
from difflib import get_close_matches
from typing import NamedTuple

from sqlalchemy import Connection

from weatherwyze.domain.alerts import AlertAnswer
from weatherwyze.domain.body import Body
from weatherwyze.domain.checked import Checked
from weatherwyze.domain.daily_hours import DailyHours
from weatherwyze.domain.judge import Weather, judge
from weatherwyze.domain.limits import Work
from weatherwyze.domain.policy import Policy
from weatherwyze.domain.question import HORIZON, BadQuestion, Country, Question, Site, window_of
from weatherwyze.domain.spans import Clock, Span
from weatherwyze.domain.verdict import Verdict
from weatherwyze.feeds.deadline import Deadline
from weatherwyze.feeds.registry import Sources
from weatherwyze.feeds.source import SOON, Need
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.policy.revisions import Revision, newest_revision, policy_under

_ADOPTING = threading.Lock()


class Gathered(NamedTuple):
    """What the snapshots say about one question."""

    weather: Weather
    bodies: tuple[Body, ...] = ()
    due: bool = False  # a fetch could bring something newer, alert lists aside
    needs: tuple[tuple[Country, Need], ...] = ()  # what the sources were asked


def watched_hours(question: Question, now: datetime) -> Span | None:
    """When the sky matters to the present or the next shift. None when every hour counts."""
    to_come, rule = question.to_come(now), question.work.lightning
    shifts = question.shifts(to_come) if to_come else None
    return Span(shifts[0].start - max(SOON, rule.wait if rule else SOON), shifts[0].end) if shifts else None


@dataclass
class Checker:
    policy: Policy  # a signature replaces it, so after an `await` use the question's own
    sources: Sources
    clock: Clock
    invented: bool = False
    follows_revisions: bool = False  # False when a file is the policy
    revision: Revision | None = None  # the one behind `policy`

    def policy_in_force(self, connection: Connection) -> Policy:
        """Takes up a revision that any replica has signed. Inside a write, it stays true until the commit."""
        if self.follows_revisions and newest_revision(connection) != self.revision:
            with _ADOPTING:  # and read again, or a slow thread could bring back an older one
                newest = newest_revision(connection)
                self.policy = policy_under(connection, newest)
                self.revision = newest
        return self.policy

    def question(
        self,
        site: Site,
        start: datetime,
        end: datetime,
        work: str,
        *,
        height: float | None = None,
        equipment: str | None = None,
        customer: str | None = None,
        daily_hours: DailyHours | None = None,
    ) -> Question:
        window, policy = window_of(start, end), self.policy
        limits = self.work_named(work, height=height, equipment=equipment, customer=customer)
        schedule = daily_hours.at(zone_named(site.time_zone)) if daily_hours else None
        return Question(site, window, limits, policy, schedule=schedule)

    def work_named(
        self,
        name: str,
        *,
        height: float | None = None,
        equipment: str | None = None,
        customer: str | None = None,
    ) -> Work:
        if self.policy.find(name):
            return self.policy.work_for(name, height=height, equipment=equipment, customer=customer)
        close = get_close_matches(name.lower(), self.policy.works, n=1)
        hint = f"did you mean {close[0]}? " if close else ""
        raise BadQuestion(
            f"unknown kind of work {name!r}: {hint}the policy has {', '.join(self.policy.works)}"
        )

    async def check(
        self, question: Question, deadline: Deadline | None = None, earlier: Verdict | None = None
    ) -> Checked:
        """Fetches what is due, for as long as the deadline allows, and then judges."""
        deadline, gathered = deadline or Deadline(), await self.read(question)
        needs = gathered.needs
        if deadline.left and (gathered.due or any(self.sources.is_due(*each) for each in needs)):
            await asyncio.gather(*(self.sources.fetch(country, need, deadline) for country, need in needs))
            gathered = await self.read(question)
        return self._judged(question, gathered, earlier)

    async def judge(self, question: Question, earlier: Verdict | None = None) -> Checked:
        """Judges from the snapshots in memory, with no request and no query."""
        return self._judged(question, await self.read(question), earlier)

    async def read(self, question: Question) -> Gathered:
        """The inputs of `judge`, and whether they are due a fetch."""
        here = await self._read_at(question, question.site)
        if not question.site.second_place:
            return here
        there = await self._read_at(question, question.site.second_place)
        weather = replace(here.weather, second_place=there.weather)
        bodies = tuple(dict.fromkeys(here.bodies + there.bodies))
        return Gathered(weather, bodies, here.due or there.due, here.needs + there.needs)

    def needs(self, question: Question) -> list[tuple[Country, Need]]:
        """What the sources are asked, for each of the question's places."""
        places = (question.site, question.site.second_place)
        return [(place.country, need) for place in places if place and (need := self._need(question, place))]

    def _judged(self, question: Question, gathered: Gathered, earlier: Verdict | None) -> Checked:
        verdict = judge(question, gathered.weather, self.clock(), earlier)
        return Checked(verdict, question, gathered.weather, earlier, gathered.bodies, gathered.due)

    async def _read_at(self, question: Question, place: Site) -> Gathered:
        if not (need := self._need(question, place)):
            return Gathered(Weather(invented=self.invented))
        forecasts, alerts, bodies, due, observations = await self.sources.read(place.country, need)
        weather = Weather(forecasts, alerts or AlertAnswer(), self.invented, None, observations)
        return Gathered(weather, bodies, due, ((place.country, need),))

    def _need(self, question: Question, place: Site) -> Need | None:
        to_come = question.to_come(now := self.clock())
        window = to_come or question.overrun(now)
        if not (window and place.position and place.country):
            return None
        reachable = Span(window.start, min(window.end, now + HORIZON))
        # A job that may have overrun is judged on alerts and observations, so it needs no forecast.
        limits = question.work.limits_in(place.country) if to_come else ()
        hours = watched_hours(question, now) if question.schedule else None
        is_between_shifts = hours is not None and now < hours.start
        return Need(
            place.position,
            place.reach_km,
            zone_named(place.time_zone),
            reachable,
            limits,
            None if is_between_shifts else question.work.lightning,
        )
