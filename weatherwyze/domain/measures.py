"""The quantities that a forecast gives. Inside the product each has one unit; see `units`."""

from enum import StrEnum


class Measure(StrEnum):
    WIND_SPEED = "wind_speed"
    WIND_GUST = "wind_gust"
    TEMPERATURE = "temperature"
    WIND_CHILL = "wind_chill"
    HEAT_INDEX = "heat_index"
    HUMIDEX = "humidex"
    WET_BULB_GLOBE = "wet_bulb_globe"
    THUNDER = "thunder"
    FREEZING_RAIN = "freezing_rain"
    RAIN = "rain"
    SNOW = "snow"
    VISIBILITY = "visibility"
    PRECIPITATION = "precipitation"  # of any kind
    HEAVY_PRECIPITATION = "heavy_precipitation"
    FALLING_SNOW = "falling_snow"
    SLEET = "sleet"  # in Canada, ice pellets
    HAIL = "hail"
    FREEZING_FOG = "freezing_fog"
    ICY_SURFACE = "icy_surface"
    SNOWY_SURFACE = "snowy_surface"
    WET_SURFACE = "wet_surface"
    DEW_POINT = "dew_point"
    HUMIDITY = "humidity"
    ICE = "ice"  # the thickness that freezing rain leaves
    LIGHTNING = "lightning"  # the distance to a flash
    FUNNEL_CLOUD = "funnel_cloud"  # or a tornado, or a waterspout
    SQUALL = "squall"


# Only a station gives these, and `stations` has their limits.
REPORTED_ONLY = (Measure.FUNNEL_CLOUD, Measure.SQUALL)
# Dew point and humidity only feed the heat measures, and ice the surface. Lightning has a rule of its own.
_NOT_LIMITABLE = (Measure.DEW_POINT, Measure.HUMIDITY, Measure.ICE, Measure.LIGHTNING, *REPORTED_ONLY)
LIMITABLE = tuple(measure for measure in Measure if measure not in _NOT_LIMITABLE)
# A value is the total for its whole block of time, and may fall in any part of it.
TOTALS = frozenset({Measure.RAIN, Measure.SNOW, Measure.ICE})
# Temperature is a danger at both ends, and every other measure only when it is high.
LOW_IS_WORSE = (Measure.WIND_CHILL, Measure.VISIBILITY, Measure.LIGHTNING)
WINDS = (Measure.WIND_SPEED, Measure.WIND_GUST)
# None of these can be likelier than precipitation itself.
KINDS_OF_PRECIPITATION = (Measure.HEAVY_PRECIPITATION, Measure.FALLING_SNOW, Measure.SLEET, Measure.HAIL)
# No feed gives these. `surface` works them out from SURFACE_INPUTS.
SURFACES = (Measure.ICY_SURFACE, Measure.SNOWY_SURFACE, Measure.WET_SURFACE)
SURFACE_INPUTS = (
    Measure.TEMPERATURE,
    Measure.PRECIPITATION,
    Measure.FREEZING_RAIN,
    Measure.FALLING_SNOW,
    Measure.SLEET,
    Measure.FREEZING_FOG,
    *sorted(TOTALS),
)
CHANCES = (
    Measure.THUNDER,
    Measure.FREEZING_RAIN,
    Measure.PRECIPITATION,
    *KINDS_OF_PRECIPITATION,
    Measure.FREEZING_FOG,
    *SURFACES,
    *REPORTED_ONLY,
)

BASE_UNIT = {
    Measure.WIND_SPEED: "km/h",
    Measure.WIND_GUST: "km/h",
    Measure.TEMPERATURE: "degC",
    Measure.WIND_CHILL: "degC",
    Measure.HEAT_INDEX: "degC",
    Measure.HUMIDEX: "degC",
    Measure.WET_BULB_GLOBE: "degC",
    **dict.fromkeys(CHANCES, "%"),
    Measure.ICE: "mm",
    Measure.RAIN: "mm",
    Measure.SNOW: "mm",
    Measure.VISIBILITY: "m",
    Measure.LIGHTNING: "m",
    Measure.DEW_POINT: "degC",
    Measure.HUMIDITY: "%",
}

# In the base unit, a little beyond any record. A value outside is a fault in the data.
POSSIBLE = {
    Measure.WIND_SPEED: (0.0, 450.0),
    Measure.WIND_GUST: (0.0, 500.0),
    Measure.TEMPERATURE: (-75.0, 62.0),
    Measure.WIND_CHILL: (-110.0, 62.0),
    Measure.HEAT_INDEX: (-75.0, 90.0),
    Measure.HUMIDEX: (-75.0, 80.0),
    Measure.WET_BULB_GLOBE: (-75.0, 55.0),
    **dict.fromkeys(CHANCES, (0.0, 100.0)),
    Measure.ICE: (0.0, 500.0),
    Measure.RAIN: (0.0, 2000.0),
    Measure.SNOW: (0.0, 5000.0),
    Measure.VISIBILITY: (0.0, 500_000.0),
    Measure.LIGHTNING: (0.0, 500_000.0),
    Measure.DEW_POINT: (-90.0, 40.0),
    Measure.HUMIDITY: (0.0, 100.0),
}
