"""A booking's history, and the evidence file that replays it."""

from weatherwyze.evidence.archive import MEDIA_TYPE, EvidenceError, file_name
from weatherwyze.evidence.entries import HistoryEntry, export, history

__all__ = ["MEDIA_TYPE", "EvidenceError", "HistoryEntry", "export", "file_name", "history"]
