"""Tells people when a booking's weather changes, or a source is lost."""

from weatherwyze.notifying.channels import load_channels
from weatherwyze.notifying.delivery import deliver_forever, deliver_once
from weatherwyze.notifying.outages import note_outages
from weatherwyze.notifying.outbox import outbox_lag

__all__ = ["deliver_forever", "deliver_once", "load_channels", "note_outages", "outbox_lag"]
