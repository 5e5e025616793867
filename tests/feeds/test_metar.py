"""What the station feed hands to the rules."""

import gzip
from zoneinfo import ZoneInfo

import pytest

from tests.support.captures import CAPTURES
from tests.support.faults import always, answering
from tests.support.harness import CHICAGO, DAY, DETROIT, HOUR, MINUTE, NOW, running
from weatherwyze.demo.metar import cache_file
from weatherwyze.demo.weather import InventedReport
from weatherwyze.domain import stations
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.observations import Observations
from weatherwyze.domain.question import Position
from weatherwyze.domain.rulings import threats_to_life
from weatherwyze.domain.spans import Span
from weatherwyze.feeds.deadline import Deadline
from weatherwyze.feeds.metar.cache_file import CacheFileReader
from weatherwyze.feeds.metar.reports import moment_of
from weatherwyze.feeds.metar.source import MetarSource
from weatherwyze.feeds.source import Need
from weatherwyze.text.speaker import speaker_for
from weatherwyze.text.summary import summary

pytestmark = pytest.mark.anyio

ALWAYS_THERE = {("wind_speed", 0), ("wind_gust", 0), ("temperature", 0)}


def report(made=NOW, station="KINV", place=(DETROIT[0] + 0.09, DETROIT[1]), **fields):
    return InventedReport(station, *place, made, **fields)


def read(*reports, edit=lambda text: text):
    return CacheFileReader().read(edit(gzip.decompress(cache_file(reports))), NOW)


def minutes_ago(parsed):
    return {(name, (parsed.made - at) / 60) for name, _, at in parsed.values}


def metar_of(harness):
    return next(each for each in harness.service.checker.sources.observers if isinstance(each, MetarSource))


def need(harness, place=DETROIT, ahead=0 * HOUR):
    start, limits = harness.clock() + ahead, harness.question().limits
    return Need(Position(*place), 0, ZoneInfo("UTC"), Span(start, start + HOUR), limits)


async def seen(harness, *args, **kwargs):
    await metar_of(harness).fetch(wanted := need(harness, *args, **kwargs), Deadline())
    return metar_of(harness).read(wanted, Observations())


def told(observations):
    return [(each.made, {value.measure.value for value in each.values}) for each in observations.reports]


@pytest.mark.parametrize(
    ("weather", "remarks", "expected"),
    [
        ("-TSRA BR", "", {"thunder": 0, "precipitation": 0}),
        ("VCTS", "", {"thunder": 0}),
        ("-FZDZ", "", {"freezing_rain": 0, "precipitation": 0}),
        ("FZFG", "", {"freezing_fog": 0}),
        ("+SNPL", "", {"precipitation": 0, "heavy_precipitation": 0, "falling_snow": 0, "sleet": 0}),
        ("-SHGS", "", {"precipitation": 0, "falling_snow": 0}),
        ("", "FRQ LTGCG OVRHD", {"thunder": 0}),
        ("+FC TSRA", "TORNADO B05 3 NE", {"funnel_cloud": 0, "thunder": 0, "precipitation": 0}),
        ("FC", "", {"funnel_cloud": 0}),
        ("SQ", "", {"squall": 0}),
        ("SHGR", "", {"precipitation": 0, "hail": 0}),
        ("BLSN DRSN VCSH HZ", "TSNO FZRANO", {}),
        ("", "OCNL LTGIC DSNT N CB DSNT N TS 20NW", {}),
        ("", "FRQ LTGICCG OHD", {"thunder": 0}),
        ("", "TS SE MOV NE", {"thunder": 0}),
        ("", "TSB1201E1230B40E55", {"thunder": 15}),
        ("", "RAE1250FZRAB50E04", {"freezing_rain": 6, "precipitation": 6}),
        ("TS", "TSE02B08", {"thunder": 0}),
        ("", "PK WND 30035/1258", {"wind_gust": 12}),
        ("", "PK WND 300105/58", {"wind_gust": 12}),
        ("", "PK WND 30035/0258 TSE75", {}),
    ],
)
def test_codes_and_remarks(weather, remarks, expected):
    (parsed,) = read(report(weather=weather, remarks=remarks)).reports
    assert minutes_ago(parsed) - ALWAYS_THERE == set(expected.items())


