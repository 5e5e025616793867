"""Reads rows as Dataverse gives them. A page is one query, and its count another."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, Select, func, select, true

from weatherwyze.api.odata.filters import comparable, condition_of
from weatherwyze.api.odata.headers import etag
from weatherwyze.api.odata.options import LARGEST_PAGE, Shape, orderings_of, top_of, wants_count
from weatherwyze.api.odata.skip_tokens import bookmark_in, token_of
from weatherwyze.api.odata.tables import WORK_ORDER, Reading
from weatherwyze.bookings.local_edits import NoSuchRow
from weatherwyze.db.pages import Sort, read_page

ETAG = "@odata.etag"

Record = dict[str, Any]


class Listing(NamedTuple):
    records: list[Record]
    total: int | None
    skip_token: str | None


class Versioned(NamedTuple):
    record: Record
    version: int


def read_one(connection: Connection, shape: Shape, key: UUID, reading: Reading) -> Versioned:
    row = connection.execute(_query(shape, reading).where(shape.table.key.sql(reading) == key)).first()
    if row is None:
        raise NoSuchRow(shape.table.noun, key)
    return Versioned(_record(shape, iter(row)), row[0])


def read_list(
    connection: Connection, shape: Shape, options: Mapping[str, str], page_size: int | None, reading: Reading
) -> Listing:
    table = shape.table
    wanted = condition_of(options["$filter"], table, reading) if "$filter" in options else true()
    orderings = orderings_of(table, options.get("$orderby"))
    after = bookmark_in(options["$skiptoken"], orderings) if "$skiptoken" in options else None
    counted, top = wants_count(options.get("$count")), top_of(options.get("$top"))
    # As in Dataverse, a page size cancels $top. Honouring both would be tidier, but a client that is
    # tested here must get the same rows from a tenant.
    top = None if page_size else top
    size = page_size or (LARGEST_PAGE if top is None else top)

    sorts = [Sort(comparable(by.sql(reading), by.kind), descending) for by, descending in orderings]
    query = _query(shape, reading).where(wanted)
    rows, bookmark = read_page(connection, query, sorts, table.key.sql(reading), size, after)
    return Listing(
        [_record(shape, iter(row)) for row in rows],
        connection.scalar(select(func.count()).select_from(table.rows).where(wanted)) if counted else None,
        token_of(bookmark, orderings) if bookmark and top is None else None,
    )


def _query(shape: Shape, reading: Reading) -> Select[Any]:
    return select(*(value.label(None) for value in _values(shape, reading))).select_from(shape.table.rows)


def _values(shape: Shape, reading: Reading) -> Iterator[ColumnElement[Any]]:
    yield shape.table.version
    yield from (column.sql(reading) for column in shape.columns)
    if shape.expanded:
        yield from _values(shape.expanded, reading)


def _record(shape: Shape, values: Iterator[Any]) -> Record:
    """Takes them in the order that `_values` gives them."""
    record: Record = {ETAG: etag(next(values))} | {
        column.name: column.shown(next(values)) for column in shape.columns
    }
    if shape.expanded:
        order = _record(shape.expanded, values)
        record[WORK_ORDER] = order if order[shape.expanded.table.key.name] else None
    return record
