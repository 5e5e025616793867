"""One station's report: its fields as the cache file gives them, and as the rules need them."""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from operator import itemgetter
from typing import NamedTuple

from weatherwyze.domain.measures import POSSIBLE, Measure
from weatherwyze.domain.observations import Observed
from weatherwyze.domain.question import Position
from weatherwyze.domain.spans import MINUTE
from weatherwyze.feeds.metar import remarks

KMH_PER_KNOT, METRES_PER_MILE = 1.852, 1609.344
HAPPENING = 100.0  # percent
ELEVATIONS = (-400, 4500)  # in metres. The file has 9999 for unknown, and some heights in feet.
_MINUTES_APART = 10  # the most between a report's text and its time
_RECENT_ICE = re.compile(r" RE(FZRA|FZDZ|FZUP|PL)\b")
_TRACE_MM = 0.5  # thin enough for the surface rules to doubt it
_COLDEST_UNKNOWN_RAIN = -10.0  # °C; in colder air, what a sensor cannot name is snow
_FALLING = {
    "RA": (),
    "DZ": (),
    "UP": (),  # the sensor cannot tell what
    "SN": (Measure.FALLING_SNOW,),
    "SG": (Measure.FALLING_SNOW,),
    "PL": (Measure.SLEET,),
    # Snow pellets, or hail too small to hurt. As sleet, a passing shower would stop a roof until the thaw.
    "GS": (Measure.FALLING_SNOW,),
    "GR": (Measure.HAIL,),
}


class Report(NamedTuple):
    """Plain values, since thousands are stored each minute. Times are seconds since 1970."""

    station: str
    latitude: float
    longitude: float
    elevation: float | None
    made: float
    values: tuple[tuple[str, float, float], ...]  # a measure, its value in the base unit, and its time

    @property
    def position(self) -> Position:
        return Position(self.latitude, self.longitude)

    def observed(self) -> tuple[Observed, ...]:
        return tuple(Observed(Measure(name), value, moment_of(at)) for name, value, at in self.values)


def moment_of(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def read_report(fields: Mapping[str, str]) -> Report:
    """Raises ValueError or KeyError for one that cannot be true, or cannot be placed."""
    station, text = fields["station_id"], fields["raw_text"]
    latitude, longitude = float(fields["latitude"]), float(fields["longitude"])
    if not (abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude)):
        raise ValueError("no such place")
    if not re.fullmatch(r"[A-Z0-9]{3,8}", station):
        raise ValueError("no such station")
    made = datetime.fromisoformat(fields["observation_time"])
    made = made.replace(tzinfo=made.tzinfo or UTC).astimezone(UTC)
    _check_time(text, made)
    values = dict.fromkeys(
        [
            *_numbers(fields, text, made),
            *_weather(fields.get("wx_string", ""), text, made),
            *_cold_rain(fields, made),
        ]
    )
    if not all(POSSIBLE[measure][0] <= value <= POSSIBLE[measure][1] for measure, value, _ in values):
        raise ValueError("a value beyond any record")
    elevation = float(fields.get("elevation_m", "nan"))
    return Report(
        station,
        latitude,
        longitude,
        elevation if ELEVATIONS[0] <= elevation <= ELEVATIONS[1] else None,
        made.timestamp(),
        tuple((measure.value, value, at.timestamp()) for measure, value, at in values),
    )


def _check_time(text: str, made: datetime) -> None:
    if written := re.search(r"\b(\d\d)(\d\d)(\d\d)Z\b", text):
        day, hour, minute = map(int, written.groups())
        if day != made.day or abs((hour - made.hour) * 60 + minute - made.minute) > _MINUTES_APART:
            raise ValueError("its text is of another time")


def _numbers(fields: Mapping[str, str], text: str, made: datetime) -> Iterator[Observed]:
    """What is absent is unknown, and is left out."""
    for measure, written, factor in (
        (Measure.WIND_SPEED, fields.get("wind_speed_kt"), KMH_PER_KNOT),
        # The wind reached its own mean, even when no gust is reported.
        (Measure.WIND_GUST, fields.get("wind_gust_kt", fields.get("wind_speed_kt")), KMH_PER_KNOT),
        (Measure.TEMPERATURE, fields.get("temp_c"), 1),
        (Measure.DEW_POINT, fields.get("dewpoint_c"), 1),
        (Measure.VISIBILITY, fields.get("visibility_statute_mi"), METRES_PER_MILE),
    ):
        if written and not written.endswith("+"):  # "10+" is the most that a sensor can tell
            yield Observed(measure, round(float(written) * factor, 3), made)
    if peak := remarks.peak_wind(_remarks_of(text), made):
        yield Observed(Measure.WIND_GUST, round(peak[0] * KMH_PER_KNOT, 3), peak[1])


def _weather(codes: str, text: str, made: datetime) -> Iterator[Observed]:
    remarked = _remarks_of(text)
    ended = sorted(remarks.endings(remarked, made), key=itemgetter(1))
    # Canada gives ice that has ended since the last report with no time, before the remarks.
    recent = [(code, made - MINUTE) for code in _RECENT_ICE.findall(text.partition(" RMK ")[0])]
    seen = {measure: at for code, at in (*recent, *ended) for measure in _measures_in(code)}
    for code in [*codes.split(), *(["TS"] if remarks.has_thunder_near(remarked) else [])]:
        seen |= dict.fromkeys(_measures_in(code), made)
    return (Observed(measure, HAPPENING, at) for measure, at in seen.items())


def _cold_rain(fields: Mapping[str, str], made: datetime) -> Iterator[Observed]:
    """A station with no freezing-rain sensor calls it rain, and not every such station says that it has none.

    It counts as a trace of ice, which is a caution. As freezing rain, one wrong report would stop a roof
    until the thaw.
    """
    codes, degrees = fields.get("wx_string", ""), float(fields.get("temp_c") or 0)
    parts = set(re.findall("[A-Z]{2}", codes))
    # What a sensor cannot name in blowing snow is that snow.
    is_wet = parts & {"RA", "DZ"} or (
        "UP" in parts and "SN" not in parts and degrees >= _COLDEST_UNKNOWN_RAIN
    )
    falling = {measure for code in codes.split() for measure in _measures_in(code)}
    is_named = falling & {Measure.FALLING_SNOW, Measure.SLEET, Measure.FREEZING_RAIN}  # each leaves its own
    if is_wet and degrees < 0 and not is_named:
        yield Observed(Measure.ICE, _TRACE_MM, made)


def _remarks_of(text: str) -> str:
    return text.partition(" RMK ")[2]


def _measures_in(code: str) -> Iterator[Measure]:
    """One code, such as "+TSRAGR", is a strength and then pairs of letters."""
    parts = re.findall("[A-Z]{2}", code)
    if "TS" in parts:  # at the station, or within ten miles of it
        yield Measure.THUNDER
    if "FC" in parts:
        yield Measure.FUNNEL_CLOUD
    if "SQ" in parts:
        yield Measure.SQUALL
    if "FZ" in parts and "FG" in parts:
        yield Measure.FREEZING_FOG
    # Snow that blows or drifts has already fallen.
    if (falling := [part for part in parts if part in _FALLING]) and not {"BL", "DR"}.intersection(parts):
        yield Measure.PRECIPITATION
        yield from (measure for part in falling for measure in _FALLING[part])
        if code.startswith("+"):
            yield Measure.HEAVY_PRECIPITATION
        if "FZ" in parts:
            yield Measure.FREEZING_RAIN
