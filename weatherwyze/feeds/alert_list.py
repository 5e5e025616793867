"""One country's alerts, indexed so that a single list can serve every site."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import chain
from math import cos, floor, radians
from typing import TypeVar

import orjson
import shapely
from shapely.affinity import scale

from weatherwyze.domain.alerts import VANISHED_HOLD, Alert, Beginning, is_ahead
from weatherwyze.domain.body import Body
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.question import Position
from weatherwyze.domain.spans import DAY
from weatherwyze.domain.words import folded

Bounds = Sequence[float]  # west, south, east, north
Degrees = TypeVar("Degrees", int, float)

KM_PER_DEGREE = 111.2
# An odd alert that names no place is mentioned everywhere and blocks nowhere; greying a country
# for it would get the board ignored. More than this many means that the format has changed.
MOST_PLACELESS = 3
# After a longer break between lists, an alert that is missing left too long ago to be held.
LONGEST_BREAK = DAY
_LONG_AGO, _NEVER = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class Message:
    """One entry of a feed: a live alert, or word that one has ended."""

    alert: Alert
    body: Body
    live: bool
    area: shapely.Geometry | None = None
    zones: frozenset[str] = frozenset()
    regions: frozenset[str] = frozenset()  # states or provinces: the last resort, with no area or zones
    threads: frozenset[str] = frozenset()  # shared by every bulletin about the same event
    replaces: frozenset[str] = frozenset()  # ids
    issued: datetime | None = None
    beside: frozenset[str] = frozenset()  # once it has vanished: the ids last listed with it in its threads
    fire_counties: frozenset[str] = frozenset()  # where its fire zones are a guess, they count only in these


def area_of(geometry: object) -> shapely.Geometry | None:
    """A GeoJSON polygon, prepared for look-ups. None when it is absent or is no area."""
    area = shapely.from_geojson(orjson.dumps(geometry), on_invalid="ignore") if geometry else None
    if area is None or area.is_empty:
        return None
    west, south, east, north = area.bounds
    area = shapely.make_valid(area)
    if not (area.area > 0 and -360 <= west <= east <= 360 and -90 <= south <= north <= 90):
        return None
    shapely.prepare(area)
    return area


@dataclass(eq=False)
class AlertList:
    messages: Sequence[Message]
    confirmed: datetime | None  # when a complete list was last read
    failure: Cause | None = None  # why this one is not complete
    beginning: Beginning | None = None

    def __post_init__(self) -> None:
        messages = self.messages
        # A cancellation's polygon is the part that stays warned; its zones are what it cancels.
        drawn = [(m, m.area) for m in messages if m.area is not None and (m.live or not m.zones)]
        self._drawn = [message for message, _ in drawn]
        self._tree = shapely.STRtree([area for _, area in drawn])
        self._by_square: dict[tuple[int, int], list[tuple[Message, Bounds]]] = {}
        self._by_zone: dict[str, list[Message]] = defaultdict(list)
        self._by_zones: dict[tuple[str, ...], list[Message]] = {}
        self._last_ends: dict[tuple[int, int, tuple[str, ...]], datetime] = {}
        self._vague: list[Message] = []
        self.placeless = 0
        for message in messages:
            if message.area is None or not message.live:
                for zone in message.zones:
                    self._by_zone[zone].append(message)
            if message.area is None and not message.zones and message.live and not message.alert.vanished:
                if message.regions:
                    self._vague.append(message)
                else:
                    self.placeless += 1

    @classmethod
    def following(
        cls, earlier: "AlertList | None", messages: Sequence[Message], now: datetime, confirmed: datetime
    ) -> "AlertList":
        """The new complete list, plus the alerts that have just left it: one absence cancels nothing.

        `now` is when the list arrived, so that a slow reply does not shorten their hold.
        """
        if earlier and earlier.confirmed and confirmed < earlier.confirmed <= now:
            # An older copy ends nothing, and rewrites nothing that is listed.
            listed = {old.alert.id for old in earlier.messages if not old.alert.vanished}
            return cls.partial(earlier, [m for m in messages if m.alert.id not in listed], Cause.STALE)
        beginning = earlier.beginning if earlier and earlier.confirmed else Beginning(now, frozenset())
        if earlier and earlier.confirmed and now >= earlier.confirmed + LONGEST_BREAK:
            earlier = None
        messages_and_gone = [*messages, *_gone(earlier, messages, now, now)]
        fresh = cls(messages_and_gone, confirmed, None, _hearing(beginning, messages_and_gone, now))
        if fresh.placeless > MOST_PLACELESS:
            return cls.partial(earlier, messages, Cause.UNREADABLE)
        return fresh

    @classmethod
    def partial(cls, earlier: "AlertList | None", messages: Sequence[Message], cause: Cause) -> "AlertList":
        """Part of a list can add danger, and confirms nothing."""
        if earlier is None:
            return cls(messages, None, cause)
        beginning = earlier.beginning and _hearing(earlier.beginning, messages, earlier.beginning.at)
        return cls([*messages, *_absent(earlier, messages)], earlier.confirmed, cause, beginning)

    @classmethod
    def merged(cls, earlier: "AlertList", later: "AlertList", now: datetime) -> "AlertList":
        """Two lists in the order of their fetches, where the later may not have followed the earlier."""
        if later.confirmed is None:
            return cls.partial(earlier, later.messages, later.failure or Cause.INCOMPLETE)
        known = earlier.confirmed if earlier.confirmed and not is_ahead(earlier.confirmed, now) else None
        if known and later.confirmed < known:
            return cls.following(earlier, later.messages, max(now, known), later.confirmed)
        began = later.beginning.at if later.beginning else None
        unfollowed = began is not None and (known is None or known <= began < known + LONGEST_BREAK)
        if known and not unfollowed and now >= known + VANISHED_HOLD:
            return later  # it may have served the whole of a hold already
        gone = _gone(earlier, later.messages, began if began and unfollowed else later.confirmed, now)
        if not gone:
            return later
        return replace(
            later, messages=[*later.messages, *gone], beginning=_hearing(later.beginning, gone, now)
        )

    def beginning_among(self, here: Sequence[Message]) -> Beginning | None:
        """`here` are the messages that concern one site."""
        ended = tuple(message.alert for message in here if not message.live)
        return self.beginning._replace(ended=ended) if self.beginning and ended else self.beginning

    def at(self, position: Position, reach_km: float, zones: tuple[str, ...] = ()) -> list[Message]:
        """Every message that concerns the site, live or not."""
        if (zoned := self._by_zones.get(zones)) is None:  # many sites share their zones
            zoned = self._by_zones[zones] = _distinct(
                message
                for zone in zones
                for message in self._by_zone.get(zone, ())
                if not (
                    zone.startswith("fire/")
                    and message.fire_counties
                    and message.fire_counties.isdisjoint(zones)
                )
            )
        near = self._near(position, reach_km) if self._drawn else ()
        return _distinct((*zoned, *near)) if near else list(zoned)

    def ends_by(self, moment: datetime, position: Position, zones: tuple[str, ...]) -> bool:
        """Whether every alert near an exact site ends by `moment`. It is quicker to ask than `at`."""
        key = west, south, _ = floor(position.longitude), floor(position.latitude), zones
        if (last := self._last_ends.get(key)) is None:
            near = [message for x in _spellings(west) for message, _ in self._in_square(x, south)]
            alerts = [m.alert for m in chain(near, *(self._by_zone.get(zone, ()) for zone in zones))]
            ends = (alert.end if alert.start and alert.end else _NEVER for alert in alerts)
            last = self._last_ends[key] = max(ends, default=_LONG_AGO)
        return last <= moment

    @property
    def has_vague(self) -> bool:
        return bool(self._vague)

    def somewhere_in(self, regions: Sequence[str]) -> list[Message]:
        """Alerts whose area is unreadable and may hold the site. An unknown region could be any."""
        return [
            replace(message, alert=message.alert._replace(area_unreadable=True))
            for message in self._vague
            if not regions or message.regions.intersection(regions)
        ]

    def _near(self, position: Position, reach_km: float) -> list[Message]:
        latitude, longitude = position
        longitudes = _spellings(longitude)
        if not reach_km:
            return [
                message
                for x in longitudes
                for message, (west, south, east, north) in self._in_square(floor(x), floor(latitude))
                if west <= x <= east and south <= latitude <= north
                if shapely.intersects_xy(message.area, x, latitude)
            ]
        squeeze, reach = cos(radians(latitude)), reach_km / KM_PER_DEGREE
        found = []
        for x in longitudes:
            centre = shapely.Point(x, latitude)
            circle = scale(centre.buffer(reach), xfact=1 / squeeze)
            found += [self._drawn[index] for index in self._tree.query(circle, predicate="intersects")]
        return found

    def _in_square(self, west: int, south: int) -> list[tuple[Message, Bounds]]:
        """Those that touch one square degree. A query of the tree for each site would be slow."""
        found = self._by_square.get((west, south))
        if found is None:
            indices = self._tree.query(shapely.box(west, south, west + 1, south + 1), predicate="intersects")
            bounds = shapely.bounds(self._tree.geometries[indices]).tolist()
            found = [(self._drawn[index], box) for index, box in zip(indices, bounds, strict=True)]
            self._by_square[west, south] = found
        return found


def _spellings(longitude: Degrees) -> tuple[Degrees, ...]:
    """A polygon that crosses the antimeridian is written with longitudes beyond -180."""
    return (longitude, longitude - 360) if longitude >= 170 else (longitude,)


def _distinct(messages: Iterable[Message]) -> list[Message]:
    return list({id(message): message for message in messages}.values())


def _absent(earlier: AlertList | None, messages: Sequence[Message]) -> list[Message]:
    listed = {message.alert.id for message in messages}
    return [old for old in (earlier.messages if earlier else ()) if old.alert.id not in listed]


def _gone(
    earlier: AlertList | None, messages: Sequence[Message], since: datetime, now: datetime
) -> list[Message]:
    """The absent messages that are still held. Those that were not yet missing vanished at `since`."""
    by_thread = defaultdict(list)
    for message in earlier.messages if earlier else ():
        for thread in message.threads:
            by_thread[thread].append(message.alert.id)
    return [
        replace(
            old,
            alert=old.alert._replace(vanished=old.alert.vanished or since),
            beside=old.beside or frozenset(each for thread in old.threads for each in by_thread[thread]),
        )
        for old in _absent(earlier, messages)
        if now < (old.alert.vanished or since) + VANISHED_HOLD
    ]


def _hearing(beginning: Beginning | None, messages: Sequence[Message], now: datetime) -> Beginning | None:
    if beginning is None or now >= beginning.at + VANISHED_HOLD:
        return None
    ids = (each for message in messages for each in (message.alert.id, *message.replaces))
    return Beginning(min(beginning.at, now), beginning.heard_of.union(ids))


def standing(messages: Sequence[Message]) -> list[Message]:
    """Of one site's messages, the live ones that no other has replaced or cancelled."""
    replaced = {each for message in messages for each in message.replaces}
    return [
        old
        for old in messages
        if old.live
        and not (
            (old.alert.vanished or old.alert.id in replaced) and any(_retires(new, old) for new in messages)
        )
    ]


def _retires(new: Message, old: Message) -> bool:
    if new is old or folded(new.alert.event.en) != folded(old.alert.event.en):
        return False
    # One that has left the list still retires what left before it, or that would come back to life.
    if new.alert.vanished and not (old.alert.vanished and old.alert.vanished < new.alert.vanished):
        return False
    if old.alert.id in new.replaces:
        return new.alert.id not in old.replaces
    if new.live and new.alert.id in old.beside:
        return False  # they were listed together, so it is another alert and no update
    # A thread says nothing of order, so it retires only what the feed itself has dropped.
    out_of_date = new.issued and old.issued and new.issued < old.issued
    return bool(old.alert.vanished and new.threads & old.threads and not out_of_date)
