"""Each fault is planted in sound services, and must be caught by the named check for the stated reason."""

import re
from dataclasses import replace
from datetime import timedelta

import httpx
import pytest

from weatherwyze.demo.services import classify
from weatherwyze.demo.weather import Conditions


def rewriting(kind, pattern, replacement, where=""):
    """Edits the text of one kind of reply, whose address holds `where`."""

    def tamper(request, response):
        if kind != " ".join(classify(request)) or where not in str(request.url):
            return response
        return httpx.Response(200, text=re.sub(pattern, replacement, response.text, flags=re.DOTALL))

    return lambda services: setattr(services, "tamper", tamper)


def editing(kind, edit, where=""):
    def tamper(request, response):
        if kind != " ".join(classify(request)) or where not in str(request.url):
            return response
        body = response.json()
        return httpx.Response(200, json=body | edit(body))

    return lambda services: setattr(services, "tamper", tamper)


def always_the_first_50(services):
    def tamper(request, response):
        if request.url.params.get("limit") == "50":
            return response
        return services.handle(
            httpx.Request("GET", request.url.copy_merge_params({"limit": 50, "offset": 0}))
        )

    services.tamper = tamper


def emptied(body):
    return {"features": [], "numberMatched": 0}


def without_updates(body):
    return {"features": [f for f in body["features"] if f["properties"]["messageType"] != "Update"]}


def without_montreal(services):
    services.world.towns = [town for town in services.world.towns if town.name != "Montréal"]


def aged(hours):
    return lambda services: setattr(services.world, "forecast_age", timedelta(hours=hours))


def renamed_layer(services):
    def tamper(request, response):
        if "RDPS_10km_WindGust_10m" not in str(request.url):
            return response
        return services.handle(httpx.Request("GET", request.url.copy_with(query=b"LAYER=retired")))

    services.tamper = tamper


def new_alert_name(services):
    services.world.alerts = [replace(alert, event="Sleet Surge Warning") for alert in services.world.alerts]


def empty_the_second_time(services):
    services.tamper = lambda request, response: (
        httpx.Response(200, json=emptied({}))
        if classify(request)[1] == "alerts" and services.requests[classify(request)] > 1
        else response
    )


def model_value(layer, value):
    return rewriting("geomet value", r'"value":[-\d.]+', f'"value":{value}', layer)


def always_empty(layer):
    return rewriting("geomet value", r"^.+$", "{}", layer)


def temperature_everywhere(services):
    def tamper(request, response):
        if not request.url.params.get("BBOX", "").startswith("82."):
            return response
        on_grid = services.handle(httpx.Request("GET", request.url.copy_set_param("BBOX", "45,-73,45,-73")))
        body = on_grid.json()
        body["features"][0]["geometry"]["coordinates"] = [-62.35, 82.5]
        return httpx.Response(200, json=body)

    services.tamper = tamper


def nil_for_an_unknown_run(services):
    services.tamper = lambda request, response: (
        httpx.Response(200, json={})
        if request.url.params.get("DIM_REFERENCE_TIME", "") > "2027-03-03"
        else response
    )


# The fault; the check that catches it, as the table names it; and words from what it saw.
def dry_and_in_metres(services):
    services.world.weather = lambda *_: Conditions()
    rewriting("geomet capabilities", r"\[mm\]", "[m]")(services)


