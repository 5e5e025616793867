"""The points are model-labelled."""

import json

import pytest
import shapely
from shapely.geometry import shape

from weatherwyze.geo.data_folder import DATA_FOLDER


@pytest.fixture(scope="module")
def outlines():
    features = json.loads((DATA_FOLDER / "outlines.geojson").read_bytes())["features"]
    return {feature["properties"]["name"]: shape(feature["geometry"]) for feature in features}


def test_every_state_province_and_territory_has_an_outline(outlines):
    states, district, us_territories, provinces_and_territories = 50, 1, 5, 13
    assert len(outlines) == states + district + us_territories + provinces_and_territories
    assert all(outline.is_valid and outline.area > 0 for outline in outlines.values())


@pytest.mark.parametrize(
    ("latitude", "longitude", "names"),
    [
        pytest.param(42.73, -84.55, ["Michigan"], id="Lansing"),
        pytest.param(46.49, -80.99, ["Ontario"], id="Sudbury"),
        pytest.param(18.23, -66.4, ["Puerto Rico"], id="Orocovis"),
        pytest.param(52.9, 172.95, ["Alaska"], id="Attu"),
        pytest.param(43.5, -87.1, [], id="Lake Michigan"),
    ],
)
def test_a_known_place_is_in_its_outline(outlines, latitude, longitude, names):
    point = shapely.Point(longitude, latitude)
    assert [name for name, outline in outlines.items() if outline.contains(point)] == names


def test_no_ring_is_drawn_across_the_antimeridian(outlines):
    west, _, east, _ = shapely.bounds(shapely.get_parts(list(outlines.values()))).T
    assert max(east - west) < 90
