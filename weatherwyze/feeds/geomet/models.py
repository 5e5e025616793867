"""Model forecasts for the hours that a site needs, put together once for as long as their runs stand."""

from collections import OrderedDict
from collections.abc import Hashable
from typing import NamedTuple

from weatherwyze.domain.body import Body
from weatherwyze.domain.forecast import Forecasts, Series
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.question import Position
from weatherwyze.domain.spans import Clock, Span
from weatherwyze.feeds.deadline import Deadline
from weatherwyze.feeds.fetch import Fetcher
from weatherwyze.feeds.geomet.filling import Filling
from weatherwyze.feeds.geomet.service import RUN_REFRESH, GeoMet
from weatherwyze.feeds.geomet.wanted import Wanted

MOST_KEPT = 10_000


class Modelled(NamedTuple):
    forecasts: Forecasts = Forecasts()
    bodies: tuple[Body, ...] = ()
    due: bool = False  # whether a fetch could bring more


class Models:
    def __init__(self, fetcher: Fetcher, clock: Clock) -> None:
        self._geomet, self._clock = GeoMet(fetcher, clock), clock
        self._kept: OrderedDict[Hashable, tuple[Span, Modelled]] = OrderedDict()

    async def at(self, position: Position, wanted: Wanted, sustained: Series, deadline: Deadline) -> Modelled:
        """`sustained` is the forecaster's wind at the site."""
        if not (wanted.open or wanted.job):
            return Modelled()
        gusty = [span for limit, spans in wanted.open if limit.measure is Measure.WIND_GUST for span in spans]
        sustained = Series.of({wind for span in gusty for wind in sustained.touching(span)})
        key, now = (position, wanted, sustained), self._clock()
        if (kept := self._kept.get(key)) and kept[0].start <= now < kept[0].end:
            self._kept.move_to_end(key)
            return kept[1]
        filling = Filling(self._geomet, position, sustained, now, deadline)
        forecasts = Forecasts(tuple(await filling.fill(wanted)), tuple(filling.shortfalls))
        modelled = Modelled(forecasts, tuple(sorted(filling.reader.bodies)), filling.reader.due)
        if not (forecasts.shortfalls or modelled.due):
            # Asking again would give the same until a run is due for a look, or expires.
            expiries = (part.origin.expires for part in forecasts.parts if part.origin.expires > now)
            self._kept[key] = Span(now, min([filling.oldest_look + RUN_REFRESH, *expiries])), modelled
            if len(self._kept) > MOST_KEPT:
                self._kept.popitem(last=False)
        return modelled
