"""Everything that WeatherWyze puts in a tenant, in the order in which it is needed."""

from base64 import b64encode
from importlib.resources import files

from weatherwyze.dataverse.client import Json
from weatherwyze.dataverse.columns import HEARTBEAT_COLUMNS, TILE_COLUMNS, column_id
from weatherwyze.dataverse.errors import DataverseError
from weatherwyze.dataverse.setup.assembly import Assembly
from weatherwyze.dataverse.setup.installer import (
    IN_SOLUTION,
    PLANNED,
    SOLUTION,
    Component,
    Installer,
    Table,
    bind,
)
from weatherwyze.dataverse.setup.role import ROLE, install_role, needed_privileges
from weatherwyze.dataverse.setup.steps import CUSTOM_API, Callback, install_plugin, install_webhook
from weatherwyze.domain.words import Language

SHIPPED = files("weatherwyze.dataverse") / "shipped"

_PUBLISHERS, _SOLUTIONS = Table("publishers", "publisherid"), Table("solutions", "solutionid")
_CUSTOM_APIS = Table("customapis", "customapiid", Component.CUSTOM_API)
_WEB_RESOURCES = Table("webresourceset", "webresourceid", Component.WEB_RESOURCE)
_RULE = "wwz_/booking_rule.js"
_TIME, _TEXT, _GUID = 1, 10, 12
_UNBOUND, _ANY_STEP, _SCRIPT = 0, 2, 3


async def install(
    installer: Installer, callback: Callback | None, assembly: Assembly | None, language: Language
) -> list[str]:
    """Returns what is left to do by hand. It deletes nothing, and a second run finishes a broken one."""
    privileges = await needed_privileges(installer.dataverse)
    solution = await _solution(installer)
    await _columns(installer)
    await install_role(installer, privileges)
    await _custom_api(installer)
    await _booking_rule(installer)
    if callback:
        await install_webhook(installer, callback)
        if assembly:
            await install_plugin(installer, assembly, callback, language)
    outside = await installer.gather(solution)
    template = (SHIPPED / "tile.html").read_text(encoding="utf-8").rstrip()
    left = [
        f"Give the application user the {ROLE} role, and take System Administrator away.",
        "In each schedule board's settings, under Schedule Types, Work Order, turn on Custom booking "
        f"template and paste this. Its colours need Disable Sanitizing HTML Templates.\n\n{template}\n",
        "Once every board has that template, and any view or flow that reads a Go also reads the booking "
        "status's wwz_liveuntil, set WEATHERWYZE_DATAVERSE_WRITE_BACK and "
        "WEATHERWYZE_DATAVERSE_HEARTBEAT to true, and run `weatherwyze dataverse test`.",
    ]
    if installer.disabled:
        steps = "; ".join(installer.disabled)
        left.append(f"These steps are disabled. Unless that is meant, enable them in the solution: {steps}.")
    if outside:
        left.append(f"The solution does not list these; add them before you export it: {', '.join(outside)}.")
    if not callback:
        left.append(
            "For the webhook, set WEATHERWYZE_PUBLIC_URL and WEATHERWYZE_DATAVERSE_KEY, and run this again."
        )
    if not assembly:
        return [*left, "For the plug-in, build it and run this again with --plugin."]
    return [
        *left,
        f"Optional: add a booking rule with the web resource {_RULE} and the method WeatherWyze.validate. "
        "Any rule disables business process flows and other onSave scripts on the booking form.",
    ]


async def _solution(installer: Installer) -> str:
    publisher = await installer.ensure(
        "publisher wwz",
        _PUBLISHERS,
        "customizationprefix eq 'wwz'",
        {"customizationprefix": "wwz"},
        once={
            "uniquename": "weatherwyze",
            "friendlyname": "WeatherWyze",
            "customizationoptionvalueprefix": 79979,
        },
    )
    return await installer.ensure(
        f"solution {SOLUTION}",
        _SOLUTIONS,
        f"uniquename eq '{SOLUTION}'",
        {"uniquename": SOLUTION},
        once={"friendlyname": SOLUTION, "version": "1.0.0.0"} | bind("publisherid", _PUBLISHERS, publisher),
    )


async def _columns(installer: Installer) -> None:
    """It alters none that exists.

    A new column publishes itself. Publishing its table would also publish other people's drafts.
    """
    dataverse = installer.dataverse
    match await dataverse.rows("organizations", "languagecode"):
        case [{"languagecode": int(language)}]:  # a label must be given in it
            pass
        case _:
            raise DataverseError("the environment does not give its base language")
    for column in (*TILE_COLUMNS, *HEARTBEAT_COLUMNS):
        label = f"column {column.table}.{column.name}"
        key = found = await column_id(dataverse, column)
        if not (found or installer.plan_only):
            await dataverse.post(column.attributes, column.definition(language), IN_SOLUTION)
            if not (key := await column_id(dataverse, column)):
                raise DataverseError(f"{label} does not read back; run this again")
        installer.note("keep" if found else "create", label, key or PLANNED, Component.COLUMN)


async def _custom_api(installer: Installer) -> None:
    """It has no plug-in type of its own: only a step can hold the key."""

    def named(name: str, kind: int) -> Json:
        return {
            "uniquename": name,
            "name": f"{CUSTOM_API}.{name}",
            "displayname": name,
            "description": name,
            "type": kind,
        }

    asked = (named("RequirementId", _GUID), named("Start", _TIME), named("End", _TIME))
    definition = {
        "name": CUSTOM_API,
        "displayname": "Check Weather",
        "description": "Checks the weather for a requirement, between two times.",
        "bindingtype": _UNBOUND,
        "isfunction": False,
        "isprivate": False,
        "allowedcustomprocessingsteptype": _ANY_STEP,
        "CustomAPIRequestParameters": [each | {"isoptional": False} for each in asked],
        "CustomAPIResponseProperties": [named("Status", _TEXT), named("Summary", _TEXT)],
    }
    await installer.ensure(
        f"custom API {CUSTOM_API}",
        _CUSTOM_APIS,
        f"uniquename eq '{CUSTOM_API}'",
        {"uniquename": CUSTOM_API},
        once=definition,
    )


async def _booking_rule(installer: Installer) -> None:
    """Only its script. The rule itself is the administrator's choice, since it disables other things."""
    content = b64encode((SHIPPED / "booking_rule.js").read_bytes()).decode()
    label, named = f"web resource {_RULE}", f"name eq '{_RULE}'"
    once = {"name": _RULE, "displayname": "WeatherWyze booking rule", "webresourcetype": _SCRIPT}

    async def publish(key: str) -> None:
        parts = f"<webresources><webresource>{key}</webresource></webresources>"
        await installer.dataverse.post(
            "PublishXml", {"ParameterXml": f"<importexportxml>{parts}</importexportxml>"}
        )

    # A new script is read back only once it is published.
    await installer.ensure(label, _WEB_RESOURCES, named, {"content": content}, once=once, publish=publish)
