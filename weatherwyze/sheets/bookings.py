"""Turns the rows of a spreadsheet into bookings."""

import dataclasses
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple, TypeVar
from uuid import UUID
from zoneinfo import ZoneInfo

from weatherwyze.checking.tailoring import Tailoring
from weatherwyze.domain.booking import CLOSED, Progress
from weatherwyze.sheets import limits, messages, places, tailoring, times
from weatherwyze.sheets.columns import Field
from weatherwyze.sheets.layout import Layout, columns_of
from weatherwyze.sheets.messages import CellProblem, Message, NoTimeZone
from weatherwyze.sheets.records import Record, read_records
from weatherwyze.sheets.statuses import progress_of
from weatherwyze.sheets.table import NOTHING
from weatherwyze.sheets.times import Calendar, DateOrder
from weatherwyze.text.folding import fold

_Value = TypeVar("_Value")
_Pair = tuple[float, float] | tuple[None, None]
_FORMULA_ERROR = re.compile(r"#(?:N/A|[A-Z/0]+[!?])")
_NOT_TAILORED = Tailoring()
_LONGEST_RANGE = timedelta(hours=6)
# Any longer, and 8:00 to 5:00 would pass for a night shift where 5 PM was meant.
_LONGEST_NIGHT_SHIFT = timedelta(hours=16)
_ORDER_PROBLEMS = (messages.AMBIGUOUS_DATE.sentence, messages.CONTRADICTED_DATE_ORDER.sentence)
_DAY_COLUMNS = {Field.START: (Field.START_DATE, Field.DATE), Field.END: (Field.END_DATE,)}


@dataclass(frozen=True, slots=True)
class SheetRow:
    """One row of a file. With a `problem` it must not be checked, whatever else could be read."""

    number: int  # as Excel shows it
    booking_id: UUID | None  # from a Dynamics export
    reference: str  # from a "Booking ID" column
    name: str
    work_order: str
    crew: str
    start: datetime | None  # UTC
    end: datetime | None
    latitude: float | None  # the site's
    longitude: float | None
    booking_latitude: float | None  # a Dynamics booking's own, which may be the technician's position
    booking_longitude: float | None
    postal_code: str | None
    country: str
    work: str
    incident_type: str
    work_order_type: str
    problem: Message | None
    tailoring: Tailoring = _NOT_TAILORED
    progress: Progress = "scheduled"
    zone: str = dataclasses.field(default="UTC", compare=False)  # that its times were written in

    @property
    def is_closed(self) -> bool:
        return self.progress in CLOSED


class Sheet(NamedTuple):
    rows: list[SheetRow]
    layout: Layout


def read_sheet(data: bytes, *, time_zone: ZoneInfo | None, date_order: DateOrder | None = None) -> Sheet:
    """Every row of an .xlsx or CSV file, in order. Raises SheetError only if the whole file is unusable."""
    records = read_records(data)
    calendar = Calendar(date_order)
    for record in records:
        for field in (Field.START, Field.END):
            if written := times.parse(record[field]):
                calendar.learn(record.number, written, is_date_cell=field in record.date_cells)
    rows, uses_zone = [], False
    for record in records:
        reader = _RowReader(record, calendar, time_zone)
        rows.append(reader.read())
        uses_zone |= reader.used_the_files_zone
    problems = (problem for row in rows if row.problem for problem in row.problem.problems)
    needs_order = any(problem.sentence in _ORDER_PROBLEMS for problem in problems)
    return Sheet(rows, Layout(*columns_of(records), uses_zone, needs_order))


