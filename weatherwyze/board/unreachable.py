"""The crews that have work, and that a Stop would not reach."""

from collections import Counter
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from weatherwyze.answering.gateways import Medium
from weatherwyze.bookings.queries import is_open
from weatherwyze.bookings.tables import bookings
from weatherwyze.domain.words import folded
from weatherwyze.people.crews import Crew, crews_named


class Unreachable(NamedTuple):
    name: str  # empty for the bookings that name no crew
    open_bookings: int
    crew: Crew | None


def unreachable_crews(connection: Connection, now: datetime, media: Collection[Medium]) -> list[Unreachable]:
    """`media` are those that have a gateway. The crews with the most open bookings come first."""
    counted = select(bookings.c.crew, func.count()).where(is_open(now)).group_by(bookings.c.crew)
    spellings: dict[str, str] = {}
    counts = Counter[str]()
    for name, count in sorted(((name or "").strip(), count) for name, count in connection.execute(counted)):
        counts[spellings.setdefault(folded(name), name)] += count
    known = crews_named(connection, counts)
    return [
        Unreachable(name, count, known.get(name))
        for name, count in counts.most_common()
        if name not in known or not _is_reached(known[name], media)
    ]


def _is_reached(crew: Crew, media: Collection[Medium]) -> bool:
    return bool((crew.phone and "sms" in media) or (crew.email and "email" in media))
