"""Tells people when a booking's weather changes, or a source is lost."""

from weatherwyze.notifying.channels import load_channels
from weatherwyze.notifying.delivery import Courier
from weatherwyze.notifying.outages import note_outages
from weatherwyze.notifying.outbox import outbox_lag

__all__ = ["Courier", "load_channels", "note_outages", "outbox_lag"]
