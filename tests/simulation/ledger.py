"""What the sources have handed over in usable form, and when: the data that was available."""

from collections import defaultdict
from math import inf
from typing import NamedTuple

from tests.simulation.sightings import Sightings
from tests.simulation.virtual_time import HOUR, MINUTE, now

KEPT_FOR = 2 * HOUR  # no forecast is good for longer after it was received
LIST_LIFE = 10 * MINUTE


class Edition(NamedTuple):
    """One copy of a grid or a city page."""

    issued: int  # an hour
    received: float
    hours: dict[str, int]  # those that it holds, by measure
    made: float  # a stale page carries the warnings of this time


class Ledger:
    def __init__(self, truth):
        self._truth = truth
        self.zones = {}  # by place: the types of zone that its last point gave
        self.zones_complete = defaultdict(lambda: -inf)  # by place: when a point last gave all three
        self.editions = defaultdict(list)  # by place, the newest first
        self.values = defaultdict(dict)  # by place and measure, then by layer and run: the hours
        self.runs = defaultdict(dict)  # by layer and run: when it was last said to be the newest
        self.list_complete = defaultdict(lambda: -inf)  # by country: the time of the newest whole list
        self.listed = defaultdict(dict)  # by place and alert: the time of the newest list that held it
        self.missed = {}  # by alert: when a newer whole list first lacked it
        self.sightings = Sightings()
        self._pages = {}  # by reader: the alerts and totals of its pages so far, and the time of the first

    def has_fresh_list(self, place):
        return now() < self.list_complete[place.country] + LIST_LIFE

    def edition(self, place, edition):
        newest, *older = sorted([edition, *self.editions[place]], key=lambda e: e[:2], reverse=True)
        self.editions[place] = [newest, *(e for e in older if now() < e.received + KEPT_FOR)]

    def run(self, layer, run):
        self.runs[layer][run] = now()

    def value(self, place, measure, layer, run, hour):
        held = self.values[place, measure]
        held[layer, run] = held.get((layer, run), 0) | 1 << hour

    def point(self, place, zones):
        self.zones[place] = zones
        if len(zones) == 3:
            self.zones_complete[place] = now()

    def alert_page(self, reader, ids, as_of, total, first):
        """Canada's list is whole when one reader's pages agree on a total, and hold that many alerts."""
        if first:
            self._pages[reader] = set(), set(), as_of
        listed, totals, began = self._pages[reader]
        listed |= ids
        totals.add(total)
        self.alerts("CA", listed, began, totals == {len(listed)})

    def alerts(self, country, ids, as_of, complete):
        if as_of < self.list_complete[country]:
            return
        for alert in map(self._truth.alerts.get, ids):
            listed = self.listed[alert.place]
            listed[alert] = max(as_of, listed.get(alert, as_of))
            self.missed.pop(alert, None)
        if not complete:
            return
        self.list_complete[country] = as_of
        for place, listed in self.listed.items():
            for alert, last in list(listed.items()) if place.country == country else ():
                if alert.end < now():
                    del listed[alert]
                elif last < as_of:
                    self.missed.setdefault(alert, now())
