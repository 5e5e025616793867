"""The alert table: the shipped one, a file's changes to it, and the warnings that nobody may lower."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from string import capwords
from typing import get_args

from weatherwyze.domain.policy import AlertLevel, AlertRule, Exposure, Phrase, folded
from weatherwyze.policy.table import Table

EXPOSURES: tuple[Exposure, ...] = get_args(Exposure)
_KEYS = (*EXPOSURES, "name_fr", "advice", "advice_fr", "stop_advice", "stop_advice_fr")
_LIFE_THREATENING = re.compile(
    r"(tornado|hurricane|typhoon|tsunami|extremewind|stormsurge).*warning|evacuation"
)


@cache
def shipped_alerts() -> Mapping[str, AlertRule]:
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


def read_alert_table(changes: Table) -> dict[str, AlertRule]:
    rules = dict(shipped_alerts())
    distinct = set(_distinct_names(changes))
    for name, entry in changes.tables():
        if name in distinct:
            rules[folded(name)] = _read_rule(entry, name)
    return rules


def read_own_levels(table: Table, rules: Mapping[str, AlertRule]) -> dict[str, AlertLevel]:
    """The levels that one kind of work sets for itself."""
    levels = {}
    for name in _distinct_names(table):
        if folded(name) not in rules:
            table.refuse(
                name,
                f"is not in the alert table.{table.suggestion(name, rules)} "
                "Correct the name, or add it under [alerts] first.",
            )
        if level := _read_level(table, name, name):
            levels[folded(name)] = level
    return levels


def _read_rule(entry: Table, name: str) -> AlertRule:
    entry.allow_only(_KEYS)
    shipped = shipped_alerts().get(folded(name), AlertRule({}))
    if missing := [column for column in EXPOSURES if column not in entry and column not in shipped.levels]:
        entry.refuse(
            None,
            f"is not in the shipped table.{entry.suggestion(name, shipped_alerts())} "
            f"A new name needs all four columns: add {', '.join(missing)}.",
        )
    levels = {column: level for column in EXPOSURES if (level := _read_level(entry, column, name))}
    return AlertRule(
        {**shipped.levels, **levels},
        entry.text("name_fr") or shipped.french_name,
        _reworded(shipped.advice, entry.phrase("advice")),
        _reworded(shipped.stop_advice, entry.phrase("stop_advice")),
    )


def _reworded(shipped: Phrase, given: Phrase) -> Phrase:
    """New English drops the shipped French too, or the two languages would disagree."""
    return given if given.en else Phrase(shipped.en, given.fr or shipped.fr)


def _read_level(table: Table, key: str, name: str) -> AlertLevel | None:
    level: AlertLevel | None = table.choice(key, get_args(AlertLevel))
    letters = re.sub("[^a-z]", "", unicodedata.normalize("NFKD", name).casefold())
    if level not in (None, "stop") and _LIFE_THREATENING.search(letters):
        table.refuse(key, 'this warning stops all work and cannot be lowered. Use "stop", or remove it.')
    return level


def _distinct_names(table: Table) -> Iterator[str]:
    seen: dict[str, str] = {}
    for name in table:
        if not table.is_name(name):
            continue
        first = seen.setdefault(folded(name), name)
        if first == name:
            yield name
        else:
            table.refuse(name, f"is the same alert as {table.path(first)}. Keep one.")
