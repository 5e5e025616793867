"""Words the messages that go to Teams, Slack, e-mail, SMS and webhooks."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from weatherwyze.domain.findings import Breach, Gap
from weatherwyze.domain.policy import Language
from weatherwyze.text import phrases
from weatherwyze.text.catalogue import Translatable
from weatherwyze.text.notices import BookingNotice, Finding, Notice, OutageNotice, WordedNotice
from weatherwyze.text.quantities import Units
from weatherwyze.text.speaker import Speaker, speaker_for
from weatherwyze.text.summary import summary
from weatherwyze.text.times import calendar_day, clock_time

_ONE = Translatable("{status}: 1 booking")
_MANY = Translatable("{status}: {count} bookings")
_EASED = Translatable("Eased")
_NO_ALL_CLEAR = Translatable("Not an all-clear: confirm on site.")
_ENDED = Translatable("was {status}")
_NOTHING_NOW = Translatable("The latest check finds no limit exceeded.")
_MORE = Translatable("and {count} more")
_LATE = Translatable("Delayed; as of {time}.")
_PROGRESS = {"on_site": Translatable("on site"), "travelling": Translatable("travelling")}
_LOST_TITLE = Translatable("WeatherWyze has lost a source")
_BACK_TITLE = Translatable("WeatherWyze has a source back")
_LOST = Translatable("{source}: failing since {time}.")
_BACK = Translatable("{source}: working since {time}.")
_LOST_MEANS = Translatable("Bookings that need it become Not checked. Known Stops stay.")
_WATCH_STOPPED_TITLE = Translatable("WeatherWyze: do not trust the board")
_WATCH_STOPPED = Translatable(
    "No verdict has been kept current since {time}. Check each job before its crew goes."
)
_WATCH_BACK_TITLE = Translatable("WeatherWyze: the board is back")
_WATCH_BACK = Translatable("Verdicts are current again since {time}. A Stop sent meanwhile may come twice.")
_SYNC = {"dataverse_sync": Translatable("The Dynamics sync")}
_TRIAL = Translatable("This is a test. Weather changes will arrive here.")

_LONGEST_NAME = 60
# apprise escapes markup, but Teams finds <at> after that, and Discord reads @everyone and [links]
# in plain text. These stand-ins are ASCII, since one other character halves the room in an SMS.
_INERT = str.maketrans({"<": "(", ">": ")", "[": "(", "]": ")", "@": "(at)"})
_BREAKS = re.compile(r"[\x00-\x20\x7f-\x9f\u2028-\u202e\u2066-\u2069]+")


class Message(NamedTuple):
    title: str
    lines: list[str]
    tone: Literal["stop", "warning", "news"]
    named: int = 0  # how many of its notices there was room for


def _in_words(notice: BookingNotice, language: Language, units: Units | None) -> WordedNotice:
    verdict, status, first = notice.verdict, notice.status, notice.first
    speaker = speaker_for(verdict, language, units)
    word = speaker.say(phrases.STATUS[status])
    name = ", ".join(_cut(part, _LONGEST_NAME) for part in (notice.crew, notice.name) if part)
    progress = _PROGRESS.get(notice.progress)
    when = speaker.say(progress) if progress else speaker.times.moment(notice.start)
    who = f"{name or notice.booking_id} ({when}){speaker.colon}"
    if notice.eased:
        brief = speaker.say(_ENDED, status=word)
        # "Go" is never said: ordinary lightning has no warning, so a warning's end proves little.
        now = speaker.say(_NOTHING_NOW) if verdict.status == "go" else summary(speaker)
        lightning = (
            f" {speaker.say(phrases.LIGHTNING)}" if verdict.thunder_judged and status == "stop" else ""
        )
        full = f"{brief}. {now}{lightning}"
        if verdict.status != "go":
            brief = f"{speaker.say(phrases.STATUS[verdict.status])}, {brief}"
    else:
        brief, full = f"{word}, {_reason(speaker, first)}" if first else word, summary(speaker)
    lines = _inert(who + brief), _inert(who + full)
    return WordedNotice(
        notice.booking_id, status, notice.eased, notice.progress, notice.start, notice.time_zone, *lines
    )


def _reason(speaker: Speaker, finding: Finding) -> str:
    if isinstance(finding, Gap):
        return speaker.cause(finding)
    what = speaker.reading(finding)[0] if isinstance(finding, Breach) else finding.event.say(speaker.language)
    return f"{what} {speaker.when(finding)}"


def compose(
    notices: Sequence[Notice],
    language: Language,
    room: int,
    true_at: datetime | None,
    feed_titles: Mapping[str, Translatable] | None = None,
    units: Units | None = None,
) -> Message:
    """`notices` are of one kind, and in order. A late message has `true_at`, in the reader's zone."""
    late = [_LATE.say(language).format(time=_moment(true_at, language))] if true_at else []
    bookings = [
        _in_words(notice, language, units) if isinstance(notice, BookingNotice) else notice
        for notice in notices
        if not isinstance(notice, OutageNotice)
    ]
    if bookings:
        return _of_bookings(bookings, language, room, late)
    outages = [n for n in notices if isinstance(n, OutageNotice)]
    return _of_outages(outages, {**_SYNC, **(feed_titles or {})}, language, room, late)


