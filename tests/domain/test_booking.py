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
