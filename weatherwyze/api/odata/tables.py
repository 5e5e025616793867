"""The two tables under Dataverse's names. What is not listed here cannot be read, filtered or written."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, FromClause, case

from weatherwyze.api.odata import values
from weatherwyze.api.odata.errors import BadRequest, quoted
from weatherwyze.api.odata.values import Kind
from weatherwyze.bookings import local_edits
from weatherwyze.bookings.local_edits import Expected
from weatherwyze.bookings.tables import bookings, work_orders
from weatherwyze.bookings.verdicts import is_shown, shown_status
from weatherwyze.domain.words import Language
from weatherwyze.policy.values import write_height
from weatherwyze.text import phrases

WORK_ORDER = "msdyn_workorder"  # the name of a booking's lookup


class Reading(NamedTuple):
    """What decides how a stored verdict reads."""

    policy_digest: str
    now: datetime
    language: Language


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: Kind
    source: ColumnElement[Any] | Callable[[Reading], ColumnElement[Any]]
    about: str | None = None
    field: str | None = None  # of Booking or WorkOrder; None when the column is read-only
    accepts: Any = None  # the type of what a client may write
    written_as: str | None = None  # when that differs from the name

    def sql(self, reading: Reading) -> ColumnElement[Any]:
        return self.source if isinstance(self.source, ColumnElement) else self.source(reading)

    def shown(self, stored: Any) -> Any:
        return write_height(stored) if self.kind is Kind.HEIGHT and stored is not None else stored


@dataclass(frozen=True, eq=False)
class Table:
    logical_name: str
    noun: str
    rows: FromClause
    version: ColumnElement[int]
    columns: tuple[Column, ...]  # the key first
    save: Callable[[Connection, UUID, Mapping[str, Any], Expected, datetime], bool]
    delete: Callable[[Connection, UUID, Expected, datetime], None]
    example: Mapping[str, Any]
    work_order: "Table | None" = None

    @property
    def set_name(self) -> str:
        return f"{self.logical_name}s"

    @property
    def key(self) -> Column:
        return self.columns[0]

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def column(self, name: str) -> Column:
        if name not in self._by_name:
            known = ", ".join(self._by_name)
            raise BadRequest(f"{self.logical_name} has no column {quoted(name)}; it has {known}")
        return self._by_name[name]

    def reach(self, path: str) -> Column:
        """One of its own columns, or one of its work order's, as in msdyn_workorder/msdyn_name."""
        lookup, slash, name = path.partition("/")
        if slash and lookup == WORK_ORDER and self.work_order:
            return self.work_order.column(name)
        return self.column(path)


def _text(name: str, stored: ColumnElement[Any], about: str | None = None) -> Column:
    return Column(name, Kind.TEXT, stored, about, stored.key, values.Label | None)


def _position(table: FromClause, about: str) -> tuple[Column, Column]:
    return (
        Column("msdyn_latitude", Kind.NUMBER, table.c.latitude, about, "latitude", values.Latitude | None),
        Column("msdyn_longitude", Kind.NUMBER, table.c.longitude, None, "longitude", values.Longitude | None),
    )


def _status(reading: Reading) -> ColumnElement[str]:
    return shown_status(reading.policy_digest, reading.now)


def _summary(reading: Reading) -> ColumnElement[str]:
    """Falls back as `unshown_summary` does, so that the words of an expired Go match no filter either."""
    return case(
        (is_shown(reading.policy_digest, reading.now), bookings.c.summary),
        (bookings.c.status.is_not(None), phrases.LAPSED.say(reading.language)),
        else_=phrases.NOT_YET.say(reading.language),
    )


def _valid_until(reading: Reading) -> ColumnElement[datetime]:
    return case((is_shown(reading.policy_digest, reading.now), bookings.c.valid_until))


_SYNCED = "True when the row belongs to Dynamics. Only what tailors its limits can then be changed here."

