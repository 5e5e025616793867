"""What a check can find: a breached limit, an alert, or something that it could not check."""

from datetime import datetime, timedelta
from typing import NamedTuple

from weatherwyze.domain.causes import Cause
from weatherwyze.domain.forecast import Agency, Origin
from weatherwyze.domain.limits import Level, ShownLevel, Step, Threshold
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.spans import Span
from weatherwyze.domain.words import Phrase


class Fall(NamedTuple):
    """What left a surface icy, snowy or wet."""

    measure: Measure  # what fell
    end: datetime
    frozen_since: bool  # from `end` to the breach, every hour is known to be at or below freezing
    reported: bool = False  # by a station, and not forecast


class Sighting(NamedTuple):
    """What was seen. For lightning, the place is that of the nearest flash, and the time of the last."""

    at: datetime
    km: float  # from the site
    bearing: float = 0.0  # of a flash, in degrees clockwise from north
    station: str = ""  # empty for the satellite
    minutes_ago: int = 0  # of a report that is held against the coming hour


class Breach(NamedTuple):
    measure: Measure
    level: Level
    threshold: Threshold
    value: float  # the worst in `span`, in the measure's base unit
    span: Span
    before_window: bool = False  # found by the limit's lookback
    or_worse: bool = False  # the source gave only a bound
    advice: Phrase = Phrase()
    lookback: timedelta = timedelta()  # for this long after it, work is still a caution
    whole: Span | None = None  # the hazard's hours, outside the window too; None in format 1
    open_ended: bool = False  # the data ends when the hazard does, so it may last longer
    owner: Phrase = Phrase()  # whose limit it is, when that is not simply the work's
    height: float = 0.0  # in metres, when `value` is the wind estimated there
    fall: Fall | None = None
    at_second_place: bool = False
    sighting: Sighting | None = None
    step: Step | None = None  # the highest that a caution has passed
    source: Origin | None = None  # of `value`; None for lightning, and before format 3

    @property
    def held(self) -> bool:
        return self.source is not None and self.source.held

    @property
    def observed(self) -> bool:
        return self.sighting is not None

    @property
    def reported(self) -> bool:
        """By a station, a Canadian town's own included."""
        return self.source is not None and self.source.shown_kind == "station"

    @property
    def hazard(self) -> Span:
        return self.whole or self.span


class AlertFinding(NamedTuple):
    id: str
    agency: Agency
    event: Phrase
    level: ShownLevel
    span: Span  # the part in the window
    hazard: Span  # the whole of it
    text: Phrase
    advice: Phrase = Phrase()
    open_ended: bool = False
    gust: float | None = None  # in km/h: the gust that it states, when that is above a limit of the work
    off_hours: bool = False  # it would count if anyone worked then, and is a note to secure the site
    held: bool = False  # it is not in the latest list, and nothing has ended it
    issued: datetime | None = None  # of one that is held


class Gap(NamedTuple):
    subject: str  # a measure, "alerts", "location", "work", "equipment", "booking" or "observations"
    cause: Cause
    span: Span
    blocking: bool = True
    detail: str = ""
