"""/alerts/active: every alert in the country, in one body."""

import re
from datetime import datetime
from functools import lru_cache
from typing import Annotated, Any

import orjson
from pydantic import AliasPath, BaseModel, Field, ValidationError

from weatherwyze.domain.alerts import Alert, AlertKind
from weatherwyze.domain.body import Body
from weatherwyze.domain.words import Phrase
from weatherwyze.feeds import alert_text
from weatherwyze.feeds.alert_list import Message, area_of
from weatherwyze.feeds.errors import reading
from weatherwyze.feeds.fetch import Reply
from weatherwyze.feeds.fields import MOST_FEATURES, Moment, OrNone, Text
from weatherwyze.feeds.nws.points import zone_of

# Nothing else is filtered: message_type=alert would drop every warning that has been updated.
PATH, QUERY = "/alerts/active", {"status": "actual"}

_NOT_REAL = frozenset({"test", "exercise", "system", "draft"})
_VTEC = re.compile(r"/[A-Z]\.([A-Z]{3})\.([A-Z]{4}\.[A-Z]{2}\.[A-Z]\.\d{4})\.")
_ENDING = frozenset({"CAN", "UPG"})
_UGC = re.compile(r"[A-Z]{2}[CZ]\d{3}")
_MAY_USE_FIRE_ZONES = re.compile(r"special weather statement|\bfire\b|red flag")
_SENDER_STATE = re.compile(r"NWS .* ([A-Z]{2})")
_STATE_OF_FIPS = dict(
    re.findall(
        r"(\d\d)([A-Z]{2})",
        "01AL 02AK 04AZ 05AR 06CA 08CO 09CT 10DE 11DC 12FL 13GA 15HI 16ID 17IL 18IN 19IA 20KS 21KY 22LA "
        "23ME 24MD 25MA 26MI 27MN 28MS 29MO 30MT 31NE 32NV 33NH 34NJ 35NM 36NY 37NC 38ND 39OH 40OK 41OR "
        "42PA 44RI 45SC 46SD 47TN 48TX 49UT 50VT 51VA 53WA 54WV 55WI 56WY 60AS 66GU 69MP 72PR 78VI",
    )
)

Word = Annotated[Text | None, OrNone]
Words = Annotated[list[Word] | None, OrNone]
Time = Annotated[Moment | None, OrNone]


class _Reference(BaseModel):
    identifier: str


class _Properties(BaseModel):
    id: Word = None
    event: Word = None
    status: Word = None
    message_type: Word = Field(None, alias="messageType")
    severity: Word = None
    sent: Time = None
    effective: Time = None
    onset: Time = None
    ends: Time = None
    expires: Time = None
    headline: Word = None
    description: Word = None
    instruction: Word = None
    sender: Word = Field(None, alias="senderName")
    zones: Words = Field(None, alias="affectedZones")
    ugc: Words = Field(None, validation_alias=AliasPath("geocode", "UGC"))
    same: Words = Field(None, validation_alias=AliasPath("geocode", "SAME"))
    vtec: Words = Field(None, validation_alias=AliasPath("parameters", "VTEC"))
    banner: Words = Field(None, validation_alias=AliasPath("parameters", "NWSheadline"))
    gusts: Words = Field(None, validation_alias=AliasPath("parameters", "maxWindGust"))
    storm_track: Words = Field(None, validation_alias=AliasPath("parameters", "eventMotionDescription"))
    references: Annotated[list[_Reference] | None, OrNone] = None


class _Feature(BaseModel):
    properties: _Properties
    geometry: Any = None


class _Collection(BaseModel):
    features: list[Any] = Field(max_length=MOST_FEATURES)
    next_page: Any = Field(None, validation_alias=AliasPath("pagination", "next"))


def parse_alerts(reply: Reply) -> tuple[list[Message], bool]:
    """The messages, and whether they are all that the service has."""
    with reading("the NWS alert list"):
        collection = _Collection.model_validate(orjson.loads(reply.content))
    messages = [_parse_feature(orjson.dumps(raw), reply.url) for raw in collection.features]
    return list(filter(None, messages)), not collection.next_page  # this list has never been paged


@lru_cache(maxsize=2000)  # nearly all of a list was in the one before it
def _parse_feature(content: bytes, url: str) -> Message | None:
    """None for a test or an exercise."""
    raw = orjson.loads(content)
    try:
        feature = _Feature.model_validate(raw)
    except ValidationError:
        geometry = raw.get("geometry") if isinstance(raw, dict) else None
        feature = _Feature(properties=_Properties(), geometry=geometry)
        raw = {"properties": {}, "unreadable": raw}
    return None if (feature.properties.status or "").lower() in _NOT_REAL else _message(feature, raw, url)


