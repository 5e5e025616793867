"""Which list a file is a new edition of, and which booking each of its rows is."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from datetime import date, datetime
from functools import cached_property
from typing import Any, Literal, NamedTuple
from uuid import UUID, uuid5

from sqlalchemy import Connection, select

from weatherwyze.bookings.local_edits import ORDER_TAILORING
from weatherwyze.bookings.tables import bookings
from weatherwyze.domain.presence import is_out, is_over
from weatherwyze.domain.spans import DAY
from weatherwyze.domain.words import folded
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.sheets import SheetRow
from weatherwyze.sheets.jobs import Job, booking_of, job_of, key_of, own_order_id, zone_of
from weatherwyze.sheets.lists import Import, imports_where, is_latest_edition, listings_by, stored_bookings
from weatherwyze.sheets.tables import imports, listings

ListChoice = UUID | Literal["new", "likeliest"]
_MOST_LISTS_COMPARED = 200


class Origin(NamedTuple):
    file_name: str
    owner: str
    received: datetime
    list_choice: ListChoice = "likeliest"


def _names(job: Job | SheetRow) -> tuple[str, str]:
    return folded(job.name or ""), folded(job.work_order or "")


class Matcher:
    def __init__(
        self, connection: Connection, rows: Sequence[SheetRow], origin: Origin, now: datetime
    ) -> None:
        """`rows` have different keys. One with a problem is matched only by its id."""
        self._rows, self._now = rows, now
        self._zone = zone_named(zone_of(rows[0]) if rows else "UTC")
        self._keys = {row.number: key_of(row) for row in rows}
        self._given = {row.number: job_of(*booking_of(row)) for row in rows if not row.problem}
        self.listings = listings_by(connection, listings.c.row_key, self._keys.values())
        ids = {*self._keys.values(), *self.listings, *self._booked_on_the_same_days(connection)}
        self.listings |= listings_by(connection, listings.c.booking_id, ids - self.listings.keys())
        list_ids = {listing.list_id for listing in self.listings.values()}
        if isinstance(origin.list_choice, UUID):
            list_ids.add(origin.list_choice)
        self.listings |= listings_by(connection, listings.c.list_id, list_ids)
        self.stored = stored_bookings(connection, ids | self.listings.keys())
        # As each was last imported: a file knows nothing of what was edited here since.
        self._known = {key: job_of(each.booking, each.order) for key, each in self.stored.items()}
        self._known |= {key: listing.job for key, listing in self.listings.items()}
        self._by_key, self._by_visit = (
            defaultdict[UUID, list[UUID]](list),
            defaultdict[Hashable, list[UUID]](list),
        )
        for key, job in sorted(self._known.items()):
            self._by_key[self.listings[key].row_key if key in self.listings else key].append(key)
            self._by_visit[self._visit(job)].append(key)
        editions = imports_where(
            connection, is_latest_edition(), imports.c.list_id.in_(list_ids), most=_MOST_LISTS_COMPARED
        )
        self.edition_of = self._choose(editions, origin)
        self._list_id = self.edition_of.list_id if self.edition_of else None
        self.matches = self._match()  # by row number

    def is_on_the_list(self, booking_id: UUID) -> bool:
        return booking_id in self.listings and self.listings[booking_id].list_id == self._list_id

    def is_unlisted_import(self, booking_id: UUID) -> bool:
        """Release 0.2.0 imported bookings, and kept no lists."""
        stored = self.stored.get(booking_id)
        is_import = stored is not None and stored.booking.work_order_id == own_order_id(booking_id)
        return is_import and booking_id not in self.listings

    def is_live(self, booking_id: UUID) -> bool:
        stored = self.stored.get(booking_id)
        return stored is not None and not stored.booking.synced and not is_over(stored.booking, self._now)

    def gone(self, unread: Sequence[SheetRow]) -> list[UUID]:
        """A booking is not gone if a row that could not be used may be it."""
        keys = {key_of(row) for row in unread}
        names = {_names(row) for row in unread}
        left = self._unmatched(key for key in self.listings if self.is_on_the_list(key) and self.is_live(key))
        gone = [key for key in left if self.listings[key].row_key not in keys]
        gone = [key for key in gone if _names(self._known[key]) not in names]
        return sorted(gone, key=lambda key: (self.stored[key].booking.start, key))

    def holder_of_id(self, row: SheetRow) -> Job | None:
        """For a row with no match, the other job that has its booking ID."""
        holders = filter(self.is_live, self._by_key[self._keys[row.number]] if row.reference else ())
        return next((self._known[key] for key in holders), None)

    def lookalikes(self, row: SheetRow) -> list[UUID]:
        return self._by_visit[self._visit(self._given[row.number])] if row.number in self._given else []

    def tailoring_entered_for(self, job: Job) -> dict[str, Any]:
        """The height, machine and customer that people gave here for other visits of this job."""
        return self._entered_here.get((_names(job), job.place), {}) if job.label else {}

    @cached_property
    def _entered_here(self) -> dict[Hashable, dict[str, Any]]:
        entered = defaultdict[Hashable, dict[str, Any]](dict)
        for key, stored in sorted(self.stored.items(), key=lambda item: (item[1].booking.start, item[0])):
            known = self._known[key]
            for name in ORDER_TAILORING:
                value = getattr(stored.order, name, None)
                if value is not None and (key not in self.listings or value != getattr(known, name)):
                    entered[_names(known), known.place][name] = value
        return entered

    def free_id(self, row: SheetRow) -> UUID:
        key = self._keys[row.number]
        while key in self._known:
            key = uuid5(key, "another booking")
        return key

    def _booked_on_the_same_days(self, connection: Connection) -> Iterable[UUID]:
        starts = [job.window.start for job in self._given.values()]
        if not starts:
            return ()
        near = bookings.c.start.between(max(min(starts), self._now - DAY) - DAY, max(starts) + DAY)
        return connection.scalars(select(bookings.c.id).where(near))

    def _day(self, job: Job) -> date:
        return job.window.start.astimezone(self._zone).date()

    def _visit(self, job: Job) -> Hashable:
        return _names(job), job.place, self._day(job)

    def _with_its_key(self, row: SheetRow) -> list[UUID]:
        key = self._keys[row.number]
        if row.booking_id:
            return [key] if key in self._known else []
        if not row.reference:
            return self._by_key[key]
        # People number each list from 1, so a typed ID needs the same names or the same place beside it.
        place = self._given[row.number].place if row.number in self._given else None
        holders = ((each, self._known[each]) for each in self._by_key[key])
        return [each for each, job in holders if _names(job) == _names(row) or job.place == place]

    def _surely_it(self, row: SheetRow) -> list[UUID]:
        holders = self._with_its_key(row)
        named = [key for key in holders if row.booking_id or _names(self._known[key]) == _names(row)]
        return named or self.lookalikes(row)

    def _choose(self, editions: Sequence[Import], origin: Origin) -> Import | None:
        """By the jobs that they share. A file's name alone would make tomorrow's list an edit of today's."""
        if origin.list_choice != "likeliest":
            return next((each for each in editions if each.list_id == origin.list_choice), None)
        recognised = {key for row in self._rows for key in self._surely_it(row)}
        shared = Counter(self.listings[key].list_id for key in recognised if key in self.listings)
        sizes = Counter(
            listing.list_id
            for key, listing in self.listings.items()
            if key in recognised or self.is_live(key)
        )

        def is_likely(edition: Import) -> bool:
            twice, size = 2 * shared[edition.list_id], sizes[edition.list_id]
            if edition.owner != origin.owner:
                return twice > max(size, len(self._rows))
            is_namesake = edition.file_name == origin.file_name
            return twice > 0 and (twice >= size or (is_namesake and twice >= len(self._rows)))

        return max(filter(is_likely, editions), key=lambda each: shared[each.list_id], default=None)

    def _unmatched(self, booking_ids: Iterable[UUID]) -> list[UUID]:
        taken = set(self.matches.values())
        return [key for key in booking_ids if key not in taken]

    def _match(self) -> dict[int, UUID]:
        self.matches = {}
        for row in self._rows:
            if holders := self._with_its_key(row):
                self.matches[row.number] = max(holders, key=self.is_on_the_list)
        listed = [key for key in self.stored if self.is_on_the_list(key)]
        ours = [*listed, *filter(self.is_unlisted_import, self.stored)]
        rows = [row for row in self._rows if not (row.booking_id or row.problem)]
        self._pair(rows, ours, lambda job: (self._visit(job), job.window, job.crew))
        # A closed row must be the very job that it closes, and not another crew's at the same hour.
        rows = [row for row in rows if not (row.reference or row.is_closed)]
        self._pair(rows, ours, lambda job: (self._visit(job), job.window))
        # A finished visit is not the one that a row moves.
        live, ours = list(filter(self.is_live, listed)), list(filter(self.is_live, ours))
        self._pair(rows, ours, lambda job: (self._visit(job), job.crew))
        self._pair(rows, ours, self._visit)
        self._pair(rows, live, lambda job: (job.place, job.window, job.crew))
        self._pair(rows, live, lambda job: job.label and (_names(job), job.window, job.crew))
        # A job that recurs is not moved to another day: its Monday and its Friday are two visits.
        in_file = Counter((_names(job), job.place) for job in self._given.values())
        in_list = Counter((_names(self._known[key]), self._known[key].place) for key in live)
        once = {job for job, count in in_file.items() if count == in_list[job] == 1}
        # A stopped job is moved even once it has begun, since a new booking would shed the Stop.
        waiting = [
            key
            for key in live
            if self.stored[key].rulings.stops or not is_out(self.stored[key].booking, self._now)
        ]
        self._pair(rows, waiting, lambda job: (_names(job), job.place) in once and (_names(job), job.place))
        return self.matches

    def _pair(
        self, rows: Sequence[SheetRow], among: Sequence[UUID], trait: Callable[[Job], Hashable]
    ) -> None:
        """Matches a row and a booking that alone share a trait. A false trait matches nothing."""
        numbers, ids = defaultdict(list), defaultdict(list)
        for row in rows:
            if row.number not in self.matches:
                numbers[trait(self._given[row.number])].append(row.number)
        for key in self._unmatched(among) if numbers else ():
            ids[trait(self._known[key])].append(key)
        for shared, alike in numbers.items():
            if shared and len(alike) == len(ids[shared]) == 1:
                self.matches[alike[0]] = ids[shared][0]
