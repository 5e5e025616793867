"""Each limit that the docs state for a running service, passed by the least, under a memory cap."""

import io
import json
import zipfile
from datetime import timedelta
from uuid import uuid4

import httpx
import openpyxl
import pytest

from tests.robustness.capped import HUNG_AFTER, MEGABYTE, pad, serving
from tests.support.harness import DAY, DETROIT, KEY, SOON
from tests.support.loopback import loopback
from tests.support.odata import BOOKINGS, ORDERS, hours, refusal, zulu
from tests.support.pages import text_of
from weatherwyze.people.sessions import form_token
from weatherwyze.web.visit import SESSION_COOKIE

CHECK = {"latitude": DETROIT[0], "longitude": DETROIT[1], "start": zulu(SOON), "work": "roofing"}
TOO_LONG = zulu(SOON + 14 * DAY + timedelta(seconds=1))
HEADER, ROW = b"Name,Start,End\n", b"Job,2027-01-14 08:00,2027-01-14 09:00\n"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with (
        loopback(lambda _: httpx.Response(404)) as sources,
        serving(tmp_path_factory.mktemp("capped"), sources.url) as address,
        httpx.Client(
            base_url=address, headers={"Authorization": f"Bearer {KEY}"}, timeout=HUNG_AFTER, trust_env=False
        ) as client,
    ):
        assert client.post("/sign-in", data={"key": KEY}).status_code == 303
        yield client


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_of_1_mb_and_a_byte(client, chunked):
    def send(size):
        body = b'{"ids": []}'.ljust(size)
        return client.post("/api/v1/bookings/checks", content=iter([body]) if chunked else body)

    assert send(MEGABYTE).status_code == 200
    reply = send(MEGABYTE + 1)
    assert (reply.status_code, reply.json()) == (413, {"detail": "the body is over the limit of 1 MB"})


@pytest.mark.parametrize("path", ["/api/v1/checks", "/api/v1/slots", "/api/v1/dynamics/webhook", BOOKINGS])
@pytest.mark.parametrize("opening", [b"[", b'{"a":'])
def test_a_body_that_is_all_nesting(client, path, opening):
    reply = client.post(path, content=opening * (MEGABYTE // len(opening)))
    assert reply.status_code in (400, 422) and "recursion limit" in reply.text


@pytest.mark.parametrize(
    ("path", "body", "words"),
    [
        ("/api/v1/checks", CHECK | {"end": TOO_LONG}, "longer than 14 days"),
        ("/api/v1/slots", CHECK | {"end": TOO_LONG}, "longer than 14 days"),
        ("/api/v1/bookings/checks", {"ids": [str(uuid4())] * 501}, "at most 500 items"),
        (BOOKINGS, hours() | {"endtime": TOO_LONG}, "longer than 14 days"),
        (BOOKINGS, hours() | {"name": "x" * 251}, "at most 250 characters"),
        (ORDERS, {"msdyn_postalcode": "1" * 21}, "at most 20 characters"),
        (ORDERS, {"msdyn_name": "a\0"}, "NUL"),
    ],
)
def test_a_value_past_its_limit(client, path, body, words):
    reply = client.post(path, content=json.dumps(body), headers={"Content-Type": "application/json"})
    assert reply.status_code == (400 if path in (BOOKINGS, ORDERS) else 422) and words in reply.text


@pytest.mark.parametrize(
    ("option", "of_size", "most", "words"),
    [
        ("$top", str, 5000, "at most 5,000"),
        ("$orderby", lambda n: ",".join(["name"] * n), 8, "more than 8 columns"),
        ("$filter", lambda n: f"name eq '{'a' * (n - 10)}'", 10_000, "10,000 characters"),
        ("$filter", lambda n: " or ".join(["name eq 'a'"] * n), 500, "500 conditions"),
        ("$filter", lambda n: "(" * n + "name eq 'a'" + ")" * n, 25, "nested more than 25"),
    ],
)
def test_a_query_at_and_past_its_limit(client, option, of_size, most, words):
    assert client.get(BOOKINGS, params={option: of_size(most)}).status_code == 200
    assert words in refusal(client.get(BOOKINGS, params={option: of_size(most + 1)}))


def test_a_page_past_its_limit(client):
    reply = client.get(BOOKINGS, headers={"Prefer": "odata.maxpagesize=5001"})
    assert reply.headers["Preference-Applied"] == "odata.maxpagesize=5000"
    reply = client.get(f"/api/v1/bookings/{uuid4()}/history", params={"limit": 201})
    assert reply.status_code == 422 and "less than or equal to 200" in reply.text


def workbook(*, parts=0, unpacked=0, last_cell="A1"):
    book, packed = openpyxl.Workbook(), io.BytesIO()
    book.active[last_cell] = "x"
    book.save(packed)
    with zipfile.ZipFile(packed, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number in range(len(archive.infolist()), parts):
            archive.writestr(f"xl/{number}.xml", "<a/>")
        if unpacked:
            pad(archive, "xl/padding.xml", unpacked - sum(part.file_size for part in archive.infolist()))
    return packed.getvalue()


def upload(client, content):
    form = {"form_token": form_token(client.cookies[SESSION_COOKIE]), "zone": "America/Toronto"}
    return client.post("/uploads", data=form, files={"file": ("jobs", content)}, follow_redirects=True)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: HEADER + ROW * 100_001, "more than 100,000 rows"),
        (lambda: HEADER.ljust(50 * MEGABYTE + 1), "larger than 50 MB"),
        (lambda: HEADER + b"x" * 100_001, "longer than 100,000 characters"),
        (lambda: workbook(unpacked=300 * MEGABYTE + 1), "unpacks to more than 300 MB"),
        (lambda: workbook(parts=1001), "more than 1,000 sheets and other parts"),
        (lambda: workbook(last_cell="G857143"), "more than 6,000,000 cells"),  # 6,000,001
    ],
    ids=["rows", "size", "line", "unpacked", "parts", "cells"],
)
def test_a_spreadsheet_past_a_limit(client, make, words):
    assert words in text_of(upload(client, make()))


def test_a_quoted_row_of_201_lines_is_not_read_as_one(client):
    def rows_shown(lines):
        page = upload(client, HEADER + ROW.replace(b"Job", b'"Top' + b"\n" * (lines - 1) + b'Bottom"'))
        return page.text.count('<li class="row"')

    assert [rows_shown(200), rows_shown(201)] == [1, 2]


def test_an_eleventh_wrong_key(client):
    elsewhere = {"X-Forwarded-For": "192.0.2.1"}  # only a label, so that this test locks no other out
    replies = [client.post("/sign-in", data={"key": "wrong"}, headers=elsewhere) for _ in range(11)]
    assert [reply.status_code for reply in replies] == [401] * 10 + [429]
    assert "Too many wrong keys. Try again in 5 minutes." in text_of(replies[-1])
