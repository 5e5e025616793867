"""Reads bookings from .xlsx and CSV files, and writes a workbook of results."""

from weatherwyze.sheets.bookings import SheetRow, read_sheet
from weatherwyze.sheets.limits import MAX_FILE_BYTES, MAX_ROWS
from weatherwyze.sheets.messages import Message, NoTimeZone, SheetError
from weatherwyze.sheets.results import write_results
from weatherwyze.sheets.times import DateOrder, zone_named

__all__ = [
    "MAX_FILE_BYTES",
    "MAX_ROWS",
    "DateOrder",
    "Message",
    "NoTimeZone",
    "SheetError",
    "SheetRow",
    "read_sheet",
    "write_results",
    "zone_named",
]
