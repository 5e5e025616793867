"""Ways to make the invented services misbehave, and to read the result."""

from dataclasses import replace

import httpx

from tests.support.harness import DAY, DETROIT, NOW, TORONTO
from weatherwyze.demo.services import classify
from weatherwyze.demo.weather import Box, Conditions, InventedAlert

NO_MATCH = '<ogc:ServiceExceptionReport><ogc:ServiceException code="NoMatch"/></ogc:ServiceExceptionReport>'


def editing(source, kind, edit):
    """A tamper that changes the JSON of one kind of reply in place."""

    def tamper(request, response):
        if classify(request) != (source, kind) or response.status_code != 200:
            return response
        body = response.json()
        edit(body)
        return httpx.Response(200, json=body)

    return tamper


def answering(source, kind, status=503, **content):
    """A tamper that replaces one kind of reply."""
    return lambda request, response: (
        httpx.Response(status, **content) if classify(request) == (source, kind) else response
    )


def always(**values):
    return lambda *_: Conditions(**values)


def at_hours(changes, **otherwise):
    """Weather that differs only at the hours in `changes`."""
    return lambda _lat, _lon, hour: replace(Conditions(**otherwise), **changes.get(hour, {}))


def us_alert(event, start=NOW, end=NOW + DAY, **fields):
    return InventedAlert(
        fields.pop("id", event.replace(" ", "")), "US", event, Box.around(*DETROIT), start, end, **fields
    )


def canadian_alert(event, start=NOW, end=NOW + DAY, around=TORONTO, **fields):
    return InventedAlert(
        fields.pop("id", event.replace(" ", "")), "CA", event, Box.around(*around), start, end, **fields
    )


def unchecked(verdict):
    return {(gap.subject, gap.cause.value) for gap in verdict.gaps if gap.blocking}


def causes(verdict):
    return {cause for _, cause in unchecked(verdict)}


def breached(verdict):
    return {(breach.measure.value, breach.level, round(breach.value, 1)) for breach in verdict.breaches}


def alerted(verdict):
    return [(alert.event.en, alert.level) for alert in verdict.alerts]
