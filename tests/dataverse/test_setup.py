import json
import re
from contextlib import aclosing
from pathlib import Path
from uuid import UUID

import httpx
import pytest
from anyio import to_thread

from tests.dataverse.test_commands import run
from tests.support.fake_dataverse.customizing import IMAGE, SECURE, STEP
from tests.support.fake_dataverse.tables import BOOKING, ORDER
from tests.support.harness import DETROIT, SOON
from weatherwyze.dataverse.client import Dataverse
from weatherwyze.dataverse.columns import DECISIVE
from weatherwyze.dataverse.jobs import sync_for, write_back_for
from weatherwyze.dataverse.settings import required_tenant

KEY = 'an-invented-"key"-<0123456789>'
# In the shape of a strong name. Its modulus is all sevens.
PUBLIC_KEY = (
    bytes.fromhex("00240000 04800000 94000000 06020000 00240000")
    + b"RSA1"
    + bytes.fromhex("00040000 01000100")
    + b"\7" * 128
)
UNSIGNED = b"MZ WeatherWyze.Plugin " + "FileVersion\0001.0.1.0\0".encode("utf-16-le")


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    monkeypatch.setenv("WEATHERWYZE_PUBLIC_URL", "https://weather.example.com")
    monkeypatch.setenv("WEATHERWYZE_DATAVERSE_KEY", KEY)
    (path := tmp_path / "WeatherWyze.Plugin.dll").write_bytes(UNSIGNED + PUBLIC_KEY)
    return path


def actions(output):
    return re.findall(r"^(create|update|keep|kept)d? +(.*)", output, re.MULTILINE)


def counts(tenant):
    return {table: len(rows) for table, rows in tenant.rows.items()}


@pytest.mark.anyio
@pytest.mark.slow
async def test_one_command_takes_an_empty_tenant_to_a_tile(tenant, harness, plugin, monkeypatch):
    tenant.clock = harness.clock
    code, output = await to_thread.run_sync(run, "setup", "--plugin", str(plugin))
    assert code == 0, output
    (held,) = tenant.role_privileges.values()
    tenant.privileges = dict.fromkeys(held, "Global")  # as the first step by hand leaves it
    for name in ("WRITE_BACK", "HEARTBEAT"):
        monkeypatch.setenv(f"WEATHERWYZE_DATAVERSE_{name}", "true")
    code, tested = await to_thread.run_sync(run, "test")
    assert (code, "warning" in tested) == (0, False), tested

    key, configured = tenant.book(DETROIT, SOON), required_tenant()
    async with aclosing(Dataverse(configured.credentials, harness.clock)) as dataverse:
        await sync_for(harness.service, configured, dataverse).poll()
        await harness.service.bookings.current([UUID(key)])
        await write_back_for(harness.service, configured, dataverse).write()
    booking = tenant.rows[BOOKING][key]
    status = tenant.rows["bookingstatus"][booking["_bookingstatus_value"]]
    lines = re.findall(r">\{(?:(bookingstatus_bookableresourcebooking_BookingStatus)\.)?(wwz_\w+)\}<", output)
    assert [(status if related else booking)[column] for related, column in lines] == [
        "Go (check the expiry), Tue Mar 2 10 am-2 pm: "
        "within the roofing limits, and no alert affects the work.",
        "Expiry Tue Mar 2, 8:17 am EST, for a live Go or Caution only.",
    ]


@pytest.mark.slow
def test_the_plan_writes_nothing_and_is_what_is_then_done_once(tenant, plugin):
    code, plan = run("setup", "--plan", "--plugin", str(plugin))
    assert (code, {request.method for request in tenant.requests}) == (0, {"GET"})
    _, done = run("setup", "--plugin", str(plugin))
    assert actions(done) == actions(plan)
    assert "business process flows" in done and "does not list" not in done and KEY not in done
    made = counts(tenant)
    assert [made[table] for table in (STEP, IMAGE, SECURE, "plugintype", "solutioncomponent")] == [
        12,
        4,
        4,
        3,
        22,
    ]
    assert all(step.get("asyncautodelete") for step in tenant.rows[STEP].values() if step["mode"] == 1)
    assert {json.loads(row["secureconfig"])["key"] for row in tenant.rows[SECURE].values()} == {KEY}
    assert tenant.parameters == {"RequirementId": 12, "Start": 1, "End": 1, "Status": 10, "Summary": 10}
    assert tenant.published == set(tenant.rows["webresource"])

    tenant.published.clear()
    _, again = run("setup", "--plugin", str(plugin))
    assert (counts(tenant), tenant.published) == (made, set())
    assert all("key" in label for action, label in actions(again) if action != "kept")


