"""Routes under /api/data/v9.2."""

from fastapi import APIRouter

from weatherwyze.app.service import Service


def odata_router(service: Service) -> APIRouter:
    return APIRouter()
