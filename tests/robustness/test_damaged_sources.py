"""Spoils one node of one reply at a time. Nothing may crash, and what was lost may not become a Go.

WEATHERWYZE_TEST_EXAMPLES=10000 tries all the damage, and not a sample of it.
"""

import json
import os
import re
from contextlib import aclosing
from dataclasses import replace
from functools import cache, reduce
from operator import getitem
from random import Random

import httpx
import pytest
from structlog.testing import capture_logs

from tests.robustness.damage import damaged
from tests.support.faults import always, answering, canadian_alert, editing, us_alert
from tests.support.harness import DETROIT, HOUR, REMOTE, SOON, TORONTO, SettableClock
from weatherwyze.checking.checker import Checker
from weatherwyze.demo.places import TOWNS, US_PLACES
from weatherwyze.demo.services import InventedServices, classify
from weatherwyze.demo.weather import World
from weatherwyze.feeds.connect import Connections
from weatherwyze.feeds.registry import Sources
from weatherwyze.geo.sites import find_site
from weatherwyze.policy.load import parse_policy
from weatherwyze.settings import Settings
from weatherwyze.text.report import report
from weatherwyze.text.speaker import speaker_for

pytestmark = pytest.mark.anyio

SAMPLE = int(os.environ.get("WEATHERWYZE_TEST_EXAMPLES", "25"))
SETTINGS = Settings(
    nws_url="http://nws.test",
    eccc_url="http://eccc.test",
    geomet_url="http://geomet.test/geomet",
    requests_per_second=1e6,
)
POLICY = parse_policy("""
    [work.roofing.limits]
    wind_gust = { stop_above = "56 km/h" }
    temperature = { stop_below = "-20 degC" }
    thunder = { stop_above = "30 %" }
    freezing_rain = { stop_above = "30 %" }
""")
TOWN = next(town for town in TOWNS if town.name == "Toronto")
ROW = "/properties/hourlyForecastGroup/hourlyForecasts/1"  # the hour of the job
# By design, an alert that names no place and a page's unreadable warnings are named, and do not block.
ADMISSIONS = {"alert_unreadable", "town_page_missing"}
GUST, THUNDER, ICE = always(gust_kmh=90), always(thunder_percent=80), always(freezing_rain_percent=80)


@pytest.fixture(autouse=True)
def one_trust_store(monkeypatch):
    monkeypatch.setattr(httpx, "create_ssl_context", cache(httpx.create_ssl_context))


def in_ontario(body):
    for feature in body["features"]:
        feature["properties"]["province"] = "ON"


class Scene:
    """A one-hour job at `place`, checked from cold each time, with one kind of reply open to damage."""

    def __init__(self, place, kind, **world):
        self.site, self.kind, self.clock = find_site(*place), kind, SettableClock()
        self.upstream = InventedServices(
            World(self.clock, **{"towns": [TOWN], "us_places": list(US_PLACES), **world})
        )
        self.upstream.tamper = editing("eccc", "alerts", in_ontario)
        self.replies, self.target = {}, None

    async def check(self, replacement=None):
        def answer(request):
            if request.url not in self.replies:
                self.replies[request.url] = self.upstream.handle(request).content
            if self.target is None and re.search(self.kind, f"{' '.join(classify(request))} {request.url}"):
                self.target = request.url
            spoiled = replacement is not None and request.url == self.target
            return httpx.Response(200, content=replacement if spoiled else self.replies[request.url])

        transport = httpx.MockTransport(answer)
        sources = Sources(Connections(SETTINGS, self.clock, transport))
        async with aclosing(sources):
            checker = Checker(POLICY, sources, self.clock)
            verdict = (await checker.check(checker.question(self.site, SOON, SOON + HOUR, "roofing"))).verdict
        return report(speaker_for(verdict))

    def variants(self):
        return list(damaged(self.replies[self.target]))

    async def cleared_by(self, variants):
        """The damage that left a Go which does not admit to it."""
        cleared = []
        for where, how, content in variants:
            with capture_logs() as logs:
                reply = await self.check(content)
            if reply["status"] == "go" and ADMISSIONS.isdisjoint(gap["cause"] for gap in reply["gaps"]):
                cleared.append(f"{how} {where}")
            assert "source_reply_unforeseen" not in [log["event"] for log in logs], (how, where)
        return cleared


def sampled(variants):
    return Random(1).sample(variants, min(SAMPLE, len(variants)))


def layer(name):
    return [f"/properties/{name}/{leaf}" for leaf in ("uom", "values/0/validTime", "values/0/value")]


