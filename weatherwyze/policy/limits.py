"""Reads one limit, and refuses any that could not mean what its author wanted."""

from datetime import timedelta
from functools import partial
from itertools import permutations
from typing import Literal, get_args

from weatherwyze.domain.measures import BASE_UNIT, POSSIBLE, Measure
from weatherwyze.domain.policy import Basis, Direction, Level, Limit, Threshold
from weatherwyze.domain.units import convert
from weatherwyze.policy.quantities import parse_lookback, parse_quantity, write_quantity
from weatherwyze.policy.table import Table

_THRESHOLDS: dict[str, tuple[Level, Direction]] = {
    "caution_above": ("caution", "above"),
    "stop_above": ("stop", "above"),
    "caution_below": ("caution", "below"),
    "stop_below": ("stop", "below"),
}
_KEYS = (*_THRESHOLDS, "optional", "lookback", "country", "basis", "source", "advice", "advice_fr")
_COUNTRIES: dict[str, Literal["US", "CA"]] = {"us": "US", "ca": "CA"}
# Every other measure is dangerous only when high.
_DIRECTIONS: dict[Measure, tuple[Direction, ...]] = {
    Measure.TEMPERATURE: ("above", "below"),
    Measure.WIND_CHILL: ("below",),
    Measure.VISIBILITY: ("below",),
}


def key_of(threshold: Threshold) -> str:
    return f"{threshold.level}_{threshold.direction}"


def written(threshold: Threshold) -> str:
    return write_quantity(threshold.written, threshold.unit)


def read_limit(table: Table, measure: Measure) -> Limit:
    table.allow_only(_KEYS)
    if not any(key in table for key in _THRESHOLDS):
        keys = [key for key, (_, direction) in _THRESHOLDS.items() if direction in _directions(measure)]
        table.refuse(None, f"has no threshold. Add {' or '.join(keys)}.")
    thresholds = tuple(
        threshold
        for key, (level, direction) in _THRESHOLDS.items()
        if (threshold := table.parsed(key, partial(_threshold, measure, level, direction)))
    )
    _check_order(table, thresholds)
    return Limit(
        measure,
        thresholds,
        optional=table.flag("optional"),
        lookback=table.parsed("lookback", parse_lookback) or timedelta(),
        basis=table.choice("basis", get_args(Basis)),
        source=table.text("source"),
        advice=table.phrase("advice"),
        country=_COUNTRIES.get(table.choice("country", _COUNTRIES) or ""),
    )


def _directions(measure: Measure) -> tuple[Direction, ...]:
    return _DIRECTIONS.get(measure, ("above",))


def _threshold(measure: Measure, level: Level, direction: Direction, quantity: object) -> Threshold:
    if direction not in _directions(measure):
        [right] = _directions(measure)
        raise ValueError(f"{measure} is a danger only {right} a limit. Use {level}_{right}.")
    number, unit = parse_quantity(quantity, measure)
    value = convert(number, unit, BASE_UNIT[measure])
    lowest, highest = POSSIBLE[measure]
    never_breached = value >= highest if direction == "above" else value <= lowest
    if never_breached or not lowest <= value <= highest:
        low, high = (f"{convert(end, BASE_UNIT[measure], unit):g}" for end in (lowest, highest))
        fault = "can never be breached" if never_breached else "is impossible"
        raise ValueError(f"{quantity} {fault}. Use a value between {low} and {high} {unit}.")
    return Threshold(level, direction, value, number, unit)


def _check_order(table: Table, thresholds: tuple[Threshold, ...]) -> None:
    for first, second in permutations(thresholds, 2):
        other = f"{key_of(second)} ({written(second)})"
        if first.direction == second.direction:
            beyond = first.value > second.value if first.direction == "above" else first.value < second.value
            if first.level == "caution" and beyond:
                table.refuse(
                    key_of(first), f"{written(first)} lies beyond {other}. Put the caution before the stop."
                )
        elif first.direction == "below" and first.value >= second.value:
            table.refuse(
                key_of(first),
                f"{written(first)} with {other} leaves no weather to work in. "
                "Put the minimum under the maximum.",
            )
