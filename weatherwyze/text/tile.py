"""The text on a schedule board's tile.

A tile runs no script and may be read days after it was written, so every time in it carries its date.
"""

from collections.abc import Collection
from datetime import UTC, datetime, tzinfo

from weatherwyze.domain.verdict import Verdict
from weatherwyze.domain.words import Language
from weatherwyze.text import phrases
from weatherwyze.text.catalogue import Translatable
from weatherwyze.text.quantities import Units
from weatherwyze.text.speaker import Speaker
from weatherwyze.text.summary import summary
from weatherwyze.text.times import Times, calendar_day, clock_time, zone_abbreviation

LONGEST_TILE = 400

# "Go until 8:20" would be shorter, but reads as the time at which the crew must come down.
_EXPIRES = Translatable("expires {time}")
_EXPIRY_IS_APART = Translatable("check the expiry")
_UNANSWERED = Translatable("not answered", "tile")
_OUTLOOK = Translatable("Outlook as of {time}, not live. {summary}")
# Every tile has this line, and beside a Stop a bare time would read as the Stop's end.
_EXPIRY = Translatable("Expiry {time}, for a live Go or Caution only.")
_WITHDRAWN = Translatable("Not checked: there is no current check of this booking.")
_LONG_AGO = datetime(1900, 1, 1, tzinfo=UTC)  # seen from here, no day is "today" or "Tue"


def tile(verdict: Verdict, zone: tzinfo, language: Language = "en", units: Units | None = None) -> str:
    """For a single check. A Go's or a Caution's expiry comes second, where a narrow tile still shows it."""
    expires = _EXPIRES.say(language).format(time=_stamp(verdict.valid_until, zone, language))
    return _noted(verdict, zone, language, units, expires if verdict.status in ("go", "caution") else "")


def watched_tile(
    verdict: Verdict, zone: tzinfo, language: Language, units: Units | None, unanswered: bool
) -> str:
    """For a verdict that the service looks after. A Go's or a Caution's expiry is in `expiry_line`."""
    note = _EXPIRY_IS_APART if verdict.status in ("go", "caution") else _UNANSWERED if unanswered else None
    return _noted(verdict, zone, language, units, note.say(language) if note else "")


def expiry_line(until: datetime, zones: Collection[tzinfo], language: Language) -> str:
    """One line serves every site. The earliest clock leads, so that a line cut short errs safely."""
    westmost_first = sorted(zones or [UTC], key=lambda zone: f"{until.astimezone(zone):%F %T %Z}")
    stamps = dict.fromkeys(_stamp(until, zone, language) for zone in westmost_first)
    return _cut(_EXPIRY.say(language).format(time=" / ".join(stamps)))


def outlook_tile(
    verdict: Verdict, zone: tzinfo, language: Language = "en", units: Units | None = None
) -> str:
    """For a tile with no heartbeat: it says what was found and when, and nothing of the present."""
    time, text = _stamp(verdict.checked_at, zone, language), _dated_summary(verdict, zone, language, units)
    return _cut(_OUTLOOK.say(language).format(time=time, summary=text))


def withdrawn_tile(language: Language) -> str:
    return _WITHDRAWN.say(language)


def _noted(verdict: Verdict, zone: tzinfo, language: Language, units: Units | None, note: str) -> str:
    """With the note in brackets after the status, which is the first word."""
    text, status = (
        _dated_summary(verdict, zone, language, units),
        phrases.STATUS[verdict.status].say(language),
    )
    if note:
        rest = text.removeprefix(status) if text.startswith(status) else f". {text}"
        text = f"{status} ({note}){rest}"
    return _cut(text)


def _dated_summary(verdict: Verdict, zone: tzinfo, language: Language, units: Units | None) -> str:
    speaker = Speaker(verdict, zone, language, units)
    speaker.times = Times(zone, _LONG_AGO, language)
    speaker.is_read_later = True
    return summary(speaker)


def _stamp(moment: datetime, zone: tzinfo, language: Language) -> str:
    local = moment.astimezone(zone)
    return (
        f"{calendar_day(local, language)}, {clock_time(local, language)} {zone_abbreviation(local, language)}"
    )


def _cut(text: str) -> str:
    """At a word, so that no figure loses a digit. Dataverse counts length in UTF-16 units."""
    encoded = text.encode("utf-16-le", errors="replace")
    if len(encoded) <= 2 * LONGEST_TILE:
        return text
    return encoded[: 2 * LONGEST_TILE].decode("utf-16-le", errors="ignore").rpartition(" ")[0] + "…"
