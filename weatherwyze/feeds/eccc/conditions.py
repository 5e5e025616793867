"""The chances of thunder and freezing rain that ECCC's wording and icons state."""

import re
from typing import NamedTuple

from weatherwyze.domain.measures import Measure

SILENT_BELOW = 30.0
_RISK = 40.0  # "risk of" means 30 to 40 %
_CHANCE = 70.0  # "chance of" is written for 30 to 70 %
_CERTAIN = 100.0
_PERCENT = re.compile(r"(\d{1,3}) percent chance")
_QUALIFIER = re.compile(r"risk of|chance of")


class Hazard(NamedTuple):
    words: re.Pattern[str]
    icons: frozenset[int]


HAZARDS = {
    Measure.THUNDER: Hazard(
        re.compile(r"thunder|lightning|tornado|funnel"), frozenset({9, 19, 39, 41, 42, 46, 47})
    ),
    Measure.FREEZING_RAIN: Hazard(re.compile(r"freezing (?:rain|drizzle|precip)"), frozenset({14})),
}


def stated_chance(measure: Measure, text: str, icon: int | None = None) -> float | None:
    """The top of the range that the words give, or None when neither they nor the icon name the hazard.

    The hourly "chance of precipitation" is not used: it is not this hazard's own probability.
    """
    hazard = HAZARDS[measure]
    chances = [
        _chance(sentence[: mention.start()])
        for sentence in text.lower().split(".")
        for mention in hazard.words.finditer(sentence)
    ]
    if chances:
        return max(chances)
    return _CHANCE if icon in hazard.icons else None


def _chance(lead: str) -> float:
    """From the words before the hazard in its sentence; the nearest qualifier governs it."""
    qualifiers = _QUALIFIER.findall(lead)
    if not qualifiers:
        return _CERTAIN
    if qualifiers[-1] == "risk of":
        return _RISK
    percents = _PERCENT.findall(lead)
    return min(_CERTAIN, max(SILENT_BELOW, float(percents[-1]))) if percents else _CHANCE
