"""Assembles the pages."""

from fastapi import FastAPI

from weatherwyze.app.service import Service


def create_web(service: Service) -> FastAPI:
    return FastAPI(openapi_url=None)
