"""Finds which column holds what."""

import re
from collections.abc import Sequence
from enum import IntEnum, auto
from typing import NamedTuple

from weatherwyze.sheets import messages
from weatherwyze.sheets.messages import SheetError
from weatherwyze.sheets.table import cell_text
from weatherwyze.sheets.tailoring import height_rank
from weatherwyze.text.folding import fold


class Field(IntEnum):  # a plain Enum is slow as a key, and every cell is looked up by one
    BOOKING_ID = auto()
    REFERENCE = auto()
    NAME = auto()
    WORK_ORDER = auto()
    CREW = auto()
    START = auto()
    END = auto()
    START_DATE = auto()
    END_DATE = auto()
    DATE = auto()
    TIME_ZONE = auto()
    LATITUDE = auto()
    LONGITUDE = auto()
    BOOKING_LATITUDE = auto()
    BOOKING_LONGITUDE = auto()
    POSTAL_CODE = auto()
    COUNTRY = auto()
    WORK = auto()
    INCIDENT_TYPE = auto()
    WORK_ORDER_TYPE = auto()
    HEIGHT = auto()
    EQUIPMENT = auto()
    CUSTOMER = auto()
    DAILY_HOURS = auto()
    STATUS = auto()


class Column(NamedTuple):
    position: int
    header: str


Columns = dict[Field, Column]

# Where a sheet has several of a field's headers, the first listed wins.
_HEADERS = {
    # Not a bare "ID": rows numbered from 1 in each file would replace those of the last.
    Field.REFERENCE: "Booking ID, Booking Number, ID de réservation, Numéro de réservation",
    Field.NAME: "Name, Nom, Booking Name, Booking, Réservation",
    Field.WORK_ORDER: "Work Order, Ordre de travail, Bon de travail, Work Order Number, "
    "Numéro d’ordre de travail, Numéro de l’ordre de travail",
    Field.CREW: "Resource, Ressource, Crew, Équipe, Technician, Technicien",
    Field.START: "Start Time, Heure de début, Heure début, Start Date Time, Date et heure de début, "
    "Start, Début",
    Field.END: "End Time, Heure de fin, Heure fin, End Date Time, Date et heure de fin, End, Fin",
    Field.START_DATE: "Start Date, Date de début",
    Field.END_DATE: "End Date, Date de fin",
    Field.DATE: "Date",
    Field.TIME_ZONE: "Time Zone, Fuseau horaire, Site Time Zone, Fuseau horaire du site, TZ, Fuseau",
    Field.LATITUDE: "Site Latitude, Latitude du site, Latitude, Lat",
    Field.LONGITUDE: "Site Longitude, Longitude du site, Longitude, Lon, Lng, Long",
    Field.POSTAL_CODE: "Postal Code, Code postal, ZIP/Postal Code, ZIP Code, ZIP, Postcode",
    Field.COUNTRY: "Country, Pays, Country/Region, Pays/région",
    Field.WORK: "Work, Travail, Kind of Work, Work Type, Type de travail, Travaux, Type de travaux",
    Field.INCIDENT_TYPE: "Primary Incident Type, Type d’incident principal, Incident Type, Type d’incident",
    Field.WORK_ORDER_TYPE: "Work Order Type, Type d’ordre de travail, Type de bon de travail",
    Field.EQUIPMENT: "Machine, Equipment, Appareil, Équipement, Engin, wwz_equipment",
    Field.CUSTOMER: "Customer, Client, Customer Name, Nom du client, Service Account, Compte de service, "
    "wwz_customer",
    Field.DAILY_HOURS: "Daily Hours, Heures quotidiennes, Horaire quotidien, wwz_dailyhours",
    Field.STATUS: "Booking Status, Statut de la réservation, Statut de réservation, État de la réservation, "
    "État de réservation, Status, Statut",
}
_BOOKING_LOGICAL_NAMES = {
    "bookableresourcebookingid": Field.BOOKING_ID,
    "name": Field.NAME,
    "msdyn_workorder": Field.WORK_ORDER,
    "resource": Field.CREW,
    "bookingstatus": Field.STATUS,
    "starttime": Field.START,
    "endtime": Field.END,
    "msdyn_latitude": Field.LATITUDE,
    "msdyn_longitude": Field.LONGITUDE,
}
_WORK_ORDER_LOGICAL_NAMES = {
    "msdyn_latitude": Field.LATITUDE,
    "msdyn_longitude": Field.LONGITUDE,
    "msdyn_postalcode": Field.POSTAL_CODE,
    "msdyn_country": Field.COUNTRY,
    "wwz_work": Field.WORK,
    "msdyn_primaryincidenttype": Field.INCIDENT_TYPE,
    "msdyn_workordertype": Field.WORK_ORDER_TYPE,
    "msdyn_serviceaccount": Field.CUSTOMER,
}
_WORK_ORDER_FIELDS = {*_WORK_ORDER_LOGICAL_NAMES.values(), Field.WORK_ORDER, Field.EQUIPMENT}
_BOOKING_PAIR = {Field.LATITUDE: Field.BOOKING_LATITUDE, Field.LONGITUDE: Field.BOOKING_LONGITUDE}
_LABELS = {Field.NAME, Field.WORK_ORDER, Field.CREW}  # shown to people; no verdict depends on them

