"""The shapes that the map draws."""

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse

from weatherwyze.board.alert_areas import alert_areas
from weatherwyze.board.recent_flashes import recent_flashes
from weatherwyze.geo.data_folder import DATA_FOLDER
from weatherwyze.geo.towns import map_labels
from weatherwyze.web.guard import ASSETS
from weatherwyze.web.visit import Visiting

router = APIRouter()
_GEOJSON = "application/geo+json"


@router.get(ASSETS + "outlines.geojson")
async def outlines() -> Response:
    return FileResponse(DATA_FOLDER / "outlines.geojson", media_type=_GEOJSON)


@router.get("/map/towns")
def towns() -> Response:
    return Response(map_labels(), media_type="application/json")


@router.get("/map/alerts")
async def alerts(visit: Visiting) -> Response:
    return Response(await alert_areas(visit.service, visit.language), media_type=_GEOJSON)


@router.get("/map/flashes")
async def flashes(visit: Visiting) -> Response:
    return Response(await recent_flashes(visit.service), media_type=_GEOJSON)
