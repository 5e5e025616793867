from dataclasses import replace
from datetime import UTC, timedelta, timezone
from uuid import UUID

import pytest

from tests.support.harness import HOUR, MINUTE, NOW, SOON
from tests.support.judging import SITE, hours, question
from weatherwyze.domain.booking import Booking
from weatherwyze.domain.question import Position, window_of
from weatherwyze.domain.spans import Span, merged, system_clock
from weatherwyze.domain.units import convert
from weatherwyze.domain.words import Phrase, folded


@pytest.mark.parametrize(
    ("one", "other", "km"),
    [
        ((45, -75), (46, -75), 111.195),  # a degree of a great circle
        ((0, 0), (45, 90), 10007.543),  # a quarter of one
        ((60, -100), (60, 80), 6671.696),  # over the pole
        ((30, 10), (-30, -170), 20015.087),
    ],
)
def test_distances(one, other, km):
    assert Position(*one).km_to(Position(*other)) == pytest.approx(km, abs=0.001)


def test_only_a_postal_code_reaches_for_nearby_polygons():
    assert (SITE.reach_km, SITE._replace(located_by="postal_code").reach_km) == (0, 10)


def test_a_window_is_kept_in_utc():
    eastern = timezone(timedelta(hours=-5))
    window = window_of(SOON.astimezone(eastern), (SOON + HOUR).astimezone(eastern))
    assert (window, window.start.tzinfo, window.end.tzinfo) == (hours(0, 1), UTC, UTC)
    assert system_clock().tzinfo is UTC


def test_a_fingerprint_takes_any_text_and_tells_how_the_site_was_found():
    sites = (SITE, SITE._replace(located_by="postal_code"), SITE._replace(postal_code="\ud800"))
    assert len({question(site=site).fingerprint for site in (*sites, SITE._replace(position=None))}) == 4


def test_unmapped_work_keeps_its_first_name():
    policy = question().policy
    work = policy.work_for(" Juggling ", "Mime")
    assert (work.name, work.label, work.mapped, work.limits) == ("Juggling", Phrase("Juggling"), False, ())
    assert (policy.work_for(None).name, policy.work_for(None).mapped) == ("", False)


def test_a_name_is_found_by_alias_however_it_is_typed():
    asked = question()
    work = replace(asked.work, aliases=("Réparation  de toit",))
    assert replace(asked.policy, works={"roofing": work}).find("RE\u0301PARATION de toit ") is work
    assert folded(" High  WIND\twarning") == "high wind warning"


def test_french_falls_back_to_english():
    both, english = Phrase("roofing", "toiture"), Phrase("roofing")
    assert [both.say("en"), both.say("fr"), english.say("fr")] == ["roofing", "toiture", "roofing"]


def test_only_a_confirmed_booking_is_synced():
    assert [Booking(UUID(int=1), NOW, SOON, confirmed=at).synced for at in (None, NOW)] == [False, True]


def test_whole_hours():
    odd = 10 * MINUTE + timedelta(seconds=5, microseconds=5)
    assert Span(SOON + odd, SOON + HOUR + odd).whole_hours() == hours(0, 2)
    assert hours(0, 2).whole_hours() == hours(0, 2)


def test_spans_that_only_touch_share_nothing():
    assert not hours(0, 1).overlaps(hours(1, 2)) and not hours(1, 2).overlaps(hours(0, 1))
    assert hours(0, 1).within(hours(1, 2)) is None
    assert merged([hours(5, 6), hours(1, 2), hours(0, 3), hours(3, 4)]) == [hours(0, 4), hours(5, 6)]
    holes = [hours(-2, -1), hours(0, 1), hours(2, 3), hours(5, 6), hours(7, 8)]
    assert hours(0, 6).without(holes) == [hours(1, 2), hours(3, 5)]


@pytest.mark.parametrize(
    ("value", "source", "target", "result"),
    [
        (35, "mph", "km/h", "56.32704"),
        (1, "km/h", "mph", "0.621371"),
        (-40, "degF", "degC", "-40.0"),
        (-1e-9, "mm", "mm", "0.0"),
        (7, "mm", "mm", "7.0"),
    ],
)
def test_conversions(value, source, target, result):
    assert str(convert(value, source, target)) == result
