"""The options that name a place, a window and a kind of work, for every command that takes them."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from weatherwyze.checking.checker import Checker
    from weatherwyze.checking.tailoring import Tailoring
    from weatherwyze.domain import words
    from weatherwyze.domain.question import Question, Site
    from weatherwyze.settings import Settings
    from weatherwyze.text import quantities

DEFAULT_HOURS = 4


class LanguageChoice(StrEnum):
    en = "en"
    fr = "fr"


class UnitsChoice(StrEnum):
    us = "us"
    metric = "metric"


Work = Annotated[str, typer.Option(help="A kind of work in the policy, such as roofing.", show_default=False)]
Latitude = Annotated[float | None, typer.Option("--lat", help="Degrees north.")]
Longitude = Annotated[float | None, typer.Option("--lon", help="Degrees east; negative in North America.")]
PostalCode = Annotated[str | None, typer.Option(help="A ZIP or postal code, in place of coordinates.")]
Start = Annotated[
    str, typer.Option(help='"14:00", "tomorrow 8am" or "2027-01-05 08:00" at the site, or ISO 8601.')
]
End = Annotated[str | None, typer.Option(help="As --start. A bare time is on the start's day.")]
Hours = Annotated[
    float | None, typer.Option(help=f"The window's length, in place of --end. Default: {DEFAULT_HOURS}.")
]
Height = Annotated[str | None, typer.Option(help='Of the work above the ground: "200 ft" or "60 m".')]
Equipment = Annotated[str | None, typer.Option(help="A machine in the policy, whose limits apply too.")]
Customer = Annotated[str | None, typer.Option(help="A customer, whose limits in the policy apply too.")]
DailyHours = Annotated[
    str | None, typer.Option(help='The hours worked each day at the site: "07:00-18:00". Default: all.')
]
Language = Annotated[LanguageChoice | None, typer.Option(help="Default: WEATHERWYZE_LANGUAGE, or en.")]
Units = Annotated[UnitsChoice | None, typer.Option(help="Default: WEATHERWYZE_UNITS, or the site's.")]
Json = Annotated[bool, typer.Option("--json", help="Print the API's reply.")]


def question_from(
    checker: "Checker",
    site: "Site",
    work: str,
    start: str,
    end: str | None,
    hours: float | None,
    tailoring: "Tailoring",
) -> "Question":
    from weatherwyze.domain.question import LONGEST_WINDOW, BadQuestion
    from weatherwyze.domain.spans import HOUR
    from weatherwyze.geo.time_zones import zone_named
    from weatherwyze.text.typed_times import read_time

    if end is not None and hours is not None:
        raise BadQuestion("give --end or --hours, not both")
    if hours is not None and not 0 < hours <= LONGEST_WINDOW / HOUR:
        raise BadQuestion(
            f"--hours must be above 0 and at most {LONGEST_WINDOW // HOUR} ({LONGEST_WINDOW.days} days)"
        )
    zone, now = zone_named(site.time_zone), checker.clock()
    begins = read_time(start, zone, now)
    if end is None:
        ends = begins + (hours or DEFAULT_HOURS) * HOUR
    else:
        ends = read_time(end, zone, now, begins.astimezone(zone).date())
    return checker.question(site, begins, ends, work, **tailoring._asdict())


def reader(
    settings: "Settings", language: LanguageChoice | None, units: UnitsChoice | None
) -> tuple["words.Language", "quantities.Units | None"]:
    return language.value if language else settings.language, units.value if units else settings.units
