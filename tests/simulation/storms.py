"""One seed's observed weather: the flashes around each place, and what its station reports."""

import math
import random
from bisect import bisect_right
from operator import attrgetter
from typing import NamedTuple

from tests.simulation.limits import RINGS_KM
from tests.simulation.truth import NUDGED, PLACES, Place
from tests.simulation.virtual_time import BEGINS, HOUR, LONGEST_RUN, MINUTE

SEEN_AS_FAR_NORTH, SATELLITES_MEET = 52, -106
KM_PER_DEGREE = 111.195
_HOURS_BETWEEN_STORMS = 3
_FLASH_KM = (2, 9, 15.7, 16.5, 25, 31.8, 32.6)  # some just inside a ring, and some just outside
_STATION_KM = 3  # south of its place, so that it speaks for the nudged address too
_MADE = attrgetter("made")
# Whole knots and statute miles, on both sides of the limits. Most reports are of fair weather.
_WEATHER = (
    *({"gust_kt": knots} for knots in (22, 23, 29, 30, 41, 46)),
    *({"visibility_miles": miles} for miles in (0.25, 0.12, 0.06)),
    *({"weather": code} for code in ("TS", "VCTS")),
)


class Flash(NamedTuple):
    time: int
    latitude: float
    longitude: float


class Report(NamedTuple):
    station: str
    latitude: float
    longitude: float
    made: int
    gust_kt: int | None = None
    visibility_miles: float | None = None
    weather: str = ""

    @property
    def values(self):
        """What is not fair, by measure, in the units of the limits."""
        given = {
            "wind_gust": self.gust_kt and self.gust_kt * 1.852,
            "visibility": self.visibility_miles and self.visibility_miles * 1609.344,
            "thunder": self.weather and 100,
        }
        return {measure: value for measure, value in given.items() if value}


def km_between(one, other):
    """On a flat map, which is right to some tens of metres over a ring."""
    narrowing = math.cos(math.radians((one.latitude + other.latitude) / 2))
    east = (one.longitude - other.longitude) * narrowing
    return KM_PER_DEGREE * math.hypot(one.latitude - other.latitude, east)


def satellite_over(place: Place):
    if place.latitude > SEEN_AS_FAR_NORTH:
        return None
    return "east" if place.longitude >= SATELLITES_MEET else "west"


class Storms:
    def __init__(self, seed):
        """With no seed, there are no flashes, and each station has one report, of fair weather."""
        dice = random.Random(f"storms {seed}")
        self.flashes = {"east": {}, "west": {}}  # by the start of their minute
        for place in () if seed is None else filter(satellite_over, PLACES):
            for flash in filter(_is_clear_of_the_rings, _flashes(dice, place)):
                self._add(place, flash)
        self._reports = {  # each in the order of making
            place: [_report(place, BEGINS - MINUTE)] if seed is None else list(_reports(dice, place))
            for place in PLACES
        }

    def strike(self, place, minute):
        if satellite_over(place):
            self._add(place, Flash(BEGINS + minute * MINUTE + 5, place.latitude, place.longitude))

    def report_a_gale(self, place):
        """At the start."""
        own = [report for report in self._reports[place] if report.made != BEGINS]
        self._reports[place] = sorted([*own, _report(place, BEGINS, gust_kt=46)], key=_MADE)

    def latest_reports(self, at):
        """Each station's, for as long as the file lists it."""
        latest = (own[n - 1] for own in self._reports.values() if (n := bisect_right(own, at, key=_MADE)))
        return [report for report in latest if at < report.made + 90 * MINUTE]

    def _add(self, place, flash):
        self.flashes[satellite_over(place)].setdefault(flash.time // MINUTE * MINUTE, []).append(flash)


def _flashes(dice, place):
    begins = BEGINS - HOUR
    while (begins := begins + dice.expovariate(1 / (_HOURS_BETWEEN_STORMS * HOUR))) < BEGINS + LONGEST_RUN:
        for _ in range(dice.randint(1, 6)):
            # Early in its minute, since a file's packed times reach only 20 seconds from its start.
            time = int(begins + dice.uniform(0, 20 * MINUTE)) // MINUTE * MINUTE + dice.randint(1, 18)
            degrees, bearing = dice.choice(_FLASH_KM) / KM_PER_DEGREE, dice.uniform(0, math.tau)
            east = degrees * math.sin(bearing) / math.cos(math.radians(place.latitude))
            yield Flash(time, place.latitude + degrees * math.cos(bearing), place.longitude + east)


def _is_clear_of_the_rings(flash):
    """Or the verdict would turn on the shape of the earth."""
    distances = [km_between(flash, site) for site in (*PLACES, *NUDGED.values())]
    return all(abs(km - ring) > 0.2 for km in distances for ring in RINGS_KM["aloft"].values())


def _reports(dice, place):
    """Hourly, with special reports between, and some hours missed."""
    made = BEGINS - 2 * HOUR
    while (made := made + dice.choice((8, 20, 60, 60, 120)) * MINUTE) < BEGINS + LONGEST_RUN:
        yield _report(place, made, **dice.choice(_WEATHER) if dice.random() < 0.25 else {})


def _report(place, made, **weather):
    latitude = place.latitude - _STATION_KM / KM_PER_DEGREE
    return Report(f"K{PLACES.index(place):03}", latitude, place.longitude, made, **weather)
