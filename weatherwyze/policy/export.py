"""Writes a policy as a dict shaped like its file, or as TOML. Both load back the same."""

from collections.abc import Iterator, Mapping
from typing import Any

from weatherwyze.domain.limits import AlertRule, Limit, Step, Work
from weatherwyze.domain.policy import OwnLimits, Policy
from weatherwyze.policy.alert_table import EXPOSURES, titled
from weatherwyze.policy.problems import dotted, quoted
from weatherwyze.policy.values import key_of, write_height, write_lookback, written

Table = dict[str, Any]

_HEADER = """\
# A WeatherWyze policy. Check your changes with `weatherwyze policy validate FILE`,
# then set WEATHERWYZE_POLICY to this file. The kinds of work come first, then the alert table.
"""


def export_policy(policy: Policy) -> str:
    return f"{_HEADER}\n{policy_text(policy)}"


def policy_text(policy: Policy) -> str:
    """With no comment, and in one order however the file was arranged."""
    return "\n".join(_sections((), policy_values(policy)))


def policy_values(policy: Policy) -> Table:
    """Everything in effect, as `validate_policy` takes it."""
    stop, caution, wait = policy.lightning
    return _given(
        default_work=policy.default_work,
        lightning=_given(
            stop_within=written(stop), caution_within=caution and written(caution), wait=write_lookback(wait)
        ),
        work={name: _work(policy.works[name]) for name in sorted(policy.works)},
        equipment=_own_limits(policy.equipment),
        customer=_own_limits(policy.customers),
        alerts={titled(name): _alert(policy.alerts[name]) for name in sorted(policy.alerts)},
    )


def _given(**values: object) -> Table:
    return {key: value for key, value in values.items() if value}


def _work(work: Work) -> Table:
    return _given(
        exposure=work.exposure,
        height=work.height and write_height(work.height),
        label=work.label.en,
        label_fr=work.label.fr,
        aliases=sorted(work.aliases),
        limits=_limits(work.limits),
        alerts={titled(name): work.alerts[name] for name in sorted(work.alerts)},
    )


def _own_limits(owners: Mapping[str, OwnLimits]) -> Table:
    return {
        name: _given(aliases=sorted(owners[name].aliases), limits=_limits(owners[name].limits))
        for name in sorted(owners)
    }


def _limits(limits: tuple[Limit, ...]) -> Table:
    return {
        limit.measure.value: _given(
            **{key_of(threshold): written(threshold) for threshold in limit.thresholds},
            optional=limit.optional,
            lookback=limit.lookback and write_lookback(limit.lookback),
            country=limit.country,
            basis=limit.basis,
            source=limit.source,
            source_fr=limit.source_fr,
            advice=limit.advice.en,
            advice_fr=limit.advice.fr,
            steps=[_step(step) for step in limit.steps],
        )
        for limit in limits
    }


def _step(step: Step) -> Table:
    return {step.threshold.direction: written(step.threshold)} | _given(
        rest=step.rest and write_lookback(step.rest),
        advice=step.advice.en,
        advice_fr=step.advice.fr,
        basis=step.basis,
        source=step.source,
        source_fr=step.source_fr,
    )


def _alert(rule: AlertRule) -> Table:
    return {column: rule.levels[column] for column in EXPOSURES} | _given(
        name_fr=rule.french_name,
        advice=rule.advice.en,
        advice_fr=rule.advice.fr,
        stop_advice=rule.stop_advice.en,
        stop_advice_fr=rule.stop_advice.fr,
    )


def _sections(path: tuple[str, ...], table: Table, heading: str = "[{}]\n") -> Iterator[str]:
    inner = {key: value for key, value in table.items() if _holds_tables(value)}
    lines = "".join(
        f"{dotted(key)} = {_literal(value)}\n" for key, value in table.items() if key not in inner
    )
    if lines or not inner:
        yield (heading.format(dotted(*path)) if path else "") + lines
    for key, value in inner.items():
        if isinstance(value, dict):
            yield from _sections((*path, key), value)
        else:
            yield from (text for each in value for text in _sections((*path, key), each, "[[{}]]\n"))


def _holds_tables(value: object) -> bool:
    return isinstance(value[0] if isinstance(value, list) else value, dict)


def _literal(value: str | bool | list[str]) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(quoted, value))}]"
    return quoted(value) if isinstance(value, str) else str(value).lower()
