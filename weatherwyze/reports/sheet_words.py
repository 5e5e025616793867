"""The sheets of the weather-day workbook, and their words."""

from typing import NamedTuple

from weatherwyze.domain.booking import Progress
from weatherwyze.text.catalogue import Translatable


class Layout(NamedTuple):
    title: Translatable
    widths: dict[Translatable, int]  # by header


SUMMARY, JOBS, EVIDENCE = Translatable("Summary"), Translatable("Jobs"), Translatable("Evidence", "sheet")
BREAKDOWNS = BY_HAZARD, BY_CREW, BY_CUSTOMER = (
    Translatable("By hazard"),
    Translatable("By crew"),
    Translatable("By customer"),
)

FROM, UNTIL = Translatable("From", "start of a period"), Translatable("Until", "end of a period")
JOBS_STOPPED = Translatable("Jobs stopped")
HOURS_STOPPED = Translatable("Hours stopped")
HOURS_OVERRIDDEN = Translatable("Hours overridden")
NOT_NAMED = Translatable("(not named)")
BY_A_PERSON = Translatable("Stopped by a person")
_OPEN = Translatable("Open", "state of a booking")
NOW: dict[Progress | None, Translatable] = {
    "scheduled": _OPEN,
    "travelling": _OPEN,
    "on_site": _OPEN,
    "completed": Translatable("Completed"),
    "cancelled": Translatable("Cancelled"),
    None: Translatable("Deleted"),
}
NOTES = (
    Translatable(
        "A booked hour counts once, and only if a Stop stood when it came. Overridden hours are apart."
    ),
    Translatable("An hour under several hazards goes to an alert first, then to a limit, then to a person."),
    Translatable("A cancelled or deleted job keeps its last verdict. A job’s times are its site’s."),
    Translatable(
        "While WeatherWyze was down or its watch had stopped, only a Stop whose hours were known counts."
    ),
)

_JOB, _CREW, _CUSTOMER = Translatable("Job"), Translatable("Crew"), Translatable("Customer")
_HAZARDS = Translatable("Hazards")
_TOTALS = {JOBS_STOPPED: 16, HOURS_STOPPED: 16}
_HOURS = {HOURS_STOPPED: 16, HOURS_OVERRIDDEN: 21}
LAYOUTS = (
    Layout(SUMMARY, {Translatable("Weather days"): 26, Translatable("All jobs"): 24}),
    Layout(BY_HAZARD, {Translatable("Hazard"): 40, **_TOTALS, Translatable("Hours, with those shared"): 34}),
    Layout(BY_CREW, {_CREW: 40, **_TOTALS}),
    Layout(BY_CUSTOMER, {_CUSTOMER: 40, **_TOTALS}),
    Layout(
        JOBS,
        {
            _JOB: 32,
            Translatable("Work order"): 16,
            _CREW: 20,
            _CUSTOMER: 24,
            Translatable("Booked from"): 22,
            Translatable("Booked until"): 22,
            **_HOURS,
            _HAZARDS: 36,
            Translatable("State now"): 13,
            Translatable("Address of the evidence file"): 90,
        },
    ),
    Layout(
        EVIDENCE,
        {
            _JOB: 32,
            _CREW: 20,
            _CUSTOMER: 24,
            FROM: 22,
            UNTIL: 22,
            **_HOURS,
            _HAZARDS: 36,
            Translatable("Recorded at"): 22,
            Translatable("Verdict as given"): 90,
            Translatable("Booking ID"): 38,
            Translatable("History entry"): 20,
        },
    ),
)
