"""$filter, against a plain Python reading of the same rows."""

import operator
from datetime import timedelta, timezone
from itertools import cycle
from uuid import UUID

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.harness import HOUR, NOW, SOON
from tests.support.odata import BOOKINGS, ID, listed, refusal
from weatherwyze.bookings.edits import put_bookings, put_work_orders
from weatherwyze.domain.booking import Booking, WorkOrder

pytestmark = pytest.mark.anyio
# The examples only read, so they can share a database.
reading_only = settings(max_examples=120, suppress_health_check=list(HealthCheck))

NAMES = [None, "", "Roof", "roof", "roofs", "o'brien", "100%", "a_b", "axb", "not(", "in (x)", "\\", "/"]
ORDER_ROWS = [WorkOrder(UUID(int=0xA0 + n), name) for n, name in enumerate(["north", "south", None])]
ORDERS_BY_ID = {order.id: order for order in ORDER_ROWS}
ROWS = [
    Booking(UUID(int=n + 1), SOON + n % 4 * HOUR, SOON + 9 * HOUR, name, order, latitude=latitude)
    for n, (name, order, latitude) in enumerate(
        zip(NAMES * 2, cycle([None, *ORDERS_BY_ID]), cycle([None, -1.5, 0, 42, 42.25]))
    )
]
WORDS = st.sampled_from(["", "north", "roof", "ROOFS", "p"])
PIECES = st.sampled_from([*filter(None, NAMES), "", "%", "_", "'", "OO", "th"])
OFFSETS = st.sampled_from([timezone(timedelta(minutes=minutes)) for minutes in (0, -210, 120)])
TIMES = st.builds(lambda n, zone: (SOON + n * HOUR).astimezone(zone), st.integers(-1, 4), OFFSETS)
ORDERINGS = {"lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}
SEARCHES = {"contains": str.__contains__, "startswith": str.startswith, "endswith": str.endswith}
READ = {
    "name": lambda booking: booking.name,
    "starttime": lambda booking: booking.start,
    "msdyn_latitude": lambda booking: booking.latitude,
    "_msdyn_workorder_value": lambda booking: booking.work_order_id,
    "msdyn_workorder/msdyn_name": lambda b: b.work_order_id and ORDERS_BY_ID[b.work_order_id].name,
}
VALUES = {
    "name": PIECES,
    "starttime": TIMES,
    "msdyn_latitude": st.sampled_from([-1.5, 0, 42, 42.25, 10**30]),
    "_msdyn_workorder_value": st.sampled_from(list(ORDERS_BY_ID)),
    "msdyn_workorder/msdyn_name": WORDS,
}


def written(value):
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return "null" if value is None else value.isoformat() if hasattr(value, "isoformat") else str(value)


def folded(value):
    return value.lower() if isinstance(value, str) else value


@st.composite
def conditions(draw):
    """A condition's text, and a function that says whether a booking meets it."""
    column = draw(st.sampled_from(list(READ)))
    verbs = [
        "eq",
        "ne",
        "in",
        *(ORDERINGS if column != "name" else ()),
        *(SEARCHES if "name" in column else ()),
    ]
    verb = draw(st.sampled_from(verbs))

    def held(booking):
        return folded(READ[column](booking))

    if verb == "in":
        values = draw(st.lists(VALUES[column] | st.none(), min_size=1, max_size=3))
        return f"{column} in ({','.join(map(written, values))})", lambda b: held(b) in map(folded, values)
    if verb in ("eq", "ne"):
        value = draw(VALUES[column] | st.none())
        return f"{column} {verb} {written(value)}", lambda b: (held(b) == folded(value)) == (verb == "eq")
    value, test = draw(VALUES[column]), (ORDERINGS | SEARCHES)[verb]
    text = f"{verb}({column},{written(value)})" if verb in SEARCHES else f"{column} {verb} {written(value)}"
    return text, lambda b: held(b) is not None and test(held(b), folded(value))


def joined(parts):
    return st.one_of(
        st.builds(lambda a: (f"not({a[0]})", lambda b: not a[1](b)), parts),
        st.builds(lambda a, c: (f"({a[0]} and {c[0]})", lambda b: a[1](b) and c[1](b)), parts, parts),
        st.builds(lambda a, c: (f"({a[0]} or {c[0]})", lambda b: a[1](b) or c[1](b)), parts, parts),
    )


@pytest.fixture
async def client(harness_on_each_database):
    database = harness_on_each_database.service.database
    await database.write(put_work_orders, ORDER_ROWS, NOW)
    await database.write(put_bookings, ROWS, NOW)
    return harness_on_each_database.client()


async def matching(client, text):
    return [UUID(each[ID]).int for each in await listed(client, filter=text, select=ID)]


@reading_only
@given(condition=st.recursive(conditions(), joined, max_leaves=5))
@pytest.mark.slow
async def test_a_filter_finds_what_python_finds(client, condition):
    text, holds = condition
    assert await matching(client, text) == [booking.id.int for booking in ROWS if holds(booking)]


SCRAPS = [
    *READ,
    "wwz_status",
    "wwz_synced",
    " eq ",
    " gt ",
    " in ",
    " and ",
    " add ",
    "not ",
    *"(),/:='{}-\0",
]
SCRAPS += [
    "contains",
    "any",
    "x.y",
    "null",
    "true",
    "1e999",
    "٣",
    "'x'",
    "2027-02-31",
    "9999-12-31T23:59-12:00",
]


@reading_only
@given(text=st.lists(st.sampled_from(SCRAPS) | st.text(max_size=3), max_size=8).map("".join))
@pytest.mark.slow
async def test_no_text_is_a_server_error(client, text):
    for option, value in (("$filter", text), ("$filter", f"name eq {text}"), ("$orderby", text)):
        reply = await client.get(BOOKINGS, params={option: value, "$top": 0})
        assert reply.status_code == 200 or refusal(reply)


async def test_spellings_and_precedence(client):
    first = ROWS[0].id
    for text, expected in {
        f"{ID} eq {{{first}}}": [1],
        f"{ID} eq '{{{first}}}'": [1],
        f" {ID} in({first}) ": [1],
        f"{UUID(int=3)} gt {ID}": [1, 2],
        "name eq 'a_b' or name eq 'axb' and starttime lt 2027-03-02": [8, 21],
        "name eq 'a_b' and starttime gt 2027-03-02T17:30Z": [8],
        "wwz_synced eq true or wwz_fieldservicestatus ne 690970000": [],
    }.items():
        assert await matching(client, text) == expected, text


async def test_filters_at_the_limits_run(client):
    deep = "contains(wwz_summary,'zebra')"
    for level in range(25):
        deep = f"{'wwz_summary eq null or' if level % 2 else 'wwz_status ne null and'} {deep}"
        deep = f"({deep})" if level < 24 else deep
    for text in (deep, " or ".join(["name eq 'zebra'"] * 500), f"contains(name,'{'🌩' * 4000}')"):
        assert await matching(client, text) == []


@pytest.mark.slow
async def test_refusals_name_their_cause(harness):
    client = harness.client()
    for text, cause in {
        "": "ends too soon",
        "name eq 'a' garbage": "garbage",
        "Name eq 'a'": "no column 'Name'",
        "status eq 'go'": "no column 'status'",
        "msdyn_WorkOrder/msdyn_name eq 'a'": "no column",
        "name eq 4": "text in single quotes",
        "name eq 'a\0'": "not valid",
        "msdyn_latitude lt 1e999": "not valid",
        "starttime gt 2027-03-02T10:00:00": "offset",
        "starttime gt 2027-02-31T10:00:00Z": "not valid",
        "starttime gt 2027-03-02T10:00:00 02:00": "%2B",
        "starttime gt null": "eq and ne",
        f"{ID} eq 'nope'": "GUID",
        "contains(starttime,'a')": "text column",
        "Microsoft.Dynamics.CRM.Today(PropertyName='starttime')": "not supported",
        "x.f(a=1,b=2,c=3)": "not supported",
        "msdyn_latitude add 1 eq 2": "compares a column",
        "a/" * 3000 + "a eq 1": "$filter",
        "(" * 26 + "name eq 'a'" + ")" * 26: "nested more than 25",
        "not " * 2000 + "contains(name,'a')": "nested more than 25",
        " or ".join(["name eq 'a'"] * 501): "500 conditions",
        f"name eq '{'a' * 10_000}'": "10,000 characters",
    }.items():
        assert cause in refusal(await client.get(BOOKINGS, params={"$filter": text})), text[:60]
