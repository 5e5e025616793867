"""What a Go in the United States assumes, and NWS has not confirmed."""

import re
from datetime import UTC

from live_checks.outcomes import fail_on, nothing_to_look_at
from live_checks.survey import json_of
from weatherwyze.domain.measures import Measure
from weatherwyze.feeds.nws.grid import LAYERS
from weatherwyze.feeds.nws.hazards import SILENT_BELOW, wordings
from weatherwyze.feeds.nws.layers import numbers

VTEC_END = re.compile(r"-(\d{6}T\d{4}Z)/")
NO_END = "000000T0000Z"


def thunder_numbers(survey, *, worded):
    """The place and number of each stretch whose words do, or do not, name thunderstorms."""
    found = []
    for cell in survey.cells():
        chances = numbers(cell.layer(LAYERS[Measure.THUNDER]), Measure.THUNDER).series
        for wording in wordings(cell.layer("weather")):
            if (Measure.THUNDER in wording.falling) == worded:
                found += [(cell.place, reading.low) for reading in chances.touching(wording.span)]
    return found


def test_the_chance_of_thunder_is_in_percent(survey, saw):
    # Some offices word thunder beside a 0, which says nothing of the scale.
    given = [number for _, number in thunder_numbers(survey, worded=True) if number]
    if not given:
        nothing_to_look_at("no grid has thunderstorms in both words and numbers")
    highest = f"where words name thunderstorms, the highest of {len(given)} numbers is {max(given):g}"
    assert max(given) >= SILENT_BELOW, highest
    saw(highest)


def test_unworded_thunder_is_unlikely(survey, saw):
    silent = thunder_numbers(survey, worded=False)
    fail_on(
        f"{place}: {number:g} % with no word of thunder" for place, number in silent if number > SILENT_BELOW
    )
    if not silent:
        nothing_to_look_at("no grid gives a number where its words omit thunder")
    if not any(number for _, number in silent + thunder_numbers(survey, worded=True)):
        nothing_to_look_at("no grid gives any chance of thunder")
    saw(f"at most {max(number for _, number in silent):g} % in {len(silent)} silent stretches")


def test_ice_comes_with_words_for_freezing_rain(survey, saw):
    def worded(cell, span):
        return any(
            wording.span.overlaps(span) and Measure.FREEZING_RAIN in wording.falling
            for wording in wordings(cell.layer("weather"))
        )

    icy = [
        (cell, span)
        for cell in survey.cells()
        for span, amount, _ in numbers(cell.layer("iceAccumulation"), Measure.ICE).series.rows()
        if amount > 0 and span.end > survey.began
    ]
    if not icy:
        nothing_to_look_at("no grid forecasts ice")
    fail_on(f"{cell.place}: ice with no word of it" for cell, span in icy if not worded(cell, span))
    saw(f"all {len(icy)} icy stretches")


def test_nws_hazards_end_when_their_codes_say(survey, saw):
    codes = {
        feature["properties"]["id"]: " ".join(feature["properties"].get("parameters", {}).get("VTEC", ()))
        for feature in json_of(survey.nws_alerts_reply())["features"]
    }
    coded = [
        (message.alert, ends)
        for message in survey.live_alerts("NWS")
        if (ends := VTEC_END.findall(codes[message.alert.id]))
    ]
    if not coded:
        nothing_to_look_at("no live alert has a VTEC code")
    fail_on(
        f"we end a {alert.event.en} at {ours}, and its code at {' or '.join(ends)}"
        for alert, ends in coded
        if (ours := f"{alert.end.astimezone(UTC):%y%m%dT%H%MZ}" if alert.end else NO_END) not in ends
    )
    saw(f"all {len(coded)} coded alerts, {sum(alert.end is None for alert, _ in coded)} of them open-ended")
