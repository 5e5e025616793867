"""Holds that no crew is out under a Stop which nobody has answered for.

It reads none of the service's calls. It knows what reached the phones and the channel, and what people did.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from uuid import UUID

from tests.simulation.crews import BY_NAME, BY_PHONE
from tests.simulation.limits import CALLED, GRAVITY, LIGHTNING, STOP, hazards_in
from tests.simulation.oracle import TO_DELIVER, TO_REACT, case_of
from tests.simulation.truth import home_of
from tests.simulation.virtual_time import MINUTE, now

PATIENCE = 5 * MINUTE
# A hazard that comes back within a quarter of an hour is the same one.
ENDED_AFTER = 15 * MINUTE + TO_REACT
# In seconds of a running service, from when a Stop is plain. The supervisor's step may go to dispatch.
DUE = {"supervisor": TO_REACT + PATIENCE + TO_DELIVER, "dispatch": TO_REACT + 2 * PATIENCE + TO_DELIVER}
# A message that cannot be queued is tried for 8 minutes, and a Stop may be noticed here 2 minutes late.
_TRIED_FOR = 5.5 * MINUTE

_JOB, _CREW, _LINK = re.compile(r"Job (\d+)"), re.compile(r"Crew \d+"), re.compile(r"Answer: \S+/(\w+)$")


def link_in(text):
    """The secret of a message that asks for an answer."""
    return (found := _LINK.search(text)) and found[1]


@dataclass
class _Posting:
    """One crew on one job at one site. Nothing that was said of another counts for it."""

    met: dict[str, set] = field(default_factory=lambda: {step: set() for step in DUE})  # hazards, by step
    links: dict[str, set] = field(default_factory=dict)  # the hazards that each has put to the crew
    open_since: dict[tuple[str, str], float] = field(default_factory=dict)  # by step and hazard
    absent_since: dict[str, float] = field(default_factory=dict)
    unbroken: dict[str, float] = field(default_factory=dict)  # when each was asked of, if in force ever since
    overridden: dict[str, float] = field(default_factory=dict)  # until when a supervisor answers for each
    texted_at: float = 0  # of a Stop with no link
    untold_since: float | None = None  # out under a Stop that came while nothing could be saved

    def forget(self, hazards):
        for known in (*self.met.values(), *self.links.values()):
            known -= hazards
        self.absent_since = {each: at for each, at in self.absent_since.items() if each not in hazards}


class RollCall:
    def __init__(self, jobs, oracle, remembered, violated, counts):
        self._oracle, self._remembered, self._violated, self._counts = oracle, remembered, violated, counts
        self._jobs, self._postings = jobs, defaultdict(_Posting)
        self._lost, self._down_since = 0, None  # seconds without a service
        self.failed_at = dict.fromkeys(("gateway", "channel"), 0)

    def look_at(self, job, statuses, stops):
        """`stops` are the coming day's hazards that the service must know of."""
        posting = self._posting(job)
        if self._down_since is not None:
            return
        self._forget_what_has_ended(job, posting, statuses)
        if posting.unbroken:
            lasting = self._in_force(job, 0) & self._in_force(job, 3 * MINUTE)
            posting.unbroken = {hazard: at for hazard, at in posting.unbroken.items() if hazard in lasting}
        earlier, posting.open_since = posting.open_since, {}
        if not (stops and job.is_out(now()) and (stops := self._in_force(job, 0))):
            return
        self._counts["readings of a crew out under a Stop"][job.crew.habit] += 1
        for step, met in posting.met.items():
            worst = max(map(GRAVITY.get, met), default=0)
            met |= {hazard for hazard in stops if GRAVITY[hazard] < worst}
            for hazard in sorted(h for h in stops - met if now() >= posting.overridden.get(h, 0)):
                since = posting.open_since[step, hazard] = earlier.get((step, hazard), now() - self._lost)
                if now() - self._lost >= since + DUE[step] and self._could_have_told(step):
                    detail = f"{job.crew.name} ({job.crew.habit}) in {job.place.name}, under {hazard}"
                    self._violated(f"neither answered nor escalated to {step}", job.name, detail)

    def look_without_calls(self, job, news, refused_since):
        """No call can be saved, so nothing is escalated. A crew must still hear of the Stops in `news`."""
        posting = self._posting(job)
        is_owed = news and job.crew.can_be_texted and job.is_out(now()) and news & self._in_force(job, 0)
        if not is_owed or posting.texted_at > refused_since:
            posting.untold_since = None
            return
        since = posting.untold_since = posting.untold_since or now()
        failed = self.failed_at["gateway"]
        if failed < since + _TRIED_FOR and now() >= max(since + TO_REACT, failed) + TO_DELIVER:
            self._violated("crew not told directly", job.name, f"{job.crew.name}, under {sorted(news)}")

    def texted(self, number, text):
        job = self._job_in(text)
        if number not in BY_PHONE:
            self.escalated("supervisor", text)
        elif job and "Not an all-clear" in text:
            self._posting(job, BY_PHONE[number]).forget(set(GRAVITY))
        elif job and (link := link_in(text)):
            posting = self._posting(job, BY_PHONE[number])
            if link not in posting.links:
                self._note_asking(job, posting, text)
            posting.links.setdefault(link, set()).update(self._told_by(job, text))
        elif job and text.endswith("Call dispatch."):
            self._counts["messages while writes were refused"]["to a crew"] += 1
            self._posting(job, BY_PHONE[number]).texted_at = now()

    def escalated(self, step, text):
        self._counts["escalations"][f"to {step}"] += 1
        if job := self._job_in(text):
            met, told = self._posting(job, BY_NAME[_CREW.search(text)[0]]).met, self._told_by(job, text)
            met["supervisor"] |= told
            met[step] |= told

    def tapped(self, link):
        self._counts["answers"]["from a link"] += 1
        for posting in self._postings.values():
            for met in posting.met.values():
                met |= posting.links.get(link, set())

    def phoned(self, job, text):
        """The dispatcher reads out the board, which may have a warning that only a town's page has given."""
        self._counts["answers"]["by phone"] += 1
        for met in self._posting(job).met.values():
            met |= self._possible(job) | hazards_in(text)

    def overridden(self, job, until, summary):
        """It answers for what is known now. Once it ends, no earlier answer counts."""
        posting = self._posting(job)
        posting.forget(set(GRAVITY))
        on_the_page = self._oracle.on_the_page(case_of(job, now()), now())
        known = self._possible(job) | (on_the_page & hazards_in(summary))
        posting.unbroken, posting.overridden = {}, dict.fromkeys(known, until)

    def edited(self, old, new):
        """`new` is None for a job that was closed."""
        posting = self._posting(old)
        posting.unbroken, posting.absent_since = {}, {}
        if new is None or self._posting(new) is not posting:
            posting.open_since = {}
        if new is None:
            return
        if new.work != old.work or new._replace(under_way=old.under_way, is_tight=old.is_tight) != old:
            posting.overridden = {}
        if old.is_called and not new.is_called:
            posting.forget({CALLED})

    def failed(self, *routes):
        self.failed_at |= dict.fromkeys(routes, now())

    def paused(self):
        if self._down_since is None:
            self._down_since = now() - TO_REACT  # which it will need again
        for posting in self._postings.values():
            posting.unbroken, posting.absent_since, posting.untold_since = {}, {}, None

    def resumed(self):
        if self._down_since is not None:
            self._lost, self._down_since = self._lost + now() - self._down_since, None
        self.failed(*self.failed_at)

    def _job_in(self, text):
        """None once it is closed."""
        return self._jobs.get(UUID(int=int(_JOB.search(text)[1])))

    def _posting(self, job, crew=None):
        return self._postings[job.id, crew or job.crew, home_of(job.place)]

    def _could_have_told(self, step):
        """A gateway that fails is no excuse for leaving dispatch untold."""
        routes = ("channel",) if step == "dispatch" else ("gateway", "channel")
        return all(now() >= self.failed_at[route] + TO_DELIVER for route in routes)

    def _possible(self, job):
        return self._oracle.dangers(case_of(job, now()), STOP, now()) | self._remembered(job)

    def _in_force(self, job, ahead):
        case, at = case_of(job, now()), now() + ahead
        moment = case._replace(start=max(case.start, at), end=min(case.end, at + 1))
        return self._oracle.stops_to_announce(moment, now())

    def _told_by(self, job, text):
        """A message stands for the job's other hazards too, but not for a graver one that came unforeseen."""
        named, case = hazards_in(text), case_of(job, now())
        alerts = self._oracle.alerts(case, STOP, now(), held=True)
        sudden = {LIGHTNING, CALLED, *(each.event.lower() for each in alerts if each.start == each.listed[0])}
        worst = max(map(GRAVITY.get, named), default=0)
        possible = self._possible(job) | self._oracle.being_read(case, now())
        return named | {h for h in possible if GRAVITY[h] <= worst or h not in sudden}

    def _note_asking(self, job, posting, text):
        is_again = any(posting.met["dispatch"])
        self._counts["crews asked"]["again, under one Stop" if is_again else "of a new Stop"] += 1
        for hazard in hazards_in(text):
            if hazard in posting.unbroken and now() > posting.unbroken[hazard] + MINUTE:
                self._violated("asked again for the same Stop", job.name, text.partition("Answer:")[0])
            if hazard in self._in_force(job, 0) & self._in_force(job, 3 * MINUTE):
                posting.unbroken.setdefault(hazard, now())

    def _forget_what_has_ended(self, job, posting, statuses):
        """Only while the service can see that it has."""
        known = set().union(*posting.met.values(), *posting.links.values())
        if not known:
            posting.absent_since = {}
            return
        if statuses & {"go", "caution"}:
            absent = known
        else:
            case, oracle = case_of(job, now()), self._oracle
            present = self._possible(job) | oracle.on_the_page(case, now()) | oracle.left_out(case)
            absent = known - present if oracle.is_forecast(case, now()) else set()
        posting.absent_since = {hazard: posting.absent_since.get(hazard, now()) for hazard in absent}
        posting.forget({hazard for hazard, at in posting.absent_since.items() if now() >= at + ENDED_AFTER})
