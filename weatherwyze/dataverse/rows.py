"""Turns a tenant's rows into bookings and work orders."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated, Any
from uuid import UUID

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from weatherwyze.dataverse.errors import DataverseError
from weatherwyze.dataverse.order_details import Details, Named
from weatherwyze.dataverse.synced import Reading
from weatherwyze.domain.booking import Booking, Progress, WorkOrder
from weatherwyze.domain.question import YEARS
from weatherwyze.domain.spans import DAY, MINUTE

# Tenants add and rename statuses, and each has one of these numbers.
FIELD_SERVICE_PROGRESS: dict[int | None, Progress] = {
    690970000: "scheduled",
    690970001: "travelling",
    690970002: "on_site",  # on a break
    690970003: "on_site",
    690970004: "completed",
    690970005: "cancelled",
}
_CANCELLED = 3
_INACTIVE = 1
_FACILITY, _LOCATION_AGNOSTIC = 690970001, 690970002
_LONGEST_BOOKING = 366 * DAY

Text = Annotated[str, Field(pattern=r"^[^\x00]*$")] | None  # PostgreSQL cannot store that character
Degrees = Annotated[float, Field(allow_inf_nan=False)] | None


class _Named(BaseModel):
    name: Text = None


class _Type(BaseModel):
    msdyn_name: Text = None


class BookingStatus(BaseModel):
    status: int
    msdyn_fieldservicestatus: int | None = None

    @property
    def progress(self) -> Progress:
        progress = FIELD_SERVICE_PROGRESS.get(self.msdyn_fieldservicestatus, "scheduled")
        return "cancelled" if self.status == _CANCELLED and progress != "completed" else progress


class _Account(_Named):
    address1_latitude: Degrees = None
    address1_longitude: Degrees = None
    address1_postalcode: Text = None


class _Place(BaseModel):
    msdyn_latitude: Degrees = None
    msdyn_longitude: Degrees = None
    msdyn_postalcode: Text = None


class _WorkOrder(_Place):
    msdyn_workorderid: UUID
    msdyn_name: Text = None
    msdyn_address1: Text = None
    msdyn_address2: Text = None
    msdyn_address3: Text = None
    msdyn_city: Text = None
    msdyn_stateorprovince: Text = None
    msdyn_country: Text = None
    msdyn_FunctionalLocation: _Place | None = None
    msdyn_serviceaccount: _Account | None = None
    msdyn_primaryincidenttype: _Type | None = None
    msdyn_workordertype: _Type | None = None
    msdyn_customerasset: _Type | None = None
    account_id: UUID | None = Field(None, alias="_msdyn_serviceaccount_value")
    asset_id: UUID | None = Field(None, alias="_msdyn_customerasset_value")


class _Booking(_Named):
    starttime: AwareDatetime
    endtime: AwareDatetime
    statecode: int
    msdyn_worklocation: int | None = None
    msdyn_latitude: Degrees = None
    msdyn_longitude: Degrees = None
    Resource: _Named | None = None
    status: BookingStatus = Field(alias="BookingStatus")
    msdyn_workorder: _WorkOrder | None = None


class _Identity(BaseModel):
    bookableresourcebookingid: UUID
    etag: str = Field(alias="@odata.etag", pattern=r"^[ -~]+$")
    wwz_status: str | None = None
    wwz_summary: str | None = None


def readings(rows: list[dict[str, Any]], began: datetime) -> list[Reading]:
    return [_reading(row, began) for row in rows]


def _reading(row: dict[str, Any], began: datetime) -> Reading:
    try:
        key = _Identity.model_validate(row)
    except ValidationError as error:
        # Skipping it would make its booking look deleted.
        raise DataverseError(f"a row is not from the Dataverse Web API: {_first(error)}") from None
    seen = Reading(key.bookableresourcebookingid, key.etag, key.wwz_status, key.wwz_summary)
    try:
        given = _Booking.model_validate(row)
    except ValidationError as error:
        return replace(seen, problem=_first(error))
    if problem := _hidden_lookup(row) or _impossible_times(given):
        return replace(seen, problem=problem)
    if _sends_no_crew(given):
        return seen
    order = _order(given.msdyn_workorder) if given.msdyn_workorder else None
    start = given.starttime.astimezone(UTC)
    booking = Booking(
        seen.id,
        start,
        max(given.endtime.astimezone(UTC), start + MINUTE),  # completing a job can leave it no length
        given.name,
        order.id if order else None,
        given.Resource.name if given.Resource else None,
        _progress(given),
        given.msdyn_latitude,
        given.msdyn_longitude,
        confirmed=began,
    )
    return replace(seen, booking=booking, order=order, details=_details(given.msdyn_workorder))


def _first(error: ValidationError) -> str:
    problem = error.errors()[0]
    return f"{'/'.join(map(str, problem['loc']))}: {problem['msg']}"


def _hidden_lookup(row: dict[str, Any]) -> str | None:
    """A row that the user may not read expands to null. The next best site or work could give a false Go."""
    order = row.get("msdyn_workorder") or {}
    lookups = (
        (row, "msdyn_workorder"),
        (order, "msdyn_FunctionalLocation"),
        (order, "msdyn_serviceaccount"),
        (order, "msdyn_primaryincidenttype"),
        (order, "msdyn_workordertype"),
    )
    for owner, name in lookups:
        if owner.get(f"_{name.lower()}_value") and not owner.get(name):
            return f"the application user may not read its {name}"
    return None


def _impossible_times(given: _Booking) -> str | None:
    start, end = given.starttime, given.endtime
    if start.year not in YEARS or end.year not in YEARS:
        return f"its times are outside the years {YEARS[0]} to {YEARS[-1]}"
    if end < start:
        return "it ends before it starts"
    return f"it lasts over {_LONGEST_BOOKING.days} days" if end - start > _LONGEST_BOOKING else None


def _sends_no_crew(given: _Booking) -> bool:
    # Leaving out every location-agnostic booking would give a tidier board, but a work order with an
    # address may be a real visit whatever this column says, and a missed Stop costs more than a grey tile.
    remote = given.msdyn_worklocation == _LOCATION_AGNOSTIC and given.msdyn_workorder is None
    return remote or given.msdyn_worklocation == _FACILITY


def _progress(given: _Booking) -> Progress:
    progress = given.status.progress
    return "cancelled" if given.statecode == _INACTIVE and progress != "completed" else progress


def _details(given: _WorkOrder | None) -> Details:
    if given is None:
        return {}
    details = {"account": Named(given.account_id, (given.msdyn_serviceaccount or _Account()).name)}
    asset = given.msdyn_customerasset
    if "asset_id" in given.model_fields_set and (asset or not given.asset_id):  # asked for, and not hidden
        details["asset"] = Named(given.asset_id, asset.msdyn_name if asset else None)
    return details


def _order(given: _WorkOrder) -> WorkOrder:
    location, account = given.msdyn_FunctionalLocation or _Place(), given.msdyn_serviceaccount or _Account()
    return WorkOrder(
        given.msdyn_workorderid,
        name=given.msdyn_name,
        address1=given.msdyn_address1,
        address2=given.msdyn_address2,
        address3=given.msdyn_address3,
        city=given.msdyn_city,
        state=given.msdyn_stateorprovince,
        postal_code=given.msdyn_postalcode,
        country=given.msdyn_country,
        latitude=given.msdyn_latitude,
        longitude=given.msdyn_longitude,
        location_latitude=location.msdyn_latitude,
        location_longitude=location.msdyn_longitude,
        location_postal_code=location.msdyn_postalcode,
        account_latitude=account.address1_latitude,
        account_longitude=account.address1_longitude,
        account_postal_code=account.address1_postalcode,
        incident_type=(given.msdyn_primaryincidenttype or _Type()).msdyn_name,
        work_order_type=(given.msdyn_workordertype or _Type()).msdyn_name,
        synced=True,
    )
