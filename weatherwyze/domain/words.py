"""Text in both languages, and the forms in which typed names are compared."""

import re
from functools import lru_cache
from itertools import takewhile
from operator import eq
from typing import Literal, NamedTuple
from unicodedata import category, normalize

Language = Literal["en", "fr"]

_SHORTEST_WITH_A_SLIP = 8  # letters; shorter names are often one letter apart
_LABEL = re.compile(r"\d+|(?<![\w'’])[^\W\d]\b")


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


class Spelling(NamedTuple):
    letters: str  # the name, `bare`
    labels: list[str]  # its numbers and lone letters: "Tower A" is no slip for "Tower B"

    @classmethod
    def of(cls, name: str) -> "Spelling":
        return cls(bare(name), _LABEL.findall(folded(name)))

    def is_a_slip_for(self, name: "Spelling") -> bool:
        """Whether it is that name with one letter added, lost or changed, or two swapped."""
        ours, theirs = self.letters, name.letters
        if (
            abs(len(ours) - len(theirs)) > 1
            or len(theirs) < _SHORTEST_WITH_A_SLIP
            or self.labels != name.labels
        ):
            return False
        same = sum(takewhile(bool, map(eq, ours, theirs)))  # letters at the start
        a, b = ours[same:], theirs[same:]
        return a[1:] in (b, b[1:]) or a in (b[1:], b[1::-1] + b[2:])
