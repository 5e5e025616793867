"""Short ways to call the booking API."""

from datetime import UTC
from uuid import uuid4

from tests.support.harness import DETROIT, HOUR, SOON
from weatherwyze.demo.weather import Conditions

ROOT = "/api/data/v9.2"
BOOKINGS, ORDERS = f"{ROOT}/bookableresourcebookings", f"{ROOT}/msdyn_workorders"
ID, BIND = "bookableresourcebookingid", "msdyn_workorder@odata.bind"


def gale(latitude, longitude, hour):
    return Conditions(wind_kmh=70, gust_kmh=100)


def zulu(moment):
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


def hours(start=SOON):
    return {"starttime": zulu(start), "endtime": zulu(start + 4 * HOUR)}


async def patch(client, table, key, columns):
    reply = await client.patch(f"{table}({key})", json=columns)
    assert reply.status_code == 204, reply.text


async def book(client, order_columns=None, **columns):
    """Returns the ids of a new booking and its work order: roofing in Detroit, unless told otherwise."""
    booking, order = uuid4(), uuid4()
    site = {"msdyn_latitude": DETROIT[0], "msdyn_longitude": DETROIT[1], "wwz_work": "roofing"}
    await patch(client, ORDERS, order, site | (order_columns or {}))
    await patch(client, BOOKINGS, booking, hours() | {BIND: f"/msdyn_workorders({order})"} | columns)
    return booking, order


async def row(client, key, table=BOOKINGS):
    reply = await client.get(f"{table}({key})")
    assert reply.status_code == 200, reply.text
    return reply.json()


async def listed(client, table=BOOKINGS, **options):
    reply = await client.get(table, params={f"${name}": value for name, value in options.items()})
    assert reply.status_code == 200, reply.text
    return reply.json()["value"]


def refusal(reply, status=400):
    """The message of an error in Dataverse's shape."""
    assert reply.status_code == status, reply.text
    assert reply.json()["error"].keys() == {"code", "message"}
    return reply.json()["error"]["message"]
