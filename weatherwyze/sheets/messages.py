"""What a user is told about a file or a row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from weatherwyze.domain.words import Language
from weatherwyze.sheets import limits
from weatherwyze.text.catalogue import Translatable

_LONGEST_QUOTE = 60
_ABOUT_ROW = Translatable("Row {number}: {problems}")
_THOUSANDS = Translatable(",", "thousands separator in a message about a file")


@dataclass(frozen=True, slots=True)
class Message:
    """A sentence and what fills its blanks, kept apart until the reader's language is known."""

    sentence: Translatable
    values: Mapping[str, str] = field(default_factory=dict)
    limit: int = 0
    problems: Sequence["Message"] = ()

    def text(self, language: Language) -> str:
        return self.sentence.say(language).format(
            limit=f"{self.limit:,}".replace(",", _THOUSANDS.say(language)),
            problems=" ".join(problem.text(language) for problem in self.problems),
            **self.values,
        )

    def fill(self, **values: object) -> "Message":
        return replace(self, values={name: _quotable(str(value)) for name, value in values.items()})


class SheetError(Exception):
    """The file as a whole cannot be read."""

    def __init__(self, message: Message) -> None:
        super().__init__(message.text("en"))
        self.message = message

    def text(self, language: Language) -> str:
        return self.message.text(language)


class NoTimeZone(SheetError):
    """The file cannot be read until its time zone is given."""


class CellProblem(Exception):
    """A value cannot be used. The message may leave {column} and {value} for the row to fill."""

    def __init__(self, message: Message, **values: object) -> None:
        super().__init__(message.sentence.english)
        self.message = message
        self.values = values


def about_row(number: int, problems: list[Message]) -> Message:
    return Message(_ABOUT_ROW, {"number": str(number)}, problems=problems)


def _quotable(value: str) -> str:
    cut = value if len(value) <= _LONGEST_QUOTE else value[:_LONGEST_QUOTE] + "…"
    return "".join(character if character.isprintable() else " " for character in cut)


# The whole file

NOT_A_SPREADSHEET = Message(
    Translatable(
        "The file is neither an .xlsx workbook nor CSV text. "
        'In Excel, save it as "CSV UTF-8" or .xlsx, with no password.'
    )
)
EMPTY_FILE = Message(Translatable("The file is empty. Save the list again, and choose that file."))
PDF = Message(
    Translatable("The file is a PDF. Export the list as an .xlsx workbook or a CSV file, and choose that.")
)
DAMAGED_WORKBOOK = Message(
    Translatable(
        "The file is damaged, or is not an .xlsx workbook. Open it in Excel and save it again as .xlsx."
    )
)
NO_HEADER = Message(
    Translatable(
        'No header with "Start Time" and "End Time" is in the first {limit} rows. '
        "Those two columns are needed, and a verdict also needs Work, and either Latitude and Longitude "
        'or Postal Code. The file begins "{value}".'
    ),
    limit=limits.HEADER_SEARCH_ROWS,
)
REPEATED_COLUMN = Message(Translatable('Two columns are named "{column}". Remove or rename one.'))
SEVERAL_SHEETS = Message(
    Translatable(
        'The sheets "{first}" and "{second}" both hold bookings. Put them on one sheet, or hide one.'
    )
)
NO_TIME_ZONE = Message(
    Translatable(
        'The time "{value}" in row {row} has no time zone. '
        "Give the time zone that the file was written in, such as America/Toronto."
    )
)
TOO_MANY_ROWS = Message(
    Translatable("The file has more than {limit} rows. Split it into smaller files."), limit=limits.MAX_ROWS
)
FILE_TOO_LARGE = Message(
    Translatable("The file is larger than {limit} MB. Remove columns, or split it into smaller files."),
    limit=limits.MAX_FILE_BYTES // limits.MEGABYTE,
)
UNPACKS_TOO_LARGE = Message(
    Translatable(
        "The workbook is too large: it unpacks to more than {limit} MB. Copy the bookings to a new workbook."
    ),
    limit=limits.MAX_UNPACKED_BYTES // limits.MEGABYTE,
)
TOO_MANY_PARTS = Message(
    Translatable(
        "The workbook has more than {limit} sheets and other parts. Copy the bookings to a new workbook."
    ),
    limit=limits.MAX_WORKBOOK_PARTS,
)
TOO_MANY_CELLS = Message(
    Translatable(
        "The workbook spans more than {limit} cells. "
        "Delete unneeded columns and stray values (Ctrl+End goes to the last cell)."
    ),
    limit=limits.MAX_CELLS,
)
LINE_TOO_LONG = Message(
    Translatable(
        "A line of the file is longer than {limit} characters. Remove the columns that hold long text."
    ),
    limit=limits.MAX_LINE_LENGTH,
)

NO_PLACE_COLUMN = Message(
    Translatable("No column gives the place. Add Latitude and Longitude, or Postal Code.")
)
NO_WORK_COLUMN = Message(Translatable("No column gives the kind of work. Add one named Work."))

# One row

