"""An invented Field Service tenant, served on 127.0.0.1, and the webhooks that it would send."""

from contextlib import contextmanager
from datetime import timedelta

from tests.support.fake_dataverse.entra import CLIENT_ID, SECRET, TENANT_ID, self_signed
from tests.support.fake_dataverse.tables import BOOKING, ORDER
from tests.support.fake_dataverse.web_api import FakeDataverse
from tests.support.loopback import loopback

DISPATCHER_ID = "d15ba7c4-0000-4000-8000-000000000004"
_NUMBERS = {
    "scheduled": (2, 690970000),
    "traveling": (2, 690970001),
    "on break": (2, 690970002),
    "in progress": (2, 690970003),
    "completed": (2, 690970004),
    "canceled": (3, 690970005),
    "proposed": (1, None),
    "called off": (3, None),
}


class FakeTenant(FakeDataverse):
    def __init__(self, clock):
        super().__init__(clock)
        # One name for all, since only the numbers may count.
        self.statuses = {
            meaning: self.put(
                "bookingstatus", name="Canceled", status=status, msdyn_fieldservicestatus=number
            )
            for meaning, (status, number) in _NUMBERS.items()
        }
        self._crew = self.put("bookableresource", name="Crew 4")

    def add_tile_columns(self):
        self.add_column("wwz_status", "String", 20)
        self.add_column("wwz_summary", "String", 400)
        self.add_column("wwz_validuntil", "DateTime")
        self.add_column("wwz_liveuntil", "DateTime", table="bookingstatus")
        self.add_column("wwz_expiry", "String", 400, table="bookingstatus")

    def book(self, place, start, hours=4, status="scheduled", incident="Roof repair", **columns):
        """Makes a booking with a work order of its own, and returns the booking's id."""
        order = self.put(
            ORDER,
            msdyn_name="00420",
            msdyn_latitude=place[0],
            msdyn_longitude=place[1],
            _msdyn_primaryincidenttype_value=self.put("msdyn_incidenttype", msdyn_name=incident),
        )
        usual = {
            "name": "Job",
            "starttime": start,
            "endtime": start + timedelta(hours=hours),
            "statecode": 0,
            "msdyn_worklocation": 690970000,
            "_resource_value": self._crew,
            "_bookingstatus_value": self.statuses[status],
            "_msdyn_workorder_value": order,
        }
        return self.put(BOOKING, **usual | columns)

    def edit(self, key, status=None, **columns):
        self.put(
            BOOKING, key, **columns, **({"_bookingstatus_value": self.statuses[status]} if status else {})
        )

    def delete(self, key):
        del self.rows[BOOKING][key]

    def order_of(self, key):
        return self.rows[BOOKING][key]["_msdyn_workorder_value"]

    def expiry(self, status):
        row = self.rows["bookingstatus"][self.statuses[status]]
        return row.get("wwz_liveuntil"), row.get("wwz_expiry")

    def live(self):
        """The bookings that a flow which follows the docs reads as a live Go or Caution."""
        now = f"{self.clock():%Y-%m-%dT%H:%M:%SZ}"
        beating = {
            key for key, row in self.rows["bookingstatus"].items() if row.get("wwz_liveuntil", "") > now
        }
        return {
            key
            for key, row in self.rows[BOOKING].items()
            if row.get("wwz_status") in ("live_go", "live_caution") and row["_bookingstatus_value"] in beating
        }

    def tile(self, key):
        return tuple(self.rows[BOOKING][key].get(n) for n in ("wwz_status", "wwz_summary", "wwz_validuntil"))


@contextmanager
def serving(tenant, folder, monkeypatch):
    """Serves it over HTTPS, and sets the environment as an administrator would."""
    certificate = folder / "loopback.pem"
    with loopback(tenant.handle, tls=self_signed(certificate)) as server:
        tenant.url = server.url
        environment = {
            "SSL_CERT_FILE": str(certificate),
            "REQUESTS_CA_BUNDLE": str(certificate),
            "no_proxy": "127.0.0.1",
            "WEATHERWYZE_DATAVERSE_URL": server.url,
            "WEATHERWYZE_DATAVERSE_AUTHORITY": server.url,
            "WEATHERWYZE_DATAVERSE_TENANT_ID": TENANT_ID,
            "WEATHERWYZE_DATAVERSE_CLIENT_ID": CLIENT_ID,
            "WEATHERWYZE_DATAVERSE_CLIENT_SECRET": SECRET,
        }
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        yield tenant


def webhook_payload(table, key, columns=(), message="Update", user=DISPATCHER_ID):
    """With `columns` None, it is what is left of a payload over 256 KB."""
    payload = {
        "Depth": 1,
        "InitiatingUserId": user,
        "MessageName": message,
        "Mode": 1,
        "OperationCreatedOn": "/Date(1803993000000-0500)/",
        "PrimaryEntityId": key,
        "PrimaryEntityName": table,
        "Stage": 40,
    }
    if columns is None:
        return payload
    contracts = "http://schemas.microsoft.com/xrm/2011/Contracts"
    target = {"__type": f"EntityReference:{contracts}", "Id": key, "LogicalName": table, "Name": None}
    if message != "Delete":
        attributes = [{"key": name, "value": "/Date(1803993000000)/"} for name in (*columns, "modifiedon")]
        target |= {"__type": f"Entity:{contracts}", "Attributes": attributes, "FormattedValues": []}
    images = {"ParentContext": None, "PreEntityImages": [], "PostEntityImages": []}
    return payload | images | {"InputParameters": [{"key": "Target", "value": target}]}
