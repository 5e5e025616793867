"""Words one finding at a time, for one reader."""

from collections.abc import Iterable
from datetime import datetime, tzinfo
from math import ceil

from weatherwyze.domain.findings import AlertFinding, Breach, Fall, Gap, Sighting
from weatherwyze.domain.forecast import ELSEWHERE_IN_PERIOD, Origin
from weatherwyze.domain.limits import wind_growth
from weatherwyze.domain.measures import CHANCES, Measure
from weatherwyze.domain.spans import MINUTE, Span
from weatherwyze.domain.verdict import Contribution, Verdict
from weatherwyze.domain.words import Language
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.text import phrases
from weatherwyze.text.catalogue import Translatable
from weatherwyze.text.quantities import Units, amount, distance, height, value_and_limit
from weatherwyze.text.times import Times


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "!", "…")) else ".")


class Speaker:
    """`zone` is the site's. Units default to those of the site's country."""

    def __init__(
        self, verdict: Verdict, zone: tzinfo, language: Language = "en", units: Units | None = None
    ) -> None:
        self.verdict, self.zone = verdict, zone
        self.language: Language = language
        self.units: Units = units or ("metric" if verdict.site.country == "CA" else "us")
        self.times = Times(zone, verdict.checked_at, language)
        self.colon = phrases.COLON.say(language)
        self.is_read_later = False  # so "20 min ago" would mislead

    def say(self, phrase: Translatable, **blanks: str) -> str:
        text = phrase.say(self.language)
        return text.format_map(blanks) if blanks else text

    def timed(self, span: Span, clause: str) -> str:
        return sentence(self.times.span(span) + self.colon + clause)

    def when(self, finding: Breach | AlertFinding) -> str:
        """To the hazard's own end: the job's end would read as the time at which it is over."""
        span = Span(finding.span.start, max(finding.span.end, finding.hazard.end))
        # What was seen counts until its report or its wait runs out. Nobody knows that it ends then.
        was_seen = isinstance(finding, Breach) and (finding.observed or finding.reported)
        if not (finding.open_ended or was_seen):
            return self.times.span(span)
        if isinstance(finding, Breach):
            return self.say(phrases.OR_LATER, span=self.times.span(span))
        if span.start <= self.verdict.checked_at:
            return self.say(phrases.UNTIL_FURTHER_NOTICE)
        return self.say(phrases.FROM_THEN_ON, time=self.times.moment(span.start))

    def reading(self, breach: Breach) -> tuple[str, str]:
        """As in "gusts of 41 mph", and "above the 35 mph roofing limit"."""
        measure, threshold = breach.measure, breach.threshold
        value, limit = value_and_limit(measure, breach.value, threshold, self.units, self.language)
        if breach.sighting and measure is Measure.LIGHTNING:
            ring = self.say(phrases.WITHIN_RING[threshold.level], limit=limit)
            return self._placed(breach, self._flash(breach.sighting, value)), ring
        # A chance that is only a bound was stated in words, and is the top of their range.
        if breach.or_worse and measure not in CHANCES:
            value = self.say(phrases.OR_WORSE[threshold.direction], value=value)
        reading = self.say(phrases.READING.get(measure) or phrases.SUBJECT[measure], value=value)
        if breach.fall:
            reading += f" ({self._fall(breach, breach.fall)})"
        elif breach.sighting:
            reading = self._report(breach, breach.sighting, reading)
        elif breach.height:
            where, forecast = self._height(breach)
            reading = self.say(phrases.AT_HEIGHT, reading=reading, height=where, forecast=forecast)
        elif breach.or_worse and measure in CHANCES and breach.value == ELSEWHERE_IN_PERIOD:
            reading += (
                f" ({self.say(phrases.ELSEWHERE_IN_PERIOD, subject=self.say(phrases.SUBJECT[measure]))})"
            )
        if breach.source and not (breach.fall or breach.sighting):
            reading = self._credited(breach, breach.source, reading)
        return self._placed(breach, reading), self._against(breach, limit)

    def owner(self, breach: Breach) -> str:
        """Whose limit it is."""
        return breach.owner.say(self.language) or self.work

    def _credited(self, breach: Breach, source: Origin, reading: str) -> str:
        """A figure that is in no hourly forecast says where it comes from."""
        if source.reported:
            return self.say(phrases.AT_THE_STATION, subject=self.say(phrases.SUBJECT[breach.measure]))
        is_explained = breach.measure in CHANCES and breach.value == ELSEWHERE_IN_PERIOD
        if source.kind == "outlook" and not is_explained:
            return self.say(phrases.IN_THE_TEXT, reading=reading)
        return reading

    def _against(self, breach: Breach, limit: str) -> str:
        if breach.reported and not breach.fall and breach.measure in CHANCES:
            return self.say(phrases.HAPPENING[breach.level], work=self.owner(breach))
        kind = (breach.threshold.level, breach.threshold.direction)
        against = self.say(phrases.AGAINST[kind], limit=limit, work=self.owner(breach))
        if breach.owner.en and kind != ("stop", "above"):
            return self.say(phrases.WHOSE, against=against, work=self.owner(breach))
        return against

    def _placed(self, breach: Breach, reading: str) -> str:
        if breach.before_window:
            reading = self.say(phrases.BEFORE_THE_JOB, reading=reading)
        return self.say(phrases.AT_SECOND_PLACE, reading=reading) if breach.at_second_place else reading

    def _height(self, breach: Breach) -> tuple[str, str]:
        """The height of an estimate, and the wind near the ground that it was made from."""
        below = amount(breach.measure, breach.value / wind_growth(breach.height), self.units, self.language)
        return height(breach.height, self.units, self.language), below

    def _flash(self, flash: Sighting, away: str) -> str:
        direction = self.say(phrases.COMPASS[round(flash.bearing / 45) % 8])
        return self.say(phrases.FLASH, distance=away, direction=direction, time=self.times.moment(flash.at))

    def _report(self, breach: Breach, sighting: Sighting, reading: str) -> str:
        if breach.height:
            where, below = self._height(breach)
            reported = self._reported(sighting, below)
            return self.say(phrases.REPORTED_AT_HEIGHT, reading=reading, height=where, reported=reported)
        is_chance = breach.measure in CHANCES
        return self._reported(sighting, self.say(phrases.SUBJECT[breach.measure]) if is_chance else reading)

    def _reported(self, sighting: Sighting, reading: str) -> str:
        away, time = distance(sighting.km, self.units, self.language), self.times.moment(sighting.at)
        said = self.say(phrases.REPORTED, reading=reading, station=sighting.station, distance=away, time=time)
        if self.is_read_later or not sighting.minutes_ago:
            return said
        return self.say(phrases.MINUTES_AGO, reported=said, minutes=str(sighting.minutes_ago))

    def _fall(self, breach: Breach, fall: Fall) -> str:
        """What a surface's state rests on."""
        now, subject = self.verdict.checked_at, self.say(phrases.SUBJECT[fall.measure])
        if breach.sighting:
            is_inferred = fall.measure is Measure.ICE
            said = self._reported(breach.sighting, self.say(phrases.COLD_RAIN) if is_inferred else subject)
        elif breach.reported:  # `fall.end` is only the report's expiry
            said = self.say(phrases.AT_THE_STATION, subject=subject)
        else:
            tense = phrases.FALL_ENDED if fall.end <= now else phrases.FALL_ENDS
            said = self.say(tense, subject=subject, time=self.times.moment(fall.end))
        if breach.measure is Measure.WET_SURFACE or fall.end > breach.span.start:
            return said
        if breach.measure is Measure.ICY_SURFACE and fall.measure is Measure.PRECIPITATION:
            return self.say(phrases.FROZE, fall=said)
        if not fall.frozen_since:
            return self.say(phrases.NOT_MELTED, fall=said)
        return self.say(phrases.HAS_STAYED_FROZEN if fall.end <= now else phrases.STAYS_FROZEN, fall=said)

    def event(self, alert: AlertFinding) -> str:
        name = alert.event.say(self.language)
        if not alert.gust:
            return name
        gust = amount(Measure.WIND_GUST, alert.gust, self.units, self.language)
        return self.say(phrases.STATED_GUST, event=name, value=gust)

    @property
    def work(self) -> str:
        return self.verdict.work_label.say(self.language)

    def advice(self, finding: Breach | AlertFinding) -> str:
        """What to do. A note has nothing."""
        if finding.level == "note":
            return ""
        text = finding.advice.say(self.language)
        if finding.level == "stop" and isinstance(finding, Breach):
            text = self.say(phrases.STOP_ADVICE.get(finding.measure, phrases.STOP_WORK))
        elif finding.level == "stop" and not finding.advice.en:
            text = self.say(phrases.STOP_WORK)
        elif isinstance(finding, Breach) and finding.measure is Measure.LIGHTNING:
            text = self.say(phrases.BE_READY)
        elif isinstance(finding, Breach) and finding.step and finding.step.rest:
            rest = self.say(phrases.REST, minutes=str(ceil(finding.step.rest / MINUTE)))
            text = f"{sentence(text)} {rest}" if text else rest
        return text and sentence(text)

    def notice(self) -> str:
        """What a crew outdoors must know of lightning, whatever the status."""
        verdict = self.verdict
        applies = (
            verdict.thunder_judged
            or verdict.none_detected_km
            or any(breach.measure is Measure.LIGHTNING for breach in verdict.breaches)
            or any(gap.subject == Measure.LIGHTNING for gap in verdict.gaps)
        )
        return self.say(phrases.LIGHTNING) if applies else ""

    def breach(self, breach: Breach) -> str:
        said = sentence(self.when(breach) + self.colon + ", ".join(self.reading(breach)))
        return " ".join(filter(None, (said, self.advice(breach), self.held([breach]))))

    def held(self, findings: Iterable[Breach | AlertFinding]) -> str:
        """A sentence on those that no source gives any longer. Empty when there are none."""
        named = dict.fromkeys(self._with_its_source(finding) for finding in findings if finding.held)
        return sentence(self.say(phrases.HELD, hazards=", ".join(named))) if named else ""

    def _with_its_source(self, finding: Breach | AlertFinding) -> str:
        if isinstance(finding, Breach):
            name, source = self.say(phrases.SUBJECT[finding.measure]), self.source_of(finding)
        else:
            name, source = finding.event.say(self.language), self._issued(finding.agency, finding.issued)
        return f"{name} ({source})" if source else name

    def source_of(self, breach: Breach) -> str:
        """As in "NWS forecaster, Detroit, MI, issued 5 am". Empty if an earlier release did not keep it."""
        if breach.measure is Measure.LIGHTNING:
            return self.say(phrases.CREDIT["GLM"])
        return self._origin(breach.source) if breach.source and breach.source.name else ""

    def cause(self, gap: Gap) -> str:
        return self.say(phrases.CAUSE[gap.cause], detail=f" ({gap.detail})" if gap.detail else "")

    def subject(self, gap: Gap) -> str:
        """Empty for a gap in the booking itself, whose cause says it all."""
        return self.say(phrases.SUBJECT[gap.subject]) if gap.subject in phrases.SUBJECT else ""

    def gap(self, gap: Gap) -> str:
        subject = self.subject(gap)
        return (
            self.timed(gap.span, f"{subject} ({self.cause(gap)})") if subject else sentence(self.cause(gap))
        )

    def location(self) -> str:
        site = self.verdict.site
        return sentence(self.say(phrases.LOCATED_BY[site.located_by], code=site.postal_code))

    def distance(self, origin: Origin) -> str:
        return "" if origin.distance_km is None else distance(origin.distance_km, self.units, self.language)

    def place(self, origin: Origin) -> str:
        away = self.distance(origin)
        return f"{origin.name} ({away})" if away else origin.name

    def source(self, source: Contribution) -> str:
        return self.timed(source.span, self._origin(source.origin))

    def _origin(self, origin: Origin) -> str:
        who = self.say(phrases.SOURCE[origin.shown_kind], agency=origin.agency, name=self.place(origin))
        # A town's station has its page's time of issue, which is that of the forecast.
        return self._issued(who.rstrip(", "), None if origin.reported else origin.issued)

    def _issued(self, who: str, issued: datetime | None) -> str:
        return f"{who}, {self.say(phrases.ISSUED, time=self.times.moment(issued))}" if issued else who


def speaker_for(verdict: Verdict, language: Language = "en", units: Units | None = None) -> Speaker:
    return Speaker(verdict, zone_named(verdict.site.time_zone), language, units)
