"""Makes one part at a time exist as it should, reads it back, and keeps it in the solution."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal, NamedTuple

from weatherwyze.dataverse.client import Dataverse, Json
from weatherwyze.dataverse.errors import DataverseError

SOLUTION = "WeatherWyze"
IN_SOLUTION = {"MSCRM.SolutionUniqueName": SOLUTION}
PLANNED = "00000000-0000-0000-0000-000000000000"  # the id, in a plan, of a part that is still to be made

Action = Literal["create", "update", "keep"]


class Component(IntEnum):
    """Dataverse's numbers for the kinds of part that a solution lists."""

    COLUMN = 2
    ROLE = 20
    WEB_RESOURCE = 61
    ASSEMBLY = 91
    STEP = 92
    WEBHOOK = 95
    CUSTOM_API = 0  # its number differs between environments


class Table(NamedTuple):
    entity_set: str
    key: str
    component: Component | None = None


@dataclass
class Installer:
    dataverse: Dataverse
    plan_only: bool
    report: Callable[[Action, str], None]
    disabled: list[str] = field(default_factory=list, init=False)  # the steps that are switched off
    _members: dict[str, tuple[Component, str]] = field(default_factory=dict, init=False)

    async def ensure(
        self,
        label: str,
        table: Table,
        condition: str,
        values: Json,
        *,
        once: Json | None = None,
        secret: Json | None = None,
        publish: Callable[[str], Awaitable[None]] | None = None,
    ) -> str:
        """The id of the row that meets `condition`, so that one made by hand is taken over and not doubled.

        `values` are kept up to date. `once` is sent only to create. `secret` cannot be read, and
        is always sent.
        """
        found = await self.find(table, condition, ",".join(values))
        changes = _changes(found, values) | (secret or {})
        action: Action = "create" if found is None else "update" if changes else "keep"
        if action != "keep" and not self.plan_only:
            headers = IN_SOLUTION if table.component is not None else {}
            try:
                if found is None:
                    await self.dataverse.post(table.entity_set, changes | (once or {}), headers)
                else:
                    await self.dataverse.patch(f"{table.entity_set}({found[table.key]})", changes, headers)
            except DataverseError as error:
                # A refusal may quote what was sent.
                cause = f"Dataverse answered {error.status}" if secret and error.status else error
                raise DataverseError(f"{label}: {cause}", error.status) from None
            if publish and (written := await self.find(table, condition)):
                await publish(written[table.key])
            found = await self.find(table, condition, ",".join(values))
            if found is None or _changes(found, values):
                raise DataverseError(f"{label} does not read back as it was written")
        return self.note(action, label, found[table.key] if found else PLANNED, table.component)

    async def find(self, table: Table, condition: str, columns: str = "") -> Json | None:
        if PLANNED in condition:
            return None
        rows = await self.dataverse.rows(table.entity_set, f"{table.key},{columns}".rstrip(","), condition)
        return rows[0] if rows else None

    async def required(self, label: str, table: Table, condition: str) -> str:
        """The id of a row that Dataverse itself provides."""
        if found := await self.find(table, condition):
            return str(found[table.key])
        raise DataverseError(f"the environment has no {label}")

    def note(self, action: Action, label: str, key: str, component: Component | None) -> str:
        self.report(action, label)
        if component is not None and key != PLANNED:
            self._members[key] = (component, label)
        return key

    async def gather(self, solution: str) -> list[str]:
        """Adds to the solution the parts that lie outside it. Returns those that it still does not list."""
        outside = await self._outside(solution)
        for key, (component, label) in outside.items():
            if component is Component.CUSTOM_API:
                continue
            if not self.plan_only:
                part = {"ComponentId": key, "ComponentType": component, "AddRequiredComponents": False}
                await self.dataverse.post("AddSolutionComponent", part | {"SolutionUniqueName": SOLUTION})
            self.report("update", f"solution, with {label}")
        return [] if self.plan_only else [label for _, label in (await self._outside(solution)).values()]

    async def _outside(self, solution: str) -> dict[str, tuple[Component, str]]:
        rows = await self.dataverse.rows("solutioncomponents", "objectid", f"_solutionid_value eq {solution}")
        inside = {row["objectid"] for row in rows}
        return {key: member for key, member in self._members.items() if key not in inside}


def bind(lookup: str, table: Table, key: str) -> Json:
    return {f"{lookup}@odata.bind": f"/{table.entity_set}({key})"}


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _changes(found: Json | None, values: Mapping[str, object]) -> Json:
    return {name: value for name, value in values.items() if found is None or found.get(name) != value}
