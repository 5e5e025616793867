"""Prefer, ETags and preconditions."""

import re
from typing import NamedTuple

from starlette.datastructures import Headers

from weatherwyze.api.odata.errors import BadRequest, quoted
from weatherwyze.api.odata.options import LARGEST_PAGE, whole_number
from weatherwyze.bookings.local_edits import Expected

_PREFERENCE = re.compile(r'(?:[^,"]|"[^"]*")+')


class Preferences(NamedTuple):
    page_size: int | None = None
    representation: bool = False


def preferences_in(headers: Headers) -> Preferences:
    preferences = Preferences()
    for text in _PREFERENCE.findall(",".join(headers.getlist("Prefer"))):
        name, _, value = (part.strip(' "') for part in text.lower().partition("="))
        if name == "odata.maxpagesize":
            if not (size := whole_number(name, value)):
                raise BadRequest("odata.maxpagesize must be at least 1")
            preferences = preferences._replace(page_size=min(size, LARGEST_PAGE))
        elif name == "return" and value in ("representation", "minimal"):
            preferences = preferences._replace(representation=value == "representation")
        elif name != "odata.include-annotations":  # many clients always send it, and our rows have none
            raise BadRequest(f"the preference {quoted(text.strip())} is not supported")
    return preferences


def etag(version: int) -> str:
    return f'W/"{version}"'


def expected_in(headers: Headers) -> Expected:
    one_of = _versions(headers, "If-Match") if "If-Match" in headers else None
    return Expected(one_of, _versions(headers, "If-None-Match"))


def _versions(headers: Headers, name: str) -> frozenset[str]:
    tags = ",".join(headers.getlist(name)).split(",")
    return frozenset(tag.strip().removeprefix("W/").strip('"') for tag in tags)
