"""A point's time zone, with its rules read from the tzdata package."""

from collections.abc import Callable
from functools import cache, lru_cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from timezonefinder import timezone_at

_TZDATA = files("tzdata")


class _PackagedZone(ZoneInfo):
    """A zone read from a file, which can still be copied and pickled as other zones can."""

    def __reduce__(self) -> tuple[Callable[[str], ZoneInfo], tuple[str]]:
        return zone_named, (self.key,)


def time_zone_at(latitude: float, longitude: float) -> ZoneInfo:
    """The zone of any point on Earth. The open sea has nautical zones, such as Etc/GMT+4."""
    name = timezone_at(lat=latitude, lng=longitude)
    assert name is not None, "the nautical zones cover the globe"
    return _load(name)


@lru_cache(maxsize=1000)
def zone_named(name: str) -> ZoneInfo:
    """The zone with this IANA name, in any case."""
    key = _keys_by_lower_case().get(name.strip().lower())
    if key is None:
        raise ValueError(f"unknown time zone {name!r}: use an IANA name, such as America/Detroit")
    return _load(key)


@cache
def _load(key: str) -> ZoneInfo:
    # ZoneInfo(key) prefers the system's files, which can be a rule change behind and so an hour off.
    # zoneinfo.reset_tzpath([]) is shorter, but changes the whole process and keeps zones already cached.
    with (_TZDATA / "zoneinfo" / key).open("rb") as file:
        return _PackagedZone.from_file(file, key=key)


@cache
def _keys_by_lower_case() -> dict[str, str]:
    return {key.lower(): key for key in (_TZDATA / "zones").read_text(encoding="utf-8").split()}


@cache
def countries_by_zone() -> dict[str, str]:
    """The ISO code of the country that each land zone belongs to."""
    # Not zone1970.tab, which merges countries that keep the same time, such as Canada and the Bahamas.
    lines = (_TZDATA / "zoneinfo" / "zone.tab").read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {zone: country for country, _position, zone, *_comment in rows}
