"""Finds which column of a list of crews holds what."""

import re
from collections.abc import Sequence

from weatherwyze.sheets import messages
from weatherwyze.sheets.messages import SheetError
from weatherwyze.sheets.table import cell_text
from weatherwyze.text.folding import fold

# A header says whose detail it is, and which: "Supervisor’s phone", "Téléphone du superviseur".
_CREW = {"crew", "team", "equipe"}
_RESOURCE = {"resource", "ressource", "technician", "technicien"}
_SUPERVISOR = {"supervisor", "superviseur", "superviseure", "manager", "gestionnaire"}
_FILLER = {"s", "of", "de", "du", "la", "l", "d", "address", "adresse", "preferred", "primary", "bookable"}
_NUMBER = {"number", "numero", "no", "n"}
# Where a sheet has several of a detail's headers, the first listed wins: a mobile takes text messages.
_DETAILS = {
    "name": "name nom",
    "phone": "sms mobile mobilephone telephonemobile cell cellphone cellulaire telephonecellulaire "
    "portable phone telephone tel",
    "email": "email courriel mail",
    "language": "language langue lang",
    "units": "units unites",
    "territory": "territory territoire serviceterritory region secteur",
}
_BY_WORDS = {
    words: (detail, rank)
    for detail, all_words in _DETAILS.items()
    for rank, words in enumerate(all_words.split())
}


def find_crew_columns(cells: Sequence[object]) -> dict[str, int] | None:
    """The position of each of `Crew`'s fields, if these cells are a header with a name and one more."""
    found = sorted(
        (meaning, position) for position, cell in enumerate(cells) if (meaning := _meaning(cell_text(cell)))
    )
    fields = {field for (field, _), _ in found}
    if "name" not in fields or len(fields) < 2:
        return None
    best: dict[str, tuple[int, int]] = {}
    for (field, rank), position in found:
        if field in best and best[field][0] == rank:
            raise SheetError(messages.REPEATED_COLUMN.fill(column=cell_text(cells[position])))
        best.setdefault(field, (rank, position))
    return {field: position for field, (_, position) in best.items()}


def _meaning(header: str) -> tuple[str, int] | None:
    """Its field, and its rank among that field's headers."""
    words = re.findall(r"[^\W_]+", fold(header))
    rest = "".join(word for word in words if word not in _CREW | _RESOURCE | _SUPERVISOR | _FILLER | _NUMBER)
    detail, rank = _BY_WORDS.get(rest, ("", 0))
    if _NUMBER.intersection(words) and detail != "phone":
        return None
    if _SUPERVISOR.intersection(words):
        detail = detail if rest else "name"
        return (f"supervisor_{detail}", rank) if detail in ("name", "phone", "email") else None
    if detail == "name" or not rest:
        # Beside "Crew", a bare "Name" is a person's.
        if _CREW.intersection(words):
            return "name", -2
        if _RESOURCE.intersection(words):
            return "name", -1
    return (detail, rank) if detail else None
