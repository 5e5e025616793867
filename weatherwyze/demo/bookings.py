"""The demo's invented bookings: a contractor's next few days, whenever the demo is started."""

from collections.abc import Iterator
from datetime import UTC, datetime, time
from typing import NamedTuple
from uuid import NAMESPACE_OID, uuid5

from weatherwyze.demo.places import TOWNS, US_PLACES
from weatherwyze.demo.scenario import JAMES_BAY, WINDSOR
from weatherwyze.domain.booking import Booking, Progress, WorkOrder
from weatherwyze.domain.spans import DAY, HOUR
from weatherwyze.geo.time_zones import time_zone_at, zone_named
from weatherwyze.people.crews import Crew

_POSITIONS = {
    **{place.name: (place.latitude, place.longitude) for place in US_PLACES},
    **{town.name: (town.latitude, town.longitude) for town in TOWNS},
    "Windsor": (WINDSOR.latitude, WINDSOR.longitude),
    "James Bay": (JAMES_BAY.latitude, JAMES_BAY.longitude),
}
_ZONE_OF_THE_UNPLACED = "America/Detroit"
_WEST_OF = -90  # degrees of longitude
_FIRST_WORK_ORDER = 20411


class Next(NamedTuple):
    """The next time that the site's clocks show this hour, or so many days after that."""

    hour: int
    days_later: int = 0


class Job(NamedTuple):
    name: str
    town: str
    work: str
    crew: int
    start: Next | int  # a number is hours from now, for a job that must meet one of the weather's stories
    hours: int
    progress: Progress = "scheduled"
    postal_code: str | None = None


JOBS = (
    Job("Replace sector antenna", "Oklahoma City", "tower", 7, -1, 5, "on_site"),
    Job("Warehouse roof, bay 3", "Chicago", "roofing", 4, 4, 5),
    Job("Réfection de toiture, bloc B", "Montréal", "roofing", 12, Next(8), 6),
    Job("Grain terminal roof patch", "Fargo", "roofing", 9, Next(7), 4),
    Job("Lift rooftop chiller", "Denver", "crane", 15, Next(9), 5),
    Job("Pole transfer, new customer", "", "overhead_line", 3, Next(13), 3),
    Job("Plant roof membrane", "Windsor", "roofing", 11, 0, 6, "travelling"),
    Job("Parking lot lighting", "Windsor", "aerial_lift", 16, Next(13), 4),
    Job("Solar field string test", "Phoenix", "outdoor", 18, Next(10), 6),
    Job("Irrigation main repair", "Phoenix", "excavation", 19, Next(7, 1), 5),
    Job("Clinic roof leak", "Detroit", "roofing", 1, -1, 4, "on_site"),
    Job("Restore feeder 12", "Toledo", "overhead_line", 2, -2, 6, "on_site"),
    Job("Deliver transformer", "Columbus", "driving", 5, 0, 3, "travelling"),
    Job("Fibre splice, data hall", "Chicago", "indoor", 6, Next(9), 4),
    Job("School gutter repair", "Ann Arbor", "roofing", 1, Next(10), 3, postal_code="48104"),
    Job("Clear line easement", "Grand Rapids", "tree", 8, Next(7), 8),
    Job("Water service trench", "Cleveland", "excavation", 10, Next(8), 7),
    Job("Facade scaffold, phase 2", "Pittsburgh", "scaffold", 13, Next(7), 8),
    Job("Streetlight heads", "Albany", "aerial_lift", 14, 0, 5, "on_site"),
    Job("Library roof survey", "Boston", "roofing", 17, 3, 4),
    Job("Small cell install", "Atlanta", "aerial_lift", 20, Next(8), 6),
    Job("Substation fence", "Dallas", "outdoor", 21, Next(7), 8),
    Job("Set precast vault", "Kansas City", "crane", 22, Next(10), 4),
    Job("Meter bank swap", "Minneapolis", "indoor", 23, Next(8), 4),
    Job("Microwave dish alignment", "Sacramento", "tower", 24, Next(9), 4),
    Job("Remove storm-damaged fir", "Seattle", "tree", 25, Next(8), 6),
    Job("Condo roof drains", "Toronto", "roofing", 26, Next(9), 4),
    Job("Remplacement de poteau", "Québec", "overhead_line", 27, Next(8), 5),
    Job("Gas service trench", "Calgary", "excavation", 28, Next(8), 6),
    Job("Camp generator service", "James Bay", "outdoor", 29, Next(10), 4),
    Job("Harbour sign install", "Halifax", "aerial_lift", 30, Next(13), 3),
    Job("Depot roof inspection", "Detroit", "roofing", 1, Next(8, 1), 4),
    Job("Reconductor span 44", "Toledo", "overhead_line", 2, Next(7, 1), 8),
    Job("Trim around feeder 9", "Grand Rapids", "tree", 8, Next(7, 1), 8),
    Job("Rooftop unit swap", "Columbus", "crane", 5, Next(9, 1), 3),
    Job("Strike scaffold", "Pittsburgh", "scaffold", 13, Next(7, 2), 6),
    Job("Obstruction light repair", "Oklahoma City", "tower", 7, Next(9, 2), 4),
    Job("Duct bank, phase 1", "Atlanta", "excavation", 20, Next(7, 3), 8),
    Job("Stadium lighting relamp", "Cleveland", "aerial_lift", 10, Next(8, 4), 6),
    Job("Annual tower inspection", "Dallas", "tower", 21, Next(8, 9), 6),
)


def demo_bookings(now: datetime) -> Iterator[tuple[Booking, WorkOrder]]:
    for number, job in enumerate(JOBS, _FIRST_WORK_ORDER):
        position = _POSITIONS.get(job.town)
        latitude, longitude = position if position and not job.postal_code else (None, None)
        order = WorkOrder(
            uuid5(NAMESPACE_OID, f"demo work order {number}"),
            f"WO-{number}",
            city=job.town or None,
            postal_code=job.postal_code,
            latitude=latitude,
            longitude=longitude,
            work=job.work,
        )
        start = _start(job.start, position, now)
        booking_id, end = uuid5(order.id, "booking"), start + job.hours * HOUR
        yield Booking(booking_id, start, end, job.name, order.id, f"Crew {job.crew}", job.progress), order


def demo_crews() -> Iterator[Crew]:
    """Their numbers are in the range that is kept for fiction."""
    for number, town in {job.crew: job.town for job in JOBS}.items():
        longitude = _POSITIONS.get(town, (0, 0))[1]
        territory, line = ("West", 198) if longitude < _WEST_OF else ("East", 199)
        yield Crew(
            f"Crew {number}",
            f"+1313555{100 + number:04}",
            language="fr" if town in ("Montréal", "Québec", "James Bay") else "en",
            territory=territory,
            supervisor_name=f"{territory} supervisor",
            supervisor_phone=f"+1313555{line:04}",
        )


def _start(start: Next | int, position: tuple[float, float] | None, now: datetime) -> datetime:
    if isinstance(start, int):
        return now.replace(minute=0, second=0, microsecond=0) + start * HOUR
    zone = time_zone_at(*position) if position else zone_named(_ZONE_OF_THE_UNPLACED)
    today = datetime.combine(now.astimezone(zone).date(), time(start.hour), zone)
    return (today + (start.days_later + (today <= now)) * DAY).astimezone(UTC)
