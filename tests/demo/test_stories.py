"""The demo's jobs meet their weather, at whatever hour it is started."""

import pytest

from tests.support.harness import HOUR, NOW, SettableClock
from weatherwyze.demo.bookings import demo_bookings
from weatherwyze.demo.scenario import demo_world


@pytest.mark.parametrize(
    ("town", "event"), [("Fargo", "Extreme Cold Warning"), ("Montréal", "freezing rain warning")]
)
def test_a_morning_job_is_in_frost_and_under_its_warning_to_its_end(town, event):
    for started in (NOW + hour * HOUR for hour in range(24)):
        world = demo_world(SettableClock(started))
        [(booking, order)] = [pair for pair in demo_bookings(started) if pair[1].city == town]
        [warning] = [alert for alert in world.alerts if alert.event == event]
        assert booking.end <= warning.end
        assert world.weather(order.latitude, order.longitude, booking.end - HOUR).temperature_c < 0
