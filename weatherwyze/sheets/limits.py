"""How much a file may hold."""

from weatherwyze.domain.question import LONGEST_WINDOW

MEGABYTE = 1_000_000

MAX_ROWS = 100_000  # also the most that Dynamics exports
# No Stop can be stored during an import's transaction, so a longer list is saved and undone in parts.
# One transaction would be simpler, and would never leave half a list.
MAX_ROWS_AT_ONCE = 1_000
MAX_FILE_BYTES = 50 * MEGABYTE
MAX_UNPACKED_BYTES = 300 * MEGABYTE
MAX_WORKBOOK_PARTS = 1_000
MAX_CELLS = 6_000_000  # from A1 to the last value, over all sheets
MAX_LINES = 1_100_000  # blank ones too: Excel can save all 1,048,576 of a sheet
MAX_LINE_LENGTH = 100_000
MAX_LINES_PER_ROW = 200
HEADER_SEARCH_ROWS = 50
MAX_WINDOW_DAYS = LONGEST_WINDOW.days
