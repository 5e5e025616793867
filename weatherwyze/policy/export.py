"""Writes a policy as TOML that loads back the same."""

from collections.abc import Iterator, Mapping

from weatherwyze.domain.policy import AlertRule, Limit, Policy, Work
from weatherwyze.policy.alert_table import EXPOSURES, titled
from weatherwyze.policy.problems import dotted, quoted
from weatherwyze.policy.values import key_of, write_height, write_lookback, written

Value = str | bool | tuple[str, ...] | None

_HEADER = """\
# A WeatherWyze policy. Check your changes with `weatherwyze policy validate FILE`,
# then set WEATHERWYZE_POLICY to this file. The kinds of work come first, then the alert table.
"""


def export_policy(policy: Policy) -> str:
    return f"{_HEADER}\n{policy_text(policy)}"


def policy_text(policy: Policy) -> str:
    """Everything in effect, with no comment and in one order however the file was arranged."""
    sections = [_assignments({"default_work": policy.default_work})]
    for name in sorted(policy.works):
        sections += _work_sections(policy.works[name])
    sections += [_alert_section(name, policy.alerts[name]) for name in sorted(policy.alerts)]
    return "\n".join(filter(None, sections))


def _work_sections(work: Work) -> Iterator[str]:
    path = ("work", work.name)
    yield _section(
        path,
        {
            "exposure": work.exposure,
            "height": write_height(work.height) if work.height else None,
            "label": work.label.en,
            "label_fr": work.label.fr,
            "aliases": tuple(sorted(work.aliases)),
        },
    )
    for limit in work.limits:
        yield _section((*path, "limits", limit.measure), _limit_values(limit))
    if work.alerts:
        yield _section((*path, "alerts"), {titled(name): work.alerts[name] for name in sorted(work.alerts)})


def _limit_values(limit: Limit) -> dict[str, Value]:
    return {
        **{key_of(threshold): written(threshold) for threshold in limit.thresholds},
        "optional": limit.optional,
        "lookback": write_lookback(limit.lookback) if limit.lookback else None,
        "country": limit.country,
        "basis": limit.basis,
        "source": limit.source,
        "advice": limit.advice.en,
        "advice_fr": limit.advice.fr,
    }


def _alert_section(name: str, rule: AlertRule) -> str:
    values: dict[str, Value] = {column: rule.levels[column] for column in EXPOSURES}
    values |= {"name_fr": rule.french_name, "advice": rule.advice.en, "advice_fr": rule.advice.fr}
    values |= {"stop_advice": rule.stop_advice.en, "stop_advice_fr": rule.stop_advice.fr}
    return _section(("alerts", titled(name)), values)


def _section(path: tuple[str, ...], values: Mapping[str, Value]) -> str:
    return f"[{dotted(*path)}]\n{_assignments(values)}"


def _assignments(values: Mapping[str, Value]) -> str:
    return "".join(f"{dotted(key)} = {_literal(value)}\n" for key, value in values.items() if value)


def _literal(value: str | bool | tuple[str, ...]) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(quoted, value))}]"
    return quoted(value) if isinstance(value, str) else str(value).lower()
