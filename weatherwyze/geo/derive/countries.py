"""Derive the US and Canadian polygons by dissolving timezonefinder's zones, which follow OpenStreetMap."""

import lzma

import geopandas
import shapely
from shapely.geometry.base import BaseGeometry
from timezonefinder import TimezoneFinder

from weatherwyze.geo.countries import COUNTRIES_FILE
from weatherwyze.geo.time_zones import countries_by_zone

US_TERRITORIES = ("AS", "GU", "MP", "PR", "UM", "VI")
# The naval station keeps New York's time, but it is in Cuba.
GUANTANAMO_BAY = shapely.box(-75.5, 19.5, -74.8, 20.2)
SEA_TOLERANCE_DEGREES = 0.005
EXACT_WITHIN_DEGREES = 0.1


def land_zones() -> geopandas.GeoDataFrame:
    """One row for each polygon of each zone that belongs to a country."""
    finder = TimezoneFinder()
    countries = countries_by_zone()
    rows = [
        ("US" if countries[zone] in US_TERRITORIES else countries[zone], shapely.Polygon(shell, holes))
        for zone in finder.timezone_names
        if zone in countries
        for shell, *holes in finder.get_geometry(tz_name=zone, coords_as_pairs=True)
    ]
    return geopandas.GeoDataFrame(rows, columns=["country", "geometry"], crs="EPSG:4326")


def territory(zones: geopandas.GeoDataFrame, country: str) -> BaseGeometry:
    """A country's outline: exact near its neighbours, and simplified where it faces the open sea."""
    exact: BaseGeometry = zones[zones.country == country].make_valid().union_all().difference(GUANTANAMO_BAY)
    simple = exact.simplify(SEA_TOLERANCE_DEGREES)
    others = zones[zones.country != country]
    neighbours = others.iloc[sorted(others.sindex.query(simple.buffer(EXACT_WITHIN_DEGREES), "intersects"))]
    border = neighbours.simplify(SEA_TOLERANCE_DEGREES).make_valid().union_all().buffer(EXACT_WITHIN_DEGREES)
    joined = exact.intersection(border).union(simple.difference(border))
    return shapely.MultiPolygon([part for part in shapely.get_parts(joined) if part.area]).normalize()


def main() -> None:
    zones = land_zones()
    both = shapely.GeometryCollection([territory(zones, "US"), territory(zones, "CA")])
    COUNTRIES_FILE.write_bytes(lzma.compress(shapely.to_wkb(both, byte_order=1)))


if __name__ == "__main__":
    main()
