"""Every sentence is written in English where it is used. Its French is in fr.po, beside this file.

`make catalogue` brings fr.po up to date with the source and the templates.
"""

from importlib.resources import files
from typing import NamedTuple

from babel.messages.pofile import read_po

from weatherwyze.domain.words import Language

# Babel's names for the two languages, for dates and numbers.
LOCALES: dict[Language, str] = {"en": "en_US", "fr": "fr_CA"}


class Translatable(NamedTuple):
    """Give it literal text, or `make catalogue` cannot find it."""

    english: str
    context: str | None = None  # for English that has two translations, or is unclear alone

    def say(self, language: Language) -> str:
        """Its {blanks} are left for the caller to fill."""
        return _TRANSLATIONS[language].get(self, self.english)


def _read(name: str) -> dict[Translatable, str]:
    # Compiling to a .mo would save a few hundredths of a second, but that file could be out of date.
    with (files(__package__) / name).open("rb") as file:
        catalogue = read_po(file, abort_invalid=True)
    return {
        Translatable(str(entry.id), entry.context): str(entry.string)
        for entry in catalogue
        if entry.id and entry.string and not entry.fuzzy
    }


_TRANSLATIONS: dict[Language, dict[Translatable, str]] = {"en": {}, "fr": _read("fr.po")}
