"""Assembles the REST API."""

from typing import Any

from fastapi import Depends, FastAPI
from fastapi_offline import FastAPIOffline

from weatherwyze import __version__
from weatherwyze.api.booking_verdicts import booking_verdicts_router
from weatherwyze.api.checks import checks_router
from weatherwyze.api.coordinates import coordinates_router
from weatherwyze.api.crews import crews_router
from weatherwyze.api.dynamics import dynamics_router
from weatherwyze.api.errors import handle_errors
from weatherwyze.api.guard import DOCS, DOCS_ASSETS, HEALTH, Guard
from weatherwyze.api.history import history_router
from weatherwyze.api.odata.routes import odata_router
from weatherwyze.api.operations import operations_router
from weatherwyze.api.rulings import rulings_router
from weatherwyze.api.slots import slots_router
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
    api.include_router(checks_router(service))
    # A stored verdict is read against the policy, which another replica may just have replaced.
    policy_in_force = Depends(service.catch_up_on_policy)
    for router in (
        slots_router,
        booking_verdicts_router,
        coordinates_router,
        rulings_router,
        crews_router,
        history_router,
        odata_router,
        dynamics_router,
    ):
        api.include_router(router(service), dependencies=[policy_in_force])
    api.include_router(operations_router(service))

    @api.get("/healthz", tags=["Operations"])
    async def health() -> dict[str, str]:
        """200 once the service can answer. It needs no key."""
        return {"status": "ok"}

    handle_errors(api)
    api.add_middleware(Guard, keys=service.keys)
    _document_the_key(api)
    return api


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
