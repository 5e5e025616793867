"""The points are model-labelled."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from weatherwyze.geo.countries import country_at
from weatherwyze.geo.time_zones import time_zone_at

PLACES = {
    "US": {
        "Denver": (39.74, -104.99),
        "Campus Martius, Detroit": (42.3316, -83.0466),
        "Lewiston, on the Niagara": (43.173, -79.04),
        "Ogdensburg, on the St. Lawrence": (44.697, -75.49),
        "Point Roberts marina": (48.977, -123.063),
        "Sweet Grass": (48.996, -111.96),
        "Calexico": (32.669, -115.497),
        "Laredo": (27.504, -99.507),
        "Hilo": (19.72, -155.09),
        "Atka, east of the antimeridian": (52.2, -174.2),
        "Amchitka, west of the antimeridian": (51.5, 179.0),
        "the antimeridian, from the west": (51.95, 180.0),
        "the antimeridian, from the east": (51.95, -180.0),
        "Ponce": (18.01, -66.61),
        "Christiansted": (17.746, -64.703),
        "Dededo": (13.52, 144.84),
        "Rota": (14.15, 145.2),
        "Tafuna": (-14.33, -170.72),
        "Wake Island": (19.29, 166.64),
    },
    "CA": {
        "Saskatoon": (52.13, -106.67),
        "Windsor City Hall, south of Detroit": (42.317, -83.035),
        "Queenston, on the Niagara": (43.164, -79.055),
        "Prescott, on the St. Lawrence": (44.712, -75.516),
        "Coutts": (49.005, -111.96),
        "Sooke, south of the 49th parallel": (48.375, -123.73),
        "Grise Fiord": (76.42, -82.9),
        "Lamaline, facing Saint-Pierre": (46.87, -55.81),
    },
    "": {
        "Mexicali": (32.655, -115.48),
        "Nuevo Laredo": (27.49, -99.507),
        "Guantanamo Bay, which keeps New York's time": (19.91, -75.16),
        "Freeport, which keeps Toronto's time": (26.53, -78.7),
        "Jost Van Dyke, which keeps Puerto Rico's time": (18.45, -64.74),
        "Langlade": (46.83, -56.32),
        "Bering Island": (55.0, 166.3),
        "Bermuda": (32.3, -64.78),
        "the North Atlantic": (40.0, -50.0),
        "the South Pole": (-90.0, 0.0),
    },
}


@pytest.mark.parametrize(
    ("point", "country"),
    [pytest.param(point, country, id=name) for country in PLACES for name, point in PLACES[country].items()],
)
def test_a_known_place_is_in_its_country(point, country):
    assert country_at(*point) == country


def test_sea_that_both_claim_goes_by_its_time_zone():
    machias_seal_island = 44.502, -67.102
    expected = {"America/Moncton": "CA", "America/New_York": "US"}[time_zone_at(*machias_seal_island).key]
    assert country_at(*machias_seal_island) == expected


def test_threads_get_the_same_answers():
    points = list(PLACES["CA"].values()) * 50
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda point: country_at(*point), points)) == {"CA"}
