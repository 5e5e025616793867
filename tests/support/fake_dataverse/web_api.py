"""The part of the Dataverse Web API that WeatherWyze uses, with its traps."""

import json
import re
import threading
from datetime import timedelta
from urllib.parse import urlencode

import httpx

from tests.support.fake_dataverse.customizing import Customizable
from tests.support.fake_dataverse.entra import Entra
from tests.support.fake_dataverse.tables import BOOKING, Refusal

USER_ID = "a9911ca7-0000-4000-8000-000000000003"
ROOT = "/api/data/v9.2/"
_TABLE = r"EntityDefinitions\(LogicalName='(\w+)'\)"
_ID = r"\(([0-9a-f-]{36})\)"
_WRITE_ONLY = ("authvalue", "secureconfig")
_PRIVILEGE = r"Microsoft\.Dynamics\.CRM\.RetrieveUserPrivilegeByPrivilegeName\(PrivilegeName='(\w+)'\)"


class FakeDataverse(Customizable):
    def __init__(self, clock):
        super().__init__()
        self.clock, self.entra, self.url = clock, Entra(clock), None
        every = (
            each["Name"] for table in self.rows for each in self.table_privileges(None, table)["Privileges"]
        )
        self.privileges = dict.fromkeys((*every, "prvCreateAttribute"), "Global")
        self.page_size = 5000
        self.requests = []
        self.writes = []  # (booking id, values) for each update that was applied
        self.status_writes = 0
        self.intercept = lambda request: None  # a test's own reply, to a request or to a part of a batch
        self._throttled_until = clock()
        self._turn = threading.Lock()

    def throttle(self, seconds):
        self._throttled_until = self.clock() + timedelta(seconds=seconds)

    def handle(self, request):
        with self._turn:
            if not request.url.path.startswith(ROOT):
                return self.entra.handle(request, self.url)
            self.requests.append(request)
            if not self.entra.accepts(request.headers.get("Authorization", "").removeprefix("Bearer ")):
                return httpx.Response(401)
            return self._answer(request)

    def _answer(self, request):
        if reply := self.intercept(request):
            return reply
        if (wait := (self._throttled_until - self.clock()).total_seconds()) > 0:
            body = Refusal(429, "Number of requests exceeded the limit.", "0x80072322").body
            return httpx.Response(429, headers={"Retry-After": str(round(wait))}, json=body)
        routes = {
            "GET WhoAmI": lambda _: {"UserId": USER_ID},
            "GET organizations": lambda _: {"value": [{"languagecode": 1036}]},
            rf"GET systemusers\({USER_ID}\)/{_PRIVILEGE}": self._privilege,
            f"PATCH (bookableresourcebookings|bookingstatuses){_ID}": self._upsert,
            r"POST \$batch": self._batch,
            f"GET {_TABLE}": self.table_privileges,
            rf"GET {_TABLE}/Attributes\(LogicalName='(\w+)'\)": self.attribute,
            f"POST {_TABLE}/Attributes": self._create_attribute,
            "POST PublishXml": self.publish,
            "POST AddSolutionComponent": self.add_component,
            rf"POST roles{_ID}/Microsoft\.Dynamics\.CRM\.AddPrivilegesRole": self.add_privileges,
            r"GET RetrieveRolePrivilegesRole\(RoleId=([0-9a-f-]{36})\)": self.privileges_of_role,
            r"GET (\w+)": self._list,
            r"POST (\w+)": self._save,
            rf"PATCH (\w+){_ID}": self._save,
        }
        try:
            for pattern, route in routes.items():
                if found := re.fullmatch(pattern, f"{request.method} {request.url.path.removeprefix(ROOT)}"):
                    body = route(request, *found.groups())
                    if isinstance(body, httpx.Response):
                        return body
                    return httpx.Response(200 if body else 204, json=body)
            raise Refusal(404, "Resource not found for the segment.", "0x80060888")
        except Refusal as refusal:
            return httpx.Response(refusal.status, json=refusal.body)

    def _needs(self, privilege):
        if privilege not in self.privileges:
            raise Refusal(403, f"Principal user is missing {privilege} privilege.", "0x80040220")

    def _privilege(self, request, name):
        return {"RolePrivileges": [{"Depth": self.privileges[name]}] if name in self.privileges else []}

    def _may(self, right, table):
        named = {
            each["PrivilegeType"]: each["Name"] for each in self.table_privileges(None, table)["Privileges"]
        }
        self._needs(named[right])

    def _save(self, request, entity_set, key=None):
        self._may("Write" if key else "Create", self.table_of(entity_set))
        self.save(request, self.table_of(entity_set), key)

    def _list(self, request, entity_set):
        table, options = self.table_of(entity_set), dict(request.url.params)
        self._may("Read", table)
        if "msdyn_customerasset(" in options.get("$expand", ""):
            self._may("Read", "msdyn_customerasset")
        if any(name in options["$select"].split(",") for name in _WRITE_ONLY):
            raise Refusal(400, "Retrieve can only return columns that are valid for read.")
        if options.keys() - {"$select", "$expand", "$filter", "$orderby", "$skiptoken"}:
            raise Refusal(400, "The query parameter is not supported.")
        if len(str(request.url)) > 32_768:
            raise Refusal(414, "The request URL is too long.")
        asked = re.search(r"odata\.maxpagesize=(\d+)", request.headers.get("Prefer", ""))
        size = min(self.page_size, int(asked[1]) if asked else 5000)
        after = options.get("$skiptoken", "").removeprefix("<cookie %3c ")
        keys = sorted(key for key in self.matching(table, options.get("$filter")) if key > after)
        page = {
            "@odata.context": f"{self.url}{ROOT}$metadata#{entity_set}",
            "value": self.listed(table, keys[:size], options),
        }
        if len(keys) > size:
            query = urlencode(options | {"$skiptoken": f"<cookie %3c {keys[size - 1]}"})
            page["@odata.nextLink"] = f"{self.url}{ROOT}{entity_set}?{query}"
        return page

    def matching(self, table, condition):
        """A row that the user may not read is left out, with no error."""
        rows, passes = self.rows[table], self.condition(table, condition) if condition else bool
        named = re.findall(rf"{BOOKING}id eq (\S+)", condition or "")  # stands in for an index
        return [key for key in named or rows if key in rows and key not in self.hidden and passes(rows[key])]

    def listed(self, table, keys, options):
        shaped = self.shape(table, options)
        return [shaped(self.rows[table][key]) for key in keys]

    def _upsert(self, request, entity_set, key):
        self._may("Write", table := self.table_of(entity_set))
        row, etag, values = (
            self.rows[table].get(key),
            request.headers.get("If-Match"),
            json.loads(request.content),
        )
        if etag and not row:
            raise Refusal(404, f"{table} With Id = {key} Does Not Exist", "0x80040217")
        if etag not in (None, "*") and etag != row["@odata.etag"]:
            raise Refusal(412, "The version of the existing record doesn't match.", "0x80060882")
        for name, value in values.items():
            longest = self.attributes.get((table, name), {}).get("MaxLength")
            if longest and len((value or "").encode("utf-16-le")) > 2 * longest:
                raise Refusal(400, f"The length of '{name}' exceeded the maximum.", "0x80044331")
        self.put(table, key, **values)
        if table == BOOKING:
            self.writes.append((key, values))
        else:
            self.status_writes += 1

    def _batch(self, request):
        boundary = request.headers["Content-Type"].removeprefix("multipart/mixed; boundary=")
        _, *parts, end = request.content.decode().split(f"--{boundary}")
        if not end.startswith("--") or len(parts) > 1000:
            raise Refusal(400, "The batch is malformed, or too large.")
        lines, status = [], 200
        for part in parts:
            reply = self._answer(_inner_request(part))
            lines += [
                "--batchresponse_1",
                "Content-Type: application/http",
                "Content-Transfer-Encoding: binary",
            ]
            lines += ["", f"HTTP/1.1 {reply.status_code} {reply.reason_phrase}", "OData-Version: 4.0"]
            lines += [*(f"{name}: {value}" for name, value in reply.headers.items()), "", reply.text]
            if reply.is_error and "odata.continue-on-error" not in request.headers.get("Prefer", ""):
                status = reply.status_code
                break
        kind = {"Content-Type": "multipart/mixed; boundary=batchresponse_1"}
        return httpx.Response(status, headers=kind, text="\r\n".join([*lines, "--batchresponse_1--", ""]))

    def _create_attribute(self, request, table):
        self._needs("prvCreateAttribute")
        self.create_attribute(request, table)


def _inner_request(part):
    pieces = part.split("\r\n\r\n")
    if len(pieces) != 3 or "Content-Type: application/http" not in pieces[0]:
        raise Refusal(400, "Stream was not readable.")
    start, *headers = pieces[1].split("\r\n")
    method, url, _ = start.split(" ")
    return httpx.Request(method, url, headers=[line.split(": ", 1) for line in headers], content=pieces[2])
