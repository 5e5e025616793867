import json

import pytest

from tests.support.harness import DAY, HOUR, SOON
from weatherwyze.demo.weather import Conditions

REQUIREMENT = "0b9f6c52-7a41-4d3e-8c20-5e1f9a7d3b64"
SILENT = {"IsValid": True, "Message": "", "Type": ""}
GO = json.dumps({"Status": "go", "Summary": "Go."})


def drag(requirement=REQUIREMENT, start=SOON):
    times = {"StartTime": {"date": start.isoformat()}, "EndTime": {"date": (start + 4 * HOUR).isoformat()}}
    return {"ResourceRequirementId": str(requirement), **times}


def warning(message):
    return {"IsValid": False, "Message": message, "Type": "warning"}


@pytest.mark.anyio
async def test_a_drag_goes_through_the_custom_api_to_the_service(run_rule, tenant, harness):
    async def dragged(requirement, start=SOON):
        _, request = run_rule(drag(requirement, start))
        reply = await tenant.tell("custom-api", *map(request["body"].get, ("RequirementId", "Start", "End")))
        return run_rule(drag(requirement, start), json.dumps(reply), 400 if "error" in reply else 200)[0]

    harness.world.weather = lambda _, __, hour: Conditions(gust_kmh=90 if hour >= SOON + DAY else 18)
    requirement = (await tenant.create("msdyn_resourcerequirement", msdyn_workorder=await tenant.order())).id
    assert await dragged(requirement) == SILENT
    assert await dragged(requirement, SOON + DAY) == warning(
        "Stop, Wed Mar 3 10 am to Tue Mar 9 4 pm or later: gusts of 56 mph, above the 35 mph roofing limit. "
        "Stop work and get out of the wind."
    )
    assert await dragged(requirement, SOON + 20 * DAY) == SILENT
    assert await dragged((await tenant.create("msdyn_resourcerequirement")).id) == SILENT
    assert await dragged(REQUIREMENT) == warning("Not checked: the weather check failed.")
    await tenant.configure(key="wrong")
    assert await dragged(requirement) == warning("Not checked: WeatherWyze refused the plug-in's key.")


def test_the_requirement_may_have_braces_or_be_among_the_old_values(run_rule):
    expected = {
        "method": "POST",
        "url": "https://crm.example.com/api/data/v9.2/wwz_CheckWeather",
        "async": False,
        "body": {
            "RequirementId": REQUIREMENT,
            "Start": "2027-03-02T15:00:00.000Z",
            "End": "2027-03-02T19:00:00.000Z",
        },
    }
    assert run_rule(drag(f"{{{REQUIREMENT}}}"), GO) == (SILENT, expected)
    assert run_rule(drag(""), GO, old=drag(start=SOON + HOUR)) == (SILENT, expected)


@pytest.mark.parametrize(
    ("values", "old"),
    [(drag(""), None), (drag(start=SOON - DAY), None), (drag() | {"ResourceId": "another"}, drag())],
    ids=["no requirement", "past", "unchanged"],
)
def test_nothing_is_asked_or_said_when_there_is_nothing_to_check(run_rule, values, old):
    assert run_rule(values, status=500, old=old) == (SILENT, None)


@pytest.mark.parametrize(
    ("text", "pattern", "read"),
    [
        ("2027-03-02T10:00:00-06:00", "", "2027-03-02T16:00"),
        ("03/02/2027 12:30PM", "M/d/yyyy", "2027-03-02T17:30"),
        ("03/02/2027 12:30AM", "dd/MM/yyyy", "2027-02-03T05:30"),
        ("03/25/2027 08:00AM", "dd/MM/yyyy", "2027-03-25T12:00"),
        ("25/03/2027 14:00", "", "2027-03-25T18:00"),
        ("03/02/2027 08:00AM", "yyyy-MM-dd", None),
        ("02/30/2027 08:00AM", "M/d/yyyy", None),
        (None, "", None),
    ],
)
def test_times_as_text_are_read_and_never_guessed(run_rule, text, pattern, read):
    result, request = run_rule(
        drag() | {"StartTime": text}, GO, dateFormattingInfo={"ShortDatePattern": pattern}
    )
    if read:
        assert request["body"]["Start"] == f"{read}:00.000Z"
    else:
        assert result == warning("Not checked: the weather rule cannot read this booking's times.")


@pytest.mark.parametrize(
    ("status", "body"), [(0, ""), (500, GO), (200, "<html>"), (200, "{}"), (200, "null")]
)
def test_a_failure_warns_and_never_blocks(run_rule, status, body):
    assert run_rule(drag(), body, status)[0] == warning("Not checked: the weather check failed.")


def test_a_french_user_is_warned_in_french(run_rule):
    assert run_rule(drag(), status=500, languageId=1036)[0]["Message"].startswith("Non vérifié")
