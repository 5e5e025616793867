"""Why something could not be checked."""

from enum import StrEnum


class Cause(StrEnum):
    # The source
    UNAVAILABLE = "source_unavailable"
    TIMED_OUT = "source_timed_out"
    UNREADABLE = "unreadable"
    INCOMPLETE = "incomplete_list"
    STALE = "stale"
    BUDGET_SPENT = "budget_spent"
    NOT_FETCHED = "not_fetched"
    # The forecast
    NOT_FORECAST = "not_forecast"
    BELOW_MENTION = "below_mention"
    BEFORE_WINDOW = "before_window"
    # Alerts
    ZONES_UNKNOWN = "zones_unknown"
    ALERT_UNREADABLE = "alert_unreadable"
    TOWN_PAGE_MISSING = "town_page_missing"
    # Lightning
    NOT_WATCHED = "not_watched"
    SWITCHED_OFF = "switched_off"
    # The window
    PAST = "past"
    TOO_EARLY = "too_early"
    NO_WORKED_HOUR = "no_worked_hour"
    # The site
    NO_LOCATION = "no_location"
    UNKNOWN_POSTAL_CODE = "unknown_postal_code"
    VAGUE_POSTAL_CODE = "vague_postal_code"
    OLD_COORDINATES = "old_coordinates"
    PLACES_DISAGREE = "places_disagree"
    BOOKING_POSITION = "booking_position"
    OUTSIDE_COVERAGE = "outside_coverage"
    # The booking
    UNMAPPED_WORK = "unmapped_work"
    UNKNOWN_EQUIPMENT = "unknown_equipment"
    BOOKING_UNCONFIRMED = "booking_unconfirmed"


SOURCE_FAILURES = frozenset(
    {Cause.UNAVAILABLE, Cause.TIMED_OUT, Cause.UNREADABLE, Cause.INCOMPLETE, Cause.STALE, Cause.NOT_FETCHED}
)
