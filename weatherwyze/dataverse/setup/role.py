"""The security role with which the service runs."""

from http import HTTPStatus

from weatherwyze.dataverse.client import Dataverse
from weatherwyze.dataverse.columns import BOOKING_TABLE, ORDER_TABLE, STATUS_TABLE
from weatherwyze.dataverse.errors import DataverseError
from weatherwyze.dataverse.setup.installer import PLANNED, Component, Installer, Table, bind

ROLE = "WeatherWyze"

_ROLES, _UNITS = Table("roles", "roleid", Component.ROLE), Table("businessunits", "businessunitid")
_WRITTEN = (BOOKING_TABLE, STATUS_TABLE)
_READ = (
    *(*_WRITTEN, ORDER_TABLE, "bookableresource", "account", "msdyn_functionallocation"),
    *("msdyn_incidenttype", "msdyn_workordertype", "systemuser", "role"),
)
# These give machines and crews' details. Bookings sync without them.
_READ_IF_THERE = (
    *("msdyn_customerasset", "contact", "usersettings", "territory"),
    *("msdyn_resourceterritory", "bookableresourcegroup"),
)


async def needed_privileges(dataverse: Dataverse) -> dict[str, str]:
    """Their names, by id. Each table is asked, since a privilege's name does not follow from the table's."""
    needed: dict[str, str] = {}
    for table in (*_READ, *_READ_IF_THERE):
        try:
            found = await dataverse.get(
                f"EntityDefinitions(LogicalName='{table}')", {"$select": "Privileges"}
            )
        except DataverseError as error:
            if error.status != HTTPStatus.NOT_FOUND:
                raise
            if table in _READ:
                raise DataverseError(f"the environment has no table {table}: install Field Service") from None
            continue
        rights = ("Read", "Write") if table in _WRITTEN else ("Read",)
        needed |= {
            each["PrivilegeId"]: each["Name"]
            for each in found["Privileges"]
            if each["PrivilegeType"] in rights
        }
    return needed


async def install_role(installer: Installer, needed: dict[str, str]) -> None:
    """It only adds privileges: an administrator may have given more, for other plug-ins' sake."""
    root = await installer.required("root business unit", _UNITS, "_parentbusinessunitid_value eq null")
    role = await installer.ensure(
        f"role {ROLE}",
        _ROLES,
        f"name eq '{ROLE}' and _businessunitid_value eq {root}",
        {"name": ROLE},
        once=bind("businessunitid", _UNITS, root),
    )
    missing = await _missing(installer.dataverse, role, needed)
    if missing and not installer.plan_only:
        privileges = [{"PrivilegeId": key, "Depth": "Global"} for key in missing]
        action = f"roles({role})/Microsoft.Dynamics.CRM.AddPrivilegesRole"
        await installer.dataverse.post(action, {"Privileges": privileges})
        if refused := await _missing(installer.dataverse, role, needed):
            raise DataverseError(f"the role did not take {', '.join(refused.values())}")
    installer.report("create" if missing else "keep", f"privileges {', '.join((missing or needed).values())}")


async def _missing(dataverse: Dataverse, role: str, needed: dict[str, str]) -> dict[str, str]:
    if role == PLANNED:
        return needed
    reply = await dataverse.get(f"RetrieveRolePrivilegesRole(RoleId={role})")
    held = {each["PrivilegeId"] for each in reply["RolePrivileges"] if each["Depth"] == "Global"}
    return {key: name for key, name in needed.items() if key not in held}
