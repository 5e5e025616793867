"""The webhook and the plug-in, with the steps that call them."""

import json
from base64 import b64encode
from typing import NamedTuple
from uuid import uuid4
from xml.sax.saxutils import quoteattr

from pydantic import SecretStr

from weatherwyze.dataverse.client import Json
from weatherwyze.dataverse.columns import BOOKING_TABLE, DECISIVE, ORDER_TABLE
from weatherwyze.dataverse.setup.assembly import NAME, Assembly
from weatherwyze.dataverse.setup.installer import PLANNED, Component, Installer, Table, bind, quoted
from weatherwyze.domain.words import Language

CUSTOM_API = "wwz_CheckWeather"

_ENDPOINTS = Table("serviceendpoints", "serviceendpointid", Component.WEBHOOK)
_ASSEMBLIES = Table("pluginassemblies", "pluginassemblyid", Component.ASSEMBLY)
_TYPES = Table("plugintypes", "plugintypeid")
_STEPS = Table("sdkmessageprocessingsteps", "sdkmessageprocessingstepid", Component.STEP)
_IMAGES = Table("sdkmessageprocessingstepimages", "sdkmessageprocessingstepimageid")
_SECRETS = Table("sdkmessageprocessingstepsecureconfigs", "sdkmessageprocessingstepsecureconfigid")
_MESSAGES = Table("sdkmessages", "sdkmessageid")
_FILTERS = Table("sdkmessagefilters", "sdkmessagefilterid")

_WEBHOOK, _HTTP_HEADER, _JSON, _SANDBOX, _IN_DATABASE, _PRE_IMAGE = 8, 5, 2, 2, 0, 0
_DISABLED = 1
_PRE_OPERATION, _POST_OPERATION = {"stage": 20, "mode": 0}, {"stage": 40, "mode": 0}
# Without the last, every finished job would stay in the tenant's storage.
_ASYNCHRONOUS = {"stage": 40, "mode": 1, "asyncautodelete": True}
_EDITS = (("Create", BOOKING_TABLE), ("Update", BOOKING_TABLE), ("Update", ORDER_TABLE))
_DELETIONS = (("Delete", BOOKING_TABLE), ("Delete", ORDER_TABLE))


class Callback(NamedTuple):
    """How the tenant calls this service."""

    url: str
    key: SecretStr


class _Handler(NamedTuple):
    name: str
    id: str
    link: Json


async def install_webhook(installer: Installer, callback: Callback) -> None:
    url = f"{callback.url}/api/v1/dynamics/webhook"
    bearer = quoteattr(f"Bearer {callback.key.get_secret_value()}")
    key = await installer.ensure(
        "webhook, with its key",
        _ENDPOINTS,
        f"contract eq {_WEBHOOK} and (name eq 'WeatherWyze' or url eq {quoted(url)})",
        {"name": "WeatherWyze", "url": url, "authtype": _HTTP_HEADER},
        once={"contract": _WEBHOOK, "messageformat": _JSON},
        secret={"authvalue": f'<settings><setting name="Authorization" value={bearer} /></settings>'},
    )
    handler = _Handler("webhook", key, bind("eventhandler_serviceendpoint", _ENDPOINTS, key))
    for message, table in (*_EDITS, *_DELETIONS):
        # Another resource changes no verdict, but is another crew to tell.
        columns = (*DECISIVE[table], "resource") if table == BOOKING_TABLE else DECISIVE[table]
        await _step(installer, handler, message, table, _ASYNCHRONOUS | _filtered(message, columns))


async def install_plugin(
    installer: Installer, assembly: Assembly, callback: Callback, language: Language
) -> None:
    key = await installer.ensure(
        f"assembly {NAME} {assembly.version}",
        _ASSEMBLIES,
        f"name eq '{NAME}'",
        {"content": b64encode(assembly.content).decode(), "version": assembly.version},
        once={
            "name": NAME,
            "culture": "neutral",
            "publickeytoken": assembly.public_key_token,
            "isolationmode": _SANDBOX,
            "sourcetype": _IN_DATABASE,
        },
    )
    clear, check, rule = [
        await _class(installer, key, name) for name in ("ClearStatus", "CheckBookings", "CheckWeather")
    ]
    worded = {"configuration": language}
    for handler, timing in ((clear, _PRE_OPERATION), (check, _ASYNCHRONOUS)):
        for message, table in _EDITS:
            values = timing | worded | _filtered(message, DECISIVE[table])
            step = await _step(installer, handler, message, table, values)
            if message == "Update":
                await _pre_image(installer, step, f"{handler.name} on {table}", DECISIVE[table])
            if handler is check:
                await _give_key(installer, step, f"{handler.name} on {message} of {table}", callback)
    step = await _step(installer, rule, CUSTOM_API, None, _POST_OPERATION | worded)
    await _give_key(installer, step, rule.name, callback)


