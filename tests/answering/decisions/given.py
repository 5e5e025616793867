"""Calls and their facts, made by hand. Times are in minutes from now."""

from dataclasses import replace
from uuid import UUID

from tests.support.harness import NOW
from tests.support.judging import CALM, SITE, verdict
from weatherwyze.answering.calls import Call, Heard, HeardStop
from weatherwyze.domain.rulings import Override, Rulings, WorkStop
from weatherwyze.domain.spans import MINUTE, Span
from weatherwyze.text.notices import BookingNotice

JOB = UUID(int=1)


def minute(number):
    return None if number is None else NOW + number * MINUTE


VERDICT = replace(verdict(CALM), window=Span(NOW, minute(240)), sources=())
OVERRIDE = Override("Safety", "Urgent", "Tied off", minute(-1), minute(60), ())
OVERRIDDEN = Rulings(override=OVERRIDE)
NOTICE = BookingNotice(
    JOB, "stop", False, "on_site", minute(-60), SITE.time_zone, "Roof 17", "Alder", VERDICT, None, out=True
)


def stopped_by(by_id, number=1):
    return WorkStop(UUID(int=number), f"Person {number}", by_id, "Hail", NOW)


def heard(*stops, begun=True, start=0, **more):
    """Each stop is its name, its gravity, and perhaps when it went."""
    told = frozenset(HeardStop(name, gravity, *map(minute, gone)) for name, gravity, *gone in stops)
    return Heard(told, begun, minute(start), SITE.position)._replace(**more)


def call(told, notice=NOTICE, **fields):
    made = Call(7, JOB, "token", minute(-5), "", "", True, 3, "Alder", "alder")
    made.tell(told, notice)
    return replace(made, **fields)
