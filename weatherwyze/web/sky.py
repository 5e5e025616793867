"""What was seen near a site, as the pages show it: lightning with its wait, and stations' reports."""

from datetime import datetime
from typing import NamedTuple

from weatherwyze.domain.findings import Breach
from weatherwyze.domain.limits import Level
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.spans import MINUTE
from weatherwyze.domain.verdict import Verdict
from weatherwyze.text.quantities import distance
from weatherwyze.text.speaker import Speaker
from weatherwyze.web.visit import Visit


class Lightning(NamedTuple):
    level: Level
    seen: str  # its distance and direction, and the time of the last flash
    wait_until: datetime
    wait_until_text: str


class Station(NamedTuple):
    text: str
    reported: datetime


class Sky(NamedTuple):
    lightning: Lightning | None = None
    stations: tuple[Station, ...] = ()


def sky_of(visit: Visit, verdict: Verdict | None) -> Sky:
    observed = [breach for breach in verdict.breaches if breach.observed] if verdict else []
    if not (verdict and observed):
        return Sky()
    speaker = visit.speaker(verdict)
    return Sky(_lightning(speaker, observed), _stations(visit, speaker, observed))


def _lightning(speaker: Speaker, observed: list[Breach]) -> Lightning | None:
    """One countdown, the Stop's if there is one: with two, a crew could follow the shorter."""
    flashes = (breach for breach in observed if breach.measure is Measure.LIGHTNING)
    worst = max(flashes, key=lambda breach: (breach.level == "stop", breach.hazard.end), default=None)
    if worst is None:
        return None
    end = worst.hazard.end
    rounded_up = end + (end.replace(second=0, microsecond=0) - end) % MINUTE
    return Lightning(worst.level, speaker.reading(worst)[0], end, speaker.times.moment(rounded_up))


def _stations(visit: Visit, speaker: Speaker, observed: list[Breach]) -> tuple[Station, ...]:
    sightings = sorted(breach.sighting for breach in observed if breach.sighting and breach.sighting.station)
    latest = {sighting.station: sighting for sighting in sightings}
    return tuple(
        Station(
            visit.gettext(
                "Weather station {station}, {distance} away, at {time}",
                station=name,
                distance=distance(sighting.km, speaker.units, speaker.language),
                time=speaker.times.moment(sighting.at),
            ),
            sighting.at,
        )
        for name, sighting in latest.items()
    )
