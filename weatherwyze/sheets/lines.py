"""The lines of a preview: what saving does to each, and its verdict. SQL counts, filters and pages them."""

import zlib
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, bindparam, case, exists, func, or_, select, update

from weatherwyze.bookings.tables import bookings
from weatherwyze.domain.standing import shown_until
from weatherwyze.sheets.checks import CheckedRow
from weatherwyze.sheets.plan import CHANGE_JSON, KINDS, Change, Kind
from weatherwyze.sheets.tables import imports, upload_lines

MOST_TO_CONFIRM = 200  # on one page, and so in one form
_CHECKED_JSON = TypeAdapter(CheckedRow)
_LAPSING = ("stop", "caution", "go")
_LINE = upload_lines.c


class Line(NamedTuple):
    position: int
    change: Change
    checked: CheckedRow | None


class Tally(NamedTuple):
    kinds: dict[Kind, int]
    standings: dict[str, int]
    lapses: list[tuple[datetime, str, int]]  # when, from what, and how many rows
    to_confirm: int
    plainly_gone: int  # with no doubt


def change_columns(changes: Sequence[Change]) -> list[dict[str, Any]]:
    return [
        {
            "position": position,
            "kind": change.kind,
            "urgency": 0 if change.doubts else {"gone": 1, "closed": 2}.get(change.kind),
            "booking_id": change.booking_id,
            "change": CHANGE_JSON.dump_json(change).decode(),
        }
        for position, change in enumerate(changes)
    ]


def verdict_columns(
    position: int, checked: CheckedRow, standing: str | None, question_version: int | None
) -> dict[str, Any]:
    return {
        "at": position,
        "standing": standing,
        "shown_until": shown_until(checked.verdict) if checked.verdict and standing in _LAPSING else None,
        "question_version": question_version,
        "checked": zlib.compress(_CHECKED_JSON.dump_json(checked), 1),
    }


def put_verdicts(connection: Connection, upload_id: UUID, columns: Sequence[dict[str, Any]]) -> None:
    query = update(upload_lines).where(_LINE.upload_id == upload_id, _LINE.position == bindparam("at"))
    connection.execute(query, columns)


def changes_of_rows(connection: Connection, upload_id: UUID) -> list[Change]:
    query = select(_LINE.change).where(_LINE.upload_id == upload_id, _LINE.kind != "gone")
    return list(map(CHANGE_JSON.validate_json, connection.scalars(query.order_by(_LINE.position))))


def packed_rows(connection: Connection, upload_id: UUID) -> list[bytes]:
    query = select(_LINE.checked).where(_LINE.upload_id == upload_id, _LINE.checked.is_not(None))
    return list(connection.scalars(query.order_by(_LINE.position)))


def unpack(packed: bytes, now: datetime) -> CheckedRow:
    return _CHECKED_JSON.validate_json(zlib.decompress(packed)).at(now)


def was_changed_since(connection: Connection, upload_id: UUID) -> bool:
    """Whether someone may have stopped one of its bookings, or given it a height, since it was judged."""
    # Saving makes each new or changed booking what was judged, which is no reason to judge a file twice.
    is_saved = exists().where(imports.c.id == upload_id)
    is_anothers_edit = or_(~is_saved, _LINE.kind.not_in(("new", "changed")))
    query = (
        select(_LINE.position)
        .join(bookings, bookings.c.id == _LINE.booking_id)
        .where(_LINE.upload_id == upload_id, _LINE.standing.in_(("go", "caution")))
        .where(or_(bookings.c.rulings.is_not(None), is_anothers_edit))
        .where(bookings.c.question_version.is_distinct_from(_LINE.question_version))
    )
    return connection.scalar(query.limit(1)) is not None


def tally(connection: Connection, upload_id: UUID, now: datetime) -> Tally:
    alike = (_LINE.kind, _LINE.urgency, _LINE.standing, _LINE.shown_until)
    groups = connection.execute(
        select(*alike, func.count()).where(_LINE.upload_id == upload_id).group_by(*alike)
    )
    kinds, standings, lapses = dict.fromkeys(KINDS, 0), dict[str, int](), []
    to_confirm = plainly_gone = 0
    for kind, urgency, standing, until, count in groups:
        kinds[kind] += count
        to_confirm += count if urgency is not None else 0
        plainly_gone += count if kind == "gone" and urgency else 0
        if until and until <= now:
            standing = "unknown"
        elif until:
            lapses.append((until, standing, count))
        if standing:
            standings[standing] = standings.get(standing, 0) + count
    return Tally(kinds, standings, lapses, to_confirm, plainly_gone)


def lines_to_confirm(connection: Connection, upload_id: UUID) -> list[Line]:
    query = select(_LINE.position, _LINE.change).where(
        _LINE.upload_id == upload_id, _LINE.urgency.is_not(None)
    )
    found = connection.execute(query.order_by(_LINE.urgency, _LINE.position).limit(MOST_TO_CONFIRM))
    return [Line(position, CHANGE_JSON.validate_json(change), None) for position, change in found]


def page_of_lines(
    connection: Connection,
    upload_id: UUID,
    kind: str | None,
    standing: str | None,
    page: int,
    size: int,
    now: datetime,
) -> tuple[list[Line], int, int]:
    """With the page that it is, which is never past the last, and the number of pages."""
    which: list[ColumnElement[bool]] = [_LINE.upload_id == upload_id]
    which.append(_LINE.kind == kind if kind else _LINE.kind != "gone")
    if standing:
        which.append(case((_LINE.shown_until <= now, "unknown"), else_=_LINE.standing) == standing)
    pages = max(1, -(-connection.execute(select(func.count()).where(*which)).scalar_one() // size))
    page = min(page, pages)
    query = select(_LINE.position, _LINE.change, _LINE.checked).where(*which).order_by(_LINE.position)
    lines = [
        Line(position, CHANGE_JSON.validate_json(change), unpack(packed, now) if packed else None)
        for position, change, packed in connection.execute(query.offset((page - 1) * size).limit(size))
    ]
    return lines, page, pages
