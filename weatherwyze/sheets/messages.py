"""What a user is told about a file or a row, in English and French."""

from dataclasses import dataclass

from weatherwyze.sheets import limits

_LONGEST_QUOTE = 60


@dataclass(frozen=True, slots=True)
class Message:
    en: str
    fr: str

    def text(self, language: str) -> str:
        return self.fr if language == "fr" else self.en

    def fill(self, **values: object) -> "Message":
        shown = {name: _quotable(str(value)) for name, value in values.items()}
        return Message(self.en.format_map(shown), self.fr.format_map(shown))


class SheetError(Exception):
    """The file as a whole cannot be read."""

    def __init__(self, message: Message) -> None:
        super().__init__(message.en)
        self.message = message

    def text(self, language: str) -> str:
        return self.message.text(language)


class NoTimeZone(SheetError):
    """The file cannot be read until its time zone is given."""


class CellProblem(Exception):
    """A value cannot be used. The message may leave {column} and {value} for the row to fill."""

    def __init__(self, message: Message, **values: object) -> None:
        super().__init__(message.en)
        self.message = message
        self.values = values


def about_row(number: int, problems: list[Message]) -> Message:
    return Message(
        f"Row {number}: " + " ".join(problem.en for problem in problems),
        f"Ligne {number} : " + " ".join(problem.fr for problem in problems),
    )


def _quotable(value: str) -> str:
    cut = value if len(value) <= _LONGEST_QUOTE else value[:_LONGEST_QUOTE] + "…"
    return "".join(character if character.isprintable() else " " for character in cut)


def _with_limit(limit: int, en: str, fr: str) -> Message:
    figure = f"{limit:,}"
    return Message(en.format(limit=figure), fr.format(limit=figure.replace(",", " ")))


# The whole file

NOT_A_SPREADSHEET = Message(
    "The file is neither an .xlsx workbook nor CSV text. "
    'In Excel, save it as "CSV UTF-8" or .xlsx, with no password.',
    "Le fichier n’est ni un classeur .xlsx ni du texte CSV. "
    "Dans Excel, enregistrez-le au format « CSV UTF-8 » ou .xlsx, sans mot de passe.",
)
DAMAGED_WORKBOOK = Message(
    "The file is damaged, or is not an .xlsx workbook. Open it in Excel and save it again as .xlsx.",
    "Le fichier est endommagé ou n’est pas un classeur .xlsx. "
    "Ouvrez-le dans Excel et enregistrez-le de nouveau au format .xlsx.",
)
NO_HEADER = _with_limit(
    limits.HEADER_SEARCH_ROWS,
    'No header with "Start Time" and "End Time" is in the first {limit} rows. '
    "Name the columns Name, Start Time, End Time, Latitude, Longitude, Postal Code and Work.",
    "Aucun en-tête avec « Heure de début » et « Heure de fin » dans les {limit} premières lignes. "
    "Nommez les colonnes Nom, Heure de début, Heure de fin, Latitude, Longitude, Code postal et Travail.",
)
REPEATED_COLUMN = Message(
    'Two columns are named "{column}". Remove or rename one.',
    "Deux colonnes s’appellent « {column} ». Supprimez-en une ou renommez-la.",
)
SEVERAL_SHEETS = Message(
    'The sheets "{first}" and "{second}" both hold bookings. Put them on one sheet, or hide one.',
    "Les feuilles « {first} » et « {second} » contiennent toutes deux des réservations. "
    "Regroupez-les sur une feuille, ou masquez-en une.",
)
NO_TIME_ZONE = Message(
    'The time "{value}" in row {row} has no time zone. '
    "Give the time zone that the file was written in, such as America/Toronto.",
    "L’heure « {value} » de la ligne {row} n’a pas de fuseau horaire. "
    "Indiquez le fuseau horaire du fichier, par exemple America/Toronto.",
)
TOO_MANY_ROWS = _with_limit(
    limits.MAX_ROWS,
    "The file has more than {limit} rows. Split it into smaller files.",
    "Le fichier compte plus de {limit} lignes. Divisez-le en fichiers plus petits.",
)
FILE_TOO_LARGE = _with_limit(
    limits.MAX_FILE_BYTES // limits.MEGABYTE,
    "The file is larger than {limit} MB. Remove columns, or split it into smaller files.",
    "Le fichier dépasse {limit} Mo. Retirez des colonnes ou divisez-le en fichiers plus petits.",
)
UNPACKS_TOO_LARGE = _with_limit(
    limits.MAX_UNPACKED_BYTES // limits.MEGABYTE,
    "The workbook is too large: it unpacks to more than {limit} MB. Copy the bookings to a new workbook.",
    "Le classeur dépasse {limit} Mo une fois décompressé. Copiez les réservations dans un nouveau classeur.",
)
TOO_MANY_PARTS = _with_limit(
    limits.MAX_WORKBOOK_PARTS,
    "The workbook has more than {limit} sheets and other parts. Copy the bookings to a new workbook.",
    "Le classeur compte plus de {limit} feuilles et autres éléments. "
    "Copiez les réservations dans un nouveau classeur.",
)
TOO_MANY_CELLS = _with_limit(
    limits.MAX_CELLS,
    "The workbook spans more than {limit} cells. "
    "Delete unneeded columns and stray values (Ctrl+End goes to the last cell).",
    "Le classeur s’étend sur plus de {limit} cellules. "
    "Supprimez les colonnes inutiles et les valeurs isolées (Ctrl+Fin mène à la dernière cellule).",
)
LINE_TOO_LONG = _with_limit(
    limits.MAX_LINE_LENGTH,
    "A line of the file is longer than {limit} characters. Remove the columns that hold long text.",
    "Une ligne du fichier dépasse {limit} caractères. Retirez les colonnes de texte long.",
)

