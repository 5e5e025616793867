"""weatherwyze slots"""

from typing import TYPE_CHECKING, Annotated

import typer

from weatherwyze.cli import options
from weatherwyze.cli.terminal import EXIT_CODE, console, plain, refusing

if TYPE_CHECKING:
    from weatherwyze.text.slots import SlotsReport
    from weatherwyze.text.speaker import Speaker


def slots(
    work: options.Work,
    lat: options.Latitude = None,
    lon: options.Longitude = None,
    postal_code: options.PostalCode = None,
    start: options.Start = "now",
    end: options.End = None,
    hours: options.Hours = None,
    height: options.Height = None,
    equipment: options.Equipment = None,
    customer: options.Customer = None,
    daily_hours: options.DailyHours = None,
    day_start: Annotated[
        str | None,
        typer.Option(help="When the working day starts at the site. Default: as --daily-hours, or 07:00."),
    ] = None,
    day_end: Annotated[
        str | None, typer.Option(help="When it ends; earlier for a night shift. Default: likewise, or 18:00.")
    ] = None,
    days: Annotated[str, typer.Option(help='The working days, as "mon-sat" or "mon,wed,fri".')] = "mon-fri",
    daylight: Annotated[
        bool | None,
        typer.Option(help="Keep to daylight. Default: for work aloft, unless the working day is given."),
    ] = None,
    language: options.Language = None,
    units: options.Units = None,
    as_json: options.Json = False,
) -> None:
    """Find up to three workable slots from --start on. Exits 0 with a slot, 11 with none, 12 Not checked."""
    import asyncio
    import json
    from contextlib import aclosing

    from weatherwyze.bootstrap import open_checker
    from weatherwyze.checking.slots import SlotSearch, find_slots
    from weatherwyze.checking.tailoring import Tailoring
    from weatherwyze.checking.working_hours import WorkingHours, read_clock, read_days
    from weatherwyze.geo.sites import find_site
    from weatherwyze.settings import Settings
    from weatherwyze.text.speaker import speaker_for

    with refusing():
        settings = Settings.load()
        checker = open_checker(settings)
        site, tailoring = (
            find_site(lat, lon, postal_code),
            Tailoring.read(height, equipment, customer, daily_hours),
        )
        question = options.question_from(checker, site, work, start, end, hours, tailoring)
        first, last = (None if clock is None else read_clock(clock) for clock in (day_start, day_end))
        working = WorkingHours(first, last, read_days(days), daylight)

    async def search() -> SlotSearch:
        async with aclosing(checker.sources):
            return await find_slots(checker, question, working, question.window.start)

    found = asyncio.run(search())
    reader = options.reader(settings, language, units)
    if as_json:
        typer.echo(json.dumps(found.report(*reader), indent=2))
    else:
        offered = found.slots or found.cautions
        _show(found.report(*reader), [speaker_for(verdict, *reader) for verdict in offered])
    raise typer.Exit(EXIT_CODE["go" if found.slots else "stop" if found.ruled_out else "unknown"])


def _show(reply: "SlotsReport", speakers: list["Speaker"]) -> None:
    from rich.text import Text

    from weatherwyze.cli.verdict_view import badge
    from weatherwyze.text.slots import heading

    out = console()
    out.print(plain(reply["summary"]), end="\n\n")
    offered = reply["slots"] or reply["cautions"]
    for speaker, slot in zip(speakers, offered, strict=True):
        out.print(badge(speaker.verdict.status, speaker) + Text(f"  {heading(speaker)}", "bold"))
        out.print(plain(slot["summary"]), end="\n\n")
    out.print(reply["notice"])
    for note in dict.fromkeys(note for slot in offered for note in (slot["notice"], slot["credit"])):
        if note:
            out.print(note, style="dim")
