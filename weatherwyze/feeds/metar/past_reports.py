"""What is remembered of reports that the file has replaced: thunder, and ice or snow until it has melted."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from datetime import datetime
from operator import attrgetter

from weatherwyze.domain.forecast import MEMORY
from weatherwyze.domain.limits import LONGEST_WAIT
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.observations import LEAVES_A_DEPOSIT
from weatherwyze.domain.surface import DEPOSITS
from weatherwyze.feeds.metar.reports import Report
from weatherwyze.feeds.snapshots import Snapshots
from weatherwyze.feeds.squares import square_of

_KIND = "metar_past"
_DEPOSITS = frozenset(measure.value for measure in LEAVES_A_DEPOSIT)
_LASTING = _DEPOSITS | {Measure.THUNDER.value, Measure.TEMPERATURE.value}
# In degree-hours. Twice what the surface rules ask, so that they decide when it has melted.
_LEAST_THAW = 2 * max(deposit.least_thaw for deposit in DEPOSITS.values())
_THAW_PER_HOUR_OF_FALL = 2 * max(each.thaw_per_mm * each.assumed_mm_an_hour for each in DEPOSITS.values())


class PastReports:
    """Kept for every station, since a job may be booked tomorrow beside any of them."""

    def __init__(self, snapshots: Snapshots) -> None:
        self._snapshots, self._clock = snapshots, snapshots.clock
        self.by_square: dict[int, tuple[Report, ...]] = {}  # oldest first
        snapshots.register(_KIND, self._adopt, MEMORY)

    def note(self, reports: Iterable[Report]) -> None:
        """Takes those that are new since the last file."""
        new: dict[int, list[Report]] = defaultdict(list)
        for report in reports:
            square = int(square_of(report.latitude, report.longitude))
            if square in self.by_square or _reports(report, _DEPOSITS) or _reports(report, {Measure.THUNDER}):
                new[square].append(
                    report._replace(values=tuple(v for v in report.values if v[0] in _LASTING))
                )
        for square, own in new.items():
            if self._merge(square, own):
                self._store(square)
        oldest = (self._clock() - MEMORY).timestamp()
        for square in [square for square, own in self.by_square.items() if own[0].made < oldest]:
            self._merge(square, ())  # its stations have fallen silent

    def _adopt(self, square: int, theirs: tuple[Report, ...], _: datetime) -> None:
        had_some = square in self.by_square
        self._merge(square, theirs)
        if had_some and not set(self.by_square.get(square, ())).issubset(theirs):
            self._store(square)  # for the process that lacks them

    def _merge(self, square: int, reports: Iterable[Report]) -> bool:
        """Whether anything changed."""
        before, by_station = self.by_square.get(square, ()), defaultdict[str, list[Report]](list)
        for report in sorted(dict.fromkeys([*before, *reports]), key=attrgetter("made")):
            by_station[report.station].append(report)
        kept = (report for own in by_station.values() for report in _still_needed(own, self._clock()))
        after = tuple(sorted(kept, key=attrgetter("made", "station")))
        if not after:
            self.by_square.pop(square, None)
        elif after != before:
            self.by_square[square] = after
        return after != before

    def _store(self, square: int) -> None:
        self._snapshots.put(_KIND, square, self.by_square.get(square, ()), self._clock())


def _still_needed(reports: list[Report], now: datetime) -> Iterator[Report]:
    """Of one station's reports, oldest first."""
    lying: dict[object, Report] = {}  # the falls that may still be there, and the warm hours since
    thaw_needed, oldest = 0.0, (now - MEMORY).timestamp()
    for report in reports:
        hour, fallen = report.made // 3600, tuple(v[0] for v in report.values if v[0] in _DEPOSITS)
        warmth = max((v[1] for v in report.values if v[0] == Measure.TEMPERATURE), default=0.0)
        if report.made < oldest or (hour, fallen) in lying:  # the surface rules count whole hours
            continue
        if fallen:
            thaw_needed = max(thaw_needed, _LEAST_THAW) + _THAW_PER_HOUR_OF_FALL
        elif lying and warmth > 0:
            thaw_needed -= warmth
        else:
            continue
        lying[hour, fallen] = report
        if thaw_needed <= 0:
            lying.clear()
    kept, recent = set(lying.values()), (now - LONGEST_WAIT).timestamp()
    return (r for r in reports if r in kept or (r.made >= recent and _reports(r, {Measure.THUNDER})))


def _reports(report: Report, measures: Set[str]) -> bool:
    return any(name in measures for name, _, _ in report.values)
