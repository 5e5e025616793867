"""The text on a schedule board's tile.

A tile runs no script and may be read days after it was written, so every time in it carries its date.
"""

from datetime import UTC, datetime, tzinfo

from weatherwyze.domain.policy import Language
from weatherwyze.domain.verdict import Verdict
from weatherwyze.text.catalogue import Translatable
from weatherwyze.text.quantities import Units
from weatherwyze.text.speaker import Speaker
from weatherwyze.text.summary import summary
from weatherwyze.text.times import Times, calendar_day, clock_time

LONGEST_TILE = 400

# "Go until 8:20" would be shorter, but reads as the time at which the crew must come down.
_EXPIRES = Translatable("Expires {time}. {summary}")
_AS_OF = Translatable("Not live, as of {time}. {summary}")
_WITHDRAWN = Translatable("Not checked: there is no current check of this booking.")
_LONG_AGO = datetime(1900, 1, 1, tzinfo=UTC)  # seen from here, no day is "today" or "Tue"


def tile(verdict: Verdict, zone: tzinfo, language: Language = "en", units: Units | None = None) -> str:
    """A Go or a Caution begins with its expiry, so that a narrow tile cannot cut it off."""
    text = _dated_summary(verdict, zone, language, units)
    if verdict.status in ("go", "caution"):
        text = _EXPIRES.say(language).format(time=_stamp(verdict.valid_until, zone, language), summary=text)
    return _cut(text)


def outlook_tile(
    verdict: Verdict, zone: tzinfo, language: Language = "en", units: Units | None = None
) -> str:
    """For a tile that will not be renewed: it says what was found and when, and nothing of the present."""
    time, text = _stamp(verdict.checked_at, zone, language), _dated_summary(verdict, zone, language, units)
    return _cut(_AS_OF.say(language).format(time=time, summary=text))


def withdrawn_tile(language: Language) -> str:
    return _WITHDRAWN.say(language)


def _dated_summary(verdict: Verdict, zone: tzinfo, language: Language, units: Units | None) -> str:
    speaker = Speaker(verdict, zone, language, units)
    speaker.times = Times(zone, _LONG_AGO, language)
    speaker.is_read_later = True
    return summary(speaker)


def _stamp(moment: datetime, zone: tzinfo, language: Language) -> str:
    local = moment.astimezone(zone)
    return f"{calendar_day(local, language)}, {clock_time(local, language)} {local.tzname()}"


def _cut(text: str) -> str:
    """At a word, so that no figure loses a digit. Dataverse counts length in UTF-16 units."""
    encoded = text.encode("utf-16-le", errors="replace")
    if len(encoded) <= 2 * LONGEST_TILE:
        return text
    return encoded[: 2 * LONGEST_TILE].decode("utf-16-le", errors="ignore").rpartition(" ")[0] + "…"
