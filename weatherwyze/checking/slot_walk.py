"""Tries a job's windows one at a time, away from its own start, and skips past each hazard."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from weatherwyze.checking.checker import Checker
from weatherwyze.checking.openings import Opening
from weatherwyze.domain.causes import SOURCE_FAILURES, Cause
from weatherwyze.domain.findings import AlertFinding, Breach, Gap
from weatherwyze.domain.measures import TOTALS
from weatherwyze.domain.question import Question
from weatherwyze.domain.spans import MINUTE, Span
from weatherwyze.domain.verdict import Verdict
from weatherwyze.feeds.deadline import Deadline
from weatherwyze.text.slots import Ending

STEP = 30 * MINUTE
Wanted = Literal["go", "caution"]

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_NO_ANSWER = (Cause.UNAVAILABLE, Cause.TIMED_OUT, Cause.NOT_FETCHED, Cause.BUDGET_SPENT)


class Walked(NamedTuple):
    ending: Ending
    found: tuple[Verdict, ...] = ()  # soonest first
    passed_over: tuple[Verdict, ...] = ()


@dataclass
class Walker:
    """Asking for the week at once would be simpler, and would waste hundreds of Canadian model requests."""

    checker: Checker
    question: Question
    openings: Sequence[Opening]
    week: Span  # every window lies in it
    deadline: Deadline
    remembered: Verdict | None  # a stored booking's last verdict, whose Stops apply to every window
    _has_fetched: bool = field(default=False, init=False)

    async def walk(self, start: datetime, wanted: Wanted, most: int, *, backwards: bool = False) -> Walked:
        """Through the windows that begin at `start` or later, or `backwards` through those before it."""
        found: list[Verdict] = []
        passed_over: list[Verdict] = []

        def ended(ending: Ending) -> Walked:
            soonest_first = sorted(found, key=lambda verdict: verdict.window.start)
            return Walked(ending, tuple(soonest_first), tuple(passed_over))

        left = self.week if backwards else Span(max(start, self.week.start), self.week.end)
        for opening in reversed(self.openings) if backwards else self.openings:
            while window := _last_window(opening, left, start) if backwards else opening.first_window(*left):
                if not self.deadline.left:
                    return ended("out_of_time")
                verdict = await self._try(window, wanted)
                is_slot = verdict.status == wanted
                (found if is_slot else passed_over).append(verdict)
                if len(found) == most:
                    return ended("found")
                if any(gap.blocking and _is_lasting(gap) for gap in verdict.gaps):
                    return ended("not_checked" if self.deadline.left else "out_of_time")
                spent = [window] if is_slot else _obstacles(verdict, wanted)
                if backwards:
                    left = Span(left.start, min([window.end - MINUTE, *(span.start for span in spent)]))
                else:
                    clear = max([window.start + MINUTE, *(span.end for span in spent)])
                    left = Span(clear if is_slot else next_step(clear), left.end)
        return ended("forecast_ends" if found or passed_over else "too_early")

    async def _try(self, window: Span, wanted: Wanted) -> Verdict:
        """Makes no request for a window that the data already fetched rules out."""
        await asyncio.sleep(0)  # a check from snapshots never yields, and a search can make hundreds
        question = replace(self.question, window=window, under_way=False)
        if self._has_fetched:
            known = (await self.checker.judge(question, self.remembered)).verdict
            if hazards_against(known, wanted):
                # Its gaps are only what was not asked for, and must not be reported as failures.
                return replace(known, gaps=())
        self._has_fetched = True
        return (await self.checker.check(question, self.deadline, self.remembered)).verdict


def hazards_against(verdict: Verdict, wanted: Wanted = "go") -> list[Breach | AlertFinding]:
    findings: list[Breach | AlertFinding] = [*verdict.breaches, *verdict.alerts]
    return [finding for finding in findings if finding.level not in ("note", wanted)]


def next_step(moment: datetime) -> datetime:
    return moment + (_EPOCH - moment) % STEP


def _last_window(opening: Opening, left: Span, starts_before: datetime) -> Span | None:
    """It starts on the half hour, or with its opening."""
    latest = min(min(opening.span.end, left.end) - opening.length, starts_before - MINUTE)
    start = max(latest - (latest - _EPOCH) % STEP, opening.span.start)
    return Span(start, start + opening.length) if left.start <= start <= latest else None


def _obstacles(verdict: Verdict, wanted: Wanted) -> list[Span]:
    """Any window that touches these would fail as this one did."""
    # A total may pass once a window holds only part of the fall. Ice lasts until it melts.
    hazards = [
        finding.hazard
        for finding in hazards_against(verdict, wanted)
        if not (isinstance(finding, Breach) and finding.measure in TOTALS)
    ]
    return [*hazards, *(gap.span for gap in verdict.gaps if gap.blocking)]


def _is_lasting(gap: Gap) -> bool:
    if gap.subject == "alerts":
        return gap.cause in SOURCE_FAILURES
    return gap.subject in ("location", "work", "booking") or gap.cause in _NO_ANSWER
