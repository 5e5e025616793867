"""A policy as nested plain values, shaped like its file, and how two edits of one are merged."""

import json
from hashlib import sha256
from typing import Any, NamedTuple

from weatherwyze.policy.problems import KeyPath

Document = dict[str, Any]


class Conflict(NamedTuple):
    """An edit that is held back, since someone else changed the same thing first."""

    path: KeyPath
    mine: Any  # None: it was to be removed

    @property
    def key(self) -> str:
        """Names it in a form."""
        return sha256(json.dumps(self).encode()).hexdigest()[:16]


def value_at(document: Any, path: KeyPath) -> Any:
    """None where there is none."""
    for key in path:
        document = document.get(key) if isinstance(document, dict) else None
    return document


def with_value(document: Any, path: KeyPath, value: Any) -> Any:
    """A copy. None removes the key."""
    if not path:
        return value
    table = document if isinstance(document, dict) else {}
    if value is None and path[0] not in table:
        return document
    changed = table | {path[0]: with_value(table.get(path[0]), path[1:], value)}
    return {key: each for key, each in changed.items() if each is not None}


def merged(base: Any, mine: Any, theirs: Any, conflicts: list[Conflict], path: KeyPath = ()) -> Any:
    """Both edits of `base`. Where they clash, theirs stands and mine is added to `conflicts`."""
    if mine == base:
        return theirs
    if theirs in (base, mine):
        return mine
    if path[2:] == ("aliases",) and all(isinstance(each or [], list) for each in (base, mine, theirs)):
        base, mine, theirs = base or [], mine or [], theirs or []
        kept = [name for name in theirs if name in mine or name not in base]
        return kept + [name for name in mine if name not in base and name not in kept]
    # A table that only groups others is left out when it is empty. That is no removal of the group.
    if len(path) == 1 or path[2:] in (("limits",), ("alerts",)):
        mine, theirs = (_table_like(each, base, mine, theirs) for each in (mine, theirs))
    if isinstance(mine, dict) and isinstance(theirs, dict):
        values = {
            key: merged(value_at(base, (key,)), mine.get(key), theirs.get(key), conflicts, (*path, key))
            for key in theirs | mine
        }
        return {key: value for key, value in values.items() if value is not None}
    conflicts.append(Conflict(path, mine))
    return theirs


def part_of(document: Document, *paths: KeyPath) -> Document:
    """A document that holds only these."""
    part: Document = {}
    for path in paths:
        part = with_value(part, path, value_at(document, path))
    return part


def _table_like(value: Any, *others: Any) -> Any:
    return {} if value is None and any(isinstance(other, dict) for other in others) else value
