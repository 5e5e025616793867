"""The satellites' buckets and the stations' file are current, and mean what the adapters take them to."""

import re

import pytest

from live_checks.documents import lightning_document, listing_document, reports_document
from live_checks.outcomes import fail_on, nothing_to_look_at
from live_checks.schemas import mismatches
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.question import Position
from weatherwyze.domain.spans import MINUTE, Span
from weatherwyze.feeds.glm import coverage
from weatherwyze.feeds.glm.bucket import FOLDER, list_files
from weatherwyze.feeds.glm.files import read_groups
from weatherwyze.feeds.metar import source as metar
from weatherwyze.feeds.metar.cache_file import CacheFileReader
from weatherwyze.feeds.metar.reports import KMH_PER_KNOT, moment_of

HANGS_OVER = {"glm_east": -75, "glm_west": -137}  # longitudes
FURTHEST_SEEN = 75  # degrees of longitude from there
SAMPLED_FILES = 3
AIRPORTS = {"KDEN": (Position(39.85, -104.66), 1656), "CYUL": (Position(45.47, -73.74), 36)}
MOST_DROPPED = 0.03

each_satellite = pytest.mark.parametrize("feed", HANGS_OVER)


def newest_files(survey, feed):
    _, names = survey.lightning_listing(feed)
    fail_on([] if names else ["no file in the last half hour"])
    return [(name, survey.lightning_file(feed, name)) for name in sorted(names)[-SAMPLED_FILES:]]


def reports_of(survey):
    reading = CacheFileReader().read(survey.station_file(), survey.contact.checker.clock())
    fail_on([] if reading.reports else ["no report can be read"])
    return reading


def texts_and_reports(survey):
    """Each report that was read, with its text up to any remarks or forecast."""
    texts = {
        each.get("station_id"): each.get("raw_text", "")
        for each in reports_document(survey.station_file())["METAR"]
    }
    return [
        (re.split(" (?:RMK|TEMPO|BECMG|INTER) ", texts[each.station])[0], each)
        for each in reports_of(survey).reports
    ]


@each_satellite
def test_lightning_matches_the_schemas(survey, saw, feed):
    hour = survey.began - 5 * MINUTE
    listing = survey.contact.get(feed, "/", {"list-type": "2", "prefix": f"{hour:{FOLDER}}"})
    fail_on(mismatches("glm-listing", listing_document(listing.content)))
    files = newest_files(survey, feed)
    fail_on(
        problem for _, content in files for problem in mismatches("glm-file", lightning_document(content))
    )
    saw(f"a listing and {len(files)} files")


@each_satellite
def test_the_last_half_hour_is_whole(survey, saw, feed):
    (asked, names), seen = survey.lightning_listing(feed), coverage.Coverage()
    for name in names:
        seen.add(name)
    holes = seen.holes(Span(asked.start, asked.end - coverage.LATE_AFTER))
    fail_on(f"no file from {hole.start:%H:%M:%S} to {hole.end:%H:%M:%S}" for hole in holes)
    saw(f"{len(names)} files, the last ending {(asked.end - max(names).span.end).total_seconds():.0f} s ago")


@each_satellite
def test_a_shortened_listing_loses_no_file(survey, saw, feed):
    asked, names = survey.lightning_listing(feed)
    recent = Span(asked.end - 3 * MINUTE, asked.end)
    expected = {name for name in names if name.span.end > recent.start}
    fail_on([] if expected else ["no file in the last three minutes"])
    again = survey.contact.ask(feed, lambda fetcher: list_files(fetcher, recent, names))
    fail_on(f"{name.key} is left out" for name in sorted(expected.difference(again)))
    saw(f"all {len(expected)} of the last three minutes")


@each_satellite
def test_the_satellite_sees_lightning_on_its_own_side(survey, saw, feed):
    read = [(name, read_groups(content, name)) for name, content in newest_files(survey, feed)]
    fail_on(f"{name.key} has impossible positions or times" for name, (_, is_sound) in read if not is_sound)
    longitudes = [longitude for _, (groups, _) in read for longitude in groups["longitude"].tolist()]
    if not longitudes:
        nothing_to_look_at("no lightning in the newest files")
    furthest = max(abs((longitude - HANGS_OVER[feed] + 180) % 360 - 180) for longitude in longitudes)
    fail_on([f"it sees {furthest:.0f} degrees from where it should hang"] if furthest > FURTHEST_SEEN else [])
    saw(f"{len(longitudes)} groups, within {furthest:.0f} degrees")


def test_station_reports_match_the_schema(survey, saw):
    document = reports_document(survey.station_file())
    fail_on(mismatches("metar-reports", document) if document["METAR"] else ["it has no report"])
    saw(f"{len(document['METAR'])} checked")


def test_station_reports_are_fresh_and_possible(survey, saw):
    reports, dropped = reports_of(survey)
    age = survey.began - moment_of(max(report.made for report in reports))
    fail_on([f"the newest report is {age // MINUTE} minutes old"] if age > metar.LATE_AFTER else [])
    fail_on([f"{dropped} reports are impossible"] if dropped > MOST_DROPPED * len(reports) else [])
    saw(f"{len(reports)} read, {dropped} dropped")


def test_known_airports_are_in_their_places(survey, saw):
    found = {report.station: report for report in reports_of(survey).reports}
    fail_on(f"{station} is missing" for station in AIRPORTS if station not in found)
    fail_on(
        f"{station} is at {tuple(found[station].position)}, {found[station].elevation} m"
        for station, (position, metres) in AIRPORTS.items()
        if position.km_to(found[station].position) > 5 or abs((found[station].elevation or 0) - metres) > 25
    )
    saw(", ".join(AIRPORTS))


def test_gusts_are_in_knots(survey, saw):
    written = [
        (int(gust[1]), report)
        for text, report in texts_and_reports(survey)
        if (gust := re.search(r"G(\d+)KT", text))
    ]
    if not written:
        nothing_to_look_at("no station reports a gust")
    wrong = [
        report.station
        for knots, report in written
        if not any(
            name == Measure.WIND_GUST and round(value / KMH_PER_KNOT) == knots
            for name, value, _ in report.values
        )
    ]
    fail_on(
        [f"{len(wrong)} gusts differ from their text"] if len(wrong) > MOST_DROPPED * len(written) else []
    )
    saw(f"{len(written) - len(wrong)} of {len(written)} agree with their text")


def test_thunder_in_a_text_is_found(survey, saw):
    stormy = [report for text, report in texts_and_reports(survey) if re.search(r" [+-]?TS(RA)?\b", text)]
    if not stormy:
        nothing_to_look_at("no station reports thunder")
    missed = [each.station for each in stormy if Measure.THUNDER not in {name for name, _, _ in each.values}]
    fail_on([f"missed at {', '.join(missed[:5])}"] if len(missed) > len(stormy) / 4 else [])
    saw(f"{len(stormy) - len(missed)} of {len(stormy)}")
