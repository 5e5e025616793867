"""Words a message to one crew or its supervisor: what to do first, then the hazard, the site and the end."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from weatherwyze.domain.findings import Breach, Gap
from weatherwyze.domain.presence import STOP_LEAD, stops_work_now
from weatherwyze.domain.rulings import gravest_first
from weatherwyze.domain.spans import HOUR
from weatherwyze.text.catalogue import Translatable
from weatherwyze.text.messages import Message, cut, hazard_of, inert, since_asked
from weatherwyze.text.notices import BookingNotice
from weatherwyze.text.speaker import Speaker, sentence

# "last_stop" repeats a Stop that still applies, and adds that nothing will follow it.
Purpose = Literal["ask", "remind", "release", "last_stop", "override", "ease", "warn", "supervisor"]

LONGEST_SMS = 320
_LONGEST_NAME, _LONGEST_HAZARD = 45, 110
_ACTION, _HAZARD, _SITE, _UNTIL = range(4)
# Which part is cut next, and to how few characters; 0 drops it whole. All the shipped advice is under 130.
_GIVING_WAY = (
    (_SITE, 20),
    (_HAZARD, 70),
    (_ACTION, 130),
    (_SITE, 0),
    (_HAZARD, 20),
    (_UNTIL, 0),
    (_ACTION, 20),
)
# Any other character would more than halve the room in each part of an SMS.
_PLAIN = str.maketrans({"\u00a0": " ", "\u202f": " ", "’": "'", "–": "-"})

_STOP_NOW = Translatable("Stop work now.")
_STOP_LATER = Translatable("Do not work from {time}.")
_CARE = Translatable("Take care, and be ready to stop.")
_WATCH_THE_SKY = Translatable("Watch the sky: your weather is not being checked.")
_UNTIL_AT_LEAST = Translatable("Stop until {time} at least; wait for our message.")
_HAZARD_UNTIL = Translatable("{hazard}, until {time} at least.")
_STAYS_STOPPED = Translatable("Work stays stopped until {time} at least; wait for our message.")
_UNTIL_TOLD = Translatable("Stop until further notice.")
_REMINDER = Translatable("Reminder.")
_OVERRIDDEN = Translatable(
    "Stop, overridden by {name} until {time}. Work only with these controls: {controls}"
)
_OVERRIDDEN_IN_SHORT = Translatable(
    "Stop, overridden by {name} until {time}. Read all its controls before you work."
)
_EASED = Translatable("Not an all-clear. The Stop has eased: confirm conditions before you work.")
_STOPS_AGAIN = Translatable("Work stops again at {time}.")
_RELEASED = Translatable("Not an all-clear. We no longer check the weather for you at this site.")
_CALL_THEM = Translatable("Call {crew} now: no answer to a Stop.")
_PROMPTS: dict[Purpose, Translatable] = {
    "ask": Translatable("Answer:"),
    "remind": Translatable("Answer:"),
    "ease": Translatable("Confirm:"),
}
_DETAILS = Translatable("Details:")
_CALL_DISPATCH = Translatable("Call dispatch.")


class CrewMessage(NamedTuple):
    action: str
    hazard: str
    site: str
    until: str
    prompt: str  # before the link
    without_link: str
    is_stop: bool
    short_action: str = ""  # in place of an action that would mislead if it were cut


def crew_message(speaker: Speaker, notice: BookingNotice, purpose: Purpose) -> CrewMessage:
    action, until = what_to_do(speaker, notice), stop_until(speaker, notice)
    hazard = cut(hazard_of(speaker, notice), _LONGEST_HAZARD)
    # Without the end of the whole Stop beside it, a hazard's own end would read as the end of the danger.
    gives_the_stops_end = purpose not in ("override", "last_stop") and notice.since_asked != "eased"
    if gives_the_stops_end and (own_end := _earlier_end(notice)):
        hazard = speaker.say(_HAZARD_UNTIL, hazard=hazard, time=speaker.times.moment(own_end))
    hazard, short_action = sentence(hazard), ""
    if purpose == "remind":
        action = f"{action} {speaker.say(_REMINDER)}"
    elif purpose == "supervisor":
        crew = " ".join(filter(None, (cut(notice.crew or "", _LONGEST_NAME), notice.phone)))
        action, until = speaker.say(_CALL_THEM, crew=crew), since_asked(notice, speaker.language) or until
    elif purpose == "release":
        action, hazard, until = speaker.say(_RELEASED), "", ""
    elif purpose == "last_stop":
        until = speaker.say(_RELEASED)
    elif purpose == "ease":
        action, hazard, until = speaker.say(_EASED), "", ""
        if later := [
            each.span.start
            for found in (notice.verdict.breaches, notice.verdict.alerts)
            for each in found
            if each.level == "stop"
        ]:
            until = speaker.say(_STOPS_AGAIN, time=speaker.times.moment(min(later)))
    elif purpose == "override" and (override := notice.verdict.rulings.override):
        end = speaker.times.moment(override.until)
        action = sentence(speaker.say(_OVERRIDDEN, name=override.by, time=end, controls=override.controls))
        short_action = speaker.say(_OVERRIDDEN_IN_SHORT, name=cut(override.by, _LONGEST_NAME), time=end)
        until = ""
    site = ", ".join(cut(part, _LONGEST_NAME) for part in (notice.name, notice.place) if part)
    return CrewMessage(
        inert(action),
        inert(hazard),
        inert(site and sentence(site)),
        until,
        speaker.say(_PROMPTS.get(purpose, _DETAILS)),
        speaker.say(_CALL_DISPATCH),
        purpose not in ("warn", "ease", "release"),
        inert(short_action),
    )


def what_to_do(speaker: Speaker, notice: BookingNotice) -> str:
    finding, now = notice.first, notice.verdict.checked_at
    if isinstance(finding, Gap):
        return speaker.say(_WATCH_THE_SKY)
    if notice.status != "stop":
        return (speaker.advice(finding) if finding else "") or speaker.say(_CARE)
    if finding is None:
        return (
            speaker.say(_STOP_NOW)
            if notice.out
            else speaker.say(_STOP_LATER, time=speaker.times.moment(notice.verdict.window.start))
        )
    if finding.hazard.start <= now + STOP_LEAD and finding.span.start <= now + HOUR:
        return speaker.advice(finding)
    if notice.out and stops_work_now(notice.verdict, now):  # for another hazard
        return speaker.say(_STOP_NOW)
    return speaker.say(_STOP_LATER, time=speaker.times.moment(_start_of_stop(notice, finding.span.start)))


def _start_of_stop(notice: BookingNotice, named: datetime) -> datetime:
    """A lesser hazard may begin a little before the one that is named, and it gets no message of its own."""
    starts = (each.span.start for each in gravest_first(notice.verdict) if each.level == "stop")
    return min([named, *(start for start in starts if start >= named - STOP_LEAD)])


def stop_until(speaker: Speaker, notice: BookingNotice) -> str:
    finding = notice.first
    if isinstance(finding, Gap):
        return ""
    if notice.status != "stop":
        return sentence(speaker.when(finding)) if finding else ""
    # A bare end would be read as leave to resume then.
    if not (until := _end_of_stop(notice)):
        return speaker.say(_UNTIL_TOLD)
    phrase = _STAYS_STOPPED if _earlier_end(notice) else _UNTIL_AT_LEAST
    return speaker.say(phrase, time=speaker.times.moment(until))


def _end_of_stop(notice: BookingNotice) -> datetime | None:
    finding = notice.first
    return notice.until or (finding.hazard.end if isinstance(finding, Breach) and finding.observed else None)


def _earlier_end(notice: BookingNotice) -> datetime | None:
    """Of the named hazard, when others hold the Stop for longer. A crew could else shelter for a day."""
    finding, until = notice.first, _end_of_stop(notice)
    if notice.status != "stop" or finding is None or isinstance(finding, Gap) or finding.open_ended:
        return None
    end = max(finding.span.end, finding.hazard.end)
    return end if until is None or end < until else None


def with_link(message: CrewMessage, link: str, *, as_sms: bool) -> Message:
    """In an SMS the site gives way first, then the hazard, what to do last, and the link never."""
    parts = [message.action, message.hazard, message.site, message.until]
    last = f"{message.prompt} {link}" if link else message.without_link
    tone: Literal["stop", "warning"] = "stop" if message.is_stop else "warning"
    if not as_sms:
        return Message(cut(f"{message.action} {message.hazard}", 150), [*filter(None, parts), last], tone)
    fitted = _fitted(parts, last)
    if message.short_action and fitted[_ACTION] != message.action:
        fitted = _fitted([message.short_action, *parts[_HAZARD:]], last)
    return Message("", [" ".join([*filter(None, fitted), last]).translate(_PLAIN)], tone)


def _fitted(whole: Sequence[str], last: str) -> list[str]:
    parts = list(whole)
    for index, shortest in _GIVING_WAY:
        if (excess := _length(" ".join([*filter(None, parts), last])) - LONGEST_SMS) > 0:
            parts[index] = cut(parts[index], max(shortest, len(parts[index]) - excess)) if shortest else ""
    return parts


def _length(text: str) -> int:
    """As a gateway counts it, with two for an emoji."""
    return len(text.encode("utf-16-le", errors="replace")) // 2
