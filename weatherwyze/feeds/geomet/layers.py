"""GeoMet's models and layer names. ECCC renames them, so they stand here and nowhere else."""

from collections.abc import Mapping
from datetime import timedelta
from typing import NamedTuple

from weatherwyze.domain.measures import Measure
from weatherwyze.domain.question import Position
from weatherwyze.domain.spans import HOUR

HEAVY = 3  # the intensity index runs from 0 (none) through low and moderate to this
FOG_BELOW = 1000.0  # metres of visibility
# A model gives no chance of fog, and often misplaces it. Under the shipped limits this is a Caution.
CHANCE_OF_MODELLED_FOG = 50.0


class Layer(NamedTuple):
    name: str
    unit: str  # empty for an index
    block: timedelta | None = None  # a total over this long, up to its valid time
    witness: str | None = None  # an empty answer is nil when this layer answers for the same cell
    warns_only: bool = False  # it shows only part of the measure


class Model(NamedTuple):
    name: str
    snap_degrees: float  # sites this close share their requests
    reach_km: float  # how far from the asked point the answering cell may lie
    layers: Mapping[Measure, tuple[Layer, ...]]  # of several, all must answer and the largest counts

    def cell_at(self, position: Position) -> Position:
        return Position(*(round(round(d / self.snap_degrees) * self.snap_degrees, 4) for d in position))


def _weong(prefix: str, raw_gust: str) -> dict[Measure, tuple[Layer, ...]]:
    temperature, fog = f"{prefix}_AirTemp", Layer(f"{prefix}_LiquidFogVisibility", "m", warns_only=True)
    return {
        Measure.WIND_SPEED: (Layer(f"{prefix}_WindSpeed", "m/s"),),
        # The WEonG gust often just repeats the sustained wind.
        Measure.WIND_GUST: (Layer(f"{prefix}_WindGust", "m/s"), Layer(raw_gust, "m/s")),
        Measure.TEMPERATURE: (Layer(temperature, "degC"),),
        Measure.DEW_POINT: (Layer(f"{prefix}_DewPointTemp", "degC"),),
        Measure.THUNDER: (Layer(f"{prefix}_Thunderstorm-Prob", "%", witness=temperature),),
        Measure.FREEZING_RAIN: (Layer(f"{prefix}_FreezingPrecip-Prob", "%", witness=temperature),),
        Measure.PRECIPITATION: (Layer(f"{prefix}_Precip-Prob", "%", witness=temperature),),
        Measure.FALLING_SNOW: (Layer(f"{prefix}_Snow-Prob", "%", witness=temperature),),
        Measure.SLEET: (Layer(f"{prefix}_IcePellets-Prob", "%", witness=temperature),),
        Measure.HEAVY_PRECIPITATION: (Layer(f"{prefix}_TotalPrecipIntensityIndex", "", witness=temperature),),
        Measure.VISIBILITY: (fog,),
        Measure.FREEZING_FOG: (fog._replace(witness=temperature),),
    }


def _amounts(prefix: str, hours: int) -> dict[Measure, tuple[Layer, ...]]:
    block, temperature = hours * HOUR, f"{prefix}_AirTemp_2m"
    return {
        Measure.RAIN: (Layer(f"{prefix}_Precip-Accum{hours}h", "mm", block, temperature),),
        # Melted snow: the depth is several times this, by a ratio that the layer does not give.
        Measure.SNOW: (Layer(f"{prefix}_Snow-Accum{hours}h", "mm", block, temperature, warns_only=True),),
    }


# In order of preference. Each answers for the hours that those before it could not.
# GDPS's cells are centred on multiples of 0.15°, so a site snaps to its own.
MODELS = (
    Model("HRDPS", 0.02, 6, _weong("HRDPS-WEonG_2.5km", "HRDPS.CONTINENTAL_WGE")),
    Model("RDPS", 0.05, 15, _weong("RDPS-WEonG_10km", "RDPS_10km_WindGust_10m") | _amounts("RDPS_10km", 1)),
    Model("GDPS", 0.15, 25, _weong("GDPS-WEonG_15km", "GDPS_15km_WindGust_10m")),
    Model(
        "GDPS",
        0.15,
        25,
        {
            Measure.WIND_SPEED: (Layer("GDPS_15km_WindSpeed_10m", "m/s"),),
            Measure.WIND_GUST: (Layer("GDPS_15km_WindGust_10m", "m/s"),),
            Measure.TEMPERATURE: (Layer("GDPS_15km_AirTemp_2m", "degC"),),
            Measure.DEW_POINT: (Layer("GDPS_15km_DewPoint_2m", "degC"),),
            **_amounts("GDPS_15km", 3),
        },
    ),
)
RUNS_APART = 6 * HOUR  # for HRDPS and RDPS
# They run twice as often as GDPS, on smaller cells, and so cost several times its requests.
COSTLY = frozenset(
    layer.name for model in MODELS if model.name != "GDPS" for some in model.layers.values() for layer in some
)
