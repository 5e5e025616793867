"""Each fault in the satellites' or stations' data is caught by the named check, for the stated reason."""

import gzip
import re
from dataclasses import replace
from datetime import timedelta

import httpx
import pytest

from weatherwyze.demo import glm
from weatherwyze.demo.services import classify
from weatherwyze.demo.weather import InventedFlash


def changing(kind, change):
    def tamper(request, response):
        is_meant = kind == " ".join(classify(request))
        return httpx.Response(200, content=change(request, response.content)) if is_meant else response

    return lambda services: setattr(services, "tamper", tamper)


def rewriting(kind, pattern, replacement):
    unpacked = gzip.decompress if kind == "metar reports" else bytes
    return changing(kind, lambda _, content: re.sub(pattern, replacement, unpacked(content)))


def running_late(services):
    clock = services.world.clock
    services.world.clock = lambda: clock() - timedelta(minutes=40)


def seen_from_elsewhere(services):
    flash = InventedFlash(services.world.clock() - timedelta(seconds=5), 20, -160)
    content = glm.lightning_file(flash.time, flash.time + glm.FILE_SPAN, [flash])
    last = f"_e{services.world.clock():{glm.STAMP}}"
    changing("glm file", lambda request, own: content if last in request.url.path else own)(services)


def nothing_after_a_key(request, content):
    return (
        re.sub(b"<Contents>.*</Contents>", b"", content) if "start-after" in request.url.params else content
    )


def in_feet(services):
    services.world.reports = [
        replace(each, elevation_m=each.elevation_m * 3) for each in services.world.reports
    ]


FAULTS = {
    "a renamed variable": (
        rewriting("glm file", b"group_lat", b"group_lax"),
        "lightning matches the schemas: glm_east",
        "'group_lat' is a required property",
    ),
    "renamed files": (
        rewriting("glm listing", b"LCFA_G", b"LCFB_G"),
        "lightning matches the schemas: glm_west",
        "Contents.Key",
    ),
    "a bucket that has run dry": (
        running_late,
        "the last half hour is whole: glm_east",
        "no file from 12:40",
    ),
    "a start key that hides files": (
        changing("glm listing", nothing_after_a_key),
        "a shortened listing loses no file: glm_east",
        "is left out",
    ),
    "the other satellite's files": (
        seen_from_elsewhere,
        "the satellite sees lightning on its own side: glm_east",
        "85 degrees",
    ),
    "a visibility in words": (
        rewriting("metar reports", rb">10\+<", b">P6SM<"),
        "station reports match the schema",
        "visibility_statute_mi",
    ),
    "old reports": (running_late, "station reports are fresh and possible", "40 minutes old"),
    "elevations in feet": (in_feet, "known airports are in their places", "CYUL is at"),
    "a renamed gust": (rewriting("metar reports", b"wind_gust_kt", b"gust"), "gusts are in knots", "differ"),
    "renamed weather": (
        rewriting("metar reports", b"wx_string", b"weather"),
        "thunder in a text is found",
        "missed at KDEN",
    ),
}


@pytest.mark.parametrize(("plant", "check", "reason"), FAULTS.values(), ids=FAULTS)
def test_the_fault_is_caught(live, services, plant, check, reason):
    plant(services)
    name, _, case = check.partition(": ")
    run = live("-k", f"test_{name.replace(' ', '_')}" + (f"[{case}]" if case else ""))
    assert (run.status, list(run.with_outcome("failed"))) == (1, [check])
    assert reason in run.with_outcome("failed")[check]
