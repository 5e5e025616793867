"""Reads how to reach a tenant's resources. Each table is read alone, so that any of them may be refused."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from http import HTTPStatus
from uuid import UUID

from weatherwyze.dataverse.client import Dataverse, Json
from weatherwyze.dataverse.errors import DataverseError
from weatherwyze.dataverse.queries import IDS_PER_QUERY, zulu
from weatherwyze.domain.words import folded
from weatherwyze.people.crew_details import BadDetail, read_detail

SUPERVISOR = ("supervisor_name", "supervisor_phone", "supervisor_email")
CONTACT = ("phone", "email", "language")
REACHED_THROUGH = "reached_through"  # among a crew's details, the id of the leader who lends it their own

_CREW, _LEADER = 6, 192350000
_LANGUAGES = {1033: "en", 1036: "fr", 3084: "fr"}
_REFUSALS = (HTTPStatus.BAD_REQUEST, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND)

# By the field of a crew. None is blank in the tenant; one that could not be read is left out.
CrewDetails = dict[str, str | None]


@dataclass
class TenantCrews:
    details: dict[str, CrewDetails] = field(default_factory=dict)  # by name
    refusals: dict[str, str] = field(default_factory=dict)  # by table
    unusable: list[str] = field(default_factory=list)  # resources with a detail that cannot be used
    namesakes: list[str] = field(default_factory=list)


async def read_crews(dataverse: Dataverse, now: datetime) -> TenantCrews:
    return await _Reader(dataverse, TenantCrews()).read(now)


@dataclass
class _Reader:
    dataverse: Dataverse
    found: TenantCrews

    async def read(self, now: datetime) -> TenantCrews:
        columns = "name,resourcetype,_userid_value,_contactid_value"
        listed = await self._rows("bookableresources", columns, "statecode eq 0") or []
        resources = {row["bookableresourceid"]: row for row in listed}
        details = await self._contacts(resources)
        await self._add_territories(details)
        await self._add_leaders(details, resources, now)
        names = {
            key: name for key, row in resources.items() if (name := self._usable(row, "name", row["name"]))
        }
        counts = Counter(map(folded, names.values()))
        for key, name in names.items():
            if counts[folded(name)] == 1:
                self.found.details[name] = details[key]
            elif name not in self.found.namesakes:
                # A booking names its crew, so either number could send a Stop to the wrong person.
                self.found.namesakes.append(name)
                self.found.details[name] = dict.fromkeys((*CONTACT, "territory", *SUPERVISOR))
        return self.found

    async def _contacts(self, resources: dict[str, Json]) -> dict[str, CrewDetails]:
        user_ids = [row["_userid_value"] for row in resources.values()]
        contact_ids = [row["_contactid_value"] for row in resources.values()]
        users = await self._by_id("systemusers", "systemuserid", "mobilephone,internalemailaddress", user_ids)
        settings = await self._by_id("usersettingscollection", "systemuserid", "uilanguageid", user_ids)
        contacts = await self._by_id("contacts", "contactid", "mobilephone,emailaddress1", contact_ids)
        primary = await self._rows("bookableresources", "msdyn_primaryemail", "statecode eq 0")
        own_emails = {row["bookableresourceid"]: row["msdyn_primaryemail"] for row in primary or ()}
        found = {}
        for key, row in resources.items():
            user, contact = row["_userid_value"], row["_contactid_value"]
            # None when the row is refused or hidden.
            person = users.get(user) if user else contacts.get(contact) if contact else {}
            setting = settings.get(user) if user else {}
            given: CrewDetails = {}
            if person is not None:
                given["phone"] = person.get("mobilephone")
                given["email"] = person.get("internalemailaddress") or person.get("emailaddress1")
            if own_emails.get(key):
                given["email"] = own_emails[key]
            if setting is not None:
                given["language"] = _LANGUAGES.get(setting.get("uilanguageid", 0))
            found[key] = {name: self._usable(row, name, text) for name, text in given.items()}
        return found

    async def _add_territories(self, details: dict[str, CrewDetails]) -> None:
        columns = "_msdyn_resource_value,_msdyn_territory_value"
        links = await self._rows("msdyn_resourceterritories", columns, "statecode eq 0")
        territories = await self._rows("territories", "name")
        if links is None or territories is None:
            return
        names = {row["territoryid"]: self._usable(row, "territory", row["name"]) for row in territories}
        named = [
            (name, link["_msdyn_resource_value"])
            for link in links
            if (name := names.get(link["_msdyn_territory_value"]))
        ]
        first = {resource: name for name, resource in sorted(named, key=lambda pair: pair[0], reverse=True)}
        for key, each in details.items():
            each["territory"] = first.get(key)

    async def _add_leaders(
        self, details: dict[str, CrewDetails], resources: dict[str, Json], now: datetime
    ) -> None:
        """A crew is reached through today's leader, who is also its members' supervisor."""
        columns = "_parentresource_value,_childresource_value,msdyn_crewmembertype"
        today = f"statecode eq 0 and fromdate le {zulu(now)} and todate gt {zulu(now)}"
        groups = await self._rows("bookableresourcegroups", columns, today)
        crews = {key for key, row in resources.items() if row["resourcetype"] == _CREW}
        if groups is None:
            for crew in crews:
                details[crew] = {k: v for k, v in details[crew].items() if v or k not in CONTACT}
            return
        members: list[tuple[str, str]] = []
        leaders: dict[str, str] = {}
        for row in groups:
            # Which side is the crew is not documented, so its type decides.
            sides = {row["_parentresource_value"], row["_childresource_value"]} & resources.keys()
            if len(sides & crews) == len(sides - crews) == 1:
                members.append(((sides & crews).pop(), (sides - crews).pop()))
                if row["msdyn_crewmembertype"] == _LEADER:
                    leaders.setdefault(*members[-1])
        for each in details.values():
            each |= dict.fromkeys(SUPERVISOR)
        for crew, leader in leaders.items():
            own = {k: v for k, v in details[crew].items() if v or k not in CONTACT}
            details[crew] = {k: v for k, v in details[leader].items() if k in CONTACT} | own
            details[crew][REACHED_THROUGH] = leader
        for crew, member in members:
            if (leader := leaders.get(crew, member)) != member:
                theirs = {"name": self._usable({}, "name", resources[leader]["name"])} | details[leader]
                for name in SUPERVISOR:
                    details[member].pop(name, None)
                    if (source := name.removeprefix("supervisor_")) in theirs:
                        details[member][name] = theirs[source]

    def _usable(self, row: Json, name: str, text: str | None) -> str | None:
        try:
            return read_detail(name, text) if text else None
        except BadDetail:
            if row:
                self.found.unusable.append(f"{row['name']!r:.60} ({name})")
            return None

    async def _by_id(self, table: str, key: str, columns: str, ids: Iterable[str | None]) -> dict[str, Json]:
        wanted = sorted({UUID(each) for each in ids if each})
        found: dict[str, Json] = {}
        for first in range(0, len(wanted), IDS_PER_QUERY):
            named = " or ".join(f"{key} eq {each}" for each in wanted[first : first + IDS_PER_QUERY])
            if (rows := await self._rows(table, f"{key},{columns}", named)) is None:
                break
            found |= {row[key]: row for row in rows}
        return found

    async def _rows(self, table: str, columns: str, condition: str = "") -> list[Json] | None:
        try:
            return await self.dataverse.rows(table, columns, condition)
        except DataverseError as error:
            if error.status not in _REFUSALS:
                raise
            self.found.refusals[table] = str(error)
            return None
