"""An invented company's bookings, and the weather and alerts that they meet."""

import math
import random
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

from tests.support.harness import DAY, HOUR, MINUTE
from weatherwyze.demo.nws import CELLS_PER_DEGREE
from weatherwyze.demo.places import TOWNS, US_PLACES
from weatherwyze.demo.weather import Box, Conditions, InventedAlert, Town, World
from weatherwyze.domain.booking import Booking, WorkOrder
from weatherwyze.geo.sites import find_site

MORE_TOWNS = (
    ("on", "Kitchener", 43.45, -80.49),
    ("on", "Oshawa", 43.90, -78.86),
    ("on", "Barrie", 44.39, -79.69),
    ("on", "Kingston", 44.26, -76.50),
    ("on", "Sudbury", 46.49, -80.99),
    ("on", "Thunder Bay", 48.40, -89.27),
    ("on", "Peterborough", 44.30, -78.32),
    ("qc", "Trois-Rivières", 46.35, -72.55),
    ("qc", "Saguenay", 48.42, -71.07),
    ("nb", "Moncton", 46.09, -64.78),
    ("nb", "Fredericton", 45.96, -66.64),
    ("pe", "Charlottetown", 46.25, -63.13),
    ("nl", "St. John's", 47.56, -52.75),
    ("mb", "Brandon", 49.85, -99.95),
    ("sk", "Saskatoon", 52.13, -106.67),
    ("ab", "Red Deer", 52.27, -113.81),
    ("ab", "Lethbridge", 49.69, -112.84),
    ("bc", "Victoria", 48.45, -123.38),
    ("bc", "Kelowna", 49.89, -119.49),
    ("bc", "Kamloops", 50.67, -120.33),
    ("bc", "Prince George", 53.92, -122.75),
)
METROPOLISES = {"Toronto", "Montréal", "Vancouver", "Calgary", "Edmonton", "Ottawa"}
METROPOLIS_WEIGHT, METROPOLIS_KM, TOWN_KM = 5, 8, 5  # the distances are standard deviations
REMOTE_SHARE, NORTH = 0.03, Box(54.5, -112, 58, -96)
BOOKINGS_A_CELL = 4
WORK = {
    "outdoor": 25,
    "roofing": 15,
    "driving": 10,
    "indoor": 10,
    "aerial_lift": 10,
    **dict.fromkeys(("tree", "overhead_line", "tower", "scaffold", "crane", "excavation"), 5),
}
LENGTHS_IN_HOURS = (1, 2, 2, 2, 3, 4, 4, 8)
WORKDAY = (8, 17)
REVISED_EVERY = 6 * HOUR
KM_A_DEGREE = 111


class Job(NamedTuple):
    booking: Booking
    order: WorkOrder
    country: str
    zone: ZoneInfo


@lru_cache
def towns():
    more = (
        Town(f"{province}-{900 + number}", name, *at, find_site(*at).time_zone)
        for number, (province, name, *at) in enumerate(MORE_TOWNS)
    )
    return (*TOWNS, *more)


def _near(chance, place, km, country):
    while True:
        north, east = (chance.gauss(0, km / KM_A_DEGREE) for _ in range(2))
        at = place.latitude + north, place.longitude + east / math.cos(math.radians(place.latitude))
        if find_site(*at).country == country:
            return at


def in_town(chance):
    weights = [METROPOLIS_WEIGHT if town.name in METROPOLISES else 1 for town in towns()]
    town = chance.choices(towns(), weights)[0]
    return _near(chance, town, METROPOLIS_KM if town.name in METROPOLISES else TOWN_KM, "CA")


def remote(chance):
    return chance.uniform(NORTH.south, NORTH.north), chance.uniform(NORTH.west, NORTH.east)


def in_canada(chance):
    return remote(chance) if chance.random() < REMOTE_SHARE else in_town(chance)


