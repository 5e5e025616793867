"""Tries a tenant's set-up one step at a time, and says what to change. It writes nothing."""

from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from weatherwyze.dataverse.client import Dataverse
from weatherwyze.dataverse.columns import HEARTBEAT_COLUMNS, TILE_COLUMNS, TileColumn, column_id
from weatherwyze.dataverse.crew_reading import read_crews
from weatherwyze.dataverse.errors import DataverseError
from weatherwyze.dataverse.queries import BOOKINGS, bookings_in
from weatherwyze.dataverse.rows import readings
from weatherwyze.dataverse.sync import require_privilege, rolling_week, unreadable_remark, who_am_i
from weatherwyze.dataverse.synced import Reading
from weatherwyze.domain.booking import CLOSED, Booking, WorkOrder
from weatherwyze.domain.policy import Policy
from weatherwyze.geo.sites import ELSEWHERE_KM, site_of_booking

_SIGN_IN = "Check the tenant id, the client id and the secret (its value, not its id; secrets expire)."
_USER = "Check the environment's address, and add the app to it as an application user with a role."
_ROLE = "Run `weatherwyze dataverse setup`, and give the application user the WeatherWyze role."
_READ = f"Install Field Service. {_ROLE}"
_COLUMNS = "Run `weatherwyze dataverse setup`."
_CREW_DETAILS = {
    "phone": "a phone",
    "email": "an e-mail address",
    "language": "a language",
    "territory": "a territory",
    "supervisor_name": "a crew leader",
}
_MOST_NAMED = 10


class Finding(NamedTuple):
    step: str
    outcome: Literal["ok", "warning", "failed"]
    detail: str
    advice: str = ""


