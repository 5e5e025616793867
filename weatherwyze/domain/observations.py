"""What has been seen near a site. It can stop work, and never clears it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from weatherwyze.domain.causes import Cause
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.spans import HOUR, MINUTE

COMING_HOUR = HOUR  # how far ahead a report speaks, and a lost feed is worth a word
STATION_REACH_KM = 16.0
SIMILAR_ELEVATION = 200.0  # metres
# Stations report hourly. A report holds for its own hour, and then until the next arrives or this life ends.
REPORT_HOLD = HOUR
REPORT_LIFE = 90 * MINUTE
LEAVES_A_DEPOSIT = (
    Measure.FREEZING_RAIN,
    Measure.SLEET,
    Measure.FREEZING_FOG,
    Measure.ICE,
    Measure.FALLING_SNOW,
)


class Flash(NamedTuple):
    time: datetime
    km: float  # from the site
    bearing: float  # from the site, in degrees clockwise from north

    @property
    def minute(self) -> datetime:
        """The next whole minute. A wait runs from then, so the end that a crew reads is never early."""
        return _next_whole_minute(self.time)


@lru_cache(maxsize=10_000)  # a storm's flashes share their seconds
def _next_whole_minute(time: datetime) -> datetime:
    whole = time.replace(second=0, microsecond=0)
    return whole if whole == time else whole + MINUTE


def telling(flashes: Iterable[Flash]) -> tuple[Flash, ...]:
    """Newest first, without those that add nothing: another is as near, and of the same minute or later."""
    kept: list[Flash] = []
    for flash in sorted(flashes, key=lambda flash: (flash.minute, -flash.km, flash), reverse=True):
        if not kept or flash.km < kept[-1].km:
            kept.append(flash)
    return tuple(kept)


class Observed(NamedTuple):
    """One value of a station's report."""

    measure: Measure
    value: float  # in the measure's base unit; 100 for a chance, since it was happening
    at: datetime  # a peak gust, or thunder that has ended, is earlier than its report


class StationReport(NamedTuple):
    station: str
    km: float  # from the site
    elevation: float | None  # in metres
    made: datetime
    values: tuple[Observed, ...]


@dataclass(frozen=True, slots=True)
class Observations:
    """It holds no time of confirmation, so it stays equal for as long as nothing new is seen."""

    flashes: tuple[Flash, ...] = ()
    lightning_gap: Cause | None = None  # why flashes may be missing
    reports: tuple[StationReport, ...] = ()  # oldest first; the old ones are of snow or ice
    reports_gap: Cause | None = None
    lightning_watched: bool = False  # the satellite's files were read for this site
