"""What follows from saving verdicts, in the same transaction: history, notices and calls to crews."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import Connection

from weatherwyze.answering.calls import Call, open_calls
from weatherwyze.answering.desk import Desk
from weatherwyze.answering.manners import Whereabouts, awaits_release, quiet_until, whereabouts
from weatherwyze.answering.steps import Situation, Step, next_step, reviews_of, step_while_away
from weatherwyze.bookings.edits import turn_away_checks_in_flight
from weatherwyze.bookings.queries import StoredBooking
from weatherwyze.bookings.rulings import keep_only
from weatherwyze.bookings.verdicts import Result, StoredVerdict
from weatherwyze.checking.checker import Checker
from weatherwyze.domain.checked import Checked
from weatherwyze.domain.presence import is_out, is_over
from weatherwyze.domain.verdict import Status
from weatherwyze.evidence import queries as history
from weatherwyze.evidence.record import new_entry, packed_policy
from weatherwyze.evidence.substance import differs
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.notifying.announced import Announced, announced_for, put_announced
from weatherwyze.notifying.outbox import NewNotice, add_notices
from weatherwyze.notifying.rules import HAZARDS_JSON, NEVER, Decision, Finding, Hazard, News, decide
from weatherwyze.people.crews import Crew, crews_named
from weatherwyze.settings import Settings
from weatherwyze.text.notices import BookingNotice, booking_notice


class Saved(NamedTuple):
    stored: StoredBooking
    checked: Checked
    result: Result
    replaced: StoredVerdict

    @property
    def id(self) -> UUID:
        return self.stored.booking.id

    @property
    def renewed(self) -> bool:
        return self.result.renews(self.replaced)

    def notice(self, status: Status, first: Finding | None, crew: Crew | None) -> BookingNotice:
        notice = booking_notice(self.stored.booking, self.stored.order, self.checked, status, first)
        return replace(notice, phone=crew.phone if crew else None)


class _Telling(NamedTuple):
    news: News | None  # for dispatch
    step: Step | None  # for the crew
    call: Call | None
    until: datetime | None = None  # the end of the first unbroken Stop

    @property
    def warns(self) -> bool:
        return bool((self.news and not self.news.eased) or (self.step and self.step.what == "ask"))


def note_changes(
    connection: Connection, saved: Sequence[Saved], checker: Checker, settings: Settings
) -> None:
    now = checker.clock()
    for each in saved:
        if keep_only(connection, each.id, each.checked.question.rulings, each.checked.verdict.rulings, now):
            turn_away_checks_in_flight(connection, each.id)  # they would bring the ruling back
    tellings = _tellings(connection, saved, now)
    doubtful = [each for each in saved if not each.renewed or each.id in tellings]
    if not doubtful:
        return
    entry_ids = _record(connection, doubtful, tellings)
    told = [each for each in doubtful if each.id in tellings]
    crews = crews_named(connection, [each.stored.booking.crew for each in told])
    desk, notices = Desk(settings, now), []
    for each in told:
        (news, step, call, until), crew = tellings[each.id], crews.get(each.stored.booking.crew or "")
        if news and not checker.invented:
            notice = replace(each.notice(news.status, news.finding, crew), eased=news.eased)
            notices.append(NewNotice(notice, entry_ids[each.id], crew.territory if crew else None))
        if step:
            status, first = (step.lead.hazard.status, step.lead.finding) if step.lead else ("stop", None)
            desk.take(
                step, call, replace(each.notice(status, first, crew), until=until), crew, entry_ids[each.id]
            )
    add_notices(connection, notices, now)
    desk.save(connection)


def _tellings(connection: Connection, saved: Sequence[Saved], now: datetime) -> dict[UUID, _Telling]:
    """Only of the bookings with something to tell."""
    ids = [each.id for each in saved]
    states, calls = announced_for(connection, ids), open_calls(connection, ids)
    troubled = (each for each in saved if each.id in calls or each.checked.verdict.status != "go")
    crews = whereabouts(connection, (each.stored.booking.crew for each in troubled), now)
    tellings, changed = {}, {}
    for each in saved:
        booking, state, call = each.stored.booking, states.get(each.id), calls.get(each.id)
        if each.renewed and not (state and state.review_at and state.review_at <= now):
            continue
        was_stopped_there = call and call.is_stopping and call.begun
        if is_over(booking, now) or (crews.has_moved_on(booking, now) and not was_stopped_there):
            # If a crew was stopped there, `escalation` decides who must hear that the job is gone.
            closing = Step("close") if call and not was_stopped_there else None
            decision, telling = Decision([]), _Telling(None, closing, call)
        else:
            decision, telling = _telling(
                each, HAZARDS_JSON.validate_json(state.hazards) if state else [], call, crews
            )
        if telling.news or telling.step:
            tellings[each.id] = telling
        if (after := _state(decision)) != state:
            changed[each.id] = after
    put_announced(connection, changed)
    return tellings


def _telling(
    saved: Saved, told: list[Hazard], call: Call | None, crews: Whereabouts
) -> tuple[Decision, _Telling]:
    booking, verdict = saved.stored.booking, saved.checked.verdict
    now, zone = verdict.checked_at, zone_named(verdict.site.time_zone)
    decision = decide(told, saved.checked, out=(out := is_out(booking, now, zone)))
    if not (call or decision.near):
        return decision, _Telling(decision.news, None, None)
    lately = frozenset(each.name for each in decision.told)
    at = Situation(verdict, decision.near, out, booking.start, lately, saved.checked.earlier)
    step, reviews = next_step(call, at), [decision.review_at]
    later = None
    if step and step.sends and not out:
        later = quiet_until(booking, crews, zone, now, is_awake=awaits_release(step, call, now))
    if later:
        step, reviews = None, [*reviews, later]
    elif step and step.what in ("close", "release"):
        reviews.append(now)  # the next look may have a new Stop to tell of
    elif call:
        reviews += reviews_of(step.heard if step else call.has_heard, at)
    step = step or step_while_away(call, at)
    until = at.first_run.end if at.stops and at.first_run.end < NEVER else None
    decision = decision._replace(review_at=min(filter(None, reviews), default=None))
    return decision, _Telling(decision.news, step, call, until)


def _state(decision: Decision) -> Announced | None:
    if not (decision.told or decision.review_at):
        return None
    return Announced(HAZARDS_JSON.dump_json(decision.told).decode(), decision.review_at)


def _record(
    connection: Connection, saved: Sequence[Saved], tellings: Mapping[UUID, _Telling]
) -> dict[UUID, int]:
    """Appends the changes, and returns each booking's newest entry."""
    newest = history.newest_entries(connection, [each.id for each in saved])
    worth = [each for each in saved if _is_worth_an_entry(each, newest.get(each.id), tellings.get(each.id))]
    ids = {key: entry.id for key, entry in newest.items()}
    if worth:
        policies = {each.checked.question.policy.digest: each.checked.question.policy for each in worth}
        packed = {
            key: packed_policy(policies[key]) for key in history.policies_not_stored(connection, policies)
        }
        ids |= history.append(connection, [_entry(each) for each in worth], packed)
    return ids


def _entry(saved: Saved) -> history.NewEntry:
    booking, order, verdict = saved.stored.booking, saved.stored.order, saved.checked.verdict
    listed = history.Listed(
        verdict.status, *verdict.window, order.customer or order.account_name if order else None, booking.crew
    )
    return new_entry(booking, saved.checked, saved.result.summary)._replace(listed=listed)


def _is_worth_an_entry(saved: Saved, newest: history.Newest | None, telling: _Telling | None) -> bool:
    if newest is None or (telling and telling.warns):
        return True  # a review will ask what was known at the moment that people were warned
    is_as_read = saved.replaced == saved.stored.stored_verdict  # then the check has parsed it already
    last = saved.checked.earlier if is_as_read else saved.replaced.last_verdict()
    has_another_crew = newest.status is not None and newest.crew != saved.stored.booking.crew
    return last is None or has_another_crew or differs(last, saved.checked.verdict)
