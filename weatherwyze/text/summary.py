"""The sentence that a dispatcher reads aloud: worst first, with every breach's value."""

from collections.abc import Iterator
from typing import NamedTuple

from weatherwyze.domain.causes import Cause
from weatherwyze.domain.findings import Gap
from weatherwyze.domain.policy import Level
from weatherwyze.domain.spans import Span, merged
from weatherwyze.text import phrases
from weatherwyze.text.rulings import ruling_sentences
from weatherwyze.text.speaker import Speaker, sentence

_MOST_SUBJECTS = 3  # more measures than this with one cause are "the forecast"


class Clause(NamedTuple):
    when: str
    text: str
    advice: str = ""


def summary(speaker: Speaker) -> str:
    verdict = speaker.verdict
    if verdict.status == "go":
        nothing = Clause(
            speaker.times.span(verdict.window), speaker.say(phrases.NOTHING_FOUND, work=speaker.work)
        )
        parts = list(_section(speaker, "go", [nothing]))
    else:
        parts = [
            *_section(speaker, "stop", _findings(speaker, "stop")),
            *_section(speaker, "unknown", _blocking_gaps(speaker)),
            *_section(speaker, "caution", _findings(speaker, "caution")),
        ]
    return " ".join([*ruling_sentences(speaker), *parts, *map(sentence, _remarks(speaker))])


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
    of_alerts, of_breaches = (
        [text for each in findings if each.level == "stop" and (text := speaker.advice(each)) != generic]
        for findings in (verdict.alerts, verdict.breaches)
    )
    if shelter in of_breaches:
        return list(dict.fromkeys([*of_alerts, shelter]))
    return list(dict.fromkeys(of_alerts)) or of_breaches[:1] or [generic]


def _findings(speaker: Speaker, level: Level) -> list[Clause]:
    verdict, limits_said = speaker.verdict, set()
    clauses = [
        Clause(speaker.when(alert), speaker.event(alert), speaker.advice(alert))
        for alert in verdict.alerts
        if alert.level == level
    ]
    for breach in verdict.breaches:
        if breach.level == level:
            reading, against = speaker.reading(breach)
            text = reading if (breach.measure, against) in limits_said else f"{reading}, {against}"
            limits_said.add((breach.measure, against))
            clauses.append(Clause(speaker.when(breach), text, speaker.advice(breach)))
    return clauses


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
    if verdict.status in ("go", "caution"):
        yield from _what_a_crew_should_know(speaker)
    yield from (speaker.cause(gap) for gap in verdict.gaps if gap.cause is Cause.PLACES_DISAGREE)
    if towns := [source.origin for source in verdict.sources if source.origin.distance_km is not None]:
        yield speaker.say(phrases.TOWN, town=towns[0].name, distance=speaker.distance(towns[0]))
    if modelled := [source.span for source in verdict.sources if source.origin.kind == "model"]:
        yield speaker.say(phrases.FROM_MODEL, times=", ".join(map(speaker.times.span, merged(modelled))))
    if verdict.site.located_by in ("postal_code", "functional_location", "service_account"):
        yield speaker.location()
    if verdict.invented:
        yield speaker.say(phrases.INVENTED)


def _what_a_crew_should_know(speaker: Speaker) -> Iterator[str]:
    verdict = speaker.verdict
    if notes := {a.event.say(speaker.language): None for a in verdict.alerts if a.level == "note"}:
        yield speaker.say(phrases.ALSO_IN_EFFECT, events=", ".join(notes))
    unchecked = dict.fromkeys(
        speaker.say(phrases.JUST_BEFORE, subject=speaker.subject(gap))
        if gap.cause is Cause.BEFORE_WINDOW
        else speaker.subject(gap)
        for gap in verdict.gaps
        if gap.subject not in ("alerts", "location")
    )
    if unchecked:
        yield speaker.say(phrases.OPTIONAL_UNCHECKED, subjects=", ".join(unchecked))
    for gap in verdict.gaps:
        if gap.subject == "alerts":
            yield speaker.say(phrases.ALERT_CAVEAT, cause=speaker.cause(gap))
    if verdict.outlook:
        yield speaker.say(phrases.OUTLOOK)
