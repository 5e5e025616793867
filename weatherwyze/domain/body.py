"""A source's reply, kept so that a verdict can show what it was made from."""

import hashlib
from typing import NamedTuple

from isal import isal_zlib


class Body(NamedTuple):
    url: str
    digest: str  # SHA-256 of the content
    packed: bytes  # the content, compressed with zlib

    @classmethod
    def of(cls, url: str, content: bytes) -> "Body":
        # The same format as Python's zlib, which took a sixth of the time from a grid to its verdict.
        return cls(url, hashlib.sha256(content).hexdigest(), isal_zlib.compress(content))
