"""The fields of each form that edits a policy, and how what is typed in them becomes its values."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from weatherwyze.domain.measures import BASE_UNIT, LIMITABLE, Measure
from weatherwyze.domain.units import units_for
from weatherwyze.policy.alert_table import EXPOSURES
from weatherwyze.policy.documents import Document, part_of, value_at, with_value
from weatherwyze.policy.problems import KeyPath
from weatherwyze.policy.schema import MOST_STEPS
from weatherwyze.policy.values import DIRECTIONS, threshold_keys
from weatherwyze.web.policy_words import key_at

Kind = Literal["line", "text", "names", "choice", "tick", "quantity"]

_TIME = ("min", "h")


class Field(NamedTuple):
    path: KeyPath
    kind: Kind
    units: Sequence[str] = ()

    @property
    def key(self) -> str:
        return key_at(self.path)

    @property
    def name(self) -> str:
        """In the form. A quantity's unit has the same name, followed by "-unit"."""
        return "-".join(self.path[4:]) or self.key

    def shown(self, value: Any) -> dict[str, str]:
        if self.kind == "quantity":
            number, _, unit = str(value or "").partition(" ")
            return {self.name: number, f"{self.name}-unit": unit}
        if self.kind == "tick":
            return {self.name: "on" if value else ""}
        return {self.name: "\n".join(map(str, value)) if isinstance(value, list) else str(value or "")}

    def read(self, typed: Mapping[str, str]) -> Any:
        """None for an empty one. Whether the value is allowed is for the loader to say."""
        if not (text := typed[self.name].strip()):
            return None
        if self.kind == "quantity":
            return f"{text} {typed[f'{self.name}-unit']}".strip()
        if self.kind == "names":
            return [line.strip() for line in text.splitlines() if line.strip()]
        return True if self.kind == "tick" else " ".join(text.split())


class Form(NamedTuple):
    path: KeyPath
    was: Document  # the part of the draft that it was opened on; it comes back with what was typed
    fields: list[Field]
    steps: list[list[Field]]

    @property
    def every_field(self) -> list[Field]:
        return [*self.fields, *(field for step in self.steps for field in step)]

    def shown(self) -> dict[str, str]:
        values, typed = self._with_numbered_steps(), dict[str, str]()
        for field in self.every_field:
            typed |= field.shown(value_at(values, field.path))
        for field in self.every_field:
            # A unit is offered only where it is the sole one, or the limit's own. A guess could be signed.
            if field.units and not typed[name := f"{field.name}-unit"]:
                used = {typed[f"{each.name}-unit"] for each in self.fields if each.units == field.units}
                likely = (used - {""}) or set(field.units)
                typed[name] = likely.pop() if len(likely) == 1 else ""
        return typed

    def typed(self, posted: Mapping[str, object]) -> dict[str, str]:
        """A field that is not sent keeps its value, but a browser sends nothing for an unticked box."""
        typed = self.shown() | {field.name: "" for field in self.every_field if field.kind == "tick"}
        return {name: str(posted.get(name, text)) for name, text in typed.items()}

    def wanted(self, typed: Mapping[str, str]) -> Document:
        """`was`, with what was typed. A key that has no field stays as it is."""
        values = self._with_numbered_steps()
        if self.path and value_at(values, self.path) is None and key_at(self.path) != "level":
            values = with_value(values, self.path, {})
        for field in self.every_field:
            values = with_value(values, field.path, field.read(typed))
        if self.steps:
            steps = [value_at(values, step) for step in self._kept_steps(typed)]
            values = with_value(values, (*self.path, "steps"), steps or None)
        wanted: Document = values
        return wanted

    def field_path(self, problem: KeyPath, typed: Mapping[str, str]) -> KeyPath:
        """The loader numbers only the steps that are kept."""
        for number, step in enumerate(self._kept_steps(typed)):
            if problem[:6] == (*self.path, "steps", str(number)):
                return (*step, *problem[6:])
        return problem

    def _kept_steps(self, typed: Mapping[str, str]) -> Iterator[KeyPath]:
        for step in self.steps:
            filled = {field.key for field in step if field.read(typed)}
            if filled and "delete" not in filled:
                yield step[0].path[:-1]

    def _with_numbered_steps(self) -> Any:
        at = (*self.path, "steps")
        numbered = {str(number): step for number, step in enumerate(_steps(self.was, self.path))}
        return with_value(self.was, at, numbered) if numbered and self.steps else self.was


def seen_by(path: KeyPath, draft: Document) -> Document:
    """The whole entry, so that an edit of one that has since been removed can bring all of it back."""
    return part_of(draft, path[:2]) if path else part_of(draft, ("default_work",), ("lightning",))


def form_for(path: KeyPath, was: Document) -> Form | None:
    """The empty path is the form of the settings that apply to all work."""

    def fields(kind: Kind, *keys: str, units: Sequence[str] = ()) -> list[Field]:
        return [Field((*path, key), kind, units) for key in keys]

    match path:
        case ():
            rings = [
                Field(("lightning", key), "quantity", ("mi", "km"))
                for key in ("stop_within", "caution_within")
            ]
            found = [
                *rings,
                Field(("lightning", "wait"), "quantity", _TIME),
                *fields("choice", "default_work"),
            ]
        case ("work", _):
            found = fields("line", "label", "label_fr") + fields("choice", "exposure")
            found += fields("quantity", "height", units=("ft", "m")) + fields("names", "aliases")
        case ("equipment" | "customer", _):
            found = fields("names", "aliases")
        case ("alerts", _):
            found = fields("choice", *EXPOSURES) + fields("line", "name_fr")
            found += fields("text", "advice", "advice_fr", "stop_advice", "stop_advice_fr")
        case ("work", _, "alerts", _):
            found = [Field(path, "choice")]
        case ("work" | "equipment" | "customer", _, "limits", name) if name in LIMITABLE:
            measure = Measure(name)
            found = fields("quantity", *threshold_keys(measure), units=units_for(measure))
            found += fields("choice", "basis", "country")
            found += fields("text", "source", "source_fr", "advice", "advice_fr")
            found += fields("quantity", "lookback", units=_TIME) + fields("tick", "optional")
            return Form(path, was, found, _step_fields(path, measure, len(_steps(was, path))))
        case _:
            return None
    return Form(path, was, found, [])


def _steps(document: Document, limit: KeyPath) -> list[Any]:
    steps = value_at(document, (*limit, "steps"))
    return steps if isinstance(steps, list) else []


def _step_fields(limit: KeyPath, measure: Measure, count: int) -> list[list[Field]]:
    """Those that it has and, for heat and cold, an empty one."""
    if not count and BASE_UNIT[measure] != "degC":
        return []
    directions = [each for each in DIRECTIONS if f"caution_{each}" in threshold_keys(measure)]
    return [
        [
            *(Field((*step, direction), "quantity", units_for(measure)) for direction in directions),
            Field((*step, "rest"), "quantity", ("min",)),
            Field((*step, "basis"), "choice"),
            *(Field((*step, key), "text") for key in ("advice", "advice_fr", "source", "source_fr")),
            *([Field((*step, "delete"), "tick")] if int(step[-1]) < count else []),
        ]
        for step in ((*limit, "steps", str(number)) for number in range(min(count + 1, MOST_STEPS)))
    ]
