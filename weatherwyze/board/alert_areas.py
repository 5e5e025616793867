"""The alerts in the snapshots that have a shape, as GeoJSON for the map."""

import asyncio
from collections.abc import Sequence

import orjson
import shapely

from weatherwyze.domain.alerts import Alert, level_of
from weatherwyze.domain.limits import RANK, Work
from weatherwyze.domain.policy import Policy
from weatherwyze.domain.words import Language, Phrase, folded
from weatherwyze.service import Service

_TOLERANCE_DEGREES = 0.005  # about 500 m
_WORK_ALOFT = Work("", Phrase())


async def alert_areas(service: Service, language: Language) -> bytes:
    """Each has the level that it would have for work aloft. The worst come last, to be drawn on top."""
    now = service.clock()
    await service.checker.sources.snapshots.catch_up()
    lists = [source.alerts.snapshot(None).value for source in service.checker.sources.all if source.alerts]
    drawn = [
        (message.alert, message.area)
        for listed in filter(None, lists)
        for message in listed.messages
        if message.live and message.area is not None and not (message.alert.end and message.alert.end <= now)
    ]
    return await asyncio.to_thread(_collection, drawn, service.policy, language)


def _collection(drawn: Sequence[tuple[Alert, shapely.Geometry]], policy: Policy, language: Language) -> bytes:
    levelled = [(level_of(alert, _WORK_ALOFT, policy), alert, area) for alert, area in drawn]
    features = [
        {
            "type": "Feature",
            "properties": {"event": _event(alert, policy).say(language), "level": level},
            "geometry": orjson.Fragment(shapely.to_geojson(shapely.simplify(area, _TOLERANCE_DEGREES))),
        }
        for level, alert, area in sorted(levelled, key=lambda each: RANK[each[0]])
        if level != "hide"
    ]
    return orjson.dumps({"type": "FeatureCollection", "features": features})


def _event(alert: Alert, policy: Policy) -> Phrase:
    rule = policy.alerts.get(folded(alert.event.en))
    return Phrase(alert.event.en, alert.event.fr or (rule.french_name if rule else ""))
