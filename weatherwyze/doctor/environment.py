"""Whether each WEATHERWYZE_* variable has a known name and a value that can be used."""

import os
from collections.abc import Iterator
from difflib import get_close_matches
from typing import TypeVar

from weatherwyze.dataverse.settings import TenantSettings
from weatherwyze.doctor.examination import Examination, Finding, already
from weatherwyze.notifying.channels import NotifySettings
from weatherwyze.settings import PREFIX, FromEnvironment, Settings, SettingsError
from weatherwyze.web.settings import WebSettings

Kind = TypeVar("Kind", bound=FromEnvironment)

KINDS = (Settings, NotifySettings, WebSettings, TenantSettings)
_OF_THE_TESTS = f"{PREFIX}TEST_"


def variable(field: str) -> str:
    return PREFIX + field.upper()


def invalid(kind: type[FromEnvironment]) -> dict[str, str]:
    """What is wrong with each field that cannot be read."""
    return {
        field: line
        for line in _problems(kind)
        for field in kind.model_fields
        if line.startswith(f"{variable(field)}:")
    }


def _problems(kind: type[FromEnvironment]) -> list[str]:
    """Some belong to no one field, such as a sign-in that is only half set up."""
    try:
        kind.load()
    except SettingsError as error:
        return str(error).splitlines()
    return []


def usable(kind: type[Kind]) -> Kind:
    """With the default in place of each invalid value, so that the rest can still be tried."""
    fields = kind.model_fields
    return kind.load(**{name: fields[name].get_default(call_default_factory=True) for name in invalid(kind)})


def examine_environment(settings: Settings) -> Examination:
    problems = dict.fromkeys(line for kind in KINDS for line in _problems(kind))
    advice = "Correct it or unset it. The service does not start until then."
    found = [Finding("Settings", "failed", line, advice) for line in problems]
    found += _unknown_names()
    if not (settings.contact or "contact" in invalid(Settings)):
        advice = "Set WEATHERWYZE_CONTACT to your e-mail address."
        found.append(Finding("Settings", "warning", "the weather services ask for a contact", advice))
    return already(*found or [Finding("Settings", "ok", "every name is known, and every value can be read")])


def _unknown_names() -> Iterator[Finding]:
    known = {field.upper() for kind in KINDS for field in kind.model_fields}
    for name in sorted(os.environ):
        start, _, rest = name.upper().partition("_")
        is_ours = f"{start}_" == PREFIX
        has_misspelt_prefix = not is_ours and get_close_matches(f"{start}_", [PREFIX], cutoff=0.8)
        if (is_ours and rest not in known and not name.startswith(_OF_THE_TESTS)) or (
            has_misspelt_prefix and rest in known
        ):
            close = get_close_matches(rest, known, n=1)
            advice = f"Did you mean {PREFIX}{close[0]}?" if close else "Unset it."
            yield Finding("Settings", "warning", f"{name} is not a setting, and is ignored", advice)
