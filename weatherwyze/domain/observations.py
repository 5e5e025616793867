"""What has been seen near a site. It can stop work, and never clears it."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from weatherwyze.domain.causes import Cause
from weatherwyze.domain.measures import Measure


class Flash(NamedTuple):
    time: datetime
    km: float  # from the site
    bearing: float  # from the site, in degrees clockwise from north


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
    reports: tuple[StationReport, ...] = ()  # oldest first; the old ones are of rain, snow or ice
    reports_gap: Cause | None = None
