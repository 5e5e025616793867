"""The demo's weather: a few stories that begin when the demo does, and fair days everywhere else."""

import math
import random
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from weatherwyze.demo.places import TOWNS, US_PLACES
from weatherwyze.demo.weather import (
    HOUR,
    Box,
    Conditions,
    InventedAlert,
    InventedFlash,
    InventedReport,
    World,
    top_of_hour,
)

# Storms, ice and cold last this long: a morning job may start 24 hours after the demo, and take 6.
STORY_HOURS = 30
LONG_STORY_HOURS = 48
WINDY_HOURS_A_DAY = 6
ICE_STORM_HOURS = (-10, -3)  # it ends within the six past hours that a grid holds
# These come after the demo's start, so that a visitor sees a Go become a Stop.
LIGHTNING_AFTER = timedelta(seconds=40)  # its file is published up to 20 seconds later
TORNADO_AFTER = timedelta(seconds=100)
LIGHTNING_MINUTES = 15


class DemoPlace(NamedTuple):
    name: str
    latitude: float
    longitude: float
    work: str
    shows: str

    @property
    def area(self) -> Box:
        return Box.around(self.latitude, self.longitude)


DETROIT = DemoPlace("Detroit, MI", 42.33, -83.05, "roofing", "A fair day")
WINDSOR = DemoPlace("Windsor, ON", 42.30, -83.02, "roofing", "Gusty across the river, from Canada's forecast")
MONTREAL = DemoPlace("Montréal, QC", 45.50, -73.57, "roofing", "A freezing rain warning, also in French")
OKLAHOMA = DemoPlace("Oklahoma City, OK", 35.47, -97.52, "tower", "A severe thunderstorm warning")
FARGO = DemoPlace("Fargo, ND", 46.88, -96.79, "roofing", "Wind and cold at once")
DENVER = DemoPlace("Denver, CO", 39.74, -104.99, "crane", "A forecast that lacks gusts")
PHOENIX = DemoPlace("Phoenix, AZ", 33.45, -112.07, "outdoor", "Heat that calls for water, shade and rest")
CHICAGO = DemoPlace("Chicago, IL", 41.88, -87.65, "roofing", "A windy spell that clears later")
JAMES_BAY = DemoPlace("James Bay camp, QC", 52.70, -76.08, "outdoor", "Far from any town: models only")
BOSTON = DemoPlace("Boston, MA", 42.35, -71.08, "roofing", "Last night's ice, which has not thawed")
ALBANY = DemoPlace("Albany, NY", 42.65, -73.76, "aerial_lift", "A station's gusts, over a calm forecast")
DEMO_PLACES = (
    DETROIT,
    WINDSOR,
    MONTREAL,
    OKLAHOMA,
    FARGO,
    DENVER,
    PHOENIX,
    CHICAGO,
    JAMES_BAY,
    BOSTON,
    ALBANY,
)
TOLEDO = DemoPlace("Toledo, OH", 41.65, -83.54, "overhead_line", "Lightning, a minute after the start")


class Moment(NamedTuple):
    hours_in: float  # since the demo began
    sun: float  # -1 before dawn, 1 in mid-afternoon
    drift: float  # a slow swing between -1 and 1, which differs from place to place


def _fair(at: Moment) -> Conditions:
    wind = round(9 + 3 * at.sun + 2 * at.drift)
    return Conditions(round(15 + 4 * at.sun + 2 * at.drift, 1), round(5 + at.drift), wind, wind + 8)


def _gusty(at: Moment) -> Conditions:
    return replace(_fair(at), wind_kmh=round(22 + at.drift), gust_kmh=round(46 + 2 * at.sun))


def _freezing_rain(at: Moment) -> Conditions:
    return Conditions(
        round(-2 + at.sun, 1), -4, 15, 25, freezing_rain_percent=80, rain_mm=0.6, visibility_m=4000
    )


def _after_an_ice_storm(at: Moment) -> Conditions:
    began, ended = ICE_STORM_HOURS
    if began <= at.hours_in < ended:
        return _freezing_rain(at)
    return replace(_fair(at), temperature_c=round(-4 + at.sun, 1), dew_point_c=-9)


def _thunderstorms(at: Moment) -> Conditions:
    gust = round(72 + 8 * at.sun)
    return Conditions(
        round(21 + 2 * at.sun, 1), 18, 32, gust, thunder_percent=70, rain_mm=3, visibility_m=5000
    )


def _wind_and_cold(at: Moment) -> Conditions:
    return Conditions(round(-30 + at.sun, 1), -35, round(45 + 3 * at.drift), round(70 + 3 * at.sun))


def _no_gusts(at: Moment) -> Conditions:
    return replace(_fair(at), gust_kmh=None)


def _heat(at: Moment) -> Conditions:
    return replace(_fair(at), temperature_c=round(36 + 2 * at.sun, 1), dew_point_c=14)


def _windy_spell(at: Moment) -> Conditions:
    if at.hours_in % 24 >= WINDY_HOURS_A_DAY:
        return _fair(at)
    return replace(_fair(at), wind_kmh=round(35 + 2 * at.sun), gust_kmh=round(63 + 3 * at.drift))


