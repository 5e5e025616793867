"""Model forecasts for the hours that a site needs, put together once for as long as their runs stand."""

from collections import OrderedDict
from collections.abc import Hashable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from weatherwyze.domain.forecast import Forecasts, Series
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.question import Position
from weatherwyze.domain.spans import Clock, Span, merged
from weatherwyze.sources.body import Body
from weatherwyze.sources.deadline import Deadline
from weatherwyze.sources.eccc.filling import Filling
from weatherwyze.sources.eccc.geomet import RUN_REFRESH, GeoMet
from weatherwyze.sources.fetch import Fetcher

MOST_KEPT = 10_000


class Modelled(NamedTuple):
    forecasts: Forecasts = Forecasts()
    bodies: tuple[Body, ...] = ()

    def stands_at(self, now: datetime) -> bool:
        """Whether asking again would give the same: nothing failed, and no run is due for a look."""
        origins = [forecast.origin for forecast in self.forecasts.parts]
        return bool(origins and not self.forecasts.shortfalls) and all(
            origin.confirmed <= now < min(origin.confirmed + RUN_REFRESH, origin.expires)
            for origin in origins
        )


class Models:
    def __init__(self, fetcher: Fetcher, clock: Clock) -> None:
        self._geomet, self._clock = GeoMet(fetcher, clock), clock
        self._kept: OrderedDict[Hashable, Modelled] = OrderedDict()

    async def at(
        self,
        position: Position,
        wanted: Mapping[Measure, Sequence[Span]],
        sustained: Series,
        deadline: Deadline,
    ) -> Modelled:
        """`sustained` is the forecaster's wind at the site."""
        if not wanted:
            return Modelled()
        # Model times fall on the hour, so this asks for nothing more, and the key holds still for an hour.
        hours = {measure: tuple(merged(map(Span.whole_hours, spans))) for measure, spans in wanted.items()}
        key, now = (position, tuple(hours.items()), sustained), self._clock()
        modelled = self._kept.pop(key, None)
        if modelled is None or not modelled.stands_at(now):
            filling = Filling(self._geomet, position, sustained, now, deadline)
            forecasts = Forecasts(tuple(await filling.fill(hours)), tuple(filling.shortfalls))
            modelled = Modelled(forecasts, tuple(filling.bodies.values()))
        if modelled.stands_at(now):
            self._kept[key] = modelled
            if len(self._kept) > MOST_KEPT:
                self._kept.popitem(last=False)
        return modelled

    async def close(self) -> None:
        await self._geomet.close()
