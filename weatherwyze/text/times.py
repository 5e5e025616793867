"""Times as a dispatcher says them, in the site's zone."""

from datetime import datetime, tzinfo
from functools import cache, lru_cache, partial

from weatherwyze.domain.policy import Language
from weatherwyze.domain.spans import Span

_WEEKDAYS = {
    "en": ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"),
    "fr": ("lun.", "mar.", "mer.", "jeu.", "ven.", "sam.", "dim."),
}
_MONTHS = {
    "en": ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"),
    "fr": (
        "janv.",
        "févr.",
        "mars",
        "avr.",
        "mai",
        "juin",
        "juill.",
        "août",
        "sept.",
        "oct.",
        "nov.",
        "déc.",
    ),
}


def clock_time(local: datetime, language: Language) -> str:
    return _clock_time(local.hour, local.minute, language)


@cache
def _clock_time(hour: int, minute: int, language: Language) -> str:
    if language == "fr":
        return f"{hour} h {minute:02}" if minute else f"{hour} h"
    half = "am" if hour < 12 else "pm"
    return f"{hour % 12 or 12}:{minute:02} {half}" if minute else f"{hour % 12 or 12} {half}"


def calendar_day(local: datetime, language: Language) -> str:
    weekday, month = _WEEKDAYS[language][local.weekday()], _MONTHS[language][local.month - 1]
    return f"{weekday} {local.day} {month}" if language == "fr" else f"{weekday} {month} {local.day}"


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

    def span(self, span: Span) -> str:
        return self._spans.get(span) or self._spans.setdefault(span, self._worded(span))

    def _worded(self, span: Span) -> str:
        french = self._language == "fr"
        start, end = span.start.astimezone(self._zone), span.end.astimezone(self._zone)
        # Midnight ends the day before it.
        last_day = end.toordinal() - (end.hour == end.minute == 0)
        if span.start <= self._now < span.end:
            until = clock_time(end, self._language) if last_day <= self._today else self.moment(span.end)
            return f"jusqu’à {until}" if french else f"until {until}"
        first, last = clock_time(start, self._language), clock_time(end, self._language)
        if start.utcoffset() != end.utcoffset():
            first, last = f"{first} {start.tzname()}", f"{last} {end.tzname()}"
        elif not french and start.toordinal() == end.toordinal() and (start.hour < 12) == (end.hour < 12):
            first = first[:-3]
        if last_day > start.toordinal():
            return f"{self._day(start)}{first} {'à' if french else 'to'} {self._day(end, always=True)}{last}"
        return f"{self._day(start)}{first}{' à ' if french else '-'}{last}"

    def _day(self, local: datetime, *, always: bool = False) -> str:
        ahead = local.toordinal() - self._today
        if ahead == 0 and not always:
            return ""
        if 0 <= ahead < 7:
            return _WEEKDAYS[self._language][local.weekday()] + " "
        return calendar_day(local, self._language) + " "
