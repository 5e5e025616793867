"""Reads a long list a page at a time. Each page starts after a row's values, and not at an offset,
so rows that are added or deleted meanwhile move no other."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, Select, and_, false, literal, or_

Bookmark = tuple[Any, ...]  # the last row's value for each sort, then its id


class Sort(NamedTuple):
    """Null is the least value, on both databases."""

    by: ColumnElement[Any]
    descending: bool

    def ordering(self) -> ColumnElement[Any]:
        return self.by.desc().nulls_last() if self.descending else self.by.asc().nulls_first()

    def at(self, value: object) -> ColumnElement[bool]:
        return self.by.is_(None) if value is None else self.by == literal(value, self.by.type)

    def beyond(self, value: object) -> ColumnElement[bool]:
        if value is None:
            return false() if self.descending else self.by.is_not(None)
        bound = literal(value, self.by.type)
        return or_(self.by < bound, self.by.is_(None)) if self.descending else self.by > bound


class Page(NamedTuple):
    rows: Sequence[Row[Any]]  # the query's own columns come first
    bookmark: Bookmark | None  # None on the last page


def read_page(
    connection: Connection,
    query: Select[Any],
    sorts: Sequence[Sort],
    row_id: ColumnElement[Any],
    size: int,
    after: Bookmark | None = None,
) -> Page:
    marks = [*(sort.by for sort in sorts), row_id]
    query = query.add_columns(*(mark.label(None) for mark in marks))
    if after:
        later = row_id > after[-1]
        for sort, value in reversed(list(zip(sorts, after[:-1], strict=True))):
            later = or_(sort.beyond(value), and_(sort.at(value), later))
        query = query.where(later)
    query = query.order_by(*(sort.ordering() for sort in sorts), row_id).limit(size + 1)
    rows = connection.execute(query).all()
    return Page(rows[:size], tuple(rows[size - 1][-len(marks) :]) if 0 < size < len(rows) else None)
