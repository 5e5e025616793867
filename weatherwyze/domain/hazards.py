"""The weather behind a Stop, kept with the verdict so that it can be judged again for another question."""

from datetime import datetime
from typing import NamedTuple

from weatherwyze.domain.alerts import Alert
from weatherwyze.domain.forecast import Kind, Origin
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.observations import Flash, StationReport
from weatherwyze.domain.question import Position
from weatherwyze.domain.spans import Span


class SeenReading(NamedTuple):
    measure: Measure
    span: Span
    value: float  # as it was forecast, before any estimate for a height
    or_worse: bool = False
    kind: Kind = "model"  # of the forecast that it came from
    # The value past which it stopped work. A newer reading is remembered in its place if it is past this too.
    limit: float = 0.0
    origin: Origin | None = None


class SeenAlert(NamedTuple):
    alert: Alert
    until: datetime  # an alert with no end is not remembered for ever
    vanished: datetime | None = None  # when its hold began, so that a restart does not begin it again


class Hazards(NamedTuple):
    position: Position
    readings: tuple[SeenReading, ...] = ()
    alerts: tuple[SeenAlert, ...] = ()
    flashes: tuple[Flash, ...] = ()
    reports: tuple[StationReport, ...] = ()
