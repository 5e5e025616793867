"""Lists a satellite's files. A name ends with the time of its making, so it cannot be guessed."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from xml.etree.ElementTree import ParseError

from defusedxml.ElementTree import fromstring

from weatherwyze.domain.causes import Cause
from weatherwyze.domain.spans import HOUR, MINUTE, Span
from weatherwyze.feeds.errors import SourceError, reading
from weatherwyze.feeds.fetch import Fetcher

MOST_FILES_AN_HOUR = 1000  # there are 180
MOST_PAGES = 200
FOLDER = "GLM-L2-LCFA/%Y/%j/%H/"
_KEY = re.compile(
    r"GLM-L2-LCFA/\d{4}/\d{3}/\d\d/\w\w_GLM-L2-LCFA_G\d\d_s(\d{14})_e(\d{14})_c\d{14}\.nc", re.ASCII
)


class FileName(NamedTuple):
    span: Span  # first, so that names sort by time
    key: str

    @classmethod
    def of(cls, key: str) -> "FileName | None":
        """None for anything but a lightning file."""
        if not (named := _KEY.fullmatch(key)):
            return None
        try:
            span = Span(*map(_moment, named.groups()))
        except ValueError:
            return None
        return cls(span, key) if timedelta() < span.end - span.start <= HOUR else None


async def list_files(fetcher: Fetcher, wanted: Span, known: Iterable[FileName]) -> list[FileName]:
    """Those that end within `wanted` or later. The `known` files before it shorten the listing."""
    after = max((name.key for name in known if name.span.end <= wanted.start), default="")
    # A file lies in the folder of its start.
    hour, end = Span(wanted.start - MINUTE, wanted.end).whole_hours()
    keys: list[str] = []
    while hour < end:
        keys += await _keys(fetcher, f"{hour:{FOLDER}}", after)
        hour += HOUR
    return [name for key in keys if (name := FileName.of(key)) and name.span.end > wanted.start]


async def _keys(fetcher: Fetcher, folder: str, after: str) -> list[str]:
    query, keys = {"list-type": "2", "prefix": folder}, list[str]()
    onward = {"start-after": after} if after.startswith(folder) else {}
    for _ in range(MOST_PAGES):
        page, token = read_listing((await fetcher.get("/", query | onward)).content)
        keys += page
        if len(keys) > MOST_FILES_AN_HOUR:
            break
        if token is None:
            return keys
        onward = {"continuation-token": token}
    raise SourceError(Cause.INCOMPLETE, f"the listing of {folder} does not end")


def read_listing(content: bytes) -> tuple[list[str], str | None]:
    """A page's keys, and the token for the next page if there is one."""
    with reading("the bucket's listing"):
        try:
            page = fromstring(content)
        except (ParseError, LookupError) as error:
            raise ValueError(error) from error
        token = page.findtext("{*}NextContinuationToken")
        if page.findtext("{*}IsTruncated") != ("true" if token else "false"):
            raise ValueError("it does not say where it ends")
        return [key.text or "" for key in page.iterfind("{*}Contents/{*}Key")], token or None


def _moment(stamp: str) -> datetime:
    """Year, day of the year, time, and tenths of a second."""
    return datetime.strptime(stamp, "%Y%j%H%M%S%f").replace(tzinfo=UTC)
