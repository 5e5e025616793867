"""Words what people have decided about a booking."""

from collections.abc import Iterator

from weatherwyze.text.catalogue import Translatable
from weatherwyze.text.speaker import Speaker, sentence

OVERRIDDEN = Translatable("Stop, overridden")
MANUALLY_CHECKED = Translatable("Not checked, manual check")
_STOPPED = Translatable("Stop, called by {name} at {time}: {reason}")
_OVERRIDE = Translatable("Stop, overridden by {name} until {time}: {reason}")
_CONTROLS = Translatable("Controls: {controls}")
_MANUAL_CHECK = Translatable("Not checked by WeatherWyze; manual check by {name}, until {time}: {note}")


def ruling_sentences(speaker: Speaker) -> Iterator[str]:
    """They come before the weather, so that a narrow tile cannot cut them off."""
    (stops, override, check), moment = speaker.verdict.rulings, speaker.times.moment
    for stop in stops:
        yield sentence(speaker.say(_STOPPED, name=stop.by, time=moment(stop.made), reason=stop.reason))
    if override:
        until = moment(override.until)
        yield sentence(speaker.say(_OVERRIDE, name=override.by, time=until, reason=override.reason))
        yield sentence(speaker.say(_CONTROLS, controls=override.controls))
    if check:
        yield sentence(speaker.say(_MANUAL_CHECK, name=check.by, time=moment(check.until), note=check.note))