def trial_message(language: Language) -> Message:
    return Message("WeatherWyze", [_TRIAL.say(language)], "news")


def watch_message(stopped: bool, since: datetime, language: Language, room: int) -> Message:
    title = (_WATCH_STOPPED_TITLE if stopped else _WATCH_BACK_TITLE).say(language)
    line = (_WATCH_STOPPED if stopped else _WATCH_BACK).say(language).format(time=_moment(since, language))
    return Message(title, [_cut(line, room - _length([title, ""]))], "stop" if stopped else "news")


def _of_bookings(notices: list[WordedNotice], language: Language, room: int, late: list[str]) -> Message:
    counts = Counter(_EASED if notice.eased else phrases.STATUS[notice.status] for notice in notices)
    title = "; ".join(
        (_ONE if count == 1 else _MANY).say(language).format(status=word.say(language), count=count)
        for word, count in counts.items()
    )
    first = notices[0]
    caveat = _NO_ALL_CLEAR.say(language)
    # The caveat goes with the first easing, so that no cut can part them.
    first_eased = next((notice for notice in notices if notice.eased), None)
    brief = [f"{caveat} {n.brief}" if n is first_eased else n.brief for n in notices]
    full = [f"{caveat} {n.full}" if n is first_eased else n.full for n in notices]
    room -= _length([title, *late])
    lines, named = (full, len(full)) if _length(full) <= room else _fitted(brief, language, room)
    if first.eased:
        return Message(title, late + lines, "news", named)
    return Message(title, late + lines, "stop" if first.status == "stop" else "warning", named)


def _of_outages(
    notices: list[OutageNotice],
    titles: Mapping[str, Translatable],
    language: Language,
    room: int,
    late: list[str],
) -> Message:
    lost = notices[0].lost
    title = (_LOST_TITLE if lost else _BACK_TITLE).say(language)
    said = [
        (_LOST if notice.lost else _BACK)
        .say(language)
        .format(
            source=titles[notice.source].say(language) if notice.source in titles else notice.source,
            time=_moment(notice.since, language),
        )
        for notice in notices
    ]
    room -= _length([title, *late])
    lines, named = _fitted(said, language, room)
    if lost and _length(explained := [*lines, _LOST_MEANS.say(language)]) <= room:
        lines = explained
    return Message(title, late + lines, "warning" if lost else "news", named)


def _fitted(lines: list[str], language: Language, room: int) -> tuple[list[str], int]:
    """As many as fit and a count of the rest. The first is cut short sooner than left out."""
    if _length(lines) <= room:
        return lines, len(lines)
    more = _MORE.say(language)
    if len(lines) > 1:
        room -= _length([more.format(count=len(lines))])
    shown = [_cut(lines[0], room - _length([""]))]
    room -= _length(shown)
    for line in lines[1:]:
        if (room := room - _length([line])) < 0:
            break
        shown.append(line)
    left = len(lines) - len(shown)
    return [*shown, more.format(count=left)] if left else shown, len(shown)


def _length(lines: Sequence[str]) -> int:
    return sum(len(line) + len("\r\n") for line in lines)


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: max(longest - 3, 0)] + "..."


def _inert(text: str) -> str:
    """Names come from users and sources. They can start no line, link or mention."""
    return _BREAKS.sub(" ", text).translate(_INERT)


def _moment(local: datetime, language: Language) -> str:
    return f"{calendar_day(local, language)} {clock_time(local, language)} {local.tzname()}"
