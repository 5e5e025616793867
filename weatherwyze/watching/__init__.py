"""Keeps every watched booking checked.

After each new alert list, a sweep judges the bookings whose inputs have changed and renews the rest.
It makes no request, so a slow forecast cannot delay a warning. The bookings that are due a fetch go to
their country's paced lane.
"""

from weatherwyze.watching.watcher import Watcher

__all__ = ["Watcher"]
