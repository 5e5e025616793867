"""Assembles the pages."""

from fastapi import Depends, FastAPI
from starlette.middleware.gzip import GZipMiddleware
from starlette.staticfiles import StaticFiles

from weatherwyze.board.listing import standing_of
from weatherwyze.service import Service
from weatherwyze.sheets.uploads import Uploads
from weatherwyze.web import (
    board,
    booking,
    crew_page,
    crews,
    demo_phones,
    imports,
    policy_pages,
    quick_check,
    reports,
    rulings,
    sign_in,
    site_map,
    uploads,
)
from weatherwyze.web.errors import handle_errors
from weatherwyze.web.guard import ASSETS, Shield, admit
from weatherwyze.web.settings import WebSettings
from weatherwyze.web.work_account import work_account_router

_ASSET_FOLDERS = {
    "leaflet": ("js_lib_leaflet", "static/js_lib_leaflet"),
    "htmx": ("js_lib_htmx", "static/htmx"),
    "": ("weatherwyze.web", "static"),
}


def create_web(service: Service) -> FastAPI:
    is_demo = service.checker.invented
    settings = WebSettings.model_construct() if is_demo else WebSettings.load()
    web = FastAPI(openapi_url=None, dependencies=[Depends(admit)], redirect_slashes=False)
    web.state.service, web.state.settings = service, settings
    web.state.uploads = Uploads(service, standing_of)
    for pages in (
        sign_in,
        board,
        booking,
        rulings,
        crew_page,
        crews,
        reports,
        quick_check,
        uploads,
        imports,
        site_map,
        policy_pages,
    ):
        web.include_router(pages.router)
    web.include_router(work_account_router(settings))
    if is_demo:
        web.include_router(sign_in.demo_router)
        web.include_router(demo_phones.router)
    for name, folder in _ASSET_FOLDERS.items():
        web.mount(ASSETS + name, GZipMiddleware(StaticFiles(packages=[folder])))
    handle_errors(web)
    web.add_middleware(Shield, tile_origin=settings.tile_origin)
    return web