# Where, until how many hours in, and what.
STORIES: tuple[tuple[Box, float, Callable[[Moment], Conditions]], ...] = (
    (Box(42.15, -83.07, 42.32, -82.85), math.inf, _gusty),  # Windsor, short of downtown Detroit
    (MONTREAL.area, STORY_HOURS, _freezing_rain),
    (OKLAHOMA.area, STORY_HOURS, _thunderstorms),
    (FARGO.area, STORY_HOURS, _wind_and_cold),
    (DENVER.area, math.inf, _no_gusts),
    (PHOENIX.area, math.inf, _heat),
    (CHICAGO.area, LONG_STORY_HOURS, _windy_spell),
    (BOSTON.area, LONG_STORY_HOURS, _after_an_ice_storm),
)


def _storm_warnings(began: datetime) -> list[InventedAlert]:
    """Such a warning is short, so each hour brings a new one that overlaps the last."""
    starts = (began + hour * HOUR - timedelta(minutes=10) for hour in range(STORY_HOURS))
    return [
        InventedAlert(
            f"invented-storm-{start:%Y%m%d%H}",
            "US",
            "Severe Thunderstorm Warning",
            Box.around(OKLAHOMA.latitude, OKLAHOMA.longitude, 0.15),
            start,
            start + timedelta(minutes=70),
            "This warning is invented. A line of storms is bringing 60 mph gusts and large hail.",
            issued=start,
            sent_as="polygon",
        )
        for start in starts
    ]


def _day_long_warnings(began: datetime) -> list[InventedAlert]:
    start, end = began - HOUR, began + STORY_HOURS * HOUR
    ice = InventedAlert(
        "invented-freezing-rain",
        "CA",
        "freezing rain warning",
        Box(45.0, -75.2, 46.6, -72.2),  # wide enough to be seen on the board's map
        start,
        end,
        "This warning is invented. Roofs, ladders and roads will be coated with 5 to 10 mm of ice.",
        french_event="avertissement de pluie verglaçante",
        french_text="Cet avertissement est inventé. De 5 à 10 mm de glace couvriront toits et routes.",
        colour="orange",
    )
    text = "This warning is invented. Wind chills near 55 below can freeze bare skin in minutes."
    plains = Box(45.6, -101.5, 49.0, -95.2)
    cold = InventedAlert(
        "invented-cold", "US", "Extreme Cold Warning", plains, start, end, text, sent_as="polygon"
    )
    return [ice, cold]


def _tornado_warning(issued: datetime) -> InventedAlert:
    return InventedAlert(
        "invented-tornado",
        "US",
        "Tornado Warning",
        Box.around(OKLAHOMA.latitude, OKLAHOMA.longitude, 0.08),
        issued,
        issued + timedelta(minutes=45),
        "This warning is invented. Radar shows a tornado. Take cover now.",
        issued=issued,
        severity="Extreme",
        sent_as="polygon",
    )


def _line_of_storms(arrives: datetime) -> list[InventedFlash]:
    """It trails off to the south-west of Toledo, and keeps its distance until it `arrives`."""
    dice = random.Random(0)

    def flash(seconds: float, nearest_degrees: float) -> InventedFlash:
        away = dice.uniform(nearest_degrees, 2)
        latitude = TOLEDO.latitude - 0.6 * away + dice.uniform(-0.1, 0.1)
        return InventedFlash(arrives + timedelta(seconds=seconds), latitude, TOLEDO.longitude - away)

    before = [flash(-second, 0.6) for second in range(1, 120, 2)]
    after = [flash(second, 0.05) for second in range(1, LIGHTNING_MINUTES * 60, 3)]
    return [*before, InventedFlash(arrives, TOLEDO.latitude - 0.04, TOLEDO.longitude - 0.07), *after]


def _gusty_reports(began: datetime) -> list[InventedReport]:
    north, times = ALBANY.latitude + 0.05, (began + hour * HOUR for hour in range(STORY_HOURS))
    return [InventedReport("KINV", north, ALBANY.longitude, made, wind_kt=22, gust_kt=38) for made in times]


def demo_world(clock: Callable[[], datetime]) -> World:
    began = top_of_hour(started := clock())

    def weather(latitude: float, longitude: float, hour: datetime) -> Conditions:
        hours_in = (hour - began) / HOUR
        solar_hour = hour.hour + longitude / 15
        at = Moment(hours_in, math.cos((solar_hour - 15) * math.tau / 24), math.sin(hours_in / 13 + latitude))
        for area, until, story in STORIES:
            if hours_in < until and area.holds(latitude, longitude):
                return story(at)
        return _fair(at)

    alerts = [*_storm_warnings(began), *_day_long_warnings(began), _tornado_warning(started + TORNADO_AFTER)]
    flashes, reports = _line_of_storms(started + LIGHTNING_AFTER), _gusty_reports(began)
    return World(clock, weather, alerts, list(TOWNS), list(US_PLACES), flashes=flashes, reports=reports)
