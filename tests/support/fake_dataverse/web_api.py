"""The part of the Dataverse Web API that WeatherWyze uses, with its traps."""

import json
import re
import threading
from datetime import timedelta
from urllib.parse import urlencode

import httpx

from tests.support.fake_dataverse.entra import Entra
from tests.support.fake_dataverse.tables import BOOKING, Refusal, Tables

USER_ID = "a9911ca7-0000-4000-8000-000000000003"
ROOT = "/api/data/v9.2/"
_ATTRIBUTES = re.escape(f"EntityDefinitions(LogicalName='{BOOKING}')/Attributes")
_PRIVILEGE = r"Microsoft\.Dynamics\.CRM\.RetrieveUserPrivilegeByPrivilegeName\(PrivilegeName='(\w+)'\)"


class FakeDataverse(Tables):
    def __init__(self, clock):
        super().__init__()
        self.clock, self.entra, self.url = clock, Entra(clock), None
        self.attributes = {}
        self.privileges = dict.fromkeys(
            ("prvReadBookableResourceBooking", "prvWriteBookableResourceBooking", "prvCreateAttribute"),
            "Global",
        )
        self.page_size = 5000
        self.requests = []
        self.writes = []  # (booking id, values) for each update that was applied
        self.published = False
        self.intercept = lambda request: None  # a test's own reply, to a request or to a part of a batch
        self._throttled_until = clock()
        self._turn = threading.Lock()

    def throttle(self, seconds):
        self._throttled_until = self.clock() + timedelta(seconds=seconds)

    def add_column(self, name, kind, length=None):
        self.attributes[name] = {"LogicalName": name, "AttributeType": kind, "MaxLength": length}
        self.columns[BOOKING].add(name)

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
            "GET bookableresourcebookings": self._list,
            r"PATCH bookableresourcebookings\(([0-9a-f-]{36})\)": self._upsert,
            r"POST \$batch": self._batch,
            rf"GET {_ATTRIBUTES}\(LogicalName='(\w+)'\)": self._attribute,
            f"POST {_ATTRIBUTES}": self._create_attribute,
            "POST PublishXml": self._publish,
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

    def _list(self, request):
        self._needs("prvReadBookableResourceBooking")
        options = dict(request.url.params)
        if options.keys() - {"$select", "$expand", "$filter", "$orderby", "$skiptoken"}:
            raise Refusal(400, "The query parameter is not supported.")
        if len(str(request.url)) > 32_768:
            raise Refusal(414, "The request URL is too long.")
        asked = re.search(r"odata\.maxpagesize=(\d+)", request.headers.get("Prefer", ""))
        size = min(self.page_size, int(asked[1]) if asked else 5000)
        after = options.get("$skiptoken", "").removeprefix("<cookie %3c ")
        keys = sorted(key for key in self.matching(options["$filter"]) if key > after)
        page = {
            "@odata.context": f"{self.url}{ROOT}$metadata#bookableresourcebookings",
            "value": self.listed(keys[:size], options),
        }
        if len(keys) > size:
            query = urlencode(options | {"$skiptoken": f"<cookie %3c {keys[size - 1]}"})
            page["@odata.nextLink"] = f"{self.url}{ROOT}bookableresourcebookings?{query}"
        return page

    def matching(self, condition):
        """A row that the user may not read is left out, with no error."""
        rows, passes = self.rows[BOOKING], self.condition(BOOKING, condition)
        named = re.findall(rf"{BOOKING}id eq (\S+)", condition)  # stands in for an index
        return [key for key in named or rows if key in rows and key not in self.hidden and passes(rows[key])]

    def listed(self, keys, options):
        shaped = self.shape(BOOKING, options)
        return [shaped(self.rows[BOOKING][key]) for key in keys]

    def _upsert(self, request, key):
        self._needs("prvWriteBookableResourceBooking")
        row, etag, values = (
            self.rows[BOOKING].get(key),
            request.headers.get("If-Match"),
            json.loads(request.content),
        )
        if etag and not row:
            raise Refusal(404, f"{BOOKING} With Id = {key} Does Not Exist", "0x80040217")
        if etag not in (None, "*") and etag != row["@odata.etag"]:
            raise Refusal(412, "The version of the existing record doesn't match.", "0x80060882")
        for name, value in values.items():
            longest = self.attributes.get(name, {}).get("MaxLength")
            if longest and len((value or "").encode("utf-16-le")) > 2 * longest:
                raise Refusal(400, f"The length of '{name}' exceeded the maximum.", "0x80044331")
        self.put(BOOKING, key, **values)
        self.writes.append((key, values))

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

    def _attribute(self, request, name):
        if name not in self.attributes:
            raise Refusal(404, f"AttributeMetadata With Id = LogicalName='{name}' does not exist.")
        return self.attributes[name]

    def _create_attribute(self, request):
        self._needs("prvCreateAttribute")
        given = json.loads(request.content)
        if given["SchemaName"].lower() in self.attributes:
            raise Refusal(400, "An attribute with the specified name already exists.", "0x80047013")
        if given["DisplayName"]["LocalizedLabels"][0]["LanguageCode"] != 1036:
            raise Refusal(400, "The language code is not a valid language for this organization.")
        kind = re.fullmatch(r"Microsoft\.Dynamics\.CRM\.(\w+)AttributeMetadata", given["@odata.type"])[1]
        if (given["AttributeType"], given["AttributeTypeName"]["Value"]) != (kind, f"{kind}Type"):
            raise Refusal(400, "The attribute's type is inconsistent.")
        self.add_column(given["SchemaName"].lower(), kind, given.get("MaxLength"))

    def _publish(self, request):
        self.published = f"<entity>{BOOKING}</entity>" in json.loads(request.content)["ParameterXml"]


def _inner_request(part):
    pieces = part.split("\r\n\r\n")
    if len(pieces) != 3 or "Content-Type: application/http" not in pieces[0]:
        raise Refusal(400, "Stream was not readable.")
    start, *headers = pieces[1].split("\r\n")
    method, url, _ = start.split(" ")
    return httpx.Request(method, url, headers=[line.split(": ", 1) for line in headers], content=pieces[2])
