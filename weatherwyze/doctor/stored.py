"""What the database says of the running service, its keys and its crews."""

from collections.abc import Iterator
from datetime import datetime

from sqlalchemy import Connection

from weatherwyze.answering.gateways import media_in_use
from weatherwyze.board.unreachable import unreachable_crews
from weatherwyze.doctor.examination import Finding
from weatherwyze.domain.spans import system_clock
from weatherwyze.notifying import outbox_lag
from weatherwyze.people.crews import all_crews
from weatherwyze.people.key_store import all_keys
from weatherwyze.settings import Settings
from weatherwyze.watching.readiness import read_readiness

_LATE_SECONDS = 300
_MOST_NAMED = 10


def stored_findings(connection: Connection, settings: Settings) -> Iterator[Finding]:
    now = system_clock()
    yield from _watch(connection, now)
    yield _keys(connection, settings)
    yield from _crews(connection, settings, now)


def _watch(connection: Connection, now: datetime) -> Iterator[Finding]:
    ready = read_readiness(connection, now)
    start = "Start `weatherwyze serve`. If it is running, read its log."
    if ready.loop_age is None:
        yield Finding("Watch", "not set up", "no service has watched the bookings here yet", start)
    elif not ready.loop_alive:
        detail = f"bookings are not being rechecked; the last pass was at {_utc(now - ready.loop_age)}"
        yield Finding("Watch", "warning", detail, start)
    else:
        yield Finding("Watch", "ok", f"its last pass ended {ready.loop_age.total_seconds():.0f} s ago")
    for name, state in ready.sources.items():
        if ready.loop_alive and state.failing_since:
            detail = f"{name} has been failing for the service since {_utc(state.failing_since)}"
            advice = "If it works below, compare the service's settings and network with this command's."
            yield Finding("Watch", "warning", detail, advice)
    if (lag := outbox_lag(connection, now)) > _LATE_SECONDS:
        detail = f"a message has waited {lag / 60:.0f} min for a channel to take it"
        yield Finding("Watch", "warning", detail, "Find the channel with `weatherwyze doctor --send`.")


def _keys(connection: Connection, settings: Settings) -> Finding:
    if count := bool(settings.api_key) + sum(not key.revoked for key in all_keys(connection)):
        return Finding("Keys", "ok", f"in use: {count}")
    return Finding("Keys", "not set up", "none is in use", "Run `weatherwyze keys add NAME --role admin`.")


def _crews(connection: Connection, settings: Settings, now: datetime) -> Iterator[Finding]:
    crews, booked = all_crews(connection), unreachable_crews(connection, now, media_in_use(settings))
    names = [each.name for each in booked if each.name]
    names += [crew.name for crew in crews if not (crew.phone or crew.email)]
    advice = "On the Crews page, give each crew a phone or an e-mail address for which a gateway is set."
    if names := list(dict.fromkeys(names)):
        listed = ", ".join(names[:_MOST_NAMED]) + (", ..." if len(names) > _MOST_NAMED else "")
        yield Finding("Crews", "warning", f"a Stop would not reach {len(names)}: {listed}", advice)
    elif not crews:
        yield Finding("Crews", "warning", "none is listed, so a Stop reaches no crew", advice)
    else:
        yield Finding("Crews", "ok", f"{len(crews)} listed, each with a phone or an e-mail address")
    if crewless := sum(each.open_bookings for each in booked if not each.name):
        detail = f"open bookings that name no crew to tell of a Stop: {crewless}"
        yield Finding("Crews", "warning", detail, "Give each a crew.")


def _utc(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC"