class _RowReader:
    def __init__(self, record: Record, calendar: Calendar, zone: ZoneInfo | None) -> None:
        self._record = record
        self._calendar = calendar
        self._zone = zone
        self._problems: list[Message] = []
        self.used_the_files_zone = False

    def read(self) -> SheetRow:
        record = self._record
        if record.overflow:
            self._problems.append(messages.SHIFTED_CELLS.fill(value=record.overflow))
        start, end = self._window()
        latitude, longitude = self._pair(Field.LATITUDE, Field.LONGITUDE)
        postal_code = places.postal_code(record[Field.POSTAL_CODE])
        tailored = self._tailoring()
        problems = list(self._problems)
        booking_latitude, booking_longitude = self._pair(Field.BOOKING_LATITUDE, Field.BOOKING_LONGITUDE)
        if latitude is None and postal_code is None:
            # The booking's own pair is a last resort, so its faults count only when nothing else is left.
            problems = self._problems
        return SheetRow(
            number=record.number,
            booking_id=_uuid(record[Field.BOOKING_ID]),
            reference=record[Field.REFERENCE],
            name=record[Field.NAME],
            work_order=record[Field.WORK_ORDER],
            crew=record[Field.CREW],
            start=start,
            end=end,
            latitude=latitude,
            longitude=longitude,
            booking_latitude=booking_latitude,
            booking_longitude=booking_longitude,
            postal_code=postal_code,
            country=record[Field.COUNTRY],
            work=record[Field.WORK],
            incident_type=record[Field.INCIDENT_TYPE],
            work_order_type=record[Field.WORK_ORDER_TYPE],
            problem=messages.about_row(record.number, problems) if problems else None,
            tailoring=tailored,
            # Among shifted cells, "Cancelled" may belong to another column.
            progress="scheduled" if record.overflow else progress_of(record[Field.STATUS]),
            zone=self._zone.key if self._zone else "UTC",
        )

    def _report(self, field: Field, message: Message, **values: object) -> None:
        column = self._record.columns[field].header
        self._problems.append(message.fill(column=column, value=self._record[field], **values))

    def _tailoring(self) -> Tailoring:
        columns = self._record.columns
        return Tailoring(
            self._given(Field.HEIGHT, lambda text: tailoring.height(text, columns[Field.HEIGHT].header)),
            self._given(Field.EQUIPMENT, tailoring.name),
            self._given(Field.CUSTOMER, tailoring.name),
            self._given(Field.DAILY_HOURS, tailoring.daily_hours),
        )

    def _given(self, field: Field, read: Callable[[str], _Value]) -> _Value | None:
        text = self._record[field]
        if _FORMULA_ERROR.fullmatch(text):  # it is not known that the job has none
            self._report(field, messages.FAILED_FORMULA)
        elif text and fold(text) not in NOTHING:
            try:
                return read(text)
            except CellProblem as problem:
                self._report(field, problem.message, **problem.values)
        return None

    def _window(self) -> tuple[datetime | None, datetime | None]:
        if zone_name := self._record[Field.TIME_ZONE]:
            self._zone = times.zone_named(zone_name)
            if self._zone is None:
                self._report(Field.TIME_ZONE, messages.UNKNOWN_TIME_ZONE)
                return None, None
        start, end = self._instant(Field.START), self._instant(Field.END)
        if start and end:
            written_start = self._record[Field.START]
            if end <= start:
                self._report(Field.END, messages.END_NOT_AFTER_START, start=written_start)
            elif end - start > timedelta(days=limits.MAX_WINDOW_DAYS):
                self._report(
                    Field.END, messages.WINDOW_TOO_LONG, start=written_start, days=limits.MAX_WINDOW_DAYS
                )
        return start, end

    def _instant(self, field: Field) -> datetime | None:
        try:
            return self._aware_time(field).astimezone(UTC)
        except CellProblem as problem:
            self._report(field, problem.message, **problem.values)
            return None

    def _aware_time(self, field: Field) -> datetime:
        text = self._record[field]
        written = times.parse(text)
        if written is None:
            raise CellProblem(messages.UNREADABLE_TIME if text else messages.MISSING_TIME)
        if written.clock is None:
            raise CellProblem(messages.DATE_WITHOUT_TIME)
        if not written.clock.tzinfo and self._zone is None:
            raise NoTimeZone(messages.NO_TIME_ZONE.fill(value=text, row=self._record.number))
        day = self._calendar.day(written, is_date_cell=field in self._record.date_cells)
        moment = datetime.combine(day, written.clock)
        if moment.tzinfo:
            self._refuse_a_range(field, moment)
        else:
            self._refuse_another_day(field, day)
            self.used_the_files_zone |= not self._record[Field.TIME_ZONE]
        if written.ends_the_day or (field is Field.END and self._is_night_shift(written.clock)):
            moment += timedelta(days=1)
        return moment if moment.tzinfo or self._zone is None else times.in_zone(moment, self._zone)

    def _is_night_shift(self, end: time) -> bool:
        start = times.parse(self._record[Field.START])
        if not (self._record.end_borrows_day and start and start.clock):
            return False
        begins = timedelta(hours=24 if start.ends_the_day else start.clock.hour, minutes=start.clock.minute)
        return timedelta(days=1, hours=end.hour, minutes=end.minute) - begins <= _LONGEST_NIGHT_SHIFT

    def _refuse_a_range(self, field: Field, moment: datetime) -> None:
        """8:00-9:00 reads as 8:00 in Alaska, so an offset on one time alone is doubted."""
        other = times.parse(self._record[Field.END if field is Field.START else Field.START])
        if not (other and other.clock and not other.clock.tzinfo and self._zone):
            return
        offset = moment.utcoffset() or timedelta()
        if offset >= timedelta() or offset == moment.astimezone(self._zone).utcoffset():
            return
        length = (-offset - timedelta(hours=moment.hour, minutes=moment.minute)) % timedelta(hours=12)
        if timedelta() < length <= _LONGEST_RANGE:
            raise CellProblem(messages.RANGE_OR_OFFSET)

    def _refuse_another_day(self, field: Field, day: date) -> None:
        """A cell that shows only its time can hold any day."""
        column = next(filter(self._record.texts.get, _DAY_COLUMNS[field]), None)
        if column and (stated := times.parse(self._record[column])) and day not in stated.days.values():
            header = self._record.columns[column].header
            raise CellProblem(messages.ANOTHER_DAY, other=header, day=self._record[column])

    def _pair(self, north: Field, east: Field) -> _Pair:
        values = {}
        for field, axis in ((north, places.LATITUDE), (east, places.LONGITUDE)):
            try:
                values[field] = places.degrees(self._record[field], axis)
            except CellProblem as problem:
                self._report(field, problem.message, **problem.values)
        if len(values) < 2:
            return None, None
        latitude, longitude = values[north], values[east]
        if latitude is not None and longitude is not None:
            # Dynamics stores 0,0 when it fails to find an address.
            return (latitude, longitude) if latitude or longitude else (None, None)
        if latitude is not None or longitude is not None:
            self._report(east if latitude is None else north, messages.HALF_COORDINATES)
        return None, None


def _uuid(text: str) -> UUID | None:
    try:
        return UUID(text)
    except ValueError:
        return None
