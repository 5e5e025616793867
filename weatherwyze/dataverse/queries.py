"""What is asked of a tenant. Only lookups are expanded: expanding collections brings on 429s."""

from collections.abc import Iterable
from datetime import UTC, datetime
from uuid import UUID

from weatherwyze.dataverse.rows import FIELD_SERVICE_PROGRESS
from weatherwyze.domain.booking import UNDER_WAY
from weatherwyze.domain.spans import Span

BOOKINGS = "bookableresourcebookings"
BOOKING_KEY = "bookableresourcebookingid"
IDS_PER_QUERY = 100  # an address of about 9 KB, where Dataverse allows 32

_BOOKING = (
    "name,starttime,endtime,statecode,msdyn_worklocation,msdyn_latitude,msdyn_longitude,"
    "_msdyn_workorder_value"
)
_TILE = "wwz_status,wwz_summary"
_PLACE = "msdyn_latitude,msdyn_longitude,msdyn_postalcode"
_WORK_ORDER = (
    f"msdyn_name,msdyn_address1,msdyn_address2,msdyn_address3,msdyn_city,msdyn_stateorprovince,msdyn_country,"
    f"{_PLACE},_msdyn_functionallocation_value,_msdyn_serviceaccount_value,"
    "_msdyn_primaryincidenttype_value,_msdyn_workordertype_value"
)
# These names are case-sensitive, and follow no rule.
_OF_WORK_ORDER = (
    f"msdyn_FunctionalLocation($select={_PLACE}),"
    "msdyn_serviceaccount($select=name,address1_latitude,address1_longitude,address1_postalcode),"
    "msdyn_primaryincidenttype($select=msdyn_name),"
    "msdyn_workordertype($select=msdyn_name)"
)
_OF_BOOKING = "Resource($select=name),BookingStatus($select=status,msdyn_fieldservicestatus)"


def bookings_in(window: Span, *, tiles: bool, assets: bool = False) -> dict[str, str]:
    """And those whose crew is under way, whatever their times."""
    timed = f"(endtime gt {zulu(window.start)} and starttime lt {zulu(window.end)})"
    under_way = (
        f"BookingStatus/msdyn_fieldservicestatus eq {number}"
        for number, progress in FIELD_SERVICE_PROGRESS.items()
        if progress in UNDER_WAY
    )
    return _any_of([timed, *under_way], tiles, assets)


def bookings_with(ids: Iterable[UUID], *, tiles: bool, assets: bool = False) -> dict[str, str]:
    return _any_of((f"{BOOKING_KEY} eq {key}" for key in ids), tiles, assets)


def zulu(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _any_of(conditions: Iterable[str], tiles: bool, assets: bool) -> dict[str, str]:
    columns, related = _WORK_ORDER, _OF_WORK_ORDER
    if assets:
        columns += ",_msdyn_customerasset_value"
        related += ",msdyn_customerasset($select=msdyn_name)"
    return {
        "$select": f"{_BOOKING},{_TILE}" if tiles else _BOOKING,
        "$expand": f"{_OF_BOOKING},msdyn_workorder($select={columns};$expand={related})",
        "$filter": " or ".join(conditions),
        "$orderby": BOOKING_KEY,  # no edit can then move a row to a page that has been read
    }
