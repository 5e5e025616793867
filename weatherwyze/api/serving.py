"""Gives a route the service that its application serves."""

from typing import Annotated

from fastapi import Depends, Request

from weatherwyze.service import Service


async def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Serving = Annotated[Service, Depends(service_of)]
