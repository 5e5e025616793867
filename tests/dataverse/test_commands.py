import httpx
import pytest
from typer.testing import CliRunner

from tests.support.fake_dataverse.entra import CLIENT_ID, SECRET
from tests.support.harness import DETROIT, HOUR
from weatherwyze.cli.dataverse import app
from weatherwyze.domain.spans import system_clock


def run(*command):
    result = CliRunner().invoke(app, command, catch_exceptions=False)
    assert SECRET not in result.output
    return result.exit_code, result.output


def test_setup_leaves_an_unfit_column_alone(tenant):
    tenant.add_column("wwz_summary", "String", 100)
    code, output = run("setup")
    assert code == 2
    assert "the column wwz_summary exists, but must be text of at least 400 characters" in output


def test_setup_names_the_role_that_it_needs(tenant):
    del tenant.privileges["prvCreateAttribute"]
    code, output = run("setup")
    assert code == 2
    assert "System Administrator" in output


@pytest.mark.parametrize("command", ["setup", "test"])
def test_with_no_tenant_the_settings_are_named(command):
    code, output = run(command)
    assert code == 2
    assert "WEATHERWYZE_DATAVERSE_URL, WEATHERWYZE_DATAVERSE_TENANT_ID" in output


def test_a_working_tenant_passes_with_its_warnings_and_is_not_written_to(tenant, monkeypatch):
    monkeypatch.setenv("WEATHERWYZE_DATAVERSE_WRITE_BACK", "true")
    tenant.add_tile_columns()
    start = system_clock() + HOUR
    tenant.book(DETROIT, start, incident="Kite flying")
    nowhere = tenant.book((0, 0), start)
    moved = tenant.book(DETROIT, start)
    tenant.put("msdyn_workorder", tenant.order_of(moved), msdyn_postalcode="60601")
    code, output = run("test")
    assert code == 0
    assert f"over 25 km from their postal code: 1, such as {tenant.order_of(moved)}" in output
    assert "ok      Bookings: 3 in the coming week or under way" in output
    assert "ok      Write privilege" in output
    assert f"no site that can get a Go: 1, such as {nowhere}" in output
    assert "not in the policy: Kite flying (1)" in output
    assert {request.method for request in tenant.requests} == {"GET"}


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("CLIENT_SECRET", "wrong", "failed  Sign in: Microsoft Entra refused to sign in: AADSTS7000215"),
        ("TENANT_ID", CLIENT_ID, "failed  Sign in: cannot sign in at https://127.0.0.1"),
        (
            "WRITE_BACK",
            "true",
            "failed  Tile columns: the table bookableresourcebooking has no wwz_status, wwz_summary",
        ),
    ],
)
def test_a_wrong_setting_fails_its_own_step(tenant, monkeypatch, name, value, expected):
    monkeypatch.setenv(f"WEATHERWYZE_DATAVERSE_{name}", value)
    code, output = run("test")
    assert code == 1
    assert expected in output


def test_an_app_with_no_user_is_told_to_get_one(tenant):
    error = {"error": {"code": "0x80072560", "message": "The user is not a member of the organization."}}
    tenant.intercept = lambda request: httpx.Response(403, json=error)
    code, output = run("test")
    assert code == 1
    assert "failed  Application user: Dataverse answered 403: The user is not a member" in output


def test_a_role_that_sees_only_its_own_bookings_fails(tenant):
    tenant.privileges["prvReadBookableResourceBooking"] = "Basic"
    code, output = run("test")
    assert code == 1
    assert "failed  Read privilege" in output
