"""The expected positions are model-labelled."""

import pytest

from weatherwyze.geo.countries import country_at
from weatherwyze.geo.position_table import PositionTable, write_position_table
from weatherwyze.geo.postal_codes import find_postal_code


@pytest.mark.parametrize(
    ("code", "latitude", "longitude", "country", "precise"),
    [
        pytest.param("48226", 42.33, -83.05, "US", True, id="Detroit"),
        pytest.param("00901", 18.47, -66.11, "US", True, id="San Juan"),
        pytest.param("96910", 13.47, 144.75, "US", True, id="Hagatna"),
        pytest.param("84532", 38.57, -109.53, "US", True, id="Moab, with three other codes near"),
        pytest.param("82301", 41.79, -107.23, "US", False, id="Rawlins, with two"),
        pytest.param("M5V 3L9", 43.64, -79.39, "CA", True, id="Toronto"),
        pytest.param("H2Y 1C6", 45.51, -73.55, "CA", True, id="Montreal"),
        pytest.param("T2P 2M5", 51.05, -114.06, "CA", True, id="Calgary, far from its published centre"),
        pytest.param("X0A 0H0", 63.75, -68.52, "CA", False, id="Iqaluit, a rural code"),
        pytest.param("N9A", 42.31, -83.03, "CA", False, id="a bare prefix"),
        pytest.param("N9A 9Z9", 42.31, -83.03, "CA", False, id="a code that the table lacks"),
        pytest.param("G4Z", 49.23, -68.16, "CA", False, id="a prefix published far from its town"),
        pytest.param("T4M", 52.38, -113.79, "CA", False, id="a prefix with most codes misplaced"),
    ],
)
def test_a_known_code_is_in_its_place(code, latitude, longitude, country, precise):
    place = find_postal_code(code)
    assert (place.code, place.country, place.precise) == (code, country, precise)
    assert (place.latitude, place.longitude) == pytest.approx((latitude, longitude), abs=0.05)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (" 48226\n", "48226"),
        ("48226-1234", "48226"),
        ("48226 – 1234", "48226"),
        ("482261234", "48226"),
        ("48226-", "48226"),
        ("2108", "02108"),
        ("21081234", "02108"),
        ("901", "00901"),
        ("m5v3l9", "M5V 3L9"),
        ("M5V-3L9", "M5V 3L9"),
        ("m5v\N{NO-BREAK SPACE}3l9 ", "M5V 3L9"),
        ("n9a", "N9A"),
    ],
)
def test_a_code_is_read_as_people_write_it(text, code):
    assert find_postal_code(text).code == code


@pytest.mark.parametrize(
    "text", ["", "48", "482261", "48226-123", "901-1234", "M5V 3L", "SW1A 1AA", "Detroit", "４８２２６"]
)
def test_other_text_is_no_code(text):
    assert find_postal_code(text) is None


@pytest.mark.parametrize("code", ["00000", "99999", "09012", "96349", "H0H 0H0", "Z9Z 9Z9"])
def test_a_code_with_no_real_position_is_not_found(code):
    assert find_postal_code(code) is None


def places_under(prefix):
    units = (f"{first}{letter}{last}" for first in range(10) for letter in "ABCEGH" for last in range(10))
    return [find_postal_code(prefix + unit) for unit in units]


@pytest.mark.parametrize("prefix", ["N9A", "E3L", "L2G"])
def test_rounding_keeps_waterfront_codes_in_canada(prefix):
    assert {country_at(place.latitude, place.longitude) for place in places_under(prefix)} == {"CA"}


def test_a_code_misplaced_in_the_source_is_not_put_in_another_town():
    # The source has most of Blackfalds 120 km to the south.
    assert min(place.latitude for place in places_under("T4M")) > 52


def test_a_table_gives_back_what_was_written(tmp_path):
    positions = {"Y1A9Z9": (60.72, -135.06), "A1A": (47.59, -52.69), "96799": (-14.27, 170.7)}
    write_position_table(tmp_path / "table.xz", positions)
    table = PositionTable(tmp_path / "table.xz")
    assert {code: table.get(code) for code in positions} == positions
    assert [table.get(code) for code in ("0", "B1A", "ZZZZZZ")] == [None, None, None]
