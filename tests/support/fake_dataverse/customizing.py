"""Solutions and their parts, with the columns and rules of Microsoft's table reference."""

import json
import re
from base64 import b64decode
from uuid import NAMESPACE_OID, uuid4, uuid5
from xml.etree import ElementTree

from tests.support.fake_dataverse.tables import BOOKING, ORDER, Refusal, Tables, lookup_column

STEP, IMAGE = "sdkmessageprocessingstep", "sdkmessageprocessingstepimage"
SECURE = "sdkmessageprocessingstepsecureconfig"
# The columns that a new row needs, and the others that may be written.
_WRITABLE = {
    "publisher": ("uniquename friendlyname customizationprefix customizationoptionvalueprefix", ""),
    "solution": ("uniquename friendlyname version publisherid", ""),
    "role": ("name businessunitid", ""),
    "webresource": ("name webresourcetype", "displayname content"),
    "serviceendpoint": ("name contract url authtype authvalue", "messageformat"),
    "pluginassembly": ("name content version culture publickeytoken isolationmode sourcetype", ""),
    "plugintype": ("typename friendlyname pluginassemblyid", "name"),
    "customapi": (
        "uniquename name displayname description bindingtype isfunction isprivate "
        "allowedcustomprocessingsteptype",
        "",
    ),
    STEP: (
        "name mode stage rank supporteddeployment sdkmessageid eventhandler",
        f"statecode asyncautodelete configuration filteringattributes sdkmessagefilterid {SECURE}id",
    ),
    IMAGE: (f"entityalias imagetype messagepropertyname {STEP}id", "name attributes"),
    SECURE: ("", "secureconfig"),
}
_TARGETS = ("publisher", "businessunit", "pluginassembly", "sdkmessage", "sdkmessagefilter", STEP, SECURE)
_BINDINGS = {f"{table}id": table for table in _TARGETS} | {
    f"eventhandler_{table}": table for table in ("plugintype", "serviceendpoint")
}
_CHOICES = {
    "contract": {8},
    "authtype": {4, 5, 6},
    "isolationmode": {2},
    "stage": {10, 20, 40},
    "mode": {0, 1},
    "imagetype": {0, 1, 2},
    "allowedcustomprocessingsteptype": {0, 1, 2},
    "customizationoptionvalueprefix": range(10_000, 100_000),
}
_COMPONENTS = {
    "role": 20,
    "webresource": 61,
    "pluginassembly": 91,
    STEP: 92,
    "serviceendpoint": 95,
    "customapi": 10_021,
}
_PARAMETER = {"uniquename", "name", "displayname", "description", "type"}
_PRIVILEGE_NAMES = {BOOKING: "BookableResourceBooking", "bookingstatus": "BookingStatus"}


