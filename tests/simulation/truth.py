"""One seed's weather: what each edition of the forecast says, and which alerts are listed when."""

import math
import random
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from tests.simulation.limits import ALERTS, CAUTION, LIMITS, MEASURES, STOP, level_of_value
from tests.simulation.virtual_time import BEGINS, DAY, HOUR, LONGEST_RUN, MINUTE


class Place(NamedTuple):
    name: str
    country: str
    latitude: float
    longitude: float
    remote: bool = False  # too far from any town for a page


# No two in one country share an alert zone.
PLACES = (
    Place("Detroit", "US", 42.36, -83.07),
    Place("Chicago", "US", 41.88, -87.65),
    Place("Boston", "US", 42.35, -71.08),
    Place("Atlanta", "US", 33.75, -84.39),
    Place("Fargo", "US", 46.88, -96.79),
    Place("Dallas", "US", 32.78, -96.80),
    Place("Denver", "US", 39.74, -104.99),
    Place("Seattle", "US", 47.61, -122.33),
    Place("Windsor", "CA", 42.29, -83.02),
    Place("Montréal", "CA", 45.51, -73.57),
    Place("Calgary", "CA", 51.05, -114.06),
    Place("James Bay", "CA", 52.70, -76.08, remote=True),
)
# A corrected address: in the US the next cell of the grid, 4.4 km off, and in Canada the same page and cells.
NUDGED = {p: p._replace(latitude=p.latitude + (0.04 if p.country == "US" else 0.0005)) for p in PLACES}
_HOMES = {nudged: place for place, nudged in NUDGED.items()}
# Some lie exactly on a limit, and some just past one.
VALUES = {
    "wind_gust": (42, 48, 55, 56, 70, 76, 95),
    "temperature": (-10, -12, -20, -21, -30),
    "thunder": (20, 70, 90),
    "freezing_rain": (20, 80),
}
FOGS = (800, 600, 400, 300, 300, 100, 100, 100)
ECCC_MENTIONS_FROM_PERCENT = 30


class Spell(NamedTuple):
    measure: str
    value: float
    hours: range
    editions: range  # the hours in which forecasts that are issued hold it


class Alert(NamedTuple):
    id: str
    place: Place
    event: str
    listed: tuple[float, float]  # some leave the list before their end, with no cancellation
    start: float
    end: float
    sent_as: str  # a polygon, or a type of zone


def home_of(place):
    return _HOMES.get(place, place)


def served_as(place):
    """The place whose replies it gets."""
    return place if place.country == "US" else home_of(place)


def place_near(country, latitude, longitude):
    places = (served_as(place) for place in (*PLACES, *_HOMES) if place.country == country)
    return min(places, key=lambda place: math.dist(place[2:4], (latitude, longitude)))


def hours_from(first, stop):
    """A set of hours is an integer, with a bit for each hour since the epoch."""
    return (1 << stop) - (1 << first) if stop > first else 0


def hours_touching(start, end):
    return hours_from(int(start // HOUR), math.ceil(end / HOUR)) if end > start else 0


class Truth:
    def __init__(self, seed):
        """With no seed, it is fair until a scene says otherwise."""
        dice, places = random.Random(f"weather {seed}"), () if seed is None else PLACES
        self._spells = defaultdict(list, {place: list(_spells(dice)) for place in places})
        self.alerts = {alert.id: alert for place in places for alert in _alerts(dice, place)}
        for place in places:
            self._spells[place] += _fogs(dice) if place.country == "US" else ()
        self._seed, self.visibility_ends = seed, math.inf
        self.forecast, self.breaches = cache(self._forecast), cache(self._breaches)

    def foretell(self, place, measure, value):
        """For the whole of the coming day. Call it before any forecast is asked for."""
        first = BEGINS // HOUR
        self._spells[place].append(Spell(measure, value, range(first, first + 24), range(first + 24)))

    def warn(self, place, event, issued, sent_as="polygon"):
        end = issued + 6 * HOUR
        alert = Alert(f"{place.name}-{issued}", place, event, (issued, end), issued, end, sent_as)
        self.alerts[alert.id] = alert

    def listed(self, country, at):
        alerts = self.alerts.values()
        return [a for a in alerts if a.listed[0] <= at < a.listed[1] and a.place.country == country]

    def hours_of_visibility(self, place, at):
        """How far ahead a grid has this layer. It may be missing for one half hour, and back in the next."""
        if self._seed is None:
            return 36 if at < self.visibility_ends else 0
        dice = random.Random(f"layer {self._seed} {place.name} {at // (30 * MINUTE):.0f}")
        return dice.choice((0, 0, 3, 36, 36))

    def fogs_ahead(self, at):
        """The place and start of each that is forecast for the coming day."""
        return [
            (place, spell.hours[0] * HOUR)
            for place, spells in self._spells.items()
            for spell in spells
            if spell.measure == "visibility" and at < spell.hours[0] * HOUR < at + DAY
        ]

    def _forecast(self, place, edition):
        """By hour, the measures that are not fair."""
        hours = {}
        for spell in self._spells[home_of(place)]:
            for hour in spell.hours if edition in spell.editions else ():
                hours.setdefault(hour, {})[spell.measure] = spell.value
        return hours

    def _breaches(self, place, edition, work, on_a_page):
        """By measure, then by level, the hours at that level or worse."""
        found = {measure: {CAUTION: 0, STOP: 0} for measure in LIMITS[work]}
        for hour, values in self.forecast(place, edition).items():
            for measure in values.keys() & found.keys():
                value = values[measure]
                if not (on_a_page and MEASURES[measure][1] == "%" and value < ECCC_MENTIONS_FROM_PERCENT):
                    for level in range(CAUTION, level_of_value(work, measure, value) + 1):
                        found[measure][level] |= 1 << hour
        return found


def _spells(dice):
    """Most are forecast late, and some are then withdrawn, so that editions disagree."""
    first = BEGINS // HOUR - 6
    while (first := first + dice.randint(1, 14)) < (BEGINS + LONGEST_RUN + 8 * DAY) // HOUR:
        measure = dice.choice(list(VALUES))
        appears = max(0, first - dice.choice((1, 3, 6, 12, 24, 48, 200)))
        withdrawn = dice.randint(appears + 1, first + 1) if dice.random() < 0.3 else first + 24
        hours = range(first, first + dice.randint(1, 5))
        yield Spell(measure, dice.choice(VALUES[measure]), hours, range(appears, withdrawn))


def _fogs(dice):
    first = BEGINS // HOUR - 6
    while (first := first + dice.randint(4, 18)) < (BEGINS + LONGEST_RUN + 2 * DAY) // HOUR:
        withdrawn = first - dice.randint(0, 6) if dice.random() < 0.3 else first + 24
        yield Spell(
            "visibility", dice.choice(FOGS), range(first, first + dice.randint(1, 4)), range(withdrawn)
        )


def _alerts(dice, place):
    issued = BEGINS - 6 * HOUR
    while (issued := issued + int(dice.expovariate(1 / (4 * HOUR))) + 1) < BEGINS + LONGEST_RUN:
        start = issued + dice.choice((0, 0, 0, HOUR, 5 * HOUR, 26 * HOUR))
        end = start + dice.choice((20, 45, 120, 240)) * MINUTE
        leaves = dice.uniform(issued, end) if dice.random() < 0.3 else end
        sent_as = (
            dice.choice(("polygon", "forecast", "county", "fire")) if place.country == "US" else "polygon"
        )
        event = dice.choice(list(ALERTS[place.country]))
        yield Alert(f"{place.name}-{issued}", place, event, (issued, leaves), start, end, sent_as)
