"""How two policies differ, and whether each difference lets more work go ahead."""

from collections.abc import Iterator
from math import inf
from typing import Any, Literal, NamedTuple

from weatherwyze.domain.measures import Measure
from weatherwyze.domain.policy import FORECAST_HEIGHT, RANK
from weatherwyze.policy.alert_table import EXPOSURES
from weatherwyze.policy.documents import Document, value_at
from weatherwyze.policy.problems import KeyPath
from weatherwyze.policy.values import (
    DIRECTIONS,
    THRESHOLDS,
    parse_height,
    parse_lookback,
    parse_ring,
    parse_threshold,
)

Tendency = Literal["looser", "stricter", ""]


class Difference(NamedTuple):
    path: KeyPath
    old: Any  # None: not there
    new: Any
    tendency: Tendency


def differences(old: Document, new: Document) -> list[Difference]:
    """Looser ones first. A limit that comes or goes is one difference, and so is a whole entry that goes."""
    found = []
    for path in _paths(old, new, ()):
        try:
            tendency = _tendency(path, old, new)
        except ValueError:  # an earlier release allowed a value that this one refuses
            tendency = ""
        found.append(Difference(path, value_at(old, path), value_at(new, path), tendency))
    return sorted(found, key=lambda each: each.tendency != "looser")


def _paths(old: Any, new: Any, path: KeyPath) -> Iterator[KeyPath]:
    if old == new:
        return
    is_whole = (len(path) == 4 and None in (old, new)) or (len(path) == 2 and new is None)
    if is_whole or not (isinstance(old, dict) or isinstance(new, dict)):
        yield path
        return
    if len(path) == 2 and old is None:
        yield path
    old, new = old or {}, new or {}
    for key in old | new:
        yield from _paths(old.get(key), new.get(key), (*path, key))


def _tendency(path: KeyPath, old: Document, new: Document) -> Tendency:
    was, now = value_at(old, path), value_at(new, path)
    match path:
        case ("work" | "alerts", _, *_) if value_at(old, path[:2]) is None:
            return ""  # a new entry has nothing to be compared with
        case ("default_work",):
            return "looser" if not was else "stricter" if not now else ""
        case ("work", name):  # its bookings become Not checked, unless other limits take over
            return "looser" if name == "driving" or "default_work" in new else ""
        case ("equipment" | "customer", _, "aliases"):
            return "looser" if set(was or ()) - set(now or ()) else "stricter"
        case (_, _, "limits", _, "country") if was and now:
            return "looser"
        case (_, _, "limits", measure, "steps"):
            if not _has_every_step(now or [], was or [], measure):
                return "looser"
            return "" if _has_every_step(was or [], now or [], measure) else "stricter"
    before, after = _strictness(path, was, old), _strictness(path, now, new)
    return "looser" if after < before else "stricter" if after > before else ""


def _strictness(path: KeyPath, value: Any, document: Document) -> float:
    """Comparable only with another value at the same path. 0 for words, which change no status."""
    match path:
        case ("equipment" | "customer", _) | (_, _, "limits", _):
            return value is not None
        case (_, _, "limits", measure, key) if key in THRESHOLDS:
            return _earliness(measure, key, value)
        case (_, _, "limits", _, "lookback") | ("lightning", "wait"):
            return parse_lookback(value).total_seconds() if value else 0
        case (_, _, "limits", _, "optional" | "country"):
            return not value
        case ("lightning", _):
            return parse_ring("stop", value).value if value else 0
        case ("work", _, "height"):
            return max(parse_height(value or "0 m"), FORECAST_HEIGHT)
        case ("work", _, "exposure"):
            return -EXPOSURES.index(value or "aloft")
        case ("work", name, "alerts", alert):
            column = value_at(document, ("work", name, "exposure")) or "aloft"
            return RANK[value or value_at(document, ("alerts", alert, column)) or "stop"]
        case ("alerts", _, column) if column in EXPOSURES:
            return RANK[value or "stop"]
    return 0


def _has_every_step(steps: list[Document], others: list[Document], measure: str) -> bool:
    """Whether each of the others is matched by a step that starts as soon and gives as much rest."""

    def ranks(step: Document) -> tuple[float, ...]:
        starts = (
            _earliness(measure, f"caution_{direction}", step.get(direction)) for direction in DIRECTIONS
        )
        return (*starts, parse_lookback(step.get("rest", "0 min")).total_seconds())

    return all(
        any(
            all(ours >= theirs for ours, theirs in zip(ranks(step), ranks(other), strict=True))
            for step in steps
        )
        for other in others
    )


def _earliness(measure: str, key: str, threshold: str | None) -> float:
    return -parse_threshold(Measure(measure), key, threshold).signed if threshold else -inf