# One row

MISSING_TIME = Message(
    '"{column}" is empty. Enter a date and time, such as 2027-03-25 14:30.',
    "« {column} » est vide. Saisissez une date et une heure, par exemple 2027-03-25 14:30.",
)
UNREADABLE_TIME = Message(
    '"{column}" holds "{value}", which cannot be read as a date and time. Write it like 2027-03-25 14:30.',
    "« {column} » contient « {value} », illisible comme date et heure. Suivez le modèle 2027-03-25 14:30.",
)
DATE_WITHOUT_TIME = Message(
    '"{column}" holds "{value}", a date with no time. Add the time, as in 2027-03-25 14:30.',
    "« {column} » contient « {value} », une date sans heure. Ajoutez l’heure, comme dans 2027-03-25 14:30.",
)
AMBIGUOUS_DATE = Message(
    '"{column}" holds "{value}", which could be day-month or month-day. '
    "Choose the date order, or write the year first, as in 2027-03-25.",
    "« {column} » contient « {value} », qui peut se lire jour-mois ou mois-jour. "
    "Choisissez l’ordre des dates ou écrivez l’année en premier, comme dans 2027-03-25.",
)
MIXED_DATE_ORDERS = Message(
    '"{column}" holds "{value}", which could be day-month (as in row {dmy}) or month-day (as in row {mdy}). '
    "Write the year first, as in 2027-03-25.",
    "« {column} » contient « {value} », qui peut se lire jour-mois (comme à la ligne {dmy}) "
    "ou mois-jour (comme à la ligne {mdy}). Écrivez l’année en premier, comme dans 2027-03-25.",
)
CONTRADICTED_DATE_ORDER = Message(
    '"{column}" holds "{value}", and row {row} contradicts the chosen order of day and month. '
    "Choose the other order, or write the year first, as in 2027-03-25.",
    "« {column} » contient « {value} », et la ligne {row} contredit l’ordre choisi du jour et du mois. "
    "Choisissez l’autre ordre ou écrivez l’année en premier, comme dans 2027-03-25.",
)
SWAPPED_DATE = Message(
    '"{column}" holds "{value}", but Excel may have swapped its day and month, since it left the date in '
    "row {row} as text. Check the dates, and write them year first, as in 2027-03-25.",
    "« {column} » contient « {value} », mais Excel a peut-être inversé le jour et le mois, car la date de "
    "la ligne {row} est restée du texte. Vérifiez les dates et écrivez l’année en premier (2027-03-25).",
)
ANOTHER_DAY = Message(
    '"{column}" holds "{value}", but "{other}" holds "{day}". '
    'Correct one, or rename "{other}" if it is not the day of the job.',
    "« {column} » contient « {value} », mais « {other} » contient « {day} ». "
    "Corrigez l’un des deux, ou renommez « {other} » si ce n’est pas le jour des travaux.",
)
RANGE_OR_OFFSET = Message(
    '"{column}" holds "{value}", which could be a range of hours or a time with a UTC offset. '
    "Enter one time, or give both the start and the end an offset.",
    "« {column} » contient « {value} », qui peut être une plage horaire ou une heure avec décalage UTC. "
    "Saisissez une seule heure, ou donnez un décalage au début et à la fin.",
)
UNKNOWN_TIME_ZONE = Message(
    '"{column}" holds "{value}", which is not a known time zone. Use a name such as America/Toronto.',
    "« {column} » contient « {value} », un fuseau horaire inconnu. Utilisez un nom comme America/Toronto.",
)
SKIPPED_TIME = Message(
    '"{column}" holds "{value}", a time that the clock change skips in {zone}. Enter a time that exists.',
    "« {column} » contient « {value} », une heure que le changement d’heure saute dans le fuseau {zone}. "
    "Saisissez une heure qui existe.",
)
REPEATED_TIME = Message(
    '"{column}" holds "{value}", a time that the clock change repeats in {zone}. '
    "Write {first} for the first or {second} for the second.",
    "« {column} » contient « {value} », une heure que le changement d’heure répète dans le fuseau {zone}. "
    "Écrivez {first} pour la première ou {second} pour la seconde.",
)
END_NOT_AFTER_START = Message(
    '"{column}" holds "{value}", which is not after the start, "{start}". Correct one of them.',
    "« {column} » contient « {value} », qui n’est pas après le début, « {start} ». Corrigez l’un des deux.",
)
WINDOW_TOO_LONG = Message(
    '"{column}" holds "{value}", more than {days} days after the start, "{start}". '
    "Correct the date, or split the booking.",
    "« {column} » contient « {value} », plus de {days} jours après le début, « {start} ». "
    "Corrigez la date ou divisez la réservation.",
)
IMPOSSIBLE_COORDINATE = Message(
    '"{column}" holds "{value}". Enter decimal degrees between -{bound} and {bound}.',
    "« {column} » contient « {value} ». Saisissez des degrés décimaux entre -{bound} et {bound}.",
)
HALF_COORDINATES = Message(
    '"{column}" holds "{value}", and the other coordinate is missing. Enter both, or neither.',
    "« {column} » contient « {value} », et l’autre coordonnée manque. Saisissez les deux, ou aucune.",
)
SHIFTED_CELLS = Message(
    '"{value}" lies beyond the last column, so values may have shifted. '
    "Put quotes around any value that contains the separator.",
    "« {value} » dépasse la dernière colonne; des valeurs sont peut-être décalées. "
    "Mettez entre guillemets toute valeur qui contient le séparateur.",
)

# A good row that an import does not save

REPEATED_ROW = Message(
    "It repeats row {row}, so it was not saved again.",
    "Elle répète la ligne {row} et n’a donc pas été enregistrée de nouveau.",
)
REPEATED_ID = Message(
    "It has the same booking ID as row {row}, and other details. Give each booking its own ID.",
    "Elle a le même identifiant que la ligne {row}, et d’autres détails. "
    "Donnez à chaque réservation son propre identifiant.",
)
CLOSED_BOOKING = Message(
    "This booking is completed or cancelled, and is not watched. A new time would reopen it.",
    "Cette réservation est terminée ou annulée, et n’est pas surveillée. Une nouvelle heure la rouvrirait.",
)
SYNCED_BOOKING = Message(
    "This booking is synced from Dynamics, and is already watched. Change it there.",
    "Cette réservation est synchronisée avec Dynamics et déjà surveillée. Modifiez-la dans Dynamics.",
)
