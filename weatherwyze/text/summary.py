"""The sentence that a dispatcher reads aloud: worst first, with every breach's value."""

import re
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

from weatherwyze.domain.causes import Cause
from weatherwyze.domain.findings import AlertFinding, Breach, Gap
from weatherwyze.domain.limits import Level
from weatherwyze.domain.measures import BASE_UNIT, Measure
from weatherwyze.domain.rulings import gravest_first, threats_to_life
from weatherwyze.domain.spans import Span, merged
from weatherwyze.domain.verdict import Day
from weatherwyze.text import phrases
from weatherwyze.text.quantities import distance
from weatherwyze.text.rulings import ruling_sentences
from weatherwyze.text.speaker import Speaker, sentence

_MOST_SUBJECTS = 3  # more measures than this with one cause are "the forecast"
_ALWAYS_NAMED = (Cause.PLACES_DISAGREE, Cause.UNKNOWN_EQUIPMENT)
_WATCHED = (Measure.LIGHTNING, "observations")
_WORD = re.compile(r"\w+")


class Clause(NamedTuple):
    when: str
    text: str
    advice: str = ""


def summary(speaker: Speaker) -> str:
    return " ".join([*ruling_sentences(speaker), *_sections(speaker), *map(sentence, _remarks(speaker))])


def day_summary(speaker: Speaker, day: Day) -> str:
    """Without the remarks, which are on the whole job."""
    of_day = copy(speaker)
    span, status, breaches, alerts, gaps = day
    of_day.verdict = replace(
        speaker.verdict, window=span, status=status, breaches=breaches, alerts=alerts, gaps=gaps
    )
    return " ".join([*(ruling_sentences(of_day) if of_day.verdict.rulings.stops else ()), *_sections(of_day)])


def off_hours_notes(speaker: Speaker) -> list[str]:
    hazards = _off_hours(speaker, speaker.verdict.off_hours)
    return [sentence(speaker.say(phrases.SECURE_THE_SITE, hazards=hazard)) for hazard in hazards]


def _off_hours(speaker: Speaker, breaches: Iterable[Breach]) -> list[str]:
    return [
        *(f"{speaker.event(a)} ({speaker.when(a)})" for a in speaker.verdict.alerts if a.off_hours),
        *(f"{speaker.reading(breach)[0]} ({speaker.times.span(breach.span)})" for breach in breaches),
    ]


def _sections(speaker: Speaker) -> Iterable[str]:
    if speaker.verdict.status == "go":
        nothing = speaker.say(phrases.NOTHING_FOUND, work=speaker.work)
        return _section(speaker, "go", [Clause(speaker.times.span(speaker.verdict.window), nothing)])
    return [
        *_section(speaker, "stop", _findings(speaker, "stop")),
        *_section(speaker, "unknown", _blocking_gaps(speaker)),
        *_section(speaker, "caution", _findings(speaker, "caution")),
    ]


def _section(speaker: Speaker, status: str, clauses: list[Clause]) -> Iterator[str]:
    """Names the status once, and a time only when it changes."""
    if not clauses:
        return
    heading, last = [speaker.say(phrases.STATUS[status])], ""
    for when, text, _ in clauses:
        if when and when != last:
            heading.append(when)
        yield sentence(", ".join(heading) + speaker.colon + text if heading else text)
        heading, last = [], when
    if status == speaker.verdict.status == "stop":
        yield from _stop_advice(speaker)
    elif status == speaker.verdict.status:  # under a Stop, advice for working on would mislead
        yield from dict.fromkeys(clause.advice for clause in clauses if clause.advice)


def _stop_advice(speaker: Speaker) -> list[str]:
    """Few, so that they are followed: the alerts' own, or else one. Shelter is never left out."""
    verdict, generic, shelter = speaker.verdict, speaker.say(phrases.STOP_WORK), speaker.say(phrases.SHELTER)
    stops, threats = [e for e in gravest_first(verdict) if e.level == "stop"], threats_to_life(verdict)
    advised = [(each, text) for each in stops if (text := speaker.advice(each)) != generic]
    needed = dict.fromkeys(
        text for each, text in advised if isinstance(each, AlertFinding) or each in threats or text == shelter
    )
    if any(map(_says_where_to_shelter, stops)):
        needed.pop(shelter, None)
    kept: list[str] = []
    for text in needed:
        if not any(_includes(earlier, text) for earlier in kept):
            kept = [*(earlier for earlier in kept if not _includes(text, earlier)), text]
    return kept or [text for _, text in advised[:1]] or [generic]


def _says_where_to_shelter(finding: Breach | AlertFinding) -> bool:
    if isinstance(finding, Breach):
        return finding.measure is Measure.FUNNEL_CLOUD
    return finding.advice.en.startswith("Shelter in ")


def _includes(fuller: str, instruction: str) -> bool:
    """It begins alike and has every word, in order. So "Never drive" does not include "Drive"."""
    its_words, words = _WORD.findall(fuller), _WORD.findall(instruction)
    rest = iter(its_words)
    return its_words[:2] == words[:2] and all(word in rest for word in words)


