"""The tables of an invented tenant, and OData queries over them. Every name is case-sensitive."""

import itertools
import operator
import re
from datetime import UTC, datetime
from uuid import uuid4

BOOKING, ORDER = "bookableresourcebooking", "msdyn_workorder"
_PLACE = "msdyn_name msdyn_latitude msdyn_longitude msdyn_postalcode"
_COLUMNS = {
    BOOKING: "name starttime endtime duration statecode msdyn_worklocation msdyn_latitude msdyn_longitude",
    ORDER: f"{_PLACE} msdyn_address1 msdyn_address2 msdyn_address3 msdyn_city msdyn_stateorprovince "
    "msdyn_country",
    "bookingstatus": "name status msdyn_fieldservicestatus",
    "bookableresource": "name resourcetype statecode msdyn_primaryemail _userid_value _contactid_value",
    "bookableresourcegroup": "statecode fromdate todate msdyn_crewmembertype _parentresource_value "
    "_childresource_value",
    "systemuser": "mobilephone internalemailaddress",
    "usersettings": "systemuserid uilanguageid",
    "contact": "mobilephone emailaddress1",
    "territory": "name",
    "msdyn_resourceterritory": "statecode _msdyn_resource_value _msdyn_territory_value",
    "msdyn_customerasset": "msdyn_name",
    "account": "name address1_latitude address1_longitude address1_postalcode",
    "msdyn_functionallocation": _PLACE,
    "msdyn_incidenttype": "msdyn_name",
    "msdyn_workordertype": "msdyn_name",
}
_LOOKUPS = {
    BOOKING: {"Resource": "bookableresource", "BookingStatus": "bookingstatus", "msdyn_workorder": ORDER},
    ORDER: {
        "msdyn_serviceaccount": "account",
        "msdyn_FunctionalLocation": "msdyn_functionallocation",
        "msdyn_primaryincidenttype": "msdyn_incidenttype",
        "msdyn_workordertype": "msdyn_workordertype",
        "msdyn_customerasset": "msdyn_customerasset",
    },
}
_COMPARISONS = {"eq": operator.eq, "gt": operator.gt, "lt": operator.lt, "le": operator.le}
_ODD_SETS = {"usersettings": "usersettingscollection", "webresource": "webresourceset"}


class Refusal(Exception):
    def __init__(self, status, message, code=""):
        self.status, self.body = status, {"error": {"code": code, "message": message}}


def lookup_column(name):
    return f"_{name.lower()}_value"


def _stored(value):
    return value.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if isinstance(value, datetime) else value


def _split(text, separator):
    """At the separators that are outside parentheses."""
    parts, depth = [""], 0
    for token in re.split(f"([()]|{separator})", text):
        depth += (token == "(") - (token == ")")
        if token == separator and not depth:
            parts.append("")
        else:
            parts[-1] += token
    return parts


def _entity_set(table):
    return _ODD_SETS.get(table) or re.sub("y$", "ie", re.sub("s$", "se", table)) + "s"


def _literal(text):
    if re.fullmatch(r"'(?:[^']|'')*'", text):
        return text[1:-1].replace("''", "'")
    if not re.fullmatch(r"null|\d+|[0-9a-f-]{36}|[\d-]{10}T[\d:]{8}Z", text):
        raise Refusal(400, f"A binary operator with incompatible types was detected: {text}")
    return None if text == "null" else int(text) if text.isdigit() else text


class Tables:
    def __init__(self):
        self.rows = {table: {} for table in _COLUMNS}
        self.columns = {
            table: {f"{table}id", *names.split(), *map(lookup_column, _LOOKUPS.get(table, ()))}
            for table, names in _COLUMNS.items()
        }
        self.hidden = set()  # ids of rows that the application user may not read
        self._versions = itertools.count(1000)

    def add_table(self, table, columns):
        self.rows[table], self.columns[table] = {}, {f"{table}id", *columns}

    def table_of(self, entity_set):
        for table in self.rows:
            if _entity_set(table) == entity_set:
                return table
        raise Refusal(404, f"Resource not found for the segment '{entity_set}'.", "0x80060888")

    def put(self, table, key=None, **values):
        """Creates or updates a row, and returns its id."""
        self._must_have(table, values)
        key = str(key or uuid4())
        row = self.rows[table].setdefault(key, {f"{table}id": key})
        row.update({name: _stored(value) for name, value in values.items()})
        row["@odata.etag"] = f'W/"{next(self._versions)}"'
        return key

    def shape(self, table, options):
        """A function from a row to what `$select` and `$expand` ask of it."""
        selected = options["$select"].split(",")
        self._must_have(table, selected)
        expanded = {}
        for item in filter(None, _split(options.get("$expand", ""), ",")):
            name, _, inner = item.partition("(")
            nested = dict(option.split("=", 1) for option in _split(inner[:-1], ";"))
            expanded[name] = self.shape(self._target(table, name), nested)

        def shaped(row):
            related = {name: self._related(table, row, name) for name in expanded}
            return {name: row.get(name) for name in ("@odata.etag", f"{table}id", *selected)} | {
                name: other and expanded[name](other) for name, other in related.items()
            }

        return shaped

    def condition(self, table, text):
        """A function that tells whether a row passes `$filter`."""
        for separator, combine in ((" or ", any), (" and ", all)):
            if len(parts := _split(text, separator)) > 1:
                if len(parts) > 500:
                    raise Refusal(400, "Number of conditions in query exceeded maximum limit.")
                tests = [self.condition(table, part) for part in parts]
                return lambda row, combine=combine, tests=tests: combine(test(row) for test in tests)
        if text.startswith("("):
            return self.condition(table, text[1:-1])
        path, comparison, literal = text.split(" ", 2)
        lookup, _, column = path.rpartition("/")
        self._must_have(self._target(table, lookup) if lookup else table, [column])
        wanted = _literal(literal)

        def passes(row):
            value = ((self._related(table, row, lookup) or {}) if lookup else row).get(column)
            if wanted is None:
                return value is None
            return value is not None and _COMPARISONS[comparison](value, wanted)

        return passes

    def _related(self, table, row, name):
        key = row.get(lookup_column(name))
        return None if key in self.hidden else self.rows[_LOOKUPS[table][name]].get(key)

    def _target(self, table, name):
        if name not in _LOOKUPS.get(table, ()):
            raise Refusal(400, f"Could not find a property named '{name}' on type '{table}'.", "0x80060888")
        return _LOOKUPS[table][name]

    def _must_have(self, table, names):
        for name in set(names) - self.columns[table]:
            raise Refusal(400, f"Could not find a property named '{name}' on type '{table}'.", "0x80060888")
