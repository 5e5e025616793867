"""What the data in a ledger allows, by the rules of docs/design.md. It imports nothing of the product.

It never reads a reply: it knows which edition was handed over, and the truth says what that held.
"""

from typing import NamedTuple

from tests.simulation.ledger import LIST_LIFE
from tests.simulation.limits import CALLED, LIMITS, MEASURES, OPTIONAL, STOP, level_of_alert
from tests.simulation.sightings import TO_READ
from tests.simulation.truth import Place, home_of, hours_touching, served_as
from tests.simulation.virtual_time import DAY, HOUR, MINUTE

VANISHED_HOLD = 10 * MINUTE
LIFE_AFTER_RECEIPT, LIFE_AFTER_ISSUE, LIFE_AFTER_RUN = 2 * HOUR, 18 * HOUR, 30 * HOUR
HORIZON = 168 * HOUR
# News that another booking's check fetched waits for the next sweep: a minute, a stall and a few ticks.
TO_REACT = 2.5 * MINUTE
# Of a working service and channel: the longest back-off, or the lease of a send that died, and a batch.
TO_DELIVER = 2 * MINUTE
TO_TAKE_OVER = 30  # a dead leader's lease, and a tick
HEARTBEAT_LIFE = 25


class Case(NamedTuple):
    place: Place
    work: str
    start: float
    end: float
    is_called: bool  # a person has stopped it


def case_of(job, at, since=None):
    """The part still to come. A crew that is out stays out for an hour beyond the check, made at `since`."""
    hours = (at, max(job.end, (since or at) + HOUR)) if job.under_way else (max(job.start, at), job.end)
    return Case(served_as(job.place), job.work, *hours, job.is_called)


