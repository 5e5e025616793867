"""The schemas describe the real services, as far as replies that others captured can show."""

import json
import plistlib

import pytest
from jsonschema import Draft202012Validator

from live_checks.documents import lightning_document, listing_document, reports_document
from live_checks.places import CANADA
from live_checks.schemas import FOLDER, mismatches, validator
from tests.support.captures import CAPTURES
from weatherwyze.domain.question import Position
from weatherwyze.feeds.eccc.cities import City, CityList

needs_captures = pytest.mark.skipif(not CAPTURES.is_dir(), reason="no captured replies beside this checkout")

REAL_REPLIES = {
    "nws-point": "nws/*/points.json",
    "nws-grid": "nws/*/grid.json",
    "nws-alerts": "nws/alerts/active_*.json",
    "eccc-cities": "eccc/citypage_*_2025*.json",
    "eccc-city-page": "eccc/citypage_*.json",
    "eccc-alerts": "eccc/alerts_*.json",
    "geomet-value": "eccc/wms_gfi_*.json",
}

# These are not JSON.
REAL_FILES = {
    "glm-listing": ("glm/*.xml", listing_document),
    "glm-file": ("glm/*.nc", lightning_document),
    "metar-reports": ("metar/*.gz", reports_document),
}


def test_every_schema_is_valid_and_refuses_an_empty_reply():
    names = [*REAL_REPLIES, *REAL_FILES]
    assert {file.name for file in FOLDER.iterdir()} == {f"{name}.schema.json" for name in names}
    for name in names:
        Draft202012Validator.check_schema(validator(name).schema)
        assert mismatches(name, {})


@needs_captures
@pytest.mark.parametrize(("name", "pattern"), REAL_REPLIES.items())
def test_real_replies_satisfy_the_schema(name, pattern):
    files = sorted(CAPTURES.glob(pattern))
    assert files
    for file in files:
        reply = json.loads(file.read_bytes())
        for document in reply.get("features", [reply]) if name == "eccc-city-page" else [reply]:
            assert set(mismatches(name, document)) == set(), file


@needs_captures
@pytest.mark.parametrize("name", REAL_FILES)
def test_real_files_satisfy_the_schema(name):
    pattern, document_of = REAL_FILES[name]
    found = [set(mismatches(name, document_of(file.read_bytes()))) for file in CAPTURES.glob(pattern)]
    assert found and not any(found), found


@needs_captures
def test_the_known_answers_hold_in_the_real_city_list():
    rows = plistlib.loads((CAPTURES / "eccc" / "cities_from_api_2026.plist").read_bytes())
    listed = CityList(
        [City(r["id"], r["englishName"], Position(float(r["latitude"]), float(r["longitude"]))) for r in rows]
    )
    assert [listed.nearest(position)[0].name for position in CANADA.values()] == list(CANADA)
