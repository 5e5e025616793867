"""An invented GeoMet map service: one layer's capabilities, and its value at a point."""

from datetime import datetime
from itertools import pairwise

import httpx

from weatherwyze.demo.model_layers import LAYERS, Layer
from weatherwyze.demo.weather import HOUR, World, zulu


def answer(world: World, request: httpx.Request) -> httpx.Response:
    query = {name.upper(): value for name, value in request.url.params.items()}
    operation = query.get("REQUEST", "").lower()
    name = query.get("QUERY_LAYERS") or query.get("LAYER") or query.get("LAYERS", "")
    if name not in LAYERS:
        return _error("InvalidLayersParameter")
    if operation == "getcapabilities":
        return _capabilities(world, name)
    if operation != "getfeatureinfo" or query.get("INFO_FORMAT") != "application/json":
        return _error("OperationNotSupported")
    try:
        return _feature_info(world, name, query)
    except (KeyError, ValueError):
        return _error("InvalidParameterValue")


def _xml(text: str) -> httpx.Response:
    document = f'<?xml version="1.0" encoding="UTF-8"?>\n{text}'
    return httpx.Response(200, text=document, headers={"Content-Type": "text/xml"})


def _error(code: str) -> httpx.Response:
    """The real service, too, reports its errors with status 200."""
    return _xml(
        '<ogc:ServiceExceptionReport version="1.3.0" xmlns:ogc="http://www.opengis.net/ogc">'
        f'<ogc:ServiceException code="{code}">The request was not understood, or matched nothing.'
        "</ogc:ServiceException></ogc:ServiceExceptionReport>"
    )


def _dimension(name: str, times: list[datetime], default: datetime) -> str:
    """Evenly spaced times are given as a range, and others as a list."""
    steps = {(later - earlier) // HOUR for earlier, later in pairwise(times)}
    text = (
        f"{zulu(times[0])}/{zulu(times[-1])}/PT{min(steps)}H"
        if len(steps) == 1
        else ",".join(map(zulu, times))
    )
    return f'<Dimension name="{name}" units="ISO8601" default="{zulu(default)}">{text}</Dimension>'


def _capabilities(world: World, name: str) -> httpx.Response:
    layer = LAYERS[name]
    runs = layer.model.runs(world)
    times = layer.times(runs[-1])
    return _xml(
        '<WMS_Capabilities version="1.3.0" xmlns="http://www.opengis.net/wms">'
        "<Service><Name>WMS</Name><Title>Invented models</Title></Service>"
        '<Capability><Layer queryable="1"><Name>Models</Name><Title>Invented models</Title>'
        f'<Layer queryable="1"><Name>{name}</Name><Title>{layer.title}</Title>'
        f"{_dimension('time', times, times[0])}{_dimension('reference_time', list(runs), runs[-1])}"
        "</Layer></Layer></Capability></WMS_Capabilities>"
    )


def _cell_centre(layer: Layer, query: dict[str, str]) -> tuple[float, float]:
    """The model cell under the pixel that was asked for. WMS 1.3.0 puts latitude first."""
    if (query["VERSION"], query["CRS"]) != ("1.3.0", "EPSG:4326"):
        raise ValueError("only WMS 1.3.0 in EPSG:4326 is served")
    south, west, north, east = map(float, query["BBOX"].split(","))
    latitude = north - (north - south) * (int(query["J"]) + 0.5) / max(1, int(query["HEIGHT"]))
    longitude = west + (east - west) * (int(query["I"]) + 0.5) / max(1, int(query["WIDTH"]))
    size = layer.model.cell_degrees
    return round(round(latitude / size) * size, 4), round(round(longitude / size) * size, 4)


def _feature_info(world: World, name: str, query: dict[str, str]) -> httpx.Response:
    layer = LAYERS[name]
    runs = layer.model.runs(world)
    run = datetime.fromisoformat(query.get("DIM_REFERENCE_TIME", zulu(runs[-1])))
    times = layer.times(run)
    valid = datetime.fromisoformat(query.get("TIME", zulu(times[0])))
    if run not in runs or valid not in times:
        return _error("NoMatch")
    latitude, longitude = _cell_centre(layer, query)
    value = layer.value(world, latitude, longitude, valid)
    if value is None or not layer.model.extent.holds(latitude, longitude):
        return httpx.Response(200, json={})
    feature = {
        "type": "Feature",
        "id": f"{name}({longitude},{latitude})",
        "geometry": {"type": "Point", "coordinates": [longitude, latitude]},
        "properties": {
            "value": value,
            "title_en": layer.title,
            "time": zulu(valid),
            "dim_reference_time": zulu(run),
        },
    }
    return httpx.Response(200, json={"type": "FeatureCollection", "layer": name, "features": [feature]})
