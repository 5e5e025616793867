"""The work that runs beside the server."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from weatherwyze.app.service import Service


@asynccontextmanager
async def background_work(service: Service) -> AsyncIterator[None]:
    yield
