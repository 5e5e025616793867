"""The GeoMet layers that are served: their models, units, runs and valid times."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from weatherwyze.demo.weather import HOUR, Box, Conditions, World

LAST_HOURLY_STEP = 84  # later steps are three hours apart


@dataclass(frozen=True)
class Model:
    hours_between_runs: int
    hours_to_arrive: int
    reach_hours: int
    cell_degrees: float
    extent: Box

    def runs(self, world: World) -> tuple[datetime, datetime]:
        """The two runs on offer, the newest last."""
        arrived = world.forecast_hour() - self.hours_to_arrive * HOUR
        newest = arrived - arrived.hour % self.hours_between_runs * HOUR
        return newest - self.hours_between_runs * HOUR, newest


HRDPS = Model(6, 6, 48, 0.0225, Box(27, -153, 70, -40))
RDPS = Model(6, 4, 84, 0.09, Box(17, -180, 90, -10))
GDPS_WEONG = Model(12, 6, 144, 0.15, RDPS.extent)
GDPS = Model(12, 6, 240, 0.15, Box(-90, -180, 90, 180))


@dataclass(frozen=True)
class Quantity:
    title: str  # ends with the unit, in brackets
    # Fields of Conditions, each with the factor that gives this unit; or a function of them.
    parts: dict[str, float] | Callable[[Conditions], float]
    empty_when_nil: bool = False
    total_of_hours: int = 0  # an amount is the total of the hours that end at the valid time


@dataclass(frozen=True)
class Layer:
    model: Model
    quantity: Quantity
    title: str

    def times(self, run: datetime) -> list[datetime]:
        step = self.quantity.total_of_hours or 1
        leads = range(step, self.model.reach_hours + 1, step)
        return [run + lead * HOUR for lead in leads if lead <= LAST_HOURLY_STEP or lead % 3 == 0]

    def value(self, world: World, latitude: float, longitude: float, valid: datetime) -> float | None:
        hours_back = range(1, self.quantity.total_of_hours + 1) or [0]
        total = 0.0
        for back in hours_back:
            conditions = world.weather(latitude, longitude, valid - back * HOUR)
            if callable(self.quantity.parts):
                return self.quantity.parts(conditions)
            for name, factor in self.quantity.parts.items():
                if (part := getattr(conditions, name)) is None:
                    return None
                total += part * factor
        return None if total == 0 and self.quantity.empty_when_nil else round(total, 6)


def _intensity(hour: Conditions) -> float:
    """0 is none, 1 low, 2 moderate and 3 high."""
    melted = (hour.rain_mm or 0) + (hour.snow_mm or 0) / 10
    return 3 if hour.heavy else sum(melted > edge for edge in (0, 2.5, 7.5))


GUST = Quantity("Gust [m/s]", {"gust_kmh": 1 / 3.6})
WIND = Quantity("Wind speed [m/s]", {"wind_kmh": 1 / 3.6})
TEMPERATURE = Quantity("Temperature [°C]", {"temperature_c": 1})
DEW_POINT = Quantity("Dew point temperature [°C]", {"dew_point_c": 1})
WEONG_QUANTITIES = {
    "WindGust": GUST,
    "WindSpeed": WIND,
    "AirTemp": TEMPERATURE,
    "DewPointTemp": DEW_POINT,
    "Thunderstorm-Prob": Quantity(
        "Probability of thunderstorm [%]", {"thunder_percent": 1}, empty_when_nil=True
    ),
    "FreezingPrecip-Prob": Quantity(
        "Probability of freezing precipitation [%]", {"freezing_rain_percent": 1}
    ),
    "Precip-Prob": Quantity("Probability of precipitation [%]", {"precipitation_percent": 1}),
    "Snow-Prob": Quantity("Probability of snow [%]", {"snow_percent": 1}),
    "IcePellets-Prob": Quantity("Probability of ice pellets [%]", {"sleet_percent": 1}),
    "TotalPrecipIntensityIndex": Quantity("Total precipitation intensity index", _intensity),
    "LiquidFogVisibility": Quantity("Visibility through liquid fog [m]", {"visibility_m": 1}),
}


def _raw_quantities(hours: int) -> dict[str, Quantity]:
    melted = {"snow_mm": 0.1}
    total = f"{hours}-hour accumulation"
    return {
        "WindGust_10m": GUST,
        "WindSpeed_10m": WIND,
        "AirTemp_2m": TEMPERATURE,
        "DewPoint_2m": DEW_POINT,
        f"Precip-Accum{hours}h": Quantity(
            f"Precipitation - {total} [mm]", {"rain_mm": 1} | melted, True, hours
        ),
        f"Snow-Accum{hours}h": Quantity(f"Snow - {total} (liquid equivalent) [mm]", melted, True, hours),
    }


LAYERS = {
    f"{prefix}_{suffix}": Layer(model, quantity, f"{prefix.partition('_')[0]} - {quantity.title}{remark}")
    for prefix, model, quantities, remark in (
        ("HRDPS-WEonG_2.5km", HRDPS, WEONG_QUANTITIES, ""),
        ("RDPS-WEonG_10km", RDPS, WEONG_QUANTITIES, " [experimental]"),
        ("GDPS-WEonG_15km", GDPS_WEONG, WEONG_QUANTITIES, " [experimental]"),
        ("HRDPS.CONTINENTAL", HRDPS, {"WGE": GUST}, ""),
        ("RDPS_10km", RDPS, _raw_quantities(1), ""),
        ("GDPS_15km", GDPS, _raw_quantities(3), ""),
    )
    for suffix, quantity in quantities.items()
}
