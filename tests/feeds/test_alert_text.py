from datetime import datetime

import pytest

from weatherwyze.feeds.alert_text import announces_thunder, end_of_last_day_named, stated_end, stated_gust

TUESDAY = datetime.fromisoformat("2027-03-02T11:00-08:00")
MPH = 1.609344


@pytest.mark.parametrize(
    ("text", "gust"),
    [
        ("West winds 20 to 30 mph with gusts up\nto 45 mph.", 45 * MPH),
        ("Winds gusting 30 to 40 MPH. Later, gusts near 35 mph.", 40 * MPH),
        ("Expect 60 mph wind gusts and hail.", 60 * MPH),
        ("Gusts between 70 and 90 km/h.", 90),
        ("Wind gusts: 70 to 80 km/h", 80),
        ("Gusts to 40 knots.", 74.08),
        ("Gusts to 30 mph, and gusts to 70 mph along the crest.", 30 * MPH),
        ("A shower with gusts to 30 mph moving east at 55 mph.", 30 * MPH),
        ("Gusty showers near Augusta at 50 mph.", None),
        ("Gusts to 999 mph.", None),
    ],
)
def test_the_highest_stated_gust(text, gust):
    assert stated_gust(text) == pytest.approx(gust)


@pytest.mark.parametrize(
    ("text", "announced"),
    [
        ("A strong THUNDERSTORM is near the lake. Hail is possible.", True),
        ("Thunderstorms may form on Friday.", False),
        ("Heavy rain, with more in thunderstorms.", False),
        ("Fog.\n\nIt lifts at noon.\n\nThunderstorms return next week.", False),
    ],
)
def test_a_thunderstorm_must_be_what_the_text_is_about(text, announced):
    assert announces_thunder(text) is announced


@pytest.mark.parametrize(
    ("headline", "end"),
    [
        ("FROM 12 PM TUESDAY UNTIL 5 PM PST THURSDAY", "2027-03-04T17:00-08:00"),
        ("UNTIL 1030 AM MST MONDAY", "2027-03-08T10:30-07:00"),
        ("until midnight Wednesday night", "2027-03-04T00:00-08:00"),
        ("UNTIL 2 AM TONIGHT", "2027-03-03T02:00-08:00"),
        ("UNTIL NOON TODAY AND UNTIL 9 PM THIS EVENING", "2027-03-02T21:00-08:00"),
        ("UNTIL FURTHER NOTICE", None),
    ],
)
def test_the_end_in_a_headline(headline, end):
    assert stated_end(headline, TUESDAY) == (end and datetime.fromisoformat(end))


@pytest.mark.parametrize(
    ("text", "end"),
    [
        ("Dry today and Wednesday.", "2027-03-04T00:00-08:00"),
        ("Snow Thursday night.", "2027-03-05T06:00-08:00"),
        ("Fog on Tuesday, after Monday's rain.", None),
    ],
)
def test_the_last_day_named(text, end):
    assert end_of_last_day_named(text, TUESDAY) == (end and datetime.fromisoformat(end))


@pytest.mark.parametrize(
    ("text", "kmh"),
    [
        ("Gusts up to 80 km/h in the valleys and 120 km/h on ridges.", 80),
        ("Gusts to 90 km/h near Oak Ridge.", 90),
        ("Gusts to 90 km/h in Ridgecrest.", 90),
        ("Gusts of 110 km/h were reported yesterday.", None),
    ],
)
def test_a_gust_is_read_beside_a_ridge_and_not_from_yesterday(text, kmh):
    assert stated_gust(text) == kmh