def _message(feature: _Feature, raw: dict[str, Any], url: str) -> Message:
    fields, body = feature.properties, Body.of(url, orjson.dumps(raw))
    codes = [match.groups() for text in fields.vtec or () if (match := _VTEC.match(text or ""))]
    ended = bool(codes) and all(action in _ENDING for action, _ in codes)
    state = _SENDER_STATE.fullmatch(fields.sender or "")
    zones = _zones(fields)
    guessed = _fire_zones_meant(fields, zones)
    return Message(
        _alert(fields, raw["properties"], fields.id or body.digest),
        body,
        live=not ended and (fields.message_type or "").lower() != "cancel",
        area=area_of(feature.geometry),
        zones=zones | guessed,
        regions=frozenset(state.groups() if state else ()),
        threads=frozenset(thread for _, thread in codes),
        replaces=frozenset(reference.identifier for reference in fields.references or ()),
        issued=fields.sent,
        fire_counties=frozenset(_counties(fields) if guessed else ()),
    )


def _alert(fields: _Properties, raw: dict[str, Any], identifier: str) -> Alert:
    event = (fields.event or "").strip()
    # `expires` only dates the bulletin. The hazard runs from onset to ends.
    start = fields.onset or (None if raw.get("onset") else fields.effective)
    backwards = bool(start and fields.ends and fields.ends <= start)
    end = None if backwards and not _is_over(fields) else fields.ends
    text = "\n\n".join(filter(None, (fields.headline, fields.description, fields.instruction)))
    banner, description = _joined(fields.banner), fields.description or ""
    thunderstorm = event.lower() == "special weather statement" and (
        alert_text.mentions_thunder(f"{banner} {description}")
        if fields.storm_track
        else any(map(alert_text.announces_thunder, (banner, fields.headline or "", description)))
    )
    if raw.get("ends") is None and not (fields.vtec or fields.storm_track or thunderstorm):
        end = _end_in_words(fields, raw)
    return Alert(
        identifier,
        "NWS",
        Phrase(event or "Unnamed alert"),
        Phrase(text),
        _kind(event),
        None if backwards else start,
        end,
        fields.expires,
        severe=(fields.severity or "").lower() in ("severe", "extreme"),
        end_unreadable=end is None and (raw.get("ends") is not None or fields.expires is None),
        issued=fields.sent,
        gust=alert_text.highest_speed(_joined(fields.gusts))
        or alert_text.stated_gust(f"{banner}\n\n{description}"),
        thunderstorm=thunderstorm,
    )


def _joined(words: list[str | None] | None) -> str:
    return " ".join(filter(None, words or ()))


def _end_in_words(fields: _Properties, raw: dict[str, Any]) -> datetime | None:
    """Words may lengthen an alert. A warning is never ended by them: it holds until it is withdrawn."""
    event = (fields.event or "").strip().lower()
    if not (fields.sent and fields.expires) or _kind(event) == "warning":
        return None
    sent, banner = datetime.fromisoformat(raw["sent"]), _joined(fields.banner)
    if event == "special weather statement":
        end = alert_text.end_of_last_day_named(f"{banner} {fields.description or ''}", sent)
    else:
        end = alert_text.stated_end(banner, sent)
    return end if end and end >= fields.expires and end > (fields.onset or sent) else None


def _is_over(fields: _Properties) -> bool:
    """A bulletin sent as its warning runs out has an onset after its end, and is not damaged."""
    return bool(fields.sent and fields.ends and fields.onset and fields.onset <= fields.sent)


def _kind(event: str) -> AlertKind:
    words = event.lower().split()
    # A nameless alert could be anything; an evacuation order outlasts its bulletin as a warning does.
    if not words or "warning" in words or "evacuation" in words:
        return "warning"
    return "watch" if "watch" in words else "other"


def _zones(fields: _Properties) -> frozenset[str]:
    zones = [zone_of(link) for link in fields.zones or ()]
    found = set(filter(None, zones))
    if zones and all(zones):
        return frozenset(found)
    # Civil messages can come with county codes alone.
    for code in fields.ugc or ():
        if code and _UGC.fullmatch(code):
            found |= {f"county/{code}"} if code[2] == "C" else {f"forecast/{code}", f"fire/{code}"}
    return frozenset(found | _counties(fields))


def _counties(fields: _Properties) -> set[str]:
    """As zones, with a bare state for a code that covers all of it."""
    return {
        state if code[3:] == "000" else f"county/{state}C{code[3:]}"
        for code in fields.same or ()
        if code and (state := _STATE_OF_FIPS.get(code[1:3]))
    }


def _fire_zones_meant(fields: _Properties, zones: frozenset[str]) -> set[str]:
    """A statement issued for fire zones comes with its zones linked as forecast zones.

    One id can name two different zones, so other products are taken at their word.
    """
    if not _MAY_USE_FIRE_ZONES.search((fields.event or "").lower()):
        return set()
    return {zone.replace("forecast/", "fire/") for zone in zones} - zones
