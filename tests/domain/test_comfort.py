"""Cells of the published charts."""

import pytest

from weatherwyze.domain import comfort
from weatherwyze.domain.units import convert


def celsius(fahrenheit):
    return convert(fahrenheit, "degF", "degC")


def fahrenheit(degrees):
    return convert(degrees, "degC", "degF")


@pytest.mark.parametrize(
    ("air", "mph", "chill"), [(40, 5, 36), (30, 10, 21), (0, 15, -19), (-10, 20, -35), (-20, 30, -53)]
)
def test_nws_wind_chill_chart(air, mph, chill):
    assert round(fahrenheit(comfort.wind_chill(celsius(air), convert(mph, "mph", "km/h")))) == chill


@pytest.mark.parametrize(
    ("air", "kmh", "chill"), [(0, 10, -3), (-10, 20, -18), (-20, 30, -33), (-30, 50, -49), (-40, 60, -64)]
)
def test_eccc_wind_chill_chart(air, kmh, chill):
    assert round(comfort.wind_chill(air, kmh)) == chill


@pytest.mark.parametrize(
    ("air", "humidity", "index"),
    [(80, 40, 80), (86, 90, 105), (90, 60, 100), (96, 65, 121), (100, 40, 109), (110, 40, 136)],
)
def test_nws_heat_index_chart(air, humidity, index):
    assert round(fahrenheit(comfort.heat_index(celsius(air), humidity))) == index


@pytest.mark.parametrize(("air", "humidity", "index"), [(80, 100, 89.3), (100, 5, 92.5), (75, 50, 74.5)])
def test_heat_index_adjustments_and_simple_formula(air, humidity, index):
    assert fahrenheit(comfort.heat_index(celsius(air), humidity)) == pytest.approx(index, abs=0.06)


@pytest.mark.parametrize(("dew_point", "index"), [(15, 34.0), (21, 38.4), (25, 42.3)])
def test_humidex_at_30_degrees(dew_point, index):
    assert round(comfort.humidex(30, dew_point), 1) == index


def test_humidex_from_relative_humidity():
    assert round(comfort.humidex(30, comfort.dew_point_from_humidity(30, 70))) == 41


def test_humidity_is_recovered_from_a_dew_point_or_a_humidex():
    dew_point = comfort.dew_point_from_humidity(30, 70)
    assert comfort.humidity_from_dew_point(30, dew_point) == pytest.approx(70)
    assert comfort.humidity_from_humidex(30, comfort.humidex(30, dew_point)) == pytest.approx(70)


def test_outside_its_range_an_index_is_the_air_temperature():
    assert (comfort.wind_chill(10.1, 60), comfort.wind_chill(-20, 4.7)) == (10.1, -20)
    assert (comfort.heat_index(21, 100), comfort.humidex(19.9, 19), comfort.humidex(30, -10)) == (
        21,
        19.9,
        30,
    )


def test_32_fahrenheit_is_exactly_zero():
    assert celsius(32) == 0


@pytest.mark.parametrize(
    ("air", "humidity", "index"),
    [
        (80.5, 55, 81.82),
        (79.5, 95, 84.87),
        (80, 86, 85.2),
        (84, 86, 96.41),
        (87.5, 100, 118.72),
        (82, 2, 78.29),
        (95, 0, 87.32),
        (95, 12, 90.07),
    ],
)
def test_heat_index_on_each_side_of_its_adjustments(air, humidity, index):
    """Worked from the equations that NWS publishes."""
    assert fahrenheit(comfort.heat_index((air - 32) / 1.8, humidity)) == pytest.approx(index, abs=0.006)


def test_humidity_stays_within_its_range():
    assert (comfort.humidity_from_dew_point(20, 25), comfort.humidity_from_humidex(20, 60)) == (100, 100)
    assert comfort.dew_point_from_humidity(30, 0) == pytest.approx(-54.5, abs=0.1)
    assert comfort.humidity_from_humidex(30, 28) == comfort.humidity_from_humidex(30, 30)
    assert comfort.humidity_from_humidex(30, 30) == pytest.approx(23.0, abs=0.05)


def test_the_full_heat_formula_takes_over_when_the_simple_one_averages_exactly_80():
    assert round(fahrenheit(comfort.heat_index((79 - 32) / 1.8, 93.617021276596)), 2) == 83.27