@pytest.mark.parametrize(
    ("weather", "degrees", "leaves_a_trace"),
    [
        ("-RA BR", -1, True),
        ("DZ FZFG", -12, True),
        ("UP", -10, True),
        ("UP", -11, False),
        ("RA", 0, False),
        ("-RASN", -1, False),
        ("-RA BLSN", -1, True),
        ("DZ DRSN", -3, True),
        ("UP BLSN", -3, False),
        ("-FZRA", -1, False),
        ("BR", -1, False),
    ],
)
def test_what_leaves_a_trace_of_ice(weather, degrees, leaves_a_trace):
    [parsed], _ = read(report(weather=weather, temperature_c=degrees))
    assert (("ice", 0) in minutes_ago(parsed)) == leaves_a_trace


@pytest.mark.parametrize(("degrees", "status"), [(-4, "caution"), (8, "go")])
async def test_rain_below_freezing_is_a_caution_for_a_roof_until_a_thaw(harness, degrees, status):
    harness.world.weather = always(temperature_c=degrees, dew_point_c=-12)
    harness.world.reports.append(report(weather="-RA", remarks="FZRANO", temperature_c=-2))
    await harness.verdict(DETROIT, NOW)
    harness.clock.advance(DAY)
    verdict = await harness.verdict(DETROIT, NOW + DAY)
    assert verdict.status == status
    said = "(precipitation below freezing reported by KINV"
    assert (said in summary(speaker_for(verdict))) == (status == "caution")


@pytest.mark.parametrize(
    ("weather", "work", "status", "words"),
    [
        ("+FC", "indoor", "stop", "tornado or funnel cloud reported by KINV, 6 mi away"),
        ("SQ", "roofing", "stop", "squall reported by KINV, 6 mi away"),
        ("SQ", "excavation", "caution", "squall reported by KINV, 6 mi away"),
        ("SQ", "indoor", "go", "within the"),
    ],
)
async def test_a_funnel_cloud_or_a_squall_counts_for_an_hour(harness, weather, work, status, words):
    harness.world.reports += [report(weather=weather), report(NOW + 10 * MINUTE)]
    for minutes, expected in ((0, status), (15, status), (61, "go")):
        harness.clock.now = NOW + minutes * MINUTE
        verdict = await harness.verdict(DETROIT, harness.clock(), work=work)
        assert verdict.status == expected
        if not minutes:
            assert words in summary(speaker_for(verdict))
            assert bool(threats_to_life(verdict)) == (weather == "+FC")


def test_ice_that_has_ended_is_read_from_a_canadian_report():
    (parsed,) = read(report(), edit=lambda text: text.replace(b" RMK", b" A2992 REFZRA RMK")).reports
    assert minutes_ago(parsed) - ALWAYS_THERE == {("freezing_rain", 1), ("precipitation", 1)}


def test_the_older_schema_is_read_alike():
    def older(text):
        return text.replace(b".000Z", b"Z").replace(b">METAR KINV", b">KINV").replace(b'"2.0"', b'"1.3"')

    assert read(report(gust_kt=30), edit=older) == read(report(gust_kt=30))


@pytest.mark.parametrize(
    ("fields", "edit"),
    [
        ({"place": (-99.99, -99.99)}, (b"", b"")),
        ({"place": (0, 0)}, (b"", b"")),
        ({"gust_kt": 460}, (b"", b"")),
        ({"temperature_c": 99}, (b"", b"")),
        ({"wind_kt": 77}, (b">77<", b">nan<")),
        ({"made": NOW + HOUR}, (b"", b"")),
        ({}, (b"KINV 021310Z", b"KINV 011310Z")),
        ({"place": (42, -83)}, (b"<longitude>-83</longitude>", b"")),
        ({}, (b"KINV 02", b"KINV <&")),
    ],
)
def test_an_impossible_report_is_dropped_alone(fields, edit):
    reports, dropped = read(report(**fields), report(station="KFIT"), edit=lambda text: text.replace(*edit))
    assert ([each.station for each in reports], dropped) == (["KFIT"], 1)


@pytest.mark.skipif(not CAPTURES.is_dir(), reason="no captured files beside this checkout")
def test_a_real_file():
    content = (CAPTURES / "metar/metars.cache.xml.gz").read_bytes()
    reports, dropped = CacheFileReader().read(content, moment_of(1776302880))
    by_station = {each.station: each for each in reports}
    gusts = [round(value / 1.852) for name, value, _ in by_station["KLVM"].values if name == "wind_gust"]
    assert (gusts, len(reports) + dropped, "SGPI" in by_station) == ([46, 48], 4901, False)
    assert 24 < dropped < 50
    assert ("thunder", 0) in minutes_ago(by_station["KMWC"])
    assert ("thunder", 13) in minutes_ago(by_station["KIOW"])
    assert ("wind_gust", 20) in minutes_ago(by_station["KDLS"])
    assert not {"thunder", "freezing_rain"} & dict(minutes_ago(by_station["PANV"])).keys()


