"""The words of a preview and an import that are chosen by a value."""

from weatherwyze.text.catalogue import Translatable

KIND = {
    "new": Translatable("New", "a row of a list"),
    "changed": Translatable("Changed", "a row of a list"),
    "unchanged": Translatable("Unchanged", "a row of a list"),
    "closed": Translatable("To close", "a row of a list"),
    "gone": Translatable("Gone from this list", "a row of a list"),
    "left_out": Translatable("Left out", "a row of a list"),
}
OUTCOME = {
    "new": Translatable("{count} added", "of an import"),
    "changed": Translatable("{count} changed", "of an import"),
    "closed": Translatable("{count} closed", "of an import"),
    "unchanged": Translatable("{count} unchanged", "of an import"),
    "kept": Translatable("{count} not ticked", "of an import"),
    "left_out": Translatable("{count} left out", "of an import"),
    "unsaved": Translatable("{count} not saved yet (if that lasts, upload the file again)", "of an import"),
}
TICK = {
    "new": Translatable("Add “{name}” again"),
    "changed": Translatable("Overwrite “{name}”"),
    "closed": Translatable("Close “{name}” and stop watching it"),
    "gone": Translatable("Cancel “{name}” and stop watching it"),
}
DOUBT = {
    "crew_out": Translatable("Its crew may be out on this job now."),
    "stopped": Translatable("Someone has stopped this work."),
    "edited_here": Translatable("Someone changed it here after the last import."),
    "removed_here": Translatable("Someone removed it here after the last import."),
    "newer_import": Translatable("A newer file was imported after this one was uploaded."),
    "other_list": Translatable("It came from another list, or from none that is on record."),
}
FACT = {
    "name": Translatable("Name"),
    "work_order": Translatable("Work order"),
    "window": Translatable("Time", "of a job"),
    "place": Translatable("Place"),
    "crew": Translatable("Crew"),
    "work": Translatable("Work"),
    "height": Translatable("Height"),
    "equipment": Translatable("Machine"),
    "customer": Translatable("Customer"),
    "daily_hours": Translatable("Daily hours"),
    "progress": Translatable("Status"),
}
SCHEDULED = Translatable("Scheduled", "a booking")
NOTHING = Translatable("none", "an empty cell of a list")
REVERSAL = {
    "remove": Translatable("To be removed, and no longer watched"),
    "restore": Translatable("To be put back as before"),
    "keep": Translatable("Changed or stopped since, and left as it is"),
}
OBSTACLE = {
    "superseded": Translatable("A later edition of this list has been imported. Undo that one first."),
    "too_old": Translatable("This import is too old to undo."),
}
