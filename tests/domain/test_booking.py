from uuid import UUID

import pytest

from weatherwyze.domain.booking import WorkOrder


def order(postal_code, latitude=42.33, longitude=-83.05, **fields):
    return WorkOrder(UUID(int=1), postal_code=postal_code, latitude=latitude, longitude=longitude, **fields)


@pytest.mark.parametrize(
    ("old", "new", "readdressed"),
    [
        (order("48226"), order("60601"), True),
        (order("M5V 3L9"), order("M5V 3L8"), True),
        (order("48226"), order("482260"), True),
        (order("60601", readdressed=True), order("60601"), True),
        (order("48226"), order("48226-1234"), False),
        (order("M5V 3L9"), order("m5v3l9"), False),
        (order(None), order("60601"), False),
        (order("48226"), order("60601", 41.88), False),
        (order("60601", readdressed=True), order("60601", longitude=-87.62), False),
        (order("48226", None, None), order("60601", None, None), False),
    ],
)
def test_an_order_is_readdressed_while_its_postal_code_is_newer_than_its_coordinates(old, new, readdressed):
    assert new.succeeding(old).readdressed is readdressed


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ({"address1": "1 Main St"}, {"address1": "9 Main St"}, True),
        ({"city": "Detroit"}, {"city": "Chicago"}, True),
        ({"city": "Detroit"}, {}, True),
        ({"street_or_city_changed": True}, {"city": "Chicago"}, True),
        (
            {"address1": "1 Main St", "city": "Montréal"},
            {"address1": " 1  MAIN St.", "city": "montreal"},
            False,
        ),
        ({}, {"address1": "1 Main St", "city": "Detroit"}, False),
        ({"address2": "Suite 1"}, {"address2": "Suite 2"}, False),
        ({"city": "Detroit"}, {"city": "Chicago", "latitude": 41.88}, False),
        ({"city": "Detroit"}, {"city": "Chicago", "latitude": 42.3300001}, True),
    ],
)
def test_only_a_real_change_of_street_or_city_leaves_the_coordinates_behind(old, new, changed):
    assert order(None, **new).succeeding(order(None, **old)).street_or_city_changed is changed


def test_a_functional_locations_coordinates_can_be_left_behind_too():
    old, new = (
        order(None, 0, 0, location_latitude=42.3, location_longitude=-83.0, city=city) for city in "AB"
    )
    assert new.succeeding(old).street_or_city_changed
