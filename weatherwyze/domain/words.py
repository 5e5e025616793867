"""Text in both languages, and the forms in which typed names are compared."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple
from unicodedata import category, normalize

Language = Literal["en", "fr"]

_SHORTEST_WITH_A_SLIP = 8  # letters; shorter names are often one letter apart


class Phrase(NamedTuple):
    en: str = ""
    fr: str = ""

    def say(self, language: Language) -> str:
        return self.fr if language == "fr" and self.fr else self.en


@lru_cache(maxsize=1000)
def folded(name: str) -> str:
    """A name without its case, its spacing, or the way that its accents were typed."""
    return " ".join(normalize("NFKC", name).casefold().split())


@lru_cache(maxsize=1000)
def bare(name: str) -> str:
    """A machine's or a customer's name without accents or punctuation either: a miss would drop its limits.

    Numbers stay apart, since a "1.5 t" hoist is no "15 t" one.
    """
    letters = "".join(each for each in normalize("NFKD", folded(name)) if category(each) not in ("Mn", "Cf"))
    words = "".join(" " if category(each).startswith("P") else each for each in letters).split()
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(words)) or folded(name)


def slips(name: str) -> set[tuple[str, ...]]:
    """Two names share one of these if a letter was added, lost, changed or swapped.

    Numbers and lone letters must be the same, since "Tower A" is no slip for "Tower B".
    """
    letters, labels = bare(name), re.findall(r"\d+|(?<![\w'’])[^\W\d]\b", folded(name))
    if len(letters) < _SHORTEST_WITH_A_SLIP:
        return set()
    return {(letters[:at] + letters[at + 1 :], *labels) for at in range(len(letters) + 1)}
