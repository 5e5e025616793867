"""What a check can find: a breached limit, an alert, or something that it could not check."""

from datetime import timedelta
from typing import NamedTuple

from weatherwyze.domain.causes import Cause
from weatherwyze.domain.forecast import Agency
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.policy import Level, Phrase, ShownLevel, Threshold
from weatherwyze.domain.spans import Span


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


class Gap(NamedTuple):
    subject: str  # a measure, "alerts", "location", "work" or "booking"
    cause: Cause
    span: Span
    blocking: bool = True
    detail: str = ""