def _findings(speaker: Speaker, level: Level) -> list[Clause]:
    verdict, limits_said, clauses = speaker.verdict, set(), []
    for each in gravest_first(verdict):
        if each.level != level:
            continue
        if isinstance(each, AlertFinding):
            clauses.append(Clause(speaker.when(each), speaker.event(each), speaker.advice(each)))
        else:
            reading, against = speaker.reading(each)
            text = reading if (each.measure, against) in limits_said else f"{reading}, {against}"
            limits_said.add((each.measure, against))
            advice = "" if _is_outdone(each, verdict.breaches) else speaker.advice(each)
            clauses.append(Clause(speaker.when(each), text, advice))
    return clauses


def _is_outdone(breach: Breach, breaches: Iterable[Breach]) -> bool:
    """One hot hour breaks several limits. The crew is told the longest rest, and not each of them."""
    if breach.level != "caution" or BASE_UNIT[breach.measure] != "degC":
        return False
    rest = breach.step.rest if breach.step else timedelta()
    return any(
        other.step
        and other.step.rest > rest
        and (other.owner, other.threshold.direction) == (breach.owner, breach.threshold.direction)
        and other.span.overlaps(breach.span)
        for other in breaches
    )


def _blocking_gaps(speaker: Speaker) -> list[Clause]:
    groups: dict[tuple[Span, str], list[Gap]] = {}
    for gap in speaker.verdict.gaps:
        if gap.blocking:
            groups.setdefault((gap.span, speaker.cause(gap)), []).append(gap)
    return [_gap_clause(speaker, span, cause, gaps) for (span, cause), gaps in groups.items()]


def _gap_clause(speaker: Speaker, span: Span, cause: str, gaps: list[Gap]) -> Clause:
    if not speaker.subject(gaps[0]):
        return Clause("", cause)
    if gaps[0].cause in (Cause.PAST, Cause.TOO_EARLY):
        return Clause(speaker.times.span(span), cause)
    subjects = [speaker.subject(gap) for gap in gaps if gap.subject != "alerts"]
    if len(subjects) > _MOST_SUBJECTS and gaps[0].cause is not Cause.NOT_FORECAST:
        subjects = [speaker.say(phrases.EVERYTHING)]
    subjects += [speaker.subject(gap) for gap in gaps if gap.subject == "alerts"][:1]
    return Clause(speaker.times.span(span), f"{', '.join(subjects)} ({cause})")


def _remarks(speaker: Speaker) -> Iterator[str]:
    verdict = speaker.verdict
    if held := speaker.held([*(a for a in verdict.alerts if a.level != "note"), *verdict.breaches]):
        yield held
    if verdict.status in ("go", "caution"):
        yield from _what_a_crew_should_know(speaker)
    yield from (speaker.cause(gap) for gap in verdict.gaps if gap.cause in _ALWAYS_NAMED)
    if verdict.shifts:
        worst = {b.measure: b for b in sorted(verdict.off_hours, key=lambda breach: breach.value)}
        if hazards := _off_hours(speaker, worst.values()):
            yield speaker.say(phrases.SECURE_THE_SITE, hazards=", ".join(hazards))
        elif verdict.shifts != (verdict.window,):
            yield speaker.say(phrases.DAILY_HOURS_ONLY)
    if towns := [source.origin for source in verdict.sources if source.origin.distance_km is not None]:
        yield speaker.say(phrases.TOWN, town=towns[0].name, distance=speaker.distance(towns[0]))
    if modelled := [source.span for source in verdict.sources if source.origin.kind == "model"]:
        phrase = (
            phrases.REST_FROM_MODEL if any(map(_names_its_source, verdict.breaches)) else phrases.FROM_MODEL
        )
        yield speaker.say(phrase, times=", ".join(map(speaker.times.span, merged(modelled))))
    if verdict.site.located_by in ("postal_code", "functional_location", "service_account"):
        yield speaker.location()
    if verdict.invented:
        yield speaker.say(phrases.INVENTED)


def _names_its_source(breach: Breach) -> bool:
    return breach.observed or breach.held or bool(breach.source and breach.source.kind == "outlook")


def _what_a_crew_should_know(speaker: Speaker) -> Iterator[str]:
    verdict = speaker.verdict
    if notes := {
        a.event.say(speaker.language): None for a in verdict.alerts if a.level == "note" and not a.off_hours
    }:
        yield speaker.say(phrases.ALSO_IN_EFFECT, events=", ".join(notes))
    unchecked = dict.fromkeys(
        speaker.say(phrases.JUST_BEFORE, subject=speaker.subject(gap))
        if gap.cause is Cause.BEFORE_WINDOW
        else speaker.subject(gap)
        for gap in verdict.gaps
        if gap.subject not in ("alerts", "location", "equipment", *_WATCHED)
    )
    if unchecked:
        yield speaker.say(phrases.OPTIONAL_UNCHECKED, subjects=", ".join(unchecked))
    for gap in verdict.gaps:
        if gap.subject == "alerts":
            yield speaker.say(phrases.ALERT_CAVEAT, cause=speaker.cause(gap))
        elif gap.subject in _WATCHED:
            cause = speaker.cause(gap)
            is_lost = gap.cause not in (Cause.NOT_WATCHED, Cause.SWITCHED_OFF)
            yield (
                speaker.subject(gap)
                + speaker.colon
                + (speaker.say(phrases.LOST, cause=cause) if is_lost else cause)
            )
    if verdict.none_detected_km:
        ring = distance(verdict.none_detected_km, speaker.units, speaker.language)
        yield speaker.say(phrases.NONE_DETECTED, distance=ring)
    if verdict.outlook:
        yield speaker.say(phrases.OUTLOOK)
