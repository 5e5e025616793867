"""How two policies differ, and whether each difference lets more work go ahead."""

from collections.abc import Iterator
from math import inf
from typing import Any, Literal, NamedTuple

from weatherwyze.domain.limits import ALOFT_FROM, FORECAST_HEIGHT, RANK
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.words import folded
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
        case ("alerts", name):
            levels = [(_level(was, name, column), _level(now, name, column)) for column in EXPOSURES]
            if any(after < before for before, after in levels):
                return "looser"
            return "stricter" if any(after > before for before, after in levels) else ""
        case ("work" | "alerts", _, *_) if value_at(old, path[:2]) is None:
            return ""  # a new entry has nothing to be compared with
        case ("default_work",):
            return "stricter" if not now else "looser" if not was or _is_milder(new, now, old, was) else ""
        case ("work", name) | ("work", name, "exposure" | "aliases") if _drive(old) == name and not _drive(
            new
        ):
            return "looser"  # every booking loses the drive's limits
        case ("work", name) | ("work", name, "aliases"):
            # A booking with a name that is gone becomes Not checked, unless other limits take over.
            gone = _names(old, name) - _names(new, name)
            heirs = {_kind_called(new, each) or new.get("default_work") for each in gone}
            return "looser" if any(heir and _is_milder(new, heir, old, name) for heir in heirs) else ""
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


def _level(rule: Document | None, alert: str, column: str) -> int:
    """Without a rule, the least that an alert which the table lacks is given."""
    return RANK[value_at(rule, (column,)) or ("stop" if "warning" in folded(alert) else "caution")]


def _names(document: Document, kind: str) -> set[str]:
    entry = value_at(document, ("work", kind))
    return set() if entry is None else set(map(folded, (kind, *entry.get("aliases", ()))))


def _kind_called(document: Document, name: str) -> str | None:
    return next((kind for kind in document.get("work", ()) if folded(name) in _names(document, kind)), None)


def _drive(document: Document) -> str | None:
    kind = _kind_called(document, "driving")
    return kind if kind and document["work"][kind].get("exposure") == "driving" else None


def _is_milder(document: Document, kind: str, older: Document, other: str) -> bool:
    """Whether this kind of work is looser in any way than another was."""

    def alone(whole: Document, name: str) -> Document:
        entry = value_at(whole, ("work", name)) or {}
        return {"work": {"": entry | {"aliases": []}}, "alerts": older.get("alerts")}

    return any(each.tendency == "looser" for each in differences(alone(older, other), alone(document, kind)))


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
        case ("work", name, "height"):
            height = parse_height(value or "0 m")
            is_low = height < ALOFT_FROM and value_at(document, ("work", name, "exposure")) == "ground"
            return 0 if is_low else max(height, FORECAST_HEIGHT)  # low work has no outer lightning ring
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
