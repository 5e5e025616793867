"""The next workable slot."""

from fastapi import APIRouter

from weatherwyze.app.service import Service


def slots_router(service: Service) -> APIRouter:
    return APIRouter()
