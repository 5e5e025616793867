"""The flashes and station reports that have reached the service, and which work each stops."""

from collections import defaultdict
from math import ceil, inf

from tests.simulation.limits import CLEAR, LIGHTNING, LIMITS, MEASURES, RINGS_KM, level_of_value
from tests.simulation.storms import Flash, km_between, satellite_over
from tests.simulation.truth import NUDGED, PLACES
from tests.simulation.virtual_time import HOUR, MINUTE, now

TO_READ = 5  # seconds from a file's arrival, for a thread to read it
LOST_AFTER = 3 * MINUTE
WAIT, REPORT_HOLD, REPORT_LIFE = 30 * MINUTE, HOUR, 90 * MINUTE
STATION_REACH_KM = 16


class Sightings:
    def __init__(self):
        self._read = {}  # by flash or report: when
        self._near = defaultdict(list)  # by place
        self._made = defaultdict(set)  # by station: the times of its reports
        self._arrived = defaultdict(lambda: -inf)  # by feed: the newest time that a whole file spoke of

    def file(self, feed, as_of, seen):
        """A feed is a satellite's name, or "stations"."""
        self._arrived[feed] = max(as_of, self._arrived[feed])
        for each in seen:
            is_flash, is_new = isinstance(each, Flash), each not in self._read
            self._read[each] = min(self._read.get(each, inf), now() + TO_READ)
            if not is_flash:
                self._made[each.station].add(each.made)
            reach = max(RINGS_KM["aloft"].values()) if is_flash else STATION_REACH_KM
            for place in (*PLACES, *NUDGED.values()) if is_new and (is_flash or each.values) else ():
                if km_between(each, place) <= reach:
                    recent = (old for old in self._near[place] if now() < self._end(old))
                    self._near[place] = [*recent, each]

    def killed(self):
        """What the service was still reading has to reach it again."""
        self._read |= {each: inf for each, read in self._read.items() if now() < read}

    def stopping(self, case, level, at):
        """Those that put the case at `level` or worse, each with the words that a message has for it."""
        # A report speaks only for the coming hour, which had come a little less far when the check began.
        if case.work not in LIMITS or not case.start < min(case.end, at + HOUR - TO_READ):
            return {}
        return {
            each: words
            for each in self._near[case.place]
            if self._read[each] <= at and case.start < self._end(each)
            for words, own in _levels(each, case).items()
            if own >= level
        }

    def is_lost(self, place, kind):
        feed = satellite_over(place) if kind is Flash else "stations"
        return bool(feed) and now() >= self._arrived[feed] + LOST_AFTER

    def _end(self, seen):
        if isinstance(seen, Flash):
            return ceil(seen.time / MINUTE) * MINUTE + WAIT
        following = min((made for made in self._made[seen.station] if made > seen.made), default=inf)
        if "thunder" in seen.values:
            return min(following + WAIT, seen.made + REPORT_LIFE)
        return max(seen.made + REPORT_HOLD, min(following, seen.made + REPORT_LIFE))


def _levels(seen, case):
    if isinstance(seen, Flash):
        km = km_between(seen, case.place)
        return {
            LIGHTNING: max((lvl for lvl, ring in RINGS_KM[case.work].items() if km <= ring), default=CLEAR)
        }
    return {MEASURES[name][3]: level_of_value(case.work, name, value) for name, value in seen.values.items()}
