import hashlib
import re
from importlib.resources import files

import pytest

from tests.support.pages import signed_in
from weatherwyze.settings import SettingsError
from weatherwyze.web.app import create_web

pytestmark = pytest.mark.anyio

# The packages are third-party repacks, so a change of either script must be looked at.
SHA256 = {
    "/static/htmx/htmx.min.js": "491955cd1810747d7d7b9ccb936400afb760e06d25d53e4572b64b6563b2784e",
    "/static/leaflet/leaflet.js": "db49d009c841f5ca34a888c96511ae936fd9f5533e90d8b2c4d57596f4e5641a",
}
TEMPLATES = sorted(files("weatherwyze.web").joinpath("templates").rglob("*.html"))


@pytest.mark.parametrize("address", SHA256)
async def test_the_scripts_of_others_are_the_pinned_ones(harness, address):
    async with signed_in(harness) as client:
        assert hashlib.sha256((await client.get(address)).content).hexdigest() == SHA256[address]


async def test_a_page_may_load_nothing_from_elsewhere_and_is_never_stored(harness):
    async with signed_in(harness) as client:
        for address in ("/", "/sign-in", "/nowhere"):
            headers = (await client.get(address)).headers
            assert headers["content-security-policy"].startswith("default-src 'none'; script-src 'self';")
            assert not re.search("unsafe|http", headers["content-security-policy"])
            assert headers["cache-control"] == "no-store"


async def test_street_tiles_are_allowed_only_from_their_own_server(harness, monkeypatch):
    monkeypatch.setenv("WEATHERWYZE_MAP_TILES", "https://tiles.example.com/streets/{z}/{x}/{y}.png")
    async with signed_in(harness, app=create_web(harness.service)) as client:
        board = await client.get("/")
    assert board.headers["content-security-policy"].endswith("img-src 'self' data: https://tiles.example.com")
    assert 'data-tiles="https://tiles.example.com/streets/{z}/{x}/{y}.png"' in board.text

    monkeypatch.setenv("WEATHERWYZE_MAP_TILES", "https://tiles.example.com; script-src *")
    with pytest.raises(SettingsError, match="WEATHERWYZE_MAP_TILES"):
        create_web(harness.service)


@pytest.mark.parametrize("template", TEMPLATES, ids=lambda path: path.name)
def test_a_template_has_no_inline_code_and_no_unescaped_text(template):
    source = template.read_text(encoding="utf-8")
    assert not re.search(r"<style|\sstyle=|\son\w+=|hx-on|<script(?![^>]* src=)|\| *safe", source)