MISSING_TIME = Message(Translatable('"{column}" is empty. Enter a date and time, such as 2027-03-25 14:30.'))
UNREADABLE_TIME = Message(
    Translatable(
        '"{column}" holds "{value}", which cannot be read as a date and time. Write it like 2027-03-25 14:30.'
    )
)
DATE_WITHOUT_TIME = Message(
    Translatable('"{column}" holds "{value}", a date with no time. Add the time, as in 2027-03-25 14:30.')
)
AMBIGUOUS_DATE = Message(
    Translatable(
        '"{column}" holds "{value}", which could be day-month or month-day. '
        "Choose the date order, or write the year first, as in 2027-03-25."
    )
)
MIXED_DATE_ORDERS = Message(
    Translatable(
        '"{column}" holds "{value}", which could be day-month (as in row {dmy}) '
        "or month-day (as in row {mdy}). Write the year first, as in 2027-03-25."
    )
)
CONTRADICTED_DATE_ORDER = Message(
    Translatable(
        '"{column}" holds "{value}", and row {row} contradicts the chosen order of day and month. '
        "Choose the other order, or write the year first, as in 2027-03-25."
    )
)
SWAPPED_DATE = Message(
    Translatable(
        '"{column}" holds "{value}", but Excel may have swapped its day and month, since it left the date in '
        "row {row} as text. Check the dates, and write them year first, as in 2027-03-25."
    )
)
ANOTHER_DAY = Message(
    Translatable(
        '"{column}" holds "{value}", but "{other}" holds "{day}". '
        'Correct one, or rename "{other}" if it is not the day of the job.'
    )
)
RANGE_OR_OFFSET = Message(
    Translatable(
        '"{column}" holds "{value}", which could be a range of hours or a time with a UTC offset. '
        "Enter one time, or give both the start and the end an offset."
    )
)
UNKNOWN_TIME_ZONE = Message(
    Translatable(
        '"{column}" holds "{value}", which is not a known time zone. Use a name such as America/Toronto.'
    )
)
SKIPPED_TIME = Message(
    Translatable(
        '"{column}" holds "{value}", a time that the clock change skips in {zone}. Enter a time that exists.'
    )
)
REPEATED_TIME = Message(
    Translatable(
        '"{column}" holds "{value}", a time that the clock change repeats in {zone}. '
        "Write {first} for the first or {second} for the second."
    )
)
END_NOT_AFTER_START = Message(
    Translatable('"{column}" holds "{value}", which is not after the start, "{start}". Correct one of them.')
)
WINDOW_TOO_LONG = Message(
    Translatable(
        '"{column}" holds "{value}", more than {days} days after the start, "{start}". '
        "Correct the date, or split the booking."
    )
)
IMPOSSIBLE_COORDINATE = Message(
    Translatable('"{column}" holds "{value}". Enter decimal degrees between -{bound} and {bound}.')
)
HALF_COORDINATES = Message(
    Translatable('"{column}" holds "{value}", and the other coordinate is missing. Enter both, or neither.')
)
HEIGHT_WITHOUT_UNIT = Message(
    Translatable(
        '"{column}" holds "{value}", with no unit. Write it like 200 ft or 60 m, '
        'or name the column "Height (ft)" or "Height (m)".'
    )
)
UNREADABLE_HEIGHT = Message(
    Translatable(
        '"{column}" holds "{value}". Enter one height of up to 700 m, such as 200 ft or 12.5 m, '
        "with no thousands separator."
    )
)
UNREADABLE_HOURS = Message(
    Translatable(
        '"{column}" holds "{value}". Enter the hours that are worked each day, such as 07:00-18:00, '
        "or leave it empty."
    )
)
FAILED_FORMULA = Message(
    Translatable('"{column}" holds the error {value}. Correct its formula, or empty it.')
)
NAME_TOO_LONG = Message(Translatable('"{column}" holds more than {most} characters. Enter only the name.'))
SHIFTED_CELLS = Message(
    Translatable(
        '"{value}" lies beyond the last column, so values may have shifted. '
        "Put quotes around any value that contains the separator."
    )
)

# A good row that an import does not save

REPEATED_ROW = Message(Translatable("It repeats row {row}, so it was not saved again."))
REPEATED_ID = Message(
    Translatable("It has the same booking ID as row {row}, and other details. Give each booking its own ID.")
)
TAILORED_OTHERWISE = Message(
    Translatable(
        "It is the job of row {row}, with another height, machine, customer or daily hours. "
        "Give each job its own name."
    )
)
CLOSED_BOOKING = Message(
    Translatable("This booking is completed or cancelled, and is not watched. A new time would reopen it.")
)
SYNCED_BOOKING = Message(
    Translatable("This booking is synced from Dynamics, and is already watched. Change it there.")
)

# Beside a row that an import adds

REUSED_ID = Message(
    Translatable("Another job, “{name}”, has this booking ID. This row does not overwrite it.")
)
LOOKS_BOOKED = Message(
    Translatable("“{name}” is already booked at this place on this day. Saving adds a second booking.")
)
TAILORING_TAKEN = Message(
    Translatable("It takes the height, machine or customer that was entered here for this job.")
)