_BOOKING_ID_HEADER = re.compile(r"donotmodify(bookableresource)?booking$|nepasmodifierreservation")
_RELATED_HEADER = re.compile(r"([^()]+)\(([^()]+)\)\s*(?:\([^()]+\))?")  # Column (Lookup) (Table)


def _key(header: str) -> str:
    return "".join(filter(str.isalnum, fold(header)))


_BY_HEADER = {
    _key(header): (field, rank)
    for field, headers in _HEADERS.items()
    for rank, header in enumerate(headers.split(", "))
}
_WORK_ORDER_LOOKUPS = {key for key, (field, _) in _BY_HEADER.items() if field is Field.WORK_ORDER}
_MAPPED_RANK = -1


class _Meaning(NamedTuple):
    field: Field
    rank: int
    of_work_order: bool = False


def find_columns(cells: Sequence[object], dynamics_headers: Sequence[tuple[str, str]]) -> Columns | None:
    """What each column holds, if these cells are a header with a start and an end."""
    lookups = _WORK_ORDER_LOOKUPS | {
        _key(text) for name, text in dynamics_headers if name == "msdyn_workorder"
    }
    mapped = {
        _key(header): meaning
        for name, header in dynamics_headers
        if (meaning := _by_logical_name(name, header, lookups))
    }
    found = [
        (meaning, Column(position, header))
        for position, header in enumerate(map(cell_text, cells))
        if header and (meaning := mapped.get(_key(header)) or _by_header(header, lookups))
    ]
    fields = {meaning.field for meaning, _ in found}
    if not (fields & {Field.START, Field.START_DATE} and fields & {Field.END, Field.END_DATE}):
        return None
    return _choose(found)


def _by_logical_name(name: str, header: str, lookups: set[str]) -> _Meaning | None:
    alias, _, name = name.rpartition(".")
    related = _RELATED_HEADER.fullmatch(header)
    if related and _key(related[2]) in lookups:
        field = _WORK_ORDER_LOGICAL_NAMES.get(name)
    elif alias:
        # An alias is opaque, so only the header can tell that this is, say, the resource's latitude.
        field = None if related else _WORK_ORDER_LOGICAL_NAMES.get(name)
    else:
        own = _BOOKING_LOGICAL_NAMES.get(name)
        return _Meaning(own, _MAPPED_RANK) if own else None
    return _Meaning(field, _MAPPED_RANK, of_work_order=True) if field else None


def _by_header(header: str, lookups: set[str]) -> _Meaning | None:
    key = _key(header)
    if _BOOKING_ID_HEADER.match(key):
        return _Meaning(Field.BOOKING_ID, 0)
    if key in _BY_HEADER:
        return _Meaning(*_BY_HEADER[key])
    if (rank := height_rank(header)) is not None:
        return _Meaning(Field.HEIGHT, rank)
    related = _RELATED_HEADER.fullmatch(header)
    if related and _key(related[2]) in lookups:
        known = _BY_HEADER.get(_key(related[1]))
        if known and known[0] in _WORK_ORDER_FIELDS:
            return _Meaning(*known, of_work_order=True)
    return None


def _choose(found: list[tuple[_Meaning, Column]]) -> Columns:
    is_booking_export = any(
        meaning.field is Field.BOOKING_ID or (meaning.of_work_order and meaning.field in _BOOKING_PAIR)
        for meaning, _ in found
    )
    columns: Columns = {}
    seen = set()
    for meaning, column in sorted(found, key=lambda pair: (not pair[0].of_work_order, pair[0].rank)):
        if meaning in seen and meaning.field not in _LABELS:
            raise SheetError(messages.REPEATED_COLUMN.fill(column=column.header))
        seen.add(meaning)
        field = meaning.field
        if is_booking_export and not meaning.of_work_order:
            field = _BOOKING_PAIR.get(field, field)
        columns.setdefault(field, column)
    if is_booking_export:
        columns.pop(Field.TIME_ZONE, None)  # all of an export's times are in one zone
    for moment, day in ((Field.START, Field.START_DATE), (Field.END, Field.END_DATE)):
        if moment not in columns:
            columns[moment] = columns.pop(day)
    return columns
