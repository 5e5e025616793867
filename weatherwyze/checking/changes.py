"""What follows from saving verdicts, in the same transaction: history, and notices for the outbox."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import Connection

from weatherwyze.bookings.verdicts import Result, StoredVerdict
from weatherwyze.checking.checker import Checker
from weatherwyze.domain.booking import CLOSED, Booking
from weatherwyze.domain.checked import Checked
from weatherwyze.domain.policy import Policy
from weatherwyze.evidence import queries as history
from weatherwyze.evidence.record import new_entry, packed_policy
from weatherwyze.evidence.substance import differs
from weatherwyze.notifying.announced import Announced, announced_for, put_announced
from weatherwyze.notifying.outbox import add_notices
from weatherwyze.notifying.rules import HAZARDS_JSON, Decision, News, decide
from weatherwyze.text.notices import NOTICE_JSON, booking_notice


class Saved(NamedTuple):
    booking: Booking
    checked: Checked
    result: Result
    replaced: StoredVerdict

    @property
    def renewed(self) -> bool:
        return self.result.renews(self.replaced)


def note_changes(connection: Connection, saved: Sequence[Saved], checker: Checker) -> None:
    now = checker.clock()
    news = {} if checker.invented else _news(connection, saved, now)
    doubtful = [each for each in saved if not each.renewed or each.booking.id in news]
    if not doubtful:
        return
    entry_ids = _record(connection, doubtful, news, checker.policy)
    contents = []
    for booking, checked, _, _ in doubtful:
        if told := news.get(booking.id):
            notice = booking_notice(
                booking, checked.verdict, told.status, eased=told.eased, first=told.finding
            )
            contents.append((entry_ids[booking.id], NOTICE_JSON.dump_json(notice).decode()))
    add_notices(connection, contents, now)


def _news(connection: Connection, saved: Sequence[Saved], now: datetime) -> dict[UUID, News]:
    states = announced_for(connection, [each.booking.id for each in saved])
    news, changed = {}, {}
    for each in saved:
        key = each.booking.id
        state = states.get(key)
        if each.renewed and not (state and state.review_at and state.review_at <= now):
            continue
        told = HAZARDS_JSON.validate_json(state.hazards) if state else []
        decision = Decision([]) if each.booking.progress in CLOSED else decide(told, each.checked)
        if decision.news:
            news[key] = decision.news
        if (after := _state(decision)) != state:
            changed[key] = after
    put_announced(connection, changed)
    return news


def _state(decision: Decision) -> Announced | None:
    if not (decision.told or decision.review_at):
        return None
    return Announced(HAZARDS_JSON.dump_json(decision.told).decode(), decision.review_at)


def _record(
    connection: Connection, saved: Sequence[Saved], news: dict[UUID, News], policy: Policy
) -> dict[UUID, int]:
    """Appends the changes, and returns each booking's newest entry."""
    newest = history.newest_ids(connection, [each.booking.id for each in saved])
    entries = [
        new_entry(each.booking, each.checked, each.result.summary)
        for each in saved
        if each.booking.id not in newest or _is_worth_an_entry(each, news.get(each.booking.id))
    ]
    if entries:
        newest |= history.append(connection, entries, {policy.digest: packed_policy(policy)})
    return newest


def _is_worth_an_entry(saved: Saved, news: News | None) -> bool:
    if news and not news.eased:
        return True  # a review will ask what was known at the moment that people were warned
    last = saved.replaced.last_verdict()
    return last is None or differs(last, saved.checked.verdict)
