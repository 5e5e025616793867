"""What a tenant calls: the webhook, and the check of an unsaved booking."""

from fastapi import APIRouter

from weatherwyze.app.service import Service


def dynamics_router(service: Service) -> APIRouter:
    return APIRouter()
