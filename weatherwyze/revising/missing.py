"""The kinds of work and machines that open bookings name and a policy lacks."""

from collections import Counter
from datetime import datetime
from typing import Literal, NamedTuple

from sqlalchemy import Connection, func, select

from weatherwyze.bookings.queries import is_open
from weatherwyze.bookings.tables import bookings, work_orders
from weatherwyze.domain.policy import Policy
from weatherwyze.domain.words import folded

Section = Literal["work", "equipment"]


class Missing(NamedTuple):
    section: Section  # of the policy
    name: str
    bookings: int


def missing_names(connection: Connection, policy: Policy, now: datetime) -> list[Missing]:
    """The most used first."""
    names = [work_orders.c[name] for name in ("work", "incident_type", "work_order_type", "equipment")]
    query = select(*names, func.count()).select_from(bookings.join(work_orders)).where(is_open(now))
    counts, spellings = Counter[tuple[Section, str]](), dict[str, str]()
    for *named, count in connection.execute(query.group_by(*names)):
        work, incident_type, order_type, machine = named
        # A work order's type, such as "Repair", is often too broad to map, so it is a last resort.
        kinds = [name for name in (work, incident_type) if name and name.strip()] or [order_type or ""]
        lacked: list[tuple[Section, str]] = [("work", name) for name in kinds if not policy.find(name)]
        if machine and not policy.find_equipment(machine):
            lacked.append(("equipment", machine))
        spellings |= {folded(name): " ".join(name.split()) for _, name in lacked}
        counts.update({(section, folded(name)): count for section, name in lacked if name.strip()})
    found = [Missing(section, spellings[key], count) for (section, key), count in counts.items()]
    return sorted(found, key=lambda each: (-each.bookings, each.name))
