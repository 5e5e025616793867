"""Builds the limits of work, machines and customers. It refuses any that cannot mean what was wanted."""

from collections.abc import Iterator
from itertools import permutations
from typing import Any

from weatherwyze.domain.limits import LightningRule, Limit, Step, Threshold, Work
from weatherwyze.domain.measures import LIMITABLE, Measure
from weatherwyze.domain.policy import OwnLimits
from weatherwyze.domain.words import Phrase, bare, folded
from weatherwyze.policy.alert_table import Rules, read_own_levels
from weatherwyze.policy.problems import KeyPath, Problems, dotted, quoted
from weatherwyze.policy.schema import LightningTable, LimitTable, OwnLimitsTable, WorkTable
from weatherwyze.policy.values import DIRECTIONS, THRESHOLDS, is_name, key_of, threshold_keys, written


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
        _claim_names(path, table.aliases, owners, problems)
    if not works:
        problems.add(("work",), "the policy has no kind of work. Add one, such as [work.roofing].")
    return works


def read_own_limits(key: str, tables: dict[str, OwnLimitsTable], problems: Problems) -> dict[str, OwnLimits]:
    """`key` is "equipment" or "customer". One with no limits is known, and adds nothing."""
    found: dict[str, OwnLimits] = {}
    owners: dict[str, str] = {}
    for name, table in tables.items():
        if is_name(path := (key, name), problems):
            found[name] = OwnLimits(name, tuple(_written_limits(table, path, problems)), table.aliases)
            _claim_names(path, table.aliases, owners, problems)
    return found


def read_lightning(table: LightningTable, problems: Problems) -> LightningRule:
    usual = LightningRule()
    stop, caution = table.stop_within or usual.stop, table.caution_within or usual.caution
    assert caution
    if caution.value < stop.value and table.caution_within:
        message = f"{written(caution)} lies inside stop_within ({written(stop)}). Make it at least as wide."
        problems.add(("lightning", "caution_within"), message)
    elif caution.value < stop.value:
        caution = stop._replace(level="caution")
    return LightningRule(stop, caution, table.wait or usual.wait)


def _claim_names(path: KeyPath, aliases: tuple[str, ...], owners: dict[str, str], problems: Problems) -> None:
    section, name = path
    matched_as = folded if section == "work" else bare
    for key, claimed in ((path, name), *(((*path, "aliases"), alias) for alias in aliases)):
        if (owner := owners.setdefault(matched_as(claimed), name)) != name:
            problems.add(key, f"{quoted(claimed)} already belongs to {dotted(section, owner)}. Keep one.")


def _written_limits(table: WorkTable | OwnLimitsTable, path: KeyPath, problems: Problems) -> Iterator[Limit]:
    for measure in LIMITABLE:
        if own := getattr(table.limits, measure):
            yield _read_limit(own, measure, (*path, "limits", measure.value), problems)


def _read_limits(
    table: WorkTable, earlier: dict[str, Work], path: KeyPath, problems: Problems
) -> tuple[Limit, ...]:
    limits: dict[Measure, Limit] = {}
    if table.limits_from in earlier:
        limits = {limit.measure: limit for limit in earlier[table.limits_from].limits}
    elif table.limits_from is not None:
        hint = problems.suggestion(table.limits_from, earlier)
        problems.add((*path, "limits_from"), f"must name a kind of work higher up in this file.{hint}")
    limits |= {limit.measure: limit for limit in _written_limits(table, path, problems)}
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
    steps = _read_steps(table, thresholds, path, problems)
    return Limit(
        measure,
        thresholds,
        table.optional,
        table.lookback,
        table.basis,
        table.source,
        Phrase(table.advice, table.advice_fr),
        table.country,
        steps=tuple(sorted(steps, key=lambda step: (step.threshold.direction, step.threshold.signed))),
        source_fr=table.source_fr,
    )


def _read_steps(
    table: Any, thresholds: tuple[Threshold, ...], limit: KeyPath, problems: Problems
) -> Iterator[Step]:
    cautions = {each.direction for each in thresholds if each.level == "caution"}
    for number, step in enumerate(table.steps):
        path = (*limit, "steps", str(number))
        if path in problems or any((*path, key) in problems for key in step.__class__.model_fields):
            continue
        edges = [edge for direction in DIRECTIONS if (edge := getattr(step, direction))]
        if len(edges) != 1:
            problems.add(path, "needs the value from which it applies. Give either above or below.")
        elif not (step.advice or step.rest):
            problems.add(path, "asks nothing of the crew. Add advice or rest.")
        elif edges[0].direction in cautions:
            advice = Phrase(step.advice, step.advice_fr)
            yield Step(edges[0], advice, step.rest, step.basis, step.source, step.source_fr)
        elif (*limit, key_of(edges[0])) not in problems:
            problems.add(path, f"is only said at a caution. Add {key_of(edges[0])}, or remove the step.")
