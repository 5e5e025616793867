"""The chances of thunder and of all that falls, as ECCC's wording and icons state them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from weatherwyze.domain.measures import Measure
from weatherwyze.feeds.chances import Range, counted_chance
from weatherwyze.feeds.eccc.day_parts import Clause, clauses

SILENT_BELOW = 30.0
RISK = (30.0, 40.0)
_CHANCE = (30.0, 70.0)
_CERTAIN = (80.0, 100.0)  # from 80 %, no chance is written
_QUALIFIER = re.compile(r"(?:(\d{1,3}) percent )?chance of|risk of")
# A sentence about the wind, the amount or the view names a hazard without forecasting it.
_ASIDE = re.compile(r"^\s*(?:wind|visibility|snow level)\b|\bamounts?\b")
_PATCHY = re.compile(r"local blowing snow|fog patches")
_FOG = re.compile(r"\bfog\b")


class Hazard(NamedTuple):
    words: re.Pattern[str]
    icons: frozenset[int] = frozenset()


def _hazard(words: str, *icons: int) -> Hazard:
    return Hazard(re.compile(rf"(?:{words})\w*"), frozenset(icons))


_SNOW = r"\bsnow(?:\b|squall|shower|storm)|flurr|blizzard"
_SNOW_ICONS = (7, 8, 15, 16, 17, 18, 37, 38)
_STORM_ICONS = (9, 19, 39, 46, 47)
_RAIN_ICONS = (6, 11, 12, 13, 14, 28, 36)
HAZARDS = {
    Measure.PRECIPITATION: _hazard(
        rf"\brain\b|drizzle|shower|thunder|pellet|sleet|\bhail|precip|(?<!blowing )(?<!drifting )(?:{_SNOW})",
        *_RAIN_ICONS,
        *_SNOW_ICONS,
        *_STORM_ICONS,
        27,
    ),
    Measure.THUNDER: _hazard("thunder|lightning|tornado|funnel", *_STORM_ICONS, 41, 42),
    Measure.FREEZING_RAIN: _hazard("freezing (?:rain|drizzle|precip)", 14),
    Measure.HEAVY_PRECIPITATION: _hazard("heavy|snow ?squall|blizzard|downpour|torrential", 18),
    # Blowing snow counts, as in the US. Drifting snow stays near the ground.
    Measure.FALLING_SNOW: _hazard(f"(?<!drifting )(?:{_SNOW})", *_SNOW_ICONS, 40),
    Measure.SLEET: _hazard("ice pellet|sleet", 27),
    Measure.HAIL: _hazard(r"\bhail", 46),
    Measure.FREEZING_FOG: _hazard("(?:freezing|ice) fog|fog depositing ice"),
}


class Mention(NamedTuple):
    chance: Range
    clause: Clause
    end: int  # where the hazard's name ends in the clause
    falls: bool  # False for fog and blowing snow, of which the probability of precipitation says nothing


def mentions(text: str, *, freezing: bool = False) -> dict[Measure, list[Mention]]:
    """Each hazard that the text names. With `freezing`, plain fog is freezing fog."""
    sentences = text.lower().split(".")
    found: dict[Measure, list[Mention]] = {}
    for aside in (False, True):
        said = [
            c for sentence in sentences if bool(_ASIDE.search(sentence)) == aside for c in clauses(sentence)
        ]
        for measure, hazard in HAZARDS.items():
            words = _FOG if freezing and measure is Measure.FREEZING_FOG else hazard.words
            if measure not in found and (named := list(_mentions(measure, words, said))):
                found[measure] = named
    return found


def _mentions(measure: Measure, words: re.Pattern[str], said: list[Clause]) -> Iterator[Mention]:
    for clause in said:
        for name in words.finditer(clause.text):
            lead = clause.text[: name.start()]
            falls = measure is not Measure.FREEZING_FOG and not lead.endswith("blowing ")
            # In "risk of a thunderstorm with hail", the hail is no likelier than the storm. A chance is not
            # carried over "changing to": what follows that is often certain.
            chance = _chance(clause.before + lead if falls and clause.joint == "with" else lead)
            if not falls and _PATCHY.search(clause.text):
                chance = min(chance, RISK)
            yield Mention(chance, clause, name.end(), falls)


def _chance(lead: str) -> Range:
    """From the words before the hazard in its clause; the nearest qualifier governs it."""
    qualifiers = list(_QUALIFIER.finditer(lead))
    if not qualifiers:
        return _CERTAIN
    if percent := qualifiers[-1][1]:
        stated = min(100.0, max(SILENT_BELOW, float(percent)))
        return stated, stated
    return RISK if qualifiers[-1][0] == "risk of" else _CHANCE


def stated_chances(
    text: str, icon: int | None = None, probability: float | None = None, *, freezing: bool = False
) -> dict[Measure, float]:
    """The hazards that one hour's words or icon name. `probability` is that of precipitation."""
    named = mentions(text, freezing=freezing)
    ranges = {measure: [(m.chance, m.falls) for m in found] for measure, found in named.items()}
    for measure, hazard in HAZARDS.items():
        # Hail and ice pellets share an icon.
        if icon in hazard.icons and not (measure is Measure.SLEET and Measure.HAIL in named):
            ranges.setdefault(measure, [(_CHANCE, True)])
    likeliest = max((chance for chance, _ in ranges.get(Measure.PRECIPITATION, ())), key=max, default=None)
    return {
        measure: max(
            counted_chance(words, probability if falls else None, likeliest) for words, falls in said
        )
        for measure, said in ranges.items()
    }
