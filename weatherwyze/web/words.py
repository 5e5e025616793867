"""The pages' own words. Those of a verdict come from `wording`."""

import tomllib
from importlib.resources import files

from weatherwyze.domain.policy import Phrase
from weatherwyze.text import phrases

_SECTIONS = tomllib.loads((files("weatherwyze.web") / "words.toml").read_text(encoding="utf-8"))

WORDS: dict[str, Phrase] = {
    **{
        f"{section}.{name}": Phrase(*pair)
        for section, words in _SECTIONS.items()
        for name, pair in words.items()
    },
    **{f"status.{status}": word for status, word in phrases.STATUS.items()},
    "notice.lapsed": phrases.LAPSED,
    "notice.lightning": phrases.LIGHTNING,
}
