"""Keeps every watched booking checked.

A sweep judges them all from data already held, after each new alert list. It makes no request, so a
slow forecast cannot delay a warning. The bookings that need a fetch go to their country's paced lane.
"""

from weatherwyze.watching.watcher import Watcher

__all__ = ["Watcher"]
