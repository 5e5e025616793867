"""Keeps each booking's words, position and work in its own row, where SQL can search and map them."""

import re

import orjson
from sqlalchemy import ColumnElement, Connection, bindparam, select, update

from weatherwyze.bookings.queries import StoredBooking, bookings_by_id
from weatherwyze.bookings.tables import bookings
from weatherwyze.bookings.verdict_marks import marks_of
from weatherwyze.db.batches import batches
from weatherwyze.db.database import Database
from weatherwyze.domain.booking import WorkOrder
from weatherwyze.domain.limits import Work
from weatherwyze.domain.policy import Policy
from weatherwyze.geo.sites import site_of_booking
from weatherwyze.geo.towns import town_near
from weatherwyze.text.folding import fold

_UPDATE = update(bookings).where(bookings.c.id == bindparam("key"))
_WORD = re.compile(r"\d+|[^\d\s,·]+")
_SHORT_NUMBER = re.compile(r"\d\d?")


def searchable(text: str) -> str:
    """Not done in SQL, where SQLite knows the case of no accented letter, and no database drops accents."""
    return fold(text).replace("’", "'")


def spaced_words(*texts: str | None) -> str:
    """With a space on both sides of each word. A number is a word of its own, as in "WO-12"."""
    return f" {' '.join(_WORD.findall(searchable(' '.join(filter(None, texts)))))} "


def search_words(typed: str) -> list[str]:
    """Each may be any part of `spaced_words`. A short number must be whole: "crew 7" is not "WO-20417"."""
    words = dict.fromkeys(spaced_words(typed).split())
    return [f" {word} " if _SHORT_NUMBER.fullmatch(word) else word for word in words]


def has_word(word: str) -> ColumnElement[bool]:
    return bookings.c.words.contains(word, autoescape=True)


def work_named(work_names: str, policy: Policy) -> Work:
    """The kind of work that this column stands for, which only the policy in force can say."""
    return policy.work_for(*orjson.loads(work_names))


def written_town(order: WorkOrder | None) -> str:
    return ", ".join(filter(None, (order.city, order.state))) if order and order.city else ""


def describe(connection: Connection, which: ColumnElement[bool]) -> None:
    """Every edit of a booking or of its work order ends with this."""
    for ids in batches(connection.scalars(select(bookings.c.id).where(which)).all()):
        connection.execute(_UPDATE, [_description(each) for each in bookings_by_id(connection, ids).values()])


def describe_older_bookings(database: Database) -> None:
    """Those that an earlier release stored. A migration cannot, since placing a site takes today's code."""
    with database.reading() as connection:
        older = connection.scalars(select(bookings.c.id).where(bookings.c.words.is_(None))).all()
    for ids in batches(older):
        with database.writing() as connection:
            for stored in bookings_by_id(connection, ids).values():
                verdict = stored.stored_verdict.last_verdict() if stored.stored_verdict.status else None
                connection.execute(_UPDATE, _description(stored) | (marks_of(verdict) if verdict else {}))


def _description(stored: StoredBooking) -> dict[str, object]:
    booking, order = stored.booking, stored.order
    site = site_of_booking(booking, order)
    shown = (
        booking.name,
        booking.crew,
        order.name if order else None,
        written_town(order) or town_near(site),
    )
    work_names = (order.work, order.incident_type, order.work_order_type) if order else ()
    return {
        "key": booking.id,
        "work_names": orjson.dumps(work_names).decode(),
        "words": spaced_words(*shown),
        "position": site.position and f"{site.position.latitude:.3f},{site.position.longitude:.3f}",
    }
