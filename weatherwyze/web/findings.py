"""All that lies behind one verdict, for a booking's page and for a quick check."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from weatherwyze.domain.forecast import Forecast
from weatherwyze.domain.limits import Limit, Work
from weatherwyze.domain.measures import KINDS_OF_PRECIPITATION, SURFACES, Measure
from weatherwyze.domain.spans import Span
from weatherwyze.domain.standing import shown_until
from weatherwyze.domain.verdict import WORST_FIRST, Status, Verdict
from weatherwyze.text import phrases
from weatherwyze.text.speaker import Speaker, sentence
from weatherwyze.text.summary import day_summary, off_hours_notes
from weatherwyze.web.charts import Chart, chart_of
from weatherwyze.web.limits import (
    LightningLine,
    StepLine,
    lightning_line,
    limit_name,
    step_lines,
    thresholds_text,
)
from weatherwyze.web.rows import Strip, checked_at, drawn_window, strip_of
from weatherwyze.web.sky import Sky, sky_of
from weatherwyze.web.visit import Visit


class Measured(NamedTuple):
    limit: Limit
    name: str
    finding: Status | None  # the worst that was found for this measure
    caution: str
    stop: str
    steps: list[StepLine]
    chart: Chart | None


class DayLine(NamedTuple):
    date: str
    status: Status
    sentence: str
    strip: Strip | None
    shown_until: datetime
    is_ruled: bool  # an override or a manual check reaches into it


class Findings(NamedTuple):
    verdict: Verdict
    speaker: Speaker
    measures: list[Measured]
    lightning: LightningLine | None
    sky: Sky
    days: list[DayLine]
    off_hours_notes: list[str]
    gaps: list[str]
    checked_at: str  # in full, for paper
    valid_until: str


def findings_of(visit: Visit, verdict: Verdict, work: Work, forecasts: Sequence[Forecast]) -> Findings:
    speaker = visit.speaker(verdict)
    measures = [
        Measured(
            limit,
            limit_name(visit, speaker, limit),
            _finding(verdict, limit),
            thresholds_text(speaker, limit, "caution"),
            thresholds_text(speaker, limit, "stop"),
            step_lines(speaker, limit),
            chart_of(speaker, limit, forecasts) if _is_drawn(verdict, limit, forecasts) else None,
        )
        for limit in work.limits_in(verdict.site.country)
    ]
    measures.sort(key=lambda measured: WORST_FIRST.index(measured.finding or "go"))
    return Findings(
        verdict,
        speaker,
        measures,
        lightning_line(visit, speaker, work),
        sky_of(visit, verdict),
        _days(visit, speaker),
        off_hours_notes(speaker),
        _gaps(speaker),
        checked_at(visit, verdict),
        speaker.times.moment(verdict.valid_until),
    )


def _days(visit: Visit, speaker: Speaker) -> list[DayLine]:
    """A Stop is shown for longer than its data is fresh. Its milder days are not."""
    verdict, now, lines = speaker.verdict, visit.service.clock(), []
    drawn, ruled_until = drawn_window(verdict), max(verdict.rulings.ends, default=now)
    for day in verdict.days(speaker.zone):
        if day.span.overlaps(drawn):
            until = shown_until(verdict) if day.status == "stop" else verdict.valid_until
            lines.append(
                DayLine(
                    speaker.times.date(day.span.start),
                    day.status if now < until else "unknown",
                    day_summary(speaker, day) if now < until else speaker.say(phrases.LAPSED),
                    strip_of(visit, verdict, day.span),
                    until,
                    day.span.start < ruled_until,
                )
            )
    return lines


def _is_drawn(verdict: Verdict, limit: Limit, forecasts: Sequence[Forecast]) -> bool:
    """A surface is explained by its sentence. The rarer hazards would fill the page with flat lines."""
    is_rare = limit.measure in (*KINDS_OF_PRECIPITATION, Measure.FREEZING_FOG) or bool(limit.country)
    finding = _finding(verdict, limit)
    has_something = forecasts or finding in ("stop", "caution")
    return limit.measure not in SURFACES and bool(has_something) and (not is_rare or finding is not None)


def _gaps(speaker: Speaker) -> list[str]:
    """Measures that share their hours and their cause share a line."""
    groups: dict[tuple[Span, str], list[str]] = defaultdict(list)
    for gap in speaker.verdict.gaps:
        groups[gap.span, speaker.cause(gap)].append(speaker.subject(gap))
    return [
        speaker.timed(span, f"{', '.join(dict.fromkeys(filter(None, subjects)))} ({cause})")
        if any(subjects)
        else sentence(cause)
        for (span, cause), subjects in groups.items()
    ]


def _finding(verdict: Verdict, limit: Limit) -> Status | None:
    found = {
        str(breach.level)
        for breach in verdict.breaches
        if (breach.measure, breach.owner) == (limit.measure, limit.owner)
    }
    found |= {"unknown" for gap in verdict.gaps if gap.subject == limit.measure and gap.blocking}
    return next((status for status in WORST_FIRST if status in found), None)
