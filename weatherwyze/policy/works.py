"""Builds the kinds of work, and refuses any that could not mean what its author wanted."""

from itertools import permutations

from weatherwyze.domain.measures import LIMITABLE, Measure
from weatherwyze.domain.policy import Limit, Phrase, Work, folded
from weatherwyze.policy.alert_table import Rules, read_own_levels
from weatherwyze.policy.problems import KeyPath, Problems, dotted, quoted
from weatherwyze.policy.schema import LimitTable, WorkTable
from weatherwyze.policy.values import THRESHOLDS, is_name, key_of, threshold_keys, written


def read_works(tables: dict[str, WorkTable], rules: Rules, problems: Problems) -> dict[str, Work]:
    works: dict[str, Work] = {}
    owners: dict[str, str] = {}
    for name, table in tables.items():
        path = ("work", name)
        if not is_name(path, problems):
            continue
        label = table.label or " ".join(name.split())
        works[name] = Work(
            name,
            Phrase(label, table.label_fr or label),
            table.exposure,
            _read_limits(table, works, path, problems),
            table.aliases,
            read_own_levels(table.alerts, rules, (*path, "alerts"), problems),
            height=table.height,
        )
        for key, claimed in ((path, name), *(((*path, "aliases"), alias) for alias in table.aliases)):
            if (owner := owners.setdefault(folded(claimed), name)) != name:
                problems.add(key, f"{quoted(claimed)} already belongs to {dotted('work', owner)}. Keep one.")
    if not works:
        problems.add(("work",), "the policy has no kind of work. Add one, such as [work.roofing].")
    return works


def _read_limits(
    table: WorkTable, earlier: dict[str, Work], path: KeyPath, problems: Problems
) -> tuple[Limit, ...]:
    limits: dict[Measure, Limit] = {}
    if table.limits_from in earlier:
        limits = {limit.measure: limit for limit in earlier[table.limits_from].limits}
    elif table.limits_from is not None:
        hint = problems.suggestion(table.limits_from, earlier)
        problems.add((*path, "limits_from"), f"must name a kind of work higher up in this file.{hint}")
    for measure in LIMITABLE:
        if own := getattr(table.limits, measure):
            limits[measure] = _read_limit(own, measure, (*path, "limits", measure.value), problems)
    if table.exposure != "indoor" and all(limit.optional or limit.country for limit in limits.values()):
        problems.add(
            (*path, "limits"),
            "outdoor work needs a required limit, or it would be a Go with no forecast at all. "
            "Add a limit that is not optional, and applies in both countries.",
        )
    return tuple(limits[measure] for measure in LIMITABLE if measure in limits)


def _read_limit(table: LimitTable, measure: Measure, path: KeyPath, problems: Problems) -> Limit:
    thresholds = tuple(filter(None, (getattr(table, key) for key in THRESHOLDS)))
    if not thresholds and not any((*path, key) in problems for key in THRESHOLDS):
        problems.add(path, f"has no threshold. Add {' or '.join(threshold_keys(measure))}.")
    for first, second in permutations(thresholds, 2):
        key, other = (*path, key_of(first)), f"{key_of(second)} ({written(second)})"
        if first.direction == second.direction:
            beyond = first.value > second.value if first.direction == "above" else first.value < second.value
            if first.level == "caution" and beyond:
                problems.add(key, f"{written(first)} lies beyond {other}. Put the caution before the stop.")
        elif first.direction == "below" and first.value >= second.value:
            fix = "Put the minimum under the maximum."
            problems.add(key, f"{written(first)} with {other} leaves no weather to work in. {fix}")
    advice = Phrase(table.advice, table.advice_fr)
    return Limit(
        measure, thresholds, table.optional, table.lookback, table.basis, table.source, advice, table.country
    )
