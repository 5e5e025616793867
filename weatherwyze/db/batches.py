"""Cuts a long list to fit one SQL statement."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")

_BATCH = 1000


def batches(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    """Few enough for one statement's parameters."""
    return (items[first : first + _BATCH] for first in range(0, len(items), _BATCH))
