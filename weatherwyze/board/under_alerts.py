"""The crews under each alert, from every page of the board."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import Connection

from weatherwyze.board.queries import Alerted, Selection, alerted
from weatherwyze.bookings.descriptions import work_named
from weatherwyze.bookings.verdict_marks import alerts_named
from weatherwyze.domain.limits import RANK, Work
from weatherwyze.domain.policy import Policy
from weatherwyze.domain.rulings import names_a_threat_to_life
from weatherwyze.domain.words import Language
from weatherwyze.people.crews import Crew, crews_named

MOST_NOT_OUT = 10  # under one alert; every crew that is out is listed


class UnderAlert(NamedTuple):
    level: str
    event: str
    out: list[tuple[Alerted, Work]]  # those aloft first
    not_out: list[tuple[Alerted, Work]]  # the soonest
    not_out_count: int
    crews: Mapping[str, Crew]  # by the names in the bookings


def under_alerts(
    connection: Connection, selection: Selection, policy: Policy, language: Language
) -> list[UnderAlert]:
    """Alerts with a crew out come first, and of those the worst."""
    alike: dict[str, list[Alerted]] = defaultdict(list)
    for each in alerted(connection, selection, MOST_NOT_OUT):
        alike[each.alert_names].append(each)
    groups: dict[tuple[str, str], list[list[Alerted]]] = defaultdict(list)
    threats: set[str] = set()
    for alert_names, group in alike.items():
        named = alerts_named(alert_names)
        threats.update(event.say(language) for _, event in named if names_a_threat_to_life(event))
        for name in {(level, event.say(language)) for level, event in named}:
            groups[name].append(group)
    crews = crews_named(connection, {each.crew for group in alike.values() for each in group})
    alerts = (_under(*name, under, policy, crews) for name, under in groups.items())
    return sorted(alerts, key=lambda alert: _urgency(alert, threats))


def _under(
    level: str, event: str, groups: list[list[Alerted]], policy: Policy, crews: Mapping[str, Crew]
) -> UnderAlert:
    soonest = sorted((each for group in groups for each in group), key=lambda each: (each.start, each.id))
    out = [(each, work_named(each.work_names, policy)) for each in soonest if each.out]
    not_out = [each for each in soonest if not each.out][:MOST_NOT_OUT]
    return UnderAlert(
        level,
        event,
        sorted(out, key=lambda pair: pair[1].exposure != "aloft"),
        [(each, work_named(each.work_names, policy)) for each in not_out],
        sum(group[0].alike for group in groups) - len(out),
        crews,
    )


def _urgency(alert: UnderAlert, threats: set[str]) -> tuple[bool, int, int, bool, str]:
    # The least of its crews' dangers, since the others may owe theirs to another alert.
    danger = min((each.danger for each, _ in alert.out or alert.not_out), default=0)
    return not alert.out, -RANK[alert.level], -danger, alert.event not in threats, alert.event
