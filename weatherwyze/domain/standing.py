"""What does a booking show now, and until when? Nothing else decides when a verdict expires or gives way.

A Go belongs to one question: any edit voids it. `memory` says which hazards outlast that.
"""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple, Protocol

from weatherwyze.domain import stations
from weatherwyze.domain.alerts import (
    CLOCKS_AGREE_WITHIN,
    LIST_REFRESH,
    VANISHED_HOLD,
    Alert,
    AlertAnswer,
    is_ahead,
)
from weatherwyze.domain.findings import AlertFinding, Breach
from weatherwyze.domain.forecast import MEMORY, Forecast
from weatherwyze.domain.limits import SHORTEST_WAIT
from weatherwyze.domain.measures import TOTALS, Measure
from weatherwyze.domain.observations import COMING_HOUR, REPORT_HOLD
from weatherwyze.domain.question import BOOKING_LIFE, OUTLOOK_AFTER, OVERRUN, Question
from weatherwyze.domain.verdict import WORST_FIRST, Status, Verdict

# Longer than a hand-over between leaders, and short enough for an open board to say so within 30 seconds.
HEARTBEAT_LIFE = timedelta(seconds=25)
# A begun job that is clear is judged again this often, so that the start and the notes that it shows keep up.
CLEAR_JOB_REFRESH = timedelta(minutes=5)
_UNTIL_LIFTED = datetime(2200, 1, 1, tzinfo=UTC)


# ---- Until when ----


def valid_until(
    question: Question, answers: Sequence[AlertAnswer], forecasts_expire: Iterable[datetime], now: datetime
) -> datetime:
    """The earliest expiry among the inputs still in date. With none, it is worth asking again soon."""
    expiries = list(forecasts_expire)
    if question.confirmed:
        expiries.append(question.confirmed + BOOKING_LIFE)
    for answer in answers:
        listed_until = answer.expires(now)
        expiries.append(listed_until if listed_until > now else now + LIST_REFRESH)
    return min([expiry for expiry in expiries if expiry > now])


def shown_until(verdict: Verdict) -> datetime:
    """When the status lapses to Not checked. A Stop outlives its data, until the hazard itself ends."""
    if verdict.rulings.stops:
        return _UNTIL_LIFTED
    findings: tuple[Breach | AlertFinding, ...] = (*verdict.breaches, *verdict.alerts)
    return max([verdict.valid_until, *(each.hazard.end for each in findings if each.level == "stop")])


def status_at(verdict: Verdict, now: datetime) -> Status:
    return verdict.status if now < shown_until(verdict) else "unknown"


class Stored(Protocol):
    """A booking's last verdict as plain columns, which SQL, a page and a tile compare with the clock."""

    @property
    def status(self) -> Status | None: ...  # None once an edit has voided it
    @property
    def policy_digest(self) -> str | None: ...
    @property
    def valid_until(self) -> datetime | None: ...
    @property
    def shown_until(self) -> datetime | None: ...
    @property
    def checked_at(self) -> datetime | None: ...
    @property
    def heartbeat_since(self) -> datetime | None: ...
    @property
    def heartbeat_until(self) -> datetime | None: ...


def is_vouched_for(stored: Stored, now: datetime) -> bool:
    """A Go or a Caution stands only if it was just judged, or a working watch has looked after it since.

    Where no watch has ever run, nobody was promised one, and its own expiry is all that applies.
    """
    since, until, checked_at = stored.heartbeat_since, stored.heartbeat_until, stored.checked_at
    if stored.status not in ("go", "caution") or not (since and until and checked_at):
        return True
    return now < checked_at + HEARTBEAT_LIFE or (since <= checked_at and now < until)


def is_shown(stored: Stored, policy_digest: str, now: datetime) -> bool:
    current = stored.status is not None and stored.policy_digest == policy_digest
    in_date = stored.shown_until is not None and now < stored.shown_until
    return current and in_date and is_vouched_for(stored, now)


def is_valid(stored: Stored, policy_digest: str, now: datetime) -> bool:
    """Shown, and with no need to check again. An old Stop is shown for longer than it is valid."""
    return (
        is_shown(stored, policy_digest, now) and stored.valid_until is not None and now < stored.valid_until
    )


def steady_until(verdict: Verdict, forecasts: Sequence[Forecast], alerts: Sequence[Alert]) -> datetime:
    """Until then, the same inputs give the same verdict. They are all that it was judged from."""
    now, window = verdict.checked_at, verdict.window
    # An alert with no start or end, and the horizon's gap, move with the clock.
    rolls = not all(alert.start and alert.end for alert in alerts)
    if rolls or verdict.rulings.ends or any(gap.blocking for gap in verdict.gaps):
        return now
    if any(
        each.alert.id not in {a.id for a in alerts}
        for at in verdict.hazards
        for each in at.alerts
        if each.vanished
    ):
        return now  # a hold that the list knows nothing of: `alerts` would not show its cancellation
    # A report's age and a flash's wait run with the clock, and so does the hour that they speak for.
    if any(b.observed and not b.fall for b in verdict.breaches) or any(at.flashes for at in verdict.hazards):
        return now
    observed_from = [shift.start - COMING_HOUR for shift in verdict.shifts or [window]]
    if now in observed_from:
        return now
    changes = [window.start, window.end - OUTLOOK_AFTER, *observed_from]
    changes += [
        at for origin, _ in forecasts for at in (origin.expires, origin.confirmed - CLOCKS_AGREE_WITHIN)
    ]
    changes += [alert.vanished + VANISHED_HOLD for alert in alerts if alert.vanished]
    for hazards in verdict.hazards:
        changes += [end for each in hazards.readings for end in (each.span.end, each.span.end + MEMORY)]
        changes += [each.until for each in hazards.alerts]
        changes += [at for report in hazards.reports for at in stations.forgotten_at(report)]
    until = min(change for change in [*changes, window.end] if change > now)
    return min(until, _stays_clear_until(verdict, forecasts)) if window.start <= now else until


