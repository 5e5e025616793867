import asyncio
import json
import os
import shutil
import socket
import subprocess
from pathlib import Path
from typing import NamedTuple
from uuid import UUID, uuid4

import pytest
import uvicorn

from tests.support.harness import DETROIT, HOUR, KEY, NOW, SOON
from weatherwyze.dataverse.setup.solution import SHIPPED

DOUBLES = Path(__file__).parent / "doubles"
DYNAMICS = Path(__file__).parents[2] / "dynamics"


class Row(NamedTuple):
    table: str
    id: UUID


class Tenant:
    """Drives doubles/Host.cs. A column's Python type chooses its SDK type; an int is a choice."""

    def __init__(self, process, url):
        self._process, self.url, self.traces = process, url, []

    async def tell(self, *words):
        self._process.stdin.write("\t".join(map(str, words)).encode() + b"\n")
        values = {}
        while (line := (await self._process.stdout.readline()).decode()) != "\n":
            assert line, "the host stopped"
            name, value = line.rstrip("\n").split("\t", 1)
            if name == "trace":
                self.traces.append(value)
            else:
                values[name] = value
        return values

    async def configure(self, url=None, key=KEY, language=""):
        await self.tell("configure", language, json.dumps({"url": url or self.url, "key": key}))

    async def create(self, table, **columns):
        row = Row(table, uuid4())
        await self.update(row, **columns)
        return row

    async def update(self, row, *, before_call=None, **columns):
        values = (
            f"{name}={value.table}={value.id}"
            if isinstance(value, Row)
            else f"{name}={type(value).__name__}={value}"
            for name, value in columns.items()
        )
        return await self.tell(*(("before-call", before_call) if before_call else ()), "save", *row, *values)

    async def order(self, place=DETROIT, **columns):
        kind = await self.create("msdyn_incidenttype", msdyn_name="Roofing")
        located = {"msdyn_latitude": place[0], "msdyn_longitude": place[1]} if place else {}
        return await self.create(
            "msdyn_workorder", **{"msdyn_primaryincidenttype": kind, **located, **columns}
        )

    async def book(self, order=None, start=SOON, **columns):
        order = order or await self.order()
        return await self.create(
            "bookableresourcebooking",
            msdyn_workorder=order,
            starttime=start,
            endtime=start + 4 * HOUR,
            **columns,
        )

    async def tile(self, booking):
        return await self.tell("show", booking.id)

    async def settled(self, booking):
        """Its tile, once every asynchronous step has run."""
        await self.tell("all-jobs")
        return await self.tile(booking)


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


@pytest.fixture(scope="session")
def host(tmp_path_factory):
    need("mcs", "mono")
    folder = tmp_path_factory.mktemp("plugin")

    def build(name, sources, *options):
        subprocess.run(
            ["mcs", "-langversion:6", "-warnaserror", f"-out:{name}", *options, *sources],
            cwd=folder,
            check=True,
        )

    plugin = [source for part in ("Logic", "Sdk") for source in (DYNAMICS / "plugin" / part).glob("*.cs")]
    build("Sdk.dll", [DOUBLES / "Sdk.cs"], "-t:library")
    build(
        "WeatherWyze.Plugin.dll",
        plugin,
        "-t:library",
        "-r:Sdk.dll,System.Net.Http,System.Runtime.Serialization",
    )
    build("Host.exe", [DOUBLES / "Host.cs", DOUBLES / "Dataverse.cs"], "-r:Sdk.dll")
    return folder / "Host.exe"


@pytest.fixture
async def service_url(harness):
    server = uvicorn.Server(uvicorn.Config(harness.api, log_config=None, lifespan="off", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        serving = asyncio.create_task(server.serve([listener]))
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        await serving


@pytest.fixture
async def tenant(host, service_url):
    environment = {"PATH": os.environ["PATH"], "TZ": "America/Vancouver"}  # no proxy, and not UTC
    process = await asyncio.create_subprocess_exec(
        "mono", host, NOW.isoformat(), stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
    )
    tenant = Tenant(process, service_url)
    await tenant.configure()
    yield tenant
    process.stdin.close()
    await process.wait()


@pytest.fixture
def run_rule():
    """Gives the rule's result and its request. {"date": ISO} in `values` becomes a Date."""
    need("node")

    def run_rule(values, body="", status=200, old=None, **settings):
        context = {"newValues": values, "oldValues": old, "isCreate": not old, "isUpdate": bool(old)}
        case = {
            "context": context,
            "userSettings": settings,
            "status": status,
            "body": body,
            "now": NOW.isoformat(),
        }
        ran = subprocess.run(
            ["node", DOUBLES / "board.js", SHIPPED / "booking_rule.js"],
            input=json.dumps(case).encode(),
            stdout=subprocess.PIPE,
            env=os.environ | {"TZ": "America/Detroit"},
            check=True,
        )
        printed = json.loads(ran.stdout)
        return printed["result"], printed["request"]

    return run_rule
