"""Model forecasts for the hours that a site needs, put together once for as long as their runs stand."""

from collections import OrderedDict
from collections.abc import Hashable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from weatherwyze.domain.body import Body
from weatherwyze.domain.forecast import Forecasts, Series
from weatherwyze.domain.measures import TOTALS, Measure
from weatherwyze.domain.question import Position
from weatherwyze.domain.spans import Clock, Span, merged
from weatherwyze.feeds.deadline import Deadline
from weatherwyze.feeds.fetch import Fetcher
from weatherwyze.feeds.geomet.filling import Filling
from weatherwyze.feeds.geomet.service import RUN_REFRESH, GeoMet

MOST_KEPT = 10_000


class Modelled(NamedTuple):
    forecasts: Forecasts = Forecasts()
    bodies: tuple[Body, ...] = ()

    def is_fresh_at(self, now: datetime) -> bool:
        return all(part.origin.confirmed <= now < part.origin.expires for part in self.forecasts.parts)

    def stands_at(self, now: datetime) -> bool:
        """Whether asking again would give the same, since no run is due for a look."""
        due = min(part.origin.confirmed for part in self.forecasts.parts) + RUN_REFRESH
        return now < due and self.is_fresh_at(now)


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
        gusty = hours.get(Measure.WIND_GUST, ())
        sustained = Series.of(wind for span in gusty for wind in sustained.touching(span))
        key, now = (position, tuple(hours.items()), sustained), self._clock()
        kept = self._kept.get(key)
        if kept and kept.stands_at(now):
            self._kept.move_to_end(key)
            return kept
        filling = Filling(self._geomet, position, sustained, now, deadline)
        forecasts = Forecasts(tuple(await filling.fill(hours)), tuple(filling.shortfalls))
        modelled = Modelled(forecasts, tuple(filling.bodies.values()))
        if forecasts.parts and not forecasts.shortfalls:
            self._kept[key] = modelled
            if len(self._kept) > MOST_KEPT:
                self._kept.popitem(last=False)
        elif kept and kept.is_fresh_at(now) and not TOTALS & hours.keys():  # totals would be counted twice
            # A new run takes a while to fetch for every site. The last one speaks too until it expires.
            forecasts = Forecasts(kept.forecasts.parts + forecasts.parts, forecasts.shortfalls)
            return Modelled(forecasts, kept.bodies + modelled.bodies)
        return modelled

    async def close(self) -> None:
        await self._geomet.close()