def _stays_clear_until(verdict: Verdict, forecasts: Sequence[Forecast]) -> datetime:
    """For a job that has begun. Its window shrinks, and every part of a clear window is clear.

    Judging them all after every list would be simpler, and would delay the jobs that have a new warning.
    """
    now, (start, end) = verdict.checked_at, verdict.window
    # Renewing a job under unchanged alerts would be quicker too, but its crew's next message may be waiting
    # for the next look.
    if verdict.status != "go" or verdict.alerts or verdict.hazards or verdict.shifts:
        return now
    # Two things can still add to it. Rain that falls joins the total from before the window. And in a job's
    # last hour its end moves, since a crew on site is always judged an hour ahead.
    falls = (row for _, values in forecasts for total in TOTALS for row in values[total].rows())
    next_falls = (span.start for span, low, _ in falls if low > 0 and span.start >= start)
    return max(now, min(start + CLEAR_JOB_REFRESH, end - OVERRUN, *next_falls))


class Stamps(NamedTuple):
    """All that changes when a verdict is renewed."""

    checked_at: datetime
    alerts_confirmed: datetime | None
    valid_until: datetime
    shown_until: datetime


class FixedTimes(NamedTuple):
    """The times in a verdict that no renewal moves."""

    forecasts_expire: tuple[datetime, ...]
    stop_ends: datetime | None

    @classmethod
    def of(cls, verdict: Verdict) -> "FixedTimes":
        forecasts = tuple(source.origin.expires for source in verdict.sources)
        return cls(forecasts, shown_until(verdict) if verdict.status == "stop" else None)


def renewed(
    fixed: FixedTimes, question: Question, answers: Sequence[AlertAnswer], now: datetime
) -> Stamps | None:
    """For a steady verdict whose alert lists and booking are confirmed again. None if one is too old."""
    if question.confirmed and now >= question.confirmed + BOOKING_LIFE:
        return None
    for answer in answers:
        if answer.expires(now) <= now:
            return None
    until = valid_until(question, answers, fixed.forecasts_expire, now)
    return Stamps(now, answers[0].confirmed, until, max(until, fixed.stop_ends or until))


# ---- Which of two verdicts on one question stands ----


def is_out_of_order(checked_at: datetime, last_checked_at: datetime, now: datetime) -> bool:
    """A slow check loses to a later one, unless that one's clock ran ahead: it would turn away every Stop."""
    return checked_at < last_checked_at and not is_ahead(last_checked_at, now)


def worsens_on_newer_data(new: Verdict, last: Verdict, now: datetime) -> bool:
    """A verdict that was only renewed a moment later must not turn away a Stop."""
    worse = WORST_FIRST.index(new.status) < WORST_FIRST.index(last.status)
    return worse and (
        _has_older_list(last, new, now)
        or _has_older_forecast(last, new, now)
        or _rests_on_a_sighting(new, now)
    )


def relaxes_on_older_data(new: Verdict, last: Verdict, now: datetime) -> bool:
    """Another replica may have judged later, yet from older data. It may worsen, and not relax."""
    milder = WORST_FIRST.index(new.status) > WORST_FIRST.index(last.status)
    if not milder or last.status == "unknown" or is_ahead(last.checked_at, now):
        return False
    if _has_older_list(new, last, now) or _rests_on_a_sighting(last, max(now, new.window.start)):
        return True
    if not any(b.level == last.status and b.span.end > new.window.start for b in last.breaches):
        return False
    return _has_older_forecast(new, last, now)


def _rests_on_a_sighting(verdict: Verdict, moment: datetime) -> bool:
    """Whether no later data could have lifted its status by then. A milder verdict has just not seen it."""
    for breach in verdict.breaches:
        if not breach.sighting or breach.level != verdict.status or breach.before_window:
            continue
        end = breach.span.end
        if breach.sighting.station:
            if not verdict.sources:
                continue  # a forecast may yet show that the station is at another elevation
            hold = SHORTEST_WAIT if breach.measure is Measure.THUNDER else REPORT_HOLD
            end = min(end, breach.sighting.at + hold)
        if moment < end:
            return True
    return False


def _has_older_list(one: Verdict, other: Verdict, now: datetime) -> bool:
    return _is_older(one.alerts_confirmed, other.alerts_confirmed, now)


def _has_older_forecast(one: Verdict, other: Verdict, now: datetime) -> bool:
    # Times of issue would not do: a Canadian page's hours change between its issues.
    theirs = _forecasts_confirmed(other)
    return any(_is_older(ours, theirs.get(key), now) for key, ours in _forecasts_confirmed(one).items())


def _is_older(ours: datetime | None, theirs: datetime | None, now: datetime) -> bool:
    return bool(ours and theirs and ours < theirs and not is_ahead(theirs, now))


def _forecasts_confirmed(verdict: Verdict) -> dict[tuple[str, str], datetime]:
    """The latest time for each."""
    origins = sorted((source.origin for source in verdict.sources), key=lambda origin: origin.confirmed)
    return {(origin.kind, origin.name): origin.confirmed for origin in origins}
