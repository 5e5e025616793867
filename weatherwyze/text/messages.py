"""Words the messages that go to Teams, Slack, e-mail, SMS and webhooks."""

import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from weatherwyze.domain.findings import AlertFinding, Breach, Gap
from weatherwyze.domain.words import Language
from weatherwyze.text import phrases
from weatherwyze.text.catalogue import Translatable
from weatherwyze.text.notices import (
    BookingNotice,
    Notice,
    OutageNotice,
    WordedNotice,
    has_a_crew_out,
    is_a_stop,
)
from weatherwyze.text.quantities import Units
from weatherwyze.text.rulings import OVERRIDDEN
from weatherwyze.text.speaker import Speaker, sentence, speaker_for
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
_UNANSWERED = Translatable("Not answered")
_NO_ANSWER = Translatable("Call them: no answer since {time}.")
_SINCE_EASED = Translatable("That Stop has since eased, which is no all-clear.")
_CALLED_OFF = {
    "cancelled": Translatable("job cancelled"),
    "removed": Translatable("job removed"),
    "reassigned": Translatable("job reassigned"),
    "put_off": Translatable("job put off"),
    "hours_over": Translatable("job hours over"),
}
_NOT_FOLLOWED = Translatable("We no longer check their weather.")
_WAS_FOR = Translatable("It was for: {hazard}")
_DIGEST = Translatable("{event}: {count} bookings, {out} with a crew out.")
_TRIAL = Translatable("This is a test. Weather changes will arrive here.")

_LONGEST_NAME = 60
# apprise escapes markup, but Teams finds <at> after that, and Discord reads @everyone and [links]
# in plain text. These stand-ins are ASCII, since one other character halves the room in an SMS.
_INERT = str.maketrans({"<": "(", ">": ")", "[": "(", "]": ")", "@": "(at)"})
_BREAKS = re.compile(r"[\x00-\x20\x7f-\x9f\u2028-\u202e\u2066-\u2069]+")


Tone = Literal["stop", "warning", "news"]


class Message(NamedTuple):
    title: str
    lines: list[str]
    tone: Tone
    named: int = 0  # how many of its notices there was room for
    goes_on: bool = False  # a crew that is out under a Stop did not fit, so another part must follow


class FeedWords(NamedTuple):
    title: Translatable
    consequence: Translatable | None = None  # of its loss, when that is not a grey board


_OTHER_SOURCES = {"dataverse_sync": FeedWords(Translatable("The Dynamics sync"))}


class Reader(NamedTuple):
    """Who a channel's messages are worded for."""

    language: Language = "en"
    units: Units | None = None
    board: str = ""  # its address
    feeds: Mapping[str, FeedWords] = {}


class _Line(NamedTuple):
    heading: Translatable
    brief: str
    full: str
    advice: str = ""


def _line(notice: BookingNotice | WordedNotice, reader: Reader) -> _Line:
    heading = _EASED if notice.eased else phrases.STATUS[notice.status]
    if isinstance(notice, WordedNotice):
        return _Line(heading, notice.brief, notice.full)
    verdict, status, first = notice.verdict, notice.status, notice.first
    speaker = speaker_for(verdict, reader.language, reader.units)
    word, who, advice = speaker.say(phrases.STATUS[status]), _who(speaker, notice), ""
    if notice.eased:
        brief = speaker.say(_ENDED, status=word)
        # "Go" is never said: a warning's end proves little, and the satellite misses some lightning.
        now = speaker.say(_NOTHING_NOW) if verdict.status == "go" else summary(speaker)
        full = f"{brief}. {now} {speaker.notice() if status == 'stop' else ''}".rstrip()
        if verdict.status != "go":
            brief = f"{speaker.say(phrases.STATUS[verdict.status])}, {brief}"
    else:
        word = speaker.say(OVERRIDDEN) if verdict.rulings.override else word
        when = speaker.when(first) if isinstance(first, Breach | AlertFinding) else ""
        brief, full = f"{word}, {hazard_of(speaker, notice)} {when}".rstrip(", "), summary(speaker)
        if status == "stop" and not verdict.rulings.override:
            advice = speaker.advice(first) if isinstance(first, Breach | AlertFinding) else ""
    if since := notice.unanswered_since:
        silence = speaker.say(_NO_ANSWER, time=speaker.times.moment(since))
        if notice.since_asked == "eased":
            brief = full = (
                f"{speaker.say(_SINCE_EASED)} {speaker.say(_WAS_FOR, hazard=hazard_of(speaker, notice))}"
            )
            advice = ""
        elif notice.since_asked:
            silence = f"{silence} {speaker.say(_NOT_FOLLOWED)}"
        heading, brief, full = _UNANSWERED, f"{silence} {brief}", f"{silence} {full}"
    return _Line(heading, inert(who + brief), inert(who + full), inert(advice))


