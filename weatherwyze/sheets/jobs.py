"""A row as a booking, and the facts by which the two are compared."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple
from uuid import UUID, uuid5

from weatherwyze.bookings.local_edits import keeping_tailoring
from weatherwyze.bookings.queries import StoredBooking
from weatherwyze.domain.booking import UNDER_WAY, Booking, Progress, WorkOrder
from weatherwyze.domain.question import Site
from weatherwyze.domain.spans import Span
from weatherwyze.domain.words import folded
from weatherwyze.geo.sites import site_of_booking
from weatherwyze.sheets import SheetRow

_NAMESPACE = UUID("6f1d3c0a-52b7-4e39-9a41-c7e08b5d2f64")
_PLACED_BY = ("latitude", "longitude", "postal_code", "country")


class SheetBooking(NamedTuple):
    booking: Booking
    order: WorkOrder


class Place(NamedTuple):
    latitude: float | None
    longitude: float | None
    postal_code: str | None
    country: str | None


class Job(NamedTuple):
    """All that a list can say of a booking."""

    name: str | None
    work_order: str | None
    window: Span
    place: Place
    crew: str | None
    work: tuple[str, ...]
    height: float | None
    equipment: str | None
    customer: str | None
    daily_hours: str | None
    progress: Progress

    @property
    def label(self) -> str:
        return self.name or self.work_order or ""

    def differences(self, other: "Job") -> list[str]:
        return [name for name, ours, theirs in zip(self._fields, self, other, strict=True) if ours != theirs]


def job_of(booking: Booking, order: WorkOrder | None) -> Job:
    order = order or WorkOrder(booking.id)
    # A booking's own pair follows its technician, so it counts only where nothing else gives the place.
    placed = booking if order.latitude is None and order.postal_code is None else order
    return Job(
        booking.name,
        order.name,
        Span(booking.start, booking.end),
        Place(placed.latitude, placed.longitude, order.postal_code, order.country),
        booking.crew,
        tuple(filter(None, (order.work, order.incident_type, order.work_order_type))),
        order.height,
        order.equipment,
        order.customer,
        booking.daily_hours,
        booking.progress,
    )


def booking_of(row: SheetRow, booking_id: UUID | None = None) -> SheetBooking:
    """For a row with no `problem`. Each booking has its own work order, so no row can move another's site."""
    assert row.start and row.end
    booking_id = booking_id or key_of(row)
    order = _order_of(row, booking_id)
    booking = Booking(
        booking_id,
        row.start,
        row.end,
        row.name or None,
        order.id,
        row.crew or None,
        row.progress,
        latitude=row.booking_latitude,
        longitude=row.booking_longitude,
        daily_hours=row.tailoring.stored_hours,
    )
    return SheetBooking(booking, order)


def _order_of(row: SheetRow, booking_id: UUID) -> WorkOrder:
    return WorkOrder(
        own_order_id(booking_id),
        row.work_order or None,
        postal_code=row.postal_code,
        country=row.country or None,
        latitude=row.latitude,
        longitude=row.longitude,
        work=row.work or None,
        incident_type=row.incident_type or None,
        work_order_type=row.work_order_type or None,
        height=row.tailoring.height,
        equipment=row.tailoring.equipment,
        customer=row.tailoring.customer,
    )


def own_order_id(booking_id: UUID) -> UUID:
    return uuid5(booking_id, "work order")


def site_of_job(job: Job) -> Site:
    return _site_of(job.place)


def site_of_row(row: SheetRow) -> Site:
    if row.latitude is None and row.postal_code is None:
        return _site_of(Place(row.booking_latitude, row.booking_longitude, None, None))
    return _site_of(Place(row.latitude, row.longitude, row.postal_code, row.country or None))


def _site_of(place: Place) -> Site:
    any_id, any_time = UUID(int=0), datetime.min.replace(tzinfo=UTC)
    return site_of_booking(Booking(any_id, any_time, any_time), WorkOrder(any_id, **place._asdict()))


def zone_of(row: SheetRow) -> str:
    """The site's, or for a row with no place, the one that it was written in."""
    site = site_of_row(row)
    return site.time_zone if site.position else row.zone


def as_edit(entry: SheetBooking, stored: StoredBooking) -> SheetBooking:
    """A row in place of a stored booking, with its progress and any tailoring that the row leaves out."""
    # An empty cell could be taken to clear a value, but a file that was made before someone gave the
    # height on the booking's page would then loosen its limits unseen.
    hours = entry.booking.daily_hours or stored.booking.daily_hours
    # A crew that has reported in knows better than a file does.
    progress = stored.booking.progress if stored.booking.progress in UNDER_WAY else entry.booking.progress
    booking = replace(entry.booking, progress=progress, daily_hours=hours)
    return SheetBooking(booking, _order_as_edit(entry.order, stored.order) if stored.order else entry.order)


def _order_as_edit(order: WorkOrder, old: WorkOrder) -> WorkOrder:
    """Old coordinates stay in doubt. No sheet gives a tenant's account or asset, so their limits stay."""
    order = replace(order, account_name=old.account_name, asset_name=old.asset_name)
    if old.id == order.id and all(getattr(old, name) == getattr(order, name) for name in _PLACED_BY):
        order = replace(order, address1=old.address1, city=old.city, state=old.state)
        return keeping_tailoring(order.succeeding(old), old)
    if old.id != order.id and (order.latitude, order.longitude) == (old.latitude, old.longitude):
        order = replace(order, postal_code=order.postal_code or old.postal_code)
    # A sheet has no street or city, so it changes neither.
    edited = replace(order, address1=old.address1, city=old.city).succeeding(old)
    return keeping_tailoring(replace(edited, address1=None, city=None), old)


def key_of(row: SheetRow) -> UUID:
    """The same for the same row in any file. Stored bookings have these as ids, so it must never change."""
    if row.booking_id:
        return row.booking_id
    if row.reference:
        return uuid5(_NAMESPACE, folded(row.reference))
    # The tailoring is left out, so that a file which gains a height tightens the booking that it made.
    texts = (row.name, row.work_order, row.crew, row.work, row.incident_type, row.work_order_type)
    place = (row.latitude, row.longitude, row.postal_code, row.booking_latitude, row.booking_longitude)
    return uuid5(_NAMESPACE, repr((str(row.start), str(row.end), *place, *map(folded, texts))))