FAULTS = {
    "a cut city list": (
        always_the_first_50,
        "the city list is whole",
        "844 matched, 50 returned",
    ),
    "a cut city list with a cut total": (
        editing("eccc towns", lambda body: {"features": body["features"][:50], "numberMatched": 50}),
        "the city list is whole",
        "50 matched, 50 returned",
    ),
    "a list without Montreal": (without_montreal, "downtown montreal is montreal", "is Laval"),
    "a second page that is lost": (
        editing("eccc towns", lambda body: {"features": []}, "offset="),
        "small pages and one large page agree: cities",
        "one page gave 844 ids and pages of 282 gave 282",
    ),
    "a renamed layer": (
        renamed_layer,
        "each layer answers in its unit: RDPS-WEonG",
        "RDPS_10km_WindGust_10m: InvalidLayersParameter",
    ),
    "a model's changed unit": (
        rewriting("geomet value", r"\[m/s\]", "[kt]"),
        "each layer answers in its unit: HRDPS-WEonG",
        "is not in m/s",
    ),
    "the changed unit of an empty layer": (
        dry_and_in_metres,
        "each layer answers in its unit: GDPS",
        "is not in mm",
    ),
    "a grid's changed unit": (
        rewriting("nws grid", "km_h-1", "Beaufort"),
        "units and values are known: NWS",
        "Detroit: wind_gust has an unknown unit",
    ),
    "a page's changed unit": (
        rewriting("eccc page", "km/h", "kn"),
        "units and values are known: ECCC",
        "Montréal: wind_gust has an unknown unit",
    ),
    "a stale grid": (aged(20), "forecasts are fresh: NWS", "Detroit is 20 h old"),
    "a stale page": (aged(20), "forecasts are fresh: ECCC", "Montréal is 21 h old"),
    "a stale run": (aged(24), "runs are fresh: HRDPS-WEonG", "is 31 h old"),
    "a stale grid in a full check": (aged(20), "nws answers for: Guam", "is not checked (stale)"),
    "a short grid": (
        rewriting("nws grid", r'"validTime":"2027-03-(0[7-9]|10)', '"validTime":"2027-02-01'),
        "nws grids reach a week",
        "Detroit: no wind_speed from 1",
    ),
    "a short page": (aged(3), "city pages reach a day", "Montréal: no wind_speed from 22 h ahead"),
    "a short run": (
        rewriting("geomet capabilities", "2027-03-04T06", "2027-03-03T06"),
        "runs reach as far as assumed: HRDPS-WEonG",
        "reaches 24 h, not 48 h",
    ),
    "an always-empty ECCC feed": (
        editing("eccc alerts", emptied),
        "the eccc feed has the warnings of city pages",
        "the feed lacks the Freezing rain warning of Montréal",
    ),
    "an always-empty NWS filter": (
        editing("nws alerts", emptied, "status="),
        "the nws alert list is not empty",
        "not plausible",
    ),
    "an NWS filter that drops updates": (
        editing("nws alerts", without_updates, "status="),
        "our nws filter drops no real alert",
        "our request lacks a Flood Warning",
    ),
    "a list that the product then gets empty": (
        empty_the_second_time,
        "an alert is found again in its polygon: NWS",
        "missed the Severe Thunderstorm Warning",
    ),
    "a feed that a city page covers up for": (
        empty_the_second_time,
        "an alert is found again in its polygon: ECCC",
        "only on a city page",
    ),
    "renumbered fire zones": (
        rewriting("nws point", r"fire/[A-Z]{2}", "fire/ZZ"),
        "an nws alert is found again in its zone: fire",
        "missed the Red Flag Warning",
    ),
    "a renamed field": (
        rewriting("eccc alerts", "event_end_datetime", "end_datetime"),
        "replies match the schema: eccc-alerts",
        "'event_end_datetime' is a required property",
    ),
    "a new alert name": (new_alert_name, "alert names are in our table: NWS", "'Sleet Surge Warning'"),
    "a new weather word": (
        rewriting("nws grid", '"thunderstorms"', '"tstorms"'),
        "nws weather words are known",
        "unknown word",
    ),
    "thunder as a fraction": (
        rewriting("nws grid", r'"value":60\}', '"value":0.6}'),
        "the chance of thunder is in percent",
        "is 0.6",
    ),
    "thunder without words": (
        rewriting("nws grid", '"thunderstorms"', '"rain"'),
        "unworded thunder is unlikely",
        "60 % with no word",
    ),
    "ice without words": (
        rewriting("nws grid", '"freezing_rain"', '"rain"'),
        "ice comes with words for freezing rain",
        "ice with no word",
    ),
    "an NWS end that is the bulletin's": (
        rewriting("nws alerts", '"ends":"2027-03-02T19:10', '"ends":"2027-03-02T17:00'),
        "nws hazards end when their codes say",
        "at 270302T1700Z, and its code at 270302T1910Z",
    ),
    "strong unstated gusts": (
        model_value("WGE", 15),
        "an unstated gust is within our bound",
        "over our bound in 12 of 12 towns",
    ),
    "gusts stated only when far above the wind": (
        rewriting("eccc page", '"en":40,', '"en":50,'),
        "gusts are stated from our bound",
        "30 km/h over the wind",
    ),
    "a high unstated humidex": (
        model_value("DewPointTemp", 20),
        "an unstated humidex is under 25",
        "over our bound in 12 of 12 towns",
    ),
    "new words for thunder": (
        rewriting("eccc page", "Thunderstorms", "Electrical storms"),
        "our words find what icons and french show: thunder",
        "no thunder in 'Electrical storms",
    ),
    "a new icon": (rewriting("eccc page", r'"value":19\}', '"value":52}'), "no icon is new", "icon 52"),
    "an always-empty thunder layer": (
        always_empty("Thunderstorm-Prob"),
        "a model is not empty where forecasters expect: HRDPS-WEonG_2.5km_Thunderstorm-Prob",
        "in none of the 12 towns",
    ),
    "an always-empty layer of a later model": (
        always_empty("GDPS-WEonG_15km_FreezingPrecip-Prob"),
        "a model is not empty where forecasters expect: GDPS-WEonG_15km_FreezingPrecip-Prob",
        "in none of the 12 towns",
    ),
    "a default run that is not the newest": (
        rewriting("geomet capabilities", 'default="2027-03-02T06', 'default="2027-03-02T00'),
        "the run that we read is the newest: HRDPS-WEonG",
        "lists a run 6 h newer",
    ),
    "a filler temperature off the grid": (
        temperature_everywhere,
        "the witness has no temperature off the grid",
        "off its grid",
    ),
    "an empty answer for a missing time": (
        always_empty("Thunderstorm-Prob"),
        "a missing time or run is not empty: RDPS-WEonG_10km_Thunderstorm-Prob",
        "a time beyond the run reads as nil",
    ),
    "an empty answer for a missing run": (
        nil_for_an_unknown_run,
        "a missing time or run is not empty: GDPS_15km_Precip-Accum3h",
        "a run yet to come reads as nil",
    ),
    "a maintenance page for every value": (
        rewriting("geomet value", r"^.+$", "<html>Back soon</html>"),
        "a missing time or run is not empty: HRDPS-WEonG_2.5km_Thunderstorm-Prob",
        "a value of HRDPS-WEonG_2.5km_Thunderstorm-Prob",
    ),
    "a validity time that is an end": (
        rewriting("eccc alerts", '"validity_datetime":"2027-03-02', '"validity_datetime":"2027-03-03'),
        "eccc alert times mean what we infer",
        "validity_datetime is after event_end_datetime",
    ),
    "an alert drawn as a line": (
        rewriting("eccc alerts", '"Polygon"', '"MultiLineString"'),
        "every eccc alert has an area",
        "has no polygon",
    ),
}


@pytest.mark.parametrize(("plant", "check", "reason"), FAULTS.values(), ids=FAULTS)
def test_the_fault_is_caught(live, services, plant, check, reason):
    plant(services)
    name, _, case = check.partition(": ")
    run = live("-k", f"test_{name.replace(' ', '_')}" + (f"[{case}]" if case else ""))
    assert run.status == 1
    failed = run.with_outcome("failed")
    assert list(failed) == [check]
    assert reason in failed[check]