def _who(speaker: Speaker, notice: BookingNotice) -> str:
    name = ", ".join(cut(part, _LONGEST_NAME) for part in (notice.crew, notice.name) if part)
    progress = _CALLED_OFF.get(notice.since_asked or "") or _PROGRESS.get(notice.progress)
    when = speaker.say(progress) if progress else speaker.times.moment(notice.start)
    return f"{name or notice.booking_id} ({', '.join(filter(None, (when, notice.phone)))}){speaker.colon}"


def since_asked(notice: BookingNotice, language: Language) -> str:
    """Empty while the Stop and the job are as they were."""
    if notice.since_asked is None:
        return ""
    if notice.since_asked == "eased":
        return _SINCE_EASED.say(language)
    return f"{sentence(_CALLED_OFF[notice.since_asked].say(language))} {_NOT_FOLLOWED.say(language)}"


def hazard_of(speaker: Speaker, notice: BookingNotice) -> str:
    finding, stops = notice.first, notice.verdict.rulings.stops
    if finding is None:
        return f"{stops[-1].reason} ({stops[-1].by})" if stops else ""
    if isinstance(finding, Gap):
        return speaker.cause(finding)
    return speaker.reading(finding)[0] if isinstance(finding, Breach) else finding.event.say(speaker.language)


def compose(notices: Sequence[Notice], reader: Reader, room: int, true_at: datetime | None = None) -> Message:
    """`notices` are of one kind, and in order. A late message has `true_at`, in the reader's zone."""
    late = [_LATE.say(reader.language).format(time=_moment(true_at, reader.language))] if true_at else []
    if bookings := [notice for notice in notices if not isinstance(notice, OutageNotice)]:
        return _of_bookings(bookings, reader, room, late)
    return _of_outages([n for n in notices if isinstance(n, OutageNotice)], reader, room, late)


def trial_message(language: Language) -> Message:
    return Message("WeatherWyze", [_TRIAL.say(language)], "news")


def watch_message(stopped: bool, since: datetime, language: Language, room: int) -> Message:
    title = (_WATCH_STOPPED_TITLE if stopped else _WATCH_BACK_TITLE).say(language)
    line = (_WATCH_STOPPED if stopped else _WATCH_BACK).say(language).format(time=_moment(since, language))
    return Message(title, [cut(line, room - _length([title, ""]))], "stop" if stopped else "news")


def _of_bookings(
    notices: Sequence[BookingNotice | WordedNotice], reader: Reader, room: int, late: list[str]
) -> Message:
    language, worded = reader.language, [_line(notice, reader) for notice in notices]
    title = "; ".join(
        (_ONE if count == 1 else _MANY).say(language).format(status=word.say(language), count=count)
        for word, count in Counter(line.heading for line in worded).items()
    )
    brief, full, advised = [], [], set()
    first_eased = next((notice for notice in notices if notice.eased), None)
    for notice, line in zip(notices, worded, strict=True):
        # The caveat goes with the first easing, so that no cut can part them.
        caveat = f"{_NO_ALL_CLEAR.say(language)} " if notice is first_eased else ""
        advice = f". {line.advice}" if line.advice and line.advice not in advised else ""
        advised.add(line.advice)
        brief.append(caveat + line.brief + advice)
        full.append(caveat + line.full)
    before, after = [*late, *_digest(notices, language, room)], [reader.board] if reader.board else []
    room -= _length([title, *before, *after])
    lines, named = (full, len(full)) if _length(full) <= room else _fitted(brief, language, room)
    first = notices[0]
    tone: Tone = "news" if first.eased else "stop" if first.status == "stop" else "warning"
    goes_on = any(is_a_stop(notice) and has_a_crew_out(notice) for notice in notices[named:])
    return Message(title, before + lines + after, tone, named, goes_on)


