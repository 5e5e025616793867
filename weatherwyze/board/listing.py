"""What the board shows: one page of open bookings, and the counts, sites and alerts of them all."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from math import ceil
from typing import NamedTuple

from sqlalchemy import Connection

from weatherwyze.answering.answers import Unanswered
from weatherwyze.board import queries
from weatherwyze.board.not_answered import Waiting, not_answered
from weatherwyze.board.queries import STANDINGS, Listed, Selection, Standing, Tally
from weatherwyze.board.under_alerts import UnderAlert, under_alerts
from weatherwyze.bookings.descriptions import search_words, spaced_words, work_named
from weatherwyze.bookings.queries import StoredBooking, bookings_by_id
from weatherwyze.bookings.verdict_marks import early_until
from weatherwyze.checking.booking_checks import question_of
from weatherwyze.domain.booking import CLOSED, UNDER_WAY
from weatherwyze.domain.limits import Work
from weatherwyze.domain.policy import Policy
from weatherwyze.domain.presence import is_out
from weatherwyze.domain.question import HORIZON, Site
from weatherwyze.domain.spans import Span
from weatherwyze.domain.verdict import Verdict
from weatherwyze.domain.words import Language, folded
from weatherwyze.people.crews import all_crews
from weatherwyze.service import Service

PAGE_SIZE = 100
MOST_OTHER_PINS = 300  # with names and links, which for every site would treble a large board's page


class Filters(NamedTuple):
    standing: Standing | None = None
    day: Span | None = None
    crew: str = ""
    work: str = ""
    search: str = ""
    territory: str = ""


class BoardRow(NamedTuple):
    stored: StoredBooking
    site: Site
    work: Work
    standing: Standing
    verdict: Verdict | None  # None when it is missing, void or expired
    is_open: bool


@dataclass(frozen=True)
class Board:
    entries: list[BoardRow]
    counts: dict[Standing, int]  # under every filter but the status
    tallies: list[Tally]  # likewise
    alerts: list[UnderAlert]  # likewise
    pins: list[Listed]  # of the pages around this one
    dots: list[Tally]  # every site, when the pins are not enough
    page: int
    pages: int
    crews: list[str]
    territories: list[str]
    unanswered: list[Unanswered]  # out, or not reached; under no filter but the territory
    waiting: list[Waiting]  # the others who have not answered; likewise


def standing_of(verdict: Verdict) -> Standing:
    until = early_until(verdict)
    return "early" if until and verdict.checked_at <= until else verdict.status


def board_row(stored: StoredBooking, policy: Policy, now: datetime) -> BoardRow:
    booking, last = stored.booking, stored.stored_verdict
    question = question_of(booking, stored.order, policy)
    under_way = booking.progress in UNDER_WAY
    verdict = last.last_verdict() if last.is_shown(policy.digest, now) else None
    standing = standing_of(verdict) if verdict else "unknown"
    if standing == "unknown" and not under_way and booking.start >= now + HORIZON:
        standing = "early"
    is_open = under_way or (booking.progress not in CLOSED and booking.end > now)
    is_open |= standing == "stop" and is_out(booking, now)
    return BoardRow(stored, question.site, question.work, standing, verdict, is_open)


async def read_board(service: Service, filters: Filters, page: int, language: Language = "en") -> Board:
    """A page past the last gives the last."""
    return await service.database.read(_read, service.policy, service.clock(), filters, page, language)


def _read(
    connection: Connection, policy: Policy, now: datetime, filters: Filters, page: int, language: Language
) -> Board:
    crews, work_names = queries.crews_and_work(connection, Selection(policy.digest, now))
    territories = {folded(crew.name): crew.territory for crew in all_crews(connection) if crew.territory}
    if territory := folded(filters.territory):
        crews = {name for name in crews if folded(territories.get(folded(name), "")) == territory}
    selection = _selection(policy, now, filters, work_names, crews if territory else None)
    tallies, counts = queries.tallies(connection, selection), Counter[Standing]()
    for tally in tallies:
        counts[tally.standing] += tally.bookings
    chosen = {standing: counts[standing] for standing in STANDINGS if filters.standing in (None, standing)}
    matching = sum(chosen.values())
    pages = max(1, ceil(matching / PAGE_SIZE))
    page = min(page, pages)
    before = min((page - 1) * PAGE_SIZE, MOST_OTHER_PINS)
    skip = (page - 1) * PAGE_SIZE - before
    listed = _in_order(connection, selection, chosen, skip, PAGE_SIZE + MOST_OTHER_PINS)
    ids = [each.id for each in listed[before : before + PAGE_SIZE]]
    found = bookings_by_id(connection, ids)
    urgent, waiting = not_answered(connection, now)

    def is_ours(crew: str | None) -> bool:
        """A crew with no territory is everybody's to call."""
        return not territory or folded(territories.get(folded(crew or ""), territory)) == territory

    return Board(
        [board_row(found[key], policy, now) for key in ids if key in found],
        {standing: counts[standing] for standing in STANDINGS},
        tallies,
        under_alerts(connection, selection, policy, language),
        [each for each in listed if each.position and each.id not in found],
        [tally for tally in tallies if matching > len(listed) and tally.standing in chosen],
        page,
        pages,
        sorted(crews, key=_natural),
        sorted({folded(name): name for name in territories.values()}.values(), key=_natural),
        [each for each in urgent if is_ours(each.stored.booking.crew)],
        [each for each in waiting if is_ours(each.crew)],
    )


def _selection(
    policy: Policy,
    now: datetime,
    filters: Filters,
    work_names: Collection[str],
    crews: Collection[str] | None,
) -> Selection:
    works = {names: work_named(names, policy) for names in work_names}
    labels = {names: spaced_words(*work.label) for names, work in works.items()}
    wanted = [names for names, work in works.items() if filters.work in work.names] if filters.work else None
    words = [
        (word, [names for names, label in labels.items() if word in label])
        for word in search_words(filters.search)
    ]
    return Selection(policy.digest, now, filters.day, filters.crew, wanted, crews, words)


def _in_order(
    connection: Connection, selection: Selection, counts: Mapping[Standing, int], skip: int, most: int
) -> list[Listed]:
    """The counts tell which statuses these rows have, so the others need not be sorted."""
    standings, first, passed = [], 0, 0
    for standing, count in counts.items():
        if skip and first + count <= skip:
            passed += count
        elif (count or standing == "stop") and first < skip + most:  # a Stop may have come since the count
            standings.append(standing)
        first += count
    return queries.in_order(connection, selection, standings, skip - passed, most)


def _natural(name: str) -> list[str]:
    """Crew 2 comes before Crew 10."""
    return [word.zfill(12) if word.isdigit() else word for word in name.casefold().split()]
