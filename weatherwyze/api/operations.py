"""Readiness and metrics."""

from fastapi import APIRouter

from weatherwyze.app.service import Service


def operations_router(service: Service) -> APIRouter:
    return APIRouter()
