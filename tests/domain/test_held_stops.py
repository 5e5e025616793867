"""An earlier Stop is kept, whole, for as long as its subject cannot be checked."""

from tests.support.faults import alerted
from tests.support.harness import HOUR, NOW, SOON
from tests.support.judging import CALM, GUST_LIMIT, alert, forecast, hours, verdict
from weatherwyze.domain.alerts import AlertAnswer

LIMITS = GUST_LIMIT + '\nthunder = { stop_above = "30 %", optional = true }'


def stops(found):
    return {(breach.measure, breach.span) for breach in found.breaches if breach.level == "stop"}


def test_a_stop_that_has_ended_does_not_release_a_later_one():
    earlier = verdict(forecast(wind_gust=[90, 10, 10, 90]))
    assert stops(verdict(earlier=earlier, now=SOON + HOUR)) == {("wind_gust", hours(3, 4))}


def test_every_earlier_stop_is_held():
    earlier = verdict(forecast(wind_gust=[90, 10, 10, 90], thunder=[0, 90, 0, 0]), limits=LIMITS)
    assert len(stops(earlier)) == 3
    assert stops(verdict(earlier=earlier, limits=LIMITS)) == stops(earlier)


def test_a_stop_on_an_optional_limit_is_held_when_that_limit_alone_goes_unseen():
    earlier = verdict(CALM, forecast(thunder=[90] * 4), limits=LIMITS)
    assert stops(verdict(CALM, earlier=earlier, limits=LIMITS)) == {("thunder", hours(0, 4))}


def test_a_new_stop_on_another_measure_releases_nothing():
    earlier = verdict(forecast(wind_gust=[90] * 4), limits=LIMITS)
    found = verdict(forecast(thunder=[90] * 4), earlier=earlier, limits=LIMITS)
    assert stops(found) == {("wind_gust", hours(0, 4)), ("thunder", hours(0, 4))}


def test_a_new_caution_releases_nothing_and_a_new_stop_is_not_doubled():
    earlier = verdict(forecast(wind_gust=[90] * 4))
    found = verdict(forecast(wind_gust=[60, 45]), earlier=earlier)
    assert [(b.level, b.value, b.span) for b in found.breaches] == [
        ("stop", 60, hours(0, 1)),
        ("stop", 90, hours(1, 4)),
        ("caution", 45, hours(1, 2)),
    ]


def test_another_warning_releases_nothing():
    earlier = verdict(CALM, alerts=[alert("Tornado Warning")])
    found = verdict(CALM, answer=AlertAnswer((alert("Blizzard Warning", NOW),)), earlier=earlier)
    assert alerted(found) == [("Blizzard Warning", "stop"), ("Tornado Warning", "stop")]
