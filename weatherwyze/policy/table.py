"""Reads typed values out of a TOML table, collecting every problem under its full key."""

import json
import re
from collections.abc import Callable, Collection, Iterator
from difflib import get_close_matches
from typing import TypeVar

from weatherwyze.domain.policy import Phrase, folded

T = TypeVar("T")
Word = TypeVar("Word", bound=str)

MAX_NAME = 100
MAX_TEXT = 2000
# Each suggestion searches every known name, which a file of nothing but mistakes would make slow.
MAX_SUGGESTIONS = 30
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


def quoted(text: str) -> str:
    """As a TOML string."""
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


def spelled(key: str) -> str:
    """As a TOML key."""
    return key if _BARE_KEY.fullmatch(key) else quoted(key)


class Table:
    """A value that cannot be read is reported, and then reads as absent."""

    def __init__(self, values: dict[str, object], problems: list[str], path: str = "") -> None:
        self._values = values
        self._problems = problems
        self._path = path

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def path(self, key: str | None = None) -> str:
        if key is None:
            return self._path
        return f"{self._path}.{spelled(key)}" if self._path else spelled(key)

    def refuse(self, key: str | None, problem: str) -> None:
        self._problems.append(f"{self.path(key)}: {problem}")

    def suggestion(self, word: str, known: Collection[str]) -> str:
        if len(self._problems) >= MAX_SUGGESTIONS:
            return ""
        by_folded = {folded(name): name for name in known}
        nearest = get_close_matches(folded(word), by_folded, n=1)
        return f" Did you mean {quoted(by_folded[nearest[0]])}?" if nearest else ""

    def allow_only(self, keys: Collection[str]) -> None:
        for key in self._values:
            if key not in keys:
                self.refuse(key, "unknown key." + (self.suggestion(key, keys) or _one_of(keys)))

    def is_name(self, key: str) -> bool:
        """For keys that the author chooses."""
        usable = 0 < len(key.strip()) <= MAX_NAME and not _CONTROL.search(key)
        if not usable:
            self.refuse(key, f"is not a name. Use 1 to {MAX_NAME} printable characters.")
        return usable

    def table(self, key: str) -> "Table":
        values = self._values.get(key, {})
        if not isinstance(values, dict):
            self.refuse(key, f"must be a table. Write [{self.path(key)}] with its keys below.")
            values = {}
        return Table(values, self._problems, self.path(key))

    def tables(self) -> Iterator[tuple[str, "Table"]]:
        for key, value in self._values.items():
            table = self.table(key)
            if isinstance(value, dict):
                yield key, table

    def parsed(self, key: str, parse: Callable[[object], T]) -> T | None:
        """`parse` raises ValueError with the problem and its fix."""
        if key not in self._values:
            return None
        try:
            return parse(self._values[key])
        except ValueError as error:
            self.refuse(key, str(error))
            return None

    def text(self, key: str) -> str:
        return self.parsed(key, as_text) or ""

    def texts(self, key: str) -> tuple[str, ...]:
        return self.parsed(key, _as_texts) or ()

    def flag(self, key: str) -> bool:
        return self.parsed(key, _as_flag) or False

    def phrase(self, key: str) -> Phrase:
        """`key` and its French, `key_fr`."""
        return Phrase(self.text(key), self.text(f"{key}_fr"))

    def choice(self, key: str, words: Collection[Word]) -> Word | None:
        text = self.parsed(key, as_text)
        if text is None:
            return None
        chosen = next((word for word in words if word == folded(text)), None)
        if chosen is None:
            self.refuse(key, f"{quoted(text)} is not allowed.{_one_of(words)}")
        return chosen


def as_text(value: object) -> str:
    """On one line, since it ends up inside a sentence."""
    if not isinstance(value, str):
        raise ValueError("must be text. Put it in double quotes.")
    if len(value) > MAX_TEXT:
        raise ValueError(f"is too long. Keep it to {MAX_TEXT} characters.")
    if _CONTROL.search(value):
        raise ValueError("holds a control character. Remove it.")
    return " ".join(value.split())


def _as_texts(value: object) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(item, str) and item.strip() for item in value):
        raise ValueError('must be a list of names, none empty, such as ["Roof repair", "Reroof"].')
    return tuple(as_text(item) for item in value)


def _as_flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("must be true or false, without quotes.")
    return value


def _one_of(words: Collection[str]) -> str:
    return f" Use one of: {', '.join(words)}."
