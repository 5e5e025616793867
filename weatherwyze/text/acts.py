"""Words the record of what people did about a booking, and what they were sent."""

from weatherwyze.domain.acts import Act, Kind
from weatherwyze.domain.policy import Language
from weatherwyze.text.catalogue import Translatable
from weatherwyze.text.speaker import sentence
from weatherwyze.text.times import Times

_SENTENCES: dict[Kind, Translatable] = {
    "stopped": Translatable("{by} stopped the work: {text}"),
    "stop_lifted": Translatable("{by} lifted a Stop: {text}"),
    "overridden": Translatable("{by} overrode the Stop until {until}: {text} ({controls})"),
    "override_lapsed": Translatable("The override ended"),
    "manually_checked": Translatable("{by} made a manual check, good until {until}: {text}"),
    "manual_check_lapsed": Translatable("The manual check ended"),
    "tailored": Translatable("{by} set the height, machine, customer and daily hours: {text}"),
    "asked": Translatable("A Stop needs an answer"),
    "sent": Translatable("Sent to {to}: {text}"),
    "not_sent": Translatable("Could not be sent to {to}: {text}"),
    "acknowledged": Translatable("{by} acknowledged the Stop"),
    "told_by_phone": Translatable("{by} told the crew by phone"),
    "escalated_to_supervisor": Translatable("No answer: passed to the supervisor"),
    "escalated_to_dispatch": Translatable("No answer: passed to dispatch"),
    "conditions_confirmed": Translatable("{by} confirmed conditions on site"),
}


def act_sentence(act: Act, times: Times, language: Language) -> str:
    to, until = ", ".join(filter(None, (act.to, act.address))), times.moment(act.until) if act.until else ""
    blanks = {"by": act.by, "to": to, "text": act.text, "controls": act.controls, "until": until}
    return sentence(_SENTENCES[act.kind].say(language).format_map(blanks))