class Oracle:
    def __init__(self, truth, ledger):
        self._truth, self._ledger = truth, ledger

    def lacking(self, case, level, at):
        """Why no fresh data shows the whole case to be below `level`; None when some does."""
        place, ledger = case.place, self._ledger
        if case.is_called:
            return "a person has stopped it"
        if case.work not in LIMITS:
            return "its work is unmapped"
        if not case.start < case.end <= at + HORIZON:
            return "its window is past or too far off"
        if at >= ledger.list_complete[place.country] + LIST_LIFE:
            return "no whole alert list is fresh"
        if place.country == "US" and at >= ledger.zones_complete[place] + DAY:
            return "its zones are unknown"
        window = hours_touching(case.start, case.end)
        editions = [(e, self._breaches(case, e)) for e in ledger.editions[place] if is_fresh(e, at)]
        for measure in (measure for measure in LIMITS[case.work] if measure not in OPTIONAL[case.work]):
            left = window
            for edition, breaches in editions:
                left &= ~(edition.hours[measure] & ~breaches[measure][level])
            for _, _, hours, breached in self._modelled(case, measure, level, at) if left else ():
                clear = hours & ~breached
                left &= ~(clear & clear >> 1)  # an hour needs the model's values at both of its ends
            if left:
                return f"no fresh forecast clears {measure}"
        return None

    def is_forecast(self, case, at):
        """Whether a recent alert list and the latest forecast alone answer for all of the case."""
        place, ledger = case.place, self._ledger
        if case.work not in LIMITS or not case.start < case.end <= at + HORIZON - TO_REACT:
            return False
        if at >= ledger.list_complete[place.country] + TO_REACT:
            return False
        if place.country == "US" and len(ledger.zones.get(place, ())) < 3:
            return False
        window, required = (
            hours_touching(case.start, case.end),
            LIMITS[case.work].keys() - OPTIONAL[case.work],
        )
        return any(
            is_fresh(edition, at + TO_REACT) and not any(window & ~edition.hours[each] for each in required)
            for edition in ledger.editions[place][:1]
        )

    def dangers(self, case, level, at):
        """What the newest data puts at `level` or worse, each by the words that a message has for it."""
        found = {CALLED} if case.is_called else set()
        if case.work not in LIMITS:
            return found
        editions = self._ledger.editions[case.place]
        found |= self._alerts(case, level, at, held=True) | self._observed(case, level, at)
        return found | self._forecast(case, level, at, [e for e in editions if is_fresh(e, at)], True)

    def stops_to_announce(self, case, at):
        """Fewer than `dangers`: only what the very latest copy says, within the next day."""
        case = case._replace(end=min(case.end, at + DAY))
        found = {CALLED} if case.is_called and case.start < case.end else set()
        if case.work not in LIMITS or case.start >= case.end:
            return found
        latest = self._ledger.editions[case.place][:1]
        found |= self._alerts(case, STOP, at, held=False) | self._observed(case, STOP, at)
        return found | self._forecast(case, STOP, at, latest, case.place.remote)

    def being_read(self, case, at):
        """The observed Stops that the service may know of already, though it need not."""
        return self._observed(case, STOP, at + TO_READ)

    def left_out(self, case):
        """The optional hazards that the latest forecast is silent on now. The service may be holding one."""
        hour = hours_touching(case.start, case.start + 1)
        return {
            MEASURES[measure][3]
            for edition in self._ledger.editions[case.place][:1]
            for measure in OPTIONAL.get(case.work, ())
            if not edition.hours[measure] & hour
        }

    def on_the_page(self, case, at):
        """The warnings that a Canadian town's page may be giving, though the list lacks them."""
        town = home_of(case.place)
        # A copy is read for a while, and may have been stale when it came.
        copies = self._ledger.editions[town][:1]
        times = [at, *(time for copy in copies for time in (copy.received, copy.made))]
        listed = (alert for time in times for alert in self._truth.listed("CA", time))
        return {alert.event.lower() for alert in listed if alert.place == town}

    def _observed(self, case, level, at):
        return set(self._ledger.sightings.stopping(case, level, at).values())

    def _alerts(self, case, level, at, *, held):
        return {alert.event.lower() for alert in self.alerts(case, level, at, held=held)}

    def alerts(self, case, level, at, *, held):
        ledger, place, found = self._ledger, case.place, set()
        for alert in ledger.listed[home_of(place)] if case.work in LIMITS else ():
            own, missed = level_of_alert(case.work, place.country, alert.event), ledger.missed.get(alert)
            standing = missed is None or (held and own == STOP and at < missed + VANISHED_HOLD)
            placed = alert.sent_as == "polygon" or alert.sent_as in ledger.zones.get(place, ())
            if own >= level and standing and placed and alert.start < case.end and case.start < alert.end:
                found.add(alert)
        return found

    def _forecast(self, case, level, at, editions, with_models):
        window, found = hours_touching(case.start, case.end), set()
        editions = [(edition, self._breaches(case, edition)) for edition in editions]
        for measure in LIMITS[case.work]:
            # What an optional limit has lost binds only the bookings that it stopped. See memory.py.
            left, bad, optional = window, 0, measure in OPTIONAL[case.work]
            for edition, breaches in editions[: 1 if optional else None]:
                bad |= left & edition.hours[measure] & breaches[measure][level]
                left &= ~edition.hours[measure]
            if left and with_models and not optional:
                bad |= left & self._models_agree(case, measure, level, at)
            if bad:
                found.add(MEASURES[measure][3])
        return found

    def _models_agree(self, case, measure, level, at):
        """The hours breached in the newest run of every layer that has them. Any one model may clear."""
        seen, bad, clear = {}, 0, 0
        for _, layer, hours, breached in sorted(self._modelled(case, measure, level, at), reverse=True):
            newest = hours & ~seen.get(layer, 0)
            seen[layer] = seen.get(layer, 0) | hours
            bad, clear = bad | newest & breached, clear | newest & ~breached
        bad &= ~clear
        return bad | bad >> 1

    def _modelled(self, case, measure, level, at):
        for (layer, run), hours in self._ledger.values[case.place, measure].items():
            confirmed = self._ledger.runs[layer].get(run, 0)
            if at < confirmed + LIFE_AFTER_RECEIPT and at < run * HOUR + LIFE_AFTER_RUN:
                yield (
                    run,
                    layer,
                    hours,
                    self._truth.breaches(case.place, run, case.work, False)[measure][level],
                )

    def _breaches(self, case, edition):
        return self._truth.breaches(case.place, edition.issued, case.work, case.place.country == "CA")


def is_fresh(edition, at):
    return at < edition.received + LIFE_AFTER_RECEIPT and at < edition.issued * HOUR + LIFE_AFTER_ISSUE
