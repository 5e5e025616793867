"""What is wrong with a policy, and at which key."""

import json
import re
from collections.abc import Collection
from difflib import get_close_matches

from weatherwyze.domain.words import folded

KeyPath = tuple[str, ...]

# Each suggestion searches every known name, which a file of nothing but mistakes would make slow.
MAX_SUGGESTIONS = 30
CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


class Problems(dict[KeyPath, list[str]]):
    """Under a path such as ("work", "roofing", "exposure"), each fault of that key with its fix."""

    def add(self, path: KeyPath, message: str) -> None:
        self.setdefault(path, []).append(message)

    def suggestion(self, word: str, known: Collection[str]) -> str:
        if len(self) >= MAX_SUGGESTIONS:
            return ""
        by_folded = {folded(name): name for name in known}
        nearest = get_close_matches(folded(word), by_folded, n=1)
        return f" Did you mean {quoted(by_folded[nearest[0]])}?" if nearest else ""


def quoted(text: str) -> str:
    """As a TOML string."""
    return CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


def dotted(*path: str) -> str:
    """As a TOML key."""
    return ".".join(key if re.fullmatch("[A-Za-z0-9_-]+", key) else quoted(key) for key in path)
