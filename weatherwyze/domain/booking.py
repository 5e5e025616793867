"""A booking and its work order, as far as the weather is concerned."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal
from uuid import UUID

Progress = Literal["scheduled", "travelling", "on_site", "completed", "cancelled"]

UNDER_WAY: tuple[Progress, ...] = ("travelling", "on_site")
CLOSED: tuple[Progress, ...] = ("completed", "cancelled")


@dataclass(frozen=True, slots=True)
class WorkOrder:
    id: UUID
    name: str | None = None
    address1: str | None = None
    address2: str | None = None
    address3: str | None = None
    city: str | None = None
    state: str | None = None
    postal_code: str | None = None
    country: str | None = None
    latitude: float | None = None
    longitude: float | None = None
    # The functional location's and the service account's, for a work order with none of its own.
    location_latitude: float | None = None
    location_longitude: float | None = None
    location_postal_code: str | None = None
    account_latitude: float | None = None
    account_longitude: float | None = None
    account_postal_code: str | None = None
    # The kind of work is the first of these that the policy knows.
    work: str | None = None
    incident_type: str | None = None
    work_order_type: str | None = None
    synced: bool = False  # it belongs to Dynamics
    readdressed: bool = False  # its postal code has been changed since its coordinates were

    def succeeding(self, old: "WorkOrder") -> "WorkOrder":
        """This one as an edit of `old`."""
        unmoved = self.latitude is not None and (self.latitude, self.longitude) == (
            old.latitude,
            old.longitude,
        )
        recoded = old.readdressed or _bare(old.postal_code) not in ("", _bare(self.postal_code))
        return replace(self, readdressed=unmoved and recoded)


def _bare(postal_code: str | None) -> str:
    """Without its case, its spacing or a ZIP code's last four digits."""
    text = "".join(filter(str.isalnum, postal_code or "")).upper()
    return text[:5] if len(text) == 9 and text.isdigit() else text


@dataclass(frozen=True, slots=True)
class Booking:
    id: UUID
    start: datetime
    end: datetime
    name: str | None = None
    work_order_id: UUID | None = None
    crew: str | None = None
    progress: Progress = "scheduled"
    # May be the technician's position and not the site's.
    latitude: float | None = None
    longitude: float | None = None
    confirmed: datetime | None = None  # when Dynamics last confirmed it; None for a local booking

    @property
    def synced(self) -> bool:
        return self.confirmed is not None
