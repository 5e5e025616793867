"""Reads the kinds of work."""

from collections.abc import Mapping

from weatherwyze.domain.measures import LIMITABLE, Measure
from weatherwyze.domain.policy import AlertRule, Limit, Phrase, Work, folded
from weatherwyze.policy.alert_table import EXPOSURES, read_own_levels
from weatherwyze.policy.limits import read_limit
from weatherwyze.policy.quantities import parse_height
from weatherwyze.policy.table import Table, as_text, quoted

_KEYS = ("exposure", "height", "label", "label_fr", "aliases", "limits_from", "limits", "alerts")


def read_works(tables: Table, rules: Mapping[str, AlertRule]) -> dict[str, Work]:
    works: dict[str, Work] = {}
    owners: dict[str, str] = {}
    for name, table in tables.tables():
        if not tables.is_name(name):
            continue
        work = works[name] = _read_work(table, name, works, rules)
        for key, claimed in ((None, name), *(("aliases", alias) for alias in work.aliases)):
            owner = owners.setdefault(folded(claimed), name)
            if owner != name:
                table.refuse(key, f"{quoted(claimed)} already belongs to {tables.path(owner)}. Keep one.")
    return works


def _read_work(table: Table, name: str, earlier: Mapping[str, Work], rules: Mapping[str, AlertRule]) -> Work:
    table.allow_only(_KEYS)
    exposure = table.choice("exposure", EXPOSURES) or "aloft"
    limits = _borrowed_limits(table, earlier) | _own_limits(table.table("limits"))
    if exposure != "indoor" and all(limit.optional or limit.country for limit in limits.values()):
        table.refuse(
            "limits",
            "outdoor work needs a required limit, or it would be a Go with no forecast at all. "
            "Add a limit that is not optional, and applies in both countries.",
        )
    label = table.text("label") or as_text(name)
    return Work(
        name,
        Phrase(label, table.text("label_fr") or label),
        exposure,
        tuple(limits[measure] for measure in LIMITABLE if measure in limits),
        table.texts("aliases"),
        read_own_levels(table.table("alerts"), rules),
        height=table.parsed("height", parse_height) or 0.0,
    )


def _own_limits(tables: Table) -> dict[Measure, Limit]:
    tables.allow_only(LIMITABLE)
    return {
        Measure(key): read_limit(table, Measure(key)) for key, table in tables.tables() if key in LIMITABLE
    }


def _borrowed_limits(table: Table, earlier: Mapping[str, Work]) -> dict[Measure, Limit]:
    if "limits_from" not in table:
        return {}
    name = table.text("limits_from")
    if name not in earlier:
        table.refuse(
            "limits_from",
            f"must name a kind of work higher up in this file.{table.suggestion(name, earlier)}",
        )
        return {}
    return {limit.measure: limit for limit in earlier[name].limits}
