"""The reports that still speak for the coming hour. The file holds only each station's latest."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import orjson

from weatherwyze.domain.observations import REPORT_LIFE
from weatherwyze.feeds.metar.reports import Report, moment_of
from weatherwyze.feeds.squares import square_of


class RecentReports(NamedTuple):
    by_square: dict[int, str]  # as JSON: thousands are stored each minute, and few are ever read
    newest: datetime  # of the last file

    @classmethod
    def following(
        cls, earlier: "RecentReports | None", listed: Sequence[Report], now: datetime
    ) -> "RecentReports":
        """A report is kept for its whole life, even if a calmer one follows or its station drops out.

        A calm one is kept as long, or the thunder that it ended would count again.
        """
        alive = (now - REPORT_LIFE).timestamp()
        kept = [
            report
            for square in (earlier.by_square.values() if earlier else ())
            for report in reports_in(square)
            if report.made > alive
        ]
        corrected = {(report.station, report.made): report for report in (*kept, *listed)}
        by_square: dict[int, list[Report]] = defaultdict(list)
        for _, report in sorted(corrected.items()):
            by_square[int(square_of(report.latitude, report.longitude))].append(report)
        stored = {
            square: orjson.dumps(reports, default=tuple).decode() for square, reports in by_square.items()
        }
        return cls(stored, moment_of(max(report.made for report in listed)))


def reports_in(square: str) -> tuple[Report, ...]:
    return tuple(Report._make((*head, tuple(map(tuple, values)))) for *head, values in orjson.loads(square))