@dataclass
class Diagnosis:
    dataverse: Dataverse
    policy: Policy
    now: datetime
    write_back: bool
    heartbeat: bool = False

    async def findings(self) -> AsyncIterator[Finding]:
        """Ends at the first failure, since each step needs those before it."""
        found: list[Reading] = []
        steps: list[tuple[str, Callable[[], Awaitable[str]], str]] = [
            ("Sign in", self._sign_in, _SIGN_IN),
            ("Application user", self._user, _USER),
            ("Read privilege", lambda: self._privilege("Read"), _READ),
            ("Bookings", lambda: self._bookings(found), _READ),
        ]
        if self.write_back:
            steps.append(("Tile columns", lambda: self._columns(TILE_COLUMNS), _COLUMNS))
            steps.append(("Write privilege", lambda: self._privilege("Write"), _ROLE))
        if self.write_back and self.heartbeat:
            steps.append(("Heartbeat columns", lambda: self._columns(HEARTBEAT_COLUMNS), _COLUMNS))
            steps.append(("Heartbeat privilege", self._heartbeat_privilege, _ROLE))
        for step, attempt, advice in steps:
            try:
                yield Finding(step, "ok", await attempt())
            except DataverseError as error:
                yield Finding(step, "failed", str(error), advice)
                return
        for warning in self._warnings(found):
            yield warning
        for name, optional in (("Customers and machines", self._machines), ("Crews", self._crews)):
            try:
                for finding in await optional():
                    yield finding
            except DataverseError as error:
                yield Finding(name, "warning", str(error), f"Bookings still sync, without these. {_ROLE}")

    async def _sign_in(self) -> str:
        await self.dataverse.sign_in.token()
        return "Microsoft Entra gave a token"

    async def _user(self) -> str:
        return str(await who_am_i(self.dataverse))

    async def _privilege(self, right: str) -> str:
        await require_privilege(self.dataverse, right)
        return "on every booking"

    async def _bookings(self, found: list[Reading]) -> str:
        async for rows in self.dataverse.pages(BOOKINGS, bookings_in(rolling_week(self.now), tiles=False)):
            found += readings(rows, self.now)
        return f"{len(found)} in the coming week or under way"

    async def _heartbeat_privilege(self) -> str:
        await require_privilege(self.dataverse, "Write", "BookingStatus")
        return "on every booking status"

    async def _columns(self, columns: tuple[TileColumn, ...]) -> str:
        if missing := [each.name for each in columns if not await column_id(self.dataverse, each)]:
            raise DataverseError(f"the table {columns[0].table} has no {', '.join(missing)}")
        return ", ".join(column.name for column in columns)

    async def _machines(self) -> list[Finding]:
        query = bookings_in(rolling_week(self.now), tiles=False, assets=True)
        found = [
            reading.details
            async for rows in self.dataverse.pages(BOOKINGS, query)
            for reading in readings(rows, self.now)
            if reading.order
        ]
        findings = []
        for step, kind, find in (
            ("Customers", "account", self.policy.find_customers),
            ("Machines", "asset", self.policy.find_equipment),
        ):
            names = [name for each in found if kind in each and (name := each[kind].name)]
            known = sum(bool(find(name)) for name in names)
            findings.append(
                Finding(step, "ok", f"bookings with an {kind}: {len(names)}; in the policy: {known}")
            )
        if hidden := sum("asset" not in each for each in found):
            findings.append(
                Finding("Machines", "warning", f"bookings whose asset is hidden: {hidden}", _ROLE)
            )
        return findings

    async def _crews(self) -> list[Finding]:
        found = await read_crews(self.dataverse, self.now)
        counts = (
            f"{words}: {sum(bool(each.get(field)) for each in found.details.values())}"
            for field, words in _CREW_DETAILS.items()
        )
        findings = [Finding("Crews", "ok", f"resources: {len(found.details)}; with {', '.join(counts)}")]
        for table, cause in found.refusals.items():
            advice = f"Type what it holds on the Crews page, or else: {_ROLE}"
            findings.append(Finding("Crews", "warning", f"{table} cannot be read: {cause}", advice))
        for what, names, advice in (
            ("details that cannot be used", found.unusable, "Correct them in Dynamics."),
            ("names that resources share", found.namesakes, "Rename them. Until then they get no details."),
        ):
            if names:
                findings.append(
                    Finding("Crews", "warning", f"{what}: {', '.join(names[:_MOST_NAMED])}", advice)
                )
        return findings

    def _warnings(self, found: list[Reading]) -> list[Finding]:
        """What would leave tiles grey, or wrong, although the connection works."""
        warnings = []
        if unreadable := [reading for reading in found if reading.problem]:
            advice = "Correct these bookings, or the role. Until then they get no Go."
            warnings.append(Finding("Rows", "warning", unreadable_remark(unreadable), advice))
        jobs = [(r.booking, r.order) for r in found if r.booking and r.booking.progress not in CLOSED]
        if doubtful := [booking for booking, order in jobs if site_of_booking(booking, order).doubt]:
            detail = f"bookings with no site that can get a Go: {len(doubtful)}, such as {doubtful[0].id}"
            advice = "Give their work orders coordinates or a full postal code, in the US or Canada."
            warnings.append(Finding("Sites", "warning", detail, advice))
        if moved := {order.id for job, order in jobs if order and _far_from_its_code(job, order)}:
            detail = (
                f"work orders whose coordinates are over {ELSEWHERE_KM:.0f} km from their postal code: "
                f"{len(moved)}, such as {min(moved)}"
            )
            advice = (
                "Both places are checked, and the worse counts. If the address is right, geocode it again."
            )
            warnings.append(Finding("Coordinates", "warning", detail, advice))
        works = (self.policy.work_for(None, o.incident_type, o.work_order_type) for _, o in jobs if o)
        if unmapped := Counter(work.name or "no type" for work in works if not work.mapped):
            names = ", ".join(f"{name} ({count})" for name, count in unmapped.most_common(_MOST_NAMED))
            advice = "Add each to the `aliases` of a kind of work in the policy."
            warnings.append(Finding("Kinds of work", "warning", f"not in the policy: {names}", advice))
        return warnings


def _far_from_its_code(booking: Booking, order: WorkOrder) -> bool:
    second = site_of_booking(booking, order).second_place
    return second is not None and not second.doubt
