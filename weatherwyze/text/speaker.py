"""Words one finding at a time, for one reader."""

from datetime import tzinfo

from weatherwyze.domain.findings import AlertFinding, Breach, Gap
from weatherwyze.domain.forecast import Origin
from weatherwyze.domain.policy import Language, Phrase
from weatherwyze.domain.spans import Span
from weatherwyze.domain.verdict import Contribution, Verdict
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.text import phrases
from weatherwyze.text.quantities import Units, distance, value_and_limit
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
        self.colon = " : " if language == "fr" else ": "

    def say(self, phrase: Phrase, **blanks: str) -> str:
        text = phrase.say(self.language)
        return text.format_map(blanks) if blanks else text

    def timed(self, span: Span, clause: str) -> str:
        return sentence(self.times.span(span) + self.colon + clause)

    def reading(self, breach: Breach) -> tuple[str, str]:
        """As in "gusts of 41 mph", and "above the 35 mph roofing limit"."""
        threshold = breach.threshold
        value, limit = value_and_limit(breach.measure, breach.value, threshold, self.units, self.language)
        if breach.or_worse:
            value = self.say(phrases.OR_WORSE[threshold.direction], value=value)
        reading = self.say(phrases.READING[breach.measure], value=value)
        if breach.before_window:
            reading = self.say(phrases.BEFORE_THE_JOB, reading=reading)
        against = phrases.AGAINST[threshold.level, threshold.direction]
        return reading, self.say(against, limit=limit, work=self.work)

    @property
    def work(self) -> str:
        return self.verdict.work_label.say(self.language)

    def advice(self, finding: Breach | AlertFinding) -> str:
        """What to do. Only a caution has any: a Stop needs none."""
        text = finding.advice.say(self.language)
        return sentence(text) if text and finding.level == "caution" else ""

    def breach(self, breach: Breach) -> str:
        return f"{self.timed(breach.span, ', '.join(self.reading(breach)))} {self.advice(breach)}".rstrip()

    def cause(self, gap: Gap) -> str:
        return self.say(phrases.CAUSE[gap.cause], detail=f" ({gap.detail})" if gap.detail else "")

    def subject(self, gap: Gap) -> str:
        """Empty for a gap in the booking itself, whose cause says it all."""
        return phrases.SUBJECT.get(gap.subject, Phrase()).say(self.language)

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
