"""Reads a booking's status."""

from weatherwyze.domain.booking import Progress
from weatherwyze.text.folding import fold

_WORDS: dict[Progress, str] = {
    "cancelled": "cancelled, canceled, annulé, annulée, annulé(e)",
    "completed": "completed, complete, finished, done, terminé, terminée, terminé(e), complété, complétée, "
    "achevé, achevée",
    "travelling": "traveling, travelling, en route, en déplacement, déplacement",
    "on_site": "in progress, on site, on break, en cours, sur place, en pause",
}
_BY_WORD = {fold(word): progress for progress, words in _WORDS.items() for word in words.split(", ")}


def progress_of(status: str) -> Progress:
    """Tenants add statuses of their own. Such a job is checked: "Cancel requested" may yet go ahead."""
    return _BY_WORD.get(fold(status), "scheduled")