class Customizable(Tables):
    def __init__(self):
        super().__init__()
        for table, names in _WRITABLE.items():
            lookups = {*_BINDINGS, "eventhandler"}
            self.add_table(table, [lookup_column(n) if n in lookups else n for n in " ".join(names).split()])
        self.add_table("solutioncomponent", ["objectid", "componenttype", "_solutionid_value"])
        self.add_table("businessunit", ["_parentbusinessunitid_value"])
        self.add_table("sdkmessage", ["name"])
        self.add_table("sdkmessagefilter", ["_sdkmessageid_value", "primaryobjecttypecode"])
        self.put("businessunit", _parentbusinessunitid_value=self.put("businessunit"))
        for name in ("Create", "Update", "Delete"):
            message = self.put("sdkmessage", name=name)
            for table in ("account", BOOKING, ORDER):
                self.put("sdkmessagefilter", _sdkmessageid_value=message, primaryobjecttypecode=table)
        self.attributes, self.parameters, self.role_privileges = {}, {}, {}
        self.published, self._drafts = set(), {}
        self.heeds_the_solution_header = True

    def add_column(self, name, kind, length=None, table=BOOKING):
        described = {
            "MetadataId": str(uuid4()),
            "LogicalName": name,
            "AttributeType": kind,
            "MaxLength": length,
        }
        self.attributes[table, name] = described
        self.columns[table].add(name)

    def attribute(self, request, table, name):
        if (table, name) not in self.attributes:
            raise Refusal(404, f"AttributeMetadata With Id = LogicalName='{name}' does not exist.")
        return self.attributes[table, name]

    def create_attribute(self, request, table):
        given = json.loads(request.content)
        name = given["SchemaName"].lower()
        if (table, name) in self.attributes:
            raise Refusal(400, "An attribute with the specified name already exists.", "0x80047013")
        if given["DisplayName"]["LocalizedLabels"][0]["LanguageCode"] != 1036:
            raise Refusal(400, "The language code is not a valid language for this organization.")
        kind = re.fullmatch(r"Microsoft\.Dynamics\.CRM\.(\w+)AttributeMetadata", given["@odata.type"])[1]
        if (given["AttributeType"], given["AttributeTypeName"]["Value"]) != (kind, f"{kind}Type"):
            raise Refusal(400, "The attribute's type is inconsistent.")
        self._must_have_prefix(request, name)
        self.add_column(name, kind, given.get("MaxLength"), table)
        self._file(request, self.attributes[table, name]["MetadataId"], 2)

    def save(self, request, table, key=None):
        given, (needed, optional) = json.loads(request.content), (each.split() for each in _WRITABLE[table])
        if key and (request.headers.get("If-Match") != "*" or key not in self.rows[table]):
            raise Refusal(404, f"{table} With Id = {key} Does Not Exist")
        if table == "customapi":
            self._take_parameters(given)
        is_new, key = not key, key or given.pop(f"{table}id", None) or str(uuid4())
        values, names = {}, set()
        for name, value in given.items():
            lookup = name.removesuffix("@odata.bind")
            column = lookup.partition("_")[0]
            if column not in (*needed, *optional) or (lookup in _BINDINGS) != (lookup != name):
                raise Refusal(400, f"Invalid property '{name}' was found in entity '{table}'.")
            if name in _CHOICES and value not in _CHOICES[name]:
                raise Refusal(400, f"The value of '{name}' is outside the valid range.")
            names.add(column)
            values |= {lookup_column(column): self._bound(lookup, value)} if lookup != name else {name: value}
        if is_new and (missing := set(needed) - names):
            raise Refusal(400, f"Required fields are missing: {sorted(missing)}")
        self._check(request, table, self.rows[table].get(key, {}) | values, is_new)
        if table == "webresource" and not is_new:
            self._drafts[key] = values
            return
        self.put(table, key, **values)
        if table == "customapi":
            self.put("sdkmessage", name=values["uniquename"])
        if table in _COMPONENTS and self.heeds_the_solution_header:
            self._file(request, key, _COMPONENTS[table])

    def table_privileges(self, request, table):
        if table not in self.rows:
            raise Refusal(404, f"EntityMetadata With Id = LogicalName='{table}' does not exist.")
        names = {
            right: f"prv{right}{_PRIVILEGE_NAMES.get(table, table)}" for right in ("Create", "Read", "Write")
        }
        return {
            "Privileges": [
                {"Name": name, "PrivilegeId": str(uuid5(NAMESPACE_OID, name)), "PrivilegeType": right}
                for right, name in names.items()
            ]
        }

    def add_privileges(self, request, role):
        known = {
            p["PrivilegeId"]: p["Name"]
            for t in self.rows
            for p in self.table_privileges(None, t)["Privileges"]
        }
        for each in json.loads(request.content)["Privileges"]:
            if each["PrivilegeId"] not in known or each["Depth"] not in ("Basic", "Local", "Deep", "Global"):
                raise Refusal(400, "The privilege or its depth is not valid.")
            self.role_privileges.setdefault(role, {})[known[each["PrivilegeId"]]] = each

    def privileges_of_role(self, request, role):
        return {"RolePrivileges": list(self.role_privileges.get(role, {}).values())}

    def add_component(self, request):
        given = json.loads(request.content)
        kinds = {key: number for table, number in _COMPONENTS.items() for key in self.rows[table]}
        kinds |= {each["MetadataId"]: 2 for each in self.attributes.values()}
        if kinds.get(given["ComponentId"]) != given["ComponentType"] or "AddRequiredComponents" not in given:
            raise Refusal(400, "The component does not exist, or a required parameter is missing.")
        self._put_in(given["SolutionUniqueName"], given["ComponentId"], given["ComponentType"])

    def publish(self, request):
        parts = ElementTree.fromstring(json.loads(request.content)["ParameterXml"])
        for part in (*parts.iterfind("entities/entity"), *parts.iterfind("webresources/webresource")):
            self.published.add(part.text)
            if part.text in self._drafts:
                self.put("webresource", part.text, **self._drafts.pop(part.text))

    def _take_parameters(self, given):
        for kind, needed in (
            ("RequestParameters", {*_PARAMETER, "isoptional"}),
            ("ResponseProperties", _PARAMETER),
        ):
            for each in given.pop(f"CustomAPI{kind}", ()):
                if each.keys() != needed:
                    raise Refusal(400, "A parameter lacks a required field.")
                self.parameters[each["uniquename"]] = each["type"]

    def _bound(self, lookup, address):
        entity_set, key = re.fullmatch(r"/?(\w+)\((.*)\)", address).groups()
        if self.table_of(entity_set) != _BINDINGS[lookup] or key not in self.rows[_BINDINGS[lookup]]:
            raise Refusal(404, f"{entity_set} With Id = {key} Does Not Exist")
        return key

    def _check(self, request, table, row, is_new):
        if is_new and any(o.get("uniquename", 0) == row.get("uniquename") for o in self.rows[table].values()):
            raise Refusal(412, "A record with matching key values already exists.")
        if table in ("customapi", "webresource"):
            self._must_have_prefix(request, row.get("uniquename") or row["name"])
        if "content" in row:
            b64decode(row["content"], validate=True)
        if table == "serviceendpoint":
            ElementTree.fromstring(row["authvalue"])
        if table == STEP:
            self._check_step(row)
        if table == IMAGE:
            step = self.rows[STEP][row[f"_{STEP}id_value"]]
            if (
                self.rows["sdkmessage"][step["_sdkmessageid_value"]]["name"] == "Create"
                and row["imagetype"] != 1
            ):
                raise Refusal(400, "Message Create does not support this image type.")

    def _check_step(self, row):
        if (row["mode"] == 1 and row["stage"] != 40) or (row.get("asyncautodelete") and row["mode"] != 1):
            raise Refusal(400, "Only a post-operation step can be asynchronous, or delete its job.")
        if of_table := self.rows["sdkmessagefilter"].get(row.get("_sdkmessagefilterid_value")):
            if of_table["_sdkmessageid_value"] != row["_sdkmessageid_value"]:
                raise Refusal(400, "The filter is another message's.")
            columns = self.columns[of_table["primaryobjecttypecode"]]
            for name in filter(None, row.get("filteringattributes", "").split(",")):
                if not {name, lookup_column(name)} & columns:
                    raise Refusal(400, f"The table has no attribute {name}.")

    def _solution(self, name):
        for row in self.rows["solution"].values():
            if row["uniquename"] == name:
                return row
        raise Refusal(404, f"The solution {name} does not exist.")

    def _must_have_prefix(self, request, name):
        solution = request.headers.get("MSCRM.SolutionUniqueName")
        publisher = solution and self.rows["publisher"][self._solution(solution)["_publisherid_value"]]
        if not name.startswith(f"{publisher['customizationprefix'] if publisher else 'new'}_"):
            raise Refusal(400, f"{name} must start with the prefix of its solution's publisher.")

    def _file(self, request, key, kind):
        if solution := request.headers.get("MSCRM.SolutionUniqueName"):
            self._put_in(solution, key, kind)

    def _put_in(self, solution, key, kind):
        solution_id = self._solution(solution)["solutionid"]
        self.put("solutioncomponent", key, objectid=key, componenttype=kind, _solutionid_value=solution_id)
