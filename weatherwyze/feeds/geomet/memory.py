"""The last usable value of each layer, cell and valid time, from whichever run gave it."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from weatherwyze.domain.body import Body
from weatherwyze.domain.forecast import MEMORY
from weatherwyze.domain.question import Position
from weatherwyze.feeds.cache import Memory


class Said(NamedTuple):
    run: datetime
    value: float | None  # in the layer's unit; None is nil
    bodies: tuple[Body, ...]


class ModelMemory(Memory[tuple[str, Position], Mapping[datetime, Said]]):
    def said(self, layer: str, cell: Position) -> Mapping[datetime, Said]:
        return self.snapshot((layer, cell)).value or {}

    def remember(self, layer: str, cell: Position, time: datetime, said: Said) -> None:
        self.put((layer, cell), self._newest(self.said(layer, cell), {time: said}))

    def _adopt(self, key: tuple[str, Position], value: Mapping[datetime, Said], fetched: datetime) -> bool:
        """Two replicas may have read different hours of one cell. Neither's replace the other's."""
        both = self._newest(self.said(*key), value)
        if both == self._newest(value):
            self._take(key, both, fetched)
        else:
            self.put(key, both)
        return True

    def _newest(self, *records: Mapping[datetime, Said]) -> dict[datetime, Said]:
        oldest = self._clock() - MEMORY
        recent = (item for record in records for item in record.items() if item[0] >= oldest)
        return dict(sorted(recent, key=lambda item: item[1].run))