WORK_ORDERS = Table(
    "msdyn_workorder",
    "work order",
    work_orders,
    work_orders.c.version,
    (
        Column("msdyn_workorderid", Kind.GUID, work_orders.c.id, None, "id", UUID),
        _text("msdyn_name", work_orders.c.name),
        _text("msdyn_address1", work_orders.c.address1),
        _text("msdyn_address2", work_orders.c.address2),
        _text("msdyn_address3", work_orders.c.address3),
        _text("msdyn_city", work_orders.c.city),
        _text("msdyn_stateorprovince", work_orders.c.state),
        Column(
            "msdyn_postalcode",
            Kind.TEXT,
            work_orders.c.postal_code,
            "Places the site when there are no coordinates.",
            "postal_code",
            values.PostalCode | None,
        ),
        _text("msdyn_country", work_orders.c.country),
        *_position(work_orders, "The site. 0,0 counts as missing."),
        _text("wwz_work", work_orders.c.work, "A kind of work in the policy, or one of its aliases."),
        _text("wwz_incidenttype", work_orders.c.incident_type, "Its name; applies beside wwz_work."),
        _text("wwz_workordertype", work_orders.c.work_order_type, "Its name; applies beside wwz_work."),
        Column(
            "wwz_height",
            Kind.HEIGHT,
            work_orders.c.height,
            "Of the work above the ground, with its unit: 200 ft or 60 m. Wind is estimated there.",
            "height",
            values.Height | None,
        ),
        _text("wwz_equipment", work_orders.c.equipment, "A machine in the policy, whose limits apply too."),
        _text("wwz_customer", work_orders.c.customer, "Its limits apply too, if the policy has any."),
        Column("wwz_synced", Kind.BOOLEAN, work_orders.c.synced, _SYNCED),
        Column("modifiedon", Kind.TIME, work_orders.c.modified),
    ),
    local_edits.save_work_order,
    local_edits.delete_work_order,
    {"msdyn_name": "00420", "msdyn_latitude": 42.33, "msdyn_longitude": -83.05, "wwz_work": "roofing"},
)

BOOKINGS = Table(
    "bookableresourcebooking",
    "booking",
    bookings.outerjoin(work_orders),
    bookings.c.version,
    (
        Column("bookableresourcebookingid", Kind.GUID, bookings.c.id, None, "id", UUID),
        _text("name", bookings.c.name),
        Column("starttime", Kind.TIME, bookings.c.start, "Includes the drive.", "start", values.WholeSecond),
        Column("endtime", Kind.TIME, bookings.c.end, "At most 14 days later.", "end", values.WholeSecond),
        Column(
            f"_{WORK_ORDER}_value",
            Kind.GUID,
            bookings.c.work_order_id,
            "The work order, which gives the site and the kind of work.",
            "work_order_id",
            values.WorkOrderAddress | None,
            written_as=f"{WORK_ORDER}@odata.bind",
        ),
        *_position(bookings, "May be the technician's position, so it can stop work and never clear it."),
        _text("wwz_crew", bookings.c.crew),
        Column(
            "wwz_dailyhours",
            Kind.TEXT,
            bookings.c.daily_hours,
            "The hours that are worked each day, on the site's clocks: 07:00-18:00. Null is every hour.",
            "daily_hours",
            values.DailyHours | None,
        ),
        Column(
            "wwz_fieldservicestatus",
            Kind.NUMBER,
            case(values.STATUS_NUMBERS, value=bookings.c.progress),
            "690970000 Scheduled, 690970001 Traveling, 690970002 On Break (kept as In Progress), "
            "690970003 In Progress, 690970004 Completed, 690970005 Canceled.",
            "progress",
            values.StatusNumber,
        ),
        Column("wwz_status", Kind.TEXT, _status, "go, caution, stop or unknown."),
        Column("wwz_summary", Kind.TEXT, _summary),
        Column("wwz_validuntil", Kind.TIME, _valid_until, "From then, read a go or a caution as unknown."),
        Column("wwz_synced", Kind.BOOLEAN, bookings.c.confirmed.is_not(None), _SYNCED),
        Column("modifiedon", Kind.TIME, bookings.c.modified),
    ),
    local_edits.save_booking,
    local_edits.delete_booking,
    {
        "name": "Roof repair",
        "starttime": "2027-01-05T13:00:00Z",
        "endtime": "2027-01-05T17:00:00Z",
        f"{WORK_ORDER}@odata.bind": "/msdyn_workorders(00000000-0000-4000-8000-000000000420)",
    },
    WORK_ORDERS,
)

TABLES = (BOOKINGS, WORK_ORDERS)