async def test_near_stations_speak_for_the_coming_hour(harness):
    far = report(station="KFAR", place=(DETROIT[0] + 0.15, DETROIT[1]))
    harness.world.reports += [
        report(gust_kt=46, visibility_miles=0.5, elevation_m=190),
        far,
        report(place=(0, 0), station="KBAD"),
    ]
    (near,) = (found := await seen(harness)).reports
    assert (near.station, round(near.km), near.elevation, near.made) == ("KINV", 10, 190, NOW)
    values = {value.measure.value: round(value.value) for value in near.values}
    assert values == {"wind_speed": 9, "wind_gust": 85, "temperature": 15, "visibility": 805}
    assert await seen(harness, CHICAGO) == await seen(harness, ahead=2 * HOUR) == Observations()
    harness.clock.advance(MINUTE)
    assert await seen(harness) == found
    health = harness.service.checker.sources.health["metar"]
    assert (health.requests, health.dropped) == (2, 1)


async def test_thunder_outlasts_the_report_that_replaces_it(harness):
    harness.world.reports += [report(weather="TS"), report(NOW + 5 * MINUTE)]
    await seen(harness)
    harness.clock.advance(5 * MINUTE)
    assert ["thunder" in measures for _, measures in told(await seen(harness))] == [True, False]


async def test_thunder_that_has_ended_does_not_come_back(harness):
    harness.world.reports += [report(weather="VCTS"), report(NOW + 10 * MINUTE), report(NOW + 53 * MINUTE)]
    stopped = []
    for minutes in (0, 10, 53, 75):
        harness.clock.now = now = NOW + minutes * MINUTE
        found, soon = await seen(harness), Span(now, now + HOUR)
        stopped.append(bool(stations.breaches(found.reports, harness.question().work, "US", soon, now)))
    assert stopped == [True, True, False, False]


async def test_a_gust_is_kept_whatever_the_next_file_says(harness):
    harness.world.reports += [report(gust_kt=46), report(station="KOFF", gust_kt=40)]
    await seen(harness)
    harness.world.reports[:] = [report(NOW + 5 * MINUTE)]
    kept = []
    for minutes in (5, 89, 91):
        harness.clock.now = NOW + minutes * MINUTE
        kept.append([each.station for each in (await seen(harness)).reports if each.made == NOW])
    assert kept == [["KINV", "KOFF"], ["KINV", "KOFF"], []]


async def test_ice_is_remembered_through_a_restart_until_a_long_thaw(harness):
    harness.world.reports.append(report(weather="-FZRA", temperature_c=-2))
    await metar_of(harness).observe([])
    await harness.service.checker.sources.save()
    harness.clock.advance(DAY)
    async with running(harness.clock) as restarted:
        remembered = []
        for degrees in (-3, 12, 12, 12):
            restarted.world.reports.append(report(harness.clock(), temperature_c=degrees))
            remembered.append(told(await seen(restarted, ahead=DAY)))
            harness.clock.advance(HOUR)
    ice, warm = (
        (NOW, {"freezing_rain", "temperature"}),
        [(NOW + DAY + n * HOUR, {"temperature"}) for n in (1, 2)],
    )
    assert remembered == [[ice], [ice, warm[0]], [ice, *warm], []]


@pytest.mark.parametrize(
    ("status", "content", "cause"),
    [
        (503, b"", Cause.UNAVAILABLE),
        (200, b"<html>Back soon</html>", Cause.UNREADABLE),
        (200, cache_file([report()])[:-20], Cause.UNREADABLE),
        (200, gzip.compress(bytes(20_000_000), 1), Cause.UNREADABLE),
        (200, cache_file([]), Cause.INCOMPLETE),
        (200, cache_file([report(NOW - HOUR, place=CHICAGO)]), Cause.STALE),
    ],
    ids=["down", "a page", "cut short", "a bomb", "empty", "late"],
)
async def test_a_lost_feed_is_a_gap_and_is_asked_once_a_minute(harness, status, content, cause):
    harness.upstream.tamper = answering("metar", "reports", status, content=content)
    metar, health = metar_of(harness), harness.service.checker.sources.health["metar"]
    for _ in range(2):
        await metar.observe([need(harness)])
        assert await seen(harness) == Observations(reports_gap=cause)
        harness.clock.advance(MINUTE / 2)
    assert (health.requests, health.failing_since) == (1, NOW)
    harness.upstream.tamper = None
    assert list(await metar.observe([need(harness)])) == [0]
    assert (await seen(harness), health.failing_since) == (Observations(), None)
