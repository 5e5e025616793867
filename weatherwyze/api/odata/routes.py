"""Routes under /api/data/v9.2."""

import asyncio
from typing import Annotated, Any
from uuid import UUID, uuid4

from fastapi import APIRouter, Depends, Path, Request, Response
from sqlalchemy import Connection

from weatherwyze.api.guard import needs
from weatherwyze.api.odata import definitions, documentation
from weatherwyze.api.odata.errors import BadRequest, as_http_errors
from weatherwyze.api.odata.headers import etag, expected_in, preferences_in
from weatherwyze.api.odata.options import LIST_OPTIONS, ROW_OPTIONS, options_in, shape_of
from weatherwyze.api.odata.payloads import changes_in
from weatherwyze.api.odata.reads import read_list, read_one
from weatherwyze.api.odata.replies import ROOT, empty_reply, list_reply, row_reply, saved_reply
from weatherwyze.api.odata.tables import BOOKINGS, TABLES, Reading, Table
from weatherwyze.api.serving import Serving
from weatherwyze.bookings.local_edits import ANY_VERSION, Expected
from weatherwyze.service import Service

Key = Annotated[UUID, Path(alias="id", description="A GUID, with or without braces.")]

_DISPATCHER = [Depends(needs("dispatcher"))]
_NEW_ROW = Expected(none_of=frozenset({ANY_VERSION}))


def odata_router() -> APIRouter:
    router = APIRouter(prefix=ROOT)
    for table in TABLES:
        tag = f"{table.noun.capitalize()}s"
        for routes in (_reading_routes, _writing_routes):
            router.include_router(routes(table), tags=[tag])
    router.include_router(definitions.router)
    return router


def _reading(service: Service) -> Reading:
    return Reading(service.policy.digest, service.clock(), service.settings.language)


def _reading_routes(table: Table) -> APIRouter:
    router = APIRouter()

    @router.get(f"/{table.set_name}", **documentation.list_route(table))
    async def list_rows(service: Serving, request: Request) -> Response:
        """Makes no weather request: a booking with no verdict in force reads as `unknown`."""
        options = options_in(request.query_params, LIST_OPTIONS)
        shape, page_size = shape_of(table, options), preferences_in(request.headers).page_size
        listing = await service.database.read(read_list, shape, options, page_size, _reading(service))
        return await asyncio.to_thread(list_reply, request, shape, listing, page_size)

    @router.get(f"/{table.set_name}({{id}})", **documentation.read_route(table))
    async def read_row(service: Serving, request: Request, key: Key) -> Response:
        """A booking is checked first if it holds no valid verdict."""
        shape = shape_of(table, options_in(request.query_params, ROW_OPTIONS))
        checked = (await service.bookings.current([key])).get(key) if table is BOOKINGS else None
        with as_http_errors():
            record, version = await service.database.read(read_one, shape, key, _reading(service))
        if checked and checked.unsaved and checked.version == version:
            last = checked.stored_verdict
            judged = {
                "wwz_status": last.status,
                "wwz_summary": last.summary,
                "wwz_validuntil": last.valid_until,
            }
            record |= {name: value for name, value in judged.items() if name in record}
        # A booking's ETag follows edits and not the weather, so that a check never fails an If-Match.
        # The price is that it cannot be answered with a 304, which would keep an old Go alive.
        if table is not BOOKINGS and expected_in(request.headers).rules_out(version):
            return empty_reply(304, {"ETag": etag(version)})
        return row_reply(request, shape, record)

    return router


def _writing_routes(table: Table) -> APIRouter:
    router = APIRouter(dependencies=_DISPATCHER)

    async def save(
        service: Service, request: Request, key: UUID, changes: dict[str, Any], expected: Expected
    ) -> Response:
        shape = shape_of(table, options_in(request.query_params, ROW_OPTIONS))
        representation = preferences_in(request.headers).representation
        if changes.pop("id", key) != key:
            raise BadRequest(f"{table.key.name} differs from the id in the address")

        def save_and_read(connection: Connection) -> Response:
            created = table.save(connection, key, changes, expected, service.clock())
            record = read_one(connection, shape, key, _reading(service)).record
            return saved_reply(request, shape, record, created=created, representation=representation)

        with as_http_errors():
            return await service.database.write(save_and_read)

    @router.post(f"/{table.set_name}", **documentation.create_route(table))
    async def create_row(service: Serving, request: Request) -> Response:
        """The row gets a new id unless the body gives one."""
        changes = await changes_in(request, table)
        return await save(service, request, changes.get("id") or uuid4(), changes, _NEW_ROW)

    @router.patch(f"/{table.set_name}({{id}})", **documentation.upsert_route(table))
    async def upsert_row(service: Serving, request: Request, key: Key) -> Response:
        """Changes only the columns that are sent. Any that can change the verdict voids it."""
        return await save(
            service, request, key, await changes_in(request, table), expected_in(request.headers)
        )

    @router.delete(f"/{table.set_name}({{id}})", **documentation.delete_route(table))
    async def delete_row(service: Serving, request: Request, key: Key) -> Response:
        """The bookings of a deleted work order stay, with no site and no verdict."""
        options_in(request.query_params, ())
        with as_http_errors():
            await service.database.write(table.delete, key, expected_in(request.headers), service.clock())
        return empty_reply(204)

    return router
