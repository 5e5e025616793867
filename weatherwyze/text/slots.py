"""A search for slots as the API gives it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from pydantic import ConfigDict, with_config
from typing_extensions import TypedDict

from weatherwyze.domain.verdict import Verdict
from weatherwyze.domain.words import Language
from weatherwyze.text import phrases
from weatherwyze.text.catalogue import Translatable
from weatherwyze.text.quantities import Units
from weatherwyze.text.report import VerdictReport, report
from weatherwyze.text.speaker import Speaker, sentence, speaker_for

Ending = Literal["found", "forecast_ends", "too_long", "too_early", "not_checked", "out_of_time", "stopped"]

_COUNT = (
    Translatable("No workable slot was found"),
    Translatable("One workable slot"),
    Translatable("{count} workable slots"),
)
_WHY: dict[Ending, Translatable] = {
    "forecast_ends": Translatable("The search reached the end of the seven-day forecast"),
    "too_long": Translatable(
        "The job is longer than a working day; widen the working hours or split the job"
    ),
    "too_early": Translatable(
        "It is too early to forecast working hours from that time on; search from an earlier time"
    ),
    "not_checked": Translatable("The search was cut short, so there may be others"),
    "out_of_time": Translatable("The search ran out of time, so there may be others; try again in a minute"),
    "stopped": Translatable("A person has stopped this work, and that holds at any time until it is lifted"),
}
_BEFORE = Translatable("Workable slots before the job’s own start: {count}")
_CAUTIONS = Translatable(
    "There is no Go, so windows with a Caution are offered: read what each asks of the crew"
)
_DAYLIGHT = {
    True: Translatable("Only daylight was searched"),
    False: Translatable("The job does not fit in daylight, so darkness is included: plan for lighting"),
}
_RULED_OUT = Translatable("Times were ruled out by: {hazards}")
_UNCHECKED = Translatable("Not checked: {causes}")
_HEADING = Translatable("{span} ({zone}), valid until {time}")
CREW_NOT_CHECKED = Translatable("Crew availability is not checked, and nothing has been moved.")


@dataclass(frozen=True)
class Found:
    time_zone: str
    ending: Ending  # of the search for `slots`
    slots: tuple[Verdict, ...] = ()
    slots_before: tuple[Verdict, ...] = ()
    cautions: tuple[Verdict, ...] = ()
    passed_over: tuple[Verdict, ...] = ()
    is_incomplete: bool = False  # the search for `slots_before` or `cautions` was cut short
    daylight: bool | None = None  # whether the slots keep to it; None when that was not wanted


@with_config(ConfigDict(use_attribute_docstrings=True))
class SlotsReport(TypedDict):
    slots: list[VerdictReport]
    """Up to three, soonest first. Each is a `go` for its `start` to `end`, until its `valid_until`."""
    slots_before: list[VerdictReport]
    """The nearest that start before the job does, soonest first. Each is a `go`. Empty with `not_before`."""
    cautions: list[VerdictReport]
    """Up to three windows that are each a `caution`, and only when no `go` was found."""
    ending: Ending
    """Why the search ended. After `not_checked` and `out_of_time` there may be slots that it did not see."""
    summary: str
    notice: str
    """Show this with the slots."""
    time_zone: str
    """The site's, in which working hours are read."""


def slots_report(found: Found, language: Language, units: Units | None) -> SlotsReport:
    def reports(verdicts: tuple[Verdict, ...]) -> list[VerdictReport]:
        return [report(speaker_for(verdict, language, units)) for verdict in verdicts]

    passed_over = [speaker_for(verdict, language, units) for verdict in found.passed_over]
    parts = [_COUNT[min(len(found.slots), 2)].say(language).format(count=len(found.slots))]
    if found.slots_before:
        parts.append(_BEFORE.say(language).format(count=len(found.slots_before)))
    if found.cautions:
        parts.append(_CAUTIONS.say(language))
    if found.ending in _WHY:
        parts.append(_WHY[found.ending].say(language))
    if found.is_incomplete and found.ending not in ("not_checked", "out_of_time"):
        parts.append(_WHY["not_checked"].say(language))
    if found.daylight is not None:
        parts.append(_DAYLIGHT[found.daylight].say(language))
    if hazards := dict.fromkeys(name for speaker in passed_over for name in _hazards(speaker)):
        parts.append(_RULED_OUT.say(language).format(hazards=", ".join(hazards)))
    if causes := dict.fromkeys(s.cause(gap) for s in passed_over for gap in s.verdict.gaps if gap.blocking):
        parts.append(_UNCHECKED.say(language).format(causes="; ".join(causes)))
    return {
        "slots": reports(found.slots),
        # Never among `slots`, where a program may take any entry for a Go from the job's start on.
        "slots_before": reports(found.slots_before),
        "cautions": reports(found.cautions),
        "ending": found.ending,
        "summary": " ".join(map(sentence, parts)),
        "notice": CREW_NOT_CHECKED.say(language),
        "time_zone": found.time_zone,
    }


def _hazards(speaker: Speaker) -> Iterator[str]:
    verdict = speaker.verdict
    yield from (alert.event.say(speaker.language) for alert in verdict.alerts if alert.level != "note")
    yield from (speaker.say(phrases.SUBJECT[breach.measure]) for breach in verdict.breaches)


def heading(speaker: Speaker) -> str:
    """As in "Wed 7-11 am (America/Detroit), valid until 8:20 am"."""
    verdict, times = speaker.verdict, speaker.times
    return speaker.say(
        _HEADING,
        span=times.span(verdict.window),
        zone=verdict.site.time_zone,
        time=times.moment(verdict.valid_until),
    )
