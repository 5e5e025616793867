"""Reads query options. One that is not supported is refused: ignoring it would give a wrong list."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from starlette.datastructures import QueryParams

from weatherwyze.api.odata.errors import BadRequest, quoted
from weatherwyze.api.odata.tables import WORK_ORDER, Column, Table

LARGEST_PAGE = 5000
MOST_SORTS = 8
ROW_OPTIONS = ("$select", "$expand")
LIST_OPTIONS = (*ROW_OPTIONS, "$filter", "$orderby", "$top", "$count", "$skiptoken")

_EXPAND = re.compile(rf"{WORK_ORDER}(?:\(\s*\$select=(?P<select>[^();]*)\))?")
_SORT = re.compile(r"(?P<path>\S+)(?:\s+(?P<direction>asc|desc))?")


class Shape(NamedTuple):
    """What each row of a reply holds."""

    table: Table
    columns: tuple[Column, ...]  # the key first
    expanded: "Shape | None" = None


class Ordering(NamedTuple):
    column: Column
    descending: bool


def options_in(query: QueryParams, supported: Collection[str]) -> Mapping[str, str]:
    for name in query:
        if name not in supported:
            these = ", ".join(supported) or "none"
            raise BadRequest(f"the option {quoted(name)} is not supported; this call takes {these}")
        if len(query.getlist(name)) > 1:
            raise BadRequest(f"{name} is given more than once")
    return query


def shape_of(table: Table, options: Mapping[str, str]) -> Shape:
    columns = _selected(table, options.get("$select"))
    if "$expand" not in options:
        return Shape(table, columns)
    match = _EXPAND.fullmatch(options["$expand"].strip())
    if not (match and table.work_order):
        raise BadRequest(f"$expand takes only a booking's {WORK_ORDER}, or {WORK_ORDER}($select=...)")
    return Shape(table, columns, Shape(table.work_order, _selected(table.work_order, match["select"])))


def _selected(table: Table, names: str | None) -> tuple[Column, ...]:
    if names is None:
        return table.columns
    return tuple(dict.fromkeys([table.key, *(table.column(name.strip()) for name in names.split(","))]))


def orderings_of(table: Table, text: str | None) -> list[Ordering]:
    parts = [] if text is None else text.split(",")
    if len(parts) > MOST_SORTS:
        raise BadRequest(f"$orderby has more than {MOST_SORTS} columns")
    orderings = []
    for part in parts:
        match = _SORT.fullmatch(part.strip())
        if not match:
            raise BadRequest(f"cannot read {quoted(part)} in $orderby: write a column, then asc or desc")
        orderings.append(Ordering(table.reach(match["path"]), match["direction"] == "desc"))
    return orderings


def whole_number(name: str, text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,10}", text):
        raise BadRequest(f"{name} must be a whole number, and is {quoted(text)}")
    return int(text)


def top_of(text: str | None) -> int | None:
    top = None if text is None else whole_number("$top", text)
    if top and top > LARGEST_PAGE:
        raise BadRequest(f"$top is at most {LARGEST_PAGE:,}; for more, follow @odata.nextLink without it")
    return top


def wants_count(text: str | None) -> bool:
    if text not in (None, "true", "false"):
        raise BadRequest("$count must be true or false")
    return text == "true"
