"""The alert table: the shipped one, a file's changes to it, and the warnings that nobody may lower."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib.resources import files
from string import capwords
from typing import get_args

from weatherwyze.domain.limits import AlertLevel, AlertRule, Exposure
from weatherwyze.domain.words import Phrase, folded
from weatherwyze.policy.problems import KeyPath, Problems, dotted
from weatherwyze.policy.schema import AlertTable
from weatherwyze.policy.values import is_name

Rules = Mapping[str, AlertRule]  # by `folded` name

EXPOSURES: tuple[Exposure, ...] = get_args(Exposure)
_LIFE_THREATENING = re.compile(
    r"(tornado|hurricane|typhoon|tsunami|extremewind|stormsurge).*warning|evacuation"
)


@cache
def shipped_alerts() -> Rules:
    text = files("weatherwyze.policy").joinpath("shipped/alerts.toml").read_text(encoding="utf-8")
    return {
        folded(name): AlertRule(
            {exposure: group["levels"][exposure] for exposure in EXPOSURES},
            french_name,
            Phrase(group.get("advice", ""), group.get("advice_fr", "")),
            Phrase(group.get("stop_advice", ""), group.get("stop_advice_fr", "")),
        )
        for group in tomllib.loads(text).values()
        for name, french_name in group["names"].items()
    }


def titled(name: str) -> str:
    """A folded alert name, as the agencies print it."""
    return capwords(name) if folded(capwords(name)) == name else name


def read_alert_table(changes: Mapping[str, AlertTable], problems: Problems) -> Rules:
    names = _distinct_names(changes, ("alerts",), problems)
    return {**shipped_alerts(), **{folded(name): _read_rule(changes[name], name, problems) for name in names}}


def read_own_levels(
    given: Mapping[str, AlertLevel | None], rules: Rules, path: KeyPath, problems: Problems
) -> dict[str, AlertLevel]:
    """The levels that one kind of work sets for itself."""
    for name in _distinct_names(given, path, problems):
        if folded(name) not in rules:
            fix = f"{problems.suggestion(name, rules)} Correct the name, or add it under [alerts] first."
            problems.add((*path, name), f"is not in the alert table.{fix}")
        _refuse_lowering(name, given[name], (*path, name), problems)
    return {folded(name): level for name, level in given.items() if level}


def _read_rule(table: AlertTable, name: str, problems: Problems) -> AlertRule:
    path, shipped = ("alerts", name), shipped_alerts().get(folded(name), AlertRule({}))
    levels = {**shipped.levels, **{key: level for key in EXPOSURES if (level := getattr(table, key))}}
    if missing := [key for key in EXPOSURES if key not in levels and (*path, key) not in problems]:
        problems.add(
            path,
            f"is not in the shipped table.{problems.suggestion(name, shipped_alerts())} "
            f"A new name needs all four columns: add {', '.join(missing)}.",
        )
    for column, level in levels.items():
        _refuse_lowering(name, level, (*path, column), problems)
    return AlertRule(
        levels,
        table.name_fr or shipped.french_name,
        _reworded(shipped.advice, table.advice, table.advice_fr),
        _reworded(shipped.stop_advice, table.stop_advice, table.stop_advice_fr),
    )


def _reworded(shipped: Phrase, english: str, french: str) -> Phrase:
    """New English drops the shipped French too, or the two languages would disagree."""
    return Phrase(english, french) if english else Phrase(shipped.en, french or shipped.fr)


def _refuse_lowering(name: str, level: AlertLevel | None, path: KeyPath, problems: Problems) -> None:
    letters = re.sub("[^a-z]", "", unicodedata.normalize("NFKD", name).casefold())
    if level != "stop" and _LIFE_THREATENING.search(letters):
        problems.add(path, 'this warning stops all work and cannot be lowered. Use "stop", or remove it.')


def _distinct_names(names: Iterable[str], path: KeyPath, problems: Problems) -> Iterator[str]:
    seen: dict[str, str] = {}
    for name in names:
        if (first := seen.setdefault(folded(name), name)) != name:
            problems.add((*path, name), f"is the same alert as {dotted(*path, first)}. Keep one.")
        elif is_name((*path, name), problems):
            yield name
