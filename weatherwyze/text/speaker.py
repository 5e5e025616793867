"""Words one finding at a time, for one reader."""

from datetime import tzinfo

from weatherwyze.domain.findings import AlertFinding, Breach, Fall, Gap
from weatherwyze.domain.forecast import ELSEWHERE_IN_PERIOD, Origin
from weatherwyze.domain.measures import CHANCES, Measure
from weatherwyze.domain.policy import Language, wind_growth
from weatherwyze.domain.spans import Span
from weatherwyze.domain.verdict import Contribution, Verdict
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.text import phrases
from weatherwyze.text.catalogue import Translatable
from weatherwyze.text.quantities import Units, amount, distance, height, value_and_limit
from weatherwyze.text.times import Times


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "!")) else ".")


class Speaker:
    """`zone` is the site's. Units default to those of the site's country."""

    def __init__(
        self, verdict: Verdict, zone: tzinfo, language: Language = "en", units: Units | None = None
    ) -> None:
        self.verdict = verdict
        self.language: Language = language
        self.units: Units = units or ("metric" if verdict.site.country == "CA" else "us")
        self.times = Times(zone, verdict.checked_at, language)
        self.colon = phrases.COLON.say(language)

    def say(self, phrase: Translatable, **blanks: str) -> str:
        text = phrase.say(self.language)
        return text.format_map(blanks) if blanks else text

    def timed(self, span: Span, clause: str) -> str:
        return sentence(self.times.span(span) + self.colon + clause)

    def when(self, finding: Breach | AlertFinding) -> str:
        """To the hazard's own end: the job's end would read as the time at which it is over."""
        span = Span(finding.span.start, max(finding.span.end, finding.hazard.end))
        if not finding.open_ended:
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
        # A chance that is only a bound was stated in words, and is the top of their range.
        if breach.or_worse and measure not in CHANCES:
            value = self.say(phrases.OR_WORSE[threshold.direction], value=value)
        reading = self.say(phrases.READING[measure], value=value)
        if breach.height:
            forecast = amount(measure, breach.value / wind_growth(breach.height), self.units, self.language)
            where = height(breach.height, self.units, self.language)
            reading = self.say(phrases.AT_HEIGHT, reading=reading, height=where, forecast=forecast)
        if breach.fall:
            reading += f" ({self._fall(breach, breach.fall)})"
        elif breach.or_worse and measure in CHANCES and breach.value == ELSEWHERE_IN_PERIOD:
            reading += (
                f" ({self.say(phrases.ELSEWHERE_IN_PERIOD, subject=self.say(phrases.SUBJECT[measure]))})"
            )
        if breach.before_window:
            reading = self.say(phrases.BEFORE_THE_JOB, reading=reading)
        if breach.at_second_place:
            reading = self.say(phrases.AT_SECOND_PLACE, reading=reading)
        kind, owner = (threshold.level, threshold.direction), breach.owner.say(self.language)
        against = self.say(phrases.AGAINST[kind], limit=limit, work=owner or self.work)
        if owner and kind != ("stop", "above"):
            against = self.say(phrases.WHOSE, against=against, work=owner)
        return reading, against

    def _fall(self, breach: Breach, fall: Fall) -> str:
        """What a surface's state rests on."""
        now, subject = self.verdict.checked_at, self.say(phrases.SUBJECT[fall.measure])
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
        return text and sentence(text)

    def breach(self, breach: Breach) -> str:
        said = sentence(self.when(breach) + self.colon + ", ".join(self.reading(breach)))
        return f"{said} {self.advice(breach)}".rstrip()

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
        origin = source.origin
        who = self.say(phrases.SOURCE[origin.kind], agency=origin.agency, name=self.place(origin)).rstrip(
            ", "
        )
        return self.timed(
            source.span, f"{who}, {self.say(phrases.ISSUED, time=self.times.moment(origin.issued))}"
        )


def speaker_for(verdict: Verdict, language: Language = "en", units: Units | None = None) -> Speaker:
    return Speaker(verdict, zone_named(verdict.site.time_zone), language, units)
