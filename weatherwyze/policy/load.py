"""Turns a policy file or dict into a Policy, or says everything that is wrong with it."""

import re
import tomllib
from dataclasses import replace
from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any

from weatherwyze.domain.policy import Policy
from weatherwyze.policy.alert_table import read_alert_table
from weatherwyze.policy.export import policy_text
from weatherwyze.policy.problems import Problems, dotted, quoted
from weatherwyze.policy.schema import read_tables
from weatherwyze.policy.works import read_lightning, read_own_limits, read_works

MAX_BYTES = 1_000_000
_TOO_LARGE = "The policy is over 1 MB. Check that this is the right file."
_TOO_DEEP = "The policy is nested too deeply. Its longest key is work.NAME.limits.MEASURE.steps."
# tomllib needs memory that grows with the square of a dotted key's length, so this is looked for first.
_LONG_DOTTED_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){32}""")


class PolicyError(ValueError):
    """Its message has one line for each problem."""


class InvalidPolicy(PolicyError):
    """Its keys could be read, so `problems` says which of them are at fault."""

    def __init__(self, problems: Problems) -> None:
        lines = (f"{dotted(*path)}: {message}" for path in sorted(problems) for message in problems[path])
        super().__init__("\n".join(lines))
        self.problems = problems


def load_policy(path: Path | None) -> Policy:
    """The policy in this file, or with None the shipped one."""
    if path is None:
        return _shipped()
    try:
        return parse_policy(_read(path))
    except PolicyError as error:
        raise PolicyError(f"The policy {path} cannot be used:\n{error}") from None


@cache
def _shipped() -> Policy:
    return parse_policy(files("weatherwyze.policy").joinpath("shipped/work.toml").read_text(encoding="utf-8"))


def parse_policy(text: str) -> Policy:
    return validate_policy(_parse_toml(text))


def validate_policy(values: dict[str, Any]) -> Policy:
    """The policy in a dict shaped like the file. A key with no value is left out, not set to None."""
    problems = Problems()
    table = read_tables(values, problems)
    alerts = read_alert_table(table.alerts, problems)
    policy = Policy(
        read_works(table.work, alerts, problems),
        alerts,
        digest="",
        lightning=read_lightning(table.lightning, problems),
        equipment=read_own_limits("equipment", table.equipment, problems),
        customers=read_own_limits("customer", table.customer, problems),
    )
    if default := table.default_work and policy.find(table.default_work):
        policy = replace(policy, default_work=default.name)
    elif name := table.default_work:
        fix = f"{problems.suggestion(name, policy.works)} Name one from this file, or remove the key."
        problems.add(("default_work",), f"no kind of work is called {quoted(name)}.{fix}")
    if problems:
        raise InvalidPolicy(problems)
    return replace(policy, digest=sha256(policy_text(policy).encode()).hexdigest()[:16])


def _read(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise PolicyError(_TOO_LARGE)
        return content.decode("utf-8-sig")
    except OSError as error:
        raise PolicyError(f"The file cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise PolicyError("The file is not UTF-8 text. Save it as UTF-8.") from None


def _parse_toml(text: str) -> dict[str, object]:
    if len(text.encode(errors="replace")) > MAX_BYTES:
        raise PolicyError(_TOO_LARGE)
    if _LONG_DOTTED_KEY.search(text):
        raise PolicyError(_TOO_DEEP)
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise PolicyError(_TOO_DEEP) from None
    except ValueError as error:
        raise PolicyError(f"The policy is not valid TOML: {error}.") from None
