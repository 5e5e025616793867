"""A source's reply, kept so that a verdict can show what it was made from."""

import hashlib
import zlib
from typing import NamedTuple


class Body(NamedTuple):
    url: str
    digest: str  # SHA-256 of the content
    packed: bytes  # the content, compressed with zlib

    @classmethod
    def of(cls, url: str, content: bytes) -> "Body":
        return cls(url, hashlib.sha256(content).hexdigest(), zlib.compress(content, 1))
