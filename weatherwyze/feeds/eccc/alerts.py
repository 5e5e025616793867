"""ECCC's alerts: the national feed, and the warnings on a city's page."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any

import orjson
from pydantic import BaseModel

from weatherwyze.domain.alerts import Alert, AlertKind
from weatherwyze.domain.body import Body
from weatherwyze.domain.spans import DAY
from weatherwyze.domain.words import Phrase, folded
from weatherwyze.feeds import alert_text
from weatherwyze.feeds.alert_list import Message, area_of
from weatherwyze.feeds.eccc.leaves import Words, english
from weatherwyze.feeds.eccc.paging import Listing
from weatherwyze.feeds.fields import Moment, OrNone

# Status is never filtered on the server: there is no "active", and a wrong value matches nothing.
COLLECTION = "weather-alerts"

_TYPES = ("warning", "watch", "advisory", "statement")
_COLOURS = ("yellow", "orange", "red")
_FILLER = re.compile(r"\bin effect\b|\bended\b|[-–—:]")
_PROVINCES = frozenset({"AB", "BC", "MB", "NB", "NL", "NS", "NT", "NU", "ON", "PE", "QC", "SK", "YT"})

Time = Annotated[Moment | None, OrNone]


class _Properties(BaseModel):
    alert_type: Words = None
    alert_name_en: Words = None
    alert_name_fr: Words = None
    alert_text_en: Words = None
    alert_text_fr: Words = None
    risk_colour_en: Words = None
    status_en: Words = None
    province: Words = None
    feature_id: Words = None
    publication_datetime: Time = None
    expiration_datetime: Time = None
    validity_datetime: Time = None
    event_end_datetime: Time = None


class _PageWarning(BaseModel):
    type: Words = english("type")
    title: Words = english("description")
    description: Any = None
    colour: Words = english("alertColourLevel")
    issued: Time = english("eventIssue")
    expires: Time = english("expiryTime")


def event_name(title: str, given_type: str | None) -> str:
    """Hazard and type, without the colour: "YELLOW WARNING - COLD" is a "Cold warning"."""
    words = _FILLER.sub(" ", title.lower()).split()
    # Where the title and the type field disagree, the graver counts.
    kind = next((kind for kind in _TYPES if kind in words or kind == folded(given_type or "")), "")
    hazard = [word for word in words if word not in _TYPES and word not in _COLOURS]
    return " ".join([*(hazard or ["unnamed"]), kind or ("" if hazard else "warning")]).strip().capitalize()


def _kind(event: str) -> AlertKind:
    return "warning" if event.endswith("warning") else "watch" if event.endswith("watch") else "other"


def feed_messages(listing: Listing) -> list[Message]:
    return [_message(feature, listing.url) for feature in listing.features]


def _message(feature: dict[str, Any], url: str) -> Message:
    raw = feature["properties"] if isinstance(feature.get("properties"), dict) else {}
    fields = _Properties.model_validate(raw)
    event = event_name(fields.alert_name_en or "", fields.alert_type)
    colour = folded(fields.risk_colour_en or "")
    start, event_end, expires = (
        fields.validity_datetime,
        fields.event_end_datetime,
        fields.expiration_datetime,
    )
    # The fields' meanings are inferred from samples, so the later of the two ends counts.
    end = max(event_end, expires or event_end) if event_end else None
    backwards = bool(start and end and end <= start)
    text = fields.alert_text_en or ""
    alert = Alert(
        str(feature["id"]),
        "ECCC",
        Phrase(event, (fields.alert_name_fr or "").capitalize()),
        Phrase(text, fields.alert_text_fr or ""),
        _kind(event),
        None if backwards else start,
        None if backwards else end,
        expires,
        severe=colour == "orange",
        red=colour == "red",
        end_unreadable=backwards
        or (end is None and (raw.get("event_end_datetime") is not None or not expires)),
        issued=fields.publication_datetime,
        yellow=colour == "yellow",
        gust=alert_text.stated_gust(text),
        thunderstorm=event == "Special weather statement" and alert_text.announces_thunder(text),
    )
    return Message(
        alert,
        Body.of(url, orjson.dumps(feature)),
        live=folded(fields.status_en or "") != "ended",
        area=area_of(feature.get("geometry")),
        regions=_PROVINCES & {(fields.province or "").upper()},
        threads=frozenset({fields.feature_id or ""}),
        issued=fields.publication_datetime,
    )


def page_alerts(city_id: str, raw_warnings: Sequence[object]) -> list[Alert]:
    """The page gives no hazard times: `expiryTime` ends the bulletin, at times before the hazard begins."""
    alerts = []
    for raw in raw_warnings:
        entry = _PageWarning.model_validate(raw if isinstance(raw, dict) else {})
        title = entry.title or ""
        if "ended" in folded(f"{title} {entry.type}").split():
            continue
        event = event_name(title, entry.type)
        french = entry.description.get("fr") if isinstance(entry.description, dict) else None
        french = french.replace("\x00", "") if isinstance(french, str) else ""
        colours = folded(f"{title} {entry.colour}").split()
        alerts.append(
            Alert(
                f"{city_id}/{folded(event)}",
                "ECCC",
                Phrase(event, french.capitalize()),
                Phrase(title, french),
                _kind(event),
                entry.issued,
                None,
                entry.expires,
                severe="orange" in colours,
                red="red" in colours,
                end_unreadable=entry.expires is None,
                issued=entry.issued,
                yellow=set(colours) & set(_COLOURS) == {"yellow"},
            )
        )
    return alerts


def lacking(on_page: Sequence[Alert], in_feed: Sequence[Message], now: datetime) -> list[Alert]:
    """The page's live warnings that the feed does not account for. No field shows the feed's own age."""
    return [
        alert
        for alert in on_page
        # A page that is no longer updated must not hold its warning for ever.
        if not (alert.expires and now > alert.expires + DAY)
        and not any(_accounts_for(message, alert, now) for message in in_feed)
    ]


def _accounts_for(message: Message, alert: Alert, now: datetime) -> bool:
    listed = message.alert
    if listed.event.en != alert.event.en or listed.vanished:
        return False
    as_new = bool(message.issued and alert.start and message.issued >= alert.start)
    if not message.live or (listed.end and listed.end <= now):
        return as_new
    extended = bool(listed.end and alert.expires and listed.end < alert.expires)
    raised = (alert.red and not listed.red) or (alert.severe and listed.yellow)
    return as_new or not (extended or raised)
