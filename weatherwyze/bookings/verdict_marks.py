"""What the board must know of a verdict without reading it. These are saved in columns beside it."""

from datetime import datetime, timedelta

import orjson

from weatherwyze.domain.causes import Cause
from weatherwyze.domain.question import HORIZON, OUTLOOK_AFTER, Site
from weatherwyze.domain.rulings import has_an_alert_that_threatens_life, threats_to_life
from weatherwyze.domain.spans import HOUR
from weatherwyze.domain.verdict import Verdict
from weatherwyze.domain.words import Phrase

# Canada's thunder and freezing rain are modelled for 144 hours from a run that is up to a day old.
MODELS_REACH = 120 * HOUR


def marks_of(verdict: Verdict) -> dict[str, object]:
    names = dict.fromkeys((each.level, *each.event) for each in verdict.alerts if each.level != "note")
    return {
        "alert_names": orjson.dumps(list(names)).decode() if names else None,
        "danger": _danger(verdict),
        "early_until": early_until(verdict),
    }


def alerts_named(alert_names: str) -> list[tuple[str, Phrase]]:
    """The level and the event of each alert in that column."""
    return [(level, Phrase(*event)) for level, *event in orjson.loads(alert_names)]


def _danger(verdict: Verdict) -> int:
    """Highest first: an alert that threatens life, lightning, another alert or a person, a limit."""
    if verdict.status != "stop":
        return 0
    if threats_to_life(verdict):
        return 3 if has_an_alert_that_threatens_life(verdict) else 2
    return int(bool(verdict.rulings.stops) or any(alert.level == "stop" for alert in verdict.alerts))


def early_until(verdict: Verdict) -> datetime | None:
    """If it was checked by then, it is Not checked only because no forecast reaches it yet.

    A job that starts soon is never quiet, however far it runs: someone must decide on its first days.
    """
    gaps = [gap for gap in verdict.gaps if gap.blocking]
    if verdict.status != "unknown" or any(g.cause not in (Cause.TOO_EARLY, Cause.NOT_FORECAST) for g in gaps):
        return None
    reach = reach_at(verdict.site)
    return min([verdict.window.start - OUTLOOK_AFTER, *(gap.span.start - reach for gap in gaps)])


def reach_at(site: Site) -> timedelta:
    """How far ahead a forecast should be complete."""
    return MODELS_REACH if site.country == "CA" else HORIZON
