"""The simulation's policy, as plain numbers for the oracle and as a file for the product."""

import re
from typing import NamedTuple

CLEAR, CAUTION, STOP = 0, 1, 2

# Each measure's field in the invented weather, its unit, its direction, and how a message names a breach.
MEASURES = {
    "wind_gust": ("gust_kmh", "km/h", "above", "gusts of"),
    "temperature": ("temperature_c", "degC", "below", "temperature"),
    "thunder": ("thunder_percent", "%", "above", "chance of thunder"),
    "freezing_rain": ("freezing_rain_percent", "%", "above", "chance of freezing rain"),
    "visibility": ("visibility_m", "m", "below", "visibility"),
}
# The caution and the stop. Each kind of work is named for its exposure. The first is the stricter in all.
LIMITS = {
    "aloft": {
        "wind_gust": (42, 55),
        "temperature": (-10, -20),
        "thunder": (14, 30),
        "freezing_rain": (None, 30),
        "visibility": (800, 400),
    },
    "ground": {
        "wind_gust": (55, 75),
        "temperature": (None, -25),
        "thunder": (None, 30),
        "freezing_rain": (None, 30),
        "visibility": (None, 150),
    },
}
KINDS = tuple(LIMITS)
TIGHT_GROUND = "tight ground"  # ground work, while a revision gives it the figures for work aloft
LIMITS[TIGHT_GROUND] = LIMITS["aloft"]
# Canada's pages give no visibility, so freezing rain is the optional limit that can be lost there.
OPTIONAL = {"aloft": {"visibility"}, "ground": {"visibility", "freezing_rain"}}
OPTIONAL[TIGHT_GROUND] = OPTIONAL["ground"]
UNMAPPED_WORK = "juggling"
# Levels aloft and on the ground.
ALERTS = {
    "US": {
        "Tornado Warning": (STOP, STOP),
        "High Wind Warning": (STOP, CAUTION),
        "Ice Storm Warning": (STOP, STOP),
        "Wind Advisory": (CAUTION, CLEAR),
        "Dense Fog Advisory": (CAUTION, CAUTION),
    },
    "CA": {
        "blizzard warning": (STOP, STOP),
        "wind warning": (STOP, CAUTION),
        "snow squall watch": (CAUTION, CAUTION),
    },
}
RINGS_KM = {"aloft": {STOP: 16.09344, CAUTION: 32.18688}, "ground": {STOP: 16.09344}}
RINGS_KM[TIGHT_GROUND] = RINGS_KM["ground"]
LIGHTNING = "last flash"  # as a message names it
CALLED = "loose scaffold"  # the reason for every person's Stop
THREATS_TO_LIFE = {"tornado warning", LIGHTNING}
# Of each hazard that can stop work. A crew that has been told of a graver one is not asked again.
GRAVITY = {
    **{words: 1 for *_, words in MEASURES.values()},
    **{event.lower(): 2 for event, levels in (ALERTS["US"] | ALERTS["CA"]).items() if STOP in levels},
    CALLED: 2,
    LIGHTNING: 3,
    "tornado warning": 4,
}


class Terms(NamedTuple):
    """What differs between one policy and the next."""

    is_tight: bool = False
    unrelated_kinds: int = 0


def hazards_in(message):
    text = re.sub("(thunder|freezing rain) reported", r"chance of \1", message.lower())
    return set(re.findall("|".join(GRAVITY), text))


def level_of_value(work, measure, value):
    sign = 1 if MEASURES[measure][2] == "above" else -1
    caution, stop = LIMITS[work][measure]
    if sign * value > sign * stop:
        return STOP
    return CAUTION if caution is not None and sign * value > sign * caution else CLEAR


def level_of_alert(work, country, event):
    return ALERTS[country][event][work != "aloft"]


def policy_file(terms):
    lines, words = [], ("note", "caution", "stop")
    for work in KINDS:
        limits = LIMITS[TIGHT_GROUND if terms.is_tight and work == "ground" else work]
        lines += [f"[work.{work}]", f'exposure = "{work}"']
        for measure, figures in limits.items():
            _, unit, direction, _ = MEASURES[measure]
            lines += [
                f'limits.{measure}.{level}_{direction} = "{figure} {unit}"'
                for level, figure in zip(words[1:], figures, strict=True)
                if figure is not None
            ]
        lines += [f"limits.{measure}.optional = true" for measure in sorted(OPTIONAL[work])]
    for number in range(terms.unrelated_kinds):
        lines += [f"[work.unrelated{number}]", 'limits.wind_gust.stop_above = "90 km/h"']
    for event, (aloft, ground) in (ALERTS["US"] | ALERTS["CA"]).items():
        lines += [f'[alerts."{event.title()}"]', f'aloft = "{words[aloft]}"', f'ground = "{words[ground]}"']
        lines += [f'{column} = "{words[ground]}"' for column in ("driving", "indoor")]
    return "\n".join(lines)
