"""weatherwyze check"""

import typer

from weatherwyze.cli import options
from weatherwyze.cli.terminal import EXIT_CODE, refusing


def check(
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
    language: options.Language = None,
    units: options.Units = None,
    as_json: options.Json = False,
) -> None:
    """Check one place and time. Exits 0 for Go, 10 Caution, 11 Stop, 12 Not checked."""
    import asyncio
    import json
    from contextlib import aclosing

    from weatherwyze.bootstrap import open_checker
    from weatherwyze.checking.tailoring import Tailoring
    from weatherwyze.cli.verdict_view import show_verdict
    from weatherwyze.domain.verdict import Verdict
    from weatherwyze.geo.sites import find_site
    from weatherwyze.settings import Settings
    from weatherwyze.text.report import report
    from weatherwyze.text.speaker import speaker_for

    with refusing():
        settings = Settings.load()
        checker = open_checker(settings)
        site, tailoring = (
            find_site(lat, lon, postal_code),
            Tailoring.read(height, equipment, customer, daily_hours),
        )
        question = options.question_from(checker, site, work, start, end, hours, tailoring)

    async def ask() -> Verdict:
        async with aclosing(checker.sources):
            return (await checker.check(question)).verdict

    verdict = asyncio.run(ask())
    speaker = speaker_for(verdict, *options.reader(settings, language, units))
    if as_json:
        typer.echo(json.dumps(report(speaker), indent=2))
    else:
        show_verdict(speaker)
    raise typer.Exit(EXIT_CODE[verdict.status])
