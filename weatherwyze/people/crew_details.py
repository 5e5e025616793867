"""Reads a crew's details as people type them. The API, the page and a spreadsheet all come through here."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from typing import Any

from weatherwyze.domain.words import Language, folded
from weatherwyze.people.crews import Crew
from weatherwyze.text.catalogue import Translatable
from weatherwyze.text.folding import fold

LONGEST_DETAIL = 200

_NO_NAME = Translatable("A crew needs a name.")
_TOO_LONG = Translatable("“{value}…” is longer than {most} characters.")
_UNPRINTABLE = Translatable("“{value}” holds a character that cannot be shown.")
_BAD_PHONE = Translatable(
    "“{value}” is not one phone number. Give ten digits, as in 313-555-0101, with no extension, "
    "or begin with + and the country code."
)
_BAD_EMAIL = Translatable(
    "“{value}” is not one e-mail address, as in crew@example.com, with no accent or apostrophe."
)
_BAD_LANGUAGE = Translatable("“{value}” is neither English (en) nor French (fr).")
_BAD_UNITS = Translatable("“{value}” is neither us nor metric.")

_PHONE_PUNCTUATION = re.compile(r"[ ().\u2010-\u2015-]")
_NORTH_AMERICAN = re.compile(r"(?:\+?1)?([2-9][0-9]{9})")
_OVERSEAS = re.compile(r"\+[2-9][0-9]{7,14}")
# Narrower than the standard. It goes into an apprise address, where , ; / ? & % or a space could add
# a recipient or an option. Given o'neil@, apprise would write to neil@.
_EMAIL = re.compile(r"\w[\w+-]*(?:\.[\w+-]+)*@(?:[a-z0-9][a-z0-9-]*\.)+[a-z][a-z0-9-]+", re.ASCII | re.I)
_NAMED_EMAIL = re.compile(r"[^<>@]*<([^<>]*)>")  # as a mail program copies it
_LANGUAGES = {"en": "en", "english": "en", "anglais": "en", "fr": "fr", "french": "fr", "francais": "fr"}
_UNITS = {"us": "us", "imperial": "us", "americaines": "us", "metric": "metric", "metrique": "metric"}


class BadDetail(ValueError):
    def __init__(self, field: str, reason: Translatable, value: str) -> None:
        self.field, self.reason = field, reason
        quoted = "".join(each if each.isprintable() else "?" for each in value[:60])
        self.blanks = {"value": quoted, "most": str(LONGEST_DETAIL)}
        super().__init__(self.say("en"))

    def say(self, language: Language) -> str:
        return self.reason.say(language).format(**self.blanks)


def crew_from(typed: Mapping[str, str | None]) -> Crew:
    """From text under the names of `Crew`'s fields. What is absent or blank is None."""
    details: dict[str, Any] = {field: read_detail(field, typed.get(field) or "") for field in Crew._fields}
    return Crew(**details)


def read_detail(field: str, typed: str) -> str | None:
    """The value to store."""
    text = " ".join(typed.split())
    if max(len(text), len(folded(text))) > LONGEST_DETAIL:
        raise BadDetail(field, _TOO_LONG, text)
    if any(unicodedata.category(each) in ("Cc", "Cs") for each in text):
        raise BadDetail(field, _UNPRINTABLE, text)
    if not fold(text):
        if field == "name":
            raise BadDetail(field, _NO_NAME, text)
        return None
    if field not in _READERS:
        return text
    read, reason = _READERS[field]
    # A number copied from a phone's contacts often brings invisible marks with it.
    value = read("".join(each for each in text if each.isprintable()))
    if value is None:
        raise BadDetail(field, reason, text)
    return value


def _phone(text: str) -> str | None:
    bare = _PHONE_PUNCTUATION.sub("", text.removeprefix("tel:"))
    if match := _NORTH_AMERICAN.fullmatch(bare):
        return f"+1{match[1]}"
    return bare if _OVERSEAS.fullmatch(bare) else None


def _email(text: str) -> str | None:
    named = _NAMED_EMAIL.fullmatch(text)
    address = named[1] if named else text.removeprefix("mailto:")
    return address if _EMAIL.fullmatch(address) else None


def _language(text: str) -> str | None:
    """A region may follow, as in fr-CA or "English (US)"."""
    return _LANGUAGES.get(re.sub(r"([-_][a-z]{2}| \(.*\))$", "", fold(text)))


def _units(text: str) -> str | None:
    return _UNITS.get(fold(text)) or _UNITS.get(fold(text).removesuffix("s"))


_READERS: dict[str, tuple[Callable[[str], str | None], Translatable]] = {
    "phone": (_phone, _BAD_PHONE),
    "email": (_email, _BAD_EMAIL),
    "language": (_language, _BAD_LANGUAGE),
    "units": (_units, _BAD_UNITS),
    "supervisor_phone": (_phone, _BAD_PHONE),
    "supervisor_email": (_email, _BAD_EMAIL),
}
