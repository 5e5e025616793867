"""A search for slots as the API gives it."""

from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import ConfigDict, with_config
from typing_extensions import TypedDict

from weatherwyze.domain.policy import Language
from weatherwyze.text import phrases
from weatherwyze.text.catalogue import Translatable
from weatherwyze.text.report import VerdictReport, report
from weatherwyze.text.speaker import Speaker, sentence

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
_RULED_OUT = Translatable("Times were ruled out by: {hazards}")
_UNCHECKED = Translatable("Not checked: {causes}")
_HEADING = Translatable("{span} ({zone}), valid until {time}")
CREW_NOT_CHECKED = Translatable("Crew availability is not checked, and nothing has been moved.")


@with_config(ConfigDict(use_attribute_docstrings=True))
class SlotsReport(TypedDict):
    slots: list[VerdictReport]
    """Up to three, soonest first. Each is a `go` for its `start` to `end`, until its `valid_until`."""
    ending: Ending
    """Why the search ended. After `not_checked` and `out_of_time` there may be slots that it did not see."""
    summary: str
    notice: str
    """Show this with the slots."""
    time_zone: str
    """The site's, in which working hours are read."""


def slots_report(
    ending: Ending,
    slots: Sequence[Speaker],
    passed_over: Sequence[Speaker],
    time_zone: str,
    language: Language,
) -> SlotsReport:
    parts = [_COUNT[min(len(slots), 2)].say(language).format(count=len(slots))]
    if ending in _WHY:
        parts.append(_WHY[ending].say(language))
    if hazards := dict.fromkeys(name for speaker in passed_over for name in _hazards(speaker)):
        parts.append(_RULED_OUT.say(language).format(hazards=", ".join(hazards)))
    if causes := dict.fromkeys(s.cause(gap) for s in passed_over for gap in s.verdict.gaps if gap.blocking):
        parts.append(_UNCHECKED.say(language).format(causes="; ".join(causes)))
    return {
        "slots": [report(speaker) for speaker in slots],
        "ending": ending,
        "summary": " ".join(map(sentence, parts)),
        "notice": CREW_NOT_CHECKED.say(language),
        "time_zone": time_zone,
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
