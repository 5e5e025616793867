"""Moves, corrects and removes a local booking under a name. Run each inside one write transaction."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, tzinfo
from typing import Any, get_args
from uuid import UUID, uuid4

from sqlalchemy import Connection

from weatherwyze.board.quick_check import BadField
from weatherwyze.bookings import local_edits
from weatherwyze.bookings.acts import add_acts
from weatherwyze.bookings.local_edits import BelongsToDynamics, Expected, NoSuchRow, WrongVersion
from weatherwyze.bookings.queries import StoredBooking, bookings_by_id
from weatherwyze.checking.tailoring import edition_of, read_name
from weatherwyze.domain.acts import Act, Edit, EditedField
from weatherwyze.domain.booking import Progress, WorkOrder
from weatherwyze.domain.policy import Policy
from weatherwyze.domain.question import BadQuestion, Site, window_of
from weatherwyze.domain.spans import Span
from weatherwyze.geo.sites import site_of_booking
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.text.typed_coordinates import read_coordinates
from weatherwyze.text.typed_times import read_time

FIELDS: tuple[EditedField, ...] = get_args(EditedField)
Values = dict[EditedField, Any]

_OF_THE_ORDER = ("work", "address1", "city", "state", "postal_code")
_TIMES: tuple[EditedField, ...] = ("start", "end")


def wall_time(moment: datetime, zone: tzinfo) -> str:
    """For a form's date and time field."""
    return f"{moment.astimezone(zone):%Y-%m-%dT%H:%M}"


def written(stored: StoredBooking, readers_zone: tzinfo) -> dict[EditedField, str]:
    """Each field as the form shows it."""
    values, zone = _values(stored), _zone(site_of_booking(stored.booking, stored.order), readers_zone)
    return {name: wall_time(v, zone) if name in _TIMES else _text(v) for name, v in values.items()}


def correct(
    connection: Connection,
    key: UUID,
    typed: Mapping[EditedField, str],
    edition_seen: str,
    readers_zone: tzinfo,
    policy: Policy,
    by: str,
    now: datetime,
) -> None:
    """`typed` has only the fields that the editor changed."""
    stored = _local_booking(connection, key)
    old_site, shown = site_of_booking(stored.booking, stored.order), written(stored, readers_zone)
    new = {name: _read(name, text, policy) for name, text in typed.items() if name not in _TIMES}
    site = _site_after(stored, new)
    if site.position is None and {"coordinates", "postal_code"} & new.keys():
        raise BadField("coordinates" if "coordinates" in new else "postal_code")
    # The form says that its times are the site's, so a job that changes zone keeps its clock times.
    has_changed_zone = old_site.position and site.time_zone != old_site.time_zone
    for name in _TIMES:
        if name in typed or has_changed_zone:
            try:
                new[name] = read_time(typed.get(name, shown[name]), _zone(site, readers_zone), now)
            except BadQuestion:
                raise BadField(name) from None
    _save(connection, stored, new, edition_seen, by, now)


def move(connection: Connection, key: UUID, slot: Span, edition_seen: str, by: str, now: datetime) -> None:
    """The slot's verdict is not kept: the booking is judged again."""
    _save(
        connection,
        _local_booking(connection, key),
        {"start": slot.start, "end": slot.end},
        edition_seen,
        by,
        now,
    )


def remove(connection: Connection, key: UUID, by: str, now: datetime) -> None:
    """One that is already gone, as after a double click, is no error."""
    if bookings_by_id(connection, [key]):
        local_edits.delete_booking(connection, key, Expected(), now)
        add_acts(connection, [(key, Act(time=now, kind="removed", by=by))])


def _local_booking(connection: Connection, key: UUID) -> StoredBooking:
    stored = bookings_by_id(connection, [key]).get(key)
    if stored is None:
        raise NoSuchRow("booking", key)
    if stored.booking.synced:
        raise BelongsToDynamics(f"booking {key} is synced from Dynamics; change it there")
    return stored


def _save(
    connection: Connection, stored: StoredBooking, new: Values, edition_seen: str, by: str, now: datetime
) -> None:
    key, old = stored.booking.id, _values(stored)
    changed = {name: new[name] for name in FIELDS if name in new and new[name] != old[name]}
    if not changed:  # as after a double click
        return
    if edition_of(stored) != edition_seen:
        raise WrongVersion(f"booking {key} has changed since it was read; read it again")
    try:
        window_of(*((old | changed)[name] for name in _TIMES))
    except BadQuestion:
        raise BadField("length") from None
    of_order = _of_the_order(changed)
    of_booking: dict[str, Any] = {n: v for n, v in changed.items() if n not in ("coordinates", *of_order)}
    if of_order:
        of_booking["work_order_id"] = order_id = stored.booking.work_order_id or uuid4()
        local_edits.save_work_order(connection, order_id, of_order, Expected(), now)
    local_edits.save_booking(connection, key, of_booking, Expected(), now)
    edits = tuple(Edit(field=name, old=_text(old[name]), new=_text(v)) for name, v in changed.items())
    add_acts(connection, [(key, Act(time=now, kind="edited", by=by, edits=edits))])


def _values(stored: StoredBooking) -> Values:
    order = stored.order or WorkOrder(stored.booking.id)
    pair = (order.latitude, order.longitude)
    plain: Values = {
        name: getattr(order if name in _OF_THE_ORDER else stored.booking, name)
        for name in FIELDS
        if name != "coordinates"
    }
    return plain | {"coordinates": None if None in pair else pair}


def _of_the_order(values: Values) -> dict[str, Any]:
    columns: dict[str, Any] = {name: value for name, value in values.items() if name in _OF_THE_ORDER}
    if "coordinates" in values:
        columns["latitude"], columns["longitude"] = values["coordinates"] or (None, None)
    return columns


def _site_after(stored: StoredBooking, new: Values) -> Site:
    order = replace(stored.order or WorkOrder(stored.booking.id), **_of_the_order(new))
    return site_of_booking(stored.booking, order)


def _read(name: EditedField, text: str, policy: Policy) -> object:
    try:
        line = read_name(text)
    except BadQuestion:
        raise BadField(name) from None
    if name == "coordinates" and line:
        if position := read_coordinates(line):
            return position
        raise BadField(name)
    if (name == "progress" and line not in get_args(Progress)) or (name == "work" and not policy.find(line)):
        raise BadField(name)
    return line or None


def _text(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(f"{degrees:.7f}".rstrip("0").rstrip(".") for degrees in value)
    return value.isoformat() if isinstance(value, datetime) else str(value or "")


def _zone(site: Site, readers: tzinfo) -> tzinfo:
    return zone_named(site.time_zone) if site.position else readers
