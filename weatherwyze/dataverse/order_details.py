"""A work order's customer and machine, which are its account and its asset unless others were typed here."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import Column, Connection, Table, Text, Uuid, bindparam, delete, insert, select, update

from weatherwyze.bookings.queries import orders_by_id
from weatherwyze.bookings.tables import work_orders
from weatherwyze.checking.tailoring import LONGEST_NAME, read_name
from weatherwyze.db.columns import metadata
from weatherwyze.domain.booking import WorkOrder
from weatherwyze.domain.policy import Policy

# What the sync last put on a work order. Any other value there was typed, and is never replaced.
brought_details = Table(
    "dataverse_orders",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("customer", Text),
    Column("customer_row", Uuid),
    Column("equipment", Text),
    Column("equipment_row", Uuid),
)
FIELDS = ("customer", "equipment")
OVERRULED = "a typed machine or customer hides the limits of its work order's asset or account"


class Named(NamedTuple):
    """An account or an asset. Both are None when the work order has none."""

    row: UUID | None = None
    name: str | None = None


# By the field of a work order. One that could not be read is left out, and keeps its value.
Details = Mapping[str, Named]


class Merged(NamedTuple):
    order: WorkOrder
    brought: Details
    overruled: list[str]  # the tenant's names whose limits do not apply, since another was typed


def brought_to(connection: Connection, ids: Sequence[UUID]) -> dict[UUID, Details]:
    rows = connection.execute(select(brought_details).where(brought_details.c.id.in_(ids))).mappings()
    return {row["id"]: {field: Named(row[f"{field}_row"], row[field]) for field in FIELDS} for row in rows}


def record_brought(connection: Connection, brought: Mapping[UUID, Details]) -> None:
    if brought:
        connection.execute(delete(brought_details).where(brought_details.c.id.in_(brought)))
        rows = [
            {"id": key}
            | {field: details[field].name for field in FIELDS}
            | {f"{field}_row": details[field].row for field in FIELDS}
            for key, details in brought.items()
        ]
        connection.execute(insert(brought_details), rows)


def relabel_customers(
    connection: Connection, orders: Sequence[WorkOrder], policy: Policy, now: datetime
) -> None:
    """A new name with the same limits is the same job, so its verdict and its overrides stand."""
    stored = orders_by_id(connection, [order.id for order in orders])
    renamed = [
        {"key": order.id, "customer": order.customer}
        for order in orders
        if order.id in stored
        and (old := stored[order.id].order.customer) != order.customer
        and policy.find_customer(old or "") == policy.find_customer(order.customer or "")
    ]
    if renamed:
        named = update(work_orders).where(work_orders.c.id == bindparam("key"))
        connection.execute(named.values(version=work_orders.c.version + 1, modified=now), renamed)


def as_if_synced(connection: Connection, key: UUID | None, tenants: Details, policy: Policy) -> Merged:
    """For a check of a work order that the sync may not have read yet. It stores nothing."""
    key = key or UUID(int=0)
    stored = orders_by_id(connection, [key]).get(key)
    brought = brought_to(connection, [key]).get(key, {})
    return merged(stored.order if stored else WorkOrder(key), brought, tenants, policy)


def merged(order: WorkOrder, brought: Details, tenants: Details, policy: Policy) -> Merged:
    """`order` has the customer and the machine that are stored."""
    now_brought, overruled = {}, []
    values: dict[str, Any] = {}
    for field, limits_of in (("customer", policy.find_customer), ("equipment", policy.find_equipment)):
        stored, last = getattr(order, field), brought.get(field, Named())
        given = tenants.get(field, last)
        name = read_name((given.name or "")[:LONGEST_NAME])
        limits = limits_of(name)
        old_name = last.name if given.row == last.row else None
        if not limits and field == "equipment":
            # Most assets are what is serviced, and every verdict would name them as unknown machines.
            name = old_name or ""
        elif not limits and old_name and limits_of(old_name):
            name = old_name  # renaming a row in Dynamics must not lift its limits
        if stored and stored != last.name:
            own = limits_of(name)
            is_hidden = bool(own and own.limits and own != limits_of(stored))
            # A hidden name is remembered, so that a refused read or a renaming does not clear the job.
            now_brought[field] = Named(given.row, name) if is_hidden else Named()
            overruled += [name] if is_hidden else []
            continue
        now_brought[field] = Named(given.row, name) if name else Named()
        values[field] = name or None
    return Merged(replace(order, **values), now_brought, overruled)
