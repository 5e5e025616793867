"""Words the record of what people did about a booking, and what they were sent."""

from datetime import datetime

from weatherwyze.domain.acts import Act, Edit, EditedField, Kind
from weatherwyze.domain.booking import Progress
from weatherwyze.domain.words import Language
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
    "saved": Translatable("{by} saved it from a quick check"),
    "edited": Translatable("{by} changed the booking: {text}"),
    "removed": Translatable("{by} removed the booking"),
    "coordinates_confirmed": Translatable("{by} confirmed that the coordinates fit the address"),
    "asked": Translatable("A Stop needs an answer"),
    "sent": Translatable("Sent to {to}: {text}"),
    "not_sent": Translatable("Could not be sent to {to}: {text}"),
    "acknowledged": Translatable("{by} acknowledged the Stop"),
    "told_by_phone": Translatable("{by} told the crew by phone"),
    "escalated_to_supervisor": Translatable("No answer: passed to the supervisor"),
    "escalated_to_dispatch": Translatable("No answer: passed to dispatch"),
    "conditions_confirmed": Translatable("{by} confirmed conditions on site"),
}
FIELD: dict[EditedField, Translatable] = {
    "start": Translatable("Start"),
    "end": Translatable("End", "of a booking"),
    "progress": Translatable("Progress", "of a booking"),
    "name": Translatable("Name"),
    "crew": Translatable("Crew"),
    "work": Translatable("Kind of work"),
    "coordinates": Translatable("Coordinates"),
    "address1": Translatable("Street address"),
    "city": Translatable("Town"),
    "state": Translatable("State or province"),
    "postal_code": Translatable("ZIP or postal code"),
}
PROGRESS: dict[Progress, Translatable] = {
    "scheduled": Translatable("Scheduled", "of a booking"),
    "travelling": Translatable("Travelling"),
    "on_site": Translatable("On site"),
    "completed": Translatable("Completed"),
    "cancelled": Translatable("Cancelled"),
}


def act_sentence(act: Act, times: Times, language: Language) -> str:
    to, until = ", ".join(filter(None, (act.to, act.address))), times.moment(act.until) if act.until else ""
    text = act.text or " · ".join(_edit(edit, times, language) for edit in act.edits)
    blanks = {"by": act.by, "to": to, "text": text, "controls": act.controls, "until": until}
    return sentence(_SENTENCES[act.kind].say(language).format_map(blanks))


def _edit(edit: Edit, times: Times, language: Language) -> str:
    def worded(value: str) -> str:
        if edit.field in ("start", "end"):
            return times.moment(datetime.fromisoformat(value))
        words = {str(key): word for key, word in PROGRESS.items()} if edit.field == "progress" else {}
        return words[value].say(language) if value in words else value or "–"

    return f"{FIELD[edit.field].say(language)} {worded(edit.old)} → {worded(edit.new)}"
