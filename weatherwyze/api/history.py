"""A booking's history and evidence."""

from fastapi import APIRouter

from weatherwyze.app.service import Service


def history_router(service: Service) -> APIRouter:
    return APIRouter()
