"""The rows of a checked spreadsheet: as replies, as cells and as counts."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime, tzinfo

from weatherwyze.domain.booking import Progress
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.spans import MINUTE, Span
from weatherwyze.domain.verdict import WORST_FIRST, Status, Verdict
from weatherwyze.domain.words import Language
from weatherwyze.text import phrases
from weatherwyze.text.catalogue import Translatable
from weatherwyze.text.report import DayReport, GapReport, VerdictReport

ROW, STATUS, NAME = Translatable("Row"), Translatable("Status"), Translatable("Name")
SUMMARY = Translatable("Summary")
RESULT_HEADERS = (
    ROW,
    STATUS,
    Translatable("Valid until"),
    NAME,
    Translatable("Work order"),
    Translatable("Crew"),
    Translatable("Work"),
    Translatable("Checked from"),
    Translatable("Checked to"),
    SUMMARY,
    Translatable("Forecast for"),
    Translatable("Checked at"),
    Translatable("Notice"),
    Translatable("Source"),
)
TAILORING_HEADERS = (
    Translatable("Height"),
    Translatable("Machine"),
    Translatable("Customer"),
    Translatable("Daily hours"),
)
_EXPIRES = Translatable(
    "Each Go and Caution expires, the first in {minutes} min. Check again before crews leave."
)
NO_ROWS = Translatable("The file holds no bookings.")

COLUMNS_USED = Translatable("Columns used: {columns}.")
COLUMNS_IGNORED = Translatable("Columns ignored: {columns}.")
CLOSED_WORD: dict[Progress, Translatable] = {
    "completed": Translatable("Completed"),
    "cancelled": Translatable("Cancelled"),
}
CLOSED_SUMMARY: dict[Progress, Translatable] = {
    "completed": Translatable("The list says that this job is completed, so it was not checked."),
    "cancelled": Translatable("The list says that this job is cancelled, so it was not checked."),
}


class RowReport(VerdictReport):
    row: int
    name: str
    progress: Progress


def bad_row_report(problem: str, window: Span | None, now: datetime, zone: tzinfo) -> VerdictReport:
    """A verdict's keys, for a row that asks no question. Times that could not be read are empty."""
    start, end = (at.astimezone(zone).isoformat(timespec="seconds") for at in window) if window else ("", "")
    checked_at = now.astimezone(zone).isoformat(timespec="seconds")
    return {
        "status": "unknown",
        "summary": problem,
        "country": "",
        "valid_until": checked_at,
        "forecast_place": "",
        "breaches": [],
        "alerts": [],
        "gaps": [_row_gap(Cause.UNREADABLE, start, end, problem)],
        "sources": [],
        "days": [],
        "notes": [],
        "overridden": False,
        "manually_checked": False,
        "work": "",
        "start": start,
        "end": end,
        "time_zone": str(zone),
        "located_by": "nothing",
        "location": "",
        "checked_at": checked_at,
        "fingerprint": "",
        "notice": "",
        "credit": "",
        "invented": False,
    }


def closed_row_report(summary: str, window: Span | None, now: datetime, zone: tzinfo) -> VerdictReport:
    """Its status is "unknown", and not a fifth word, so that no program takes it for leave to go."""
    return {**bad_row_report(summary, window, now, zone), "gaps": []}


def status_word(reply: RowReport, language: Language) -> str:
    return CLOSED_WORD.get(reply["progress"], phrases.STATUS[reply["status"]]).say(language)


def lapsed_report(reply: VerdictReport, language: Language) -> VerdictReport:
    text = phrases.LAPSED.say(language)
    gaps = [_row_gap(Cause.STALE, reply["start"], reply["end"], text), *reply["gaps"]]
    days: list[DayReport] = [{**day, "status": "unknown", "text": text} for day in reply["days"]]
    return {**reply, "status": "unknown", "summary": text, "gaps": gaps, "days": days}


def _row_gap(cause: Cause, start: str, end: str, text: str) -> GapReport:
    return {"measure": "booking", "cause": cause, "blocking": True, "start": start, "end": end, "text": text}


def result_cells(reply: RowReport, work_order: str, crew: str, language: Language) -> list[str | int]:
    """Under RESULT_HEADERS."""
    return [
        reply["row"],
        status_word(reply, language),
        _readable(reply["valid_until"]) if reply["status"] != "unknown" else "",
        reply["name"],
        work_order,
        crew,
        reply["work"],
        _readable(reply["start"]),
        _readable(reply["end"]),
        reply["summary"],
        reply["forecast_place"],
        _readable(reply["checked_at"]),
        reply["notice"],
        reply["credit"],
    ]


def _readable(iso: str) -> str:
    return iso and datetime.fromisoformat(iso).isoformat(" ", "minutes")


def counts(statuses: Iterable[Status | Progress], language: Language) -> str:
    """As in "2 Stop, 1 Not checked, 0 Caution, 9 Go, 1 Cancelled"."""
    tally = Counter(statuses)
    judged = [(tally[status], phrases.STATUS[status]) for status in WORST_FIRST]
    closed = [(tally[progress], word) for progress, word in CLOSED_WORD.items() if tally[progress]]
    return ", ".join(f"{count} {word.say(language)}" for count, word in judged + closed)


def expiry_note(verdicts: Iterable[Verdict], now: datetime, language: Language) -> str:
    """Empty when no row sends a crew."""
    expiries = [verdict.valid_until for verdict in verdicts if verdict.status in ("go", "caution")]
    if not expiries:
        return ""
    return _EXPIRES.say(language).format(minutes=max(0, (min(expiries) - now) // MINUTE))
