"""What daily hours change in a verdict: the hours between shifts give notes, and stop nothing."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from weatherwyze.domain import rules
from weatherwyze.domain.findings import AlertFinding, Breach, Gap
from weatherwyze.domain.forecast import Forecast
from weatherwyze.domain.limits import Limit
from weatherwyze.domain.measures import WINDS, Measure
from weatherwyze.domain.spans import Span

# Heat, cold, fog and thunder harm only the people who are there.
_HARMS_AN_EMPTY_SITE = (
    *WINDS,
    Measure.HAIL,
    Measure.HEAVY_PRECIPITATION,
    Measure.FREEZING_RAIN,
    Measure.RAIN,
    Measure.SNOW,
)


def off_hours(
    forecasts: Sequence[Forecast], groups: Sequence[Sequence[Limit]], window: Span, shifts: Sequence[Span]
) -> list[Breach]:
    """What would be a Stop if anyone worked then. Each of `groups` holds the limits on one measure."""
    return [
        breach
        for night in window.without(shifts)
        for own in groups
        if own[0].measure in _HARMS_AN_EMPTY_SITE
        for breach in rules.breaches(forecasts, own, night)
        if breach.level == "stop"
    ]


def worked_alerts(alerts: Iterable[AlertFinding], shifts: Sequence[Span]) -> Iterator[AlertFinding]:
    for alert in alerts:
        if span := _worked(alert.span, shifts):
            yield alert._replace(span=span)
        else:
            yield alert._replace(level="note", off_hours=alert.level != "note")


def worked_gaps(gaps: Iterable[Gap], shifts: Sequence[Span]) -> list[Gap]:
    """One that ends a shift and begins the next is named once."""
    resumes = {one.end: following.start for one, following in pairwise(shifts)}
    found: list[Gap] = []
    for gap in gaps:
        if span := _worked(gap.span, shifts) if gap.blocking else gap.span:
            for place, last in enumerate(found):
                if resumes.get(last.span.end) == span.start and last._replace(span=gap.span) == gap:
                    found[place] = last._replace(span=Span(last.span.start, span.end))
                    break
            else:
                found.append(gap._replace(span=span))
    return found


def _worked(span: Span, shifts: Sequence[Span]) -> Span | None:
    """From its first worked moment to its last."""
    parts = [part for shift in shifts if (part := shift.within(span))]
    return Span(parts[0].start, parts[-1].end) if parts else None
