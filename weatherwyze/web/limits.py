"""The limits in effect for one job, as the lines of a table."""

from math import ceil
from typing import NamedTuple

from weatherwyze.domain.limits import Limit, Step, Threshold, Work
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.spans import MINUTE
from weatherwyze.text import phrases
from weatherwyze.text.quantities import height
from weatherwyze.text.speaker import Speaker, sentence
from weatherwyze.web import labels
from weatherwyze.web.chart_words import threshold_text
from weatherwyze.web.visit import Visit


class StepLine(NamedTuple):
    step: Step
    threshold: str
    action: str


class LightningLine(NamedTuple):
    caution: str
    stop: str
    wait_minutes: int


def limit_name(visit: Visit, speaker: Speaker, limit: Limit) -> str:
    """With whose limit it is, and the height at which it applies."""
    where = height(limit.height, speaker.units, speaker.language) if limit.height else ""
    estimated = where and visit.gettext("estimated at {height}", height=where)
    about = ", ".join(filter(None, (limit.owner.say(speaker.language), estimated)))
    return speaker.say(phrases.SUBJECT[limit.measure]) + (f" ({about})" if about else "")


def thresholds_text(speaker: Speaker, limit: Limit, level: str) -> str:
    return ", ".join(_past(speaker, limit.measure, each) for each in limit.thresholds if each.level == level)


def step_lines(speaker: Speaker, limit: Limit) -> list[StepLine]:
    return [
        StepLine(step, _past(speaker, limit.measure, step.threshold), _action(speaker, limit, step))
        for step in limit.steps
    ]


def lightning_line(visit: Visit, speaker: Speaker, work: Work) -> LightningLine | None:
    def within(ring: Threshold | None) -> str:
        distance = ring and threshold_text(speaker, Measure.LIGHTNING, ring)
        return visit.gettext("within {distance}", distance=distance) if distance else ""

    rule = work.lightning
    return LightningLine(within(rule.caution), within(rule.stop), rule.wait // MINUTE) if rule else None


def _past(speaker: Speaker, measure: Measure, threshold: Threshold) -> str:
    return speaker.say(
        labels.DIRECTION[threshold.direction], value=threshold_text(speaker, measure, threshold)
    )


def _action(speaker: Speaker, limit: Limit, step: Step) -> str:
    advice = (step.advice if step.advice.en else limit.advice).say(speaker.language)
    rest = speaker.say(phrases.REST, minutes=str(ceil(step.rest / MINUTE))) if step.rest else ""
    return " ".join(map(sentence, filter(None, (advice, rest))))