@pytest.mark.parametrize(
    ("place", "kind", "required"),
    [
        (
            DETROIT,
            "nws point",
            [
                f"/properties/{link}"
                for link in ("forecastGridData", "forecastZone", "county", "fireWeatherZone")
            ],
        ),
        (
            DETROIT,
            "nws grid",
            [
                "/properties/updateTime",
                *layer("windGust"),
                *layer("temperature"),
                "/properties/weather/values/0/validTime",
            ],
        ),
        (DETROIT, "nws alerts", ["/features"]),
        (TORONTO, "eccc alerts", ["/features", "/numberMatched"]),
        (TORONTO, "eccc towns", ["/numberMatched", "/features/0/id", "/features/0/geometry/coordinates/1"]),
        (
            TORONTO,
            "eccc page",
            ["/properties/identifier", "/properties/lastUpdated", "/properties/forecastGroup/timestamp/en"],
        ),
    ],
)
async def test_damage_to_what_a_go_needs_never_leaves_a_go(place, kind, required):
    scene = Scene(place, kind)
    assert (await scene.check())["status"] == "go"
    needed, others = [], []
    for variant in scene.variants():
        is_needed = any(f"{path}/".startswith(f"{variant[0]}/") for path in required)
        (needed if is_needed else others).append(variant)
    assert {where for where, _, _ in needed} >= set(required)
    assert await scene.cleared_by(needed) == []
    await scene.cleared_by(sampled(others))


REMOVED = "empty .*/(features|warnings)|delete .*/(features|warnings|affectedZones)/0"
REDRAWN = r"delete .*/coordinates/0/\d"


# `well_formed` is the damage that leaves a reply which the service could have meant, and no trace of danger.
@pytest.mark.parametrize(
    ("place", "kind", "world", "evidence", "well_formed"),
    [
        (DETROIT, "nws alerts", {"alerts": [us_alert("Tornado Warning")]}, "", [REMOVED]),
        (
            DETROIT,
            "nws alerts",
            {"alerts": [us_alert("Tornado Warning", sent_as="polygon")]},
            "",
            [REMOVED, REDRAWN],
        ),
        (
            DETROIT,
            "nws point",
            {"alerts": [us_alert("Tornado Warning", sent_as="county")]},
            "/properties/county",
            [],
        ),
        (DETROIT, "nws grid", {"weather": GUST}, "/properties/wind", []),
        (DETROIT, "nws grid", {"weather": THUNDER}, "/properties/(weather|probabilityOfThunder)", []),
        (DETROIT, "nws grid", {"weather": ICE}, "/properties/weather", []),
        (TORONTO, "eccc alerts", {"alerts": [canadian_alert("tornado warning")]}, "", [REDRAWN]),
        (
            TORONTO,
            "eccc page",
            {"towns": [replace(TOWN, page_warnings=(canadian_alert("tornado warning"),))]},
            "/properties/warnings",
            [REMOVED],
        ),
        (TORONTO, "eccc page", {"weather": GUST}, ROW, ["(delete|null) .*/gust"]),
        (TORONTO, "eccc page", {"weather": THUNDER}, ROW, []),
        (TORONTO, "eccc page", {"weather": ICE}, ROW, []),
        (REMOTE, "geomet capabilities.*Thunder", {"weather": THUNDER}, "", []),
        (
            REMOTE,
            "geomet value.*Thunder",
            {"weather": lambda *at: (THUNDER if at[2] == SOON else always())(*at)},
            "",
            [REMOVED],
        ),
    ],
)
async def test_damage_to_the_evidence_for_a_stop_never_gives_a_go(place, kind, world, evidence, well_formed):
    scene = Scene(place, kind, **world)
    assert (await scene.check())["status"] == "stop"
    variants = [variant for variant in scene.variants() if re.match(evidence, variant[0])]
    assert variants
    cleared = await scene.cleared_by(sampled(variants))
    assert [one for one in cleared if not any(re.fullmatch(shape, one) for shape in well_formed)] == []


@pytest.mark.parametrize(
    ("place", "kind", "path", "most"),
    [
        (DETROIT, "nws grid", "/properties/weather/values", 1000),
        (DETROIT, "nws grid", "/properties/windGust/values", 1000),
        (TORONTO, "eccc page", "/properties/hourlyForecastGroup/hourlyForecasts", 1000),
        (TORONTO, "eccc page", f"{ROW}/condition/en", 2000),
        (DETROIT, "nws alerts", "/features", 10_000),
    ],
)
async def test_what_is_too_long_to_parse_quickly_is_not_checked(place, kind, path, most):
    scene = Scene(place, kind)
    scene.upstream.tamper = answering("geomet", "value")  # or the models would fill what the page lacks
    await scene.check()
    body = json.loads(scene.replies[scene.target])
    *parents, key = (int(step) if step.isdigit() else step for step in path.split("/")[1:])
    parent, statuses = reduce(getitem, parents, body), []
    for length in (most, most + 1):
        parent[key] += (parent[key][-1:] or [{"properties": {"status": "Test"}}]) * (
            length - len(parent[key])
        )
        statuses.append((await scene.check(json.dumps(body).encode()))["status"])
    assert statuses == ["go", "unknown"]