def _digest(notices: Sequence[BookingNotice | WordedNotice], language: Language, room: int) -> list[str]:
    """One line for each watch over many bookings, in a message that has no Stop to lead with."""
    under: dict[str, list[BookingNotice]] = defaultdict(list)
    for notice in notices if not is_a_stop(notices[0]) else ():
        if isinstance(notice, BookingNotice) and isinstance(notice.first, AlertFinding) and not notice.eased:
            under[inert(notice.first.event.say(language))].append(notice)
    lines = [
        _DIGEST.say(language).format(event=event, count=len(found), out=sum(map(has_a_crew_out, found)))
        for event, found in under.items()
        if len(found) > 1
    ]
    return lines if _length(lines) <= room // 3 else []


def _of_outages(notices: list[OutageNotice], reader: Reader, room: int, late: list[str]) -> Message:
    language, lost = reader.language, notices[0].lost
    feeds = [
        reader.feeds.get(n.source) or _OTHER_SOURCES.get(n.source) or FeedWords(Translatable(n.source))
        for n in notices
    ]
    title = (_LOST_TITLE if lost else _BACK_TITLE).say(language)
    said = [
        (_LOST if notice.lost else _BACK)
        .say(language)
        .format(source=feed.title.say(language), time=_moment(notice.since, language))
        for notice, feed in zip(notices, feeds, strict=True)
    ]
    room -= _length([title, *late])
    lines, named = _fitted(said, language, room)
    means = {
        (feed.consequence or _LOST_MEANS).say(language): None
        for n, feed in zip(notices, feeds, strict=True)
        if n.lost
    }
    if _length(explained := [*lines, *means]) <= room:
        lines = explained
    return Message(title, late + lines, "warning" if lost else "news", named)


def _fitted(lines: list[str], language: Language, room: int) -> tuple[list[str], int]:
    """As many as fit and a count of the rest. The first is cut short sooner than left out."""
    if _length(lines) <= room:
        return lines, len(lines)
    more = _MORE.say(language)
    if len(lines) > 1:
        room -= _length([more.format(count=len(lines))])
    shown = [cut(lines[0], room - _length([""]))]
    room -= _length(shown)
    for line in lines[1:]:
        if (room := room - _length([line])) < 0:
            break
        shown.append(line)
    left = len(lines) - len(shown)
    return [*shown, more.format(count=left)] if left else shown, len(shown)


def _length(lines: Sequence[str]) -> int:
    return sum(len(line) + len("\r\n") for line in lines)


def cut(text: str, longest: int) -> str:
    """Between words, unless one word is longer than the room."""
    if len(text) <= longest:
        return text
    kept = textwrap.wrap(text[:longest], longest - 3) if longest > 3 else []
    if kept and text.startswith((", ", "; ", ": ", ". "), longest - 3):
        kept = [text[: longest - 3]]  # the last word fits without its punctuation
    return "".join(kept[:1]).rstrip(" ,;:.-") + "..."


def inert(text: str) -> str:
    """Names come from users and sources. They can start no line, link or mention."""
    return _BREAKS.sub(" ", text).translate(_INERT)


def _moment(local: datetime, language: Language) -> str:
    return f"{calendar_day(local, language)} {clock_time(local, language)} {local.tzname()}"
