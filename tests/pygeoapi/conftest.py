"""Real pygeoapi on loopback, serving invented towns and alerts."""

import json
import os
import subprocess
from pathlib import Path

import httpx
import pytest

from tests.support.harness import HOUR, NOW
from weatherwyze.demo import eccc
from weatherwyze.demo.weather import Box, InventedAlert, Town, World

SERVER = Path(__file__).with_name("server.py")


def invented_world():
    """Montreal and its warning each come last of 70. The first neighbour is 10 km from downtown."""
    towns = [
        Town(f"qc-{200 + n}", f"Neighbour {n}", 45.6 + n // 8 / 10, -73.55 + n % 8 / 10) for n in range(69)
    ]
    places = [("frost advisory", 50 + n / 10, -100) for n in range(69)] + [("wind warning", 45.3, -73.554)]
    alerts = [
        # Clear of the town's own position, so that only the feed can bring the warning.
        InventedAlert(f"alert-{n}", "CA", event, Box.around(*at, 0.22), NOW - HOUR, NOW + 9 * HOUR)
        for n, (event, *at) in enumerate(places)
    ]
    return World(lambda: NOW, alerts=alerts, towns=[*towns, Town("qc-147", "Montréal", 45.53, -73.56)])


def resource(folder, name, provider):
    request = httpx.Request("GET", f"http://invented.example/collections/{name}/items")
    features = eccc.answer(invented_world(), request).json()["features"]
    data = folder / f"{name}.json"
    data.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return {
        "type": "collection",
        "title": name,
        "description": name,
        "keywords": [],
        "extents": {"spatial": {"bbox": [-145, 40, -45, 90]}},
        "providers": [{"type": "feature", "name": provider, "data": str(data), "id_field": "id"}],
    }


def configuration(folder, page_limit):
    return {
        "server": {
            "url": "http://127.0.0.1",
            "encoding": "utf-8",
            "languages": ["en-CA", "fr-CA"],
            "limits": {"default_items": min(500, page_limit), "max_items": page_limit},
        },
        "logging": {"level": "ERROR"},
        "metadata": {},
        "resources": {
            eccc.TOWNS: resource(folder, eccc.TOWNS, "server.CityPages"),
            eccc.ALERTS: resource(folder, eccc.ALERTS, "GeoJSON"),
        },
    }


@pytest.fixture(scope="session", params=[50, 10_000], ids="pages of {}".format)
def page_limit(request):
    return request.param


@pytest.fixture(scope="session")
def pygeoapi(page_limit, tmp_path_factory):
    """The server's address."""
    environment = os.environ.get("WEATHERWYZE_TEST_PYGEOAPI")
    if not environment:
        pytest.skip("run .ci/pygeoapi, then set WEATHERWYZE_TEST_PYGEOAPI=.venv-pygeoapi")
    folder = tmp_path_factory.mktemp("pygeoapi")
    files = {"PYGEOAPI_CONFIG": folder / "config.yml", "PYGEOAPI_OPENAPI": folder / "openapi.json"}
    files["PYGEOAPI_CONFIG"].write_text(json.dumps(configuration(folder, page_limit)))
    files["PYGEOAPI_OPENAPI"].write_text("{}")
    command = [Path(environment) / "bin" / "python", "-B", SERVER]
    with subprocess.Popen(command, env=os.environ | files, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = server.stdout.readline().strip()
            assert port.isdigit(), "pygeoapi did not start; its errors are in the captured output"
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()
