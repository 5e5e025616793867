"""What a report's remarks add to its fields: the peak wind, thunder, and weather that has ended.

Three maintained libraries were tried. `metar` leaves "TSE09" unread, `metar-taf-parser-mivek` misses
"TS OHD" and gives only sentences, and `avwx-engine` reads neither a peak's time nor "TSB0054E09".
"""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from weatherwyze.domain.spans import DAY, HOUR

# A peak or an ending is reported until the next hourly report. An earlier time is a slip of the hand.
LONGEST_AGO = 2 * HOUR
VICINITY_MILES = 10

_PEAK = re.compile(r"\bPK WND \d{3}(\d{2,3})/(\d{4}|\d\d)\b")
# Such as RAB05E30TSB0054E09. TSNO and FZRANO, which say that a sensor is off, have no time and do not match.
_EVENT = re.compile(r"([A-Z]{2}(?:[A-Z]{2}){0,2}?)((?:[BE](?:\d{4}|\d\d|MM))+)")
_WHERE = r"OHD|OVHD|OVRHD|VC|VCNTY|ALQDS|[NS][EW]?|[EW]"
_THUNDER = re.compile(rf"\b(?:TS|LTG(?:IC|CC|CG|CA)*) (\d\d?)? ?(?:{_WHERE})\b|\bVCTS\b")


def peak_wind(remarks: str, made: datetime) -> tuple[float, datetime] | None:
    """In knots."""
    peak = _PEAK.search(remarks)
    return (float(peak[1]), at) if peak and (at := _before(made, peak[2])) else None


def has_thunder_near(remarks: str) -> bool:
    """Distant lightning is 10 to 30 miles off, and does not count."""
    return any(int(found[1] or 0) <= VICINITY_MILES for found in _THUNDER.finditer(remarks))


def endings(remarks: str, made: datetime) -> Iterator[tuple[str, datetime]]:
    """The code of each kind of weather that has ended, and when it last did."""
    for code, times in _EVENT.findall(remarks):
        if (ends := re.findall(r"E(\d+)", times)) and (at := _before(made, ends[-1])):
            yield code, at


def _before(made: datetime, digits: str) -> datetime | None:
    """The latest such time up to the report. The hour may be left out."""
    hour, minute = int(digits[:-2] or made.hour), int(digits[-2:])
    if hour > 23 or minute > 59:
        return None
    ago: timedelta = (made - made.replace(hour=hour, minute=minute)) % (DAY if digits[:-2] else HOUR)
    return made - ago if ago <= LONGEST_AGO else None
