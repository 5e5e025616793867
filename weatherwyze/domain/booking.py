"""A booking and its work order, as far as the weather is concerned."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal
from unicodedata import normalize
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
    # Every kind of work that these name applies.
    work: str | None = None
    incident_type: str | None = None
    work_order_type: str | None = None
    synced: bool = False  # it belongs to Dynamics
    # What has changed since its coordinates did, or since a dispatcher confirmed them.
    readdressed: bool = False  # its postal code
    street_or_city_changed: bool = False
    height: float | None = None  # of the work above the ground, in metres
    equipment: str | None = None
    customer: str | None = None
    # Its service account and its asset in Dynamics. Their limits apply beside those of the two above.
    account_id: UUID | None = None
    account_name: str | None = None
    asset_id: UUID | None = None
    asset_name: str | None = None

    def succeeding(self, old: "WorkOrder") -> "WorkOrder":
        """This one as an edit of `old`. Clearing a line counts, or a refill would hide a change."""
        unmoved = self._coordinates is not None and self._coordinates == old._coordinates
        recoded = _bare_code(old.postal_code) not in ("", _bare_code(self.postal_code))
        lines = ((old.address1, self.address1), (old.city, self.city))
        rewritten = any(_bare(before) not in ("", _bare(after)) for before, after in lines)
        return replace(
            self,
            readdressed=unmoved and (old.readdressed or recoded),
            street_or_city_changed=unmoved and (old.street_or_city_changed or rewritten),
        )

    @property
    def _coordinates(self) -> tuple[float, float] | None:
        """The pair that places it, to the five decimals that Dynamics keeps. A failed geocode leaves 0,0."""
        for latitude, longitude in (
            (self.latitude, self.longitude),
            (self.location_latitude, self.location_longitude),
            (self.account_latitude, self.account_longitude),
        ):
            if latitude is not None and longitude is not None and (latitude or longitude):
                return round(latitude, 5), round(longitude, 5)
        return None


def _bare(text: str | None) -> str:
    """Without its case, accents, spacing or punctuation."""
    return "".join(filter(str.isalnum, normalize("NFKD", text or ""))).casefold()


def _bare_code(postal_code: str | None) -> str:
    """Also without a ZIP code's last four digits."""
    text = _bare(postal_code)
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
    daily_hours: str | None = None  # as in "07:00-18:00", at the site

    @property
    def synced(self) -> bool:
        return self.confirmed is not None