def _filtered(message: str, columns: tuple[str, ...]) -> Json:
    """So that writing a tile starts no step."""
    return {"filteringattributes": ",".join(sorted(columns))} if message == "Update" else {}


async def _class(installer: Installer, assembly: str, name: str) -> _Handler:
    full_name = f"WeatherWyze.{name}"
    key = await installer.ensure(
        f"class {name}",
        _TYPES,
        f"typename eq '{full_name}' and _pluginassemblyid_value eq {assembly}",
        {"typename": full_name},
        once={"name": full_name, "friendlyname": full_name} | bind("pluginassemblyid", _ASSEMBLIES, assembly),
    )
    return _Handler(name, key, bind("eventhandler_plugintype", _TYPES, key))


async def _step(
    installer: Installer, handler: _Handler, message: str, table: str | None, values: Json
) -> str:
    label = f"{handler.name} on {message}" + (f" of {table}" if table else "")
    named = f"name eq '{message}'"
    if installer.plan_only and not await installer.find(_MESSAGES, named):  # it comes with the custom API
        return installer.note("create", f"step {label}", PLANNED, None)
    message_id = await installer.required(f"message {message}", _MESSAGES, named)
    condition = f"_eventhandler_value eq {handler.id} and _sdkmessageid_value eq {message_id}"
    once = {"name": f"WeatherWyze: {label}", "rank": 1, "supporteddeployment": 0}
    links = handler.link | bind("sdkmessageid", _MESSAGES, message_id)
    if table:
        of_table = f"_sdkmessageid_value eq {message_id} and primaryobjecttypecode eq '{table}'"
        filter_id = await installer.required(f"{message} of {table}", _FILTERS, of_table)
        condition += f" and _sdkmessagefilterid_value eq {filter_id}"
        links |= bind("sdkmessagefilterid", _FILTERS, filter_id)
    # It stays off: an administrator may have stopped it in an emergency.
    if await installer.find(_STEPS, f"{condition} and statecode eq {_DISABLED}"):
        installer.disabled.append(label)
        label += ", which is disabled and does not run"
    return await installer.ensure(f"step {label}", _STEPS, condition, values, once=once | links)


async def _pre_image(installer: Installer, step: str, label: str, columns: tuple[str, ...]) -> None:
    """With it, the plug-in can ignore a column that is sent unchanged."""
    once = {
        "name": "before",
        "entityalias": "before",
        "imagetype": _PRE_IMAGE,
        "messagepropertyname": "Target",
    }
    await installer.ensure(
        f"image for {label}",
        _IMAGES,
        f"_sdkmessageprocessingstepid_value eq {step} and imagetype eq {_PRE_IMAGE}",
        {"attributes": ",".join(sorted(columns))},
        once=once | bind("sdkmessageprocessingstepid", _STEPS, step),
    )


async def _give_key(installer: Installer, step: str, label: str, callback: Callback) -> None:
    link = f"_{_SECRETS.key}_value"
    found = await installer.find(_STEPS, f"{_STEPS.key} eq {step}", link)
    linked = found and found[link]
    key = linked or str(uuid4())
    secure = json.dumps({"url": callback.url, "key": callback.key.get_secret_value()})
    await installer.ensure(
        f"key for {label}",
        _SECRETS,
        f"{_SECRETS.key} eq {key}",
        {},
        once={_SECRETS.key: key},
        secret={"secureconfig": secure},
    )
    if not (linked or installer.plan_only):
        await installer.dataverse.patch(f"{_STEPS.entity_set}({step})", bind(_SECRETS.key, _SECRETS, key), {})
        await installer.required(
            f"key on the step {label}", _STEPS, f"{_STEPS.key} eq {step} and {link} eq {key}"
        )
