"""Assembles the REST API."""

from typing import Any

from fastapi import Depends, FastAPI
from fastapi_offline import FastAPIOffline

from weatherwyze import __version__
from weatherwyze.api import (
    booking_verdicts,
    checks,
    coordinates,
    crews,
    dynamics,
    history,
    operations,
    rulings,
    slots,
)
from weatherwyze.api.errors import handle_errors
from weatherwyze.api.guard import DOCS, DOCS_ASSETS, HEALTH, Guard
from weatherwyze.api.odata.routes import odata_router
from weatherwyze.api.serving import Serving
from weatherwyze.service import Service

_PREFIXES = ("/api/", DOCS_ASSETS + "/")


def is_api_path(path: str) -> bool:
    return path.startswith(_PREFIXES) or path in HEALTH or path in DOCS or path == "/metrics"


def create_api(service: Service) -> FastAPI:
    api = FastAPIOffline(
        title="WeatherWyze",
        version=__version__,
        description="Does the weather allow the crew to go? For the US and Canada.",
        static_url=DOCS_ASSETS,
        redoc_url=None,
        swagger_ui_oauth2_redirect_url="/api/unused-oauth2-redirect",
        swagger_ui_parameters={"validatorUrl": None},
        telemetry={"tracing": False, "metrics": False, "logs": False},
        generate_unique_id_function=lambda route: route.name,
    )
    api.state.service = service
    api.include_router(checks.router)
    for router in (
        slots.router,
        booking_verdicts.router,
        coordinates.router,
        rulings.router,
        crews.router,
        history.router,
        odata_router(),
        dynamics.router,
    ):
        api.include_router(router, dependencies=[Depends(_catch_up_on_policy)])
    api.include_router(operations.router)

    @api.get("/healthz", tags=["Operations"])
    async def health() -> dict[str, str]:
        """200 once the service can answer. It needs no key."""
        return {"status": "ok"}

    handle_errors(api)
    api.add_middleware(Guard)
    _document_the_key(api)
    return api


async def _catch_up_on_policy(service: Serving) -> None:
    """A stored verdict is read against the policy, which another replica may just have replaced."""
    await service.catch_up_on_policy()


def _document_the_key(api: FastAPI) -> None:
    """The guard is no dependency, so FastAPI cannot see it."""
    plain = api.openapi

    def with_key() -> dict[str, Any]:
        document = plain()
        document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        document["security"] = [{"key": []}]
        for path in HEALTH & document["paths"].keys():
            document["paths"][path]["get"]["security"] = []
        return document

    api.openapi = with_key  # type: ignore[method-assign]
