"""The truth that the invented services report: weather, alerts and named places."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple

HOUR = timedelta(hours=1)
ELEVATION_M = 200  # of all the invented land
LIKELY = 70  # percent; the chance given to rain or snow that has an amount


def top_of_hour(moment: datetime) -> datetime:
    return moment.replace(minute=0, second=0, microsecond=0)


def zulu(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


@dataclass(frozen=True, slots=True)
class Conditions:
    """One place for one hour; fair by default. None means that the source lacks the value."""

    temperature_c: float | None = 15
    dew_point_c: float | None = 5
    wind_kmh: float | None = 10
    gust_kmh: float | None = 18
    thunder_percent: float | None = 0
    freezing_rain_percent: float | None = 0
    rain_mm: float | None = 0
    snow_mm: float | None = 0  # depth, not melted
    visibility_m: float | None = 16000
    shower_percent: float = 0  # rain with no amount
    flurry_percent: float = 0  # snow with no amount
    sleet_percent: float = 0
    hail_percent: float = 0
    heavy: bool = False
    freezing_fog: bool = False

    @property
    def rain_percent(self) -> float:
        # Beside freezing rain, the amount is that of the ice.
        return self.shower_percent or (LIKELY if self.rain_mm and not self.ice_mm else 0)

    @property
    def snow_percent(self) -> float:
        return self.flurry_percent or (LIKELY if self.snow_mm else 0)

    @property
    def ice_mm(self) -> float | None:
        return self.rain_mm if (self.freezing_rain_percent or 0) >= 15 else 0

    @property
    def precipitation_percent(self) -> float:
        named = (self.thunder_percent, self.freezing_rain_percent, self.sleet_percent, self.hail_percent)
        return max(self.rain_percent, self.snow_percent, *(percent or 0 for percent in named))


def fair_weather(latitude: float, longitude: float, hour: datetime) -> Conditions:
    return Conditions()


class Box(NamedTuple):
    south: float
    west: float
    north: float
    east: float

    @classmethod
    def around(cls, latitude: float, longitude: float, degrees: float = 0.2) -> "Box":
        return cls(latitude - degrees, longitude - degrees, latitude + degrees, longitude + degrees)

    def holds(self, latitude: float, longitude: float) -> bool:
        return self.south <= latitude <= self.north and self.west <= longitude <= self.east

    def polygon(self) -> dict[str, object]:
        south, west, north, east = (round(edge, 4) for edge in self)
        ring = [[west, south], [east, south], [east, north], [west, north], [west, south]]
        return {"type": "Polygon", "coordinates": [ring]}


@dataclass(frozen=True)
class InventedAlert:
    """An alert, listed from `issued` (always, if None) until its hazard ends."""

    id: str
    country: Literal["US", "CA"]
    event: str  # as its service spells it: "High Wind Warning", "freezing rain warning"
    area: Box
    start: datetime
    end: datetime | None
    text: str = "This alert is invented."
    issued: datetime | None = None
    expires: datetime | None = None  # the bulletin's end; if None, it is kept a few hours ahead
    message_type: Literal["Alert", "Update", "Cancel"] = "Alert"  # in Canada: issued, continued, ended
    # Canada only
    french_event: str | None = None
    french_text: str = "Cette alerte est inventée."
    colour: Literal["yellow", "orange", "red"] | None = "yellow"
    # United States only
    severity: str = "Severe"
    sent_as: Literal["polygon", "forecast", "county", "fire"] = "forecast"  # a shape, or a type of zone
    status: str = "Actual"
    references: tuple[str, ...] = ()
    vtec_action: str | None = "NEW"

    def is_listed(self, now: datetime) -> bool:
        return (self.issued is None or self.issued <= now) and (self.end is None or now < self.end)

    def bulletin(self, now: datetime) -> tuple[datetime, datetime]:
        """When the message was sent and when it expires, which is often before the hazard ends."""
        renewal = top_of_hour(now) + 4 * HOUR
        return (
            self.issued or min(self.start, top_of_hour(now)),
            self.expires or min(self.end or renewal, renewal),
        )


@dataclass(frozen=True)
class Town:
    """A Canadian town with a forecast page, which also shows the world's alerts that cover it."""

    id: str  # like "qc-147"
    name: str
    latitude: float
    longitude: float
    time_zone: str = "America/Toronto"
    french_name: str | None = None
    page_warnings: tuple[InventedAlert, ...] = ()  # on the page, and missing from the national feed


@dataclass(frozen=True)
class UsPlace:
    """A place after which nearby US forecast points are named."""

    name: str
    state: str
    latitude: float
    longitude: float
    time_zone: str


class InventedFlash(NamedTuple):
    """It is published once the 20 seconds of its file have ended."""

    time: datetime
    latitude: float
    longitude: float


@dataclass(frozen=True)
class InventedReport:
    """A station's report, listed from when it is made until the station's next, or for 90 minutes."""

    station: str
    latitude: float
    longitude: float
    made: datetime
    wind_kt: int = 5
    gust_kt: int | None = None
    temperature_c: int = 15
    dew_point_c: int | None = None
    visibility_miles: float | None = None  # None: ten or more
    weather: str = ""  # in the report's own code: "-FZRA BR"
    remarks: str = ""
    elevation_m: int = ELEVATION_M


@dataclass
class World:
    """Everything is timed from `clock`, so a world never expires. Change any field at any time."""

    clock: Callable[[], datetime]
    # Asked about whole UTC hours, at the centre of a forecast cell or at a town.
    weather: Callable[[float, float, datetime], Conditions] = fair_weather
    alerts: list[InventedAlert] = field(default_factory=list)
    towns: list[Town] = field(default_factory=list)
    us_places: list[UsPlace] = field(default_factory=list)
    forecast_age: timedelta = timedelta(0)  # serve the forecasts and model runs of this long ago
    page_cap: int = 10_000  # the most rows that Environment Canada puts in one page
    flashes: list[InventedFlash] = field(default_factory=list)
    reports: list[InventedReport] = field(default_factory=list)
    # A quiet half hour is then a file or two. The real 90 would be most of each test's work.
    merges_quiet_files: bool = True

    def forecast_hour(self) -> datetime:
        return top_of_hour(self.clock() - self.forecast_age)

    def listed_alerts(self, country: str) -> list[InventedAlert]:
        now = self.clock()
        return [alert for alert in self.alerts if alert.country == country and alert.is_listed(now)]
