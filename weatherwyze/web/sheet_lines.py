"""A preview's lines, and an import's changes, in words."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from weatherwyze.board.listing import standing_of
from weatherwyze.board.queries import Standing
from weatherwyze.domain.spans import Span
from weatherwyze.domain.verdict import Verdict
from weatherwyze.policy.values import write_height
from weatherwyze.sheets.checks import CheckedRow, why_unchecked
from weatherwyze.sheets.jobs import Job, site_of_job, site_of_row
from weatherwyze.sheets.lists import Import
from weatherwyze.text import phrases
from weatherwyze.text.times import calendar_day, clock_time, zone_abbreviation
from weatherwyze.web import labels, sheet_words
from weatherwyze.web.rows import Strip, When, standing_sentence, strip_of, when_of
from weatherwyze.web.visit import Visit


class Judged(NamedTuple):
    standing: Standing
    sentence: str
    when: When | None
    strip: Strip | None = None
    expiring: Verdict | None = None  # None for Not checked, which must keep its cause


class Difference(NamedTuple):
    fact: str
    before: str
    after: str


@dataclass(frozen=True)
class SheetView:
    visit: Visit

    def judged(self, checked: CheckedRow) -> Judged:
        visit, row, verdict = self.visit, checked.row, checked.verdict
        site = verdict.site if verdict else site_of_row(row)
        when = when_of(visit, Span(row.start, row.end), site, dated=True) if row.start and row.end else None
        if verdict is None:
            return Judged("unknown", why_unchecked(row, visit.language), None if row.problem else when)
        if checked.lapsed:
            return Judged("unknown", visit.say(phrases.LAPSED), when)
        standing = standing_of(verdict)
        strip = strip_of(visit, verdict) if standing != "early" else None
        expiring = verdict if verdict.status != "unknown" else None
        return Judged(standing, standing_sentence(visit, verdict), when, strip, expiring)

    def name(self, job: Job) -> str:
        return job.label or self.visit.gettext("Unnamed booking")

    def details(self, job: Job) -> str:
        return " · ".join(filter(None, (self._fact(job, "window"), job.crew, self._fact(job, "place"))))

    def differences(self, before: Job | None, after: Job | None) -> list[Difference]:
        if before is None or after is None:
            return []
        nothing = self.visit.say(sheet_words.NOTHING)
        return [
            Difference(
                self.visit.say(sheet_words.FACT[fact]),
                self._fact(before, fact) or nothing,
                self._fact(after, fact) or nothing,
            )
            for fact in before.differences(after)
        ]

    def outcome(self, saved: Import) -> str:
        return ", ".join(
            self.visit.say(words, count=self.visit.number(saved.counts[name]))
            for name, words in sheet_words.OUTCOME.items()
            if name in saved.counts
        )

    def signed(self, by: str, moment: datetime) -> str:
        local, language = moment.astimezone(self.visit.zone), self.visit.language
        time = f"{clock_time(local, language)} {zone_abbreviation(local, language)}"
        return f"{by}, {calendar_day(local, language)}, {time}"

    def _fact(self, job: Job, fact: str) -> str:
        match fact:
            case "window":
                return " ".join(when_of(self.visit, job.window, site_of_job(job), dated=True))
            case "place":
                return ", ".join(str(part) for part in job.place if part is not None)
            case "work":
                return ", ".join(job.work)
            case "height":
                return "" if job.height is None else write_height(job.height)
            case "progress":
                return self.visit.say(labels.PROGRESS.get(job.progress, sheet_words.SCHEDULED))
        return getattr(job, fact) or ""
