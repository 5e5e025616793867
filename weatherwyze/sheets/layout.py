"""How a file was read: its columns, and what it leaves for the dispatcher to say."""

from collections.abc import Sequence
from typing import NamedTuple

from weatherwyze.domain.words import Language
from weatherwyze.sheets import messages
from weatherwyze.sheets.columns import Field
from weatherwyze.sheets.messages import Message
from weatherwyze.sheets.records import Record
from weatherwyze.sheets.table import cell_text
from weatherwyze.text import sheet_rows

_MOST_NAMED, _LONGEST_NAME = 60, 60
_NEEDED = (
    ({Field.LATITUDE, Field.BOOKING_LATITUDE, Field.POSTAL_CODE}, messages.NO_PLACE_COLUMN),
    ({Field.WORK, Field.INCIDENT_TYPE, Field.WORK_ORDER_TYPE}, messages.NO_WORK_COLUMN),
)


class Layout(NamedTuple):
    used: list[str]
    ignored: list[str]
    lacking: list[Message]
    uses_zone: bool  # a time has no offset, and its row no zone
    needs_date_order: bool  # another choice of order would let more rows be read

    def about_columns(self, language: Language) -> list[str]:
        named = ((sheet_rows.COLUMNS_USED, self.used), (sheet_rows.COLUMNS_IGNORED, self.ignored))
        return [words.say(language).format(columns=", ".join(names)) for words, names in named if names]


def columns_of(records: Sequence[Record]) -> tuple[list[str], list[str], list[Message]]:
    """Those used, ignored and lacking, under every header of the file."""
    used, ignored, lacking = dict[str, None](), dict[str, None](), []
    for record in {record.header.number: record for record in records}.values():
        positions = {column.position for column in record.columns.values()}
        for position, name in enumerate(map(cell_text, record.header.cells)):
            if name:
                (used if position in positions else ignored)[name[:_LONGEST_NAME]] = None
        lacking += [
            message
            for fields, message in _NEEDED
            if fields.isdisjoint(record.columns) and message not in lacking
        ]
    return _first(used), _first(ignored), lacking


def _first(names: dict[str, None]) -> list[str]:
    return list(names) if len(names) <= _MOST_NAMED else [*list(names)[:_MOST_NAMED], "…"]
