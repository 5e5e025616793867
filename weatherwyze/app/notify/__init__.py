"""Tells people when a booking's weather changes, or a source is lost."""

from weatherwyze.app.notify.channels import load_channels
from weatherwyze.app.notify.delivery import deliver_forever, deliver_once
from weatherwyze.app.notify.outages import note_outages
from weatherwyze.store.outbox import outbox_lag

__all__ = ["deliver_forever", "deliver_once", "load_channels", "note_outages", "outbox_lag"]
