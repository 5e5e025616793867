"""Reads the cache file a report at a time, so that one damaged report hides no other."""

import gzip
import zlib
from datetime import datetime
from io import BytesIO
from typing import NamedTuple
from xml.etree.ElementTree import ParseError, fromstring

from weatherwyze.domain.causes import Cause
from weatherwyze.domain.spans import MINUTE
from weatherwyze.feeds.errors import SourceError
from weatherwyze.feeds.fetch import MEGABYTE
from weatherwyze.feeds.metar.reports import Report, read_report

LARGEST_UNPACKED = 16 * MEGABYTE  # it is about 3.5
MOST_REPORTS = 20_000  # there are about 5,000
LONGEST_REPORT = 8000  # bytes
MOST_AHEAD = 15 * MINUTE  # some stations send the hour's report a few minutes early


class Reading(NamedTuple):
    reports: list[Report]
    newly_dropped: int


class CacheFileReader:
    """It remembers the last file's reports, since nearly all are in the next one too."""

    def __init__(self) -> None:
        self._by_hash: dict[int, Report | None] = {}

    def read(self, content: bytes, now: datetime) -> Reading:
        known, found, latest = self._by_hash, dict[int, Report | None](), (now + MOST_AHEAD).timestamp()
        for entry in _entries(_unpacked(content)):
            report = known.get(key := hash(entry)) or _report_in(entry)
            found[key] = report if report and report.made <= latest else None
        self._by_hash = found
        dropped = sum(report is None and key not in known for key, report in found.items())
        return Reading(list(filter(None, found.values())), dropped)


def _unpacked(content: bytes) -> bytes:
    if not content.startswith(b"\x1f\x8b"):  # a server may call the packing an encoding, and have it undone
        return content
    try:
        text = gzip.GzipFile(fileobj=BytesIO(content)).read(LARGEST_UNPACKED + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise SourceError(Cause.UNREADABLE, f"the station reports cannot be unpacked: {error}") from error
    if len(text) > LARGEST_UNPACKED:
        raise SourceError(Cause.UNREADABLE, f"the station reports are over {LARGEST_UNPACKED} bytes")
    return text


def _entries(text: bytes) -> list[bytes]:
    if not text.rstrip().endswith(b"</response>"):
        raise SourceError(Cause.UNREADABLE, "the station reports are cut short, or are something else")
    if text.count(b"<METAR>") > MOST_REPORTS:
        raise SourceError(Cause.UNREADABLE, f"there are over {MOST_REPORTS} station reports")
    return [entry.partition(b"</METAR>")[0] for entry in text.split(b"<METAR>")[1:]]


def _report_in(entry: bytes) -> Report | None:
    if len(entry) > LONGEST_REPORT:
        return None
    try:
        # No entity can be declared inside an element, so the standard parser is safe here, and it is quick.
        fields = fromstring(b"<METAR>" + entry + b"</METAR>")
        return read_report({field.tag: text for field in fields if (text := (field.text or "").strip())})
    except (ParseError, KeyError, ValueError, OverflowError):
        return None