def in_us_cells(chance, bookings):
    """Makes a chooser of sites, each with coordinates of its own inside one of a fixed set of cells."""
    cells = set()
    while len(cells) < bookings / BOOKINGS_A_CELL:
        at = _near(chance, chance.choice(US_PLACES), 20, "US")
        cell = tuple(math.floor(degrees * CELLS_PER_DEGREE) for degrees in at)
        corners = ((cell[0] + north, cell[1] + east) for north in (0, 1) for east in (0, 1))
        if all(find_site(*(edge / CELLS_PER_DEGREE for edge in at)).country == "US" for at in corners):
            cells.add(cell)
    ordered = sorted(cells)
    return lambda chance: [
        (edge + chance.uniform(0.1, 0.9)) / CELLS_PER_DEGREE for edge in chance.choice(ordered)
    ]


def job(chance, where, day):
    """A booking in the site's working hours on that date, starting on the hour or the half."""
    latitude, longitude = (round(degrees, 5) for degrees in where(chance))
    site, hours = find_site(latitude, longitude), chance.choice(LENGTHS_IN_HOURS)
    zone, (opens, closes) = ZoneInfo(site.time_zone), WORKDAY
    opening = datetime(day.year, day.month, day.day, opens, tzinfo=zone).astimezone(ZoneInfo("UTC"))
    start = opening + 30 * MINUTE * chance.randint(0, 2 * (closes - opens - hours))
    work = chance.choices(list(WORK), list(WORK.values()))[0]
    order_id, booking_id = (UUID(int=chance.getrandbits(128)) for _ in range(2))
    order = WorkOrder(order_id, "00420", latitude=latitude, longitude=longitude, work=work)
    booking = Booking(booking_id, start, start + hours * HOUR, "Job", order_id, "Crew 4")
    return Job(booking, order, site.country, zone)


def last_revision(now):
    return now - timedelta(seconds=now.timestamp() % REVISED_EVERY.total_seconds())


@lru_cache(maxsize=200_000)
def _conditions(latitude, longitude, hour, revised):
    """Fronts cross from the west every four days or so. Each revision moves them by an hour or two."""
    hours = hour.timestamp() / 3600 + 1.5 * math.sin(revised.timestamp())
    front = math.sin(hours / 15 - longitude / 6 + latitude / 9) * (
        0.75 + 0.25 * math.sin(longitude + latitude)
    )
    sun = math.cos((hour.hour + longitude / 15 - 15) * math.tau / 24)
    wind, wet = round(13 + 3 * sun + 5 * front + 14 * max(0, front) ** 4), front > 0.8
    temperature = round(14 + 5 * sun - 4 * front - 0.6 * (latitude - 42))
    return Conditions(
        temperature,
        temperature - (1 if wet else 8),
        wind,
        round(1.6 * wind),
        thunder_percent=40 if front > 0.9 and sun > 0 else 0,
        rain_mm=1.2 if wet else 0,
    )


def _alerts(began):
    def alert(country, event, place, after, hours):
        area, start = Box.around(place.latitude, place.longitude, 0.4), began + after * HOUR
        name = f"invented-{place.name}"
        return InventedAlert(name, country, event, area, start, start + hours * HOUR, issued=start - 6 * HOUR)

    return [
        alert("US", "High Wind Warning", US_PLACES[12], 2, 12),
        alert("US", "Wind Advisory", US_PLACES[10], 22, 10),
        alert("US", "Flood Watch", US_PLACES[9], 8, DAY / HOUR),
        alert("CA", "wind warning", TOWNS[9], 4, 8),
        alert("CA", "rainfall warning", TOWNS[14], 20, 18),
    ]


def world(clock):
    def weather(latitude, longitude, hour):
        return _conditions(round(latitude), round(longitude), hour, last_revision(clock()))

    return World(clock, weather, _alerts(clock()), list(towns()), list(US_PLACES))


def jobs(bookings, countries, first_day, days):
    """A seventh of `bookings` on each day, a fifth of them in Canada."""
    found = []
    for country in countries:
        chance = random.Random(country)
        count = bookings // 5 if country == "CA" else bookings - bookings // 5
        where = in_canada if country == "CA" else in_us_cells(chance, count)
        found += [job(chance, where, first_day + n * 7 // count * DAY) for n in range(count * days // 7)]
    return found
