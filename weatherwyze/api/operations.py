"""Readiness and metrics."""

import asyncio
from datetime import datetime
from typing import Literal

import structlog
from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel, Field
from sqlalchemy.exc import SQLAlchemyError

from weatherwyze.api.serving import Serving
from weatherwyze.watching.metrics import metrics_text
from weatherwyze.watching.readiness import Readiness, readiness

_DATABASE_SECONDS = 5

log = structlog.get_logger()


class SourceReply(BaseModel):
    name: str
    last_success: datetime | None
    failing_since: datetime | None = Field(description="Null unless the source is failing.")


class ReadyReply(BaseModel):
    """Anyone may read this, so it holds no error text."""

    status: Literal["ready", "watch_stalled", "database_unavailable"]
    loop_age_seconds: int | None = Field(None, description="Since the last pass over the bookings ended.")
    sources: list[SourceReply] = []


router = APIRouter(tags=["Operations"])


@router.get("/readyz", responses={503: {"model": ReadyReply, "description": "Not ready"}})
async def ready(service: Serving, response: Response) -> ReadyReply:
    """503 when the watch has stalled or the database is gone, and not when a source fails. No key."""
    try:
        async with asyncio.timeout(_DATABASE_SECONDS):
            reply = _reply(await readiness(service))
    except (SQLAlchemyError, TimeoutError) as error:
        log.warning("database_unavailable", error=type(error).__name__)
        reply = ReadyReply(status="database_unavailable")
    response.status_code = 200 if reply.status == "ready" else 503
    return reply


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def metrics(service: Serving) -> Response:
    """In Prometheus's text format."""
    return Response(await metrics_text(service), media_type=CONTENT_TYPE_LATEST)


def _reply(state: Readiness) -> ReadyReply:
    return ReadyReply(
        status="ready" if state.loop_alive else "watch_stalled",
        loop_age_seconds=None if state.loop_age is None else int(state.loop_age.total_seconds()),
        sources=[
            SourceReply(name=name, last_success=source.last_success, failing_since=source.failing_since)
            for name, source in state.sources.items()
        ],
    )
