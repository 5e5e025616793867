"""Times as a dispatcher says them, in the site's zone."""

from datetime import UTC, datetime, tzinfo
from functools import cache, lru_cache, partial

from babel.dates import format_time, get_day_names, get_month_names

from weatherwyze.domain.spans import Span
from weatherwyze.domain.words import Language
from weatherwyze.text.catalogue import LOCALES, Translatable

_WEEKDAYS = {language: dict(get_day_names("abbreviated", locale=name)) for language, name in LOCALES.items()}
_MONTHS = {language: dict(get_month_names("abbreviated", locale=name)) for language, name in LOCALES.items()}
_DAY = Translatable("{weekday} {month} {day}")
_WHOLE_HOUR = Translatable("h a", "CLDR time pattern")
_HOUR_AND_MINUTE = Translatable("h:mm a", "CLDR time pattern")
_SHORTEST_HOUR = Translatable("haaaaa", "CLDR time pattern")
_UNTIL = Translatable("until {time}")
_WITHIN_A_DAY = Translatable("{first}-{last}")
FROM_TO = Translatable("{first} to {last}")
_ZONES = {
    zone.english: zone
    for zone in (
        Translatable("NST", "time zone"),
        Translatable("NDT", "time zone"),
        Translatable("AST", "time zone"),
        Translatable("ADT", "time zone"),
        Translatable("EST", "time zone"),
        Translatable("EDT", "time zone"),
        Translatable("CST", "time zone"),
        Translatable("CDT", "time zone"),
        Translatable("MST", "time zone"),
        Translatable("MDT", "time zone"),
        Translatable("PST", "time zone"),
        Translatable("PDT", "time zone"),
    )
}


def clock_time(local: datetime, language: Language) -> str:
    return _clock_time(local.hour, local.minute, _HOUR_AND_MINUTE if local.minute else _WHOLE_HOUR, language)


def hour_label(local: datetime, language: Language) -> str:
    """As in "7a", for a cell of an hour strip."""
    return _clock_time(local.hour, 0, _SHORTEST_HOUR, language)


@cache
def _clock_time(hour: int, minute: int, pattern: Translatable, language: Language) -> str:
    on_any_day = datetime(2000, 1, 1, hour, minute, tzinfo=UTC)
    return format_time(on_any_day, pattern.say(language), locale=LOCALES[language]).lower()


def calendar_day(local: datetime, language: Language) -> str:
    weekday, month = _WEEKDAYS[language][local.weekday()], _MONTHS[language][local.month]
    return _DAY.say(language).format(weekday=weekday, month=month, day=local.day)


def zone_abbreviation(local: datetime, language: Language) -> str:
    name = local.tzname() or ""
    return _ZONES[name].say(language) if name in _ZONES else name


@lru_cache(maxsize=1000)  # a report repeats its window, and reports share their sources' times
def _iso(zone: tzinfo, moment: datetime) -> str:
    return moment.astimezone(zone).isoformat("T", "seconds")


class Times:
    """Today goes unnamed, the coming days by weekday, and any other day by date."""

    def __init__(self, zone: tzinfo, now: datetime, language: Language) -> None:
        self._zone, self._now, self._language = zone, now, language
        self._today = now.astimezone(zone).toordinal()
        self._spans: dict[Span, str] = {}
        self.iso = partial(_iso, zone)

    def moment(self, moment: datetime) -> str:
        local = moment.astimezone(self._zone)
        return self._day(local) + clock_time(local, self._language)

    def date(self, moment: datetime) -> str:
        return calendar_day(moment.astimezone(self._zone), self._language)

    def span(self, span: Span) -> str:
        return self._spans.get(span) or self._spans.setdefault(span, self._worded(span))

    def _worded(self, span: Span) -> str:
        start, end = span.start.astimezone(self._zone), span.end.astimezone(self._zone)
        # Midnight ends the day before it.
        last_day = end.toordinal() - (end.hour == end.minute == 0)
        if span.start <= self._now < span.end:
            until = clock_time(end, self._language) if last_day <= self._today else self.moment(span.end)
            return _UNTIL.say(self._language).format(time=until)
        first, last = clock_time(start, self._language), clock_time(end, self._language)
        if start.utcoffset() != end.utcoffset():
            first, last = f"{first} {start.tzname()}", f"{last} {end.tzname()}"
        elif start.toordinal() == end.toordinal() and last.endswith((" am", " pm")):
            first = first.removesuffix(last[-3:])  # "7-11 am"
        pattern = _WITHIN_A_DAY
        if last_day > start.toordinal():
            pattern, last = FROM_TO, self._day(end, always=True) + last
        return pattern.say(self._language).format(first=self._day(start) + first, last=last)

    def _day(self, local: datetime, *, always: bool = False) -> str:
        ahead = local.toordinal() - self._today
        if ahead == 0 and not always:
            return ""
        if 0 <= ahead < 7:
            return f"{_WEEKDAYS[self._language][local.weekday()]} "
        return calendar_day(local, self._language) + " "
