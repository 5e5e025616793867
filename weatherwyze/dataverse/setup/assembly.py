"""The built plug-in, and the identity that Dataverse asks for with it."""

import hashlib
import re
from pathlib import Path
from typing import NamedTuple

from weatherwyze.dataverse.errors import DataverseError

NAME = "WeatherWyze.Plugin"

_LARGEST = 16 * 1024 * 1024  # Dataverse's own limit
# The project gives the file and the assembly one version, and the file's is stored as text.
_VERSION = re.compile("FileVersion".encode("utf-16-le") + rb"(?:\0\0)+((?:[0-9.]\0)+)")
# A strong name's public key: its two algorithms, its length, and the head of an RSA key.
_PUBLIC_KEY = re.compile(rb"\0\x24\0\0.\x80\0\0(....)\x06\x02\0\0\0\x24\0\0RSA1", re.DOTALL)
_KEY_HEAD = 12


class Assembly(NamedTuple):
    content: bytes
    version: str
    public_key_token: str


def read_assembly(path: Path) -> Assembly:
    try:
        with path.open("rb") as file:
            content = file.read(_LARGEST + 1)
    except OSError as error:
        raise DataverseError(f"{path} cannot be read: {error.strerror}") from None
    version, key = _VERSION.search(content), _PUBLIC_KEY.search(content)
    if len(content) > _LARGEST or not (content.startswith(b"MZ") and NAME.encode() in content and version):
        raise DataverseError(f"{path} is not a build of {NAME}.dll of at most 16 MB")
    if not key:
        raise DataverseError(f"{path} is not signed, and Dataverse takes only a signed assembly")
    public_key = content[key.start() : key.start() + _KEY_HEAD + int.from_bytes(key[1], "little")]
    token = hashlib.sha1(public_key, usedforsecurity=False).digest()[-8:][::-1].hex()
    return Assembly(content, version[1].decode("utf-16-le"), token)
