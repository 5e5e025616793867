"""The hours in which there is light enough to work aloft."""

from astral import Observer
from astral.sun import elevation

from weatherwyze.domain.question import Position
from weatherwyze.domain.spans import MINUTE, Span, merged

# Civil twilight. Sunrise would be stricter, and would take the 7 am start from half the year.
_LOWEST_SUN_DEGREES = -6
_STEP = 30 * MINUTE


def daylight(position: Position, during: Span) -> list[Span]:
    """In whole half hours. Sampling the sun also works in the Arctic, where a day may have no dawn."""
    observer, (start, end) = Observer(*position), during.whole_hours()
    moments = (start + step * _STEP for step in range((end - start) // _STEP + 1))
    lit = {at for at in moments if elevation(observer, at, with_refraction=False) >= _LOWEST_SUN_DEGREES}
    steps = (Span(at, at + _STEP) for at in lit if at + _STEP in lit)
    return merged(part for step in steps if (part := step.within(during)))
