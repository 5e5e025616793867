"""A verdict on the terminal."""

from itertools import groupby

from rich.padding import Padding
from rich.text import Text

from weatherwyze.cli.terminal import console, plain
from weatherwyze.domain.verdict import Verdict
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.text import phrases
from weatherwyze.text.catalogue import Translatable
from weatherwyze.text.report import report
from weatherwyze.text.rulings import MANUALLY_CHECKED, OVERRIDDEN
from weatherwyze.text.speaker import Speaker
from weatherwyze.text.summary import day_summary
from weatherwyze.text.times import calendar_day

# A mark as well as a colour, and in ASCII, so that the strip survives a pipe or an old console.
LOOK = {
    "stop": ("X", "bold white on red3"),
    "unknown": ("?", "bold white on grey42"),
    "caution": ("!", "bold black on gold1"),
    "go": ("o", "bold white on dark_green"),
}
_VALID_UNTIL = Translatable("Valid until {time} ({zone}).")
_STEP_SOURCE = Translatable("Basis of the advice on {subject}: {source}")


def badge(status: str, speaker: Speaker, word: Translatable | None = None) -> Text:
    return Text.assemble((f" {speaker.say(word or phrases.STATUS[status]).upper()} ", LOOK[status][1]))


def _ruled_word(verdict: Verdict) -> Translatable | None:
    _, override, manual_check = verdict.rulings
    return OVERRIDDEN if override else MANUALLY_CHECKED if manual_check else None


def show_verdict(speaker: Speaker, *, brief: bool = False) -> None:
    out, verdict, reply = console(), speaker.verdict, report(speaker)
    heading = " | ".join(
        filter(None, (speaker.work, reply["forecast_place"], speaker.times.span(verdict.window)))
    )
    out.print(badge(verdict.status, speaker, _ruled_word(verdict)) + Text(f"  {plain(heading)}", "bold"))
    out.print(plain(reply["summary"]), end="\n\n")
    for line in _strip(speaker):
        out.print(line, soft_wrap=True)
    out.print()
    if brief:
        return
    for day in verdict.days(speaker.zone):
        out.print(badge(day.status, speaker) + Text(f"  {speaker.times.date(day.span.start)}", "bold"))
        out.print(Padding(Text(plain(day_summary(speaker, day))), (0, 0, 1, 2), expand=False))
    for note in reply["notes"]:
        out.print(plain(note), end="\n\n")
    for basis in _bases(speaker):
        out.print(plain(basis), style="dim")
    for event, text in dict.fromkeys((alert["event"], alert["text"]) for alert in reply["alerts"]):
        out.print(plain(event), style="bold")
        out.print(Padding(Text(plain(text)), (0, 0, 1, 2), expand=False))
    until = speaker.say(
        _VALID_UNTIL, time=speaker.times.moment(verdict.valid_until), zone=verdict.site.time_zone
    )
    for note in (*(source["text"] for source in reply["sources"]), until, reply["notice"], reply["credit"]):
        if note:
            out.print(plain(note), style="dim")


def _bases(speaker: Speaker) -> list[str]:
    """Where the advice of each heat or cold step comes from."""
    sources = (
        (speaker.say(phrases.SUBJECT[b.measure]), b.step.source_in(speaker.language))
        for b in speaker.verdict.breaches
        if b.step
    )
    return [
        speaker.say(_STEP_SOURCE, subject=name, source=source)
        for name, source in dict.fromkeys(sources)
        if source
    ]


def _strip(speaker: Speaker) -> list[Text]:
    """A row of hours and a row of marks for each day."""
    zone = zone_named(speaker.verdict.site.time_zone)
    hours = [(span.start.astimezone(zone), status) for span, status in speaker.verdict.hours(zone)]
    lines = []
    for day, group in groupby(hours, key=lambda hour: calendar_day(hour[0], speaker.language)):
        cells = list(group)
        lines.append(Text(f"{day:<14}" + "".join(f"{start:%H} " for start, _ in cells), "dim"))
        lines.append(
            Text.assemble(" " * 14, *((f" {LOOK[status][0]} ", LOOK[status][1]) for _, status in cells))
        )
    legend = "  ".join(f"{mark} {speaker.say(phrases.STATUS[status])}" for status, (mark, _) in LOOK.items())
    return [*lines, Text(" " * 14 + legend, "dim")]
