"""Which Stops a booking must keep. Only its end, a newer word, a looser limit or a move lifts one."""

from math import ceil
from typing import NamedTuple

from tests.simulation.limits import LIMITS, MEASURES, STOP, level_of_alert, level_of_value
from tests.simulation.oracle import is_fresh
from tests.simulation.truth import home_of, hours_touching
from tests.simulation.virtual_time import DAY, HOUR, now

DROPPED_LAYER, FAILED_SOURCE, LOST_SKY = "a dropped layer", "a failed source", "a lost observation feed"


class Reading(NamedTuple):
    measure: str
    hour: int
    value: float


class Memory:
    """What one booking has been stopped by, at its present place."""

    def __init__(self, place, truth, ledger):
        self._place, self._truth = place, truth
        self._ledger = ledger
        self._readings = {}  # with the hour in which each was issued
        self._alerts, self._sightings = set(), set()
        self._plain_since = {}

    def interrupt(self):
        """After an edit or a restart, the service needs time again to see what is new."""
        self._plain_since = {}

    def learn(self, case, alerts, to_react):
        """A hazard must be remembered once the latest data has shown it for `to_react`."""
        self._follow(case)
        plain = dict.fromkeys([*alerts, *self._ledger.sightings.stopping(case, STOP, now())])
        for edition in self._ledger.editions[case.place][:1]:
            soon = case._replace(end=min(case.end, now() + DAY))
            forecast = self._truth.forecast(case.place, edition.issued)
            for hour in forecast.keys() & range(int(soon.start // HOUR), ceil(soon.end / HOUR)):
                for reading in (Reading(measure, hour, value) for measure, value in forecast[hour].items()):
                    if _holds(edition, reading) and _stops(reading, soon):
                        plain[reading] = edition.issued
        self._plain_since = {hazard: self._plain_since.get(hazard, now()) for hazard in plain}
        for hazard, issued in plain.items():
            if now() >= self._plain_since[hazard] + to_react:
                if issued is None:
                    (self._alerts if hazard in alerts else self._sightings).add(hazard)
                else:
                    self._readings[hazard] = issued

    def standing(self, case):
        """The remembered hazards that stop this case, each with what it now rests on."""
        if case.place != self._place or case.work not in LIMITS or self._is_empty():
            return {}
        self._drop_the_refuted()
        held = self._ledger
        latest = [edition for edition in held.editions[case.place][:1] if is_fresh(edition, now())]
        found = {}
        for reading in self._readings:
            if _stops(reading, case):
                basis = DROPPED_LAYER if latest else FAILED_SOURCE
                is_forecast = latest and _holds(latest[0], reading)
                found[f"{MEASURES[reading.measure][3]} {reading.value}"] = None if is_forecast else basis
        for alert in self._alerts:
            stops = level_of_alert(case.work, case.place.country, alert.event) == STOP
            if stops and alert.start < case.end and case.start < alert.end:
                found[alert.event] = None if held.has_fresh_list(case.place) else FAILED_SOURCE
        for seen, words in held.sightings.stopping(case, STOP, now()).items():
            if seen in self._sightings:
                found[f"{words}, observed"] = (
                    LOST_SKY if held.sightings.is_lost(case.place, type(seen)) else None
                )
        return found

    def _is_empty(self):
        return not (self._readings or self._alerts or self._sightings)

    def _follow(self, case):
        if home_of(case.place) != home_of(self._place):
            self._readings, self._alerts, self._sightings = {}, set(), set()
        elif case.place != self._place:
            # A nudge into the next cell of the grid: whatever is forecast for that cell is news.
            self._readings = dict.fromkeys(self._readings, 0)
        self._place = case.place
        self._drop_the_refuted()
        # While the forecast still has an hour, a booking that it does not stop need not remember it.
        # A Canadian page is read together with the copy before it.
        editions = self._ledger.editions[case.place][: 1 if case.place.country == "US" else None]
        self._readings = {
            reading: issued
            for reading, issued in self._readings.items()
            if _stops(reading, case) or not any(_holds(e, reading) and is_fresh(e, now()) for e in editions)
        }

    def _drop_the_refuted(self):
        self._alerts = {a for a in self._alerts if now() < a.end and a not in self._ledger.missed}
        self._readings = {
            reading: issued
            for reading, issued in self._readings.items()
            if now() < (reading.hour + 1) * HOUR and not self._has_newer_word(reading, issued)
        }

    def _has_newer_word(self, reading, issued):
        place, (measure, hour, value) = self._place, reading
        modelled = self._ledger.values[place, measure].values()
        return any(hours >> hour & 1 for hours in modelled) or any(
            edition.issued >= issued
            and _holds(edition, reading)
            and self._truth.forecast(place, edition.issued).get(hour, {}).get(measure) != value
            for edition in self._ledger.editions[place]
        )


def _holds(edition, reading):
    return edition.hours[reading.measure] >> reading.hour & 1


def _stops(reading, case):
    return (
        reading.measure in LIMITS.get(case.work, ())
        and hours_touching(case.start, case.end) >> reading.hour & 1
        and level_of_value(case.work, reading.measure, reading.value) == STOP
    )
