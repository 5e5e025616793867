"""A work order's account and asset, whose limits apply as a typed customer's and machine's do."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import Connection, bindparam, update

from weatherwyze.bookings.queries import orders_by_id
from weatherwyze.bookings.tables import work_orders
from weatherwyze.checking.tailoring import LONGEST_NAME, read_name
from weatherwyze.domain.booking import WorkOrder
from weatherwyze.domain.policy import OwnLimits, Policy
from weatherwyze.domain.words import bare


class Named(NamedTuple):
    """An account or an asset. Both are None when the work order has none."""

    row: UUID | None = None
    name: str | None = None


# Under "account" and "asset". One that could not be read is left out, and keeps its value.
Details = Mapping[str, Named]


def detail_fields(stored: WorkOrder | None, tenants: Details, policy: Policy) -> dict[str, Any]:
    """The work order's fields for its account and its asset."""
    fields: dict[str, Any] = {}
    for kind, limits_of in _kinds(policy):
        last = _named(stored, kind) if stored else Named()
        row, given = tenants.get(kind, last)
        name = read_name((given or "")[:LONGEST_NAME])
        # A name that only looks like a misspelling does not count.
        is_listed = any(bare(name) in map(bare, own.names) for own in limits_of(name))
        if row == last.row and last.name and limits_of(last.name) and not is_listed:
            name = last.name  # renaming a row in Dynamics must not lift its limits
        fields |= {f"{kind}_id": row, f"{kind}_name": name or None}
    return fields


def as_if_synced(
    connection: Connection, key: UUID | None, tenants: Details, policy: Policy
) -> dict[str, Any]:
    """For a check of a work order that the sync may not have read yet. It stores nothing."""
    stored = orders_by_id(connection, [key]).get(key) if key else None
    fields = detail_fields(stored.order if stored else None, tenants, policy)
    return {name: value for name, value in fields.items() if name.startswith(tuple(tenants))}


def relabel(
    connection: Connection,
    orders: Sequence[WorkOrder],
    stored: Mapping[UUID, WorkOrder],
    policy: Policy,
    now: datetime,
) -> None:
    """A new name with the same limits is the same job, so its verdict and its overrides stand."""
    for kind, limits_of in _kinds(policy):
        renamed = [
            {"key": order.id, f"{kind}_name": new}
            for order in orders
            if order.id in stored
            and (old := _named(stored[order.id], kind).name) != (new := _named(order, kind).name)
            and limits_of(old or "") == limits_of(new or "")
        ]
        if renamed:
            named = update(work_orders).where(work_orders.c.id == bindparam("key"))
            connection.execute(named.values(version=work_orders.c.version + 1, modified=now), renamed)


def _kinds(policy: Policy) -> Iterator[tuple[str, Callable[[str], tuple[OwnLimits, ...]]]]:
    yield "account", policy.find_customers
    yield "asset", lambda name: (own,) if (own := policy.find_equipment(name)) else ()


def _named(order: WorkOrder, kind: str) -> Named:
    return Named(getattr(order, f"{kind}_id"), getattr(order, f"{kind}_name"))
