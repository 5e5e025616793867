"""All that lies behind one verdict, for a booking's page and for a quick check."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from weatherwyze.domain.forecast import Forecast
from weatherwyze.domain.measures import KINDS_OF_PRECIPITATION, SURFACES, Measure
from weatherwyze.domain.policy import Limit, Work
from weatherwyze.domain.spans import Span
from weatherwyze.domain.verdict import WORST_FIRST, Status, Verdict
from weatherwyze.text import phrases
from weatherwyze.text.quantities import height
from weatherwyze.text.speaker import Speaker, sentence
from weatherwyze.web import labels
from weatherwyze.web.charts import Chart, chart_of, threshold_text
from weatherwyze.web.rows import checked_at
from weatherwyze.web.visit import Visit


class Measured(NamedTuple):
    limit: Limit
    name: str
    finding: Status | None  # the worst that was found for this measure
    caution: str
    stop: str
    chart: Chart | None


class Findings(NamedTuple):
    verdict: Verdict
    speaker: Speaker
    measures: list[Measured]
    gaps: list[str]
    checked_at: str  # in full, for paper
    valid_until: str


def findings_of(visit: Visit, verdict: Verdict, work: Work, forecasts: Sequence[Forecast]) -> Findings:
    speaker = visit.speaker(verdict)
    measures = [
        Measured(
            limit,
            _name(speaker, limit),
            _finding(verdict, limit),
            _thresholds(visit, speaker, limit, "caution"),
            _thresholds(visit, speaker, limit, "stop"),
            chart_of(speaker, limit, forecasts) if forecasts and _is_drawn(verdict, limit) else None,
        )
        for limit in work.limits_in(verdict.site.country)
    ]
    measures.sort(key=lambda measured: WORST_FIRST.index(measured.finding or "go"))
    gaps = _gaps(speaker)
    return Findings(
        verdict,
        speaker,
        measures,
        gaps,
        checked_at(visit, verdict),
        speaker.times.moment(verdict.valid_until),
    )


def _name(speaker: Speaker, limit: Limit) -> str:
    where = height(limit.height, speaker.units, speaker.language) if limit.height else ""
    about = ", ".join(filter(None, (limit.owner.say(speaker.language), where)))
    return speaker.say(phrases.SUBJECT[limit.measure]) + (f" ({about})" if about else "")


def _is_drawn(verdict: Verdict, limit: Limit) -> bool:
    """A surface is explained by its sentence. The rarer hazards would fill the page with flat lines."""
    is_rare = limit.measure in (*KINDS_OF_PRECIPITATION, Measure.FREEZING_FOG) or bool(limit.country)
    return limit.measure not in SURFACES and (not is_rare or _finding(verdict, limit) is not None)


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


def _thresholds(visit: Visit, speaker: Speaker, limit: Limit, level: str) -> str:
    return ", ".join(
        visit.say(
            labels.DIRECTION[threshold.direction], value=threshold_text(speaker, limit.measure, threshold)
        )
        for threshold in limit.thresholds
        if threshold.level == level
    )
