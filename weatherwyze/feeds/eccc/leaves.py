"""The leaves of a city page. Most are {en, fr} pairs; English is read, since numbers are the same."""

from typing import Annotated, Any

from pydantic import AliasPath, BaseModel, Field

from weatherwyze.domain.measures import BASE_UNIT, Measure
from weatherwyze.domain.units import convert, units_for
from weatherwyze.feeds.fields import LONGEST_WORDING, OrNone, Text, possible

UNITS = {"C": "degC", "km/h": "km/h", "mm": "mm", "cm": "cm", "%": "%"}
_UNITLESS = (Measure.WIND_CHILL, Measure.HUMIDEX)
_WINDS = (Measure.WIND_SPEED, Measure.WIND_GUST)

Words = Annotated[Text | None, OrNone]
Wording = Annotated[Annotated[str, Field(max_length=LONGEST_WORDING)] | None, OrNone]


def english(*path: str) -> Any:
    """A field that holds the English side of the leaf at `path`."""
    return Field(None, validation_alias=AliasPath(*path, "en"))


class Quantity(BaseModel):
    value: Any = english("value")
    units: Words = english("units")

    def as_(self, measure: Measure) -> float | None:
        """In the measure's base unit. None unless it is a possible value in a known unit."""
        if (
            measure in _WINDS
            and isinstance(self.value, str)
            and self.value.strip().lower() in ("calm", "calme")
        ):
            return 0.0
        unit = "degC" if measure in _UNITLESS and not self.units else UNITS.get(self.units or "")
        if unit not in units_for(measure) or type(self.value) not in (int, float):
            return None
        return possible(convert(self.value, unit, BASE_UNIT[measure]), measure)


Leaf = Annotated[Quantity | None, OrNone]
