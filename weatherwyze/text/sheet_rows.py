"""The rows of a checked spreadsheet: as replies, as cells and as counts."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime

from weatherwyze.domain.causes import Cause
from weatherwyze.domain.policy import Language
from weatherwyze.domain.spans import MINUTE, Span
from weatherwyze.domain.verdict import WORST_FIRST, Status, Verdict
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


class RowReport(VerdictReport):
    row: int
    name: str


def bad_row_report(problem: str, window: Span | None, now: datetime) -> VerdictReport:
    """A verdict's keys, for a row that asks no question. Times that could not be read are empty."""
    start, end = (moment.isoformat(timespec="seconds") for moment in window) if window else ("", "")
    checked_at = now.isoformat(timespec="seconds")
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
        "time_zone": "UTC",
        "located_by": "nothing",
        "location": "",
        "checked_at": checked_at,
        "fingerprint": "",
        "notice": "",
        "credit": "",
        "invented": False,
    }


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
        phrases.STATUS[reply["status"]].say(language),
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


def counts(statuses: Iterable[Status], language: Language) -> str:
    """As in "2 Stop, 1 Not checked, 0 Caution, 9 Go"."""
    tally = Counter(statuses)
    return ", ".join(f"{tally[status]} {phrases.STATUS[status].say(language)}" for status in WORST_FIRST)


def expiry_note(verdicts: Iterable[Verdict], now: datetime, language: Language) -> str:
    """Empty when no row sends a crew."""
    expiries = [verdict.valid_until for verdict in verdicts if verdict.status in ("go", "caution")]
    if not expiries:
        return ""
    return _EXPIRES.say(language).format(minutes=max(0, (min(expiries) - now) // MINUTE))
