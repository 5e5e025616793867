"""Full verdicts of stored bookings."""

from fastapi import APIRouter

from weatherwyze.app.service import Service


def booking_verdicts_router(service: Service) -> APIRouter:
    return APIRouter()