@pytest.mark.slow
def test_parts_made_by_hand_are_taken_over_and_brought_up_to_date(tenant, plugin):
    run("setup", "--plugin", str(plugin))
    made = counts(tenant)
    tenant.rows["solutioncomponent"].clear()
    tenant.heeds_the_solution_header = False
    for step in tenant.rows[STEP].values():
        step |= {"name": "By hand", "asyncautodelete": False}
    for row in (*tenant.rows["webresource"].values(), *tenant.rows["pluginassembly"].values()):
        row["content"] = "b2xk"
    code, output = run("setup", "--plugin", str(plugin))
    assert code == 0
    assert counts(tenant) == made | {"solutioncomponent": 21}
    assert "before you export it: custom API wwz_CheckWeather." in output
    assert sum(step["asyncautodelete"] for step in tenant.rows[STEP].values()) == 8
    assert "b2xk" not in [row.get("content") for rows in tenant.rows.values() for row in rows.values()]


def test_a_disabled_step_is_called_that_and_stays_off(tenant, plugin):
    assert "disabled" not in run("setup")[1]
    step = next(iter(tenant.rows[STEP].values()))
    step["statecode"] = 1
    code, output = run("setup")
    assert (code, step["statecode"]) == (0, 1)
    assert [label for _, label in actions(output) if "disabled" in label] == [
        "step webhook on Create of bookableresourcebooking, which is disabled and does not run"
    ]
    assert "enable them in the solution: webhook on Create of bookableresourcebooking." in output


def test_with_no_key_the_rest_is_made_and_the_webhook_is_left_to_do(tenant):
    del tenant.rows["msdyn_resourceterritory"]
    code, output = run("setup")
    assert (code, len(tenant.attributes), tenant.rows[STEP]) == (0, 5, {})
    assert "For the webhook, set WEATHERWYZE_PUBLIC_URL and WEATHERWYZE_DATAVERSE_KEY" in output


def test_a_write_that_did_not_take_is_an_error(tenant):
    tenant.intercept = lambda r: httpx.Response(204) if r.method == "POST" and "roles" in r.url.path else None
    assert "role WeatherWyze does not read back" in run("setup")[1]


@pytest.mark.parametrize(
    ("content", "url", "cause"),
    [
        (UNSIGNED, "https://weather.example.com", "is not signed"),
        (b"text", "https://weather.example.com", "is not a build of WeatherWyze.Plugin.dll"),
        (UNSIGNED + PUBLIC_KEY, "https://weather.example.com:8443", "https address on port 443"),
    ],
    ids=["unsigned", "no assembly", "port"],
)
def test_bad_input_is_refused_before_any_request(tenant, plugin, monkeypatch, content, url, cause):
    plugin.write_bytes(content)
    monkeypatch.setenv("WEATHERWYZE_PUBLIC_URL", url)
    code, output = run("setup", "--plugin", str(plugin))
    assert (code, tenant.requests) == (2, [])
    assert cause in output


def test_the_steps_fire_on_the_columns_that_the_plugin_watches():
    source = (Path(__file__).parents[2] / "dynamics/plugin/Logic/Questions.cs").read_text()
    lists = re.findall(r"Columns =\s*\{(.*?)\}", source, re.DOTALL)
    assert [tuple(re.findall(r"\w+", each)) for each in lists] == [DECISIVE[BOOKING], DECISIVE[ORDER]]
